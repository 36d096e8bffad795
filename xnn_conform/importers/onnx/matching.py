"""Looking for groups of ONNX nodes that are lowered as one."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import onnx

from ..tensors import ModelTensor
from .calls import OnnxCall

#: Gives a node's operands and attributes, once the nodes before it have been translated.
Resolver = Callable[[onnx.NodeProto], OnnxCall]


@dataclass
class Pattern:
    #: The node after which it is named.
    main: onnx.NodeProto
    #: What it replaces, in order. They are lowered one by one if it cannot be. Only the last is read by others.
    nodes: Sequence[onnx.NodeProto]
    lower: Callable[[Resolver], ModelTensor]
    #: What to tell the user in that case, if XNNPACK would then get another layer than the file means.
    otherwise: str = ""


class GraphIndex:
    def __init__(
        self, nodes: Sequence[onnx.NodeProto], tensors: Mapping[str, ModelTensor | None], exposed: set[str]
    ) -> None:
        """`tensors` has the constants, and `exposed` the names that are read from outside `nodes`."""
        self._tensors = tensors
        self._producers = {name: node for node in nodes for name in node.output if name}
        self._readers = Counter([*exposed, *(name for node in nodes for name in (*node.input, *captured(node)))])

    def producer(self, name: str, *ops: str) -> onnx.NodeProto | None:
        """Finds the node that computes `name`, if it is of the default domain, and one of `ops` if any are given."""
        node = self._producers.get(name)
        return node if node and any(is_a(node, op) for op in ops or [node.op_type]) else None

    def private(self, name: str, *ops: str) -> onnx.NodeProto | None:
        """Finds the `producer` of `name`, if that has no other output and `name` has one reader."""
        node = self.producer(name, *ops)
        return node if node and len(node.output) == 1 and self._readers[name] == 1 else None

    def constant(self, name: str) -> ModelTensor | None:
        tensor = self._tensors.get(name)
        return tensor if tensor and tensor.is_constant else None


def is_a(node: onnx.NodeProto, op: str) -> bool:
    if op in ("Add", "Div", "MatMul", "Mul"):  # Old opsets have attributes that change how they broadcast.
        is_plain = len(node.input) == 2 and not node.attribute
    else:
        is_plain = len(node.input) >= (2 if op.endswith(("izeLinear", "Integer")) and "Dynamic" not in op else 1)
    return node.op_type == op and node.domain in ("", "ai.onnx") and bool(node.output) and is_plain


def either_way(node: onnx.NodeProto) -> list[Sequence[str]]:
    """The two operands of a node that commutes, in both orders."""
    return [node.input, node.input[::-1]]


def captured(node: onnx.NodeProto) -> list[str]:
    """Lists the names that the branches of a node read."""
    graphs = [attribute.g for attribute in node.attribute]
    inner = [name for graph in graphs for part in graph.node for name in (*part.input, *captured(part))]
    return inner + [entry.name for graph in graphs for entry in graph.output]
