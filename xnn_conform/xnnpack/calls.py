"""C calls as plain data, which are made in process, encoded for the runner, or printed as C."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, NoReturn

from ..core import Array, Refusal, Status, Value
from .api import FLAG_BITS, INVALID_VALUE_ID


@dataclass(frozen=True)
class Dialect:
    """The ways in which builds differ."""

    #: The entry points that the library has.
    functions: frozenset[str]
    #: The code of each unary operator and each reduction that it has.
    codes: Mapping[str, int] = field(default_factory=dict)
    has_persistent_values: bool = False
    has_input_outputs: bool = True
    has_reshape_2d: bool = False
    packs_to_fp16: bool = False
    #: Whether a reduction may name an axis twice, as it may since commit de3504fd8c.
    repeats_axes: bool = True


class Constant(NamedTuple):
    """A number, and how C spells it."""

    text: str
    number: int


@dataclass(slots=True)
class List:
    """A short array, which the library copies."""

    ctype: str
    items: tuple[int, ...] | tuple[Value, ...]


@dataclass(frozen=True)
class Struct:
    ctype: str
    fields: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Data:
    """Elements that must outlive the runtime, and what follows them for the library to read."""

    owner: Value
    #: "data", "scales" or "zero_points".
    kind: str
    elements: Array
    #: The last element is repeated this many times, and then come that many zeros.
    repeats: int
    spare_bytes: int

    @property
    def size(self) -> int:
        return self.elements.nbytes + self.repeats * self.elements.itemsize + self.spare_bytes

    @property
    def place(self) -> tuple[Value, str, int]:
        """Data with the same place has the same address in every runtime, which is how a cache may know it."""
        return self.owner, self.kind, self.size


@dataclass(slots=True)
class NewId:
    """Where the library puts the id of a value that it defines."""

    value: Value


class Handle(NamedTuple):
    """A variable for something that the library makes, such as a runtime. It starts as a null pointer."""

    name: str
    ctype: str


@dataclass(frozen=True)
class NewHandle:
    """Where the library puts what it has made."""

    handle: Handle


@dataclass(frozen=True)
class FunctionAddress:
    """The address of one of the library's functions."""

    name: str


class ThreadCount(int):
    """The size of a thread pool."""


class ExternalId(NamedTuple):
    """The id that the caller chose for an input or an output."""

    value: Value
    number: int


class Reported(NamedTuple):
    """Where the library puts an output's "rank" or its "dims"."""

    runtime: int
    value: Value
    part: str


class Bindings(NamedTuple):
    """An array of `struct xnn_external_value`, with the buffers that a runtime has now."""

    runtime: int
    ids: list[ExternalId]


#: A value stands for its id, and None for a null pointer.
Argument = (
    int | float | Value | Constant | List | Struct | Data | NewId | Handle | NewHandle | FunctionAddress | None
) | (ExternalId | Reported | Bindings)


@dataclass(slots=True, eq=False)
class ApiCall:
    function: str
    #: By name and in order. Those of a `Definition` lack the subgraph that comes first.
    arguments: Mapping[str, Argument]
    #: What it defines, for messages.
    subject: str
    #: Where its result goes, if that is no status.
    result: Handle | None = None


@dataclass(frozen=True)
class Definition:
    """The calls that define one subgraph."""

    #: In the order of their external ids.
    externals: list[Value]
    calls: list[ApiCall]


NO_VALUE = Constant("XNN_INVALID_VALUE_ID", INVALID_VALUE_ID)

#: Not in the public header of every build that we pass them to.
_UNNAMED_FLAGS = ("no_broadcast", "no_operator_fusion", "dont_spin_workers", "slow_consistent_arithmetic")


@cache
def flag_set(names: frozenset[str]) -> Constant:
    words, bits = [], 0
    for name in sorted(names):
        words.append(f"{FLAG_BITS[name]:#x} /* {name} */" if name in _UNNAMED_FLAGS else f"XNN_FLAG_{name.upper()}")
        bits |= FLAG_BITS[name]
    return Constant(" | ".join(words) or "0", bits)


def unsupported(message: str) -> NoReturn:
    raise Refusal(Status.unsupported_parameter, message)
