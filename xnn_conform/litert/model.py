"""A TFLite model as plain data, and the tensors that stand for a subgraph's values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np

from ..core import Array, Datatype, Node, Refusal, Role, Shape, Status, Value
from ..graph.entry_points import TfliteSpelling
from ..ops.definition import bounds_of
from .names import CLAMPS

_TYPES = {
    Datatype.fp32: "FLOAT32",
    Datatype.fp16: "FLOAT16",
    Datatype.bf16: "BFLOAT16",
    Datatype.quint8: "UINT8",
    **dict.fromkeys((Datatype.int32, Datatype.qint32, Datatype.qcint32), "INT32"),
    **dict.fromkeys((Datatype.qint8, Datatype.qcint8), "INT8"),
    **dict.fromkeys((Datatype.qint4, Datatype.qcint4, Datatype.qbint4), "INT4"),
    **dict.fromkeys((Datatype.qint2, Datatype.qcint2), "INT2"),
}
#: By their bounds, the activations that an operator can fuse.
ACTIVATIONS = {
    (-math.inf if low is None else low, math.inf if high is None else high): name
    for name, (low, high) in CLAMPS.items()
    if name != "RELU_0_TO_1"
}


def cannot(why: str) -> NoReturn:
    raise Refusal(Status.unsupported_parameter, f"a TFLite file cannot hold it: {why}")


@dataclass(eq=False)
class Tensor:
    name: str
    #: A member of the schema's `TensorType`.
    type: str
    shape: Shape
    #: A constant's elements. Those of 4 or 2 bits are not packed yet.
    data: Array | None = None
    scales: Sequence[float] = ()
    zero_point: int = 0
    channel_dim: int = 0
    #: For blocks of weights, the constant that holds their scales.
    block_scales: "Tensor | None" = None
    #: Whether the file leaves out its zeros.
    is_sparse: bool = False

    def like(self, suffix: str, **changes: Any) -> "Tensor":
        """Gives a new tensor for an operator to write."""
        return replace(replace(self, name=f"{self.name}/{suffix}", data=None, is_sparse=False), **changes)


def integers(numbers: Any, type: str = "INT32") -> Tensor:
    """Gives the constant through which an operator gets a parameter, such as its axes."""
    data = np.array(numbers, type.lower())
    return Tensor("", type, data.shape, data)


@dataclass
class Operator:
    #: A member of the schema's `BuiltinOperator`.
    name: str
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    #: The fields of its table of options. A padding or an activation is given by its name.
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def meaning(self) -> object:
        """All that stays fixed when the model's inputs are resized."""
        parameters = [one.data.tolist() for one in self.inputs if one and not one.name and one.data is not None]
        return self.name, self.options, parameters


