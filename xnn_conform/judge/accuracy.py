"""How far from the true value an elementwise result may be, before its final rounding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node
from .intervals import Interval
from .precision import FP16, FP32, Precision


class Accuracy(NamedTuple):
    """Allows `max(absolute, relative * |y|)`, both in epsilons of the working precision."""

    absolute: float
    relative: float


#: For a profile with `tight_functions`. An operator that is not listed is correctly rounded.
TIGHT = {
    "squared_difference": Accuracy(0, 1),
    "atan2": Accuracy(0, 3),
    "pow": Accuracy(0, 3),
    "elu": Accuracy(0, 3),
    "gelu": Accuracy(5, 5),
    "approxgelu": Accuracy(5, 5),
    "hardswish": Accuracy(1, 2),
    "sigmoid": Accuracy(0, 3),
    "tanh": Accuracy(0, 4),
    "exp": Accuracy(0, 3),
    "log": Accuracy(0, 3),
    "reciprocal_square_root": Accuracy(0, 1),
    "cube_root": Accuracy(0, 2.5),
    "sine": Accuracy(2, 2),
    "cosine": Accuracy(2, 2),
}

#: In fp16 and bf16 we give these a short polynomial and an estimated reciprocal, which cost up to this, relatively.
_SHORTENED, _SHORTENED_ERROR = ("sigmoid", "gelu", "approxgelu"), 2**-11

#: For any other: what XNNPACK's own tests allow, plus the half epsilon by which their rounded reference may be off.
#: An operator that is not listed may give either neighbour of the true value.
UPSTREAM = {
    "divide": Accuracy(0, 2.5),
    "squared_difference": Accuracy(0, 2),
    "atan2": Accuracy(0, 3),
    "pow": Accuracy(0, 3),
    "leaky_relu": Accuracy(1, 5.5),
    "elu": Accuracy(42, 84.5),
    "gelu": Accuracy(10, 5.5),
    "approxgelu": Accuracy(10, 5.5),
    "hardswish": Accuracy(42, 84.5),
    "sigmoid": Accuracy(1.5, 1.5),
    "tanh": Accuracy(1, 4.5),
    "exp": Accuracy(2, 6.5),
    "log": Accuracy(2, 6.5),
    "square_root": Accuracy(0, 2.5),
    "reciprocal_square_root": Accuracy(0, 2.5),
    "cube_root": Accuracy(0, 3),
    "sine": Accuracy(10, 10.5),
    "cosine": Accuracy(10, 10.5),
}

#: Where that differs in fp16 and bf16.
UPSTREAM_NARROW = UPSTREAM | {
    "elu": Accuracy(1.3, 7),
    "hardswish": Accuracy(1.3, 11),
    "square_root": Accuracy(0, 3.5),
    "reciprocal_square_root": Accuracy(0.1, 5.5),
}

#: Beyond these magnitudes XNNPACK does not test, and we allow for rounding the argument once.
_TESTED_EXP, _TESTED_ANGLE = 10, 100


def allowance(node: Node, precision: Precision, operands: Sequence[Interval], y: Interval) -> Array | None:
    """The absolute error allowed in each element of `y`, or None for none."""
    if node.op in ("add", "subtract") and node.outputs[0].datatype in QUANTIZED:
        # Kernels rescale the codes themselves, so their roundings go by the range of each operand.
        return np.asarray(2 * FP32.epsilon * 256 * sum(value.scale or 0 for value in node.inputs))
    working, source = precision.working, node.inputs[0]
    if node.op == "convert" and working is FP16 and source.scale and source.datatype in QUANTIZED:
        # The scale is a factor like any other, so a kernel that works in fp16 rounds it to that.
        return np.asarray(y.magnitude * FP16.spacing(np.array(source.scale)) / (2 * source.scale))
    table = TIGHT if precision.profile.tight_functions else UPSTREAM if working is FP32 else UPSTREAM_NARROW
    if node.op not in table:
        return None
    absolute: Array | float = table[node.op].absolute
    relative: Array | float = table[node.op].relative
    if node.op == "elu":
        absolute *= max(abs(node.params["alpha"]), 1)
    x = operands[0].magnitude
    if precision.profile.tight_functions:
        if node.op == "sigmoid":  # On the negative tail it is exp(x), with x rounded as it is scaled by log2(e).
            relative = relative + np.clip(-operands[0].low, 0, 128)
        if node.op in _SHORTENED and node.outputs[0].datatype in (Datatype.fp16, Datatype.bf16):
            relative = relative + _SHORTENED_ERROR / working.epsilon
    elif node.op == "exp":
        relative = relative + np.where(x > _TESTED_EXP, np.minimum(x, 128), 0)
    elif node.op in ("sine", "cosine"):
        absolute = absolute + np.where(x > _TESTED_ANGLE, x, 0)
    elif node.op == "leaky_relu" and abs(node.params["negative_slope"]) < working.smallest_normal:
        absolute = absolute + x * abs(node.params["negative_slope"]) / working.epsilon  # It may be flushed.
    return np.maximum(absolute, relative * y.magnitude) * working.epsilon + precision.underflow(working)
