"""The nodes that never reach the subgraph: constants, shape arithmetic, and the steps that `prepare` takes."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from ...core import Array
from ..tensors import PLAIN, ModelTensor, Unsupported, computed
from .calls import Call, lowers

#: Their result is not a function of their inputs, or not of those alone.
_NEVER = {"Bernoulli", "Dropout", "If", "Loop", "Multinomial", "Scan", "SequenceMap"}
_NEVER |= {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}
#: They lead many models, and XNNPACK has no node for them.
_LEADING = {"Gather", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}


def can_fold(call: Call) -> bool:
    """Whether no input's elements matter."""
    return call.op not in _NEVER and all(tensor.is_known for tensor in call.operands)


def can_prepare(call: Call) -> bool:
    """Whether it is a leading step: a look-up, a comparison, or work on a type that XNNPACK lacks."""
    if call.op in _NEVER or not call.operands or not all(tensor.recipe for tensor in call.operands):
        return False
    return call.op in _LEADING or call.op == "Cast" or call.operands[0].dtype not in PLAIN


def evaluate(node: onnx.NodeProto, opsets: Mapping[str, int], call: Call) -> list[ModelTensor | None]:
    """The node's outputs as recipes that use ONNX's reference implementation."""
    names = [name for name in node.input if name]

    def run(output: str, *arrays: Array) -> Array:
        try:
            (result,) = evaluator.run([output], dict(zip(names, arrays, strict=True)))
        except (RuntimeError, AssertionError) as error:
            raise ValueError(str(error).splitlines()[0]) from error
        if not isinstance(result, np.ndarray | np.generic):
            raise Unsupported("XNNPACK has only tensors, and this gives something else")
        return np.asarray(result)

    graph = onnx.helper.make_graph(
        [node],
        "step",
        [onnx.helper.make_empty_tensor_value_info(name) for name in dict.fromkeys(names)],
        [onnx.helper.make_empty_tensor_value_info(name) for name in node.output if name],
    )
    graph.node[0].domain = ""
    versions = dict(opsets)
    if call.op == "DequantizeLinear":  # The reference starts at opset 19, which only adds to the earlier ones.
        versions[""] = max(call.opset, 19)
    try:
        evaluator = ReferenceEvaluator(graph, opsets=versions)
    except RuntimeError as error:
        raise Unsupported("XNNPACK has no node for it, and ONNX cannot compute it ahead") from error
    if call.op == "Gather":
        call.b.note_lookup(call[1], call[0].shape[call[0].axis(call.get("axis", 0))])
    return [computed(partial(run, name), call.operands) if name else None for name in node.output]


@lowers("Shape")
def _shape(call: Call) -> ModelTensor:
    return call.b.sizes_of(call[0], np.array(call[0].shape[call.get("start", 0) : call.get("end")], np.int64))


@lowers("Size")
def _size(call: Call) -> ModelTensor:
    return call.b.sizes_of(call[0], np.array(np.prod(call[0].shape), np.int64))
