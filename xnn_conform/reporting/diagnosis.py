"""What `xnn-conform model` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..diagnosis.records import Culprit, Diagnosis, OutputCheck, Stage
from ..diagnosis.rows import culprit_text, rows_of, sizes_text
from ..judge import sum_deviations
from ..results import ModelRun, Remark, Results
from ..results.models import Share, shares_of
from ..runtime import FaultKind
from . import wording
from .baseline import Comparison
from .entries import Entry
from .models import difference_text, expected_verdict, share_text
from .nodes import WORDY, node_table
from .plain_text import count, one_line, printable
from .screen import HEIGHT, Part, fit, height, listing, narrow_table, uncut
from .tables import TextTable
from .terminal import changes_parts, findings_part
from .untested import untested

#: The columns that a narrow screen does without, in the order in which they go.
_SPARE = ("part", "operator", "time (us)", "of bound", "output", "drift")
_MOST_ROWS, _LONGEST_TEXT = 30, 48


class Examined(NamedTuple):
    """One signature on one backend."""

    #: Names its signature and its instruction set, if there are several of them.
    name: str
    #: The same as a phrase that can follow a node's name.
    where: str
    diagnosis: Diagnosis
    run: ModelRun


def model_text(
    results: Results,
    examined: Sequence[Examined],
    entries: Sequence[Entry],
    comparison: Comparison | None,
    folder: Path,
    *,
    in_full: bool,
) -> str:
    """Gives what `model` prints, with the verdict last. On one screen, only one of `examined` is told in detail."""
    gravest = min(examined, key=lambda one: (not _has_fault(one), not one.run.refused, not one.run.suspects))
    expected = [difference for one in examined for difference in one.run.differences]
    expected.sort(key=lambda difference: (difference.is_rounding, not difference.is_undecided))
    lacking = (wording.left_out(run.lacking_isas) for run in results.runs if run.lacking_isas)
    parts = [part for one in (examined if in_full else [gravest]) for part in _details(one, in_full)]
    parts += [
        listing(list(map(_outline, examined)) if examined[1:] else [], rank=3, first=8),
        listing(list(dict.fromkeys(map(difference_text, expected))), rank=1, first=4),
        findings_part(entries, folder, rank=2, in_full=in_full),
        *(changes_parts(comparison, in_full=in_full) if comparison else ()),
        listing(untested(results), rank=7, title="Not tested:"),
        listing([*dict.fromkeys(lacking), *wording.fixed_lines(results)], rank=0, first=3),
    ]
    verdict = _verdict(results, comparison, [(one.where, one.diagnosis) for one in examined])
    closing = "\n".join([printable(f"Report: {folder / 'report.html'}"), verdict])
    paragraphs, is_cut = uncut(parts) if in_full else fit(parts, HEIGHT - height(closing) - 1)
    rest = "To print all of it, give --all.\n" if is_cut or (examined[1:] and not in_full) else ""
    return "\n\n".join([*paragraphs, rest + closing])


def _has_fault(one: Examined) -> bool:
    return bool(one.run.first_fault or one.run.faults)


def _outline(one: Examined) -> str:
    run = one.run
    problems = [f"the first fault is in {run.first_fault}"] * bool(run.first_fault) + run.faults
    problems += [f"the backend refuses {remark.node}" for remark in run.refused]
    problems += [*(f"it strays from {node} on" for node in run.suspects), *run.obstacles]
    return f"{one.name}: judged on {share_text(Share.of([run]))}; {next(iter(problems), 'no fault found')}."


def _details(one: Examined, in_full: bool) -> Iterator[Part]:
    """Yields the table and the summary. Whatever keeps the model from loading comes first."""
    run = one.run
    yield listing([f"== {one.name}"] if one.name else [], rank=0)
    yield _remarks("Refused, so that the model does not load", run.refused, rank=1)
    named = replace(run, rows=rows_of(one.diagnosis, names_tensors=True))
    yield Part(lambda shown: _table(named, shown, in_full), len(run.rows), rank=4, first=6, most=_MOST_ROWS)
    yield _remarks("On the host, and so not judged", run.hosted, rank=6)
    yield _remarks("Without a verdict", run.unjudged, rank=6)
    yield _remarks("Tested in another form than the file's", run.substituted, rank=6)
    yield listing(list(_summary(one.diagnosis, run)), rank=5, first=12)


def _verdict(results: Results, comparison: Comparison | None, diagnoses: Sequence[tuple[str, Diagnosis]]) -> str:
    """Gives the last line. Each diagnosis comes with the words that tell it from the others, if there are any."""
    verdict = expected_verdict([one for run in results.models for one in run.differences])
    gravest = next(_problems(results, comparison, diagnoses), None) or _no_fault(results, diagnoses) + _advice(results)
    reasons = "; ".join(filter(None, [verdict, gravest]))
    return one_line(f"{wording.standing(results, comparison)}: {reasons}. {wording.tested(results)}")


def _problems(
    results: Results, comparison: Comparison | None, diagnoses: Sequence[tuple[str, Diagnosis]]
) -> Iterator[str]:
    """Yields what is wrong, the gravest first."""
    tolerated = ""
    if not results.new_findings:
        tolerated = ", but every finding is a known failure"
    elif not results.failing_findings:
        tolerated = ", but --fail-on leaves out the class of every finding"
    elif comparison and not comparison.regressions:
        tolerated = ", but the baseline has every finding too"
    for where, diagnosis in diagnoses:
        if culprit := diagnosis.earliest:
            nodes = culprit_text(diagnosis, culprit, culprit.places[-1].label)
            yield f"the first fault is in {nodes}{where}{_effect(culprit)}{tolerated}"
    yield from (f"{clause}{where}" for where, diagnosis in diagnoses for clause in diagnosis.faults)
    for where, diagnosis in diagnoses:
        for refused in diagnosis.refused:
            yield f"the model does not load, since the backend refuses {refused.place.label}{where}: {refused.reason}"
    yield from (f"the run is partial: {run.partial}" for run in results.runs if run.partial)
    for where, diagnosis in diagnoses:
        for place in diagnosis.suspects:
            yield f"from {place.label}{where} on, a part strays from its nodes run one by one, but no bound is broken"
    yield from (f"{clause}{where}" for where, diagnosis in diagnoses for clause in diagnosis.obstacles)
    if results.findings:
        yield f"the model shows no fault, but {count(len(results.findings), 'replayed case')} still failed"


def _effect(culprit: Culprit) -> str:
    """Says what a fault does, unless that is a wrong result, and which listed fault it probably is."""
    effects = {FaultKind.wrong_result: "", FaultKind.wrong_status: "the backend refuses it"}
    words = [effects.get(culprit.fault.kind, culprit.fault.kind.replace("_", " "))]
    words += (f"probably the listed fault {form.listed}" for form in culprit.forms[:1] if form.listed)
    return f": {', '.join(filter(None, words))}" if any(words) else ""


def _advice(results: Results) -> str:
    """Names the likely cause of outputs that are not rounding, when the backend is right and nothing else fits."""
    is_unexplained = any(not one.fits_fp16 and not one.overflow for one in results.beyond_rounding)
    has_versions = any(one.file for one in results.beyond_rounding)  # The user compares runtimes.
    if not is_unexplained or has_versions or any(share.is_little for share in shares_of(results.models).values()):
        return ""
    who = "XNNPACK" if results.runs[0].backend in ("xnnpack", "litert") else "the backend"
    return (
        f". So {who} agrees with the file here: suspect the export, or the kernels of the device that gave the outputs"
    )


def _no_fault(results: Results, diagnoses: Sequence[tuple[str, Diagnosis]]) -> str:
    share = min(shares_of(results.models).values(), key=lambda share: (not share.is_little, share.judged_nodes))
    if share.is_all_kept:
        return "the delegate takes no node of the file, so XNNPACK changes nothing"
    if share.is_little:
        return f"no fault found, but only {share_text(share)} could be judged"
    found = "no fault found" + (f" in {share_text(share)}" if share.judged_nodes < share.nodes else "")
    special = [kind for _, diagnosis in diagnoses for output in diagnosis.outputs for kind in output.special]
    return found + (f", but the backend gave {special[0][0]} for {special[0][1]}" if special else "")


def _summary(diagnosis: Diagnosis, run: ModelRun) -> Iterator[str]:
    if run.sizes:
        yield f"Sizes: {sizes_text(run.sizes)}."
    if len(run.sizes) == 1:
        yield "No other size was run. To run several in turn, repeat --dim."
    yield f"Judged: {share_text(Share.of([run]))}."
    for title, checks in (("Nodes alone", diagnosis.nodes), ("With other sizes or inputs", diagnosis.repeated_nodes)):
        if checks:
            yield f"{title}: {wording.verdict_counts(Counter(check.judgement.verdict for check in checks))}."
    if loose := [check for check in diagnosis.nodes if check.judgement.unconstrained]:
        elements = count(sum(check.judgement.unconstrained for check in loose), "element")
        worst = max(loose, key=lambda check: check.judgement.largest_difference)
        yield (
            f"Left open by the bounds, so that any value passes: {elements} of {count(len(loose), 'node')}. "
            f"The largest error of such a node is {worst.judgement.largest_difference:.3g}, in node {worst.place.row}."
        )
    lasting = f"Parts through all sizes, with the {count(diagnosis.lasting, 'node')} that a reshape serves"
    titles = {Stage.parts: "Parts run whole", Stage.neighbours: "Neighbours together", Stage.sizes: lasting}
    titles |= {Stage.file: "The file as it is", Stage.cache: "With a weight cache file"}
    for stage, title in titles.items():
        if groups := [group for group in diagnosis.groups if group.stage is stage]:
            others = Counter(group.judgement.verdict for group in groups if not group.is_identical)
            same = f"{len(groups) - others.total():,} of {count(len(groups), 'run')} matched results already judged"
            yield f"{title}: {same}" + (f"; of the others, {wording.verdict_counts(others)}." if others else ".")
    yield from (f"On the host, {failure}." for failure in dict.fromkeys(diagnosis.host_failures))
    yield from (_output_text(output, diagnosis.reference) for output in diagnosis.outputs)
    yield from diagnosis.notes
    checks = [*diagnosis.nodes, *diagnosis.repeated_nodes]
    for deviation in sum_deviations(one for check in checks for one in check.judgement.deviations):
        yield f"Deviation, not a finding: {deviation} ({count(deviation.count, 'element')})."


def _output_text(output: OutputCheck, reference: str) -> str:
    distance = f"at most {output.largest_difference:.3g} from {reference}"
    special = [f"{got} for {right} in {count(number, 'element')}" for (got, right), number in output.special.items()]
    said = f"the backend gave {', and '.join(special)}; the others are {distance}" if special else distance
    return f"Output {output.name!r}: {said}."


def _remarks(title: str, remarks: Sequence[Remark], rank: int) -> Part:
    lines = [
        f"{one.count:,} {one.op}, such as {one.node}: {one.reason}." if one.count > 1 else f"{one.node}: {one.reason}."
        for one in remarks
    ]
    return listing(lines, rank, first=2, title=f"{title}:")


def _table(run: ModelRun, shown: int, in_full: bool) -> str:
    table = node_table(run, shown)
    rows = [[_shortened(one_line(text)) for text in row[:-1]] + row[-1:] for row in table.rows]
    caption = f"({shown} of {len(run.rows):,} nodes. The report has them all.)" if run.rows[shown:] else ""
    return narrow_table(TextTable(table.headers, rows, caption), () if in_full else _SPARE, WORDY)


def _shortened(text: str) -> str:
    """Cuts out the middle, since names that are paths differ at their ends."""
    return text if len(text) <= _LONGEST_TEXT else f"{text[:12]}...{text[15 - _LONGEST_TEXT :]}"
