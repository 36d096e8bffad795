"""Building a subgraph from a model's tensors, with every shape known and every node checked as it is added."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..core import Array, Node, Refusal, Role, Shape, Value
from ..core.limits import check_tensor_size
from ..graph import Subgraph, live_nodes, validate
from ..ops import check_node, make_node, output_shapes
from .attention import AttentionParameters
from .tensors import PLAIN, Encoding, ModelTensor, Order, Recipe, Unsupported, demand, from_recipe, rearranged


class ModelBuilder:
    """What one translation of a model, at one set of input shapes, has made so far."""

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
        self.origins: dict[Node, str] = {}
        #: The parsed attributes of each NPUMultiHeadAttention node.
        self.attention: list[AttentionParameters] = []
        self.problems: list[str] = []
        self._origin = ""
        self._output_names = set(output_names)
        self._values: dict[tuple[object, Order, Encoding], Value] = {}

    @contextmanager
    def translating(self, origin: str) -> Iterator[None]:
        """Credits new nodes to `origin`. A failure is noted, so that one message can list them all."""
        self._origin = origin
        try:
            yield
        except Unsupported as error:
            self.problems.append(f"{origin}: {error}")
        except Refusal as refusal:
            self.problems.append(f"{origin}: {refusal.message}")
        except (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError) as error:
            self.problems.append(f"{origin}: its operands or attributes are malformed ({error})")

    def input(self, name: str, shape: Shape, dtype: np.dtype[Any], quantization: Encoding | None = None) -> ModelTensor:
        sample = self.example.get(name, np.broadcast_to(np.zeros((), dtype), shape))
        return from_recipe(Recipe(sample, frozenset([name])), quantization, name)

    def known(self, tensor: ModelTensor, role: str) -> Array:
        """The elements of an operand that the subgraph needs at definition, such as axes or a filter."""
        if tensor.recipe is None:
            raise Unsupported(f"its {role} must be constant, but is computed by the model")
        for name in sorted(tensor.recipe.sources):
            demand(name in self.example, f"its {role} must be constant: give an example of the input {name!r}")
        self.pinned |= tensor.recipe.sources
        return tensor.recipe.sample

    def sizes_of(self, tensor: ModelTensor, sizes: Array) -> ModelTensor:
        """Numbers that are read off a tensor's shape."""
        return from_recipe(Recipe(sizes, follows_sizes=self.open_sizes and not tensor.is_constant))

    def note_lookup(self, indices: ModelTensor, rows: int) -> None:
        for name in indices.recipe.sources if indices.recipe else ():
            self.index_limits[name] = min(rows, self.index_limits.get(name, rows))

    def stand_in(self, declared: ModelTensor) -> ModelTensor | None:
        """Takes the place of a refused node's output, so that the nodes after it can still be checked."""
        if declared.dtype not in PLAIN:
            return None
        settings = asdict(declared.encoding)
        value = self.subgraph.internal(shape=declared.shape, name=self._free_name(""), **settings)
        return stored_as(value, declared.encoding)

    def node(
        self,
        op: str,
        *operands: ModelTensor | None,
        order: Order | None = None,
        encoding: Encoding | None = None,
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
        """The subgraph's value that holds `tensor` with its axes in `order`."""
        order = order or tuple(range(tensor.rank))
        if tensor.value is None:
            if order != tuple(range(tensor.rank)) and not tensor.is_constant:
                tensor = replace(tensor, value=self.value(tensor), order=tuple(range(tensor.rank)))
                return self.value(tensor, order)
            key = tensor.recipe, order, tensor.encoding
            if key not in self._values:
                self._values[key] = self._define(rearranged(lambda array: array.transpose(order), tensor))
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

    def output(self, name: str, tensor: ModelTensor) -> None:
        with self.translating(f"output {name!r}"):
            value = self.value(tensor)
            if value.role is not Role.internal:
                value = self._add("copy", [value], tensor.encoding, {})
            self.subgraph.output(name, value)

    def finish(self) -> None:
        """Drops what no output needs, such as the first nodes of a pattern that became one node."""
        subgraph = self.subgraph
        subgraph.nodes = live_nodes(subgraph)
        used = {value for node in subgraph.nodes for value in (*node.inputs, *node.outputs)}
        subgraph.values = {name: value for name, value in subgraph.values.items() if value in used}
        self.feeds = {name: recipe for name, recipe in self.feeds.items() if name in subgraph.values}
        self._values.clear()
        with self.translating("the model"):
            validate(subgraph)

    def _transpose(self, value: Value, perm: Order, encoding: Encoding) -> Value:
        shape = value.shape or ()
        moved = [axis for axis in perm if shape[axis] != 1]
        if moved == sorted(moved) and all(shape) and not self.open_sizes:
            return self._add("static_reshape", [value], encoding, {"new_shape": [shape[axis] for axis in perm]})
        return self._add("static_transpose", [value], encoding, {"perm": perm})

    def _define(self, tensor: ModelTensor) -> Value:
        assert tensor.recipe
        name, settings = self._free_name(tensor.name), asdict(tensor.encoding)
        check_tensor_size(name, tensor.shape, tensor.encoding.datatype)
        if tensor.is_constant:
            return self.subgraph.constant(tensor.recipe.sample, name=name, **settings)
        self.feeds[name] = tensor.recipe
        return self.subgraph.input(name, shape=tensor.shape, **settings)

    def _add(
        self, op: str, inputs: Sequence[Value], encoding: Encoding, params: Mapping[str, Any], flags: Sequence[str] = ()
    ) -> Value:
        output = self.subgraph.internal(name=self._free_name(""), **asdict(encoding))
        node = make_node(op, inputs, [output], params, flags)
        check_node(node)
        (output.shape,) = output_shapes(node, [value.shape or () for value in inputs])
        check_tensor_size(output.name, output.shape, output.datatype)
        self.subgraph.nodes.append(node)
        self.origins[node] = self._origin
        return output

    def _is_free(self, name: str) -> bool:
        return bool(name) and name not in self.subgraph.values and name not in self._output_names

    def _free_name(self, wish: str) -> str:
        name, number = wish, len(self.subgraph.values)
        while not self._is_free(name):
            name, number = f"{wish}#{number}", number + 1
        return name


def stored_as(value: Value, encoding: Encoding, order: Order | None = None) -> ModelTensor:
    """The tensor that `value` holds with its axes in `order`."""
    stored = value.shape or ()
    order = order or tuple(range(len(stored)))
    shape = tuple(stored[order.index(axis)] for axis in range(len(order)))
    return ModelTensor(shape, value.datatype.storage, value=value, order=order, quantization=encoding)
