"""The table of a model's nodes, and the words that say where a fault is."""

import math
from collections.abc import Mapping, Sequence

from ..judge import Verdict
from ..results.models import NodeRow
from .records import Culprit, Diagnosis, NodeCheck, Stage

_MOST_LISTED = 6
_CIRCUMSTANCES = {Stage.sizes: "after other sizes", Stage.cache: "with a weight cache file"}


def rows_of(diagnosis: Diagnosis, *, names_tensors: bool = False) -> list[NodeRow]:
    """Gives the table. Only the terminal may call a node that has no name by that of its result."""
    parts = {row: number for number, part in enumerate(diagnosis.parts, 1) for row in part}
    marks = {refused.place.row: (Verdict.UNSUPPORTED, "refused") for refused in diagnosis.refused}
    marks |= {place.row: (Verdict.INCONCLUSIVE, "suspect") for place in diagnosis.suspects}
    for culprit in reversed(diagnosis.culprits):
        marks |= {place.row: (Verdict.FAIL, _remark(culprit, diagnosis)) for place in culprit.places}
    return [_row(check, parts[check.place.row], marks.get(check.place.row), names_tensors) for check in diagnosis.nodes]


def culprit_text(diagnosis: Diagnosis, culprit: Culprit, last: str) -> str:
    """Says where a fault is and what it takes. `last` is the label of its last node."""
    nodes = f"a group of {len(culprit.places)} nodes that ends with {last}" if culprit.places[1:] else last
    sizes = [f"at {sizes_text(culprit.sizes)}"] if any(one != diagnosis.sizes[0] for one in culprit.sizes) else []
    return ", ".join([nodes, *sizes, *[_CIRCUMSTANCES[Stage.cache]] * (culprit.stage is Stage.cache)])


def sizes_text(turns: Sequence[Mapping[str, int]]) -> str:
    return "; then ".join(", ".join(f"{symbol}={size}" for symbol, size in sizes.items()) for sizes in turns)


def _remark(culprit: Culprit, diagnosis: Diagnosis) -> str:
    words, rows = [str(culprit.fault.kind)], [str(place.row) for place in culprit.places]
    if rows[1:]:
        words.append(
            f"in nodes {', '.join(rows)}" if len(rows) <= _MOST_LISTED else f"in nodes {rows[0]} to {rows[-1]}"
        )
    if culprit.stage in _CIRCUMSTANCES:
        words.append(_CIRCUMSTANCES[culprit.stage])
    elif culprit.sizes[-1] != diagnosis.sizes[0]:
        words.append("at another size")
    return ", ".join(words)


def _row(check: NodeCheck, part: int, mark: tuple[Verdict, str] | None, names_tensors: bool) -> NodeRow:
    place, judgement, drift = check.place, check.judgement, check.drift
    left_open = judgement.unconstrained / max(judgement.elements, 1)
    verdict, remark = mark or (judgement.verdict, f"{math.ceil(100 * left_open)}% open" if left_open else "")
    return NodeRow(
        number=place.row,
        part=part,
        origin=place.origin.label if names_tensors else place.origin.plain,
        operator=place.operator,
        output=place.output,
        verdict=verdict,
        remark=remark,
        error=judgement.largest_difference if judgement.elements else None,
        of_bound=judgement.worst_error if judgement.verdict is Verdict.PASS else None,
        drift=drift if drift != math.inf else None,
        size=check.size,
        is_unlike=drift == math.inf,
        seconds=check.seconds,
    )
