"""What the operator table records about each operator."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from ..core import CELL_DATATYPES, Datatype, Node, Shape, round_floats


class Kind(Enum):
    """A parameter's C type, as far as it matters."""

    unsigned = auto()
    signed = auto()
    real = auto()
    unsigned_list = auto()
    signed_list = auto()


@dataclass(frozen=True)
class Param:
    name: str
    kind: Kind = Kind.unsigned
    default: float | None = None
    #: Whether it may be absent, although it has no default.
    optional: bool = False

    @property
    def is_list(self) -> bool:
        return self.kind in (Kind.unsigned_list, Kind.signed_list)

    def normalize(self, given: Any, *, rounded: bool = True) -> Any:
        """The form that `Node.params` holds. Raises TypeError for a value of the wrong kind."""
        if given is None:
            return self.default
        try:
            if self.kind is Kind.real:
                return float(round_floats(float(given), Datatype.fp32) if rounded else given)
            return tuple(map(operator.index, given)) if self.is_list else operator.index(given)
        except (TypeError, ValueError, OverflowError):
            wanted = "a number" if self.kind is Kind.real else "a list of integers" if self.is_list else "an integer"
            raise TypeError(f"{self.name} must be {wanted}, not {given!r}") from None


OUTPUT_BOUNDS = (Param("output_min", Kind.real, -math.inf), Param("output_max", Kind.real, math.inf))

ShapeRule = Callable[[Node, Sequence[Shape]], list[Shape]]


@dataclass(frozen=True)
class Op:
    name: str
    #: The file name that this operator's code has in every layer.
    family: str
    #: One line for the operator reference.
    summary: str
    #: Refuses what is wrong at build, beyond what the fields below say.
    check: Callable[[Node], None]
    #: Gives the output shapes of one step, or refuses it.
    shapes: ShapeRule
    inputs: tuple[str, ...] = ("input",)
    outputs: tuple[str, ...] = ("output",)
    #: How many of the last inputs, and of the last outputs, may be left off.
    optional_inputs: int = 0
    optional_outputs: int = 0
    params: tuple[Param, ...] = ()
    flags: tuple[str, ...] = ()
    #: Whether XNNPACK checks this operator's flags, so that one that is not listed can be passed on to it.
    strict_flags: bool = False
    #: The cells that run. The others are refused with `unsupported_parameter`.
    datatypes: tuple[Datatype, ...] = CELL_DATATYPES
    takes_qdint8: bool = False


def bounds_of(node: Node) -> tuple[float, float]:
    """The real numbers between which a node's result is held; infinite if it has none."""
    if node.op == "clamp":
        return node.params["min"], node.params["max"]
    return node.params.get("output_min", -math.inf), node.params.get("output_max", math.inf)
