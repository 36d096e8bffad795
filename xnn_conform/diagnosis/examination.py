"""Testing one signature of a model on one backend: its nodes alone, its parts whole, and its sizes in turn."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..core import Array
from ..graph import Case
from ..importers.partition import Evaluation, PartitionedModel
from ..judge import Verdict
from ..triage.triage import Triage
from .blaming import blame
from .excerpts import is_quantizer
from .kinds import Kinds
from .nodes import Trace
from .parts import PartTrial
from .records import Culprit, Diagnosis, Refused
from .sizes import lasting_nodes


class Examination:
    """Fills `diagnosis` as it runs. `progress` is told the share that is done, and how many nodes have run.

    `turns` is the model at each size in turn, and `others` has it at the first size with other inputs.
    """

    def __init__(
        self,
        turns: Sequence[PartitionedModel],
        others: Sequence[PartitionedModel],
        triage: Triage,
        kinds: Kinds,
        settings: Case,
        progress: Callable[[float, int], None],
    ) -> None:
        self.triage, self.kinds, self.progress = triage, kinds, progress
        traces = {model: Trace(model, turns[0], settings) for model in dict.fromkeys([*turns, *others])}
        sizes = [model.sizes for model in turns]
        self.diagnosis = Diagnosis(turns[0].source, sizes, list(traces[turns[0]].places), turns[0].hosted)
        #: One for each size and seed.
        self.traces = list(traces.values())
        #: The sizes in the order in which one runtime gets them. A size may come twice.
        self.turns = [traces[model] for model in turns]
        #: By the name of their result: the nodes that failed or were refused, at any size. Golden stands in for them.
        self.left_out: set[str] = set()
        self.has_several_sizes = len(self.turns) > 1
        # Each node runs alone and in its part at each size, and once more if there are several.
        self.work = 2 * sum(len(trace.places) for trace in self.traces)
        if self.has_several_sizes:
            self.work += len(self.turns[1].places)
        self.done = 0

    def run(self) -> None:
        first = self.traces[0]
        self.diagnosis.parts = first.excerpts.parts(first.excerpts.indices)
        for trace in self.traces:
            self._test_nodes(trace)
            self.diagnosis.host_failures += trace.own.host_failures
        later = [trace.model for trace in self.turns[1:]]
        lasting = lasting_nodes(first.model, later) if later else set()
        # If every part lasts through all sizes and gives the bits that were judged, that says it all.
        in_turn = PartTrial(self.triage.tester, self.turns, self.diagnosis, self._blame)
        is_settled = self.has_several_sizes and self._sound(first) <= lasting and in_turn.confirms(self._parts(first))
        outputs = in_turn.outputs
        for trace in self.traces:
            if is_settled and trace in self.turns:
                self._advance(len(trace.places))
            else:
                trial = self._test_parts([trace], self._parts(trace))
                outputs = trial.outputs if trace is first else outputs
        self._compare_outputs(first, outputs)
        lasting &= self._sound(first)
        self.diagnosis.lasting = len(lasting)
        if not is_settled:
            self._test_parts(self.turns, first.excerpts.parts(lasting))

    def part_cases(self) -> Iterator[Case]:
        """Gives each part as a case, at the first size and with the inputs that the backend got."""
        return map(self.traces[0].case, self.diagnosis.parts)

    def _test_nodes(self, trace: Trace) -> None:
        is_first = trace is self.turns[0]
        for index, place in enumerate(trace.places):
            self._advance(1)
            if is_quantizer(place.node) or place.node.outputs[0].name in self.left_out:
                trace.skip(index)
                continue
            check, case = trace.check(self.triage.tester, index, timed=is_first)
            (self.diagnosis.nodes if is_first else self.diagnosis.repeated_nodes).append(check)
            if check.judgement.verdict in (Verdict.FAIL, Verdict.UNSUPPORTED):
                self.left_out.add(place.node.outputs[0].name)
            if fault := check.judgement.fault:
                self._blame(Culprit([place], case, fault, [trace.model.sizes]))
            elif check.judgement.verdict is Verdict.UNSUPPORTED:
                if self.kinds.has(place.node):
                    self.diagnosis.refused.append(Refused(place, check.judgement.reason, self.kinds.why_refused(case)))
                elif place.origin.is_delegated:
                    reason = "the file hands it to XNNPACK, but the backend has no such node"
                    self.diagnosis.refused.append(Refused(place, check.judgement.reason, reason))

    def _test_parts(self, traces: list[Trace], parts: list[list[int]]) -> PartTrial:
        trial = PartTrial(self.triage.tester, traces, self.diagnosis, self._blame)
        for part in parts:
            trial.test_part(part)
            self._advance(len(part))
        self.left_out |= {traces[0].places[index].node.outputs[0].name for index in trial.left_out}
        return trial

    def _parts(self, trace: Trace) -> list[list[int]]:
        return trace.excerpts.parts(self._sound(trace))

    def _sound(self, trace: Trace) -> set[int]:
        nodes = trace.excerpts.nodes
        return {index for index in trace.excerpts.indices if nodes[index].outputs[0].name not in self.left_out}

    def _compare_outputs(self, trace: Trace, outputs: Mapping[str, Array]) -> None:
        is_seeded = any(origin.host_failure for origin in trace.model.hosted)
        if self.left_out or is_seeded or not trace.places:  # The outputs would look better than they are.
            return
        whole = Evaluation(trace.model)
        for value in trace.model.subgraph.outputs:
            whole[value] = outputs.get(value.name, trace.own[value])
        self.diagnosis.compare_outputs(whole.outputs(), trace.golden.outputs())

    def _blame(self, culprit: Culprit) -> None:
        blame(self.diagnosis, self.triage, culprit)

    def _advance(self, nodes: int) -> None:
        self.done += nodes
        self.progress(self.done / max(self.work, 1), len(self.diagnosis.nodes) + len(self.diagnosis.repeated_nodes))
