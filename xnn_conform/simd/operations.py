"""The graph of one reshape: every shape is known, and every tensor is written once."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

from ..core import CELL_DATATYPES, Datatype, Node, Role, Shape, Value
from ..graph import Subgraph
from .memory import aligned
from .native import ffi, lib

_FIELDS = [field.name for field in dataclasses.fields(Value)]
_CONTENTS = ("data", "scales", "zero_points")
_fields_of = attrgetter(*_FIELDS)
_traits_of = attrgetter(*(name for name in _FIELDS if name not in ("name", "is_anonymous", "shape", *_CONTENTS)))
_FORMATS = {datatype: getattr(lib, f"XC_{datatype.upper()}") for datatype in CELL_DATATYPES}
_INTERNAL, _QDINT8 = Role.internal, Datatype.qdint8  # Looking up an enum's member is slow.


@dataclass(eq=False, slots=True, repr=False)
class Tensor(Value):
    """A value with its real shape. Among a kernel's arguments it stands for the address of its elements."""

    shape: Shape = ()

    @classmethod
    def of(cls, value: Value, **changes: Any) -> Self:
        tensor = cls(*_fields_of(value))
        for name, setting in changes.items():
            setattr(tensor, name, setting)
        return tensor

    @property
    def traits(self) -> Hashable:
        """All that a lowering can learn of it, apart from its name and its shape."""
        return _traits_of(self), id(self.data), id(self.scales), id(self.zero_points)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.datatype.storage.itemsize

    @property
    def nbytes(self) -> int:
        """The size of its buffer, which for qdint8 includes `row_quantization`."""
        if self.datatype is _QDINT8:
            return aligned(self.size) + self.rows * ffi.sizeof("struct xc_row_quantization")
        return math.prod(self.shape) * self.datatype.storage.itemsize

    @property
    def format(self) -> dict[str, Any]:
        """Its `struct xc_format`. Only the six ordinary datatypes have one."""
        return {"datatype": _FORMATS[self.datatype], "scale": self.scale or 1.0, "zero_point": self.zero_point}

    @property
    def rows(self) -> int:
        """How many separately quantized rows a qdint8 tensor has."""
        return math.prod(self.shape[: len(self.shape) - self.num_nonbatch_dims])

    @property
    def row_quantization(self) -> "Address":
        """A qdint8 tensor's `struct xc_row_quantization` for each row."""
        return self.at(aligned(self.size))

    def at(self, byte_offset: int) -> "Address":
        return Address(self, byte_offset)

    def sibling(self, **changes: Any) -> "Tensor":
        """A new internal tensor that is otherwise like this one."""
        return Tensor.of(self, role=Role.internal, data=None, **changes)


def _watched(name: str) -> Any:
    """Makes a property in place of a field, which notes that an array was taken from it."""
    slot = getattr(Value, name)

    def read(constant: "Constant") -> Any:
        array = slot.__get__(constant)
        if array is not None:
            constant.was_read = True
        return array

    return property(read, slot.__set__)


class Constant(Tensor):
    """A static tensor that notes when its numbers are read. A lowering that reads none suits other numbers too."""

    __slots__ = ("was_read",)
    was_read: bool
    data, scales, zero_points = map(_watched, _CONTENTS)

    @property
    def traits(self) -> Hashable:
        return _traits_of(self), self.scales is None, self.zero_points is None


@dataclass(frozen=True, slots=True)
class Address:
    """A kernel argument that points into a tensor."""

    tensor: Tensor
    offset: int


@dataclass(eq=False, slots=True)
class Operation(Node):
    """A node over tensors. It belongs to one reshape, so a rewrite may change it, `params` included."""

    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]


class Dataflow:
    """Who writes and who reads each tensor when a pass of rewrites starts, and what that pass has done away with."""

    def __init__(self, operations: list[Operation]) -> None:
        #: The operations whose work another has taken over, and those that give their place to a new one.
        self.absorbed: set[Operation] = set()
        self.replacements: dict[Operation, Operation] = {}
        self.producers: dict[Tensor, Operation] = {}
        self.consumers: defaultdict[Tensor, list[Operation]] = defaultdict(list)
        for operation in operations:
            for tensor in operation.inputs:
                self.consumers[tensor].append(operation)
            for tensor in operation.outputs:
                if tensor.role is _INTERNAL or not tensor.is_state:  # Its readers see what it held before the invoke.
                    self.producers[tensor] = operation

    def private_producer(self, tensor: Tensor) -> Operation | None:
        """The operation that writes `tensor`, if it is internal and read only once, so free to disappear."""
        is_private = tensor.role is _INTERNAL and len(self.consumers[tensor]) == 1
        return self.producers[tensor] if is_private else None

    def is_gone(self, node: Operation) -> bool:
        return node in self.absorbed or node in self.replacements


def operations_of(
    subgraph: Subgraph, shapes: Mapping[Value, Shape], statics: Mapping[Value, Tensor]
) -> list[Operation]:
    """Turns nodes into operations. Writes to state go to fresh tensors, and a final copy stores the last of them."""
    latest = {}
    for value, shape in shapes.items():
        if value.role is not _INTERNAL and (value.is_input or value.is_state):
            latest[value] = Tensor.of(value, shape=shape)
    stored = {value: tensor for value, tensor in latest.items() if value.is_state}
    latest |= statics

    operations = []
    for node in subgraph.nodes:
        inputs = tuple(map(latest.__getitem__, node.inputs))
        for value in node.outputs:
            role = _INTERNAL if value in stored else value.role
            latest[value] = tensor = Tensor.of(value)
            tensor.shape, tensor.role = shapes[value], role
            if value.scales is not None:  # Converted from qint8, whose one scale it has throughout.
                latest[value] = Tensor.of(inputs[0], name=value.name, role=role, data=None)
        outputs = tuple(map(latest.__getitem__, node.outputs))
        operations.append(Operation(node.op, inputs, outputs, dict(node.params), node.flags))
    for value, tensor in stored.items():
        if latest[value] is not tensor:
            operations.append(Operation("store_state", (latest[value],), (tensor,)))
    return operations
