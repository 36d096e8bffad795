"""Building a subgraph: values, and one method an operator."""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..core import CELL_DATATYPES, Datatype, Node, Refusal, Role, Shape, Value, round_floats
from ..core.datatypes import as_array
from ..core.values import OPEN_DIMENSIONS, InferredShape, as_shape
from ..ops import Op, check_node, make_node, output_shapes
from .hints import unknown_operator
from .operator_methods import OperatorMethods
from .value_checks import check_value

_PREFIXES = {
    Role.input: "x",
    Role.output: "y",
    Role.static: "c",
    Role.internal: "t",
    Role.persistent: "state",
    Role.input_output: "io",
}


class Quantization(TypedDict, total=False):
    """As in XNNPACK's value definitions. `scale` is a list for channelwise and blockwise types.

    `zero_point` may be a list of real numbers for qcint2. `scale_datatype` is "bf16" or "fp16", for qbint4.
    """

    scale: ArrayLike | None
    zero_point: ArrayLike
    channel_dim: int
    block_size: int
    num_nonbatch_dims: int
    scale_datatype: str


class Subgraph(OperatorMethods):
    """Values and nodes, in execution order.

    A subgraph is plain data and may be invalid, so that a backend can be asked to refuse it: the rules
    are checked when a runtime is created. Each operator is a method that returns its output, with
    the shape that follows from the inputs' declared shapes, or None if the node would be refused.
    """

    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.nodes: list[Node] = []

    @property
    def inputs(self) -> list[Value]:
        return [value for value in self.values.values() if value.is_input]

    @property
    def outputs(self) -> list[Value]:
        return [value for value in self.values.values() if value.is_output]

    def input(self, name: str, datatype: str, shape: Iterable[int], **quantization: Unpack[Quantization]) -> Value:
        """A caller's buffer. Reshaping may change any dimension of `shape`, and its rank."""
        return self._define(name, datatype, Role.input, shape, quantization)

    def input_output(
        self, name: str, datatype: str, shape: Iterable[int], **quantization: Unpack[Quantization]
    ) -> Value:
        """A caller's buffer that an invoke reads and then leaves its last write in. Write it through `out`.

        It is among both `inputs` and `outputs`. A reshape may change it as an input, and no write can.
        """
        return self._define(name, datatype, Role.input_output, shape, quantization)

    def constant(
        self,
        data: ArrayLike,
        datatype: str | None = None,
        *,
        name: str | None = None,
        pack_to_fp16: bool = False,
        **quantization: Unpack[Quantization],
    ) -> Value:
        """A static value, holding a copy of `data`: the stored integers, for a quantized type.

        With `pack_to_fp16` it is fp16, and XNNPACK gets it as fp32 with XNN_VALUE_FLAG_PACK_TO_FP16.
        """
        datatype = datatype or (Datatype.fp16 if pack_to_fp16 else _datatype_of(data))
        array = as_array(data, Datatype(datatype))
        array.flags.writeable = False
        value = self._define(name, datatype, Role.static, array.shape, quantization)
        value.data, value.pack_to_fp16 = array, pack_to_fp16
        return value

    def internal(
        self,
        datatype: str,
        shape: Iterable[int] | None = None,
        *,
        name: str | None = None,
        **quantization: Unpack[Quantization],
    ) -> Value:
        """A value for one node to write: pass it as that operator's `out`."""
        return self._define(name, datatype, Role.internal, shape, quantization)

    def persistent(self, name: str, datatype: str, shape: Iterable[int], **quantization: Unpack[Quantization]) -> Value:
        """State that starts as zero bytes and is kept across invokes. Write it through an operator's `out`."""
        return self._define(name, datatype, Role.persistent, shape, quantization)

    def output(self, name: str, value: Value) -> Value:
        """Hands `value` to the caller under `name`: the value itself if it is internal, else a copy."""
        self._check_own(value)
        if name != value.name or value.role is not Role.internal:
            self._make_room_for(name)
        if value.role is not Role.internal:
            value = self.copy(value)
        self._rename(value, name)
        value.role, value.is_anonymous = Role.output, False
        return value

    def __copy__(self) -> "Subgraph":
        """A subgraph with its own values and nodes, for a backend or for edits, and so without inferred shapes.

        Static data, which is read-only, is shared.
        """
        twins = {value: value.as_declared() for value in self.values.values()}
        twin = Subgraph()
        twin.values = {value.name: value for value in twins.values()}
        twin.nodes = [
            Node(
                node.op,
                tuple(twins[value] for value in node.inputs),
                tuple(twins[value] for value in node.outputs),
                dict(node.params),
                node.flags,
            )
            for node in self.nodes
        ]
        return twin

    def __repr__(self) -> str:
        return f"<Subgraph of {len(self.nodes)} nodes and {len(self.values)} values>"

    if not TYPE_CHECKING:  # A type checker would take every name for a method.

        def __getattr__(self, name):
            # Unpickling looks for special names, and must not wait for a suggestion.
            raise AttributeError(name if name.startswith("_") else unknown_operator(name, dir(Subgraph)))

    def _define(
        self,
        name: str | None,
        datatype: str,
        role: Role,
        shape: Iterable[int] | None,
        quantization: Quantization,
    ) -> Value:
        is_anonymous, name = name is None, self._fresh_name() if name is None else name
        shape = None if shape is None else _declared_shape(name, shape)
        if unknown := quantization.keys() - Quantization.__annotations__.keys():
            raise TypeError(f"a value has no setting {min(unknown)!r}, only {', '.join(Quantization.__annotations__)}")
        settings: dict[str, Any] = dict(quantization)
        scale = settings.pop("scale", None)
        scale_datatype = Datatype(settings.pop("scale_datatype", Datatype.bf16))
        if scale_datatype not in (Datatype.bf16, Datatype.fp16):
            raise ValueError(f"the scale_datatype of {name!r} must be bf16 or fp16, not {scale_datatype}")
        zero_points = settings.pop("zero_point") if np.ndim(settings.get("zero_point", 0)) else None
        settings = {key: operator.index(number) for key, number in settings.items()}
        value = Value(name, Datatype(datatype), role, shape, **settings)
        value.scale_datatype, value.is_anonymous = scale_datatype, is_anonymous
        if zero_points is not None:
            value.zero_points = round_floats(zero_points, Datatype.fp32).ravel()
        if scale is not None and value.datatype.has_many_scales:
            precision = scale_datatype if value.datatype is Datatype.qbint4 else Datatype.fp32
            value.scales = round_floats(scale, precision).astype(np.float32).ravel()
        elif scale is not None:
            if np.ndim(scale):
                raise ValueError(f"{name!r} is {datatype}, so its scale must be one number")
            value.scale = float(round_floats(scale, Datatype.fp32))
        self._make_room_for(name)
        self.values[name] = value
        return value

    def _fresh_name(self) -> str:
        number = len(self.values)
        while f"v{number}" in self.values:
            number += 1
        return f"v{number}"

    def _make_room_for(self, name: str) -> None:
        if holder := self.values.get(name):
            if not holder.is_anonymous:
                raise ValueError(f"the subgraph already has a value named {name!r}")
            self._rename(holder, self._fresh_name())

    def _rename(self, value: Value, name: str) -> None:
        del self.values[value.name]
        value.name = name
        self.values[name] = value

    def _check_own(self, value: object) -> None:
        if not isinstance(value, Value):
            raise TypeError(f"expected a value of the subgraph, not {type(value).__name__}; use constant() for data")
        if self.values.get(value.name) is not value:
            raise ValueError(f"{value!r} belongs to another subgraph")

    def _add_node(
        self,
        op: Op,
        inputs: Sequence[Value],
        out: Value | Sequence[Value] | None,
        params: dict[str, Any],
        flags: Iterable[str],
        options: dict[str, Any],
    ) -> tuple[Value, ...]:
        outputs = [out] if isinstance(out, Value) else list(out or ())
        for value in (*inputs, *outputs):
            self._check_own(value)
        if outputs and options:
            raise TypeError(f"out cannot go with {', '.join(options)}")
        node = make_node(op.name, inputs, outputs, params, [flags] if isinstance(flags, str) else flags)
        if not outputs:
            count = options.get("num_outputs", len(op.outputs) - op.optional_outputs)
            node.outputs = tuple(self._new_output(op, slot, inputs[0], options) for slot in range(count))
        self.nodes.append(node)
        _infer_output_shapes(node)
        return node.outputs

    def _new_output(self, op: Op, slot: int, source: Value, options: dict[str, Any]) -> Value:
        """Makes an output that is encoded as the first input is, unless the caller says otherwise."""
        if op.outputs[slot : slot + 1] == ("output_index",):
            return self.internal(Datatype.int32)
        usual = Datatype.fp32 if source.datatype is Datatype.qdint8 else source.datatype
        datatype = Datatype(options.get("output_datatype", usual))
        alike = datatype is source.datatype
        return self.internal(
            datatype,
            scale=options.get("output_scale", source.scale if alike else None),
            zero_point=options.get("output_zero_point", source.zero_point if alike else 0),
        )


