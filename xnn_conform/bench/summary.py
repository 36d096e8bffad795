"""Many ratios as a few."""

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
    """For each pair of backends and thread count: each family, and then all of them if there are several."""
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
