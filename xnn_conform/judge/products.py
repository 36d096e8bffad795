"""Intervals through sums of products: matrix products, convolutions and RoPE."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node
from ..golden.encoding import accumulator_unit, along_channels
from ..golden.formulas import PRODUCTS
from ..golden.rope import halves, rope
from ..ops import OPS
from ..runtime import Exemption
from .intervals import Interval
from .precision import BF16, Precision

#: Linear in each argument.
Bilinear = Callable[[Array, Array], Array]

#: An exact integer sum is converted to fp32, and multiplied by a scale that was itself worked out in fp32.
_REQUANTIZING_ROUNDINGS = 6


def bilinear(
    formula: Bilinear, x: Interval, w: Interval, on_magnitudes: Bilinear | None = None
) -> tuple[Interval, Array]:
    """The true range of `formula`, and the sum of the magnitudes of each element's terms.

    An element that depends on an infinity or a NaN is open. `on_magnitudes` is `formula` with all its signs made
    positive, if they are not.
    """
    positive = on_magnitudes or formula
    finite_x, finite_w = x.finite_part(), w.finite_part()
    y = Interval.point(formula(finite_x.middle, finite_w.middle))
    size = positive(finite_x.magnitude, finite_w.magnitude)
    if not (finite_x.exact and finite_w.exact):
        y = y.widened(size - positive(abs(finite_x.middle), abs(finite_w.middle)))
    if finite_x is not x:
        y = y.opened(positive(1.0 * ~x.is_finite, np.ones(w.shape)) > 0)
    if finite_w is not w:  # Zero padding counts as a term too.
        y = y.opened(np.isnan(positive(np.ones(x.shape), np.where(w.is_finite, 0, np.nan))))
    return y, size


def holds_integers(*operands: Interval) -> bool:
    return all((operand.low == np.rint(operand.low)).all() and not operand.is_wide.any() for operand in operands)


def layer(node: Node, precision: Precision, x: Interval, w: Interval, bias: Interval | None = None) -> Interval:
    formula, source = partial(PRODUCTS[node.op], node), node.inputs[0]
    if (
        node.inputs[1].scale_datatype is Datatype.fp16
        and Exemption.narrows_block_scales in precision.profile.exemptions
    ):
        w = _with_narrowed_scales(node, w)
    y, size = bilinear(formula, x, w)
    if source.datatype is Datatype.qdint8:
        # The zero point's share may be subtracted in floats, so each term counts with its row's whole range.
        axes = tuple(range(len(x.shape) - source.num_nonbatch_dims, len(x.shape)))
        ranges = 2 * x.finite_part().magnitude.max(axes, keepdims=True, initial=0)
        size = formula(np.broadcast_to(ranges, x.shape), _term_weights(node, w))
        if not precision.profile.defines_special_values and OPS[node.op].family != "matmul":
            # An image's scale multiplies even the outputs whose windows hold none of its pixels.
            y = y.opened(np.asarray(~x.is_finite.all(axes, keepdims=True)))
    operands = [x, w]
    if bias is not None:
        if _may_scale_bias(node, precision):
            bias = bias.hull(bias.map(lambda ends: ends * node.inputs[1].scales))
        operands.append(bias)
        y = Interval(y.low + bias.low, y.high + bias.high).opened(~bias.is_finite)
        size = size + bias.finite_part().magnitude

    if source.datatype in QUANTIZED:
        may_overflow = size / accumulator_unit(node) >= 2**31
        return y.widened(precision.sum_error(size, _REQUANTIZING_ROUNDINGS)).opened(may_overflow)
    integers = all(value.datatype.is_float for value in node.inputs) and holds_integers(*operands)
    error = precision.sum_error(size, _depth(node, w, y) + 3, integers=integers)
    y = y.widened(error)
    # XNNPACK tests finite operands (test/subgraph/quantization-helpers.h:244).
    # A convolution may or may not multiply its padding by an infinite weight.
    specified = precision.profile.defines_special_values and (OPS[node.op].family == "matmul" or w.is_finite.all())
    if specified and all(operand.exact for operand in operands) and y.is_open.any():
        special = Interval.point(formula(x.low, w.low) + (0 if bias is None else bias.low))
        y = y.where(~special.is_finite & np.isfinite(error), special)
    return y


def _with_narrowed_scales(node: Node, w: Interval) -> Interval:
    """Lets each block's scale be either of its neighbours in bf16."""
    weights = node.inputs[1]
    if weights.datatype is not Datatype.qbint4 or weights.scales is None:
        return w
    scales = weights.scales.astype(np.float64)
    narrowed = BF16.neighbours(Interval.point(scales))
    return Interval.spanning(w.low * along_channels(node, weights, end / scales) for end in narrowed.ends())


def _term_weights(node: Node, w: Interval) -> Array:
    """Gives the size of each weight. Codes and real zero points may be summed apart, and then each counts in full."""
    weights = node.inputs[1]
    if weights.zero_points is None or weights.scales is None:
        return w.magnitude
    offsets = abs(weights.zero_points) * weights.scales.astype(np.float64)
    return np.asarray(w.magnitude + 2 * along_channels(node, weights, offsets))


def _may_scale_bias(node: Node, precision: Precision) -> bool:
    source, weights = node.inputs[:2]
    mixed = node.op == "fully_connected" and source.datatype is Datatype.fp32 and weights.datatype.has_many_scales
    return mixed and Exemption.scales_fp32_bias in precision.profile.exemptions


def _depth(node: Node, w: Interval, y: Interval) -> int:
    """The most terms that an output has."""
    if OPS[node.op].is_batched:
        return w.shape[-1 if "transpose_b" in node.flags else -2]
    return w.low.size // y.shape[-1]


def rotation(node: Node, precision: Precision, x: Interval, w: Interval) -> Interval:
    def on_magnitudes(x: Array, w: Array) -> Array:
        real, imaginary, cosine, sine = halves(x, w)
        return np.concatenate([real * cosine + imaginary * sine, real * sine + imaginary * cosine], -1)

    y, size = bilinear(rope, x, w, on_magnitudes)
    stage_by_stage = replace(precision, accumulator=precision.working)
    return y.widened(stage_by_stage.sum_error(size, 2, integers=holds_integers(x, w)))
