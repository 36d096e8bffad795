"""The arguments shared by kernels that map one image to another (see kernels/pixels.h)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.sizes import larger
from ..ops.windows import window_axes
from .memory import ALIGNMENT, aligned
from .operations import Operation
from .planner import TASK_BYTES, divide_up, even_share, round_up


class ImageAxis(NamedTuple):
    """A `struct xc_image_axis`."""

    inputs: int
    outputs: int
    taps: int
    stride: int
    dilation: int
    before: int


def image_axes(node: Operation) -> list[ImageAxis]:
    """Down and across the node's first input and output."""
    x, y = node.inputs[0], node.outputs[0]
    return [
        ImageAxis(inputs, outputs, axis.kernel, axis.stride, axis.dilation, axis.before)
        for inputs, outputs, axis in zip(x.shape[1:3], y.shape[1:3], window_axes(node, *x.shape[1:3]), strict=True)
    ]


def image_fields(
    node: Operation, threads: int = 1, axes: Sequence[ImageAxis] = (), least_rows: int = 1
) -> dict[str, Any]:
    """The member `images` of the node's first input and output, and the number of tasks."""
    x, y = node.inputs[0], node.outputs[0]
    down, across = axes or image_axes(node)
    rows = y.shape[0] * down.outputs
    task_rows = even_share(rows, larger(divide_up(TASK_BYTES * rows, (x.size + y.size) * 2), least_rows), threads)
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


def in_pieces(node: Operation, fields: dict[str, Any], columns: int, line_columns: int) -> dict[str, Any]:
    """Adds the member `pieces` to `image_fields`: each has `columns` outputs, and a line `line_columns` pixels."""
    x, y = node.inputs[0], node.outputs[0]
    images = fields["images"]
    outputs, task_elements = images["across"].outputs, (x.size + y.size) // images["rows"] * images["task_rows"]
    task_columns = round_up(divide_up(outputs, larger(2 * task_elements // TASK_BYTES, 1)), columns)
    pieces = {
        "columns": columns,
        "task_columns": task_columns,
        "line_bytes": aligned(4 * line_columns * images["channels"]) + ALIGNMENT,
        "x_bytes": x.nbytes,
    }
    return {"images": images, "pieces": pieces, "tasks": fields["tasks"] * divide_up(outputs, task_columns)}
