"""Making a failure show again. One that will not do so in a new process is never dropped."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..findings import Frequency
from ..graph import Case
from ..judge import Fault
from ..runtime import PAST_A_LIMIT, FaultKind
from .tester import Examined, Tester
from .trials import Budget

#: How often a case is run alone to measure how often it fails. With earlier cases, the same number of runs is shared.
_TRIES, _LEAST_TRIES = 100, 10
#: A replay gets so many attempts that it misses the fault about once in e^this.
_EXPECTED_FAILURES = 7
_MOST_ATTEMPTS = 1000
#: Shrinking makes do with this: most of its candidates pass, and one that it wrongly drops is soon tried again.
_EXPECTED_IN_SHRINKING = 2


class Failure(NamedTuple):
    """A case that replays its fault, with the earlier cases and the attempts that this takes."""

    case: Case
    fault: Fault
    #: How often it showed, unless that was always.
    frequency: Frequency | None = None

    @property
    def showed_only_once(self) -> bool:
        return self.frequency is not None and self.frequency.shown == 1


def reproduce(tester: Tester, seen: Examined, before: Sequence[Examined], budget: Budget) -> Failure | None:
    """Finds what it takes to repeat a failure that was seen in one process with the cases `before` it.

    Gives None if the case is only the victim of one that failed, and that is reported itself, or if it only
    seemed slow.
    """
    case, first_fault = seen.case, seen.judgement.fault
    assert first_fault
    if first_fault.kind in PAST_A_LIMIT:  # Another wait would take long, and the shrunk case gets one.
        return Failure(case, first_fault)
    if fault := tester.examine(seen.expectation).judgement.fault:
        return Failure(case, fault)
    if first_fault.kind is FaultKind.slower:
        return None
    after_passed = replace(case, earlier=tuple(one.case for one in before if not one.judgement.fault))
    if after_passed.earlier and (fault := tester.check(after_passed).fault):
        return Failure(after_passed, fault)
    after_all = replace(case, earlier=tuple(one.case for one in before))
    if len(after_passed.earlier) < len(before) and tester.check(after_all).fault:
        return None
    alone = measure(tester, Failure(case, first_fault), budget)
    return measure(tester, Failure(after_all, first_fault), budget) if before and alone.showed_only_once else alone


def measure(tester: Tester, failure: Failure, budget: Budget) -> Failure:
    """Counts how often a case fails. The time that it was seen to counts too, so that is at least once."""
    case = failure.case
    expectation, most = tester.expect(case), max(_TRIES // (1 + len(case.earlier)), _LEAST_TRIES)
    outcomes = takewhile(lambda _: not budget.is_spent, tester.attempts(replace(case, attempts=most - 1)))
    tries = [failure.fault, *(tester.judge(expectation, outcome, failure.fault).fault for outcome in outcomes)]
    faults = list(filter(None, tries))
    if len(faults) == len(tries) > 1:
        return Failure(replace(case, attempts=1), faults[-1])
    attempts = min(math.ceil(_EXPECTED_FAILURES * len(tries) / len(faults)), _MOST_ATTEMPTS)
    return Failure(replace(case, attempts=attempts), faults[-1], Frequency(len(faults), len(tries)))


def with_fewer_attempts(failure: Failure) -> Failure:
    """Lowers the attempts of an intermittent failure to what shrinking needs."""
    attempts = math.ceil(failure.case.attempts * _EXPECTED_IN_SHRINKING / _EXPECTED_FAILURES)
    return failure._replace(case=replace(failure.case, attempts=attempts))
