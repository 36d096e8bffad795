"""Softmax along the last axis."""

from ..core import Datatype
from ..core.sizes import smaller
from .operations import Operation
from .planner import Planner, divide_up, even_share, lowering

#: Elements in a task. As fp32 they fit in the first-level cache.
_TASK = 4096


@lowering("softmax")
def _lower(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    columns = x.shape[-1]
    rows = x.size // columns
    task_rows = smaller(rows, even_share(rows, divide_up(_TASK, columns), plan.threads))
    plan.call(
        "softmax",
        "xc_softmax",
        tasks=divide_up(rows, task_rows),
        scratch=0 if x.datatype is Datatype.fp32 else 4 * task_rows * columns,
        x=x,
        y=y,
        x_format=x.format,
        y_format=y.format,
        rows=rows,
        columns=columns,
        task_rows=task_rows,
    )
    plan.allow_in_place(y, x)
