"""The arguments shared by kernels that map one image to another (see kernels/pixels.h)."""

from typing import Any

from ..ops.windows import window_axes
from .operations import Operation
from .planner import TASK_BYTES, divide_up


def image_fields(node: Operation) -> dict[str, Any]:
    """The member `images` of the node's first input and output, and the number of tasks."""
    x, y = node.inputs[0], node.outputs[0]
    down, across = (
        (inputs, outputs, axis.kernel, axis.stride, axis.dilation, axis.before)
        for inputs, outputs, axis in zip(x.shape[1:3], y.shape[1:3], window_axes(node, *x.shape[1:3]), strict=True)
    )
    rows = y.shape[0] * y.shape[1]
    task_rows = divide_up(TASK_BYTES * rows, (x.size + y.size) * 2)
    images = {
        "x": x,
        "y": y,
        "format": x.format,
        "channels": y.shape[3],
        "down": down,
        "across": across,
        "rows": rows,
        "task_rows": task_rows,
    }
    return {"images": images, "tasks": divide_up(rows, task_rows)}
