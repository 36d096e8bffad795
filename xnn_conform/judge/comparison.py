"""Holding one output array against its intervals."""

import numpy as np

from ..core import QUANTIZED, Array, Datatype
from .intervals import Interval
from .precision import FORMATS
from .storage import Contents

#: An interval of codes says nothing once it has half of them.
_VAGUE_CODES = 128
#: The error of a code or an integer is a share of this many.
_CODE_UNIT = 128
#: Past this share, a finite result is simply wrong, and how far says nothing about the cause.
_GROSS_ERROR = 0.25


def wrong_elements(output: Array, allowed: Contents, datatype: Datatype) -> Array:
    got, interval = output.astype(np.float64), allowed.stored
    right = np.asarray((got >= interval.low) & (got <= interval.high))
    if not right.all():
        right = right | interval.is_open | (np.isnan(got) & np.isnan(interval.low))
    if allowed.signs is not None and datatype.is_float:
        right = right & ((allowed.signs != 0) | (np.signbit(got) == np.signbit(allowed.signs)))
    return np.asarray(~right)


def looseness(output: Array, golden: Array, interval: Interval, wrong: Array, datatype: Datatype) -> tuple[int, float]:
    """How many elements have an interval that says nothing, and the worst error among the other right ones.

    That is the distance from golden's element, as a share of the distance at which it would be wrong.
    """
    width = interval.high - interval.low
    vague = np.asarray(width >= _VAGUE_CODES if datatype in QUANTIZED else width > 1)
    if datatype not in QUANTIZED and vague.any():  # It must also be wider than anything in the array is large.
        middle = interval.middle
        vague = width > np.max(abs(middle), initial=1.0, where=np.isfinite(middle))
    off = np.flatnonzero((output != golden) & ~(vague | wrong))
    sources = (output, golden, interval.low, interval.high)
    got, expected, low, high = (np.ravel(source)[off].astype(np.float64, copy=False) for source in sources)
    room = np.where(got > expected, high - expected, expected - low)
    shares = abs(got - expected) / (room + (FORMATS[datatype].spacing(expected) if datatype.is_float else 1))
    return int(np.count_nonzero(vague)), float(np.max(shares, initial=0.0, where=np.isfinite(shares)))


@np.errstate(all="ignore")
def largest_difference(output: Array, golden: Array) -> float:
    """The largest absolute difference that is finite, in stored units."""
    if output.dtype == golden.dtype and output.tobytes() == golden.tobytes():
        return 0.0
    gaps = np.abs(output.astype(np.float64) - golden.astype(np.float64))
    return float(np.max(gaps, initial=0.0, where=np.isfinite(gaps)))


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
