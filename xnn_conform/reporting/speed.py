"""Timings as the reports show them: grouped into tables, and summed up in sentences."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import geometric_mean, median

from ..results import Timing
from .plain_text import count, significant

#: A speed-up is marked if the times beside it give one that differs by more than this factor.
_UNEVEN = 1.05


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
    def has_peak(self) -> bool:
        return any(ours.peak_share is not None for ours, _ in self.rows)

    def place(self, ratio: float) -> float:
        """Says where a ratio lies on the chart's logarithmic axis, from 0 to 100."""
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


def speed_caption(timings: list[Timing]) -> str:
    sentences = ["Times are medians. The spread is the interquartile range of the invoke times, over their median."]
    pairs = [(ours, theirs) for table in speed_tables(timings) for ours, theirs in table.rows if ours.ratio]
    if pairs:
        sentences.append("The backends take turns, and a speed-up is the median ratio of their times in those turns.")
    if any(_is_uneven(ours, theirs) for ours, theirs in pairs):
        sentences.append("A * marks one that differs from the ratio of the times shown, because the load changed.")
    if any(timing.workload.startswith("reshaping.") for timing in timings):
        sentences.append("In the family reshaping, invoke is the mean time of a whole step with a new shape.")
    if any(timing.backend == "golden" for timing in timings):
        sentences.append("The backend golden is the NumPy reference, which is not built for speed.")
    return " ".join(sentences)


def speed_up(ours: Timing, theirs: Timing | None) -> str:
    return f"{significant(ours.ratio)}x{'*' if _is_uneven(ours, theirs) else ''}" if ours.ratio else ""


def _is_uneven(ours: Timing, theirs: Timing | None) -> bool:
    if not (theirs and ours.invoke and ours.ratio):
        return False
    return not 1 / _UNEVEN <= theirs.invoke / ours.invoke / ours.ratio <= _UNEVEN


def speed_title(table: SpeedTable) -> str:
    return f"{table.subject}{f' against {table.peer}' if table.peer else ''}, on {count(table.threads, 'thread')}"


def speed_summary(table: SpeedTable) -> str:
    workloads = {ours.ratio: ours.workload for ours, _ in table.rows}
    worst, best = (f"{workloads[ratio]} ({significant(ratio)}x)" for ratio in (min(table.ratios), max(table.ratios)))
    middle = f"The median speed-up is {significant(median(table.ratios))}x over {count(len(table.ratios), 'workload')}"
    mean = significant(geometric_mean(table.ratios))
    others = f"and the geometric mean {mean}x. The worst is {worst}, and the best is {best}."
    return f"{middle}, {others}" if table.ratios[1:] else f"{middle}."


def rate(timing: Timing) -> str:
    work, unit = (timing.flops, "GFLOP/s") if timing.flops else (timing.bytes, "GB/s")
    return f"{significant(work / timing.invoke / 1e9)} {unit}" if work and timing.invoke else ""
