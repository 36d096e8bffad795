"""Dividing a model as a delegate does: what a subgraph cannot express, or the backend lacks, runs on the host.

The result is one subgraph with gaps. What the host reads of it are its outputs, and what the host computes are among
its inputs.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ..core import Array, Node, Refusal, Role, Shape, Status, Value
from ..graph import Subgraph, validate
from .builder import DECLINED, HostNode, ModelBuilder, Origin, Results, reason_for
from .source import ImportFailure, Source, seeded
from .spool import Kept, Spool
from .stepping import golden_results
from .tensors import ModelTensor, Recipe, Unsupported, ValueType, computed, demand, from_recipe

#: Whether the backend has a node's kind: its operator, on its datatypes.
Capability = Callable[[Node], bool]


@dataclass(eq=False)
class PartitionedModel:
    source: Source
    sizes: dict[str, int]
    subgraph: Subgraph
    #: For each of the subgraph's nodes, the file's node that it comes from.
    origins: list[Origin]
    #: The file's nodes that are left to the host, in order.
    hosted: list[Origin]
    #: How the host makes each of the subgraph's inputs, and each of the file's outputs that can be computed.
    feeds: dict[Value, Recipe]
    outputs: dict[str, Recipe]
    #: The file's inputs, the variables' first contents, and the stand-ins for results that the host cannot compute.
    inputs: dict[str, Array]
    #: For each of those inputs that is a variable, how to make what it holds in the next invoke.
    state: dict[str, Recipe]
    #: By name, the values that are contents of a variable, in order, with the variable's name.
    contents: dict[str, str]


class Evaluation:
    """One pass through a model. The caller stores what the subgraph's nodes give, and the host fills the gaps."""

    def __init__(
        self,
        model: PartitionedModel,
        disturb: Callable[[Recipe, Array], Array] | None = None,
        *,
        forgets: bool = False,
    ) -> None:
        """`disturb` may change each result of the host.

        A pass that `forgets` must take the nodes in order. It drops an internal value once it has the result of a
        node after the last that reads it. Any other pass keeps all values, in a spool.
        """
        self._model, self._disturb, self._forgets = model, disturb, forgets
        self._arrays: dict[str | Value, Kept] = {**model.inputs}  # type: ignore[dict-item]
        self._done: dict[Recipe, Kept] = {}
        self._spool = Spool()
        self._dead_at = _dead_values(model.subgraph.nodes) if forgets else {}
        #: Why a node failed on the host. What it gave during import is used instead.
        self.host_failures: list[str] = []

    def __getitem__(self, value: Value) -> Array:
        if value.data is not None:
            return value.data
        if value in self._arrays:
            return np.asarray(self._arrays[value])
        recipe = self._model.feeds[value]
        if (array := self._evaluate(recipe)).shape != value.shape:
            self.host_failures.append(f"the shape of {value.name!r} changes with the numbers before it")
            array = recipe.sample
        self[value] = array = np.asarray(array, order="C")
        return array

    def __setitem__(self, value: Value, array: Array) -> None:
        is_passing = self._forgets and value.role is Role.internal
        self._arrays[value] = array if is_passing else self._spool.keep(array)
        for dead in self._dead_at.get(value, ()):
            self._arrays.pop(dead, None)

    def named(self, name: str) -> Array:
        return self[self._model.subgraph.values[name]]

    def step(self, node: Node) -> list[Array]:
        """Computes a node as golden does."""
        results = golden_results(node, [self[value] for value in node.inputs])
        for value, result in zip(node.outputs, results, strict=True):
            self[value] = result
        return results

    def outputs(self) -> dict[str, Array]:
        return {name: self._evaluate(recipe) for name, recipe in self._model.outputs.items()}

    def _evaluate(self, recipe: Recipe) -> Array:
        try:
            return recipe.evaluate(self._arrays, self._done, self._keep)
        except DECLINED as error:
            self.host_failures.append(reason_for(error))
            return recipe.sample

    def _keep(self, recipe: Recipe, result: Array) -> Kept:
        return self._spool.keep(self._disturb(recipe, result) if self._disturb else result)


def _dead_values(nodes: Sequence[Node]) -> dict[Value, list[Value]]:
    """Lists, by the first result of each node, the internal values whose last use was in the node before it."""
    successors = {
        value: after for node, after in pairwise([*nodes, None]) if node for value in node.inputs + node.outputs
    }
    dead = defaultdict(list)
    for value, after in successors.items():
        if after and value.role is Role.internal:
            dead[after.outputs[0]].append(value)
    return dead


