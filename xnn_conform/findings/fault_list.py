"""The list of XNNPACK's faults that comes with the harness, and finding the entries that a form is like.

Being on the list excuses nothing. Only a user's own known-failure file or baseline does that.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from .causes import Cause, cause_of
from .classes import FaultClass
from .forms import Clues, Form
from .identity import Identity

_LIST = Path(__file__).parents[1] / "xnnpack/faults.toml"
FAULT_CASES = _LIST.with_suffix("")
_FORMS = _LIST.with_name("fault_forms.jsonl")


class ListedForm(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """A form that a listed fault is known to give."""

    fault: str
    identity: Identity
    #: Its shrunk case, as a case file holds it.
    case: dict[str, Any]
    clues: Clues = Clues(ops=("none",))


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
def listed_forms() -> list[ListedForm]:
    return msgspec.json.Decoder(ListedForm).decode_lines(_FORMS.read_bytes())


@cache
def _causes() -> list[tuple[Cause, ListedForm]]:
    causes = ((cause_of(form.identity, form.clues, "xnnpack"), form) for form in listed_forms())
    return sorted(causes, key=lambda pair: pair[0].size, reverse=True)


def listed_like(form: Form) -> list[ListedForm]:
    """Gives the listed forms whose causes cover that of `form`, the most particular first."""
    own = cause_of(form.identity, form.clues, form.backend)
    return [listed for cause, listed in _causes() if cause.covers(own)]
