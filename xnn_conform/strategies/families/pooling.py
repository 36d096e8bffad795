"""Poolings and unpooling."""

from functools import partial

from ...core import Datatype
from ..builder import CaseBuilder, Operand
from ..data import Domain
from ..growers import comparable, grower, summable
from ..shapes import Dim, image
from .windows import Window, sized_for_window, sliding_window, upsampling_window, window_params

_IMAGE = image(Dim(weight=1.2), bulk=4)


def pool(b: CaseBuilder, op: str, x: Operand, window: Window, flags: list[str]) -> Operand:
    """Adds an average or max pooling with this window."""
    if op == "average_pooling_2d":
        return b.add(op, x, flags=flags, **window_params(window, "input_padding", kernel="pooling", stride="stride"))
    params = window_params(window, "input_padding", kernel="pooling", stride="stride", dilation="dilation")
    return b.move(op, x, flags=flags, **params)


@grower("average_pooling_2d", partial(sized_for_window, form=_IMAGE), summable)
@grower("max_pooling_2d", partial(sized_for_window, form=_IMAGE), comparable)
def _pooling(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return pool(b, op, x, *sliding_window(b, x, dilated=op == "max_pooling_2d"))


def _with_ties(b: CaseBuilder, op: str, datatype: Datatype) -> Domain:
    return (
        Domain(-2, 1, whole=True, non_finite=0.1)
        if b.draw.chance(0.4 * (not b.plan.long))
        else comparable(b, op, datatype)
    )


def argmax_pool(b: CaseBuilder, x: Operand, window: Window, flags: list[str]) -> list[Operand]:
    params = window_params(window, "input_padding", kernel="pooling")
    return b.add_many("argmax_pooling_2d", (x,), [x.encoding, Datatype.int32], flags, params)


@grower("argmax_pooling_2d", partial(sized_for_window, form=_IMAGE, tiled=True), _with_ties)
def _argmax_pooling(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return argmax_pool(b, x, *sliding_window(b, x, dilated=False, tiled=True))[0]


def unpool(b: CaseBuilder, values: Operand, index: Operand, window: Window) -> Operand:
    return b.move("unpooling_2d", values, index, **window_params(window, "padding", kernel="pooling"))


@grower("unpooling_2d", image(Dim(), bulk=0.7))
def _unpooling(b: CaseBuilder, op: str, x: Operand) -> Operand:
    window = rows, columns = upsampling_window(b, x, tiled=True)
    stray = not b.in_graph and b.draw.feature("extreme_values", 0.1)
    domain = Domain(0 - stray, rows.kernel * columns.kernel - 1 + stray, wild=0.5 * stray)
    return unpool(b, x, b.operand(Datatype.int32, x.shapes, domain, static=0.2), window)
