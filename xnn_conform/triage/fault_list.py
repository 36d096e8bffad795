"""The list of XNNPACK's faults that comes with the harness, and telling a finding that it is on it.

Being on the list excuses nothing. Only a user's own known-failure file or baseline does that.
"""

import tomllib
from functools import cache
from itertools import dropwhile
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from ..graph import Case
from ..graph.case_reader import case_from, parse_case
from ..runtime import XNNPACK
from .checking import Checker
from .classes import FaultClass
from .findings import Finding
from .identity import Identity
from .rechecking import is_as_recorded

_LIST = Path(__file__).parents[1] / "xnnpack/faults.toml"
FAULT_CASES = _LIST.with_suffix("")
_FORMS = _LIST.with_name("fault_forms.jsonl")


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    """A finding that a listed fault is known to give."""

    fault: str
    identity: Identity
    #: Its shrunk case, as a case file holds it.
    case: dict[str, Any]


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

    def processors(self, build: str) -> list[str]:
        """Those on which any of its cases fails."""
        return list(dict.fromkeys(name for builds in self.cases.values() for name in builds.get(build, ())))


@cache
def listed_faults() -> dict[str, ListedFault]:
    entries = tomllib.loads(_LIST.read_text(encoding="utf-8"))["fault"]
    return {fault.id: fault for fault in msgspec.convert(entries, list[ListedFault])}


@cache
def known_forms() -> list[Form]:
    return msgspec.json.Decoder(Form).decode_lines(_FORMS.read_bytes())


def _rough_shapes(case: Case) -> set[tuple[int, ...]]:
    """The last step's input shapes, without leading ones, and with 2 for any size above 1.

    Shrinking leaves a size above 1 only where the fault needs it. This tells a product that goes wrong when its batch
    grows from one that goes wrong when its columns do, which have the same identity.
    """
    shapes = case.steps[-1].shapes.values() if case.steps else ()
    return {tuple(min(size, 2) for size in dropwhile(lambda size: size == 1, shape)) for shape in shapes} - {()}


def with_listed_fault(checker: Checker, finding: Finding) -> Finding:
    """Takes a finding as `investigate` gives it, with one variant, and notes in that which listed fault it is.

    As for a known failure, the identities must match, and the form's own case must still fail on this build.
    """
    if checker.backend.name != "xnnpack" or checker.worker.profile != XNNPACK:
        return finding
    (variant,) = finding.variants
    alike = (form for form in known_forms() if form.identity.matches(variant.identity))
    present = {form.fault for form in alike if _is_same(checker, form, parse_case(variant.case_text))}
    if len(present) != 1:
        return finding
    return msgspec.structs.replace(finding, variants=[msgspec.structs.replace(variant, listed=present.pop())])


def _is_same(checker: Checker, form: Form, seen: Case) -> bool:
    own = case_from(form.case)
    if _rough_shapes(own) != _rough_shapes(seen):
        return False
    fault = checker.examine(own, patient=False)[1].fault  # It is small, so a short wait shows a hang.
    return fault is not None and is_as_recorded(fault, form.identity, form.identity.error)
