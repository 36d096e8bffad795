"""Cutting nodes out of a model: one, a few neighbours, or a whole part, as a case of their own."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core import Array, Datatype, Node, Role, Value
from ..graph import Case, Step
from ..graph.cutting import cut_out, nodes_behind, subgraph_of
from ..importers.partition import PartitionedModel
from ..importers.stepping import by_channels
from ..ops import OPS, cell_of, is_quantizer
from ..shrinking.edits import can_expose

__all__ = ["Excerpts", "Lookup", "cell_of", "is_quantizer", "pieces"]

#: Gives the elements of a value of the model, by its name.
Lookup = Callable[[str], Array]

_LARGEST_GROUP = 16
#: A layer with more weights than this is sent along only with the node that reads it.
_LIGHT_LAYER = 2**17


class Excerpts:
    """Cuts groups of nodes out of one model. Nodes are known by their index in the subgraph."""

    def __init__(self, model: PartitionedModel, flags: frozenset[str] = frozenset(), threads: int = 1) -> None:
        self.model, self.nodes = model, model.subgraph.nodes
        self._flags, self._threads = flags, threads
        #: A qdint8 value cannot be an input or an output, so the node that writes one only comes along with others.
        self.indices = [index for index, node in enumerate(self.nodes) if not is_quantizer(node)]
        self._writers = {value: index for index, node in enumerate(self.nodes) for value in node.outputs}
        self._readers: dict[Value, set[int]] = defaultdict(set)
        for index, node in enumerate(self.nodes):
            for value in node.inputs:
                self._readers[value].add(index)

    def case(self, indices: Collection[int], steps: Sequence[Lookup]) -> Case:
        """Makes a case of these nodes. What the rest of the model reads is an output, and so is not fused away."""
        chosen = set(indices) | self._quantizers(indices)
        part = subgraph_of([self.nodes[index] for index in sorted(chosen)])
        values = part.values.values()
        inputs = {value for value in values if self._writers.get(value) not in chosen and not value.is_static}
        inner = {value for value in values if self._readers[value] and self._readers[value] <= chosen}
        subgraph = cut_out(part, inputs, set(filter(can_expose, values)) - inner)
        for value in subgraph.values.values():
            value.data = None if value.data is None else np.asarray(value.data, order="C")
        names = [value.name for value in subgraph.inputs]
        return Case(
            subgraph, [Step({name: lookup(name) for name in names}) for lookup in steps], self._flags, self._threads
        )

    def parts(self, indices: Collection[int]) -> list[list[int]]:
        """Divides these nodes among the fewest runtimes. One ends where a result must pass through any other node."""
        chosen, delegates = set(indices), [origin.delegate for origin in self.model.origins]
        #: The first part that can read each value.
        ready: dict[Value, int] = {}
        parts = defaultdict(list)
        for index, node in enumerate(self.nodes):
            # A file's ready-made subgraph is a part as it stands, whenever its inputs arrive.
            for value in () if delegates[index] else node.inputs:
                if value.role is Role.input and value not in ready:
                    sources = self.model.feeds[value].sources
                    ready[value] = max((ready[one] + 1 for one in sources if isinstance(one, Value)), default=0)
            stage = max(ready.get(value, 0) for value in node.inputs)
            if index in chosen:
                parts[delegates[index], stage].append(index)
            ready |= dict.fromkeys(node.outputs, stage if index in chosen or is_quantizer(node) else stage + 1)
        return [parts[key] for key in sorted(parts)]

    def neighbourhood(self, last: int, among: Collection[int]) -> list[int]:
        """A node, and the nearest ones before it that a backend might fuse with it."""
        group = [last]
        for index in group:  # It grows as it is walked, so nearer nodes come first.
            if index == last or not OPS[self.nodes[index].op].is_layer:
                sources = [source for source in self._sources(index) if source in among and source not in group]
                group += [one for one in sources if index == last or _weights(self.nodes[one]) <= _LIGHT_LAYER]
            if len(group) >= _LARGEST_GROUP:
                break
        return sorted(group[:_LARGEST_GROUP])

    def ancestry(self, last: int, among: Collection[int]) -> list[int]:
        """A node, and all that it depends on."""
        behind = set(nodes_behind(self.nodes[: last + 1], self.nodes[last].outputs))
        return [index for index in sorted(among) if self.nodes[index] in behind]

    def elements(self, indices: Collection[int]) -> int:
        """How many weights these nodes have, and how many numbers they compute."""
        nodes = [self.nodes[index] for index in indices]
        return sum(_weights(node) + math.prod(node.outputs[0].shape or ()) for node in nodes)

    def _sources(self, index: int) -> list[int]:
        writers = [self._writers[value] for value in self.nodes[index].inputs if value in self._writers]
        found = [self._sources(writer) if is_quantizer(self.nodes[writer]) else [writer] for writer in writers]
        return list(dict.fromkeys(source for sources in found for source in sources))

    def _quantizers(self, indices: Collection[int]) -> set[int]:
        operands = (value for index in indices for value in self.nodes[index].inputs)
        found = {self._writers[value] for value in operands if value.datatype is Datatype.qdint8}
        return (found | self._quantizers(found)) if found else found


def pieces(case: Case) -> Iterator[tuple[slice | None, Case]]:
    """Splits the case of one large layer into narrower ones, and yields each with its output channels.

    Any other case is yielded whole, with None.
    """
    *quantizers, layer = case.subgraph.nodes
    for channels, piece in by_channels(layer):
        if piece is layer:
            yield None, case
            return
        yield channels, replace(case, subgraph=subgraph_of([*quantizers, piece]))


def _weights(node: Node) -> int:
    return sum(value.data.size for value in node.inputs if value.data is not None)
