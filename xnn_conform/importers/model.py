"""An imported model: its subgraph, and the way from the file's inputs to the subgraph's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core import Array, Node, Refusal, Shape, Value
from ..core.names import unknown_name
from ..graph import Subgraph, infer_shapes
from ..ops import OPS
from .builder import ModelBuilder
from .tensors import Recipe

_TESTED_SIZE = 32


class ImportFailure(ValueError):
    """A model has nodes that a subgraph cannot express. `problems` has a line for each."""

    def __init__(self, problems: Sequence[str], hint: str = "") -> None:
        self.problems = list(problems)
        super().__init__("\n  ".join(["cannot import the model:", *problems]) + (hint and f"\n{hint}"))


@dataclass(frozen=True)
class Port:
    """One of the file's inputs. A string in `dims` names a symbolic dimension."""

    name: str
    dtype: np.dtype[Any]
    dims: tuple[int | str, ...]
    #: The shape that the file suggests, if it does.
    usual: Shape = ()

    def accept(self, given: ArrayLike, sizes: dict[str, int]) -> Array:
        """Checks an array against the declaration, and notes the sizes that it gives to symbolic dimensions."""
        array = np.asarray(given)
        if array.dtype != self.dtype:
            with np.errstate(all="ignore"):
                converted = array.astype(self.dtype) if array.dtype.kind in "biuf" else None
            if converted is None or not (self.dtype.kind in "fV" or np.array_equal(converted, array)):
                raise ValueError(f"the input {self.name!r} is {self.dtype}, which cannot hold this {array.dtype} array")
            array = converted
        if array.ndim == len(self.dims):
            pairs = zip(self.dims, array.shape, strict=True)
            if all(size == (sizes.setdefault(dim, size) if isinstance(dim, str) else dim) for dim, size in pairs):
                return array
        dims = ", ".join(f"{dim}={sizes[dim]}" if dim in sizes else str(dim) for dim in self.dims)
        raise ValueError(f"the input {self.name!r} must have the shape [{dims}], not {list(array.shape)}")


@dataclass(frozen=True)
class Source:
    """A file that has been read, and can be translated for any input shapes."""

    ports: Sequence[Port]
    output_names: Sequence[str]
    translate: Callable[[ModelBuilder, Mapping[str, Shape]], None]


