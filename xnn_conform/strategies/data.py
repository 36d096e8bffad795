"""Filling arrays, and choosing quantizations and bounds that suit what a tensor holds."""

import math
from typing import NamedTuple

import ml_dtypes
import numpy as np

from ..core import QUANTIZED, Array, Datatype, Shape, Value
from .choices import Choices

_INT32_LANDMARKS = np.array(
    [-(2**31), -(2**31), 1 - 2**31, -(2**24) - 1, -2, -1, -1, 0, 1, 2, 31, 32, 33, 2**16, 2**24 + 1, 2**31 - 1]
)
_INT32, _UINT16 = np.dtype(np.int32), np.dtype(np.uint16)
_CODE_RANGES = {datatype: datatype.code_range for datatype in Datatype if datatype.storage.kind in "iu"}
_PATTERNS = {"uniform": 14, "landmarks": 3, "halves": 2, "magnitudes": 2, "ramp": 1}
_ALL_PATTERNS = _PATTERNS | {"constant": 0.6}


class Domain(NamedTuple):
    """The real numbers that an operand is drawn from."""

    low: float
    high: float
    #: Whole numbers only, whose sums and products are exact.
    whole: bool = False
    #: The share of arrays that also hold the ends of the datatype's range, subnormals, and numbers of any size.
    wild: float = 0.0
    #: The share of arrays that also hold a few infinities or NaNs.
    non_finite: float = 0.0
    #: The share of elements that are zero.
    sparsity: float = 0.0
    #: Whether few elements come near the ends of the range. Otherwise any part of a long row has the same maximum.
    has_outliers: bool = False
    #: One of `_PATTERNS`, or None for any.
    pattern: str | None = None


class Encoding(NamedTuple):
    datatype: Datatype
    scale: float | None = None
    zero_point: int = 0

    @classmethod
    def of(cls, value: Value) -> "Encoding":
        return cls(value.datatype, value.scale, value.zero_point)


def fp32(number: float) -> float:
    return float(np.float32(number))


def extent(sample: Array) -> tuple[float, float]:
    """The range of the finite elements."""
    if sample.size and math.isfinite((greatest := float(sample.max())) - (least := float(sample.min()))):
        return least, greatest
    finite = sample[np.isfinite(sample)]
    return (float(finite.min()), float(finite.max())) if finite.size else (-1.0, 1.0)


def encoding_for(draw: Choices, datatype: Datatype, low: float, high: float) -> Encoding:
    """A quantization in which the range takes up most of the codes, and may overflow them a little."""
    if datatype not in QUANTIZED:
        return Encoding(datatype)
    least, greatest = datatype.code_range
    low, high = min(low, 0.0), max(high, 0.0)
    style = draw.weighted({"fitted": 6, "symmetric": 2, "power of two": 2})
    if style == "symmetric":
        low, high = min(low, -high), max(high, -low)
    scale = min(max((high - low or 1.0) / 255 * draw.log_uniform(0.85, 2), 1e-12), 1e12)
    if style == "power of two":  # Results then land on ties, and whole numbers on codes.
        scale = 2.0 ** math.ceil(math.log2(scale))
    zero_point = (least + greatest + 1) / 2 - (low + high) / 2 / scale
    if style != "symmetric":
        zero_point += draw.uniform(-0.5, 0.5) * max(255 - (high - low) / scale, 0)
    return Encoding(datatype, fp32(scale), min(max(round(zero_point), least), greatest))


def bounds_for(draw: Choices, sample: Array) -> tuple[float, float]:
    """Bounds that cut into the sample, or ones that activations commonly have."""
    least, greatest = (min(max(end, -1e30), 1e30) for end in extent(sample))
    if least == greatest:
        least, greatest = least - 0.5 - abs(least), greatest + 0.5 + abs(greatest)
    span = greatest - least
    low, high = least + span * draw.uniform(0.1, 0.45), greatest - span * draw.uniform(0.1, 0.45)
    if span > 4 and draw.chance(0.4):
        low, high = math.floor(low), math.ceil(high)
    flattening = {(low, low): 0.3, (greatest + span / 8, greatest + span): 0.3, (-math.inf, 0.0): 0.5}
    return draw.weighted(
        {
            (low, high): 8,
            (low, math.inf): 2,
            (-math.inf, high): 2,
            (0.0, math.inf): 2,
            (0.0, 6.0): 1,
            (-1.0, 1.0): 1,
        }
        | (flattening if draw.allows("extreme_values") else {})
    )


