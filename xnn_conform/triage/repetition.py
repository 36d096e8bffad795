"""Making a failure show again. One that will not do so in a new process is never dropped."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..graph import Case
from ..judge import Expectation, Fault
from ..runtime import PAST_A_LIMIT
from .checking import Checker
from .findings import Frequency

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


def reproduce(
    checker: Checker, seen: Failure, expectation: Expectation, passed: Sequence[Case], everything: Sequence[Case]
) -> Failure | None:
    """Finds what it takes to repeat a failure that was seen in a shared process.

    `everything` ran there before it, and `passed` are those of them that were right. Gives None if the case is only
    the victim of one that failed, and that is reported itself.
    """
    case = seen.case
    if seen.fault.kind in PAST_A_LIMIT:  # The worker has already tried it again, alone, which took long.
        return seen
    if fault := checker.examine(case, expectation)[1].fault:
        return Failure(case, fault)
    after_passed = replace(case, earlier=tuple(passed))
    if passed and (fault := checker.check(after_passed).fault):
        return Failure(after_passed, fault)
    after_everything = replace(case, earlier=tuple(everything))
    if len(passed) < len(everything) and checker.check(after_everything).fault:
        return None
    alone = measure(checker, seen)
    if everything and alone.showed_only_once:
        return measure(checker, Failure(after_everything, seen.fault))
    return alone


def measure(checker: Checker, failure: Failure) -> Failure:
    """Counts how often a case fails. The time that it was seen to counts too, so that is at least once."""
    case = failure.case
    expectation = checker.expect(case)
    tries = max(_TRIES // (1 + len(case.earlier)), _LEAST_TRIES)
    outcomes = checker.outcomes(replace(case, attempts=tries - 1))
    faults = [failure.fault, *filter(None, (checker.judge(case, outcome, expectation).fault for outcome in outcomes))]
    if len(faults) == tries:
        return Failure(replace(case, attempts=1), faults[-1])
    attempts = min(math.ceil(_EXPECTED_FAILURES * tries / len(faults)), _MOST_ATTEMPTS)
    return Failure(replace(case, attempts=attempts), faults[-1], Frequency(len(faults), tries))


def with_fewer_attempts(failure: Failure) -> Failure:
    """For shrinking an intermittent fault."""
    attempts = math.ceil(failure.case.attempts * _EXPECTED_IN_SHRINKING / _EXPECTED_FAILURES)
    return failure._replace(case=replace(failure.case, attempts=attempts))
