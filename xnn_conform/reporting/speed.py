"""Timings as the reports show them: grouped into tables, and summed up in sentences."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import geometric_mean, median

import numpy as np

from ..core import CELL_DATATYPES
from ..ops import OPS
from ..results import Timing
from .plain_text import count, significant

#: A speed-up is marked if the times beside it give one that differs by more than this factor.
_UNEVEN = 1.05
MATRIX_CAPTION = "Each figure is the least speed-up among the layers that were timed of one operator in one datatype."


@dataclass(frozen=True)
class SpeedTable:
    """One subject against one peer, or alone, at one thread count."""

    subject: str
    peer: str | None
    threads: int
    #: Each workload's timing, and the peer's if it was kept.
    rows: list[tuple[Timing, Timing | None]]

    @cached_property
    def compared(self) -> list[tuple[float, Timing]]:
        """The timings that have a speed-up, each after it, the least first."""
        rated = [(ours.ratio, ours) for ours, _ in self.rows if ours.ratio and ours.ratio > 0]
        return sorted(rated, key=lambda pair: pair[0])

    @cached_property
    def ratios(self) -> list[float]:
        return [ratio for ratio, _ in self.compared]

    @cached_property
    def matrix(self) -> dict[str, dict[str, dict[str, Timing]]]:
        """By family, operator and datatype, the layer with the least speed-up."""
        cells: dict[str, dict[str, Timing]] = defaultdict(dict)
        for _, timing in self.compared:
            if timing.cell:
                cells[timing.cell[0]].setdefault(timing.cell[1], timing)
        matrix: dict[str, dict[str, dict[str, Timing]]] = {}
        for op in filter(cells.__contains__, OPS):
            matrix.setdefault(OPS[op].family, {})[op] = cells[op]
        return matrix

    @cached_property
    def datatypes(self) -> list[str]:
        """The columns of the matrix."""
        timed = {timing.cell[1] for _, timing in self.compared if timing.cell}
        return [str(datatype) for datatype in CELL_DATATYPES if datatype in timed]

    @cached_property
    def has_peak(self) -> bool:
        return any(ours.peak_share is not None for ours, _ in self.rows)

    def place(self, ratio: float) -> float:
        """Says where a ratio lies on the chart's logarithmic axis, from 0 to 100."""
        low, high = min(math.log2(self.ratios[0]), -0.5), max(math.log2(self.ratios[-1]), 0.5)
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
    ends = table.compared[0], table.compared[-1]
    worst, best = (f"{timing.workload} ({significant(ratio)}x)" for ratio, timing in ends)
    middle = f"The median speed-up is {significant(median(table.ratios))}x over {count(len(table.ratios), 'workload')}"
    tenth, mean = significant(tenth_percentile(table.ratios)), significant(geometric_mean(table.ratios))
    others = f"the tenth percentile {tenth}x and the geometric mean {mean}x."
    others += f" The worst is {worst}, and the best is {best}."
    return f"{middle}, {others}" if table.ratios[1:] else f"{middle}."


def tenth_percentile(ratios: list[float]) -> float:
    return float(np.percentile(ratios, 10))


def short_ratio(timing: Timing) -> str:
    """Writes a speed-up for a matrix. It is rounded down, so that one just under 1 does not read as 1."""
    ratio = timing.ratio or 0
    decimals = 2 if ratio < 1 else 1 if ratio < 10 else 0
    return f"{math.floor(round(ratio * 10**decimals, 6)) / 10**decimals:.{decimals}f}"


def shapes_text(timing: Timing) -> str:
    return " ".join("x".join(map(str, shape)) or "scalar" for shape in timing.shapes)


def rate(timing: Timing) -> str:
    work, unit = (timing.flops, "GFLOP/s") if timing.flops else (timing.bytes, "GB/s")
    return f"{significant(work / timing.invoke / 1e9)} {unit}" if work and timing.invoke else ""
