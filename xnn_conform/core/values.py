"""The tensors of a subgraph."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import StrEnum, auto

from .datatypes import Array, Datatype

MAX_RANK = 6

Shape = tuple[int, ...]

OPEN_DIMENSIONS = "no dimension is left open: give any size, since a runtime can be reshaped to another"


def as_shape(name: str, dimensions: Iterable[int]) -> Shape:
    """The shape that a caller gave for the value `name`, as a tuple of integers."""
    try:
        return tuple(map(operator.index, dimensions))
    except TypeError:
        problem = f"the shape of {name!r} must be a list of integers, not {dimensions!r}"
        if isinstance(dimensions, tuple | list) and any(size is None or isinstance(size, str) for size in dimensions):
            problem += f"; {OPEN_DIMENSIONS}"
        raise TypeError(problem) from None


class InferredShape(Shape):
    """A shape that follows from the inputs' declared shapes. It is for the reader: no file or backend gets it."""

    __slots__ = ()


class Role(StrEnum):
    input = auto()
    output = auto()
    static = auto()
    internal = auto()
    persistent = auto()
    input_output = auto()


# Looking up an enum's member costs more than all else in the properties below.
_STATIC = Role.static
_INPUTS = frozenset({Role.input, Role.input_output})
_OUTPUTS = frozenset({Role.output, Role.input_output})
_EXTERNALS = _INPUTS | _OUTPUTS
_STATES = frozenset({Role.persistent, Role.input_output})


@dataclass(eq=False, slots=True, repr=False)
class Value:
    """One tensor. Values compare and hash by identity."""

    name: str
    datatype: Datatype
    role: Role = Role.internal
    #: As declared, or as inferred by the operator's method. Only a static or persistent value is bound to keep it.
    shape: Shape | None = None
    #: A static value's elements.
    data: Array | None = None
    #: The scale of a per-tensor type, rounded to fp32.
    scale: float | None = None
    #: The scales of a channelwise or blockwise type: a flat fp32 array.
    scales: Array | None = None
    zero_point: int = 0
    channel_dim: int = 0
    block_size: int = 0
    #: How many trailing dimensions of a qdint8 value share a scale and a zero point.
    num_nonbatch_dims: int = 1
    #: The real zero point of each channel of a qcint2 value, if it has them: a flat fp32 array.
    zero_points: Array | None = None
    #: What the scales of a blockwise type are rounded to, and given to XNNPACK in: bf16 or fp16.
    scale_datatype: Datatype = Datatype.bf16
    #: Whether XNNPACK gets this static fp16 value as fp32, with XNN_VALUE_FLAG_PACK_TO_FP16.
    pack_to_fp16: bool = False
    #: Whether the subgraph made up its name, and so may change it when the caller wants that name.
    is_anonymous: bool = False

    @property
    def declared_shape(self) -> Shape | None:
        """The shape that case files hold and that backends are told."""
        is_inferred = isinstance(self.shape, InferredShape) and self.role in (Role.internal, Role.output)
        return None if is_inferred else self.shape

    @property
    def is_static(self) -> bool:
        return self.role is _STATIC

    @property
    def is_input(self) -> bool:
        return self.role in _INPUTS

    @property
    def is_output(self) -> bool:
        return self.role in _OUTPUTS

    @property
    def is_external(self) -> bool:
        return self.role in _EXTERNALS

    @property
    def is_state(self) -> bool:
        """Whether it holds something before an invoke, and nodes may write it, even more than once."""
        return self.role in _STATES

    def as_declared(self) -> "Value":
        """A copy without an inferred shape."""
        twin = Value(*_all_fields(self))
        twin.shape = self.declared_shape
        return twin

    def __repr__(self) -> str:
        shape = "" if self.shape is None else f" {list(self.shape)}"
        return f"<{self.role} {self.name!r}: {self.datatype}{shape}>"


#: Shrinking copies values by the thousand, and `dataclasses.replace` takes five times as long.
_all_fields = operator.attrgetter(*(field.name for field in fields(Value)))
