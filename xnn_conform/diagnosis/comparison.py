"""Holding each element of a user's output against the spread that rounding gives that element."""

from collections.abc import Sequence

import numpy as np

from ..core import Array
from ..results import Difference
from ..results.models import MARGIN, Outlier

#: Floats are peers if their magnitudes lie between the same two powers of 2 ** this.
_PEER_OCTAVES = 4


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


@np.errstate(all="ignore")
def compare(name: str, given: Array, right: Array, runs: Sequence[Array], last_rounding: Array | float) -> Difference:
    """Compares an output with golden's, `right`, and with those of runs that round legally."""
    runs = [run for run in runs if run.shape == right.shape]
    centre = right.astype(np.float64).ravel()
    allowance = np.broadcast_to(np.nan_to_num(last_rounding, posinf=0), right.shape).ravel()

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
        is_undecided=is_rounding and _explains_too_much(right, excess, moves.furthest, allowance),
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


def _explains_too_much(right: Array, excess: Array, spread: Array, allowance: Array) -> bool:
    """Says whether most elements may move by half of the output's range, or one did so and further than any run."""
    numbers = right.astype(np.float64)
    numbers = numbers[np.isfinite(numbers)]
    is_code = right.dtype.kind in "iu" and right.itemsize == 1
    half = (255 if is_code else numbers.max(initial=0) - numbers.min(initial=0)) / 2
    is_loose = MARGIN * (spread - 2 * allowance) > half
    return bool(2 * np.count_nonzero(is_loose) > is_loose.size or (excess > np.maximum(half, spread)).any())
