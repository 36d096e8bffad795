"""Taking some of a subgraph's nodes as a subgraph of their own."""

import copy
from collections.abc import Container, Iterable, Sequence

from ..core import Node, Role, Value
from .subgraph import Subgraph


def nodes_behind(nodes: Sequence[Node], values: Iterable[Value]) -> list[Node]:
    """The nodes that write these values, and all that those depend on, in their order."""
    needed, found = set(values), []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.outputs):
            needed.update(node.inputs, node.outputs)
            found.append(node)
    return found[::-1]


def subgraph_of(nodes: Sequence[Node], order: Iterable[Value] = ()) -> Subgraph:
    """These very nodes, with the values that they use. Those come in `order`, or else in the order of use."""
    used = dict.fromkeys(value for node in nodes for value in node.inputs + node.outputs)
    part = Subgraph()
    part.nodes, part.values = list(nodes), {value.name: value for value in (*order, *used) if value in used}
    return part


def cut_out(part: Subgraph, inputs: Container[Value], outputs: Container[Value]) -> Subgraph:
    """A copy of a part that can run alone, since these values on its border have become inputs and outputs."""
    twin = copy.copy(part)
    for value, own in zip(part.values.values(), twin.values.values(), strict=True):
        own.role = Role.input if value in inputs else Role.output if value in outputs else value.role
        own.shape = value.shape
    return twin
