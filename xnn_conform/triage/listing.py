"""Finding the faults on XNNPACK's list that a failure may be, among those that a build has."""

from collections.abc import Iterator
from functools import cache

from ..findings import Clues, Identity
from ..findings.fault_list import BUILDS_BY_API, FAULT_CASES, ListedFault, listed_like
from ..graph import load_case
from .tester import Tester


def listed_on(tester: Tester, identity: Identity, clues: Clues) -> Iterator[ListedFault]:
    """Yields the likeliest first."""
    is_listed = tester.is_xnnpack or tester.reads_tflite
    return (fault for fault in listed_like(identity, clues) if is_listed and _has(tester, fault))


@cache
def _has(tester: Tester, fault: ListedFault) -> bool:
    """A new bug may spoil any case, so the fault must also have been seen on a build with this one's API."""
    builds = BUILDS_BY_API.get(tester.identity.get("api", ""))
    if builds and not any(map(fault.processors, builds)):
        return False
    cases = (load_case(FAULT_CASES / f"{name}.json") for name in fault.cases)
    return any(tester.recheck(case, (), patient=False).fault for case in cases)  # They are small, so no long wait.
