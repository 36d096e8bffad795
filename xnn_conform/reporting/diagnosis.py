"""What `xnn-conform model` prints."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tabulate import tabulate

from ..diagnosis.records import Culprit, Diagnosis, NodeCheck, OutputCheck, Stage
from ..judge import Verdict, sum_deviations
from ..results import ModelRun, Remark, Results
from ..results.models import Share, shares_of
from . import wording
from .baseline import Comparison
from .models import difference_text, expected_verdict, share_text
from .plain_text import count, one_line, percent, some

_HEADERS = ("node", "part", "operator", "from", "output", "error", "of bound", "drift", "time (us)", "verdict")
_ALIGNMENT = ("right", "right", "left", "left", "left", "right", "right", "right", "right", "left")
_LONGEST_ORIGIN = 48
_WIDTH = 120


def diagnosis_text(diagnosis: Diagnosis, run: ModelRun) -> str:
    """Gives the table and the summary of one model. Whatever keeps it from loading comes first."""
    sections = [
        _remarks("Refused, so that the model does not load", run.refused),
        _table(diagnosis),
        _remarks("On the host, and so not judged", run.hosted),
        _remarks("Without a verdict", run.unjudged),
        _remarks("Tested in another form than the file's", run.substituted),
        "\n".join(map(one_line, _summary(diagnosis, run))),
    ]
    return "\n\n".join(filter(None, sections))


def verdict_text(results: Results, comparison: Comparison | None, diagnoses: Sequence[tuple[str, Diagnosis]]) -> str:
    """Gives the last line. Each diagnosis comes with the words that tell it from the others, if there are any."""
    verdict = expected_verdict([one for run in results.models for one in run.differences])
    gravest = next(_problems(results, comparison, diagnoses), None) or _no_fault(results, diagnoses)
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
            yield f"the first fault is in {_culprit_text(culprit)}{where}{tolerated}"
    for where, diagnosis in diagnoses:
        for refused in diagnosis.refused:
            yield f"the model does not load, since the backend refuses {refused.place.label}{where}: {refused.reason}"
    yield from (f"the run is partial: {run.partial}" for run in results.runs if run.partial)
    for where, diagnosis in diagnoses:
        for place in diagnosis.suspects:
            yield f"from {place.label}{where} on, a part strays from its nodes run one by one, but no bound is broken"
    if results.findings:
        yield f"the model shows no fault, but {count(len(results.findings), 'replayed case')} still failed"


def _no_fault(results: Results, diagnoses: Sequence[tuple[str, Diagnosis]]) -> str:
    share = min(shares_of(results.models).values(), key=lambda share: (not share.is_little, share.judged_nodes))
    if share.is_little:
        return f"no fault found, but only {share_text(share)} could be judged"
    found = "no fault found" + (f" in {share_text(share)}" if share.judged_nodes < share.nodes else "")
    special = [kind for _, diagnosis in diagnoses for output in diagnosis.outputs for kind in output.special]
    return found + (f", but the backend gave {special[0][0]} for {special[0][1]}" if special else "")


def _summary(diagnosis: Diagnosis, run: ModelRun) -> Iterator[str]:
    if run.sizes:
        yield f"Sizes: {_sizes(run.sizes)}."
    if len(run.sizes) == 1:
        yield "No other size was run. To run several in turn, repeat --dim."
    yield f"Judged: {share_text(Share.of([run]))}."
    for title, checks in (("Nodes alone", diagnosis.nodes), ("With other sizes or seeds", diagnosis.repeated_nodes)):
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
    for stage, title in titles.items():
        if groups := [group for group in diagnosis.groups if group.stage is stage]:
            others = Counter(group.judgement.verdict for group in groups if not group.is_identical)
            same = f"{len(groups) - others.total():,} of {count(len(groups), 'run')} matched results already judged"
            yield f"{title}: {same}" + (f"; of the others, {wording.verdict_counts(others)}." if others else ".")
    yield from (f"On the host, {failure}." for failure in dict.fromkeys(diagnosis.host_failures))
    yield from map(_output_text, diagnosis.outputs)
    checks = [*diagnosis.nodes, *diagnosis.repeated_nodes]
    for deviation in sum_deviations(one for check in checks for one in check.judgement.deviations):
        yield f"Deviation, not a finding: {deviation} ({count(deviation.count, 'element')})."
    yield from map(difference_text, run.differences)


def _output_text(output: OutputCheck) -> str:
    distance = f"at most {output.largest_difference:.3g} from golden"
    special = [f"{got} for {right} in {count(number, 'element')}" for (got, right), number in output.special.items()]
    said = f"the backend gave {', and '.join(special)}; the others are {distance}" if special else distance
    return f"Output {output.name!r}: {said}."


def _remarks(title: str, remarks: Sequence[Remark]) -> str:
    lines = [
        f"{one.count:,} {one.op}, such as {one.node}: {one.reason}." if one.count > 1 else f"{one.node}: {one.reason}."
        for one in remarks
    ]
    wrapper = textwrap.TextWrapper(_WIDTH, " " * 4, " " * 8, break_on_hyphens=False)
    return "\n".join([f"{title}:", *(wrapper.fill(one_line(line)) for line in lines)]) if remarks else ""


def _sizes(turns: Sequence[Mapping[str, int]]) -> str:
    return "; then ".join(", ".join(f"{symbol}={size}" for symbol, size in sizes.items()) for sizes in turns)


def _culprit_text(culprit: Culprit) -> str:
    *others, last = culprit.places
    nodes = f"a group of {len(others) + 1} nodes that ends with {last.label}" if others else last.label
    return nodes + (f", at {_sizes(culprit.sizes)}" if any(culprit.sizes) else "")


def _table(diagnosis: Diagnosis) -> str:
    parts = {row: number for number, part in enumerate(diagnosis.parts, 1) for row in part}
    marks = {refused.place.row: "REFUSED" for refused in diagnosis.refused}
    marks |= {place.row: "suspect" for place in diagnosis.suspects}
    for culprit in reversed(diagnosis.culprits):
        marks |= {place.row: _mark(culprit, diagnosis) for place in culprit.places}
    rows = [_row(check, parts[check.place.row], marks.get(check.place.row)) for check in diagnosis.nodes]
    return tabulate(rows, _HEADERS, disable_numparse=True, colalign=_ALIGNMENT) if rows else ""


def _mark(culprit: Culprit, diagnosis: Diagnosis) -> str:
    rows = some(str(place.row) for place in culprit.places)
    circumstances = [f"in nodes {rows}"] * (len(culprit.places) > 1)
    if culprit.stage is Stage.sizes:
        circumstances.append("after other sizes")
    elif culprit.sizes[0] != diagnosis.models[0].sizes:
        circumstances.append("at another size")
    return ", ".join([f"FAIL: {culprit.fault.kind}", *circumstances])


def _row(check: NodeCheck, part: int, mark: str | None) -> list[str]:
    (row, node, origin), judgement = check.place, check.judgement
    label, output = origin.label, node.outputs[0]
    if len(label) > _LONGEST_ORIGIN:  # Names that are paths differ at their ends.
        label = f"{label[:12]}...{label[15 - _LONGEST_ORIGIN :]}"
    operands = list(dict.fromkeys(value.datatype for value in node.inputs[:2]))
    open_share = percent(judgement.unconstrained / max(judgement.elements, 1))
    return [
        str(row),
        str(part),
        node.op + (f" ({', '.join(operands)})" if operands != [output.datatype] else ""),
        one_line(label),
        f"{output.datatype} {'x'.join(map(str, output.shape or ()))}",
        "" if check.drift is None else f"{judgement.largest_difference:.1e}",
        f"{judgement.worst_error:.0%}" if judgement.verdict is Verdict.PASS else "",
        "" if check.drift is None else f"{check.drift:.1e}",
        "" if check.seconds is None else f"{check.seconds * 1e6:,.1f}",
        mark or judgement.verdict + (f", {open_share} open" if judgement.unconstrained else ""),
    ]
