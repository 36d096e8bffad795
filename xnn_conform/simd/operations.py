"""The graph of one reshape: every shape is known, and every tensor is written once."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..core import Datatype, Node, Role, Shape, Value
from ..graph import Subgraph
from .memory import aligned
from .native import ffi, lib

_VALUE_FIELDS = [field.name for field in dataclasses.fields(Value)]


@dataclass(eq=False, slots=True, repr=False)
class Tensor(Value):
    """A value with its real shape. Among a kernel's arguments it stands for the address of its elements."""

    shape: Shape = ()

    @classmethod
    def of(cls, value: Value, **changes: Any) -> "Tensor":
        return cls(**{name: getattr(value, name) for name in _VALUE_FIELDS} | changes)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.datatype.storage.itemsize

    @property
    def nbytes(self) -> int:
        """The size of its buffer, which for qdint8 includes `row_quantization`."""
        if self.datatype is Datatype.qdint8:
            return aligned(self.size) + self.rows * ffi.sizeof("struct xc_row_quantization")
        return self.size * self.itemsize

    @property
    def format(self) -> dict[str, Any]:
        """Its `struct xc_format`. Only the six ordinary datatypes have one."""
        datatype = getattr(lib, f"XC_{self.datatype.upper()}")
        return {"datatype": datatype, "scale": self.scale or 1.0, "zero_point": self.zero_point}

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
                if not tensor.is_state:  # Its readers see what it held before the invoke.
                    self.producers[tensor] = operation

    def private_producer(self, tensor: Tensor) -> Operation | None:
        """The operation that writes `tensor`, if it is internal and read only once, so free to disappear."""
        is_private = tensor.role is Role.internal and len(self.consumers[tensor]) == 1
        return self.producers[tensor] if is_private else None

    def is_gone(self, node: Operation) -> bool:
        return node in self.absorbed or node in self.replacements


def operations_of(
    subgraph: Subgraph, shapes: Mapping[Value, Shape], statics: Mapping[Value, Tensor]
) -> list[Operation]:
    """Turns nodes into operations. Writes to state go to fresh tensors, and a final copy stores the last of them."""
    latest = dict(statics)
    for value, shape in shapes.items():
        if value.is_input or value.is_state:
            latest[value] = Tensor.of(value, shape=shape)
    stored = {value: tensor for value, tensor in latest.items() if value.is_state}

    operations = []
    for node in subgraph.nodes:
        inputs = tuple(latest[value] for value in node.inputs)
        for value in node.outputs:
            role = Role.internal if value in stored else value.role
            latest[value] = Tensor.of(value, shape=shapes[value], role=role)
            if value.scales is not None:  # Converted from qint8, whose one scale it has throughout.
                latest[value] = Tensor.of(inputs[0], name=value.name, role=role, data=None)
        outputs = tuple(latest[value] for value in node.outputs)
        operations.append(Operation(node.op, inputs, outputs, dict(node.params), node.flags))
    for value, tensor in stored.items():
        if latest[value] is not tensor:
            operations.append(Operation("store_state", (latest[value],), (tensor,)))
    return operations