class Model:
    """A model that is being written. `shapes` has the shape of each value."""

    def __init__(self, shapes: Mapping[Value, Shape], spellings: frozenset[str], flags: frozenset[str]) -> None:
        self.shapes, self.spellings, self.flags = shapes, spellings, flags
        self.operators: list[Operator] = []
        #: By the names of the subgraph's values.
        self.inputs: dict[str, Tensor] = {}
        self.outputs: dict[str, Tensor] = {}
        #: The operators that run once, before the first invoke.
        self.setup: list[Operator] = []
        #: The tensor that holds each value now. That of a dynamically quantized one holds its floats.
        self.tensors: dict[Value, Tensor] = {}
        self._handles: dict[Value, Tensor] = {}
        self._derived: dict[tuple[str, Tensor], Tensor] = {}

    @property
    def has_empty_tensor(self) -> bool:
        return any(0 in shape for shape in self.shapes.values())

    def spells(self, spelling: TfliteSpelling) -> bool:
        return spelling in self.spellings

    def add(self, name: str, inputs: Sequence[Tensor | None], *outputs: Tensor, **options: Any) -> Tensor:
        """Adds an operator, and gives its first output."""
        self.operators.append(Operator(name, inputs, outputs, options))
        return outputs[0]

    def add_bounded(self, node: Node, name: str, inputs: Sequence[Tensor | None], **options: Any) -> Tensor:
        """Adds an operator that can fuse an activation. Other bounds become operators of their own."""
        result, activation = self.result(node), ACTIVATIONS.get(bounds_of(node))
        if activation:
            return self.add(name, inputs, result, **options, fusedActivationFunction=activation)
        return self.bounded(node, self.add(name, inputs, result, **options))

    def bounded(self, node: Node, x: Tensor) -> Tensor:
        """Holds a node's result between its bounds."""
        for name, bound in zip(("MAXIMUM", "MINIMUM"), bounds_of(node), strict=True):
            if math.isfinite(bound):
                x = self.add(name, [x, self.scalar(node.outputs[0], bound)], x.like(name.lower()))
        return x

    def scalar(self, value: Value, number: float) -> Tensor:
        """Gives a constant that is encoded as `value` is."""
        if not value.datatype.is_float:
            number = np.clip(np.rint(number / (value.scale or 1)) + value.zero_point, *value.datatype.code_range)
        with np.errstate(over="ignore"):
            return self.tensor_of(value).like("scalar", shape=(), data=np.array(number, value.datatype.storage))

    def result(self, node: Node) -> Tensor:
        return self.tensor_of(node.outputs[0])

    def tensor_of(self, value: Value) -> Tensor:
        """Gives a new tensor with a value's name, type, shape and data."""
        if value.datatype not in _TYPES or value.zero_points is not None:
            cannot(f"it has no type for {value!r}")
        scales = [] if value.scale is None else [value.scale]
        tensor = Tensor(value.name, _TYPES[value.datatype], self.shapes[value], value.data, scales, value.zero_point)
        if value.datatype.is_packed and value.data is not None:  # TFLite's codes are signed.
            tensor.data, tensor.zero_point = (value.data - np.uint8(value.zero_point)) % 2**value.datatype.bits, 0
        if value.scales is None:
            return tensor
        if value.datatype is not Datatype.qbint4:
            return replace(tensor, scales=value.scales.tolist(), channel_dim=value.channel_dim)
        halves = value.scales.astype(np.float16).reshape(tensor.shape[0], -1)
        if (halves.ravel() != value.scales).any():
            cannot(f"the scales of {value.name!r} are not fp16 numbers")
        return replace(tensor, block_scales=Tensor(f"{value.name}/scales", "FLOAT16", halves.shape, halves))

    def read(self, value: Value) -> Tensor:
        """Gives the tensor that holds a value now."""
        if value not in self.tensors:
            tensor = self.tensors[value] = self.tensor_of(value)
            if value.role is Role.persistent:
                self.add("READ_VARIABLE", [self._handle(value)], tensor)
        return self.tensors[value]

    def write(self, value: Value, tensor: Tensor) -> None:
        if value.role is Role.persistent:
            self.operators.append(Operator("ASSIGN_VARIABLE", [self._handle(value), tensor], []))
            self.tensors.pop(value, None)
        else:
            self.tensors[value] = tensor

    def dequantized(self, constant: Tensor) -> Tensor:
        if ("floats", constant) not in self._derived:
            floats = constant.like("floats", type="FLOAT32", scales=(), zero_point=0)
            self._derived["floats", constant] = self.add("DEQUANTIZE", [constant], floats)
        return self._derived["floats", constant]

    def densified(self, constant: Tensor) -> Tensor:
        """Stores a constant without its zeros. That is what makes the delegate ask for sparse inference."""
        if ("dense", constant) not in self._derived:
            sparse = replace(constant, is_sparse=True)
            self._derived["dense", constant] = self.add("DENSIFY", [sparse], constant.like("dense"))
        return self._derived["dense", constant]

    def _handle(self, value: Value) -> Tensor:
        if value not in self._handles:
            handle, twin = (Tensor(f"{value.name}/handle", "RESOURCE", ()) for _ in range(2))
            self._handles[value] = self.add("VAR_HANDLE", [], handle, sharedName=value.name)
            zeros = replace(self.tensor_of(value), data=np.zeros(self.shapes[value], value.datatype.storage))
            self.setup.append(Operator("VAR_HANDLE", [], [twin], {"sharedName": value.name}))
            self.setup.append(Operator("ASSIGN_VARIABLE", [twin, zeros], []))
        return self._handles[value]
