"""Cutting a few nodes out of a model, as a case of their own."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..core import Array, Datatype, Role, Value
from ..graph import Case, Step, Subgraph
from ..ops import OPS

#: A backend fuses its neighbours into one of these, but does not fuse across one.
_LAYER_FAMILIES = ("attention", "convolution", "matmul", "pooling", "resize")
_LARGEST_GROUP = 16


class Excerpts:
    """Nodes are known by their index in the subgraph."""

    def __init__(self, subgraph: Subgraph) -> None:
        self.nodes = subgraph.nodes
        self._writers = {value: index for index, node in enumerate(self.nodes) for value in node.outputs}
        self._readers: dict[Value, set[int]] = defaultdict(set)
        for index, node in enumerate(self.nodes):
            for value in node.inputs:
                self._readers[value].add(index)

    def case(self, indices: Collection[int], arrays: Mapping[str, Array]) -> Case:
        """These nodes, fed from `arrays`. What the rest of the model reads is an output, and so is not fused away."""
        chosen = set(indices) | self._quantizers(indices)
        subgraph, inputs = Subgraph(), {}

        def twin(value: Value) -> Value:
            if value.name not in subgraph.values:
                role, readers = value.role, self._readers[value]
                if self._writers.get(value) not in chosen and not value.is_static:
                    role, inputs[value.name] = Role.input, arrays[value.name]
                elif role is Role.internal and value.datatype is not Datatype.qdint8:
                    role = Role.internal if readers and readers <= chosen else Role.output
                subgraph.values[value.name] = replace(value, role=role)
            return subgraph.values[value.name]

        for node in (self.nodes[index] for index in sorted(chosen)):
            operands, results = tuple(map(twin, node.inputs)), tuple(map(twin, node.outputs))
            subgraph.nodes.append(replace(node, inputs=operands, outputs=results))
        return Case(subgraph, [Step(inputs)])

    def neighbourhood(self, last: int) -> list[int]:
        """A node, and the nearest ones before it that a backend might fuse with it."""
        group = [last]
        for index in group:  # It grows as it is walked, so nearer nodes come first.
            if index == last or OPS[self.nodes[index].op].family not in _LAYER_FAMILIES:
                group += [source for source in self._sources(index) if source not in group]
            if len(group) >= _LARGEST_GROUP:
                break
        return sorted(group[:_LARGEST_GROUP])

    def ancestry(self, last: int) -> list[int]:
        """A node, and all that it depends on."""
        found = {last}
        for index in range(last, -1, -1):
            if index in found:
                found.update(self._sources(index))
        return sorted(found)

    def _sources(self, index: int) -> list[int]:
        return list(dict.fromkeys(self._writers[value] for value in self.nodes[index].inputs if value in self._writers))

    def _quantizers(self, indices: Collection[int]) -> set[int]:
        """A qdint8 value cannot be an input, so the node that writes it comes along."""
        operands = (value for index in indices for value in self.nodes[index].inputs)
        return {self._writers[value] for value in operands if value.datatype is Datatype.qdint8}
