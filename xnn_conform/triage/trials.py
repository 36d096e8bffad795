"""Running edited cases, to see whether they still show one fault."""

import math

from ..core import Refusal
from ..graph import Case
from ..judge import Expectation, Fault, caveats_of
from ..runtime import PAST_A_LIMIT
from ..shrinking.tensors import element_count
from .checking import Checker
from .identity import LARGER_ERROR
from .suspects import Neighbours
from .symptoms import Effect, symptom_of

#: What shrinking one failure may cost, in runs of a small case. The clock is never asked, so that a slow machine
#: ends at the same case, and so at the same verdict, as a fast one.
BUDGET = 2000
#: A case costs one more run for each this many elements.
_ELEMENTS_OF_A_RUN = 20_000
#: Waiting for a limit on time or memory costs this many.
_COST_OF_WAITING = 50


class Trials:
    """The shrinker's oracle. It keeps the search from slipping to another bug, which might be a known one."""

    def __init__(self, checker: Checker, case: Case, fault: Fault, budget: float, *, alone: bool) -> None:
        self.checker, self.budget = checker, budget
        #: Whether each candidate gets a new process. That is slower, but no candidate can then harm the next.
        self.alone = alone
        self.symptom, self.neighbours = symptom_of(fault), Neighbours()
        self.start_from(case, fault)

    def start_from(self, case: Case, fault: Fault) -> None:
        self.case, self.fault = case, fault
        if symptom_of(fault) != self.symptom:
            self.symptom, self.neighbours = symptom_of(fault), Neighbours()
        self._largest_error = fault.error
        self._refusals = _refusals(self.checker.expect(case))

    @property
    def exhausted(self) -> bool:
        return self.budget <= 0

    def accept(self, candidate: Case) -> Fault | None:
        fault = self.fault_of(candidate, alone=self.alone or self.symptom.effect is Effect.memory)
        if fault is None or self._adds_caveat(candidate):
            return None
        if self._needs_no_invalid_case(fault) or (
            symptom_of(fault) == self.symptom and self._has_other_nodes(candidate)
        ):
            self.start_from(candidate, fault)
        elif symptom_of(fault) == self.symptom and fault.kind is self.fault.kind and self._keeps_size(candidate, fault):
            self.case, self.fault = candidate, fault
            self._largest_error = max(self._largest_error, fault.error)
            self._refusals = _refusals(self.checker.expect(candidate))
        else:
            return None
        return fault

    def still_fails(self, edited: Case) -> bool:
        """Whether a case has the same symptom, in a new process."""
        fault = self.fault_of(edited, alone=True)
        return fault is not None and symptom_of(fault) == self.symptom

    def fault_of(self, case: Case, *, alone: bool) -> Fault | None:
        expectation = self.checker.expect(case)
        if self.symptom.effect is not Effect.unchecked and _refusals(expectation) > self._refusals:
            return None  # The edit broke the case.
        runs_before = self.checker.runs
        outcome, fault = self.checker.seek(case, self.symptom.effect, expectation, alone=alone)
        if fault is None or symptom_of(fault) == self.symptom:
            self.neighbours.note(outcome, fails=fault is not None)
        self.budget -= (self.checker.runs - runs_before) * (1 + element_count(case) / _ELEMENTS_OF_A_RUN)
        if fault and fault.kind in PAST_A_LIMIT:
            self.budget -= _COST_OF_WAITING
        return fault

    def _needs_no_invalid_case(self, fault: Fault) -> bool:
        """A crash that stays once the case is valid never came from a missing check."""
        return self.symptom.effect is Effect.unchecked and fault.rule is None and fault.kind is self.fault.kind

    def _adds_caveat(self, candidate: Case) -> bool:
        """That would make a bug look like an edge case. Dropping a node may only lay bare the numbers that it gave."""
        if self._has_other_nodes(candidate) or self.symptom.effect is Effect.unchecked:
            return False
        return bool(caveats := caveats_of(candidate)) and not caveats <= caveats_of(self.case)

    def _has_other_nodes(self, candidate: Case) -> bool:
        """Later nodes magnify an error, and decide how damage is noticed. Without them, it may look different."""
        return [node.op for node in candidate.subgraph.nodes] != [node.op for node in self.case.subgraph.nodes]

    def _keeps_size(self, candidate: Case, fault: Fault) -> bool:
        if math.isinf(fault.error) or math.isinf(self.fault.error):
            return fault.error == self.fault.error
        if fault.error * LARGER_ERROR < self._largest_error:
            return False
        # One lost term counts for more in a shorter sum, so the error may grow as the tensors are cut.
        return fault.error <= LARGER_ERROR * self._largest_error or element_count(candidate) < element_count(self.case)


def _refusals(expectation: Expectation) -> float:
    """How many steps we refuse. An invalid graph counts for more than any number of them."""
    return math.inf if expectation.refusal else sum(isinstance(plan, Refusal) for plan in expectation.plans)
