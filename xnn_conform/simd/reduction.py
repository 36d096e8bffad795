"""Reductions and global poolings."""

import math
from typing import Any

from ..core import Datatype
from ..core.sizes import if_less, larger, smaller
from ..ops import OPS
from ..ops.reduction import reduced_axes, reduction_of
from .loops import Loop, dense_strides, nest_of, simplified
from .memory import ALIGNMENT
from .native import lib
from .operations import Operation
from .planner import TASK_BYTES, Planner, divide_up, even_share, lowering, round_up
from .rescaling import rescaling, scale_of

#: A task takes at least this many outputs that lie side by side in the input, so as to read long runs.
_ADJACENT_OUTPUTS = 512
#: It takes fewer if that gives each thread some, but at least the pair of cache lines that is fetched together.
_ADJACENT_BYTES = lib.XC_UNCUT_BYTES
#: From this size of the input on, the terms of few outputs are cut into parts, and into at most so many.
_PARTED_BYTES, _MOST_PARTS = 4 * TASK_BYTES, 32


@lowering(*(name for name, op in OPS.items() if op.family == "reduction"))
def _lower(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    name, axes = reduction_of(node), reduced_axes(node, x.shape)
    terms = math.prod(x.shape[axis] for axis in axes)
    if terms:
        kept_shape = tuple(1 if axis in axes else size for axis, size in enumerate(x.shape))
        x_strides = dense_strides(x.shape)
        kept = simplified(map(Loop, kept_shape, x_strides, dense_strides(kept_shape)))
        reduced = simplified(Loop(x.shape[axis], x_strides[axis], 0) for axis in axes)
    else:
        kept, reduced = [Loop(y.size, 0, 1)], [Loop(0, 1, 0)]

    # Threads can share few outputs only by taking parts of the terms. A double cannot hold every sum of int32.
    is_dense = bool(kept) and kept[0].x_stride == 1
    most_outputs = lib.XC_PARTED_OUTPUTS if is_dense else plan.isa.lanes
    is_parted = x.datatype is not Datatype.int32 and if_less(most_outputs, y.size, 0, x.nbytes) >= _PARTED_BYTES
    shares = [loop.size for loop in reduced]
    if is_parted:
        wanted = smaller(2 * divide_up(x.nbytes, 4 * _PARTED_BYTES), _MOST_PARTS)
        shares[-1] = round_up(divide_up(shares[-1], wanted), ALIGNMENT if len(shares) == 1 else 1)
    reduced_nest, parts = nest_of(reduced, 1, shares)
    parts = parts if is_parted else 1

    per_task = y.size if is_parted else TASK_BYTES // (x.itemsize * larger(terms, 1))
    if is_dense:
        adjacent = round_up(larger(y.size // plan.threads, 1), _ADJACENT_BYTES // x.itemsize)
        width = round_up(larger(per_task, smaller(adjacent, _ADJACENT_OUTPUTS)), plan.isa.lanes)
    else:
        width = round_up(even_share(kept[0].size if kept else 1, larger(per_task, 1), plan.threads), plan.isa.lanes)
    kept_nest, tasks = nest_of(kept, per_task, [smaller(width, lib.XC_REDUCED_OUTPUTS)], plan.threads)

    divisor = terms if "mean" in name else 1
    unit = scale_of(x) ** (2 if "squared" in name else 1)
    fields: dict[str, Any] = {
        "y": y,
        "format": x.format,
        "divisor": divisor,
        "output": rescaling(node, unit),
        "parts": parts,
        "totals": plan.temporary((parts, 2 * lib.XC_PARTED_OUTPUTS)) if is_parted else None,
    }
    kernel = name.replace("static", "reduce").replace("mean", "sum")
    plan.call(
        kernel, "xc_reduce", tasks=tasks * parts, x=x, x_bytes=x.nbytes, kept=kept_nest, reduced=reduced_nest, **fields
    )
    if is_parted:
        plan.call(
            "join_parts", "xc_reduce", tasks=1, outputs=y.size, is_max="max" in name, is_min="min" in name, **fields
        )
