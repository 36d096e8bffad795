"""Shrinking one failure, confirming it, and finding its identity."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..findings import Blame, Clues, Effect, Identity, Symptom, symptom_of
from ..findings.conditions import broken_rule
from ..graph import Case
from ..judge import Fault
from ..runtime import PAST_A_LIMIT, FaultKind
from ..shrinking import ESSENTIALS, OUTLINE, POLISH, Shrinker, edits
from ..shrinking.structure import on_one_thread, one_node_of
from .code_reached import kernels_and_rewrites
from .experiments import Experiments
from .repetition import Failure, measure, with_fewer_attempts
from .tester import Tester
from .trials import Budget, BudgetSpentError, Trials

#: How many times in a row a new form's case must fail to count as failing always.
_CONFIRMATIONS = 3

#: Gives the identities that have been met with a symptom. Shrinking stops at one, since no one will read the case.
Familiar = Callable[[Symptom, Case], Sequence[Identity]]


class Investigation:
    """What is known of a failure. It is whole at every moment, so the work can be stopped anywhere.

    `suspects` are operators to try alone before anything else.
    """

    def __init__(
        self, tester: Tester, failure: Failure, budget: Budget, familiar: Familiar, suspects: Sequence[str] = ()
    ) -> None:
        self.tester, self.budget, self._familiar, self._suspects = tester, budget, familiar, suspects
        #: The smallest case that has been confirmed to fail.
        self.failure = failure
        #: None until experiments have been made on that case.
        self.identity: Identity | None = None
        self.clues: Clues | None = None
        #: The stack of the first stray access to memory, and the microkernels and rewrites that the case ran.
        self.stray: tuple[str, ...] = ()
        self.ran: tuple[str, ...] = ()
        self.blame: Blame | None = None

    def run(self) -> None:
        if self.failure.fault.kind is FaultKind.slower:  # Its size is the point, and its operator the cause.
            self.clues = Clues(ops=(self.failure.case.subgraph.nodes[-1].op,))
            return
        with suppress(BudgetSpentError):
            if self.failure.frequency is None and self._shrink_steady():
                return
            if self.failure.frequency and not self.failure.showed_only_once:
                self._shrink(with_fewer_attempts(self.failure), alone=False)
                shrunk = measure(self.tester, Failure(self._shrinker.case, self._shrinker.fault), self.budget)
                self.failure = self.failure if shrunk.showed_only_once else shrunk
            if not self.failure.showed_only_once:  # Otherwise no experiment could show anything.
                self._start_from(self.failure.case, self.failure.fault, alone=True)
                self._conclude(None)

    def run_impatiently(self) -> bool:
        """As `run`, but nothing is confirmed with the full limits. Says whether it ended at a familiar identity."""
        with suppress(BudgetSpentError):
            outline, is_familiar = self._shrink(self.failure, alone=False)
            self.failure = Failure(self._shrinker.case, self._shrinker.fault)
            self._conclude(outline)
            return is_familiar
        return False

    def _shrink_steady(self) -> bool:
        """Shrinks a failure that is thought to show always. Says whether it does."""
        # Candidates first share a process. If the result fails only there, they harmed each other.
        for alone in (False, True):
            outline, is_familiar = self._shrink(self.failure, alone=alone)
            times = 1 if is_familiar or self.failure.fault.kind in PAST_A_LIMIT else _CONFIRMATIONS
            # Shrinking is impatient. A new form must fail as `replay` will run it.
            if self._always_fails(self._shrinker.case, self._trials.symptom, times, patient=not is_familiar):
                self.failure = Failure(self._shrinker.case, self._shrinker.fault)
                self._conclude(outline)
                return True
            if not self._always_fails(self.failure.case, symptom_of(self.failure.fault), times, patient=True):
                self.failure = measure(self.tester, self.failure, self.budget)
                return False  # It comes and goes, which no care in shrinking can mend.
        # Many steps or nodes can make a race look steady. The shrunk case then shows it now and then.
        shrunk = measure(self.tester, Failure(self._shrinker.case, self._shrinker.fault), self.budget)
        self.failure = self.failure if shrunk.showed_only_once else shrunk
        return False

    def _always_fails(self, case: Case, symptom: Symptom, times: int, *, patient: bool) -> bool:
        expectation = self.tester.expect(case)
        for _ in range(times):
            self.budget.check()
            fault = self.tester.examine(expectation, patient=patient).judgement.fault
            if fault is None or not symptom.is_shown_by(fault):
                return False
        return True

    def _shrink(self, failure: Failure, *, alone: bool) -> tuple[Case, bool]:
        """Gives the case as it was before its tensors were cut, and whether it stopped at a familiar identity."""
        self._start_from(failure.case, failure.fault, alone=alone)
        self._leave_out_refused_steps()
        if failure.fault.kind in PAST_A_LIMIT:  # The limit of a case on one thread is far shorter.
            self._shrinker.run_once([on_one_thread])
        self._shrinker.run_once([one_node_of(self._suspects)])
        self._shrinker.run(OUTLINE)
        if self._turn_to_earlier_fault():
            self._shrinker.run(OUTLINE)
        outline = self._shrinker.case
        self._shrinker.run_once(ESSENTIALS)
        if self._is_familiar():
            return outline, True
        return outline, any(self._is_familiar() for _ in self._shrinker.improvements([*OUTLINE, *ESSENTIALS, *POLISH]))

    def _conclude(self, outline: Case | None) -> None:
        """Makes the experiments on the case that the shrinker holds."""
        (case, fault, _), experiments = self.failure, self._current_experiments()
        self.identity = experiments.find_identity()
        if fault.kind is FaultKind.heap_corruption and not case.earlier:
            # Shrinking leaves so small an overrun that it often stays within its block's alignment, short of the fence.
            stacks = (self.tester.worker.first_stray_write(one) for one in (case, outline) if one)
            self.stray = next(filter(None, stacks), ())
        self.clues = experiments.find_clues()
        self.ran = kernels_and_rewrites(self.tester, case)
        self.blame = self.tester.blame(case, fault)

    def _start_from(self, case: Case, fault: Fault, *, alone: bool) -> None:
        self._trials = Trials(self.tester, case, fault, self.budget, alone=alone)
        self._shrinker = Shrinker(case, fault, self._trials)
        self._experiments: Experiments | None = None

    def _current_experiments(self) -> Experiments:
        if self._experiments is None or self._experiments.case is not self._shrinker.case:
            self._experiments = Experiments(self._shrinker.case, self._shrinker.fault, self._trials.still_fails)
        return self._experiments

    def _is_familiar(self) -> bool:
        identities = self._familiar(self._trials.symptom, self._shrinker.case)
        likely = (one for one in identities if one.may_match(self._current_experiments().apparent))
        return any(one.matches(self._current_experiments().find_identity()) for one in likely)

    def _leave_out_refused_steps(self) -> None:
        """Else shrinking might keep just those, and a valid graph's fault would be filed with an invalid step."""
        case = self._shrinker.case
        valid = replace(case, steps=[step for index, step in enumerate(case.steps) if not broken_rule(case, index)])
        if 0 < len(valid.steps) < len(case.steps) and (fault := self._trials.accept(valid)):
            self._start_from(valid, fault, alone=self._trials.alone)

    def _turn_to_earlier_fault(self) -> bool:
        """Follows an earlier wrong shape, or an invalid step that was accepted, after which anything may happen."""
        if self._trials.symptom.effect in (Effect.unchecked, Effect.wrong_shape):
            return False
        for shorter, effect in _beginnings(self._shrinker.case):
            fault = self._trials.fault_of(shorter, alone=True)
            if fault and symptom_of(fault).effect is effect:
                self._start_from(shorter, fault, alone=self._trials.alone)
                return True
        return False


def _beginnings(case: Case) -> Iterator[tuple[Case, Effect]]:
    """Yields the first steps or nodes of a case, each with the fault that they might show."""
    for index in range(len(case.steps) - 1):
        if broken_rule(case, index):
            yield replace(case, steps=case.steps[: index + 1]), Effect.unchecked
    count = len(case.subgraph.nodes)
    if count > 1 and (shorter := edits.with_nodes(case, range(count - 1))):
        yield shorter, Effect.wrong_shape