def partition(
    source: Source,
    sizes: Mapping[str, int],
    given: Mapping[str, Array],
    *,
    seed: int = 0,
    has_kind: Capability | None = None,
) -> PartitionedModel:
    """Inputs that are not `given` are seeded. Weights are views of the source's, in whatever order they lie there.

    With `has_kind`, the model is for a backend to be tested on, and a layer takes the form that a delegate would
    give it. Without, it computes what the file says wherever a subgraph can.
    """
    # How many rows an index may pick from is known only afterwards. Until then it picks the first.
    indices = [port.name for port in source.ports if port.dtype.kind in "iu" and port.dtype.itemsize > 2]
    samples = source.seeded_inputs(sizes, seed, dict.fromkeys(indices, 1))
    # Masked positions hold infinities or nearly, about which the bounds say little.
    masks = {port.name: np.ones_like(samples[port.name]) for port in source.ports if port.is_integer_mask}
    b = _PartitionBuilder(given, samples | masks | dict(given), has_kind, seed, open_sizes=bool(source.symbols))
    source.translate(b, source.shapes(sizes))
    if b.problems:
        raise ImportFailure(b.problems)
    b.finish()
    limits = {name: 100 for name in indices if name in b.subgraph.values} | b.index_limits
    drawn = source.seeded_inputs(sizes, seed, limits)
    inputs = b.samples | {name: drawn[name] for name in limits.keys() & drawn.keys() - {*given, *masks, *b.pinned}}
    feeds = {b.subgraph.values[name]: recipe for name, recipe in b.feeds.items()}
    origins = [b.origins[node] for node in b.subgraph.nodes]
    contents = {value.name: variable for value, variable in b.contents.items()}
    return PartitionedModel(
        source, dict(sizes), b.subgraph, origins, b.hosted, feeds, b.outputs, inputs, b.state, contents
    )


