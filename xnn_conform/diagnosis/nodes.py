"""Running a model node by node, each on what the backend itself computed for its inputs."""

from collections.abc import Collection, Mapping, Sequence

from ..core import Array, Node
from ..graph import Case
from ..importers.partition import Evaluation, PartitionedModel
from ..judge import Judgement
from ..runtime import Outcome, StepOutcome
from ..triage.tester import Tester
from .distances import distance
from .excerpts import Excerpts, pieces
from .records import NodeCheck, NodePlace


class Trace:
    """Every value of a model at one size, as the backend computes it node by node. Golden runs beside it."""

    def __init__(self, model: PartitionedModel, first: PartitionedModel, settings: Case) -> None:
        self.model, self.excerpts = model, Excerpts(model, settings)
        self.own, self.golden = Evaluation(model), Evaluation(model, forgets=True)
        #: By name, how far each value of `own` is from golden's.
        self.drifts: dict[str, float] = {}
        rows = {node.outputs[0].name: row for row, node in enumerate(first.subgraph.nodes)}
        self.places: list[NodePlace] = []
        for node, origin in zip(model.subgraph.nodes, model.origins, strict=True):
            row = rows.get(node.outputs[0].name, self.places[-1].row if self.places else 0)
            self.places.append(NodePlace(row, origin, node))

    def case(self, indices: Collection[int]) -> Case:
        return self.excerpts.case(indices, [self.own.named])

    def skip(self, index: int) -> None:
        """Lets golden stand in for the backend."""
        node = self.places[index].node
        self._advance(node, self.own.step(node))

    def check(self, tester: Tester, index: int, *, timed: bool) -> tuple[NodeCheck, Case]:
        """Runs and judges one node. Also gives the smallest case at hand that has the verdict."""
        case, node = self.case([index]), self.places[index].node
        outcome = tester.run(case)
        judgement, evidence = judge_in_pieces(tester, case, outcome)
        check = NodeCheck(self.places[index], judgement)
        outputs = self.outputs_of(outcome.steps[0]) if outcome.steps else {}
        if outputs and not judgement.fault:
            for value in node.outputs:
                self.own[value] = outputs[value.name]
            self._advance(node, [outputs[value.name] for value in node.outputs])
            check.seconds = tester.worker.time_invoke(case) if timed else None
        else:  # The later nodes are still checked on numbers that make sense.
            self.skip(index)
        if outputs:
            check.note_drift([(array, self.golden.named(name)) for name, array in outputs.items()])
        return check, evidence

    def outputs_of(self, step: StepOutcome) -> Mapping[str, Array]:
        """Gives what the backend computed, or nothing if a shape is wrong."""
        values, outputs = self.model.subgraph.values, step.outputs or {}
        return outputs if all(array.shape == values[name].shape for name, array in outputs.items()) else {}

    def _advance(self, node: Node, own: Sequence[Array]) -> None:
        """Lets golden compute the node too, and notes the drift."""
        for value, array, right in zip(node.outputs, own, self.golden.step(node), strict=True):
            self.drifts[value.name] = distance(array, right)


def judge_in_pieces(tester: Tester, case: Case, outcome: Outcome) -> tuple[Judgement, Case]:
    """Judges a layer that ran whole. A large one is taken in pieces, since the judge needs eight times its size."""
    result = case.subgraph.nodes[-1].outputs[0]
    array = (outcome.steps[0].outputs or {}).get(result.name) if outcome.steps and not outcome.incident else None
    cut = list(pieces(case)) if array is not None and array.shape == result.shape else []
    if array is not None and cut[1:]:
        outcomes = ((piece, Outcome(steps=[StepOutcome({result.name: array[..., part]})])) for part, piece in cut)
        verdict = tester.judge_in_pieces(outcomes)
        if isinstance(verdict, Judgement):
            return verdict, case
        if (alone := tester.check(verdict)).fault:
            return alone, verdict
    return tester.judge(tester.expect(case), outcome), case
