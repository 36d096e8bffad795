"""Holding each element of a user's output against the spread that rounding gives that element.

Two questions are asked. Is the output within limits that no legal run passes? If not, rounding does not explain it.
Those limits must be wide, and in a deep quantized model they admit wrong outputs too. So is the output also like the
legal runs, and unlike the outputs of other inputs? If not, it is undecided.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..core import Array
from ..results import Difference
from ..results.models import MARGIN, Outlier

#: Floats are peers if their magnitudes lie between the same two powers of 2 ** this.
_PEER_OCTAVES = 4
#: An output is like the runs up to this oddness, if the output of every other input is this many times as odd.
_USUAL_ODDNESS, _APART = 1.25, 2
#: In telling outputs apart, floats count only to this share of their size, as if they had 8 bits.
_RESOLUTION = 1 / 256
#: Beyond this many of its smallest steps from zero, an element's differences count in proportion to its size.
_KNEE = 4
#: Any number of elements may move by this share of their spreads, even if fewer do so in each run.
_SLIGHT = 0.4


class _Moves:
    """How far runs are from golden: for each element the two furthest, and for each run its root mean square."""

    def __init__(self, size: int) -> None:
        self.furthest: Array = np.zeros(size)
        self.second: Array = np.zeros(size)
        self.furthest_run = np.zeros(size, np.uint8)
        self.rms: list[float] = []

    def add(self, gaps: Array) -> None:
        self.furthest_run[gaps > self.furthest] = len(self.rms)
        self.second = np.maximum(self.second, np.minimum(self.furthest, gaps))
        self.furthest = np.maximum(self.furthest, gaps)
        self.rms.append(_rms(gaps))


class _Oddness:
    """Measures how unlike the runs an output is. The oddest run has about 1.

    Each element's difference from golden is divided by its spread, and these shares are sorted. The oddness is the
    largest ratio of the k-th share to the largest k-th share of any run. So a few elements that moved far count, and so
    do many that moved a little. The scale is logarithmic, since a score that rounding moves between 0.5 and 0.9 still
    never becomes 0.

    Rounding may hand a detection from one anchor to another, so that each score vanishes in some run, though never all
    of them at once. So the factors by which elements shrank are sorted and compared too.
    """

    def __init__(self, right: Array, runs: Sequence[Array], allowance: Array, zero_point: int) -> None:
        self._zero_point = zero_point
        numbers = np.nan_to_num(right.astype(np.float64).ravel() - zero_point, posinf=0, neginf=0)
        # Scores lie below 1, and must still count beside coordinates in pixels.
        unit = min(abs(numbers).max(initial=0), 1) or 1
        steps = np.maximum(allowance, 1 if right.dtype.kind in "biu" else (unit + abs(numbers)) * _RESOLUTION)
        self._knee = _KNEE * steps.min(initial=np.inf)
        self._centre, slope = self._logarithms(right), 1 / np.hypot(self._knee, numbers)
        self._step = steps * slope
        self._free = (allowance if right.dtype.kind in "biu" else steps) * slope
        moves = _Moves(right.size)
        for run in runs:
            moves.add(self._gaps(run))
        self._spread, self._usual = moves.furthest, np.full((2, right.size), _SLIGHT)
        for number, run in enumerate(runs):  # Each is held against the others, as a user's output is against all.
            spread = np.where(moves.furthest_run == number, moves.second, moves.furthest)
            self._usual = np.maximum(self._usual, self._shares(run, spread))

    def of(self, output: Array) -> float:
        return float((self._shares(output, self._spread) / self._usual).max(initial=0))

    def _logarithms(self, output: Array) -> Array:
        return np.asarray(np.arcsinh((output.astype(np.float64).ravel() - self._zero_point) / self._knee))

    def _gaps(self, output: Array) -> Array:
        return np.asarray(np.nan_to_num(abs(self._logarithms(output) - self._centre), nan=0, posinf=0))

    def _shares(self, output: Array, spread: Array) -> Array:
        losses = np.nan_to_num(abs(self._centre) - abs(self._logarithms(output)), nan=0, posinf=0, neginf=0)
        moves = np.maximum(self._gaps(output) - self._free, 0) / (spread + self._step)
        return np.sort([moves, np.maximum(losses - self._free, 0)])


@np.errstate(all="ignore")
def compare(
    name: str,
    given: Array,
    right: Array,
    runs: Sequence[Array],
    last_rounding: Array | float,
    zero_point: int = 0,
    others: Callable[[], Sequence[Array]] = tuple,
) -> Difference:
    """Compares an output with golden's, `right`, with those of runs that round legally, and with those of other inputs.

    `others` computes the last, which only a model with coarse rounding needs.
    """
    runs = [run for run in runs if run.shape == right.shape]
    centre = right.astype(np.float64).ravel()
    allowance = np.broadcast_to(np.nan_to_num(last_rounding, posinf=0), right.shape).astype(np.float64).ravel()

    def gaps(array: Array) -> Array:
        return np.asarray(np.nan_to_num(abs(array.astype(np.float64).ravel() - centre), nan=0, posinf=0))

    moves = _Moves(centre.size)
    for run in runs:
        moves.add(gaps(run))
    own, largest, typical = gaps(given), float(moves.furthest.max(initial=0)), max(moves.rms, default=0.0)
    excess = np.fmax(own - allowance, 0)
    limits = np.minimum(_limits(excess, moves, allowance, _peers(right)), MARGIN * largest)
    beyond = np.flatnonzero(excess > limits)
    worst = None
    if beyond.size:
        at = beyond[np.argmax(own[beyond] / (limits + allowance)[beyond])]
        index = tuple(map(int, np.unravel_index(at, right.shape)))
        worst = Outlier(index, float(given[index]), float(centre[at]), float(limits[at] + allowance[at]))
    # A NaN or an infinity is explained where some run has the same, and a finite number where some run is finite.
    is_met = np.zeros(right.shape, bool)
    for run in (right, *runs):
        is_met |= (run == given) | (np.isnan(run) & np.isnan(given)) | (np.isfinite(run) & np.isfinite(given))
    is_rounding = bool(is_met.all()) and not beyond.size and _rms(excess) <= MARGIN * typical
    is_loose, is_unusual, has_rival = _is_loose(right, moves.furthest, allowance), False, False
    if is_rounding and (is_loose or excess.any()):
        oddness = _Oddness(right, runs, allowance, zero_point)
        # Where rounding moves an output very far, even golden's own passes only if that of another input would not.
        odd = max(oddness.of(given), float(is_loose))
        is_unusual = odd > _USUAL_ODDNESS
        if odd and not is_unusual:
            rivals = [oddness.of(other) for other in others() if other.shape == right.shape]
            has_rival = min(rivals) < _APART * odd if rivals else is_loose
    return Difference(
        output=name,
        largest=float(own.max(initial=0)),
        rms=_rms(own),
        runs=len(runs),
        largest_by_rounding=largest,
        rms_by_rounding=typical,
        not_finite=int(np.count_nonzero(~is_met)),
        outliers=beyond.size,
        worst=worst,
        is_rounding=is_rounding,
        is_undecided=is_unusual or has_rival,
        is_unusual=is_unusual,
    )


def _rms(errors: Array) -> float:
    return float(np.sqrt(np.square(errors).sum() / max(errors.size, 1)))


def _peers(right: Array) -> list[Array]:
    """Groups the indices of elements by magnitude, the smallest first. One tensor may hold both pixels and scores."""
    numbers = np.nan_to_num(right.astype(np.float64).ravel(), posinf=0, neginf=0)
    if right.dtype.kind in "biu":
        return [np.arange(numbers.size)]
    # A zero may be a clamped number that is just about to move, so it goes with the smallest of the others.
    magnitudes = np.maximum(abs(numbers), abs(numbers[numbers != 0]).min(initial=1))
    groups = (np.frexp(magnitudes)[1] - 1) // _PEER_OCTAVES
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]


def _limits(excess: Array, moves: _Moves, allowance: Array, peers: Sequence[Array]) -> Array:
    """How far each element may be from golden's, beyond its last rounding."""
    spread = moves.furthest
    # A few runs may by chance hardly move an element, so it gets at least the usual spread of its peers.
    floor = np.zeros_like(spread)
    for group in peers:
        moving = spread[group][spread[group] > 0]
        floor[group] = np.median(moving) if moving.size else 0
    limits = MARGIN * np.maximum(spread, floor)
    # Some elements move rarely but far, as after an argmax. Holding each run against the others shows how many and how
    # far. Only the furthest run of an element can pass its limit, and the second furthest then sets that limit.
    jumps = np.fmax(spread - allowance - MARGIN * np.maximum(moves.second, floor), 0)
    if np.count_nonzero(excess > limits) <= MARGIN * np.bincount(moves.furthest_run[jumps > 0]).max(initial=0):
        furthest = 0.0
        for group in peers:
            furthest = max(furthest, jumps[group].max(initial=0))
            limits[group] += MARGIN * furthest
    return np.asarray(limits)


def _is_loose(right: Array, spread: Array, allowance: Array) -> bool:
    """Says whether most elements may move by half of the output's range."""
    numbers = right.astype(np.float64)
    numbers = numbers[np.isfinite(numbers)]
    is_code = right.dtype.kind in "iu" and right.itemsize == 1
    half = (255 if is_code else numbers.max(initial=0) - numbers.min(initial=0)) / 2
    is_loose = MARGIN * (spread - 2 * allowance) > half
    return bool(2 * np.count_nonzero(is_loose) > is_loose.size)
