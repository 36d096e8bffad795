"""XNNPACK's statuses, and the exception that carries one."""

from enum import StrEnum, auto
from typing import Any, NoReturn

from .rules import SOURCES, Rule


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
    """A runtime declined a graph, a shape or a call."""

    def __init__(
        self,
        status: Status | str,
        message: str,
        *,
        rule: Rule | None = None,
        node: int | None = None,
        lenient: bool = False,
    ) -> None:
        super().__init__(status, message)
        self.status = Status(status)
        self.message = message
        #: The rule that is broken, if validation, shape inference or a limit refused.
        self.rule = rule
        #: The index of the node whose operator has that rule. None for a rule about values or the graph.
        self.node = node
        #: Whether a backend may accept the case all the same, unless its profile says that it checks every rule.
        self.lenient = lenient or (rule is not None and rule not in SOURCES)

    def __str__(self) -> str:
        return f"{self.status}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.status, self.message), self.__dict__


def refuse(message: str, rule: Rule | None = None, *, status: Status = Status.invalid_parameter) -> NoReturn:
    raise Refusal(status, message, rule=rule)


def require(
    condition: object, message: str, rule: Rule | None = None, *, status: Status = Status.invalid_parameter
) -> None:
    """Refuses with `message` unless `condition` holds.

    Wording a message costs more than most checks, so those that run for every node or value call `refuse`.
    """
    if not condition:
        refuse(message, rule, status=status)
