"""Conversions between datatypes."""

from .operations import Operation
from .planner import TASK_BYTES, Planner, divide_up, lowering


@lowering("convert")
def _convert(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    if x.format == y.format:
        plan.alias(y, x)
        return
    task_size = TASK_BYTES // 4
    plan.call(
        "convert",
        "xc_convert",
        tasks=divide_up(x.size, task_size),
        x=x,
        y=y,
        x_format=x.format,
        y_format=y.format,
        count=x.size,
        task_size=task_size,
    )
