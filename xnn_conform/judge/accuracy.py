"""How far from the true value an elementwise result may be, before its final rounding."""

from collections.abc import Sequence

import numpy as np

from ..core import QUANTIZED, Array, Node
from ..ops import function_of
from ..ops.functions import Accuracy, Function
from ..runtime import Exemption
from .intervals import Interval
from .precision import FP16, FP32, Precision


def _accuracy(function: Function, precision: Precision) -> Accuracy | None:
    if precision.profile.tight_functions:
        return function.tight
    if precision.working is FP16 and function.upstream_fp16:
        return function.upstream_fp16
    return function.upstream if precision.working is FP32 else function.upstream_16_bits or function.upstream


def allowance(node: Node, precision: Precision, operands: Sequence[Interval], y: Interval) -> Array | None:
    """The absolute error allowed in each element of `y`, or None for none."""
    if node.op in ("add", "subtract") and node.outputs[0].datatype in QUANTIZED:
        # Kernels rescale the codes themselves, so their roundings go by the range of each operand.
        return np.asarray(2 * FP32.epsilon * 256 * sum(value.scale or 0 for value in node.inputs))
    working, source = precision.working, node.inputs[0]
    if node.op == "convert" and working is FP16 and source.scale and source.datatype in QUANTIZED:
        # The scale is a factor like any other, so a kernel that works in fp16 rounds it to that.
        return np.asarray(y.magnitude * FP16.spacing(np.array(source.scale)) / (2 * source.scale))
    by_terms = Exemption.dequantizes_constants_by_terms in precision.profile.exemptions
    if by_terms and node.op == "convert" and source.is_static and source.scale and source.zero_point:
        # Each term may be off by half an epsilon of itself, and that of the code is at most the result plus the other.
        return np.asarray(FP32.epsilon * (y.magnitude / 2 + abs(source.zero_point) * source.scale))
    function = function_of(node.op)
    if (accuracy := _accuracy(function, precision)) is None:
        return None
    absolute: Array | float = accuracy.absolute
    relative: Array | float = accuracy.relative
    if node.op == "elu":
        absolute *= max(abs(node.params["alpha"]), 1)
    if not precision.profile.tight_functions:
        x = operands[0].magnitude
        untested = x > (function.tested[1] if function.tested else np.inf)
        # Beyond what XNNPACK tests, we allow for rounding the argument once.
        if node.op == "exp":
            relative = relative + np.where(untested, np.minimum(x, 128), 0)
        elif node.op in ("sine", "cosine"):
            absolute = absolute + np.where(untested, x, 0)
        elif node.op == "leaky_relu" and abs(node.params["negative_slope"]) < working.smallest_normal:
            absolute = absolute + x * abs(node.params["negative_slope"]) / working.epsilon  # It may be flushed.
    return np.maximum(absolute, relative * y.magnitude) * working.epsilon + precision.underflow(working)
