"""Building a subgraph from a model's tensors, with every shape known and every node checked as it is added."""

import itertools
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core import Array, Node, Refusal, Role, Shape, Value
from ..core.limits import check_tensor_size
from ..graph import Subgraph, live_nodes, validate
from ..ops import check_node, make_node, output_shapes
from .attention import AttentionParameters
from .spool import Kept, Spool
from .stepping import golden_results
from .tensors import (
    PLAIN,
    ModelTensor,
    Order,
    Recipe,
    Unsupported,
    ValueType,
    computed,
    constant,
    demand,
    from_recipe,
    plain_encoding,
    rearranged,
)

Results = Sequence[ModelTensor | None]

#: What a lowering raises for a node that it cannot express, or whose sizes and indices make no sense. Each reader deals
#: with a file's mistyped fields itself, so a TypeError or an AttributeError is a mistake of ours, and is not caught.
DECLINED = (Unsupported, Refusal, ArithmeticError, LookupError, MemoryError, ValueError, struct.error)


def reason_for(error: Exception) -> str:
    if isinstance(error, Refusal):
        return error.message
    return str(error) if isinstance(error, Unsupported) else f"its operands or attributes are malformed ({error})"


@dataclass(eq=False)
class Origin:
    """One of the file's nodes, or a few that are lowered as one, and what became of it."""

    op: str
    label: str
    #: Which of the file's ready-made XNNPACK subgraphs it belongs to, counting from 1.
    delegate: int = 0
    #: Its place in the order of translation.
    position: int = 0
    #: Each way in which the subgraph has it in another form than the file's.
    substitutions: list[str] = field(default_factory=list)
    #: The shapes with which the format's runtime defines its values, if inputs may then have other ones.
    declared_shapes: dict[Value, Shape] = field(default_factory=dict)
    #: For a node on the host: why it is there, why the host cannot run it either, and how much arithmetic it is.
    host_reason: str = "XNNPACK has no node for it"
    host_failure: str = ""
    multiply_adds: int = 0
    #: Whether an operand of it is unknown, because an earlier node could not be run.
    is_cut_off: bool = False
    #: Whether the format's runtime has been asked, and does not give it to XNNPACK.
    is_kept: bool = False
    #: What reports call it, if its label has the name of a tensor.
    plain_label: str = ""

    @property
    def plain(self) -> str:
        return "an output" if self.op == "output" else self.plain_label or self.label

    @property
    def is_delegated(self) -> bool:
        return self.delegate > 0


@dataclass
class HostNode:
    """How the format's own runtime computes a node."""

    #: One that no earlier node could compute is None.
    operands: Results
    #: From the operands' elements to the results'. It raises Unsupported if the runtime cannot.
    run: Callable[..., Sequence[Array]]
    #: Each result, as far as the file declares it.
    declared: Results
    multiply_adds: Callable[[Results], int]


