"""The list of XNNPACK's faults that comes with the harness, and telling a finding that it is on it.

Being on the list excuses nothing. Only a user's own known-failure file or baseline does that.
"""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ..graph import load_case
from ..runtime import XNNPACK
from .checking import Checker
from .classes import FaultClass
from .findings import Finding
from .identity import Identity
from .symptoms import symptom_of

_LIST = Path(__file__).parents[1] / "xnnpack/faults.toml"
FAULT_CASES = _LIST.with_suffix("")


class ListedFault(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What one fix would mend."""

    #: The name of its first case. Results store it.
    id: str
    fault_class: FaultClass = field(name="class")
    summary: str
    #: Where it lies in commit 75db3c0, if a trial fix has confirmed that.
    cause: str = ""
    #: By the name of a file in `FAULT_CASES` and then by build, the x86 sets and Arm models on which that case fails.
    cases: dict[str, dict[str, tuple[str, ...]]]
    #: Those of the findings that it is known to give.
    identities: tuple[Identity, ...] = ()

    def processors(self, build: str) -> list[str]:
        """Those on which any of its cases fails."""
        return list(dict.fromkeys(name for builds in self.cases.values() for name in builds.get(build, ())))


@cache
def listed_faults() -> dict[str, ListedFault]:
    entries = tomllib.loads(_LIST.read_text(encoding="utf-8"))["fault"]
    return {fault.id: fault for fault in msgspec.convert(entries, list[ListedFault])}


def looked_up(checker: Checker, finding: Finding) -> Finding:
    """Takes a finding as `investigate` gives it, with one variant, and notes in that which listed fault it is.

    The test is that for a known failure: the identities match, and the fault's own case still fails on this build.
    """
    if checker.backend.name != "xnnpack" or checker.worker.profile != XNNPACK:
        return finding
    (variant,) = finding.variants
    alike = (one for one in listed_faults().values() if any(own.matches(variant.identity) for own in one.identities))
    present = [one.id for one in alike if _shows(checker, one)]
    if len(present) != 1:
        return finding
    return msgspec.structs.replace(finding, variants=[msgspec.structs.replace(variant, listed=present[0])])


def _shows(checker: Checker, listed: ListedFault) -> bool:
    faults = (checker.check(load_case(FAULT_CASES / f"{name}.json")).fault for name in listed.cases)
    return any(own.has_symptom_of(symptom_of(fault)) for fault in faults if fault for own in listed.identities)
