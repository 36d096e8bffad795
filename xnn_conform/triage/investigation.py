"""From a failing case to a finding: shrink it, identify it, and confirm it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..graph import Case
from ..judge import Fault
from ..runtime import PAST_A_LIMIT
from ..shrinking import ESSENTIALS, OUTLINE, POLISH, Shrinker, edits
from ..shrinking.structure import one_node_of
from .checking import Checker
from .conditions import broken_rule
from .describing import describe
from .experiments import Experiments
from .findings import Finding
from .identity import Identity
from .memory import Memory
from .repetition import Failure, measure, with_fewer_attempts
from .suspects import NO_SUSPICION, Suspicion
from .symptoms import Effect, Symptom, symptom_of
from .trials import BUDGET, Trials

#: How many times in a row a new finding's case must fail to count as failing always.
_CONFIRMATIONS = 3


def investigate(checker: Checker, case: Case, fault: Fault, budget: float = BUDGET) -> Finding:
    """`case` has just shown `fault` in a new process. `budget` is in runs of a small case."""
    return investigate_failure(checker, Failure(case, fault), Memory(), budget)


def investigate_failure(checker: Checker, failure: Failure, memory: Memory, budget: float = BUDGET) -> Finding:
    """Shrinking stops as soon as the case has a familiar identity, since no one will read it."""
    if failure.frequency is None:
        if repeated := memory.repeated_finding(failure.case, failure.fault, is_outline=False):
            return repeated
        # Candidates first share a process. If the result fails only there, they harmed each other.
        for alone in (False, True):
            investigation = _Investigation(checker, failure, budget, alone=alone)
            outline = investigation.outline(memory)
            if repeated := memory.repeated_finding(outline.case, outline.fault, is_outline=True):
                return repeated
            recognized = investigation.shrink(memory)
            times = 1 if recognized or failure.fault.kind in PAST_A_LIMIT else _CONFIRMATIONS
            if _always_fails(checker, investigation.shrinker.case, investigation.trials.symptom, times):
                suspicion = NO_SUSPICION if recognized else investigation.suspicion()
                return describe(checker, investigation.experiments, suspicion=suspicion, outline=outline.case)
            if not all(checker.check(failure.case).fault for _ in range(times)):
                break  # It comes and goes, which no care in shrinking can mend.
        failure = measure(checker, failure)
    return _investigate_intermittent(checker, failure, memory, budget)


def _investigate_intermittent(checker: Checker, failure: Failure, memory: Memory, budget: float) -> Finding:
    if failure.showed_only_once:  # No experiment could show anything.
        return describe(checker, Experiments(failure.case, failure.fault, None), failure.frequency)
    if failure.frequency:
        investigation = _Investigation(checker, with_fewer_attempts(failure), budget, alone=False)
        investigation.outline(memory)
        investigation.shrink(memory)
        shrunk = measure(checker, Failure(investigation.shrinker.case, investigation.shrinker.fault))
        failure = failure if shrunk.showed_only_once else shrunk
    return describe(checker, _Investigation(checker, failure, budget, alone=True).experiments, failure.frequency)


def _always_fails(checker: Checker, case: Case, symptom: Symptom, times: int) -> bool:
    """Shrinking is impatient, and may share a process. What is reported must fail as `replay` will run it."""
    faults = (checker.check(case).fault for _ in range(times))
    return all(fault and symptom_of(fault) == symptom for fault in faults)


class _Investigation:
    def __init__(self, checker: Checker, failure: Failure, budget: float, *, alone: bool) -> None:
        self.checker = checker
        self.trials = Trials(checker, failure.case, failure.fault, budget, alone=alone)
        self._start_from(failure.case, failure.fault)

    def _start_from(self, case: Case, fault: Fault) -> None:
        self.trials.start_from(case, fault)
        self.shrinker = Shrinker(case, fault, self.trials)
        self._experiments = Experiments(self.shrinker.case, fault, self.trials.still_fails)

    @property
    def experiments(self) -> Experiments:
        """Those on the case as it is now. They remember their answers."""
        if self._experiments.case is not self.shrinker.case:
            self._experiments = Experiments(self.shrinker.case, self.shrinker.fault, self.trials.still_fails)
        return self._experiments

    def outline(self, memory: Memory) -> Failure:
        """Leaves the steps and nodes that the fault needs."""
        self._leave_out_refused_steps()
        identities = memory.identities(self.trials.symptom, self.shrinker.case)
        self.shrinker.run_once([one_node_of({identity.ops[0] for identity in identities if len(identity.ops) == 1})])
        self.shrinker.run(OUTLINE)
        if self._turn_to_earlier_fault():
            self.shrinker.run(OUTLINE)
        return Failure(self.shrinker.case, self.shrinker.fault)

    def shrink(self, memory: Memory) -> bool:
        """Goes on from the outline. Says whether it stopped at a familiar identity."""
        self.shrinker.run_once(ESSENTIALS)
        identities = memory.identities(self.trials.symptom, self.shrinker.case)
        if self._is_one_of(identities):
            return True
        return any(self._is_one_of(identities) for _ in self.shrinker.improvements([*OUTLINE, *ESSENTIALS, *POLISH]))

    def suspicion(self) -> Suspicion:
        """A check that is missing has no code to reach."""
        experiments, suspects = self.experiments, self.checker.suspects
        if suspects is None or experiments.fault.rule or experiments.case.earlier:
            return NO_SUSPICION
        identity, incident = experiments.identity, experiments.fault.incident
        controls = [self.checker.worker.run(experiments.controls[need], patient=False) for need in experiments.needs]
        return suspects.among(self.trials.neighbours, controls, identity, incident.stack if incident else ())

    def _is_one_of(self, identities: Sequence[Identity]) -> bool:
        experiments = self.experiments
        likely = (known for known in identities if known.may_match(experiments.apparent_identity))
        return any(known.matches(experiments.identity) for known in likely)

    def _leave_out_refused_steps(self) -> None:
        """Else shrinking might keep just those, and a valid graph's fault would be filed with an invalid step."""
        case = self.shrinker.case
        valid = replace(case, steps=[step for index, step in enumerate(case.steps) if not broken_rule(case, index)])
        if 0 < len(valid.steps) < len(case.steps) and (fault := self.trials.accept(valid)):
            self._start_from(valid, fault)

    def _turn_to_earlier_fault(self) -> bool:
        """After a wrong shape, or an invalid step that was accepted, anything may go wrong, all with one cause."""
        if self.trials.symptom.effect in (Effect.unchecked, Effect.wrong_shape):
            return False
        for shorter, effect in _beginnings(self.shrinker.case):
            fault = self.trials.fault_of(shorter, alone=True)
            if fault and symptom_of(fault).effect is effect:
                self._start_from(shorter, fault)
                return True
        return False


def _beginnings(case: Case) -> Iterator[tuple[Case, Effect]]:
    """The first steps or nodes of a case, each with the fault that they might show."""
    for index in range(len(case.steps) - 1):
        if broken_rule(case, index):
            yield replace(case, steps=case.steps[: index + 1]), Effect.unchecked
    count = len(case.subgraph.nodes)
    if count > 1 and (shorter := edits.with_nodes(case, range(count - 1))):
        yield shorter, Effect.wrong_shape
