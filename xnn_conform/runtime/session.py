"""What the runtimes of one case have in common."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from ..graph import Case

T = TypeVar("T")


class Session(ExitStack):
    """A runtime class that takes the keyword `session` gets one, and keeps in it what its runtimes share.

    It is closed after the last of them.
    """

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.case = case
        #: The number in `case.runtimes` of the one that is being made.
        self.making = 0
        #: Called when all runtimes but the late ones have been made, and before any runs.
        self.finalizers: list[Callable[[], object]] = []
        self._shared: dict[object, Any] = {}

    def shared(self, kind: Callable[..., T], *arguments: object) -> T:
        """The one `kind(*arguments)` of this session, made when it is first asked for."""
        if kind not in self._shared:
            self._shared[kind] = kind(*arguments)
        made: T = self._shared[kind]
        return made
