"""Cutting nodes out of a model: one, a few neighbours, or a whole part, as a case of their own."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core import Array, Datatype, Role, Value
from ..graph import Case, Step, Subgraph
from ..graph.cutting import cut_out, subgraph_of
from ..importers.partition import PartitionedModel
from ..importers.stepping import by_channels
from ..ops import OPS, cell_of, is_quantizer
from ..shrinking.edits import can_expose
from .wiring import Wiring

__all__ = ["Excerpts", "Lookup", "cell_of", "is_quantizer", "pieces"]

#: Gives the elements of a value of the model, by its name.
Lookup = Callable[[str], Array]


class Excerpts(Wiring):
    """Cuts groups of nodes out of one model. Nodes are known by their index in the subgraph."""

    def __init__(self, model: PartitionedModel, settings: Case | None = None) -> None:
        """Every case gets the flags, threads, workspace and cache of `settings`."""
        self.model, self.nodes, self._settings = model, model.subgraph.nodes, settings or Case(Subgraph(), [])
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
        declared = {
            value.name: shape
            for index in chosen
            for value, shape in self.model.origins[index].declared_shapes.items()
            if value.data is None and len(shape) == len(value.shape or ())
        }
        values = part.values.values()
        inputs = {value for value in values if self._writers.get(value) not in chosen and not value.is_static}
        inner = {value for value in values if self._readers[value] and self._readers[value] <= chosen}
        subgraph = cut_out(part, inputs, set(filter(can_expose, values)) - inner)
        for value in subgraph.values.values():
            # XNNPACK plans from the declared shapes, so some faults show only in a runtime that starts below them.
            value.shape = declared.get(value.name, value.shape) if steps[1:] else value.shape
            value.data = None if value.data is None else np.asarray(value.data, order="C")
        firsts = _join_contents(subgraph, self.model.contents)
        names = {value.name: firsts.get(value.name, value.name) for value in subgraph.inputs}
        taken = [Step({name: lookup(fed) for name, fed in names.items()}) for lookup in steps]
        return replace(self._settings, subgraph=subgraph, steps=taken)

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

    def is_layer(self, index: int) -> bool:
        return OPS[self.nodes[index].op].is_layer

    def weights(self, index: int) -> int:
        return sum(value.data.size for value in self.nodes[index].inputs if value.data is not None)

    def results(self, index: int) -> int:
        return math.prod(self.nodes[index].outputs[0].shape or ())

    def sources(self, index: int) -> list[int]:
        writers = [self._writers[value] for value in self.nodes[index].inputs if value in self._writers]
        found = [self.sources(writer) if is_quantizer(self.nodes[writer]) else [writer] for writer in writers]
        return list(dict.fromkeys(source for sources in found for source in sources))

    def _quantizers(self, indices: Collection[int]) -> set[int]:
        operands = (value for index in indices for value in self.nodes[index].inputs)
        found = {self._writers[value] for value in operands if value.datatype is Datatype.qdint8}
        return (found | self._quantizers(found)) if found else found


def _join_contents(subgraph: Subgraph, contents: Mapping[str, str]) -> dict[str, str]:
    """Makes one value that is both input and output of all that a variable holds in turn, as LiteRT's delegate does.

    It keeps the name of the last content. Gives, by that name, the name of the first.
    """
    firsts = {}
    for variable in set(contents.values()):
        held = [subgraph.values[name] for name, of in contents.items() if of == variable and name in subgraph.values]
        if held[1:] and [value for value in held if value.role is Role.input] == held[:1]:
            *earlier, last = held
            firsts[last.name], last.role = earlier[0].name, Role.input_output
            for node in subgraph.nodes:
                node.inputs, node.outputs = (
                    tuple(last if value in earlier else value for value in side) for side in (node.inputs, node.outputs)
                )
            for value in earlier:
                del subgraph.values[value.name]
    return firsts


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
