"""How far from the true value an elementwise result may be, before its final rounding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import QUANTIZED, Array, Node
from .intervals import Interval
from .precision import BF16, FP16, FP32, Precision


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

#: For any other: what XNNPACK's test/unary-ops.h allows, plus the half epsilon by which its rounded reference may be
#: off. Binary operators get the relative part of test/subgraph/binary.cc:141, with their final rounding.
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

#: Where that differs in bf16, and in fp16.
_UPSTREAM_BF16 = UPSTREAM | {
    "elu": Accuracy(1.3, 7),
    "hardswish": Accuracy(1.3, 11),
    "square_root": Accuracy(0, 3.5),
    "reciprocal_square_root": Accuracy(0.1, 5.5),
}
_UPSTREAM_FP16 = _UPSTREAM_BF16 | {"sine": Accuracy(35, 35.5), "cosine": Accuracy(35, 35.5)}
_UPSTREAM_BY_FORMAT = {FP32: UPSTREAM, FP16: _UPSTREAM_FP16, BF16: _UPSTREAM_BF16}

#: The operands on which XNNPACK tests a function (test/unary-ops.h). Some are narrower in fp16.
TESTED_DOMAINS = {
    "elu": (-20, 20),
    "hardswish": (-4, 4),
    "sigmoid": (-125, 125),
    "log": (FP32.epsilon, 1000),
    **dict.fromkeys(("gelu", "approxgelu", "tanh", "exp"), (-10, 10)),
    **dict.fromkeys(("sine", "cosine"), (-100, 100)),
    **dict.fromkeys(("square_root", "reciprocal_square_root"), (FP32.epsilon, FP32.largest / 4)),
}


def allowance(node: Node, precision: Precision, operands: Sequence[Interval], y: Interval) -> Array | None:
    """The absolute error allowed in each element of `y`, or None for none."""
    if node.op in ("add", "subtract") and node.outputs[0].datatype in QUANTIZED:
        # Kernels rescale the codes themselves, so their roundings go by the range of each operand.
        return np.asarray(2 * FP32.epsilon * 256 * sum(value.scale or 0 for value in node.inputs))
    working, source = precision.working, node.inputs[0]
    if node.op == "convert" and working is FP16 and source.scale and source.datatype in QUANTIZED:
        # The scale is a factor like any other, so a kernel that works in fp16 rounds it to that.
        return np.asarray(y.magnitude * FP16.spacing(np.array(source.scale)) / (2 * source.scale))
    table = TIGHT if precision.profile.tight_functions else _UPSTREAM_BY_FORMAT[working]
    if node.op not in table:
        return None
    absolute: Array | float = table[node.op].absolute
    relative: Array | float = table[node.op].relative
    if node.op == "elu":
        absolute *= max(abs(node.params["alpha"]), 1)
    if not precision.profile.tight_functions:
        x = operands[0].magnitude
        # Beyond what XNNPACK tests, we allow for rounding the argument once.
        if node.op == "exp":
            relative = relative + np.where(x > TESTED_DOMAINS[node.op][1], np.minimum(x, 128), 0)
        elif node.op in ("sine", "cosine"):
            absolute = absolute + np.where(x > TESTED_DOMAINS[node.op][1], x, 0)
        elif node.op == "leaky_relu" and abs(node.params["negative_slope"]) < working.smallest_normal:
            absolute = absolute + x * abs(node.params["negative_slope"]) / working.epsilon  # It may be flushed.
    return np.maximum(absolute, relative * y.magnitude) * working.epsilon + precision.underflow(working)