def named_by_role(values: Iterable[Value]) -> dict[str, Value]:
    """Renames each value after its role and its place, such as `x0` or `c2`. Gives them by their new names."""
    counts, distinct = Counter[Role](), dict.fromkeys(values)
    for value in distinct:
        value.name = f"{_PREFIXES[value.role]}{counts[value.role]}"
        counts[value.role] += 1
    return {value.name: value for value in distinct}


def _declared_shape(name: str, dimensions: Iterable[int]) -> Shape:
    shape = as_shape(name, dimensions)
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape {list(shape)} has a negative dimension; {OPEN_DIMENSIONS}")
    return shape


def _infer_output_shapes(node: Node) -> None:
    shapes = [value.shape for value in node.inputs if value.shape is not None]
    if len(shapes) < len(node.inputs):
        return
    with suppress(Refusal):  # It is for a runtime to refuse the node, and other input shapes may fit it.
        for value in (*node.inputs, *node.outputs):
            check_value(value)
        check_node(node)
        for value, shape in zip(node.outputs, output_shapes(node, shapes), strict=True):
            if value.shape is None and value.role in (Role.internal, Role.output):
                value.shape = InferredShape(shape)


def _datatype_of(data: ArrayLike) -> Datatype:
    dtype = np.asarray(data).dtype
    for datatype in CELL_DATATYPES:
        if datatype.storage == dtype:
            return datatype
    return Datatype.int32 if dtype.kind in "iu" else Datatype.fp32
