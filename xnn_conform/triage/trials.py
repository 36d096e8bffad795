"""Running edited cases within a budget, to see whether they still show one fault."""

import math

from ..core import Refusal
from ..findings import Effect, symptom_of
from ..findings.symptoms import LARGER_ERROR
from ..graph import Case
from ..judge import Expectation, Fault, caveats_of
from ..shrinking.tensors import element_count
from .tester import Tester

#: What all the triage of one failure may cost, in runs of a small case.
BUDGET = 3000
#: Shrinking stops at this share of it, so that the rest is left for the experiments and for confirming the result.
_SHRINKING_SHARE = 2 / 3


class BudgetSpentError(Exception):
    """The failure has cost all that it may, and is kept as it is."""


class Budget:
    """What is left for one failure."""

    def __init__(self, tester: Tester, runs: float = BUDGET) -> None:
        self._tester, self._end = tester, tester.cost + runs
        self.left_for_shrinking = runs * _SHRINKING_SHARE

    @property
    def is_spent(self) -> bool:
        return self._tester.cost >= self._end

    def check(self) -> None:
        if self.is_spent:
            raise BudgetSpentError


class Trials:
    """The shrinker's oracle. It keeps the search from slipping to another bug, which might be a known one."""

    def __init__(self, tester: Tester, case: Case, fault: Fault, budget: Budget, *, alone: bool) -> None:
        self.tester, self.budget = tester, budget
        #: Whether each candidate gets a new process. That is slower, but no candidate can then harm the next.
        self.alone = alone
        self.start_from(case, fault)

    def start_from(self, case: Case, fault: Fault) -> None:
        self.case, self.fault, self.symptom = case, fault, symptom_of(fault)
        self._largest_error = fault.error
        self._refusals = _refusals(self.tester.expect(case))

    @property
    def exhausted(self) -> bool:
        return self.budget.left_for_shrinking <= 0

    def accept(self, candidate: Case) -> Fault | None:
        cost = self.tester.cost
        fault = self.fault_of(candidate, alone=self.alone or self.symptom.effect in (Effect.memory, Effect.leftover))
        self.budget.left_for_shrinking -= self.tester.cost - cost
        if fault is None or fault.other_case or self._adds_caveat(candidate):
            return None
        is_alike = self.symptom.is_shown_by(fault)
        if self._needs_no_invalid_case(fault) or (is_alike and self._has_other_nodes(candidate)):
            self.start_from(candidate, fault)
        elif is_alike and fault.kind is self.fault.kind and self._keeps_size(candidate, fault):
            largest_error = max(self._largest_error, fault.error)
            self.start_from(candidate, fault)
            self._largest_error = largest_error
        else:
            return None
        return fault

    def still_fails(self, edited: Case) -> bool:
        """Says whether a case has the same symptom, in a new process."""
        fault = self.fault_of(edited, alone=True)
        return fault is not None and self.symptom.is_shown_by(fault)

    def fault_of(self, case: Case, *, alone: bool) -> Fault | None:
        self.budget.check()
        expectation = self.tester.expect(case)
        if self.symptom.effect is not Effect.unchecked and _refusals(expectation) > self._refusals:
            return None  # The edit broke the case.
        return self.tester.examine(expectation, alone=alone, patient=False, like=self.fault).judgement.fault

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
