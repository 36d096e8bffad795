"""What `xnn-conform model` prints."""

from collections import Counter

from tabulate import tabulate

from ..diagnosis.examination import Diagnosis, NodeCheck
from ..importers import Model
from ..judge import Verdict
from .wording import one_line

_HEADERS = ("node", "operator", "from", "output", "error", "of bound", "drift", "time (us)", "verdict")
_ALIGNMENT = ("right", "left", "left", "left", "right", "right", "right", "right", "left")
_LONGEST_ORIGIN = 48


def diagnosis_text(model: Model, diagnosis: Diagnosis) -> str:
    rows = [_row(model, check) for check in diagnosis.nodes]
    table = tabulate(rows, _HEADERS, disable_numparse=True, colalign=_ALIGNMENT)
    verdicts = Counter(check.judgement.verdict for check in diagnosis.nodes)
    lines = [
        f"Nodes alone: {', '.join(f'{count} {verdict}' for verdict, count in verdicts.most_common())}.",
        f"Neighbours together: {diagnosis.groups} groups, of which {diagnosis.fused_groups} gave other bits.",
        f"The unmodified graph: {_whole(diagnosis)}",
        *(f"Output {name!r}: at most {error:.3g} from golden." for name, error in diagnosis.output_errors.items()),
    ]
    if model.dims:
        lines.insert(0, f"Sizes: {', '.join(f'{symbol}={size}' for symbol, size in model.dims.items())}.")
    return "\n".join([table, "", *map(one_line, lines)])


def conclusion_text(model: Model, diagnosis: Diagnosis) -> str:
    if culprit := diagnosis.culprit:
        last = _place(model, culprit.indices[-1])
        if len(culprit.indices) == 1:
            return one_line(f"FAIL: the first fault is in {last}.")
        if len(culprit.indices) == len(model.subgraph.nodes):
            return "FAIL: every node is right alone, but the unmodified graph is not."
        return one_line(f"FAIL: the first fault is in a group of {len(culprit.indices)} nodes that ends with {last}.")
    if diagnosis.suspect is not None:
        return one_line(
            f"INCONCLUSIVE: from {_place(model, diagnosis.suspect)} on, the unmodified graph strays from its nodes "
            "run one by one, but no bound is broken."
        )
    if unjudged := sum(check.judgement.verdict is not Verdict.PASS for check in diagnosis.nodes):
        return f"PASS: no fault found, but {unjudged} of {len(diagnosis.nodes)} nodes could not be judged."
    return "PASS: no fault found."


def _place(model: Model, index: int) -> str:
    return f"node {index} ({model.subgraph.nodes[index].op}, from {model.origins[index]})"


def _whole(diagnosis: Diagnosis) -> str:
    whole = diagnosis.whole
    assert whole
    if whole.fault:
        return f"fail. {whole.fault.summary}"
    if whole.verdict is Verdict.INCONCLUSIVE:
        return "ran; at this depth the bounds leave most outputs free."
    return f"{whole.verdict}: {whole.reason}." if whole.reason else f"{whole.verdict}."


def _row(model: Model, check: NodeCheck) -> list[str]:
    node, origin, judgement = model.subgraph.nodes[check.index], model.origins[check.index], check.judgement
    if len(origin) > _LONGEST_ORIGIN:  # Names that are paths differ at their ends.
        origin = f"{origin[:12]}...{origin[15 - _LONGEST_ORIGIN :]}"
    output = node.outputs[0]
    return [
        str(check.index),
        node.op,
        one_line(origin),
        f"{output.datatype} {'x'.join(map(str, output.shape or ()))}",
        "" if check.error is None else f"{check.error:.1e}",
        f"{judgement.worst_error:.0%}" if judgement.verdict is Verdict.PASS else "",
        "" if check.drift is None else f"{check.drift:.1e}",
        "" if check.seconds is None else f"{check.seconds * 1e6:,.1f}",
        f"FAIL: {judgement.fault.kind}" if judgement.fault else judgement.verdict,
    ]
