"""The tables of timings that the terminal and the markdown report show."""

from collections import defaultdict
from statistics import geometric_mean, median

from ..results import Results
from .plain_text import duration, percent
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


def all_tables(results: Results) -> list[TextTable]:
    """Gives the tables from the most detailed to the summary. Some may have no rows."""
    groups = speed_tables(results.timings)
    # A layer that only one backend supports is compared with nothing, which matters only if no other layer is.
    listed = [group for group in groups if group.matrix] or groups
    slowest = map(_slowest_layers, listed if _has_many_layers(results) else [])
    return [_workloads(results), *slowest, *map(_families, groups)]


def speed_matrix(group: SpeedTable) -> TextTable:
    rows = [
        [op, *(short_ratio(row[datatype]) if datatype in row else "" for datatype in group.datatypes)]
        for ops in group.matrix.values()
        for op, row in ops.items()
    ]
    caption = f"{speed_title(group)}: {speed_summary(group)} {MATRIX_CAPTION}" if rows else ""
    return TextTable(["operator", *group.datatypes], rows, caption)


def _has_many_layers(results: Results) -> bool:
    return len({timing.workload for timing in results.timings if timing.cell}) > _MOST_LAYERS


def _slowest_layers(group: SpeedTable) -> TextTable:
    """Lists the layers with the least speed-ups, or with the longest times if there was no peer."""
    layers = sorted((row for row in group.rows if row[0].cell), key=lambda row: row[0].ratio or -row[0].invoke)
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


def _families(group: SpeedTable) -> TextTable:
    """Sums up the speed-ups by family, which is the part of a workload's name before its first dot."""
    families = defaultdict(list)
    for ratio, timing in group.compared if group.ratios[1:] else ():
        families[timing.workload.partition(".")[0]].append(ratio)
    figures = median, geometric_mean, tenth_percentile, min
    rows = [
        [family, f"{len(ratios):,}", *(f"{figure(ratios):.2f}" for figure in figures)]
        for family, ratios in [*sorted(families.items()), *[("all", group.ratios)] * (len(families) > 1)]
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
            duration(timing.invoke),
            percent(timing.spread),
            duration(timing.create),
            duration(timing.reshape),
            duration(timing.first_result) if timing.first_result else "",
            rate(timing),
            "" if timing.peak_share is None else percent(timing.peak_share),
            f"{speed_up(timing, peers.get(id(timing)))} {timing.peer}" if timing.ratio else "",
        ]
        for timing in results.timings
        if not (timing.cell and has_many_layers)
    ]
    times = ["invoke", "spread", "create", "reshape", "first result"]
    headers = ["workload", "backend", "threads", *times, "rate", "of peak", "speed-up"]
    return TextTable(headers, rows, speed_caption(results.timings))
