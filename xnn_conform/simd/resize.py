"""Bilinear resizing."""

from typing import Any

from ..core.sizes import larger, smaller
from .native import ffi
from .operations import Operation, Tensor
from .pixels import image_fields, in_pieces
from .planner import Planner, divide_up, lowering
from .rescaling import rescaling, scale_of

#: About how many outputs a line holds. Three lines of fp32 stay in the first-level cache.
_LINE = 1024
#: Rows of a task share the lines of the input's rows between which they lie.
_LEAST_ROWS = 16


@lowering("static_resize_bilinear_2d")
def _lower(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    rows, columns = (_samples(plan, x.shape[axis], y.shape[axis], node.flags) for axis in (1, 2))
    piece = smaller(divide_up(_LINE, y.shape[3]), y.shape[2])
    fields = in_pieces(node, image_fields(node, plan.threads, least_rows=_LEAST_ROWS), piece, piece)
    plan.call(
        "resize_bilinear",
        "xc_resize",
        scratch=3 * fields["pieces"]["line_bytes"],
        row_samples=rows,
        column_samples=columns,
        output=rescaling(node, scale_of(x)),
        **fields,
    )


def _samples(plan: Planner, inputs: int, outputs: int, flags: frozenset[str]) -> Tensor:
    """A `struct xc_sample` for each output along one axis."""
    if "align_corners" in flags:
        start, step, denominator = 0, inputs - 1, larger(outputs - 1, 1)
    elif "tensorflow_legacy_mode" in flags:
        start, step, denominator = 0, inputs, outputs
    else:
        start, step, denominator = inputs - outputs, 2 * inputs, 2 * outputs
    samples = plan.temporary((outputs, ffi.sizeof("struct xc_sample") // 4))
    positions: dict[str, Any] = {"start": start, "step": step, "denominator": denominator}
    plan.call("resize_samples", "xc_sampling", tasks=1, samples=samples, inputs=inputs, outputs=outputs, **positions)
    return samples
