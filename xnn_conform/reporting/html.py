"""The HTML report: one file that needs nothing else, and that reads in full without its script."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from ..core import CELL_DATATYPES
from ..graph import Case
from ..graph.case_reader import case_from
from ..ops import OPS
from ..results import Cell, Finding, Results, Run, Suite
from . import charts, tables, wording
from .baseline import Comparison
from .drawing import Drawing, draw
from .error_map import ErrorMap, error_map


@dataclass(frozen=True)
class _Exhibit:
    """A finding, with what is worked out from it for show."""

    finding: Finding
    case: Case | None
    drawing: Drawing | None
    map: ErrorMap | None
    seen_in: list[Cell | Suite]


def html_text(results: Results, comparison: Comparison | None) -> str:
    subjects = wording.subjects(results)
    return _template().render(
        results=results,
        comparison=comparison,
        subjects=subjects,
        runs={subject: [run for run in results.runs if run.subject == subject] for subject in subjects},
        findings={finding.id: finding for finding in results.findings},
        exhibits=[_exhibit(finding, results) for finding in results.findings],
        matrix=_matrix(results),
        datatypes=[str(one) for one in CELL_DATATYPES if any(cell.datatype == one for cell in results.cells)],
        races=charts.races(results.timings),
        traits=charts.traits_by_group(results.reach),
        pairs=charts.pairs_by_family(results.reach),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("xnn_conform.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda shown: shown if isinstance(shown, Markup) else wording.printable(shown),
    )
    families = Counter(op.family for op in OPS.values())
    environment.globals.update(wording=wording, tables=tables, family_sizes=families, cell_command=_cell_command)
    environment.filters.update(
        counted=wording.count, duration=wording.duration, percent=wording.percent, significant=wording.significant
    )
    return environment.get_template("report.html")


def _exhibit(finding: Finding, results: Results) -> _Exhibit:
    try:
        case = case_from(json.loads(finding.case_text))
    except (ValueError, RecursionError):
        case = None  # A case from a newer version, say, can still be copied, though not drawn.
    output = finding.output
    drawing = draw(case, finding.step, output.name if output else None) if case else None
    seen_in = [tally for tally in results.tallies if finding.id in tally.findings]
    return _Exhibit(finding, case, drawing, error_map(output) if output else None, seen_in)


def _matrix(results: Results) -> dict[str, dict[str, dict[str, dict[str, Cell]]]]:
    """The cells by family, operator, datatype and subject."""
    matrix: dict[str, dict[str, dict[str, dict[str, Cell]]]] = defaultdict(dict)
    places = {op: place for place, op in enumerate(OPS)}
    for cell in sorted(results.cells, key=lambda cell: places.get(cell.op, len(places))):
        family = OPS[cell.op].family if cell.op in OPS else "other"
        matrix[family].setdefault(cell.op, {}).setdefault(cell.datatype, {})[cell.subject] = cell
    return matrix


def _cell_command(cell: Cell, runs: list[Run]) -> str:
    """The run's command, narrowed to one cell. A cell's cases do not depend on what else is selected."""
    command = next((run.command for run in runs if run.command.startswith("xnn-conform run")), None)
    if command is None or cell.op not in OPS:
        return ""
    return f"{re.sub(r' --(op|datatype|shard|time) [^ ]+', '', command)} --op {cell.op} --datatype {cell.datatype}"