class ModelBuilder:
    """What one translation of a model, at one set of input shapes, has made so far."""

    #: Whether a node that the subgraph cannot express is left to the host, and not refused.
    partitions = False
    #: Whether a layer may take the form that a delegate would give it, although that changes its numbers.
    approximates = False

    def __init__(self, output_names: Iterable[str], example: Mapping[str, Array], *, open_sizes: bool) -> None:
        self.subgraph = Subgraph()
        #: Whether the subgraph should also fit other sizes, so that nothing may rely on a dimension being 1.
        self.open_sizes = open_sizes
        self.example = example
        #: How `prepare` makes each of the subgraph's inputs.
        self.feeds: dict[str, Recipe] = {}
        #: The model's inputs whose example became part of the subgraph.
        self.pinned: set[str] = set()
        #: For a model's input that picks rows of a table, the number of rows.
        self.index_limits: dict[str, int] = {}
        #: The file's node that each node comes from.
        self.origins: dict[Node, Origin] = {}
        #: The parsed attributes of each NPUMultiHeadAttention node.
        self.attention: list[AttentionParameters] = []
        self.problems: list[str] = []
        #: The node that is being translated.
        self.origin = Origin("model", "the model")
        #: The variable whose content each of these values is at some time. XNNPACK has them all in one buffer.
        self.contents: dict[Value, str] = {}
        self._writers: dict[Value, Node] = {}
        #: What `_sample` has computed. Any of it may be needed again by a node that is not translated yet.
        self._computed: dict[Value, Kept] = {}
        self._computed_spool = Spool()
        self._positions = itertools.count()
        self._variables: dict[str, Value] = {}
        self._output_names = set(output_names)
        self._values: dict[tuple[object, Order, ValueType], Value] = {}

    @contextmanager
    def translating(self, origin: Origin) -> Iterator[None]:
        """Credits new nodes to `origin`. A failure is noted, so that one message can list them all."""
        outer, self.origin = self.origin, origin
        origin.position = next(self._positions)
        try:
            yield
        except DECLINED as error:
            self.problems.append(f"{origin.label}: {reason_for(error)}")
        finally:
            self.origin = outer

    def attempt(self, lower: Callable[[], Results], host_node: Callable[[], HostNode]) -> Results:
        """Lowers a node. A builder that partitions gives it to the host if that fails."""
        return lower()

    def handed_over(self, tensor: ModelTensor, perm: Sequence[int]) -> ModelTensor:
        """Permutes the axes of a tensor that enters or leaves a ready-made subgraph."""
        if tensor.value:
            return stored_as(self.value(tensor, tuple(perm)), tensor.encoding)
        return tensor if list(perm) == sorted(perm) else rearranged(lambda array: array.transpose(perm), tensor)

    def substitute(self, note: str) -> None:
        if note not in self.origin.substitutions:
            self.origin.substitutions.append(note)

    def input(
        self, name: str, shape: Shape, dtype: np.dtype[Any], quantization: ValueType | None = None
    ) -> ModelTensor:
        sample = self.example.get(name, np.broadcast_to(np.zeros((), dtype), shape))
        return from_recipe(Recipe(sample, frozenset([name])), quantization, name)

    def known(self, tensor: ModelTensor, role: str) -> Array:
        """Gives the elements of an operand that the subgraph needs at definition, such as axes or a filter."""
        if tensor.recipe is None or not all(isinstance(source, str) for source in tensor.recipe.sources):
            raise Unsupported(f"its {role} must be constant, but is computed by the model")
        for name in sorted(map(str, tensor.recipe.sources)):
            demand(name in self.example, f"its {role} must be constant: give an example of the input {name!r}")
            self.pinned.add(name)
        return tensor.recipe.sample

    def condition(self, tensor: ModelTensor) -> bool:
        """Reads the condition that decides which branch the model takes."""
        return bool(self.known(tensor, "condition").item())

    def sizes_of(self, tensor: ModelTensor, sizes: Array) -> ModelTensor:
        """Makes a tensor of numbers that were read off a tensor's shape."""
        return from_recipe(Recipe(sizes, follows_sizes=self.open_sizes and not tensor.is_constant))

    def folded(self, result: ModelTensor, operands: Sequence[ModelTensor]) -> ModelTensor:
        """Computes `result` now, with golden, since all of its `operands` are known."""
        return result if result.recipe else computed(lambda *_: self._sample(self.value(result)), operands)

    def note_lookup(self, indices: ModelTensor, rows: int) -> None:
        for source in indices.recipe.sources if indices.recipe else ():
            if isinstance(source, str):
                self.index_limits[source] = min(rows, self.index_limits.get(source, rows))

    def stand_in(self, declared: ModelTensor) -> ModelTensor | None:
        """Makes a tensor in place of a refused node's output, so that the nodes after it can still be checked."""
        if declared.dtype not in PLAIN:
            return None
        value = self.internal(declared.encoding)
        value.shape = declared.shape
        return stored_as(value, declared.encoding)

    def node(
        self,
        op: str,
        *operands: ModelTensor | None,
        order: Order | None = None,
        encoding: ValueType | None = None,
        flags: Sequence[str] = (),
        **params: Any,
    ) -> ModelTensor:
        """Adds a node. With `order`, it gets its operands of that rank stored that way, and so is its result."""
        present = [operand for operand in operands if operand]
        encoding = encoding or present[0].encoding
        inputs = [self.value(operand, order if operand.rank == len(order or ()) else None) for operand in present]
        value = self._add(op, inputs, encoding, params, flags)
        return stored_as(value, encoding, order)

    def value(self, tensor: ModelTensor, order: Order | None = None) -> Value:
        """Gives the subgraph's value that holds `tensor` with its axes in `order`, and adds what that takes."""
        order = order or tuple(range(tensor.rank))
        if tensor.value is None:
            if order != tuple(range(tensor.rank)) and not tensor.is_constant:
                tensor = replace(tensor, value=self.value(tensor), order=tuple(range(tensor.rank)))
                return self.value(tensor, order)
            key = tensor.recipe, order, tensor.encoding
            if key not in self._values:
                stored = rearranged(lambda array: array.transpose(order), tensor) if tensor.is_constant else tensor
                self._values[key] = self._define(stored)
            return self._values[key]
        perm = tuple(tensor.order.index(axis) for axis in order)
        if perm == tuple(range(tensor.rank)):
            return tensor.value
        if (tensor.value, perm, tensor.encoding) not in self._values:
            self._values[tensor.value, perm, tensor.encoding] = self._transpose(tensor.value, perm, tensor.encoding)
        return self._values[tensor.value, perm, tensor.encoding]

    def call(self, tensor: ModelTensor, name: str) -> ModelTensor:
        """Gives a node's result the name that it has in the file."""
        value = tensor.value
        if value and value.role is Role.internal and value.name.startswith("#") and self._is_free(name):
            del self.subgraph.values[value.name]
            value.name = name
            self.subgraph.values[name] = value
        return tensor if tensor.name else replace(tensor, name=name)

    def read_variable(self, name: str, initial: ModelTensor) -> ModelTensor:
        """Gives what a variable holds as an invoke starts. A persistent value starts at 0, so this adds `initial`."""
        first = self.known(initial, "first value")
        if initial.is_8bit:
            scale = np.array(initial.encoding.scale, np.float32)
            first = (first.astype(np.float32) - initial.encoding.zero_point) * scale
        demand(np.isfinite(first).all(), "its first value is not finite")
        encoding = plain_encoding(first.dtype)
        stored, has_run = (
            self.subgraph.persistent(self._free_name(wish), encoding.datatype, shape)
            for wish, shape in ((name, first.shape), (f"{name}#has run", (1,) * first.ndim))
        )
        self._variables[name] = stored
        is_first = self.node("subtract", constant(1, first.dtype), stored_as(has_run, encoding))
        self._write(has_run, constant(np.ones(has_run.shape or ()), first.dtype))
        held = self.node("add", stored_as(stored, encoding), self.node("multiply", constant(first), is_first))
        return self.node("convert", held, encoding=initial.encoding) if initial.is_8bit else held

    def write_variable(self, name: str, tensor: ModelTensor) -> None:
        """Stores what a variable holds at the end of an invoke."""
        if stored := self._variables.get(name):
            demand(tensor.shape == stored.shape, f"it changes the shape of the variable to {list(tensor.shape)}")
            plain = PLAIN[stored.datatype.storage]
            self._write(stored, self.node("convert", tensor, encoding=plain) if tensor.is_8bit else tensor)

    def loaded_from(self, name: str, content: ModelTensor) -> ModelTensor:
        """Copies what a variable holds out of its buffer."""
        loaded = self.node("copy", content)
        self.contents[self.value(content)] = name
        return loaded

    def stored_in(self, name: str, tensor: ModelTensor) -> ModelTensor:
        """Copies a tensor into a variable's buffer, and gives what that holds then."""
        content = self.node("copy", tensor)
        self.contents[self.value(content)] = name
        return content

    def output(self, name: str, tensor: ModelTensor) -> None:
        with self.translating(Origin("output", f"output {name!r}")):
            value = self.value(tensor)
            if value.role is not Role.internal:
                value = self._add("copy", [value], tensor.encoding, {})
            self.subgraph.output(name, value)

    def finish(self) -> None:
        """Drops what no output needs, such as the first nodes of a pattern that became one node."""
        self._keep(live_nodes(self.subgraph))
        with self.translating(Origin("model", "the model")):
            validate(self.subgraph)

    def append(self, node: Node) -> None:
        """Adds a node whose outputs are defined, and gives them their shapes."""
        check_node(node)
        shapes = output_shapes(node, [value.shape or () for value in node.inputs])
        for output, shape in zip(node.outputs, shapes, strict=True):
            check_tensor_size(output.name, shape, output.datatype)
            output.shape = shape
        self._admit(node)
        self.subgraph.nodes.append(node)
        self.origins[node] = self.origin
        self._writers |= dict.fromkeys(node.outputs, node)

    def internal(self, encoding: ValueType) -> Value:
        """Defines an internal value. It is named after its origin, so that it has the same name at other sizes."""
        return self.subgraph.internal(name=self._free_name(f"#{self.origin.label}"), **encoding.settings)

    def _sample(self, wanted: Value) -> Array:
        """Computes a value with golden, from the inputs at hand."""
        pending = [wanted]
        while pending:
            value = pending[-1]
            if value in self._computed:
                pending.pop()
            elif value not in self._writers:
                self._computed[value] = self.feeds[value.name].kept if value.data is None else value.data
            elif missing := [operand for operand in self._operands_of(value) if operand not in self._computed]:
                pending += missing
            else:
                node = self._writers[value]
                results = golden_results(node, [np.asarray(self._computed[operand]) for operand in node.inputs])
                self._computed.update(zip(node.outputs, map(self._computed_spool.keep, results), strict=True))
        return np.asarray(self._computed[wanted])

    def _operands_of(self, value: Value) -> Sequence[Value]:
        return self._writers[value].inputs if value in self._writers else ()

    def _admit(self, node: Node) -> None:
        """Raises if the node must be declined although it is valid. Only a builder that partitions does that."""

    def _keep(self, nodes: list[Node]) -> None:
        subgraph = self.subgraph
        subgraph.nodes = nodes
        used = {value for node in nodes for value in (*node.inputs, *node.outputs)}
        subgraph.values = {name: value for name, value in subgraph.values.items() if value in used}
        self.feeds = {name: recipe for name, recipe in self.feeds.items() if name in subgraph.values}
        self._values.clear()

    def _write(self, persistent: Value, tensor: ModelTensor) -> None:
        self.append(make_node("copy", [self.value(tensor)], [persistent], {}, ()))

    def _transpose(self, value: Value, perm: Order, encoding: ValueType) -> Value:
        shape = value.shape or ()
        moved = [axis for axis in perm if shape[axis] != 1]
        if moved == sorted(moved) and all(shape) and not self.open_sizes:
            return self._add("static_reshape", [value], encoding, {"new_shape": [shape[axis] for axis in perm]})
        return self._add("static_transpose", [value], encoding, {"perm": perm})

    def _define(self, tensor: ModelTensor) -> Value:
        assert tensor.recipe
        name = self._free_name(tensor.name or f"#{self.origin.label} operand")
        check_tensor_size(name, tensor.shape, tensor.encoding.datatype)
        if tensor.is_constant:
            return self._constant(tensor.recipe.sample, name, tensor.encoding)
        self.feeds[name] = tensor.recipe
        return self.subgraph.input(name, shape=tensor.shape, **tensor.encoding.settings)

    def _constant(self, elements: Array, name: str, encoding: ValueType) -> Value:
        return self.subgraph.constant(elements, name=name, **encoding.settings)

    def _add(
        self,
        op: str,
        inputs: Sequence[Value],
        encoding: ValueType,
        params: Mapping[str, Any],
        flags: Sequence[str] = (),
    ) -> Value:
        output = self.internal(encoding)
        self.append(make_node(op, inputs, [output], params, flags))
        return output

    def _is_free(self, name: str) -> bool:
        return bool(name) and name not in self.subgraph.values and name not in self._output_names

    def _free_name(self, wish: str) -> str:
        name, number = wish, 1
        while not self._is_free(name):
            name, number = f"{wish}#{number}", number + 1
        return name


@dataclass
class FileNode:
    """One of the file's nodes as its lowering sees it. `node[slot]` is an input that must be there."""

    b: ModelBuilder
    op: str
    inputs: Results

    def __getitem__(self, slot: int) -> ModelTensor:
        if tensor := self.optional(slot):
            return tensor
        raise Unsupported(f"its input {slot} is missing")

    def optional(self, slot: int) -> ModelTensor | None:
        return self.inputs[slot] if slot < len(self.inputs) else None

    @property
    def operands(self) -> list[ModelTensor]:
        return [tensor for tensor in self.inputs if tensor]


def stored_as(value: Value, encoding: ValueType, order: Order | None = None) -> ModelTensor:
    """Wraps a value as the tensor that it holds with its axes in `order`."""
    stored = value.shape or ()
    order = order or tuple(range(len(stored)))
    shape = tuple(stored[order.index(axis)] for axis in range(len(order)))
    return ModelTensor(shape, value.datatype.storage, value=value, order=order, quantization=encoding)
