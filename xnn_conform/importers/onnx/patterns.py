"""Groups of ONNX nodes on floats that are one node in XNNPACK."""

import math
from dataclasses import replace

import numpy as np
import onnx

from ..arithmetic import unary
from ..movement import swap_axes
from ..tensors import ModelTensor
from .calls import LOWERINGS
from .matching import GraphIndex, Pattern, Resolver, either_way, is_a


def gelu(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches `x * 0.5 * (1 + Erf(x / sqrt(2)))`, with the products in any order."""
    for inner, outer in either_way(last) if is_a(last, "Mul") else ():
        if not (product := graph.private(inner, "Mul")):
            continue
        factors = [*product.input, outer]
        for x, nodes in filter(None, (_one_plus_erf(graph, name) for name in factors)):
            if x in factors and any(_equals(graph, factor, 0.5) for factor in factors):
                return _gelu_of(list(nodes[0].input).index(x), [*nodes, product, last])
    return None


def _gelu_of(slot: int, nodes: list[onnx.NodeProto]) -> Pattern:
    def lower(resolve: Resolver) -> ModelTensor:
        call = resolve(nodes[0])
        return unary(call.b, "gelu", call[slot])

    return Pattern(nodes[1], nodes, lower)


def linear(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches a product with constant weights, and its bias."""
    if not (found := product_and_bias(graph, last)):
        return None
    product, bias = found

    def lower(resolve: Resolver) -> ModelTensor:
        call = resolve(product)
        return call.b.node("fully_connected", call[0], swap_axes(call.b, call[1], 0, 1), bias)

    return Pattern(product, [product, last], lower)


def product_and_bias(graph: GraphIndex, last: onnx.NodeProto) -> tuple[onnx.NodeProto, ModelTensor] | None:
    for name, bias_name in either_way(last) if is_a(last, "Add") else ():
        if product := graph.private(name, "MatMul"):
            weights, bias = graph.constant(product.input[1]), graph.constant(bias_name)
            if weights and bias and weights.rank == 2 and bias.shape == weights.shape[1:]:
                return product, bias
    return None


def log_sum_exp(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches `Log(ReduceSum(Exp(x)))`, which would lose small results if it were rounded at each step."""
    total = graph.private(last.input[0], "ReduceSum") if is_a(last, "Log") else None
    if not total or not (exponential := graph.private(total.input[0], "Exp")):
        return None

    def lower(resolve: Resolver) -> ModelTensor:
        call = resolve(total)
        result = LOWERINGS["ReduceLogSumExp"](replace(call, inputs=[resolve(exponential)[0], *call.inputs[1:]]))
        assert isinstance(result, ModelTensor)
        return result

    return Pattern(total, [exponential, total, last], lower)


def _one_plus_erf(graph: GraphIndex, name: str) -> tuple[str, list[onnx.NodeProto]] | None:
    """Matches `1 + Erf(x / sqrt(2))`, and gives the name of `x` and the three nodes."""
    total = graph.private(name, "Add")
    erf = total and graph.private(_beside(graph, total, 1.0), "Erf")
    scaling = erf and graph.private(erf.input[0], "Div", "Mul")
    if not total or not erf or not scaling:
        return None
    if scaling.op_type == "Mul":
        x = _beside(graph, scaling, math.sqrt(0.5))
    else:
        x = scaling.input[0] if _equals(graph, scaling.input[1], math.sqrt(2)) else ""
    return (x, [scaling, erf, total]) if x else None


def _beside(graph: GraphIndex, node: onnx.NodeProto, number: float) -> str:
    """Names the operand that stands beside the constant `number`, or gives an empty name."""
    return next((other for name, other in either_way(node) if _equals(graph, name, number)), "")


def _equals(graph: GraphIndex, name: str, number: float) -> bool:
    """Whether it is `number` to within the rounding of its type, and cannot add dimensions by broadcasting."""
    tensor = graph.constant(name)
    if not tensor or not tensor.is_float or tensor.scalar is None or tensor.rank > 1:
        return False
    return math.isclose(tensor.scalar, float(np.array(number, tensor.dtype)), rel_tol=2e-7)
