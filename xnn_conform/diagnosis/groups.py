"""Running many nodes together, and finding the few that are to blame if that goes wrong.

Intervals carried through a deep part say nothing. But a part that gives the bits of its nodes run one by one has been
judged with them, and any other difference tells where to cut out a group that is shallow enough to judge.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np

from ..core import Array
from ..judge import Fault, Judgement, Verdict
from ..shrinking.search import fewest, shortest_start
from .distances import distance
from .records import Diagnosis, GroupCheck, Place, Refused, Stage
from .wiring import Wiring

Group = Sequence[int]

#: Fusion changes roundings, and so moves a result about as far as the backend is from the reference anyway.
#: A result that moves this many times as far, and by this share of its size, is worth a search.
_SUSPICIOUS_FACTOR, _SUSPICIOUS_SHARE = 16, 1e-3
#: Up to this many weights and results, a group is judged as a matter of course; up to the second, on suspicion.
_SMALL, _AFFORDABLE = 2**22, 2**25
#: In a group of up to this many nodes, each is tried for whether the fault needs it.
FEW_NODES = 32

IDENTICAL = Judgement(Verdict.PASS)
TOO_DEEP = Judgement(Verdict.INCONCLUSIVE, reason="it rounds otherwise than its nodes alone, and is too deep to judge")


class GroupRun(Protocol):
    @property
    def is_complete(self) -> bool:
        """Whether every step came to an end."""


R = TypeVar("R", bound=GroupRun)


class GroupSearch(ABC, Generic[R]):
    """A subclass says how a group is run and judged. Each run has `turns` steps of different sizes."""

    def __init__(self, wiring: Wiring, diagnosis: Diagnosis, stage: Stage, turns: int) -> None:
        self._wiring, self._diagnosis, self._stage, self._turns = wiring, diagnosis, stage, turns
        #: The last node of each group that has failed or was refused.
        self.left_out: set[int] = set()
        #: For each node whose neighbourhood has run, whether that gave other bits.
        self._is_fused: dict[int, bool] = {}

    @abstractmethod
    def _place(self, index: int) -> Place: ...

    @abstractmethod
    def _run(self, group: Group) -> R: ...

    @abstractmethod
    def _differs(self, run: R) -> bool:
        """Says whether a run broke off, or gave other bits than those that were judged."""

    @abstractmethod
    def _strays(self, run: R) -> bool:
        """Says whether a run broke off, or is further from what was judged than fusion would explain."""

    @abstractmethod
    def _judge(self, run: R) -> Judgement: ...

    @abstractmethod
    def _blame(self, group: Group, stage: Stage, run: R, fault: Fault) -> None: ...

    def test(self, part: Group) -> R:
        """Tests a part. After a fault, the nodes on each side of it are tested again, since it may hide another."""
        known, run = len(self.left_out), self._run(part)
        self._test_whole(part, run)
        if len(self.left_out) > known:
            for rest in self._wiring.parts(set(part) - self.left_out):
                self.test(rest)
        return run

    def _test_whole(self, part: Group, run: R) -> None:
        if not run.is_complete:
            self._record(self._stage, judgement := self._judge(run))
            if judgement.fault:
                self._blame_fewest(part, self._stage, run, judgement.fault)
            elif judgement.verdict is Verdict.UNSUPPORTED:
                last = fewest(part, lambda group: not self._run(group).is_complete, FEW_NODES)[-1]
                reason = "it runs alone, but not with the nodes before it"
                self._diagnosis.refused.append(Refused(self._place(last), judgement.reason, reason))
                self.left_out.add(last)
        elif not self._differs(run):
            self._record(self._stage, IDENTICAL)
        elif self._stage is Stage.sizes or not self._test_neighbours(part):
            self._record(self._stage, judgement := self._judge(run) if self._elements(part) <= _SMALL else TOO_DEEP)
            if judgement.fault:
                self._blame_fewest(part, self._stage, run, judgement.fault)
            elif self._strays(run):
                self._search(part, self._strays, is_suspect=True)
            elif judgement.verdict is not Verdict.PASS and not any(map(self._is_fused.get, part)):
                self._search(part, self._differs, is_suspect=False)  # No fusion accounts for the other bits.

    def _test_neighbours(self, part: Group) -> bool:
        """Runs each node with the few before it. Says whether any such group fails."""
        sound = set(part)
        for last in part:
            group = self._wiring.neighbourhood(last, sound)
            if len(group) == 1 or last in self._is_fused:
                continue
            self._is_fused[last] = self._differs(run := self._run(group))
            if not self._is_fused[last]:
                self._record(Stage.neighbours, IDENTICAL)
                continue
            is_cheap = not run.is_complete or self._elements(group) <= _SMALL
            self._record(Stage.neighbours, judgement := self._judge(run) if is_cheap else TOO_DEEP)
            if judgement.fault:
                self._blame_fewest(group, Stage.neighbours, run, judgement.fault)
                sound -= self.left_out
        return len(sound) < len(part)

    def _search(self, part: Group, shows: Callable[[R], bool], *, is_suspect: bool) -> None:
        """Bisects for the node at which a difference starts to show, and judges ever larger groups that end there."""
        start = shortest_start(part, lambda group: shows(self._run(group)))
        for group in dict.fromkeys([*_ends(self._wiring.ancestry(start[-1], start)), *_ends(start)]):
            if self._elements(group) <= _AFFORDABLE and self._differs(run := self._run(group)):
                judgement = self._judge(run)
                if judgement.fault:
                    self._record(self._stage, judgement)
                    self._blame_fewest(group, self._stage, run, judgement.fault)
                    return
        if is_suspect:
            self._diagnosis.suspects.append(self._place(start[-1]))

    def _blame_fewest(self, group: Group, stage: Stage, run: R, fault: Fault) -> None:
        """Leaves out the nodes that the fault does not need."""
        evidence = {tuple(group): (run, fault)}

        def fails(fewer: Group) -> bool:
            if self._differs(run := self._run(fewer)) and (fault := self._judge(run).fault):
                evidence[tuple(fewer)] = run, fault
            return tuple(fewer) in evidence

        group = fewest(group, fails, FEW_NODES)
        self.left_out.add(group[-1])
        self._blame(group, stage, *evidence[tuple(group)])

    def _elements(self, group: Group) -> int:
        return self._wiring.elements(group) * self._turns

    def _record(self, stage: Stage, judgement: Judgement) -> None:
        self._diagnosis.groups.append(GroupCheck(stage, judgement, judgement is IDENTICAL))


def is_stray(array: Array, judged: Array, drift: float) -> bool:
    """Says whether a result is much further from the one that was judged than that has drifted from the reference."""
    own = judged.astype(np.float64)
    size = np.max(abs(own), initial=0.0, where=np.isfinite(own))
    noise = max(drift, float(array.itemsize == 1))
    return bool(distance(array, own) > max(_SUSPICIOUS_FACTOR * noise, _SUSPICIOUS_SHARE * size))


def _ends(group: Group) -> Iterator[tuple[int, ...]]:
    """The last node, the last two, the last four, and so on."""
    return (tuple(group[-(2**power) :]) for power in range(len(group).bit_length() + 1))
