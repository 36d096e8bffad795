"""Summarizing the speed-ups of many workloads by family."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import geometric_mean, median
from typing import NamedTuple

from ..results import Timing
from .workload import family_of


class Mean(NamedTuple):
    subject: str
    peer: str
    threads: int
    #: Or "all".
    family: str
    workloads: int
    #: These are of the peer's time over the subject's.
    median: float
    geometric_mean: float
    least: float


def family_means(timings: Iterable[Timing]) -> list[Mean]:
    """Averages the speed-ups of each family, and of all if there are several, by pair of backends and thread count."""
    groups: dict[tuple[str, str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for timing in timings:
        if timing.peer and timing.ratio:
            groups[timing.subject, timing.peer, timing.threads][family_of(timing.workload)].append(timing.ratio)
    means = []
    for pairing, families in groups.items():
        overall = [("all", [ratio for ratios in families.values() for ratio in ratios])] if len(families) > 1 else []
        for family, ratios in [*families.items(), *overall]:
            means.append(Mean(*pairing, family, len(ratios), median(ratios), geometric_mean(ratios), min(ratios)))
    return means
