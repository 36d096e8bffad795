"""An imported model: its subgraph, and the way from the file's inputs to the subgraph's."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..core import Array, Datatype, Node, Refusal, Value
from ..graph import Subgraph, infer_shapes
from ..ops import OPS
from .builder import ModelBuilder
from .source import ImportFailure, Source
from .spool import Kept
from .tensors import Recipe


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
        sizes = source.checked_sizes(dims or {})
        self._example = source.accept(example or {}, sizes)
        self._unsized = [symbol for symbol in source.symbols if symbol not in sizes]
        self._open_sizes = bool(self._unsized) and not fix_sizes
        #: The size of each symbolic dimension that the subgraph is declared with.
        self.dims = (
            source.tested_sizes(sizes)
            if fix_sizes
            else source.usual_sizes() | {symbol: size for symbol, size in sizes.items() if size}
        )
        builder = self._translate(self.dims, self._example)
        self.subgraph: Subgraph = builder.subgraph
        #: For each of the subgraph's nodes, the file's node that it comes from.
        self.origins: list[str] = [builder.origins[node].label for node in self.subgraph.nodes]
        #: A line for each of the file's nodes that the subgraph has in another form than the file's.
        self.substitutions = [
            f"{origin.label}: {note}"
            for origin in dict.fromkeys(map(builder.origins.__getitem__, self.subgraph.nodes))
            for note in origin.substitutions
        ]
        #: The parsed attributes of each NPUMultiHeadAttention node, in order.
        self.attention = builder.attention
        self._pinned = {name: self._example[name].copy() for name in builder.pinned}
        self._index_limits = builder.index_limits
        self._feeds = {frozenset(self.dims.items()): builder.feeds}

    def prepare(self, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
        """Turns the file's inputs into the subgraph's, doing the leading steps that have no node."""
        sizes: dict[str, int] = {}
        arrays = self._source.accept(inputs, sizes)
        if missing := [port.name for port in self._source.ports if port.name not in arrays]:
            raise ValueError(f"the model's input {missing[0]!r} is missing")
        for name, pinned in self._pinned.items():
            if pinned.shape != arrays[name].shape or pinned.tobytes() != arrays[name].tobytes():
                raise ValueError(f"the input {name!r} is built into the subgraph; import again to change it")
        done: dict[Recipe, Kept] = {}
        prepared = {}
        for name, recipe in self._feeds_for(sizes).items():
            try:
                array = recipe.evaluate(arrays, done)
            except IndexError as error:
                raise ValueError(
                    f"cannot look up {', '.join(map(repr, sorted(map(str, recipe.sources))))}: {error}"
                ) from error
            if array.shape != recipe.sample.shape:
                raise ValueError(f"the shape of {name!r} depends on the inputs' elements; import with an example")
            prepared[name] = np.asarray(array, order="C")
        return prepared

    def random_inputs(self, seed: int = 0) -> dict[str, Array]:
        """Makes inputs for `prepare`: those given as the example, and seeded ones for the rest."""
        # Nodes compute with an int32 input of the subgraph, so it is no mask.
        limits = {value.name: 100 for value in self.subgraph.inputs if value.datatype is Datatype.int32}
        return self._source.seeded_inputs(self.dims, seed, limits | self._index_limits) | self._example

    def _translate(self, sizes: Mapping[str, int], example: Mapping[str, Array]) -> ModelBuilder:
        builder = ModelBuilder(self._source.output_names, example, open_sizes=self._open_sizes)
        self._source.translate(builder, self._source.shapes(sizes))
        if not builder.problems:
            builder.finish()
        if builder.problems:
            taken = ", ".join(f"{symbol}={sizes[symbol]}" for symbol in self._unsized)
            raise ImportFailure(builder.problems, taken and f"Sizes were taken as {taken}; dims (--dim) sets others.")
        return builder

    def _feeds_for(self, sizes: Mapping[str, int]) -> dict[str, Recipe]:
        """Gives the recipes of the subgraph's inputs at these sizes. It raises if those need another subgraph."""
        key = frozenset(sizes.items())
        if key not in self._feeds:
            builder = self._translate(sizes, self._pinned)
            if not _serves_for(self.subgraph, builder.subgraph):
                raise ValueError(f"the subgraph fits only the sizes {self.dims}; import with dims={dict(sizes)}")
            names = [value.name for value in self.subgraph.inputs]
            self._feeds[key] = dict(zip(names, builder.feeds.values(), strict=True))
        return self._feeds[key]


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
    """Gives what two nodes must share to do the same. For a reshape, the shape of its output is enough."""
    return "reshape" if OPS[node.op].family == "reshape" else (node.op, node.params, node.flags, len(node.inputs))


def _same_data(first: Value, second: Value) -> bool:
    if first.data is None or second.data is None:
        return first.data is second.data
    return first.data.tobytes() == second.data.tobytes()
