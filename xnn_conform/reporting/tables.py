"""The tables that several kinds of report show, as rows of plain text."""

from collections import defaultdict
from dataclasses import dataclass

from ..results import Results
from ..xnnpack.api import SIGNATURES
from ..xnnpack.unexercised import reason_for
from . import wording
from .models import remark_rows
from .plain_text import count, percent
from .reach import pairs_by_family, traits_by_group
from .wording import subjects, verdict_counts, verdicts_of


@dataclass(frozen=True)
class TextTable:
    headers: list[str]
    rows: list[list[str]]
    #: What a reader needs in order to read it.
    caption: str = ""


def totals(results: Results) -> TextTable:
    """Has a row for each datatype and each suite of each subject."""
    rows = []
    for subject in subjects(results):
        cells = [cell for cell in results.cells if cell.subject == subject]
        for datatype in dict.fromkeys(cell.datatype for cell in cells):
            chosen = [cell for cell in cells if cell.datatype == datatype]
            cases, worst = sum(cell.judged for cell in chosen), max(cell.worst_error for cell in chosen)
            verdicts = f"operators: {verdict_counts(verdicts_of(chosen))}"
            rows.append([subject, datatype, f"{cases:,}", verdicts, percent(worst)])
        for suite in results.suites:
            if suite.subject == subject:
                verdicts = f"cases: {verdict_counts(wording.case_verdicts(suite))}"
                rows.append([subject, suite.name, f"{suite.judged:,}", verdicts, percent(suite.worst_error)])
    return TextTable(
        ["backend", "tested", "cases judged", "verdicts", "allowed error used"], rows, wording.ERROR_CAPTION
    )


def matrix(results: Results, subject: str) -> TextTable:
    """Shows each cell's verdict, and the largest difference from the reference where there was any."""
    cells = {(cell.op, cell.datatype): cell for cell in results.cells if cell.subject == subject}
    datatypes = list(dict.fromkeys(datatype for _, datatype in cells))

    def entry(op: str, datatype: str) -> str:
        if not (cell := cells.get((op, datatype))):
            return ""
        difference = f" {cell.largest_difference:.2g}" if cell.largest_difference else ""
        return f"{wording.symbol(cell)}{difference}"

    ops = dict.fromkeys(op for op, _ in cells)
    rows = [[op, *(entry(op, datatype) for datatype in datatypes)] for op in ops]
    legend = ", ".join(f"{symbol} {verdict}" for verdict, (symbol, _) in wording.legend(results).items())
    caption = f"{subject}: {legend}, ~ thin. "
    caption += "A number is the largest difference from the NumPy reference, in codes if the datatype is quantized."
    return TextTable(["operator", *datatypes], rows, caption)


def differences(results: Results) -> TextTable:
    """Shows the subjects side by side, in the cells and suites on whose verdict they do not agree."""
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)
    for tally in results.tallies:
        verdicts[tally.label][tally.subject] = str(tally.verdict)
    tested = [subject for subject in subjects(results) if any(subject in row for row in verdicts.values())]
    rows = [
        [label, *(row.get(subject, "") for subject in tested)]
        for label, row in verdicts.items()
        if len(set(row.values())) > 1
    ]
    return TextTable(["verdicts that differ", *(wording.short_names(results, [subject]) for subject in tested)], rows)


def gaps(results: Results) -> dict[str, TextTable]:
    """Gives, by title, the tables of what a pass leaves out."""
    titled = {"Thinly tested": _thin(results), "Deviations from IEEE 754 or C's library": _deviations(results)}
    headers = ["the file's operator", "backend", "nodes", "were", "the first of them"]
    titled["Nodes not judged as the model has them"] = TextTable(headers, remark_rows(results))
    return {f"{title} ({len(table.rows):,})": table for title, table in titled.items() if table.rows}


def never_called(results: Results) -> dict[str, TextTable]:
    """Gives, by title, a table of the public functions of each library that no case called."""
    usual = {True: "no case of this run completed a call to it", False: "this release does not know it"}
    titled = {}
    for library, calls in results.calls.items():
        rows = [[name, reason_for(name) or usual[name in SIGNATURES]] for name, cases in calls.items() if not cases]
        title = f"The run called {len(calls) - len(rows)} of the {len(calls)} public functions of the library {library}"
        titled[title] = TextTable(["function never called", "why"], rows, "The operator API is not counted.")
    return titled


def _deviations(results: Results) -> TextTable:
    """Has a row for each operator of each subject. Datatypes that deviate in the same way share an example."""
    rows = []
    for subject, found in results.deviations.items():
        for op in dict.fromkeys(one.op for one in found):
            kinds = defaultdict(list)
            for one in found:
                if one.op == op:
                    kinds[one.operands, one.got, one.expected].append(one)
            examples = (f"{same[0].example} ({', '.join(one.datatype for one in same)})" for same in kinds.values())
            rows.append([op, subject, f"{sum(one.count for one in found if one.op == op):,}", "; ".join(examples)])
    caption = (
        "These differ from IEEE 754 or C's library. They are not findings, since the backend may give any value there."
    )
    return TextTable(["deviations in", "backend", "elements", "examples"], rows, caption)


def _thin(results: Results) -> TextTable:
    rows = [
        [one.label, one.subject, f"{one.judged} of {one.wanted}", one.reason] for one in results.tallies if one.thin
    ]
    caption = "Fewer cases were judged than were asked for, since the others were unsupported or inconclusive."
    return TextTable(["thinly tested", "backend", "cases judged", "one reason"], rows, caption)


def reach(results: Results) -> TextTable:
    rows = [
        [group, "; ".join(f"{name} ({cases:,})" for name, cases in counts.items())]
        for group, counts in traits_by_group(results.reach).items()
    ]
    if pairs := pairs_by_family(results.reach).total():
        rows.append(["operator pairs", f"{pairs:,} different"])
    return TextTable(["trait", "reached (cases)"], rows)


def coverage(results: Results) -> dict[str, TextTable]:
    """Gives, by title, a table of each library's source files, the least reached first."""
    titled = {}
    for library, covered in results.coverage.items():
        files = sorted(covered.by_file(), key=lambda one: one.reached - one.blocks)
        rows = [
            [
                one.file or "(no line tables)",
                f"{one.reached:,} of {one.blocks:,}",
                percent(one.reached / one.blocks),
                ", ".join(name or "(no symbol)" for name in one.never_reached),
            ]
            for one in files
            if one.blocks
        ]
        reached, blocks = sum(one.reached for one in files), sum(one.blocks for one in files)
        never = count(sum(len(one.never_reached) for one in files), "function")
        title = f"Coverage of the library {library}: {reached:,} of {blocks:,} basic blocks; {never} never reached"
        caption = "The files with the most blocks left come first. A case that kills its process counts for nothing."
        titled[title] = TextTable(["source file", "blocks reached", "share", "functions never reached"], rows, caption)
    return titled
