"""Bilinear resizing."""

import numpy as np

from ..core import Array
from .operations import Operation
from .pixels import image_fields
from .planner import Planner, lowering

#: `struct xc_sample`
_SAMPLE = np.dtype([("inputs", np.uint32, 2), ("weights", np.float32, 2)])


def _samples(inputs: int, outputs: int, flags: frozenset[str]) -> Array:
    """Positions are kept as fractions of integers, so that each falls between the right two pixels."""
    index = np.arange(outputs, dtype=np.int64)
    if "align_corners" in flags:
        numerators, denominator = index * (inputs - 1), max(outputs - 1, 1)
    elif "tensorflow_legacy_mode" in flags:
        numerators, denominator = index * inputs, outputs
    else:
        denominator = 2 * outputs
        numerators = np.clip((2 * index + 1) * inputs - outputs, 0, (inputs - 1) * denominator)
    first, remainder = np.divmod(numerators, denominator)
    samples = np.empty(outputs, _SAMPLE)
    samples["inputs"].T[:] = first, np.minimum(first + 1, inputs - 1)
    samples["weights"].T[:] = 1 - remainder / denominator, remainder / denominator
    return samples


@lowering("static_resize_bilinear_2d")
def _lower(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    rows, columns = (_samples(x.shape[axis], y.shape[axis], node.flags) for axis in (1, 2))
    plan.call("resize_bilinear", "xc_resize", row_samples=rows, column_samples=columns, **image_fields(node))