def biting_bounds(draw: Choices, sample: Array) -> tuple[float, float]:
    """Bounds that cut off about a fifth of the sample's distinct numbers at each end."""
    some = sample.ravel()[:: sample.size // 200 | 1]
    distinct = np.unique(some[np.abs(some) < 1e30])
    if distinct.size < 2:
        return bounds_for(draw, sample)
    if distinct.size < 4:
        least, greatest = float(distinct[0]), float(distinct[-1])
        return 0.75 * least + 0.25 * greatest, 0.25 * least + 0.75 * greatest
    cut = max(int(distinct.size * draw.uniform(0.12, 0.25)), 1)
    return float(distinct[cut]), float(distinct[-1 - cut])


def fill(draw: Choices, encoding: Encoding, shape: Shape, domain: Domain) -> Array:
    """An array of stored elements. `draw` is a stream of details."""
    datatype, count = encoding.datatype, math.prod(shape)
    if domain.has_outliers and count > 1:
        numbers = _with_outliers(draw, count, domain)
    else:
        numbers = _pattern(draw, count, domain, whole=domain.whole or datatype is Datatype.int32)
    array = store(numbers, encoding)
    if count and draw.feature("extreme_values", domain.wild):
        places = _some_places(draw, count, draw.pick(0.2, 0.5, 1.0))
        array[places] = _extremes(draw, datatype, places.size)
    if count and datatype.is_float and draw.feature("non_finite", domain.non_finite):
        specials = draw.pick((np.inf,), (-np.inf,), (np.inf, -np.inf, np.nan))
        array[draw.arrays.integers(count, size=len(specials))] = specials
    return array.reshape(shape)


def store(numbers: Array, encoding: Encoding) -> Array:
    """Stored elements near these real numbers, which it may overwrite."""
    datatype = encoding.datatype
    if not datatype.is_float:
        if encoding.scale:
            numbers /= encoding.scale
            numbers += encoding.zero_point
        _clip(np.rint(numbers, out=numbers), *_CODE_RANGES[datatype])
    return numbers.astype(datatype.storage, copy=False)


def _clip(numbers: Array, low: float, high: float) -> None:
    """Does in place what `np.clip` does, several times faster on small arrays."""
    np.minimum(np.maximum(numbers, low, out=numbers), high, out=numbers)


def _uniform(draw: Choices, count: int, low: float, high: float, *, is_wide: bool = False) -> Array:
    """Evenly spread numbers. For speed they are fp32, unless `is_wide` or the range has large integers."""
    is_wide = is_wide or not -(2**15) < low <= high < 2**15
    numbers: Array = draw.integers(count, _INT32).astype(np.float64 if is_wide else np.float32)
    numbers *= (high - low) / 2**32
    if low != -high:
        numbers += (low + high) / 2
    return numbers


def _pattern(draw: Choices, count: int, domain: Domain, *, whole: bool) -> Array:
    low, high = domain.low, domain.high
    pattern = domain.pattern or draw.weighted(_ALL_PATTERNS if draw.allows("extreme_values") else _PATTERNS)
    if whole:
        low, high = math.ceil(low), max(math.floor(high), math.ceil(low))
        numbers = _uniform(draw, count, low + 0.005, high + 0.995)  # So that no rounding takes one outside.
        np.floor(numbers, out=numbers)
    else:
        numbers = _uniform(draw, count, low, high)
        if pattern == "halves" and high - low > 2:
            _clip(numbers := np.rint(numbers * 2) / 2, low, high)
        elif pattern == "magnitudes":
            numbers *= np.exp2(_uniform(draw, count, -10, 0))
            _clip(numbers, low, high)
    if pattern == "landmarks":
        landmarks = np.array([min(max(number, low), high) for number in (low, high, 0.0, -0.0, 1.0, -1.0)], float)
        _scatter(draw, numbers, landmarks, 0.3)
    elif pattern == "ramp":
        numbers.sort()
    elif pattern == "constant":
        numbers[1:] = numbers[:1]
    if domain.sparsity:
        numbers[_some_places(draw, count, domain.sparsity)] = 0
    return numbers


def _with_outliers(draw: Choices, count: int, domain: Domain) -> Array:
    """Numbers with heavy tails. In half of the arrays the two extremes come last, where a lost remainder shows."""
    numbers = draw.arrays.standard_t(3, count)
    if draw.chance(0.5):
        numbers[-2:] = 1.2 * numbers.min(), 1.2 * numbers.max()
    return np.asarray(np.interp(numbers, (numbers.min(), numbers.max()), (domain.low, domain.high)))


def _some_places(draw: Choices, count: int, share: float) -> Array:
    """Indices below `count`, each with the chance `share`."""
    return np.asarray((draw.integers(count, _UINT16) < round(share * 2**16)).nonzero()[0])


def _scatter(draw: Choices, array: Array, options: Array, share: float) -> None:
    """Replaces about this share of the elements, each by any of a few options."""
    places = _some_places(draw, array.size, share)
    array[places] = options.take(draw.integers(places.size, _UINT16) % len(options))


def _extremes(draw: Choices, datatype: Datatype, count: int) -> Array:
    """Finite elements from all over the datatype's range, half or all of them from its landmarks."""
    if datatype.is_float:
        limits = ml_dtypes.finfo(datatype.storage)  # type: ignore[no-untyped-call]
        largest, normal, tiniest = float(limits.max), float(limits.tiny), float(limits.smallest_subnormal)
        edge = math.log(largest)
        landmarks = np.array([0, 0, tiniest, normal / 2, normal, 0.5, 1, 2.5, largest**0.5, largest / 2, largest])
        low, high = draw.pick((tiniest, largest), (1e-3, 1e4), (largest / 8, largest), (edge * 0.97, edge * 1.01))
        numbers = np.minimum(np.exp(_uniform(draw, count, math.log(low), math.log(high), is_wide=True)), largest)
    else:
        landmarks = _INT32_LANDMARKS if datatype is Datatype.int32 else np.array(datatype.code_range)
        numbers = draw.integers(count, datatype.storage).copy()
    _scatter(draw, numbers, landmarks, draw.pick(0.5, 0.5, 1.0))
    if datatype.is_float:
        numbers[_some_places(draw, count, 0.4)] *= -1
    return numbers.astype(datatype.storage)
