"""Poolings of `[N, H, W, C]` images, and unpooling."""

from collections.abc import Sequence
from functools import partial

from ..core import Datatype, Node, Rule, Shape, Value, refuse, require
from .checks import check_bounds, check_one_datatype, check_same_encoding, image_shape
from .definition import OUTPUT_BOUNDS, Op
from .windows import SAME_PADDING, check_window, height_and_width, paddings, upsampled_size, windowed_size


def _check_average(node: Node) -> None:
    check_window(node)
    check_bounds(node)
    check_one_datatype(node)


def _check_max(node: Node) -> None:
    check_window(node)
    check_bounds(node)
    check_same_encoding((node.inputs[0], node.outputs[0]))


def _check_index(index: Value) -> None:
    if index.datatype is not Datatype.int32:
        refuse(f"the index {index.name!r} must be int32, not {index.datatype}", Rule.index_datatype)


def _check_argmax(node: Node) -> None:
    _check_max(node)
    _check_index(node.outputs[1])


def _check_unpooling(node: Node) -> None:
    _check_max(node)
    _check_index(node.inputs[1])


def _pooled_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    batch, height, width, channels = image_shape(node.inputs[0], inputs[0])
    return [(batch, *windowed_size(node, height, width), channels)] * len(node.outputs)


def _unpooled_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    values, index = node.inputs
    batch, height, width, channels = image_shape(values, inputs[0])
    require(
        inputs[0] == inputs[1],
        f"{values.name!r} has the shape {list(inputs[0])}, but its index {index.name!r} has {list(inputs[1])}",
        Rule.index_shape,
    )
    return [(batch, *upsampled_size(node, height, width), channels)]


_WINDOW = (*paddings("input_padding"), *height_and_width("pooling"))
_pooling = partial(Op, example=lambda side, channels: {"pooling_height": 2, "pooling_width": 2})

OPS = (
    _pooling(
        "average_pooling_2d",
        "The mean of the window's pixels that are inside the image",
        _check_average,
        _pooled_shapes,
        params=(*_WINDOW, *height_and_width("stride", 1), *OUTPUT_BOUNDS),
        flags=(SAME_PADDING,),
    ),
    _pooling(
        "max_pooling_2d",
        "The greatest of the window's pixels that are inside the image",
        _check_max,
        _pooled_shapes,
        params=(*_WINDOW, *height_and_width("stride", 1), *height_and_width("dilation", 1), *OUTPUT_BOUNDS),
        selects=True,
        flags=(SAME_PADDING,),
    ),
    _pooling(
        "argmax_pooling_2d",
        "Each window's first greatest pixel and its index, counted down the columns; padding repeats the edge",
        _check_argmax,
        _pooled_shapes,
        outputs=("output_value", "output_index"),
        params=_WINDOW,
        selects=True,
        flags=(SAME_PADDING,),
    ),
    _pooling(
        "unpooling_2d",
        "Puts each value where its index says, in a window of zeros",
        _check_unpooling,
        _unpooled_shapes,
        inputs=("input_value", "input_index"),
        params=(*paddings("padding"), *height_and_width("pooling")),
        selects=True,
    ),
)