class _PartitionBuilder(ModelBuilder):
    """Computes as it builds, as far as the host needs: its results' shapes may depend on the numbers that it gets."""

    partitions = True

    def __init__(
        self,
        given: Mapping[str, Array],
        samples: dict[str, Array],
        has_kind: Capability | None,
        seed: int,
        *,
        open_sizes: bool,
    ) -> None:
        super().__init__((), given, open_sizes=open_sizes)
        self.samples, self.approximates = samples, has_kind is not None
        self.outputs: dict[str, Recipe] = {}
        self.state: dict[str, Recipe] = {}
        self.hosted: list[Origin] = []
        self._has_kind = has_kind
        self._random = np.random.default_rng([seed, 1])
        self._authors: dict[Recipe, Origin] = {}
        #: For the samples of recipes, which outlive the builder.
        self._spool = Spool()
        #: What must be computed although no output depends on it.
        self._kept: list[Recipe] = []

    def input(
        self, name: str, shape: Shape, dtype: np.dtype[Any], quantization: ValueType | None = None
    ) -> ModelTensor:
        return from_recipe(Recipe(self.samples[name], frozenset([name])), quantization, name)

    def condition(self, tensor: ModelTensor) -> bool:
        recipe = self._recipe(tensor)
        self.pinned |= {source for source in recipe.sources if isinstance(source, str)}
        self._kept.append(recipe)
        return bool(recipe.sample.item())

    def attempt(self, lower: Callable[[], Results], host_node: Callable[[], HostNode]) -> Results:
        try:
            return lower()
        except DECLINED as error:
            if isinstance(error, Refusal) and error.status is Status.out_of_memory:
                raise
            self.origin.host_reason = reason_for(error)
        node = host_node()
        operands = [self._on_host(operand) for operand in node.operands if operand]
        self.origin.is_cut_off = len(operands) < len(node.operands)
        try:
            demand(not self.origin.is_cut_off, "an operand of it is unknown")
            results = _run(node, operands, self._spool)
        except DECLINED as error:
            self.origin.host_failure = reason_for(error)
            self.hosted.append(self.origin)
            self._kept += [self._recipe(operand) for operand in operands]
            results = [declared and self._stand_in(declared) for declared in node.declared]
        self.origin.multiply_adds = node.multiply_adds(results)
        return results

    def handed_over(self, tensor: ModelTensor, perm: Sequence[int]) -> ModelTensor:
        return super().handed_over(self._on_host(tensor), perm)

    def _on_host(self, tensor: ModelTensor) -> ModelTensor:
        return from_recipe(self._recipe(tensor), tensor.quantization, tensor.name)

    def call(self, tensor: ModelTensor, name: str) -> ModelTensor:
        if tensor.recipe and tensor.recipe.operands:
            self._authors.setdefault(tensor.recipe, self.origin)
        return super().call(tensor, name)

    def read_variable(self, name: str, initial: ModelTensor) -> ModelTensor:
        key = f"variable {name}"
        self.samples[key] = self.known(initial, "first value")
        return self.input(key, initial.shape, initial.dtype, initial.quantization)

    def write_variable(self, name: str, tensor: ModelTensor) -> None:
        self._kept.append(recipe := self._recipe(tensor))
        if (first := self.samples.get(key := f"variable {name}")) is not None and first.shape == tensor.shape:
            self.state[key] = recipe

    def output(self, name: str, tensor: ModelTensor) -> None:
        with self.translating(Origin("output", f"output {name!r}")):
            self.outputs[name] = self._recipe(tensor)

    def finish(self) -> None:
        """Drops what nothing needs, and makes an output of each value that the host reads."""
        needed: set[Recipe | Value] = set()
        pending: list[Recipe | Value] = [*self.outputs.values(), *self._kept]
        while pending:
            if (item := pending.pop()) in needed:
                continue
            needed.add(item)
            if isinstance(item, Value):
                pending += [self.feeds[item.name]] if item.role is Role.input else self._operands_of(item)
                continue
            pending += item.operands
            for source in () if item.operands else item.sources:
                if isinstance(source, Value):
                    source.role = Role.output
                    pending.append(source)
        self._keep([node for node in self.subgraph.nodes if not needed.isdisjoint(node.outputs)])
        authors = [origin for recipe, origin in self._authors.items() if recipe in needed]
        self.hosted = sorted({*self.hosted, *authors}, key=lambda origin: origin.position)

    def _constant(self, elements: Array, name: str, encoding: ValueType) -> Value:
        value = self.subgraph.internal(shape=elements.shape, name=name, **encoding.settings)
        value.role, value.data = Role.static, elements.astype(encoding.datatype.storage, copy=False)
        return value

    def _admit(self, node: Node) -> None:
        demand(not self.origin.is_kept, "the delegate does not take it")
        if not self.origin.is_delegated:
            values = Subgraph()
            values.values = {value.name: value for value in (*node.inputs, *node.outputs)}
            validate(values)
            if self._has_kind and node.op != "static_transpose" and not self._has_kind(node):
                raise Unsupported(f"the backend lacks {kind_text(node)}")

    def _stand_in(self, declared: ModelTensor) -> ModelTensor:
        key = f"stand-in {len(self.samples)}"
        is_index = declared.dtype.kind in "iu" and declared.dtype.itemsize > 2
        self.samples[key] = seeded(self._random, declared.shape, declared.dtype, 1 if is_index else None)
        return self.input(key, declared.shape, declared.dtype, declared.quantization)

    def _recipe(self, tensor: ModelTensor) -> Recipe:
        if tensor.recipe:
            return tensor.recipe
        value = self.value(tensor)
        if value.role is Role.input:
            return self.feeds[value.name]
        if value.data is not None:
            return Recipe(value.data)
        return Recipe(self._spool.keep(self._sample(value)), frozenset([value]))


def _run(node: HostNode, operands: Sequence[ModelTensor], spool: Spool) -> Results:
    def result(slot: int, *arrays: Array) -> Array:
        return node.run(*arrays)[slot]

    results = []
    for slot, declared in enumerate(node.declared):
        tensor = computed(partial(result, slot), operands)
        assert tensor.recipe
        recipe = replace(tensor.recipe, is_rounded=True)
        if recipe.sources:  # A constant is read too often.
            recipe = replace(recipe, kept=spool.keep(recipe.sample))
        results.append(from_recipe(recipe, declared.quantization if declared else None))
    return results


def kind_text(node: Node) -> str:
    """Words a node's kind, such as `qint8 softmax`, or `convolution_2d of qdint8 and qcint8 to fp32`."""
    operands = list(dict.fromkeys(value.datatype for value in node.inputs[:2]))
    result = node.outputs[0].datatype
    return f"{result} {node.op}" if operands == [result] else f"{node.op} of {' and '.join(operands)} to {result}"
