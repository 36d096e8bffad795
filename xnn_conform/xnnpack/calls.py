"""C calls as plain data, which the runtime makes and a reproducer prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, NoReturn

from ..core import Array, Refusal, Status, Value
from .api import FLAG_BITS, INVALID_VALUE_ID


@dataclass(frozen=True)
class Dialect:
    """The ways in which builds differ."""

    #: The entry points that the library exports.
    functions: frozenset[str]
    #: The code of each unary operator and each reduction that it has.
    codes: Mapping[str, int] = field(default_factory=dict)
    has_persistent_values: bool = False
    has_input_outputs: bool = True
    has_reshape_2d: bool = False
    packs_to_fp16: bool = False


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
    """Elements that must outlive the runtime, followed by `spare_bytes` zeros that the library may read."""

    owner: Value
    #: "data", "scales" or "zero_points".
    kind: str
    elements: Array
    spare_bytes: int

    @property
    def place(self) -> tuple[Value, str, int]:
        """Data with the same place has the same address in every runtime, which is how a cache may know it."""
        return self.owner, self.kind, self.elements.nbytes + self.spare_bytes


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
class Function:
    """The address of one of the library's functions."""

    name: str


#: A value stands for its id, and None for a null pointer.
Argument = int | float | Value | Constant | List | Struct | Data | NewId | Handle | NewHandle | Function | None


@dataclass(slots=True)
class Call:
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
    calls: list[Call]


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
