"""Running many nodes on one runtime, and finding the few that are to blame if that goes wrong.

Intervals carried through a deep part say nothing. But a part that gives the bits of its nodes run one by one has been
judged with them, and any other difference tells where to cut out a group that is shallow enough to judge.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from ..core import Array
from ..graph import Case
from ..judge import Judgement, Verdict
from ..runtime import Outcome
from ..shrinking.search import fewest, shortest_start
from ..triage.tester import Tester
from .distances import distance
from .nodes import Trace
from .records import Culprit, Diagnosis, GroupCheck, Refused, Stage

Group = Sequence[int]
#: The outputs of each step.
Steps = list[Mapping[str, Array]]

#: Fusion changes roundings, and so moves a result about as far as the backend is from golden anyway.
#: A result that moves this many times as far, and by this share of its size, is worth a search.
_SUSPICIOUS_FACTOR, _SUSPICIOUS_SHARE = 16, 1e-3
#: Up to this many weights and results, a group is judged as a matter of course; up to the second, on suspicion.
_SMALL, _AFFORDABLE = 2**22, 2**25
#: In a group of up to this many nodes, each is tried for whether the fault needs it.
_FEW_NODES = 32

_IDENTICAL = Judgement(Verdict.PASS)
_TOO_DEEP = Judgement(Verdict.INCONCLUSIVE, reason="it rounds otherwise than its nodes alone, and is too deep to judge")


class PartTrial:
    """`traces` are the sizes that each runtime gets in turn. Nodes are known by their index at the first."""

    def __init__(
        self, tester: Tester, traces: Sequence[Trace], diagnosis: Diagnosis, blame: Callable[[Culprit], None]
    ) -> None:
        self._tester, self._traces, self._diagnosis, self._blame = tester, traces, diagnosis, blame
        self._excerpts = traces[0].excerpts
        self._stage = Stage.parts if len(traces) == 1 else Stage.sizes
        #: The last node of each group that has failed or was refused.
        self.left_out: set[int] = set()
        #: What the parts gave at the first size.
        self.outputs: dict[str, Array] = {}
        #: For each node whose neighbourhood has run, whether that gave other bits.
        self._is_fused: dict[int, bool] = {}

    def confirms(self, parts: Sequence[Group]) -> bool:
        """Says whether all parts give the same bits as their nodes run one by one. Only then is that recorded."""
        for part in parts:
            steps = self._run(part)[2]
            if not steps or not all(map(_is_as_judged, self._traces, steps)):
                return False
        for _ in parts:  # The first step was the part on a new runtime.
            self._record(Stage.parts, _IDENTICAL)
            self._record(Stage.sizes, _IDENTICAL)
        return True

    def test(self, part: Group) -> None:
        """Tests a part. After a fault, the nodes on each side of it are tested again, since it may hide another."""
        known = len(self.left_out)
        if len(part) > 1 or len(self._traces) > 1:  # One node at one size has run already.
            self._test_whole(part)
        if len(self.left_out) > known:
            for rest in self._excerpts.parts(set(part) - self.left_out):
                self.test(rest)

    def _test_whole(self, part: Group) -> None:
        case, outcome, steps = self._run(part)
        if not steps:
            self._record(self._stage, judgement := self._judge(case, outcome))
            if judgement.fault:
                self._blame_fewest(part, self._stage, case, judgement)
            elif judgement.verdict is Verdict.UNSUPPORTED:
                last = fewest(part, lambda group: not self._run(group)[2], _FEW_NODES)[-1]
                reason = "it runs alone, but not with the nodes before it"
                self._diagnosis.refused.append(Refused(self._traces[0].places[last], judgement.reason, reason))
                self.left_out.add(last)
            return
        self.outputs |= steps[0]
        if not self._differs(part, steps):
            self._record(self._stage, _IDENTICAL)
        elif self._stage is Stage.sizes or not self._test_neighbours(part):
            is_small = self._elements(part) <= _SMALL
            self._record(self._stage, judgement := self._judge(case, outcome) if is_small else _TOO_DEEP)
            if judgement.fault:
                self._blame_fewest(part, self._stage, case, judgement)
            elif self._strays(steps):
                self._search(part, lambda group: self._strays(self._run(group)[2]), is_suspect=True)
            elif judgement.verdict is not Verdict.PASS and not any(map(self._is_fused.get, part)):
                # No fusion accounts for the other bits.
                self._search(part, lambda group: self._differs(group, self._run(group)[2]), is_suspect=False)

    def _test_neighbours(self, part: Group) -> bool:
        """Runs each node with the few before it. Says whether any such group fails."""
        sound = set(part)
        for last in part:
            group = self._excerpts.neighbourhood(last, sound)
            if len(group) == 1 or last in self._is_fused:
                continue
            case, outcome, steps = self._run(group)
            self._is_fused[last] = self._differs(group, steps)
            if not self._is_fused[last]:
                self._record(Stage.neighbours, _IDENTICAL)
                continue
            is_cheap = not steps or self._elements(group) <= _SMALL
            self._record(Stage.neighbours, judgement := self._judge(case, outcome) if is_cheap else _TOO_DEEP)
            if judgement.fault:
                self._blame_fewest(group, Stage.neighbours, case, judgement)
                sound -= self.left_out
        return len(sound) < len(part)

    def _search(self, part: Group, shows: Callable[[Group], bool], *, is_suspect: bool) -> None:
        """Bisects for the node at which a difference starts to show, and judges ever larger groups that end there."""
        start = shortest_start(part, shows)
        ancestry = self._excerpts.ancestry(start[-1], start)
        for group in dict.fromkeys([*_ends(ancestry), *_ends(start)]):
            if self._elements(group) <= _AFFORDABLE:
                case, outcome, steps = self._run(group)
                if self._differs(group, steps) and (judgement := self._judge(case, outcome)).fault:
                    self._record(self._stage, judgement)
                    self._blame_fewest(group, self._stage, case, judgement)
                    return
        if is_suspect:
            self._diagnosis.suspects.append(self._traces[0].places[start[-1]])

    def _blame_fewest(self, group: Group, stage: Stage, case: Case, judgement: Judgement) -> None:
        """Leaves out the nodes that the fault does not need."""
        assert judgement.fault
        evidence = {tuple(group): (case, judgement.fault)}

        def fails(fewer: Group) -> bool:
            case, outcome, steps = self._run(fewer)
            if self._differs(fewer, steps) and (fault := self._judge(case, outcome).fault):
                evidence[tuple(fewer)] = case, fault
            return tuple(fewer) in evidence

        group = fewest(group, fails, _FEW_NODES)
        self.left_out.add(group[-1])
        places = [self._traces[0].places[index] for index in group]
        self._blame(Culprit(places, *evidence[tuple(group)], [trace.model.sizes for trace in self._traces], stage))

    def _run(self, group: Group) -> tuple[Case, Outcome, Steps]:
        """Runs a group. It gives no steps unless all came to an end with outputs of the right shapes."""
        case = self._excerpts.case(group, [trace.own.named for trace in self._traces])
        outcome = self._tester.run(case)
        steps = [trace.outputs_of(step) for trace, step in zip(self._traces, outcome.steps, strict=False)]
        return case, outcome, steps if not outcome.incident and len(steps) == len(self._traces) and all(steps) else []

    def _differs(self, group: Group, steps: Steps) -> bool:
        """Says whether the outputs differ from those of single nodes and, with several sizes, of a new runtime."""
        for trace, outputs in zip(self._traces, steps, strict=False):
            if _is_as_judged(trace, outputs):
                continue
            if self._stage is Stage.parts or self._strays(steps):
                return True
            fresh = self._tester.run(self._excerpts.case(group, [trace.own.named]))
            others = (fresh.steps[0].outputs if fresh.steps else None) or {}
            if not others or any(array.tobytes() != others[name].tobytes() for name, array in outputs.items()):
                return True
        return not steps

    def _strays(self, steps: Steps) -> bool:
        for trace, outputs in zip(self._traces, steps, strict=False):
            for name, array in outputs.items():
                own = trace.own.named(name).astype(np.float64)
                size = np.max(abs(own), initial=0.0, where=np.isfinite(own))
                noise = max(trace.drifts[name], float(array.itemsize == 1))
                if distance(array, own) > max(_SUSPICIOUS_FACTOR * noise, _SUSPICIOUS_SHARE * size):
                    return True
        return not steps

    def _judge(self, case: Case, outcome: Outcome) -> Judgement:
        return self._tester.judge(self._tester.expect(case), outcome)

    def _elements(self, group: Group) -> int:
        return self._excerpts.elements(group) * len(self._traces)

    def _record(self, stage: Stage, judgement: Judgement) -> None:
        self._diagnosis.groups.append(GroupCheck(stage, judgement, judgement is _IDENTICAL))


def _is_as_judged(trace: Trace, outputs: Mapping[str, Array]) -> bool:
    return all(array.tobytes() == trace.own.named(name).tobytes() for name, array in outputs.items())


def _ends(group: Group) -> Iterator[tuple[int, ...]]:
    """The last node, the last two, the last four, and so on."""
    return (tuple(group[-(2**power) :]) for power in range(len(group).bit_length() + 1))
