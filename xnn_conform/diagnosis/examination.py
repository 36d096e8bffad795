"""Finding the first place where a backend goes wrong in a model.

Intervals carried through a deep model say nothing, so every verdict comes from a few nodes that are cut out
and fed what the backend itself computed for them. A mere difference only tells where to look.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core import Array, Datatype
from ..golden import GoldenRuntime
from ..graph import Case, Step, Subgraph
from ..judge import Fault, Judgement, Verdict
from ..runtime import Outcome
from ..triage.checking import Checker
from .excerpts import Excerpts

#: Fusion changes roundings, and so moves a result about as far as the backend is from golden anyway.
#: A result that moves this many times as far, and by this share of its size, is worth a search.
_SUSPICIOUS_FACTOR, _SUSPICIOUS_SHARE = 16, 1e-3


@dataclass
class NodeCheck:
    """One node, run alone. Errors are the largest absolute difference, in stored numbers."""

    index: int
    judgement: Judgement
    #: From golden on the same inputs.
    error: float | None = None
    #: From golden's own run of the model up to here.
    drift: float | None = None
    seconds: float | None = None


@dataclass
class Culprit:
    """Nodes that fail when they are cut out, as `case`."""

    indices: Sequence[int]
    case: Case
    fault: Fault


@dataclass
class Diagnosis:
    nodes: list[NodeCheck] = field(default_factory=list)
    #: How many groups of neighbouring nodes ran together, and how many of them then gave other bits.
    groups: int = 0
    fused_groups: int = 0
    #: The unmodified graph: its verdict, and how far each output is from golden's.
    whole: Judgement | None = None
    output_errors: dict[str, float] = field(default_factory=dict)
    #: The first fault.
    culprit: Culprit | None = None
    #: A node from which the unmodified graph strays far from its nodes run one by one, though no bound proves a fault.
    suspect: int | None = None


def diagnose(
    checker: Checker, subgraph: Subgraph, inputs: Mapping[str, Array], progress: Callable[[float, int], None]
) -> Diagnosis:
    examination = _Examination(checker, subgraph, inputs)
    for index, node in enumerate(subgraph.nodes):
        if node.outputs[0].datatype is not Datatype.qdint8:  # That one runs with the node that reads it.
            examination.check_node(index)
            examination.check_group(index)
        progress((index + 1) / (len(subgraph.nodes) + 1), index + 1)
    examination.check_whole(Case(subgraph, [Step(dict(inputs))]))
    return examination.diagnosis


class _Examination:
    def __init__(self, checker: Checker, subgraph: Subgraph, inputs: Mapping[str, Array]) -> None:
        self.checker, self.excerpts = checker, Excerpts(subgraph)
        self.diagnosis = Diagnosis()
        #: Every value as the backend computes it node by node, and as golden does.
        self.own, self.golden = dict(inputs), dict(inputs)

    def check_node(self, index: int) -> None:
        case = self.excerpts.case([index], self.own)
        golden = GoldenRuntime(case.subgraph)
        right = golden.run(case.steps[0].inputs)
        self.golden |= golden.run({name: self.golden[name] for name in case.steps[0].inputs})
        outcome = self.checker.worker.run(case)
        check = NodeCheck(index, self._judge([index], case, outcome))
        if outputs := _outputs(outcome, right):
            check.error, check.drift = _distance(outputs, right), _distance(outputs, self.golden)
        if outputs and not check.judgement.fault:
            check.seconds = self.checker.worker.time_invoke(case)
        # After a fault, the later nodes are still checked on numbers that make sense.
        self.own |= outputs if outputs and not check.judgement.fault else right
        self.diagnosis.nodes.append(check)

    def check_group(self, last: int) -> None:
        group = self.excerpts.neighbourhood(last)
        if len(group) == 1 or self.diagnosis.culprit:
            return
        case = self.excerpts.case(group, self.own)
        outcome = self.checker.worker.run(case)
        self.diagnosis.groups += 1
        outputs = _outputs(outcome, self.own)
        # The same bits as from the nodes one by one have been judged already.
        if not outputs or any(array.tobytes() != self.own[name].tobytes() for name, array in outputs.items()):
            self.diagnosis.fused_groups += bool(outputs)
            self._judge(group, case, outcome)

    def check_whole(self, case: Case) -> None:
        outcome, everything = self.checker.worker.run(case), range(len(case.subgraph.nodes))
        outputs = _outputs(outcome, self.own)
        self.diagnosis.output_errors = {name: _distance({name: array}, self.golden) for name, array in outputs.items()}
        if not self.diagnosis.culprit and self._is_suspicious(outputs):
            self._search()
        self.diagnosis.whole = self._judge(everything, case, outcome)

    def _search(self) -> None:
        """Bisects for a node at which the graph starts to stray, and judges ever larger groups that end there."""
        indices = [check.index for check in self.diagnosis.nodes]

        def strays(last: int) -> bool:
            outcome = self.checker.worker.run(self.excerpts.case(range(last + 1), self.own))
            return self._is_suspicious(_outputs(outcome, self.own))

        last = indices[bisect_left(indices, True, hi=len(indices) - 1, key=strays)]
        ancestry = self.excerpts.ancestry(last)
        for power in range(1, len(ancestry).bit_length() + 1):
            case = self.excerpts.case(group := ancestry[-(2**power) :], self.own)
            if self._judge(group, case, self.checker.worker.run(case)).fault:
                return
        self.diagnosis.suspect = last

    def _is_suspicious(self, outputs: Mapping[str, Array]) -> bool:
        for name, array in outputs.items():
            own = self.own[name].astype(np.float64)
            size = np.max(abs(own), initial=0.0, where=np.isfinite(own))
            noise = max(_distance({name: own}, self.golden), float(array.dtype.kind in "iu" and array.itemsize == 1))
            if _distance({name: array}, self.own) > max(_SUSPICIOUS_FACTOR * noise, _SUSPICIOUS_SHARE * size):
                return True
        return False

    def _judge(self, indices: Sequence[int], case: Case, outcome: Outcome) -> Judgement:
        judgement = self.checker.judge(case, outcome)
        if judgement.verdict is Verdict.FAIL and judgement.fault and not self.diagnosis.culprit:
            self.diagnosis.culprit = Culprit(indices, case, judgement.fault)
        return judgement


def _outputs(outcome: Outcome, like: Mapping[str, Array]) -> dict[str, Array]:
    """What the backend computed, if it came to an end with outputs of the right shapes."""
    outputs = outcome.steps[0].outputs if outcome.steps and not outcome.incident else None
    return outputs if outputs and all(array.shape == like[name].shape for name, array in outputs.items()) else {}


@np.errstate(invalid="ignore")
def _distance(arrays: Mapping[str, Array], others: Mapping[str, Array]) -> float:
    """Infinite where only one side is NaN."""
    largest = 0.0
    for name, array in arrays.items():
        first, second = array.astype(np.float64), others[name].astype(np.float64)
        differs = (first != second) & ~(np.isnan(first) & np.isnan(second))
        gaps = np.where(np.isnan(first - second), np.inf, abs(first - second))
        largest = max(largest, float(np.max(gaps, initial=0.0, where=differs)))
    return largest
