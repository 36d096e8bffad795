"""Nodes that do nothing, which a backend likes to remove."""

import math
from typing import Any

from ..builder import CaseBuilder, Operand, need
from .table import choose_op

_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1}
_OPS = (
    *["copy"] * 5,
    *["clamp", "convert", "static_constant_pad", "static_reshape"] * 2,
    *("static_transpose", "static_slice", "static_expand_dims", "static_broadcast", "fuse_dims", "split_dim"),
    "static_slice_v3",
    *_NEUTRAL,
)


def identity(b: CaseBuilder, x: Operand) -> Operand:
    """A tensor with the shapes, the encoding and the elements of `x`."""
    op = choose_op(b, _OPS, x.datatype)
    if op in _NEUTRAL:
        neutral = b.scalar(x.datatype, _NEUTRAL[op], (1,) * b.draw.between(0, x.least_rank))
        return b.move(op, x, neutral, output_min=-math.inf)
    if op in ("copy", "clamp", "convert"):
        return b.move(op, x)
    if op == "static_expand_dims":
        return b.move(op, x, new_axes=())

    zeros = (0,) * x.rank()
    need(zeros)
    if op == "static_reshape":
        new_shape = [sizes[0] if len(set(sizes)) == 1 else 0 for sizes in map(x.sizes, range(len(zeros)))]
        return b.move(op, x, new_shape=new_shape)
    params: dict[str, dict[str, Any]] = {
        "static_constant_pad": {"pre_paddings": zeros, "post_paddings": zeros},
        "static_transpose": {"perm": range(len(zeros))},
        "static_slice_v3": {"begins": zeros, "ends": zeros},
        "static_slice": {"offsets": zeros, "sizes": zeros},
        "static_broadcast": {"new_shape": zeros},
        "fuse_dims": {"axis": len(zeros) - 1, "axes_count": 1},
        "split_dim": {"axis": 0, "splits": (0,)},
    }
    return b.add_many(op, (x,), [x.encoding], (), params[op])[0]
