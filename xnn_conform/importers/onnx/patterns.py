"""Groups of ONNX nodes that are lowered as one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import onnx

from .. import arithmetic
from ..movement import swap_axes
from ..tensors import ModelTensor
from .calls import MERGED, Call, lowers


def merge_patterns(
    nodes: Sequence[onnx.NodeProto], tensors: Mapping[str, ModelTensor | None], exposed: set[str]
) -> list[onnx.NodeProto]:
    """`tensors` has the constants, and `exposed` the names that are read from outside `nodes`."""
    matcher = _Matcher(nodes, tensors, exposed)
    merged = [matcher.gelu(node) or matcher.linear(node) or matcher.log_sum_exp(node) or node for node in nodes]
    return [node for node in merged if matcher.absorbed.isdisjoint(node.output)]


class _Matcher:
    def __init__(self, nodes: Sequence[onnx.NodeProto], tensors: Mapping[str, ModelTensor | None], exposed: set[str]):
        self.tensors = tensors
        self.producers = {name: node for node in nodes for name in node.output}
        self.readers = Counter([*exposed, *(name for node in nodes for name in (*node.input, *_captured(node)))])
        #: The outputs of nodes that have become part of a later one.
        self.absorbed: set[str] = set()

    def gelu(self, last: onnx.NodeProto) -> onnx.NodeProto | None:
        """`x * 0.5 * (1 + Erf(x / sqrt(2)))`, with the products in any order."""
        if not _is(last, "Mul"):
            return None
        for inner, outer in (last.input, last.input[::-1]):
            if product := self._private(inner, "Mul"):
                for name in (factors := [*product.input, outer]):
                    if (found := self._one_plus_erf(name)) and found[0] in factors:
                        x, parts = found
                        if any(self._equals(factor, 0.5) for factor in factors):
                            self.absorbed.update((inner, *parts))
                            return onnx.helper.make_node("Gelu", [x], last.output, last.name, domain=MERGED)
        return None

    def linear(self, last: onnx.NodeProto) -> onnx.NodeProto | None:
        """A product with constant weights, and its bias."""
        if not _is(last, "Add"):
            return None
        for name, bias_name in (last.input, last.input[::-1]):
            if product := self._private(name, "MatMul"):
                weights, bias = self.tensors.get(product.input[1]), self.tensors.get(bias_name)
                fits = weights and bias and weights.rank == 2 and bias.shape == weights.shape[1:]
                if weights and bias and fits and weights.is_constant and bias.is_constant:
                    self.absorbed.add(name)
                    inputs = [*product.input, bias_name]
                    return onnx.helper.make_node("MatMul", inputs, last.output, product.name, domain=MERGED)
        return None

    def log_sum_exp(self, last: onnx.NodeProto) -> onnx.NodeProto | None:
        """The heart of a spelled-out LogSoftmax, which would lose small results if it were rounded at each step."""
        total = self._private(last.input[0], "ReduceSum") if _is(last, "Log") else None
        if not total or not (exponential := self._private(total.input[0], "Exp")):
            return None
        self.absorbed.update((last.input[0], total.input[0]))
        inputs = [*exponential.input, *total.input[1:]]
        merged = onnx.helper.make_node("ReduceLogSumExp", inputs, last.output, last.name, domain=MERGED)
        merged.attribute.extend(total.attribute)
        return merged

    def _one_plus_erf(self, name: str) -> tuple[str, list[str]] | None:
        """The `x` of `1 + Erf(x / sqrt(2))`, and the tensors in between."""
        total = self._private(name, "Add")
        erf = total and self._private(self._beside(total, 1.0), "Erf")
        if not erf:
            return None
        quotient, product = self._private(erf.input[0], "Div"), self._private(erf.input[0], "Mul")
        x = self._beside(product, math.sqrt(0.5)) if product else ""
        if quotient and self._equals(quotient.input[1], math.sqrt(2)):
            x = quotient.input[0]
        return (x, [name, erf.output[0], erf.input[0]]) if x else None

    def _private(self, name: str, op: str) -> onnx.NodeProto | None:
        """The node that computes `name`, if it is an `op` and has one reader."""
        node = self.producers.get(name)
        return node if node and _is(node, op) and self.readers[name] == 1 else None

    def _beside(self, node: onnx.NodeProto, number: float) -> str:
        """The operand other than the constant `number`."""
        return next((other for name, other in (node.input, node.input[::-1]) if self._equals(name, number)), "")

    def _equals(self, name: str, number: float) -> bool:
        """Whether it is `number` to within the rounding of its type, and cannot add dimensions by broadcasting."""
        tensor = self.tensors.get(name)
        if not tensor or not tensor.is_float or tensor.scalar is None or tensor.rank > 1:
            return False
        return math.isclose(tensor.scalar, float(np.array(number, tensor.dtype)), rel_tol=2e-7)


def _is(node: onnx.NodeProto, op: str) -> bool:
    if op == "ReduceSum":
        shaped = bool(node.input)
    else:
        shaped = len(node.input) == (1 if op in ("Erf", "Exp", "Log") else 2) and not node.attribute
    return node.op_type == op and node.domain in ("", "ai.onnx") and len(node.output) == 1 and shaped


def _captured(node: onnx.NodeProto) -> list[str]:
    """The names that the branches of a node read."""
    graphs = [attribute.g for attribute in node.attribute]
    inner = [name for graph in graphs for part in graph.node for name in (*part.input, *_captured(part))]
    return inner + [entry.name for graph in graphs for entry in graph.output]


@lowers(f"{MERGED}.Gelu")
def _gelu(call: Call) -> ModelTensor:
    return arithmetic.unary(call.b, "gelu", call[0])


@lowers(f"{MERGED}.MatMul")
def _linear(call: Call) -> ModelTensor:
    return call.b.node("fully_connected", call[0], swap_axes(call.b, call[1], 0, 1), call[2])
