"""What a value may hold once a node's result is rounded into it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import Array, Datatype, Node, Value, round_floats
from ..golden.encoding import row_parameters
from ..runtime import Profile
from .intervals import Interval
from .precision import FORMATS, FP32, Precision

#: In codes. Requantizing multiplies by a rounded reciprocal and adds a zero point: 3 roundings of at most 256.
_TIE_ZONE = 4 * 256 * FP32.epsilon / 2


class Computation(NamedTuple):
    node: Node
    precision: Precision
    operands: Sequence[Interval]
    #: The result before its final rounding.
    unrounded: Interval


class Contents(NamedTuple):
    #: What the value's buffer may hold: floats, integers or codes.
    stored: Interval
    #: The numbers that a later node may read. A backend need not round an internal value, so this has both.
    carried: Interval
    #: Numbers whose zeros have the sign that the stored ones must have, if that is specified.
    signs: Array | None = None
    #: How it was computed, unless it was only moved.
    origin: Computation | None = None


def store(result: Interval, value: Value, precision: Precision, *, code_slack: int) -> Contents:
    """Rounds a result into a value. `code_slack` is by how many codes a quantized result may miss the nearest."""
    if value.datatype is Datatype.qdint8:
        return Contents(result, result)
    if value.datatype is Datatype.int32:
        integers = _to_integers(result, precision).map(lambda ends: ends + 0.0)  # An integer zero has no sign.
        return Contents(integers, integers)
    if value.datatype.is_float:
        return _to_floats(result, value.datatype, precision)
    assert value.scale is not None
    codes = _to_codes(result, value, precision, code_slack)
    dequantized = codes.map(lambda ends: round_floats((ends - value.zero_point) * value.scale, Datatype.fp32))
    return Contents(codes, FP32.neighbours(result).hull(dequantized))


def _to_floats(result: Interval, datatype: Datatype, precision: Precision) -> Contents:
    halved = precision.halved and datatype is Datatype.fp32
    profile, narrowest = precision.profile, Datatype.fp16 if halved else datatype
    if profile.rounds_to_nearest and narrowest is not Datatype.fp32:
        # Narrow types are computed in fp32, and so rounded twice.
        result = result.hull(_rounded(result, Datatype.fp32, profile))
    stored = _rounded(result, narrowest, profile)
    if halved and not profile.computes_in_fp32:  # Its fp16 rewrite may leave some values in fp32.
        stored = stored.hull(_rounded(result, Datatype.fp32, profile))
    return Contents(stored, result.hull(stored))


def _rounded(result: Interval, datatype: Datatype, profile: Profile) -> Interval:
    format = FORMATS[datatype]
    if profile.rounds_to_nearest:
        rounded = result.map(lambda ends: round_floats(ends, datatype))
    else:
        rounded = format.neighbours(result)
    return rounded if profile.keeps_subnormals else format.flushed(rounded)


def _to_integers(result: Interval, precision: Precision) -> Interval:
    least, greatest = Datatype.int32.code_range
    numbers = result.map(lambda ends: np.where(np.isnan(ends), 0, ends))
    if precision.profile.rounds_to_nearest:
        rounded = numbers.map(np.rint)
    else:  # A tie may go either way.
        rounded = Interval(np.ceil(numbers.low - 0.5), np.floor(numbers.high + 0.5))
    if precision.profile.defines_special_values:
        return rounded.clipped(least, greatest)
    # XNNPACK's reference saturates at the greatest fp32 that fits (src/xnnpack/reference-utils.h:35).
    rounded = Interval(np.where(rounded.low > greatest, greatest - 127, rounded.low), rounded.high)
    return rounded.clipped(least, greatest).opened(np.isnan(result.low))


def _to_codes(result: Interval, value: Value, precision: Precision, slack: int) -> Interval:
    steps = result.map(lambda ends: np.where(np.isnan(ends), 0, ends / value.scale))
    codes = Interval(np.rint(steps.low - _TIE_ZONE) - slack, np.rint(steps.high + _TIE_ZONE) + slack)
    codes = codes.map(lambda ends: ends + value.zero_point).clipped(*value.datatype.code_range)
    # XNNPACK's tests accept any code for NaN (test/subgraph/binary.cc:243).
    return codes if precision.profile.defines_special_values else codes.opened(np.isnan(result.low))


def dynamically_quantized(x: Interval, row_rank: int, epsilon: float, *, finer: bool) -> Interval:
    """What a qdint8 value stands for, or `x` itself if that is kept. `epsilon` is the precision of the multiplier.

    With `finer`, parts of a row may each have a grid of their own, whose steps are then no larger.
    """
    axes = tuple(range(len(x.shape) - row_rank, len(x.shape)))
    multiplier, _, degenerate = row_parameters(np.stack([x.low, x.high], -1), row_rank + 1)
    multiplier, degenerate = multiplier[..., 0].astype(np.float64), degenerate[..., 0]
    drift = 4 * epsilon  # The range, the multiplier, its reciprocal and the product are each rounded.
    # Only a code near a tie can move. Where the row itself is uncertain, so is the grid.
    tie_zone = 255 * drift
    codes = Interval(np.rint(x.low * multiplier - tie_zone), np.rint(x.high * multiplier + tie_zone))
    on_grid = codes.map(lambda ends: ends / multiplier).hull(x)
    anywhere = x.widened((0.5 + tie_zone) / multiplier)
    result = on_grid.where(np.asarray(finer | x.is_wide.any(axes, keepdims=True)), anywhere)
    # XNNPACK keeps the scale, not the multiplier, and that must be normal too.
    return result.widened(result.magnitude * drift).opened(degenerate | (multiplier * FP32.smallest_normal > 1))
