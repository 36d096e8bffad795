"""The list of XNNPACK's faults that comes with the harness, and telling a finding that it is on it.

Being on the list excuses nothing. Only a user's own known-failure file or baseline does that.
"""

import json
import tomllib
from functools import cache
from itertools import dropwhile
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ..graph import Case, load_case
from ..graph.case_reader import case_from
from ..runtime import XNNPACK
from .checking import Checker
from .classes import FaultClass
from .findings import Finding, Variant
from .identity import Identity
from .symptoms import symptom_of

_LIST = Path(__file__).parents[1] / "xnnpack/faults.toml"
FAULT_CASES = _LIST.with_suffix("")


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    """A finding that a fault is known to give."""

    #: As `rough_shapes` gives them for its case.
    shapes: tuple[str, ...]
    identity: Identity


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
    forms: tuple[Form, ...] = ()

    def processors(self, build: str) -> list[str]:
        """Those on which any of its cases fails."""
        return list(dict.fromkeys(name for builds in self.cases.values() for name in builds.get(build, ())))


@cache
def listed_faults() -> dict[str, ListedFault]:
    entries = tomllib.loads(_LIST.read_text(encoding="utf-8"))["fault"]
    return {fault.id: fault for fault in msgspec.convert(entries, list[ListedFault])}


def rough_shapes(case: Case) -> tuple[str, ...]:
    """The last step's input shapes, sorted, without leading ones, and with n for any size above 1: "n,1,1".

    Shrinking leaves a size above 1 only where the fault needs it. This tells a product that goes wrong when its batch
    grows from one that goes wrong when its columns do, which have the same identity.
    """
    shapes = case.steps[-1].shapes.values() if case.steps else ()
    kept = (dropwhile(lambda size: size == 1, shape) for shape in shapes)
    return tuple(sorted({",".join("n" if size > 1 else str(size) for size in shape) for shape in kept} - {""}))


def looked_up(checker: Checker, finding: Finding) -> Finding:
    """Takes a finding as `investigate` gives it, with one variant, and notes in that which listed fault it is.

    As for a known failure, the identities must match, and the fault's own case must still fail on this build.
    """
    if checker.backend.name != "xnnpack" or checker.worker.profile != XNNPACK:
        return finding
    (variant,) = finding.variants
    present = [one.id for one in listed_faults().values() if _has_form(one, variant) and _shows(checker, one)]
    if len(present) != 1:
        return finding
    return msgspec.structs.replace(finding, variants=[msgspec.structs.replace(variant, listed=present[0])])


def _has_form(listed: ListedFault, variant: Variant) -> bool:
    shapes = [form.shapes for form in listed.forms if form.identity.matches(variant.identity)]
    return bool(shapes) and rough_shapes(case_from(json.loads(variant.case_text))) in shapes


def _shows(checker: Checker, listed: ListedFault) -> bool:
    faults = (checker.check(load_case(FAULT_CASES / f"{name}.json")).fault for name in listed.cases)
    return any(form.identity.has_symptom_of(symptom_of(fault)) for fault in faults if fault for form in listed.forms)
