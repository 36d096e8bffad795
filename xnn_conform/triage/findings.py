"""A finding: one fault, and the smallest case that shows it."""

from collections import Counter
from collections.abc import Collection
from typing import Annotated

from msgspec import Meta, Struct, field

from ..core import Datatype
from ..runtime import FaultKind
from .causes import Cause
from .classes import FaultClass
from .clues import Clue
from .identity import Identity


class Subject(Struct, kw_only=True):
    """Names what was tested. Results of several subjects can stand side by side."""

    backend: str
    #: The ISA of simd, or the API and hash of a library.
    variant: str = ""

    @property
    def subject(self) -> str:
        return f"{self.backend} {self.variant}".strip()


class BadOutput(Struct, kw_only=True):
    """The worst wrong element, and where the others are. Numbers are text, since they may not be finite."""

    name: str
    shape: tuple[int, ...]
    index: tuple[int, ...]
    got: str
    expected: str
    low: str
    high: str
    wrong_count: int
    #: The first flat positions that are wrong.
    wrong: list[int]


class Frequency(Struct, frozen=True):
    shown: int
    tries: int


class Suspect(Struct, frozen=True):
    """A function with code that a finding's failing cases reach, and few passing ones do."""

    function: str
    #: Without folders. Empty if the library has no line tables.
    file: str = ""


class Variant(Struct, frozen=True):
    """One of the identities that a finding groups, with the smallest case that has it."""

    identity: Identity
    summary: str
    case_text: str
    #: The operator and the datatype of its node, if it has only one.
    cell: tuple[str, Datatype] | None = None
    #: The id of the fault that it is, if that is on the list of XNNPACK's faults.
    listed: str | None = None
    #: As a finding's. Empty in older results.
    title: str = ""
    suspect: Suspect | None = None


class Finding(Subject, kw_only=True):
    """One bug, and the smallest case that shows it."""

    #: Also the stem of its files in `findings/`.
    id: Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9_.-]*\Z", max_length=120)]
    title: str
    kind: FaultKind
    fault_class: FaultClass = field(name="class")
    ops: list[str]
    summary: str
    cause: Cause
    #: Empty in results of version 1.
    variants: list[Variant] = field(default_factory=list)
    #: Those of all its variants.
    clues: list[Clue] = field(default_factory=list)
    #: The case file, relative to `results.json`. Its text is kept here too, so that results travel as one file.
    case: str
    case_text: str
    #: The same for the standalone C program, if the backend is XNNPACK.
    program: str | None = None
    program_text: str | None = None
    #: The options with which `xnn-conform replay` repeats it.
    replay_options: str = ""
    step: int | None = None
    output: BadOutput | None = None
    #: The backend's functions that were under way when it died, the innermost first.
    stack: tuple[str, ...] = ()
    #: Which of "fusion", "history" and "threads" it needs.
    needs: list[str] = field(default_factory=list)
    #: How often it showed, unless that was always.
    intermittent: Frequency | None = None
    #: How many cases must run before it in its process. Its case file holds them.
    earlier_cases: int = 0
    #: After `--isa all`, the other subjects on which its case fails in the same way, and those on which it passes.
    also_on: list[str] = field(default_factory=list)
    passes_on: list[str] = field(default_factory=list)
    #: How many generated cases were put down to it.
    hits: int = 1
    #: The reason given by the known-failure entry that it matches.
    known: str | None = None

    @property
    def suspect(self) -> Suspect | None:
        """The one that a third or more of its variants name, and more of them than any other."""
        votes = Counter(variant.suspect for variant in self.variants if variant.suspect)
        most = max(votes.values(), default=0)
        leaders = [suspect for suspect, count in votes.items() if count == most]
        return leaders[0] if len(leaders) == 1 and 3 * most >= len(self.variants) else None

    def is_of(self, classes: Collection[FaultClass]) -> bool:
        """Its own class is only the gravest of those that it groups."""
        return self.fault_class in classes or any(one.identity.fault_class in classes for one in self.variants)

    def is_like(self, other: "Finding") -> bool:
        """Whether the two would be one finding, had one run found both."""
        shares_clue = not set(self.clues).isdisjoint(other.clues)
        return shares_clue or self.cause.covers(other.cause) or other.cause.covers(self.cause)