class Model:
    """A model as a subgraph. Run it with `runtime.run(model.prepare(inputs))`; outputs have the file's names."""

    def __init__(
        self,
        source: Source,
        dims: Mapping[str, int] | None = None,
        example: Mapping[str, ArrayLike] | None = None,
        *,
        fix_sizes: bool = False,
    ) -> None:
        """A symbolic dimension with no size is left open, or with `fix_sizes` gets one that is worth testing."""
        self._source = source
        self._ports = {port.name: port for port in source.ports}
        symbols = list(dict.fromkeys(dim for port in source.ports for dim in port.dims if isinstance(dim, str)))
        sizes = _checked_sizes(dims or {}, symbols)
        self._example = self._accept(example or {}, sizes)
        self._unsized = [symbol for symbol in symbols if symbol not in sizes]
        self._open_sizes = bool(self._unsized) and not fix_sizes
        usual = {dim: size for port in source.ports for dim, size in zip(port.dims, port.usual, strict=False)}
        if fix_sizes:
            batches = {port.dims[0] for port in source.ports if port.dims}
            usual |= {symbol: _TESTED_SIZE for symbol in symbols if symbol not in batches and usual.get(symbol, 1) == 1}
        #: The size of each symbolic dimension that the subgraph is declared with.
        self.dims = {symbol: sizes.get(symbol) or usual.get(symbol) or 1 for symbol in symbols}
        builder = self._translate(self.dims, self._example)
        self.subgraph: Subgraph = builder.subgraph
        #: For each of the subgraph's nodes, the file's node that it comes from.
        self.origins: list[str] = [builder.origins[node] for node in self.subgraph.nodes]
        #: The parsed attributes of each NPUMultiHeadAttention node, in order.
        self.attention = builder.attention
        self._pinned = {name: self._example[name].copy() for name in builder.pinned}
        self._index_limits = builder.index_limits
        self._feeds = {frozenset(self.dims.items()): builder.feeds}

    def prepare(self, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
        """Turns the file's inputs into the subgraph's, doing the leading steps that have no node."""
        sizes: dict[str, int] = {}
        arrays = self._accept(inputs, sizes)
        if missing := [name for name in self._ports if name not in arrays]:
            raise ValueError(f"the model's input {missing[0]!r} is missing")
        for name, pinned in self._pinned.items():
            if pinned.shape != arrays[name].shape or pinned.tobytes() != arrays[name].tobytes():
                raise ValueError(f"the input {name!r} is built into the subgraph; import again to change it")
        done: dict[Recipe, Array] = {}
        prepared = {}
        for name, recipe in self._feeds_for(sizes).items():
            try:
                array = recipe.evaluate(arrays, done)
            except IndexError as error:
                raise ValueError(f"cannot look up {', '.join(map(repr, sorted(recipe.sources)))}: {error}") from error
            if array.shape != recipe.sample.shape:
                raise ValueError(f"the shape of {name!r} depends on the inputs' elements; import with an example")
            prepared[name] = np.asarray(array, order="C")
        return prepared

    def random_inputs(self, seed: int = 0) -> dict[str, Array]:
        """Inputs for `prepare`: those given as the example, and seeded ones for the rest."""
        random = np.random.default_rng(seed)
        inputs = {}
        for name, shape in self._shapes(self.dims).items():
            dtype = self._ports[name].dtype
            if dtype.kind in "fV":
                inputs[name] = random.uniform(-1, 1, shape).astype(dtype)
            elif dtype.kind in "iu" and dtype.itemsize == 1 and name not in self._index_limits:
                inputs[name] = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
            else:
                # An integer that picks no row of a table is most often a mask, unless nodes compute with it.
                usual = 100 if dtype == np.int32 and name in self.subgraph.values else 2
                inputs[name] = random.integers(0, self._index_limits.get(name, usual), shape).astype(dtype)
        return {name: np.asarray(array) for name, array in inputs.items()} | self._example

    def _accept(self, inputs: Mapping[str, ArrayLike], sizes: dict[str, int]) -> dict[str, Array]:
        for name in inputs:
            if name not in self._ports:
                raise ValueError(unknown_name("input", name, self._ports))
        return {name: self._ports[name].accept(given, sizes) for name, given in inputs.items()}

    def _shapes(self, sizes: Mapping[str, int]) -> dict[str, Shape]:
        return {
            name: tuple(sizes[dim] if isinstance(dim, str) else dim for dim in port.dims)
            for name, port in self._ports.items()
        }

    def _translate(self, sizes: Mapping[str, int], example: Mapping[str, Array]) -> ModelBuilder:
        builder = ModelBuilder(self._source.output_names, example, open_sizes=self._open_sizes)
        self._source.translate(builder, self._shapes(sizes))
        if not builder.problems:
            builder.finish()
        if builder.problems:
            taken = ", ".join(f"{symbol}={sizes[symbol]}" for symbol in self._unsized)
            raise ImportFailure(builder.problems, taken and f"Sizes were taken as {taken}; dims (--dim) sets others.")
        return builder

    def _feeds_for(self, sizes: Mapping[str, int]) -> dict[str, Recipe]:
        """At other sizes, the subgraph is right only if translating afresh would give its equal."""
        key = frozenset(sizes.items())
        if key not in self._feeds:
            builder = self._translate(sizes, self._pinned)
            if not _serves_for(self.subgraph, builder.subgraph):
                raise ValueError(f"the subgraph fits only the sizes {self.dims}; import with dims={dict(sizes)}")
            names = [value.name for value in self.subgraph.inputs]
            self._feeds[key] = dict(zip(names, builder.feeds.values(), strict=True))
        return self._feeds[key]


def _checked_sizes(dims: Mapping[str, int], symbols: Sequence[str]) -> dict[str, int]:
    for symbol, size in dims.items():
        if symbol not in symbols:
            raise ValueError(unknown_name("symbolic dimension", symbol, symbols))
        if not isinstance(size, int | np.integer) or size < 1:
            raise ValueError(f"the size of {symbol!r} must be a positive integer, not {size!r}")
    return {symbol: int(size) for symbol, size in dims.items()}


def _serves_for(old: Subgraph, new: Subgraph) -> bool:
    """Whether `old`, reshaped to the inputs of `new`, computes what `new` does."""
    if (len(old.nodes), len(old.inputs)) != (len(new.nodes), len(new.inputs)):
        return False
    twins = dict(zip(old.inputs, new.inputs, strict=True))
    try:
        shapes = infer_shapes(old, {mine.name: theirs.shape or () for mine, theirs in twins.items()})
    except Refusal:
        return False
    for mine, theirs in zip(old.nodes, new.nodes, strict=True):
        if _action(mine) != _action(theirs):
            return False
        for value, twin in zip((*mine.inputs, *mine.outputs), (*theirs.inputs, *theirs.outputs), strict=True):
            if twins.setdefault(value, twin) is not twin or shapes[value] != twin.shape or not _same_data(value, twin):
                return False
    return all(twins[value].name == value.name for value in old.outputs)


def _action(node: Node) -> object:
    """What a node does. For a reshape, the shape of its output says it all."""
    return "reshape" if OPS[node.op].family == "reshape" else (node.op, node.params, node.flags, len(node.inputs))


def _same_data(first: Value, second: Value) -> bool:
    if first.data is None or second.data is None:
        return first.data is second.data
    return first.data.tobytes() == second.data.tobytes()
