"""The sizes and the inputs with which a model is run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from ..core import Array, Node, Refusal
from ..importers.fitting import fitting_sizes
from ..importers.partition import Capability, PartitionedModel, partition
from ..importers.source import ImportFailure, Source
from ..ops import OPS, output_shapes

#: By how much to multiply the first axes, and the others. Doubling keeps an image's size divisible.
_GROWTHS = ((8, 2), (2, 2), (8, 1), (2, 1), (1, 2))
#: A model grows by more than the least only while its nodes compute at most this many numbers.
_MOST_ELEMENTS = 2**23
#: Past this many it is halved instead, since it takes minutes already, and may grow much faster than its inputs.
_TOO_LARGE_TO_GROW = 2**28
#: Seeded inputs are drawn until they have been this many numbers, or this many nodes have run.
_FEWEST_NUMBERS, _MOST_NODES = 64, 128


def turns_of(dims: Mapping[str, Sequence[int]]) -> list[dict[str, int]]:
    """Lists the sizes of each turn. A dimension with fewer sizes than another stays at its last."""
    turns = range(max(map(len, dims.values()), default=1))
    return [{symbol: sizes[min(turn, len(sizes) - 1)] for symbol, sizes in dims.items()} for turn in turns]


def first_sizes(source: Source, dims: Mapping[str, Sequence[int]], given: Mapping[str, Array]) -> dict[str, int]:
    sizes = source.checked_sizes(turns_of(dims)[0])
    source.accept(given, sizes)
    return fitting_sizes(source, sizes)


def in_turn(
    source: Source,
    dims: Mapping[str, Sequence[int]],
    given: Mapping[str, Array],
    seed: int,
    has_kind: Capability | None,
) -> list[PartitionedModel]:
    """The model at each size. A size that comes again gives the same object.

    The turns are those of `dims` if it has several. Otherwise what it leaves open grows, and shrinks back.
    """
    start = first_sizes(source, dims, given)
    models: list[PartitionedModel] = []

    def at(changed: Mapping[str, int]) -> PartitionedModel:
        free = {symbol: size for symbol, size in start.items() if symbol in dims or symbol not in source.sums()}
        sizes = source.tested_sizes(free | source.checked_sizes(changed)) if changed else start
        if known := next((model for model in models if model.sizes == sizes), None):
            return known
        shapes = source.shapes(sizes)
        fitting = {name: array for name, array in given.items() if array.shape == shapes[name]}
        return partition(source, sizes, fitting, seed=seed, has_kind=has_kind)

    models.append(at({}))
    for changed in turns_of(dims)[1:]:
        models.append(at(changed))
    open_symbols = [symbol for symbol in source.symbols if symbol not in dims and symbol not in source.sums()]
    if len(models) == 1 and (other := _resized(models[0], open_symbols, at)):
        models += [other, models[0]]
    return models


def redrawn(
    first: PartitionedModel, given: Mapping[str, Array], seed: int, has_kind: Capability | None
) -> list[PartitionedModel]:
    """Makes the same model with other seeds, if one draw of its inputs is too few numbers to show much."""
    shapes = first.source.shapes(first.sizes)
    numbers = sum(math.prod(shape) for name, shape in shapes.items() if name not in given)
    draws = numbers and min(_FEWEST_NUMBERS // numbers, _MOST_NODES // max(len(first.subgraph.nodes), 8))
    return [
        partition(first.source, first.sizes, given, seed=seed + more, has_kind=has_kind) for more in range(1, draws)
    ]


def _resized(
    first: PartitionedModel, symbols: Sequence[str], at: Callable[[Mapping[str, int]], PartitionedModel]
) -> PartitionedModel | None:
    """Gives the model at the first other sizes that work. Many declare more than they can do."""
    tried = [{symbol: first.sizes[symbol] for symbol in symbols}]
    for sizes in _other_sizes(first, symbols):
        if sizes in tried:
            continue
        tried.append(sizes)
        with suppress(ImportFailure, Refusal):
            other = at(sizes)
            if len(other.hosted) <= len(first.hosted) and _failures(other) <= _failures(first):
                return other if _shapes(other) != _shapes(first) else None
    return None


def _other_sizes(first: PartitionedModel, symbols: Sequence[str]) -> Iterator[dict[str, int]]:
    """Yields affordable sizes: the file's bounds, then ever less growth, and smaller ones for a model at its bounds."""
    source, sizes = first.source, {symbol: max(first.sizes[symbol], 1) for symbol in symbols}
    elements = sum(math.prod(node.outputs[0].shape or ()) for node in first.subgraph.nodes)
    if elements > _TOO_LARGE_TO_GROW:
        yield {symbol: math.ceil(size / 2) for symbol, size in sizes.items()}
        return
    bounded = {symbol: source.bounds.get(symbol, size) for symbol, size in sizes.items()}
    if source.bounds and elements * math.prod(bounded.values()) <= _MOST_ELEMENTS * math.prod(sizes.values()):
        yield bounded
    for batch, other in _GROWTHS:
        factors = {symbol: batch if symbol in source.batch_symbols else other for symbol in symbols}
        grown = {symbol: sizes[symbol] * factor for symbol, factor in factors.items()}
        grown = {symbol: min(size, source.bounds.get(symbol, size)) for symbol, size in grown.items()}
        growing = [symbol for symbol in symbols if grown[symbol] > sizes[symbol]]
        growth = math.prod({symbol in source.batch_symbols: factors[symbol] for symbol in growing}.values())
        if growth <= 2 or growth * elements <= _MOST_ELEMENTS:
            yield grown
    if source.bounds:
        yield {symbol: min(size, source.small_sizes.get(symbol, size)) for symbol, size in sizes.items()}


def _shapes(model: PartitionedModel) -> list[object]:
    return [value.shape for value in model.subgraph.inputs]


def _failures(model: PartitionedModel) -> int:
    return sum(bool(origin.host_failure) for origin in model.hosted)


def lasting_nodes(first: PartitionedModel, others: Sequence[PartitionedModel]) -> set[int]:
    """The nodes that need only a reshape to serve at the other sizes. A runtime that is kept holds only these."""
    twins = [{node.outputs[0].name: node for node in other.subgraph.nodes} for other in others]
    nodes = enumerate(first.subgraph.nodes)
    return {index for index, node in nodes if all(_serves_for(node, one.get(node.outputs[0].name)) for one in twins)}


def _serves_for(node: Node, twin: Node | None) -> bool:
    if twin is None or (node.op, node.flags, len(node.inputs)) != (twin.op, twin.flags, len(twin.inputs)):
        return False
    if OPS[node.op].family != "reshape" and node.params != twin.params:
        return False
    for mine, theirs in zip(node.inputs, twin.inputs, strict=True):
        if (mine.name, mine.is_static) != (theirs.name, theirs.is_static):
            return False
        if mine.is_static and not np.array_equal(np.asarray(mine.data), np.asarray(theirs.data)):
            return False
    try:
        return output_shapes(node, [value.shape or () for value in twin.inputs]) == [one.shape for one in twin.outputs]
    except Refusal:
        return False
