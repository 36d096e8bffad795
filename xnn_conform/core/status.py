"""XNNPACK's statuses, and the exception that carries one."""

from enum import StrEnum, auto
from typing import Any


class Status(StrEnum):
    """In the order of `enum xnn_status`."""

    success = auto()
    uninitialized = auto()
    invalid_parameter = auto()
    invalid_state = auto()
    unsupported_parameter = auto()
    unsupported_hardware = auto()
    out_of_memory = auto()
    reallocation_required = auto()
    deprecated = auto()


class Refusal(Exception):
    """A runtime declined a graph, a shape or a call.

    `lenient` marks a rule that only our own runtimes must enforce: a foreign one may accept the case.
    """

    def __init__(self, status: Status | str, message: str, *, lenient: bool = False) -> None:
        super().__init__(status, message)
        self.status = Status(status)
        self.message = message
        self.lenient = lenient

    def __str__(self) -> str:
        return f"{self.status}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.status, self.message), self.__dict__


def require(
    condition: object, message: str, *, status: Status = Status.invalid_parameter, lenient: bool = False
) -> None:
    """Refuses with `message` unless `condition` holds."""
    if not condition:
        raise Refusal(status, message, lenient=lenient)
