"""Walking an ONNX graph: each node is folded, lowered, expanded into its function body, or left to `prepare`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper

from ..builder import ModelBuilder
from ..tensors import ModelTensor, Unsupported, constant, demand
from . import host
from .calls import LOWERINGS, Call
from .patterns import merge_patterns

Results = Sequence[ModelTensor | None]

_DEEPEST_NESTING = 32


def opsets_of(owner: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    return {_domain(entry.domain): entry.version for entry in owner.opset_import}


@dataclass
class Scope:
    """The tensors of a graph, a branch or a function body. One that a refused node left unknown is None."""

    b: ModelBuilder
    opsets: Mapping[str, int]
    functions: Mapping[tuple[str, str, str], onnx.FunctionProto]
    ignore_dropout: bool
    tensors: dict[str, ModelTensor | None]
    depth: int = 0

    def run_graph(self, graph: onnx.GraphProto) -> None:
        for initializer in graph.initializer:
            self.tensors[initializer.name] = None
            with self.b.translating(f"initializer {initializer.name!r}"):
                array = numpy_helper.to_array(initializer)
                self.tensors[initializer.name] = replace(constant(array), name=initializer.name)
        for sparse in graph.sparse_initializer:
            self.tensors[sparse.values.name] = None
            self.b.problems.append(f"initializer {sparse.values.name!r}: it is sparse")
        self._run_nodes(graph.node, {entry.name for entry in graph.output})

    def _run_nodes(self, nodes: Iterable[onnx.NodeProto], exposed: set[str]) -> None:
        # Constants come first, since patterns are known by theirs.
        rest = []
        for node in nodes:
            operands = [self.tensors.get(name) for name in node.input if name]
            if node.op_type != "If" and all(operand and operand.is_constant for operand in operands):
                self._run(node)
            else:
                rest.append(node)
        for node in merge_patterns(rest, self.tensors, exposed):
            self._run(node)

    def _run(self, node: onnx.NodeProto) -> None:
        if self.depth:
            try:
                self._bind(node, self._translate(node))
            except Unsupported as error:
                reason = str(error) if self.depth > 1 else f"it expands to {node.op_type}: {error}"
                raise Unsupported(reason) from error
            return
        with self.b.translating(f"{node.op_type} {node.name or next(iter(node.output), '')!r}"):
            self._bind(node, self._translate(node))
            return
        self._bind(node, self._stand_ins(node))

    def _bind(self, node: onnx.NodeProto, results: Results) -> None:
        for slot, name in enumerate(node.output):
            tensor = results[slot] if slot < len(results) else None
            if name:
                self.tensors[name] = self.b.call(tensor, name) if tensor and not self.depth else tensor

    def _translate(self, node: onnx.NodeProto) -> Results:
        domain, schema = _domain(node.domain), self._schema(node)
        op = f"{domain}.{node.op_type}" if domain else node.op_type
        function = self.functions.get((node.domain, node.op_type, node.overload))
        demand(schema or function or op in LOWERINGS, f"{op} is not an operator that this importer knows")
        for name in node.input:
            demand(not name or name in self.tensors, f"no earlier node computes its input {name!r}")
        inputs = [self.tensors[name] if name else None for name in node.input]
        if any(name and not tensor for name, tensor in zip(node.input, inputs, strict=True)):
            demand(function or op in LOWERINGS or op == "If" or _has_body(schema), "XNNPACK has no node for it")
            return []
        attributes = {entry.name: _decoded(entry) for entry in node.attribute}
        call = Call(self.b, op, self.opsets.get(domain, 0), inputs, list(node.output), attributes, self.ignore_dropout)
        if function:
            return self._expand(function, node, call, {entry.name: entry for entry in function.attribute_proto})
        if op == "If":
            return self._branch(call)
        if schema and not domain and op not in ("Shape", "Size") and host.can_fold(call):
            return host.evaluate(node, self.opsets, call)
        pinned = set(self.b.pinned)
        try:
            results = self._lower(node, call, schema)
        except Unsupported:
            if domain or not schema or not host.can_prepare(call):
                raise
            self.b.pinned = pinned
            return host.evaluate(node, self.opsets, call)
        if schema and not domain and all(tensor.recipe and not tensor.is_float for tensor in call.operands):
            return self._with_recipes(node, call, results)
        return results

    def _lower(self, node: onnx.NodeProto, call: Call, schema: defs.OpSchema | None) -> Results:
        defaults = {
            name: entry.default_value
            for name, entry in (schema.attributes if schema else {}).items()
            if entry.default_value.type
        }
        if call.op not in LOWERINGS:
            assert schema
            return self._expand(self._body(schema, node, call), node, call, defaults)
        lowered = LOWERINGS[call.op](call)
        results = [lowered] if isinstance(lowered, ModelTensor) else lowered
        for name, given in call.attributes.items():
            is_default = name in defaults and given == _decoded(defaults[name])
            demand(name in call.read or is_default, f"its attribute {name} has no counterpart in XNNPACK")
        for slot, name in enumerate(node.output):
            demand(not name or (slot < len(results) and results[slot]), f"its output {slot} cannot be computed")
        return results

    def _with_recipes(self, node: onnx.NodeProto, call: Call, results: Results) -> Results:
        """Integers may yet turn out to index a table, so `prepare` must be able to compute them too."""
        if not any(result and result.dtype == np.int32 and not result.recipe for result in results):
            return results
        twins = host.evaluate(node, self.opsets, call)
        pairs = zip(results, twins, strict=False)
        return [replace(result, recipe=twin.recipe) if result and twin else result for result, twin in pairs]

    def _schema(self, node: onnx.NodeProto) -> defs.OpSchema | None:
        domain = _domain(node.domain)
        try:
            return defs.get_schema(node.op_type, self.opsets.get(domain, 0), domain)
        except defs.SchemaError:
            return None

    def _body(self, schema: defs.OpSchema, node: onnx.NodeProto, call: Call) -> onnx.FunctionProto:
        """The operator's definition in terms of simpler ones."""
        demand(_has_body(schema), "XNNPACK has no node for it")
        signatures: Any = schema  # The stubs leave these methods out.
        if signatures.has_function:
            body = signatures.get_function_with_opset_version(max(signatures.function_opset_versions))
        else:
            types = [(_type_of(tensor) if tensor else onnx.TypeProto()).SerializeToString() for tensor in call.inputs]
            body = signatures.get_context_dependent_function_with_opset_version(
                max(signatures.context_dependent_function_opset_versions), node.SerializeToString(), types
            )
        demand(body, "ONNX does not define it for these attributes and types")
        function: onnx.FunctionProto = onnx.FunctionProto.FromString(body)
        return function

    def _expand(
        self,
        function: onnx.FunctionProto,
        node: onnx.NodeProto,
        call: Call,
        defaults: Mapping[str, onnx.AttributeProto],
    ) -> Results:
        given = {**defaults, **{entry.name: entry for entry in node.attribute}}
        arguments = {name: tensor for name, tensor in zip(function.input, call.inputs, strict=False) if tensor}
        absent = set(function.input) - set(arguments)
        wanted = {name for name, outer in zip(function.output, node.output, strict=False) if outer}
        body = _needed([_instantiate(inner, given, absent) for inner in function.node], wanted)
        scope = self._nested({**self.opsets, **opsets_of(function)}, arguments)
        scope._run_nodes(body, wanted)
        return [scope.tensors.get(name) for name in function.output]

    def _branch(self, call: Call) -> Results:
        graph = call.required("then_branch" if self.b.known(call[0], "condition").item() else "else_branch")
        scope = self._nested(self.opsets, self.tensors)
        scope.run_graph(graph)
        return [scope.tensors[entry.name] for entry in graph.output]

    def _nested(self, opsets: Mapping[str, int], tensors: Mapping[str, ModelTensor | None]) -> "Scope":
        demand(self.depth < _DEEPEST_NESTING, "its functions call each other without end")
        return replace(self, opsets=opsets, tensors=dict(tensors), depth=self.depth + 1)

    def _stand_ins(self, node: onnx.NodeProto) -> Results:
        """Outputs of the right shapes for a refused node, where ONNX knows them, so later nodes can be checked."""
        schema, inputs = self._schema(node), {name: self.tensors.get(name) for name in node.input if name}
        if not schema or not all(inputs.values()):
            return []
        types = {name: _type_of(tensor) for name, tensor in inputs.items() if tensor}
        data = {
            name: numpy_helper.from_array(tensor.recipe.sample)
            for name, tensor in inputs.items()
            if tensor and tensor.recipe and tensor.is_constant
        }
        try:
            inferred = onnx.shape_inference.infer_node_outputs(schema, node, types, data)
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError, RuntimeError):
            return []
        return [self._stand_in(inferred[name].tensor_type) if name in inferred else None for name in node.output]

    def _stand_in(self, declared: onnx.TypeProto.Tensor) -> ModelTensor | None:
        shape = tuple(dim.dim_value for dim in declared.shape.dim)
        if not declared.elem_type or not declared.HasField("shape") or min(shape, default=1) < 1:
            return None
        return self.b.stand_in(ModelTensor(shape, helper.tensor_dtype_to_np_dtype(declared.elem_type)))


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _has_body(schema: Any) -> bool:
    return bool(schema and (schema.has_function or schema.has_context_dependent_function))


