"""What the operator table records about each operator."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

from ..core import CELL_DATATYPES, Datatype, Node, Shape, round_floats
from .functions import Function


class ParamKind(Enum):
    """What a parameter is. Each member's value is its C type."""

    unsigned = "uint32_t"
    size = "size_t"
    signed = "int32_t"
    real = "float"
    unsigned_list = "size_t*"
    signed_list = "int64_t*"


@dataclass(frozen=True)
class Param:
    name: str
    kind: ParamKind = ParamKind.unsigned
    default: float | None = None
    #: Whether it may be absent, although it has no default.
    optional: bool = False

    @cached_property
    def is_list(self) -> bool:
        return self.kind in (ParamKind.unsigned_list, ParamKind.signed_list)

    @cached_property
    def integer_range(self) -> range | None:
        """The integers that it, or each of its entries, may be. None if it is real."""
        if self.kind is ParamKind.real:
            return None
        return range(-(2**31) if self.kind in (ParamKind.signed, ParamKind.signed_list) else 0, 2**32)

    def normalize(self, given: Any, *, rounded: bool = True) -> Any:
        """The form that `Node.params` holds. Raises TypeError for a value of the wrong kind."""
        if given is None:
            return self.default
        try:
            if self.kind is ParamKind.real:
                return float(round_floats(float(given), Datatype.fp32) if rounded else given)
            return tuple(map(operator.index, given)) if self.is_list else operator.index(given)
        except (TypeError, ValueError, OverflowError):
            wanted = "a list of integers" if self.is_list else "an integer" if self.integer_range else "a number"
            raise TypeError(f"{self.name} must be {wanted}, not {given!r}") from None


OUTPUT_BOUNDS = (Param("output_min", ParamKind.real, -math.inf), Param("output_max", ParamKind.real, math.inf))

ShapeRule = Callable[[Node, Sequence[Shape]], list[Shape]]
#: Takes the side and the channels of an image. Gives, by their names, the parameters of an ordinary node on that image,
#: and the shape of each input that is not such an image.
Example = Callable[[int, int], dict[str, Any]]


@dataclass(frozen=True)
class Op:
    name: str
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
    #: What an elementwise operator computes.
    function: Function | None = None
    #: Whether it only chooses among its input's stored elements, and so rounds nothing.
    selects: bool = False
    #: Whether its second input is a stack of matrices, each with scales of its own.
    is_batched: bool = False
    #: Whether XNNPACK's header marks it so, and no known caller is left. ExecuTorch still calls the global poolings.
    is_deprecated: bool = False
    #: An operator with the same operands that implementations treat alike, so that a fault in one is often in both.
    twin: str | None = None
    #: The operator whose code implementations use for this one. Its operands and parameters may differ.
    built_from: str | None = None
    example: Example = lambda side, channels: {}
    #: The group of like operators that it belongs to, such as "pooling". The table fills in the name of its file.
    family: str = ""

    @property
    def is_layer(self) -> bool:
        """Whether it works on whole images or matrices. A backend may fuse nodes into a layer, but not across one."""
        return self.family in ("attention", "convolution", "matmul", "pooling", "resize")

    @property
    def is_elementwise(self) -> bool:
        return self.function is not None

    @property
    def only_moves(self) -> bool:
        """Whether it copies elements bit for bit."""
        return self.family in ("reshape", "movement")

    @property
    def works_in_place(self) -> bool:
        """Whether each element of a result that has an input's shape needs only the one at its own place there."""
        return self.is_elementwise or self.family == "reshape"

    @property
    def multiplies(self) -> bool:
        """Whether it sums products of its first input with a filter or a matrix."""
        return self.family in ("convolution", "matmul")


def bounds_of(node: Node) -> tuple[float, float]:
    """The real numbers between which a node's result is held; infinite if it has none."""
    params: dict[str, float] = node.params
    if "min" in params:
        return params["min"], params["max"]
    return params.get("output_min", -math.inf), params.get("output_max", math.inf)
