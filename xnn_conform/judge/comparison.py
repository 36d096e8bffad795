"""Holding one output array against its intervals."""

from typing import NamedTuple

import numpy as np

from ..core import QUANTIZED, Array, Datatype
from .precision import FORMATS
from .storage import Contents

#: An interval of codes says nothing once it has half of them.
_VAGUE_CODES = 128
#: The error of a code or an integer is a share of this many.
_CODE_UNIT = 128
#: Past this share, a finite result is simply wrong, and how far says nothing about the cause.
_GROSS_ERROR = 0.25


class Comparison(NamedTuple):
    wrong: Array
    #: How many elements have an interval that says nothing.
    unconstrained: int
    #: The largest distance from golden's element, as a share of the distance at which it would be wrong.
    worst_error: float


@np.errstate(all="ignore")
def compare(output: Array, golden: Array, allowed: Contents, datatype: Datatype) -> Comparison:
    got, interval = output.astype(np.float64), allowed.stored
    right = np.asarray((got >= interval.low) & (got <= interval.high))
    if not right.all():
        right = right | interval.is_open | (np.isnan(got) & np.isnan(interval.low))
    if allowed.signs is not None and datatype.is_float:
        right = right & ((allowed.signs != 0) | (np.signbit(got) == np.signbit(allowed.signs)))
    if interval.exact:
        return Comparison(np.asarray(~right), 0, 0.0)

    middle, radius = interval.middle, (interval.high - interval.low) / 2
    if datatype in QUANTIZED:
        vague = 2 * radius >= _VAGUE_CODES
    else:  # Wider than anything in the array is large.
        vague = 2 * radius > np.max(abs(middle), initial=1.0, where=np.isfinite(middle))
    expected = golden.astype(np.float64)
    room = np.where(got > expected, interval.high - expected, expected - interval.low)
    shares = abs(got - expected) / (room + (FORMATS[datatype].spacing(expected) if datatype.is_float else 1))
    worst = np.max(shares, initial=0.0, where=np.isfinite(shares) & ~vague & right)
    return Comparison(np.asarray(~right), int(np.count_nonzero(vague)), float(worst))


@np.errstate(all="ignore")
def error_sizes(got: Array, right: Array, low: Array, high: Array, datatype: Datatype) -> Array:
    """Roughly how wrong each of some wrong elements is, on a scale that depends little on the operands.

    A float's error is relative to the right value. Where that is small only by cancellation, or the operator has an
    absolute allowance, it is relative to the magnitude that the allowance is an epsilon of, up to 1.
    """
    if not datatype.is_float:
        return np.asarray(np.minimum(abs(got - right) / _CODE_UNIT, _GROSS_ERROR))
    allowance = np.fmax(high - right, right - low)
    unit = np.fmax(abs(right), np.minimum(1, allowance / FORMATS[datatype].epsilon))
    sizes = np.where(got == right, 0, np.fmin(abs(got - right) / unit, _GROSS_ERROR))  # Equal: a zero's sign.
    return np.where(np.isfinite(right) & ~np.isfinite(got), np.inf, sizes)
