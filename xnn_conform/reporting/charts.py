"""The numbers behind the HTML report's charts: speed, and what the generator reached."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import geometric_mean

from ..ops import OPS
from ..results import Timing

_PAIR = "pair"


@dataclass(frozen=True)
class SpeedTable:
    """One subject against one peer, or alone, at one thread count."""

    subject: str
    peer: str | None
    threads: int
    #: Each workload's timing, and the peer's if it was kept.
    rows: list[tuple[Timing, Timing | None]]

    @property
    def ratios(self) -> list[float]:
        return [ours.ratio for ours, _ in self.rows if ours.ratio and ours.ratio > 0]

    @property
    def mean(self) -> float:
        return geometric_mean(self.ratios)

    @property
    def by_ratio(self) -> list[Timing]:
        """The workloads that have a speed-up, the worst first."""
        return sorted((ours for ours, _ in self.rows if ours.ratio and ours.ratio > 0), key=lambda one: one.ratio or 0)

    @property
    def has_peak(self) -> bool:
        return any(ours.peak_share is not None for ours, _ in self.rows)

    def place(self, ratio: float) -> float:
        """Where a ratio lies on the chart's logarithmic axis, from 0 to 100."""
        logs = [0.0, *map(math.log2, self.ratios)]
        low, high = min(*logs, -0.5), max(*logs, 0.5)
        return round(100 * (math.log2(ratio) - low) / (high - low), 1)


def speed_tables(timings: list[Timing]) -> list[SpeedTable]:
    by_key = {(timing.subject, timing.workload, timing.threads): timing for timing in timings}
    shown_as_peer = {(timing.peer, timing.workload, timing.threads) for timing in timings}
    groups = defaultdict(list)
    for one in timings:
        if one.peer or (one.subject, one.workload, one.threads) not in shown_as_peer:
            theirs = by_key.get((one.peer or "", one.workload, one.threads))
            groups[one.subject, one.peer, one.threads].append((one, theirs))
    return [SpeedTable(*key, rows) for key, rows in groups.items()]


def traits_by_group(reach: dict[str, int]) -> dict[str, dict[str, int]]:
    """Splits traits such as "rank: 3" at the colon. Those that end in a number go in its order, others by count."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)

    def order(trait: str) -> tuple[float, int]:
        number = re.search(r": (?:[a-z]+ )?(\d+)$", trait.replace(",", ""))
        return float(number[1]) if number else math.inf, -reach[trait]

    for trait in sorted(reach, key=order):
        group, colon, name = trait.partition(": ")
        if group != _PAIR and reach[trait] > 0:
            groups[group if colon else "other"][name if colon else trait] = reach[trait]
    return dict(sorted(groups.items(), key=lambda group: (len(group[1]), group[0])))


def pairs_by_family(reach: dict[str, int]) -> Counter[tuple[str, str]]:
    """How many different pairs of operators, one feeding the other, were reached between each two families."""
    pairs = (trait.removeprefix(f"{_PAIR}: ").partition(" > ") for trait in reach if trait.startswith(f"{_PAIR}: "))
    return Counter((OPS[first].family, OPS[then].family) for first, _, then in pairs if first in OPS and then in OPS)
