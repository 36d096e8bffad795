"""The tables of timings that the terminal and the markdown report show."""

from collections import defaultdict
from statistics import geometric_mean, median

from ..results import Results, Timing
from .plain_text import count, duration, percent
from .speed import (
    MATRIX_CAPTION,
    SpeedTable,
    rate,
    shapes_text,
    short_ratio,
    speed_caption,
    speed_summary,
    speed_tables,
    speed_title,
    speed_up,
    tenth_percentile,
)
from .tables import TextTable

#: Of more layers than this, only so many of the slowest are listed.
_MOST_LAYERS = 20
_FIGURES = ("invoke", "spread", "create", "reshape", "first result", "rate", "of peak")


def all_tables(results: Results) -> list[TextTable]:
    """Gives the tables from the most detailed to the summary. Some may have no rows."""
    groups = speed_tables(results.timings)
    # A layer that only one backend supports is compared with nothing, which matters only if no other layer is.
    listed = [group for group in groups if group.matrix] or groups
    slowest = map(_slowest_layers, listed if _has_many_layers(results) else [])
    return [_workloads(results), *slowest, *map(families, groups)]


def speed_matrix(group: SpeedTable) -> TextTable:
    rows = [
        [op, *(short_ratio(row[datatype]) if datatype in row else "" for datatype in group.datatypes)]
        for ops in group.matrix.values()
        for op, row in ops.items()
    ]
    caption = f"{speed_title(group)}: {speed_summary(group)} {MATRIX_CAPTION}" if rows else ""
    return TextTable(["operator", *group.datatypes], rows, caption)


def slowest_workloads(group: SpeedTable, most: int) -> TextTable:
    """Lists at most so many workloads. Whole networks and the user's own come before the built-in layers."""
    chosen = sorted(_slowest_first(group), key=lambda row: row[0].cell is not None)[:most]
    rows = [
        [ours.workload, *_figures(ours), duration(theirs.invoke) if theirs else "", speed_up(ours, theirs)]
        for ours, theirs in chosen
    ]
    share = f": {len(rows)} of {count(len(group.rows), 'workload')}, the slowest first" if group.rows[most:] else ""
    mark = " A * means that the load changed meanwhile." if any(row[-1].endswith("*") for row in rows) else ""
    return TextTable(["workload", *_FIGURES, "peer", "speed-up"], rows, f"{speed_title(group)}{share}.{mark}")


def _slowest_first(group: SpeedTable) -> list[tuple[Timing, Timing | None]]:
    """Sorts by the least speed-up, or by the longest time if there was no peer."""
    return sorted(group.rows, key=lambda row: row[0].ratio or -row[0].invoke)


def _figures(timing: Timing) -> list[str]:
    return [
        duration(timing.invoke),
        percent(timing.spread),
        duration(timing.create),
        duration(timing.reshape),
        duration(timing.first_result) if timing.first_result else "",
        rate(timing),
        "" if timing.peak_share is None else percent(timing.peak_share),
    ]


def _has_many_layers(results: Results) -> bool:
    return len({timing.workload for timing in results.timings if timing.cell}) > _MOST_LAYERS


def _slowest_layers(group: SpeedTable) -> TextTable:
    layers = [row for row in _slowest_first(group) if row[0].cell]
    rows = [
        [
            ours.workload,
            shapes_text(ours),
            duration(ours.invoke),
            duration(theirs.invoke) if theirs else "",
            speed_up(ours, theirs),
        ]
        for ours, theirs in layers[:_MOST_LAYERS]
    ]
    caption = f"{speed_title(group)}: {len(rows)} of {len(layers):,} layers. report.html has them all."
    return TextTable(["slowest layers", "operands", "invoke", "peer", "speed-up"], rows, caption)


def families(group: SpeedTable) -> TextTable:
    """Sums up the speed-ups by family, which is the part of a workload's name before its first dot."""
    by_family = defaultdict(list)
    for ratio, timing in group.compared if group.ratios[1:] else ():
        by_family[timing.workload.partition(".")[0]].append(ratio)
    figures = median, geometric_mean, tenth_percentile, min
    rows = [
        [family, f"{len(ratios):,}", *(f"{figure(ratios):.2f}" for figure in figures)]
        for family, ratios in [*sorted(by_family.items()), *[("all", group.ratios)] * (len(by_family) > 1)]
    ]
    caption = f"{speed_title(group)}: {speed_summary(group)}" if rows else ""
    return TextTable(["family", "workloads", "median", "geometric mean", "tenth percentile", "worst"], rows, caption)


def _workloads(results: Results) -> TextTable:
    """Has a row for each timing, except those of the built-in layers if they are many."""
    groups = speed_tables(results.timings)
    peers = {id(ours): theirs for group in groups for ours, theirs in group.rows}
    has_many_layers = _has_many_layers(results)
    rows = [
        [
            timing.workload,
            timing.subject,
            str(timing.threads),
            *_figures(timing),
            f"{speed_up(timing, peers.get(id(timing)))} {timing.peer}" if timing.ratio else "",
        ]
        for timing in results.timings
        if not (timing.cell and has_many_layers)
    ]
    headers = ["workload", "backend", "threads", *_FIGURES, "speed-up"]
    return TextTable(headers, rows, speed_caption(results.timings))