def _decoded(attribute: onnx.AttributeProto) -> Any:
    content = helper.get_attribute_value(attribute)
    return content.decode(errors="replace") if isinstance(content, bytes) else content


def _type_of(tensor: ModelTensor) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(tensor.dtype), tensor.shape)


def _instantiate(node: onnx.NodeProto, given: Mapping[str, onnx.AttributeProto], absent: set[str]) -> onnx.NodeProto:
    """A node of a function's body, with the caller's attributes put in and its absent inputs left out."""
    inputs = ["" if name in absent else name for name in node.input]
    copy = helper.make_node(node.op_type, inputs, node.output, domain=node.domain, overload=node.overload or None)
    for attribute in node.attribute:
        if source := given.get(attribute.ref_attr_name) if attribute.ref_attr_name else attribute:
            copy.attribute.add().CopyFrom(source)
            copy.attribute[-1].name = attribute.name
    return copy


def _needed(nodes: Sequence[onnx.NodeProto], outputs: set[str]) -> list[onnx.NodeProto]:
    """Leaves out the part of a body that computes outputs which the caller does not take."""
    if any(node.op_type == "If" for node in nodes):  # A branch reads tensors without listing them.
        return list(nodes)
    names, kept = set(outputs), []
    for node in reversed(nodes):
        if names.intersection(node.output):
            names.update(filter(None, node.input))
            kept.append(node)
    return kept[::-1]
