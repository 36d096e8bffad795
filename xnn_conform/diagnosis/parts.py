"""Running the parts of a model as subgraphs, at one size or at several in turn."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..core import Array
from ..graph import Case
from ..judge import Fault, Judgement
from ..runtime import Outcome
from ..triage.tester import Tester
from .groups import IDENTICAL, Group, GroupSearch, is_stray
from .nodes import Trace
from .records import Culprit, Diagnosis, Place, Stage


class PartRun(NamedTuple):
    group: Group
    case: Case
    outcome: Outcome
    #: The outputs of each step. There are none unless all came to an end with outputs of the right shapes.
    steps: list[Mapping[str, Array]]

    @property
    def is_complete(self) -> bool:
        return bool(self.steps)


class PartTrial(GroupSearch[PartRun]):
    """`traces` are the sizes that each runtime gets in turn. Nodes are known by their index at the first."""

    def __init__(
        self, tester: Tester, traces: Sequence[Trace], diagnosis: Diagnosis, blame: Callable[[Culprit], None]
    ) -> None:
        self._tester, self._traces, self._on_culprit, self._excerpts = tester, traces, blame, traces[0].excerpts
        super().__init__(self._excerpts, diagnosis, Stage.parts if len(traces) == 1 else Stage.sizes, len(traces))
        #: What the parts gave at the first size.
        self.outputs: dict[str, Array] = {}

    def confirms(self, parts: Sequence[Group]) -> bool:
        """Says whether all parts give the same bits as their nodes run one by one. Only then is that recorded."""
        for part in parts:
            steps = self._run(part).steps
            if not steps or not all(map(_is_as_judged, self._traces, steps)):
                return False
        for _ in parts:  # The first step was the part on a new runtime.
            self._record(Stage.parts, IDENTICAL)
            self._record(Stage.sizes, IDENTICAL)
        return True

    def test_part(self, part: Group) -> None:
        is_new = len(part) > 1 or len(self._traces) > 1  # One node at one size has run already.
        if is_new and (steps := self.test(part).steps):
            self.outputs |= steps[0]

    def _place(self, index: int) -> Place:
        return self._traces[0].places[index]

    def _run(self, group: Group) -> PartRun:
        case = self._excerpts.case(group, [trace.own.named for trace in self._traces])
        outcome = self._tester.run(case)
        steps = [trace.outputs_of(step) for trace, step in zip(self._traces, outcome.steps, strict=False)]
        is_complete = not outcome.incident and len(steps) == len(self._traces) and all(steps)
        return PartRun(group, case, outcome, steps if is_complete else [])

    def _differs(self, run: PartRun) -> bool:
        """With several sizes, the bits of a new runtime count as judged too."""
        for trace, outputs in zip(self._traces, run.steps, strict=False):
            if _is_as_judged(trace, outputs):
                continue
            if self._stage is Stage.parts or self._strays(run):
                return True
            fresh = self._tester.run(self._excerpts.case(run.group, [trace.own.named]))
            others = (fresh.steps[0].outputs if fresh.steps else None) or {}
            if not others or any(array.tobytes() != others[name].tobytes() for name, array in outputs.items()):
                return True
        return not run.steps

    def _strays(self, run: PartRun) -> bool:
        return not run.steps or any(
            is_stray(array, trace.own.named(name), trace.drifts[name])
            for trace, outputs in zip(self._traces, run.steps, strict=True)
            for name, array in outputs.items()
        )

    def _judge(self, run: PartRun) -> Judgement:
        return self._tester.judge(self._tester.expect(run.case), run.outcome)

    def _blame(self, group: Group, stage: Stage, run: PartRun, fault: Fault) -> None:
        sizes = [trace.model.sizes for trace in self._traces]
        self._on_culprit(Culprit(list(map(self._place, group)), run.case, fault, sizes, stage))


def _is_as_judged(trace: Trace, outputs: Mapping[str, Array]) -> bool:
    return all(array.tobytes() == trace.own.named(name).tobytes() for name, array in outputs.items())
