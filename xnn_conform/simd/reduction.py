"""Reductions and global poolings."""

import math

from ..core.sizes import larger, smaller
from ..ops import OPS
from ..ops.reduction import reduced_axes, reduction_of
from .loops import Loop, dense_strides, nest_of, simplified
from .native import lib
from .operations import Operation
from .planner import TASK_BYTES, Planner, lowering, round_up
from .rescaling import rescaling, scale_of

#: A task takes at least this many outputs that lie side by side in the input, so as to read long runs.
_ADJACENT_OUTPUTS = 512
#: It takes fewer if that gives each thread some, but at least the pair of cache lines that is fetched together.
_ADJACENT_BYTES = lib.XC_UNCUT_BYTES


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

    per_task = TASK_BYTES // (x.itemsize * larger(terms, 1))
    adjacent = smaller(round_up(larger(y.size // plan.threads, 1), _ADJACENT_BYTES // x.itemsize), _ADJACENT_OUTPUTS)
    least = adjacent if kept and kept[0].x_stride == 1 else plan.isa.lanes
    width = smaller(round_up(larger(per_task, least), plan.isa.lanes), lib.XC_REDUCED_OUTPUTS)
    kept_nest, tasks = nest_of(kept, per_task, [width])

    divisor = terms if "mean" in name else 1
    unit = scale_of(x) ** (2 if "squared" in name else 1)
    plan.call(
        name.replace("static", "reduce").replace("mean", "sum"),
        "xc_reduce",
        tasks=tasks,
        x=x,
        x_bytes=x.nbytes,
        y=y,
        format=x.format,
        divisor=divisor,
        output=rescaling(node, unit),
        kept=kept_nest,
        reduced=nest_of(reduced, terms)[0],
    )
