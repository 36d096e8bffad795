"""A form is one shrunk failure. Results record forms, and everything else about failures is derived from them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ..core import Datatype
from ..runtime import FaultKind
from .classes import FaultClass
from .conditions import NEEDS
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


class Blame(StrEnum):
    """The part of LiteRT that is at fault."""

    xnnpack = auto()
    delegate = auto()
    own_kernels = auto()


class Clues(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What grouping knows of a failure besides its identity."""

    #: The operators, each with the most general name that an experiment allowed.
    ops: tuple[str, ...] = ()
    #: The datatypes that cannot be exchanged for a float.
    datatypes: tuple[str, ...] = ()
    #: Further facts about the case, by the names in `conditions.Trait`.
    traits: tuple[str, ...] = ()


class Form(Subject, kw_only=True):
    """One way in which a backend fails, with the smallest case that shows it, and a count."""

    #: Also the stem of its files in `findings/`.
    id: Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9_.-]*\Z", max_length=120)] = "unnamed"
    identity: Identity
    clues: Clues
    title: str
    summary: str
    #: The operators of its case, each once.
    ops: list[str]
    case_text: str
    #: A standalone program: in C for XNNPACK, and in Python if there is a `tflite`.
    program_text: str | None = None
    #: The model, if the backend gets its cases as TFLite files.
    tflite: bytes | None = None
    blame: Blame | None = None
    #: The case with a model's own numbers, if the fault needs them. It goes into one file, and never into results.
    private_text: str | None = None
    #: Whether it shows only in a model's own TFLite operators. `private_text` is then a script that holds those.
    needs_file: bool = False
    #: Whether a user's model meets it, so that it is no edge case, whatever numbers it needs.
    in_model: bool = False
    #: The options with which `xnn-conform replay` repeats it.
    replay_options: str = ""
    step: int | None = None
    output: BadOutput | None = None
    #: The backend's functions that were under way when it died, the innermost first.
    stack: tuple[str, ...] = ()
    #: The microkernels and rewrites that its case ran, if the library was built with coverage.
    ran: tuple[str, ...] = ()
    #: How often it showed, unless that was always.
    intermittent: Frequency | None = None
    #: How many cases must run before it in its process. Its case file holds them.
    earlier_cases: int = 0
    #: The operator and the datatype of its node, if it has only one.
    cell: tuple[str, Datatype] | None = None
    #: The reason given by the known-failure entry that it matches.
    known: str | None = None
    #: The id of the fault on the list of XNNPACK's faults that it probably is.
    listed: str | None = None
    #: How many cases were put down to it, and the labels of their cells and suites.
    hits: int = 1
    seen_in: tuple[str, ...] = ()
    #: After `--isa all`, the other subjects on which its case fails in the same way, and those on which it passes.
    also_on: tuple[str, ...] = ()
    passes_on: tuple[str, ...] = ()

    @property
    def kind(self) -> FaultKind:
        return self.identity.kind

    @property
    def fault_class(self) -> FaultClass:
        own = self.identity.fault_class
        return FaultClass.bug if self.in_model and own is FaultClass.edge else own

    @property
    def needs(self) -> list[str]:
        """Which of "fusion", "history" and "threads" it needs."""
        return [need for need in NEEDS if need in self.identity.conditions]

    @property
    def case(self) -> str:
        """The path of its case file, from the folder of the reports."""
        return f"findings/{self.id}.json"

    @property
    def private_case(self) -> str:
        return f"findings/{self.id}.private.{'py' if self.needs_file else 'json'}"

    @property
    def program(self) -> str | None:
        return f"findings/{self.id}.{'py' if self.tflite else 'c'}" if self.program_text else None

    @property
    def model(self) -> str | None:
        return f"findings/{self.id}.tflite" if self.tflite else None

    @property
    def key(self) -> tuple[object, ...]:
        """Forms with equal keys differ only in their cases, so one case can stand for all."""
        return self.backend, self.variant, self.identity, self.clues, self.cell, self.listed, self.known is None

    def named(self) -> "Form":
        """Gives the form with the id that follows from its key."""
        digest = hashlib.sha256(msgspec.json.encode(self.key)).hexdigest()
        return msgspec.structs.replace(self, id="-".join([*self.ops[:2], self.kind, digest[:8]]))


def union(forms: Iterable[Form]) -> list[Form]:
    """Adds up the forms that have one key. The result depends neither on their order nor on earlier unions of some."""
    by_key = defaultdict(list)
    for form in forms:
        by_key[form.key].append(form)
    return sorted((alike[0] if len(alike) == 1 else _sum(alike) for alike in by_key.values()), key=simplicity)


def simplicity(form: Form) -> tuple[bool, int, str, str, str, str]:
    """Sorts first the form that is easiest to replay and to read."""
    return form.intermittent is not None, len(form.case_text), form.case_text, form.subject, form.id, form.title


def _sum(forms: list[Form]) -> Form:
    names = ("seen_in", "also_on", "passes_on")
    lists = {name: tuple(sorted({one for form in forms for one in getattr(form, name)})) for name in names}
    hits, in_model = sum(form.hits for form in forms), any(form.in_model for form in forms)
    return msgspec.structs.replace(min(forms, key=simplicity), hits=hits, in_model=in_model, **lists)
