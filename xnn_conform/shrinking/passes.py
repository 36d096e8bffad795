"""What a pass of shrinking is. The files beside this one hold the passes, and `search.py` their order."""

from collections.abc import Callable, Iterator

from ..graph import Case
from ..judge import Fault
from .edits import clone, tidied

#: Makes a simpler case, or None if it turns out that it cannot. Most are never called, so they are lazy.
Edit = Callable[[], Case | None]
#: Lists the edits of one kind that are worth trying on a case with this fault, the boldest first.
Pass = Callable[[Case, Fault], Iterator[Edit]]


def change(case: Case, how: Callable[..., object], *arguments: object) -> Edit:
    """The edit that calls `how(copy, *arguments)` on a copy of the case."""

    def edit() -> Case:
        edited = clone(case)
        how(edited, *arguments)
        return tidied(edited, case)

    return edit
