"""The nodes that never reach the subgraph: constants, shape arithmetic, and those that are left to the host."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper
from onnx.reference import ReferenceEvaluator

from ...core import Array
from ..builder import DECLINED
from ..tensors import PLAIN, ModelTensor, Unsupported, computed, demand
from .calls import OnnxCall, domain_of, lowers

#: Their result is not a function of their inputs, or not of those alone.
_NEVER = {"Bernoulli", "Dropout", "If", "Loop", "Multinomial", "Scan", "SequenceMap"}
_NEVER |= {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}
#: They lead many models, and XNNPACK has no node for them.
_LEADING = {"Gather", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}
#: Before these opsets they meant something else, and ONNX's reference implementation knows only the new meaning.
_REDEFINED_AT = {"Hardmax": 13, "LogSoftmax": 13, "Softmax": 13, "Resize": 11, "PRelu": 7}
_REDEFINED_AT |= {"BatchNormalization": 14}  # Before that, the reference takes its momentum for a sign of training.


def can_fold(call: OnnxCall) -> bool:
    """Tells whether the node can be computed during import, because no input's elements matter to it."""
    return call.op not in _NEVER and all(tensor.is_known for tensor in call.operands)


def can_prepare(call: OnnxCall) -> bool:
    """Whether it is a leading step: a look-up, a comparison, or work on a type that XNNPACK lacks."""
    if call.op in _NEVER or not call.operands or not all(tensor.recipe for tensor in call.operands):
        return False
    return call.op in _LEADING or call.op == "Cast" or call.operands[0].dtype not in PLAIN


def has_reference(node: onnx.NodeProto, opset: int) -> bool:
    """Whether the reference implementation computes the node as its opset defines it."""
    if node.op_type == "Unsqueeze":  # Before opset 13, the reference inserts the axes one by one, as they are listed.
        axes = [axis for attribute in node.attribute for axis in attribute.ints]
        return len(axes) < 2 or (axes == sorted(axes) and axes[0] >= 0)
    has_legacy_broadcast = {"axis", "broadcast"} <= {attribute.name for attribute in node.attribute}
    return opset >= _REDEFINED_AT.get(node.op_type, 0) and not has_legacy_broadcast


def evaluate(node: onnx.NodeProto, opsets: Mapping[str, int], call: OnnxCall) -> list[ModelTensor | None]:
    """Gives the node's outputs as recipes that use ONNX's reference implementation."""
    operator = OnnxHostOperator(node, [name for name in node.input if name], opsets)

    def result(slot: int, *arrays: Array) -> Array:
        return operator.by_reference(arrays)[slot]

    return [computed(partial(result, slot), call.operands) if name else None for slot, name in enumerate(node.output)]


class OnnxHostOperator:
    """One node, run by ONNX Runtime if that has it, or else by the reference implementation."""

    def __init__(
        self,
        node: onnx.NodeProto,
        names: Sequence[str],
        opsets: Mapping[str, int],
        functions: Sequence[onnx.FunctionProto] = (),
    ) -> None:
        """`names` are those of the operands: the node's inputs, and what its branches read."""
        self._node, self._names, self._opsets, self._functions = node, names, opsets, functions
        self._session: Any = None

    def __call__(self, *operands: Array) -> list[Array]:
        try:
            return self._results(self._onnx_runtime(operands).run, operands)
        except Exception as error:  # Its exceptions have no common base.
            try:
                return self.by_reference(operands)
            except DECLINED:
                raise Unsupported(f"ONNX Runtime says: {first_line(error).rpartition(' : ')[2]}") from error

    def by_reference(self, operands: Sequence[Array]) -> list[Array]:
        try:
            return self._results(self._reference.run, operands)
        except (AssertionError, AttributeError, RuntimeError, TypeError) as error:  # It checks no operand itself.
            raise ValueError(first_line(error)) from error

    def _results(self, run: Callable[..., Any], operands: Sequence[Array]) -> list[Array]:
        wanted = list(filter(None, self._node.output))
        results = dict(zip(wanted, run(wanted, dict(zip(self._names, operands, strict=True))), strict=True))
        are_tensors = all(isinstance(result, np.ndarray | np.generic) for result in results.values())
        demand(are_tensors, "XNNPACK has only tensors, and this gives something else")
        return [np.asarray(results.get(name, ())) for name in self._node.output]

    def _graph(self, inputs: Sequence[onnx.ValueInfoProto]) -> onnx.GraphProto:
        outputs = [helper.make_empty_tensor_value_info(name) for name in self._node.output if name]
        graph = helper.make_graph([self._node], "step", inputs, outputs)
        graph.node[0].domain = domain_of(self._node.domain)
        return graph

    @cached_property
    def _reference(self) -> ReferenceEvaluator:
        versions, opset = dict(self._opsets), self._opsets.get("", 0)
        demand(
            has_reference(self._node, opset), f"XNNPACK has no node for it, and ONNX cannot compute it at opset {opset}"
        )
        if self._node.op_type == "DequantizeLinear":  # The reference starts at 19, which only adds to the earlier ones.
            versions[""] = max(opset, 19)
        graph = self._graph([helper.make_empty_tensor_value_info(name) for name in dict.fromkeys(self._names)])
        try:
            return ReferenceEvaluator(graph, opsets=versions)
        except RuntimeError as error:
            raise Unsupported("XNNPACK has no node for it, and ONNX cannot compute it ahead") from error

    def _onnx_runtime(self, operands: Sequence[Array]) -> Any:
        if self._session is None:
            types = {
                name: helper.np_dtype_to_tensor_dtype(array.dtype)
                for name, array in zip(self._names, operands, strict=True)
            }
            graph = self._graph([helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()])
            opsets = [helper.make_opsetid(*entry) for entry in self._opsets.items()]
            model = helper.make_model(graph, opset_imports=opsets, functions=self._functions)
            model.ir_version = max(helper.find_min_ir_version_for(opsets, ignore_unknown=True), 8)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level, options.enable_cpu_mem_arena = 1, 4, False
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
            )
        return self._session


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@lowers("Shape")
def _shape(call: OnnxCall) -> ModelTensor:
    return call.b.sizes_of(call[0], np.array(call[0].shape[call.get("start", 0) : call.get("end")], np.int64))


@lowers("Size")
def _size(call: OnnxCall) -> ModelTensor:
    return call.b.sizes_of(call[0], np.array(np.prod(call[0].shape), np.int64))
