"""The list of XNNPACK's faults that comes with the harness, and finding the entries that a form is like.

Being on the list excuses nothing. Only a user's own known-failure file or baseline does that.
"""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, field

from .causes import Cause, description_of
from .classes import FaultClass
from .conditions import Trait
from .forms import Clues
from .identity import Identity

_LIST = Path(__file__).parents[1] / "xnnpack/faults.toml"
FAULT_CASES = _LIST.with_suffix("")
#: By the API that probing finds, the builds of the list that have it.
BUILDS_BY_API = {"2024": ("2024",), "2026": ("2026", "75db3c0"), "litert": ("litert",)}


class ListedFault(Struct, frozen=True, eq=False, kw_only=True, forbid_unknown_fields=True):
    """What one fix would mend."""

    #: The name of its first case. Results store it.
    id: str
    fault_class: FaultClass = field(name="class")
    summary: str
    #: Where it lies in commit 75db3c0, if that has been traced.
    cause: str = ""
    #: Whether it shows only if memory that nothing wrote holds certain bytes, so that a build may pass a case by luck.
    shows_by_luck: bool = False
    #: The commit of XNNPACK that mends it, if one is known.
    fixed_in: str = ""
    #: Whether it lies in LiteRT's delegate, and not in XNNPACK.
    in_delegate: bool = False
    #: For a bug of the later builds, why it has no `model_cases`. These reasons are model-labelled.
    no_model_because: str = ""
    #: A form is probably this fault if one of these covers its description.
    signs: tuple[Cause, ...]
    #: By the name of a file in `FAULT_CASES` and then by build, the x86 sets and Arm models on which that case fails.
    #: The build `litert` is the backend of that name, which gets the case as a TFLite file.
    cases: dict[str, dict[str, tuple[str, ...]]]

    @property
    def model_cases(self) -> list[str]:
        """The cases that show it in LiteRT as model files."""
        return [name for name, builds in self.cases.items() if "litert" in builds]

    def processors(self, build: str) -> list[str]:
        """Gives those on which any of its cases fails."""
        return list(dict.fromkeys(name for builds in self.cases.values() for name in builds.get(build, ())))


@cache
def listed_faults() -> dict[str, ListedFault]:
    entries = tomllib.loads(_LIST.read_text(encoding="utf-8"))["fault"]
    return {fault.id: fault for fault in msgspec.convert(entries, list[ListedFault])}


def listed_like(identity: Identity, clues: Clues) -> list[ListedFault]:
    """Gives the faults that have a sign which covers a form, the one with the most particular sign first."""
    description = description_of(identity, clues)
    signs = [(sign, fault) for fault in listed_faults().values() for sign in fault.signs if sign.covers(description)]
    if Trait.many_nodes in description.facts:  # So large a case has many signs by chance.
        signs = [(sign, fault) for sign, fault in signs if Trait.many_nodes in sign.facts]
    return [fault for _, fault in sorted(signs, key=lambda pair: -len(pair[0].ops) - len(pair[0].facts))]
