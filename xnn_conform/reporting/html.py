"""The HTML report: one file that needs nothing else, and that reads in full without its script."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import TYPE_CHECKING

from ..core import CELL_DATATYPES
from ..ops import OPS
from ..results import Cell, Results, Run
from ..results.storing import LONGEST_COPIED
from . import facets, nodes, plain_text, reach, speed, tables, wording
from .baseline import Comparison
from .caveats import caveat_lines
from .drawing import draw
from .entries import entries_of
from .error_map import error_map
from .markdown import issue_text
from .untested import untested

if TYPE_CHECKING:
    from jinja2 import Template


def html_text(results: Results, comparison: Comparison | None) -> str:
    subjects = wording.subjects(results)
    entries = entries_of(results, comparison)
    return _template().render(
        results=results,
        comparison=comparison,
        subjects=subjects,
        # Those that were only timed have no place in the matrix.
        tested=[name for name in subjects if any(one.subject == name for one in (*results.tallies, *results.findings))],
        runs={subject: [run for run in results.runs if run.subject == subject] for subject in subjects},
        untested=untested(results),
        entries=entries,
        by_gravity=[entry.finding.id for entry in sorted(entries, key=lambda entry: entry.gravity)],
        entry_of={finding.id: entry for entry in entries for finding in entry.findings},
        gaps=tables.gaps(results) | tables.never_called(results) | tables.coverage(results),
        # A model's nodes take the place of the matrix, whose ticks would hide a fault of several nodes.
        has_nodes=(has_nodes := any(model.rows for model in results.models)),
        cell_labels=set() if has_nodes else {cell.label for cell in results.cells},
        matrix=_matrix(results),
        datatypes=[str(one) for one in CELL_DATATYPES if any(cell.datatype == one for cell in results.cells)],
        speed_tables=speed.speed_tables(results.timings),
        traits=reach.traits_by_group(results.reach),
        pairs=reach.pairs_by_family(results.reach),
    )


@cache
def _template() -> "Template":
    # These are slow to import, and many commands write no report.
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=PackageLoader("xnn_conform.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda shown: shown if isinstance(shown, Markup) else plain_text.printable(shown),
    )
    families = Counter(op.family for op in OPS.values())
    environment.globals.update(wording=wording, speed=speed, family_sizes=families, cell_command=_cell_command)
    environment.globals.update(nodes=nodes, facets=facets, draw=draw, error_map=error_map)
    environment.globals.update(issue_text=issue_text, caveat_lines=caveat_lines, LONGEST_COPIED=LONGEST_COPIED)
    environment.filters.update(counted=plain_text.count, duration=plain_text.duration, percent=plain_text.percent)
    return environment.get_template("report.html")


def _matrix(results: Results) -> dict[str, dict[str, dict[str, dict[str, Cell]]]]:
    """Gives the cells by family, operator, datatype and subject."""
    matrix: dict[str, dict[str, dict[str, dict[str, Cell]]]] = defaultdict(dict)
    places = {op: place for place, op in enumerate(OPS)}
    for cell in sorted(results.cells, key=lambda cell: places.get(cell.op, len(places))):
        family = OPS[cell.op].family if cell.op in OPS else "other"
        matrix[family].setdefault(cell.op, {}).setdefault(cell.datatype, {})[cell.subject] = cell
    return matrix


def _cell_command(cell: Cell, runs: list[Run]) -> str:
    """Gives the run's command, narrowed to one cell. A cell's cases do not depend on what else is selected."""
    command = next((run.command for run in runs if run.command.startswith("xnn-conform run")), None)
    if command is None or cell.op not in OPS:
        return ""
    others = re.sub(r" --(op|datatype|shard|time|baseline) ('[^']*'|[^ ])+", "", command)
    return f"{others} --op {cell.op} --datatype {cell.datatype}"
