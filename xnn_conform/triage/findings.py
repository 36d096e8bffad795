"""A finding: one fault, and the smallest case that shows it."""

from typing import Annotated

from msgspec import Meta, Struct, field

from ..runtime import FaultKind
from .causes import Cause


class Subject(Struct, kw_only=True):
    """Names what was tested. Results of several subjects can stand side by side."""

    backend: str
    #: The ISA of simd, or the API and hash of a library.
    variant: str = ""

    @property
    def subject(self) -> str:
        return f"{self.backend} {self.variant}".strip()


class BadOutput(Struct, kw_only=True):
    """The first wrong element, and where the others are. Numbers are text, since they may not be finite."""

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


class Finding(Subject, kw_only=True):
    """One cause, and the smallest case that shows it."""

    #: Also the stem of its files in `findings/`.
    id: Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9_.-]*\Z", max_length=120)]
    kind: FaultKind
    ops: list[str]
    summary: str
    cause: Cause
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
    #: Which of "fusion", "history" and "threads" it needs.
    needs: list[str] = field(default_factory=list)
    #: Whether it showed again in a new process.
    repeats: bool = True
    #: How many generated cases were put down to it.
    hits: int = 1
    #: The reason given by the known-failure entry that it matches.
    known: str | None = None
