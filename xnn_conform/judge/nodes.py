"""Intervals through one node of any kind."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..core import Datatype, Node
from ..golden.movement import move
from ..ops import OPS, bounds_of
from ..runtime import Exemption
from . import elementwise, integers, pooling, products, reduction, softmax
from .intervals import Interval
from .precision import FORMATS, FP16, FP32, Precision
from .storage import Computation, Contents, dynamically_quantized, store

#: By operator, or else by family. Each gives the result before the node's bounds and its final rounding.
_RULES: dict[str, Callable[..., Interval | list[Interval]]] = {
    "binary": elementwise.bound,
    "unary": elementwise.bound,
    "reduction": reduction.bound,
    "convolution": products.layer,
    "matmul": products.layer,
    "rope": products.rotation,
    "average_pooling_2d": pooling.average,
    "max_pooling_2d": pooling.maximum,
    "argmax_pooling_2d": pooling.argmax,
    "unpooling_2d": pooling.unpooling,
    "resize": pooling.bilinear_resize,
    "softmax": softmax.softmax,
    "attention": softmax.attention,
}


def computed(node: Node, precision: Precision, inputs: Sequence[Interval]) -> list[Contents]:
    """Bounds the outputs of a node that does arithmetic."""
    source, target, profile = node.inputs[0], node.outputs[0], precision.profile
    if source.datatype is target.datatype is Datatype.int32 and node.op != "unpooling_2d":
        return [Contents(y, y) for y in integers.bound(node, precision, *inputs)]
    # A backend may take a subnormal for zero (src/xnnpack/buffer.h:977).
    # If it does so only in a comparison, it may still pass it on.
    passed_on = 0.0
    operands = list(inputs)
    for slot, value in enumerate(() if profile.keeps_subnormals else node.inputs):
        if (format := FORMATS.get(value.datatype)) and format.has_subnormal(operands[slot]):
            operands[slot] = format.flushed(operands[slot])
            passed_on = max(passed_on, format.smallest_normal)
    if target.datatype is Datatype.qdint8:
        narrow = source.datatype is Datatype.fp16 or precision.halved
        epsilon = FP16.epsilon / 4 if narrow and not profile.computes_in_fp32 else FP32.epsilon
        finer = Exemption.quantizes_by_pixel in profile.exemptions and target.num_nonbatch_dims > 1
        results = [dynamically_quantized(operands[0], target.num_nonbatch_dims, epsilon, finer=finer)]
    else:
        given = (_RULES.get(node.op) or _RULES[OPS[node.op].family])(node, precision, *operands)
        results = given if isinstance(given, list) else [_within_bounds(node, precision, given)]
    if passed_on and target.datatype.is_float:
        y = results[0]
        results[0] = y.where((y.low < passed_on) & (y.high > -passed_on), y.hull(Interval.point(0).widened(passed_on)))
    slack = int(not profile.rounds_to_nearest and not OPS[node.op].selects)
    contents = [store(y, value, precision, code_slack=slack) for y, value in zip(results, node.outputs, strict=True)]
    signs = results[0].low if results[0].exact and _specifies_zero_signs(node, precision, operands) else None
    contents[0] = contents[0]._replace(signs=signs, origin=Computation(node, precision, inputs, results[0]))
    return contents


def _within_bounds(node: Node, precision: Precision, y: Interval) -> Interval:
    if bounds_of(node) == (-math.inf, math.inf):
        return y
    y = y.clipped(*bounds_of(node))
    # XNNPACK's tests do not ask that NaN survives bounds (test/subgraph/binary.cc:265).
    return y if precision.profile.defines_special_values else y.opened(np.isnan(y.low))


def _specifies_zero_signs(node: Node, precision: Precision, operands: Sequence[Interval]) -> bool:
    if bounds_of(node) != (-math.inf, math.inf) or not all(operand.exact for operand in operands):
        return False
    function = OPS[node.op].function
    return function is not None and (precision.profile.defines_special_values or function.signs_zeros)


def moved(node: Node, precision: Precision, inputs: Sequence[Contents]) -> list[Contents]:
    """Bounds the outputs of a node that only moves elements."""
    target = node.outputs[0]
    filler = inputs[0]
    if "padding_value" in node.params:
        padding = Interval.point(node.params["padding_value"])
        if target.datatype is Datatype.int32 and not precision.profile.defines_special_values:
            padding = Interval(np.floor(padding.low), np.ceil(padding.high))  # XNNPACK does not pad int32.
        filler = store(padding, target, precision, code_slack=0)
    stored = _moved(node, [contents.stored for contents in inputs], filler.stored)
    carried = _moved(node, [contents.carried for contents in inputs], filler.carried)
    adds_zeros = node.op == "static_broadcast" and Exemption.broadcasts_by_adding in precision.profile.exemptions
    if adds_zeros and target.datatype.is_float:
        flushed = FORMATS[target.datatype].flushed
        return [Contents(flushed(stored[0]), flushed(carried[0]).hull(carried[0]))]
    signs = [contents.signs for contents in inputs if contents.signs is not None]
    if len(signs) < len(inputs):
        return [Contents(*pair) for pair in zip(stored, carried, strict=True)]
    # The filler's sign is left free: only a zero here constrains anything.
    return [Contents(*parts) for parts in zip(stored, carried, move(node, signs, np.ones(())), strict=True)]


def _moved(node: Node, inputs: Sequence[Interval], filler: Interval) -> list[Interval]:
    lows = move(node, [x.low for x in inputs], filler.low)
    if filler.exact and all(x.exact for x in inputs):
        return [Interval.point(low) for low in lows]
    highs = move(node, [x.high for x in inputs], filler.high)
    return [Interval(low, high) for low, high in zip(lows, highs, strict=True)]
