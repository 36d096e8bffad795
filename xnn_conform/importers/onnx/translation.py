"""Walking an ONNX graph: each node is folded, lowered, expanded into its function body, or left to `prepare`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import defs, helper, numpy_helper

from ..builder import DECLINED, HostNode, ModelBuilder, Origin, Results, reason_for
from ..products import multiply_adds
from ..tensors import ModelTensor, Unsupported, constant, demand
from . import host, patterns, quantized_layers
from .calls import LOWERINGS, OnnxCall, domain_of
from .matching import GraphIndex, Pattern, captured

#: An operand that sets a shape is never larger.
_LONGEST_SETTING = 64
#: For a dimension that the file leaves open, in a result that the host cannot compute.
_STAND_IN_SIZE = 32
#: Models for phones start with this custom operator, and do not declare its result.
_DECODED = {"DecodeImage": ModelTensor((224, 224, 3), np.dtype(np.uint8))}
_DEEPEST_NESTING = 32
#: How ONNX's checker and its inference reject a node.
_REJECTIONS = (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, RuntimeError, ValueError)


def opsets_of(owner: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    return {domain_of(entry.domain): entry.version for entry in owner.opset_import}


@dataclass
class GraphScope:
    """The tensors of a graph, a branch or a function body. One that a refused node left unknown is None."""

    b: ModelBuilder
    opsets: Mapping[str, int]
    functions: Mapping[tuple[str, str, str], onnx.FunctionProto]
    ignore_dropout: bool
    tensors: dict[str, ModelTensor | None]
    depth: int = 0
    #: Whether its nodes spell out one node of the file, and so are expressed or declined together.
    is_expansion: bool = False
    #: The types and shapes that the file declares.
    declarations: dict[str, onnx.TypeProto] = field(default_factory=dict)
    #: Each node's place in its graph, by the name of its first result.
    numbers: dict[str, int] = field(default_factory=dict)

    def run_graph(self, graph: onnx.GraphProto) -> None:
        self.numbers |= {name: number for number, node in enumerate(graph.node) for name in node.output[:1]}
        self.declarations |= {entry.name: entry.type for entry in (*graph.value_info, *graph.output)}
        for initializer in graph.initializer:
            self.tensors[initializer.name] = None
            with self.b.translating(Origin("initializer", f"initializer {initializer.name!r}")):
                array = numpy_helper.to_array(initializer)
                self.tensors[initializer.name] = replace(constant(array), name=initializer.name)
        for sparse in graph.sparse_initializer:
            self.tensors[sparse.values.name] = None
            self.b.problems.append(f"initializer {sparse.values.name!r}: it is sparse")
        self._run_nodes(list(graph.node), {entry.name for entry in graph.output})

    def _run_nodes(self, nodes: Sequence[onnx.NodeProto], exposed: set[str]) -> None:
        # Constants come first, since patterns are known by theirs.
        rest = []
        for node in nodes:
            operands = [self.tensors.get(name) for name in node.input if name]
            if not captured(node) and all(operand and operand.is_constant for operand in operands):
                self._run(node)
            else:
                rest.append(node)
        for step in self._with_patterns(rest, GraphIndex(nodes, self.tensors, exposed)):
            if isinstance(step, Pattern):
                self._run_pattern(step)
            else:
                self._run(step)

    def _with_patterns(self, nodes: Sequence[onnx.NodeProto], graph: GraphIndex) -> Iterable[onnx.NodeProto | Pattern]:
        """Replaces groups of nodes by their patterns. It looks from the last node back, so that the longest wins."""
        matchers = [quantized_layers.statically_quantized, quantized_layers.weights_only]
        matchers += [quantized_layers.dynamically_quantized] if self.b.approximates else []
        matchers += [patterns.gelu, patterns.linear, patterns.log_sum_exp]
        steps: list[onnx.NodeProto | Pattern] = []
        absorbed: set[str] = set()
        for node in reversed(nodes):
            if absorbed.isdisjoint(node.output):
                pattern = next(filter(None, (matcher(graph, node) for matcher in matchers)), None)
                absorbed.update(part.output[0] for part in (pattern.nodes if pattern else ()))
                steps.append(pattern or node)
        return reversed(steps)

    def _run_pattern(self, pattern: Pattern) -> None:
        with nullcontext() if self.is_expansion else self.b.translating(_origin(pattern.main, self.numbers)):
            try:
                with self._checking_on_failure(*pattern.nodes):
                    self._bind(pattern.nodes[-1], [pattern.lower(self._call)])
                return
            except DECLINED as error:
                note = pattern.otherwise and f"{pattern.otherwise}: {reason_for(error)}"
        for node in pattern.nodes:
            self._run(node, note if node is pattern.main else "")

    def _run(self, node: onnx.NodeProto, substitution: str = "") -> None:
        if self.is_expansion:
            try:
                self._bind(node, self._translate(node))
            except Unsupported as error:
                reason = str(error) if self.depth > 1 else f"it expands to {node.op_type}: {error}"
                raise Unsupported(reason) from error
            return
        with self.b.translating(_origin(node, self.numbers)):
            if substitution:
                self.b.substitute(substitution)
            self._bind(node, self.b.attempt(partial(self._translate, node), partial(self._host_node, node)))
            return
        self._bind(node, [declared and self.b.stand_in(declared) for declared in self._inferred(node)])

    def _bind(self, node: onnx.NodeProto, results: Results) -> None:
        for slot, name in enumerate(node.output):
            tensor = results[slot] if slot < len(results) else None
            if name:
                self.tensors[name] = self.b.call(tensor, name) if tensor and not self.is_expansion else tensor

    def _call(self, node: onnx.NodeProto) -> OnnxCall:
        domain = domain_of(node.domain)
        op = f"{domain}.{node.op_type}" if domain else node.op_type
        inputs = [self.tensors.get(name) for name in node.input]
        attributes = {entry.name: _decoded(entry) for entry in node.attribute}
        return OnnxCall(
            self.b, op, inputs, self.opsets.get(domain, 0), list(node.output), attributes, self.ignore_dropout
        )

    def _translate(self, node: onnx.NodeProto) -> Results:
        call, schema = self._call(node), self._schema(node)
        op, is_standard = call.op, bool(schema) and not domain_of(node.domain)
        function = self.functions.get((node.domain, node.op_type, node.overload))
        demand(schema or function or op in LOWERINGS, f"{op} is not an operator that this importer knows")
        for name in node.input:
            demand(not name or name in self.tensors, f"no earlier node computes its input {name!r}")
        if any(name and not tensor for name, tensor in zip(node.input, call.inputs, strict=True)):
            demand(function or op in LOWERINGS or op == "If" or _has_body(schema), "XNNPACK has no node for it")
            demand(not self.b.partitions, "an operand of it is unknown")
            return []
        if function:
            defaults = {entry.name: entry for entry in function.attribute_proto}
            return self._expand(function, node, call, defaults, as_one=not self.b.partitions)
        if op == "If":
            return self._branch(call)
        if is_standard and op not in ("Shape", "Size") and host.can_fold(call):
            if host.has_reference(node, call.opset):
                return host.evaluate(node, self.opsets, call)
            return [result and self.b.folded(result, call.operands) for result in self._lower(node, call, schema)]
        if self.b.partitions:
            return self._lower(node, call, schema)
        pinned = set(self.b.pinned)
        try:
            results = self._lower(node, call, schema)
        except Unsupported:
            if not is_standard or not host.can_prepare(call):
                raise
            self.b.pinned = pinned
            return host.evaluate(node, self.opsets, call)
        if is_standard and all(tensor.recipe and not tensor.is_float for tensor in call.operands):
            return self._with_recipes(node, call, results)
        return results

    def _host_node(self, node: onnx.NodeProto) -> HostNode:
        names = [*filter(None, node.input), *(name for name in captured(node) if name in self.tensors)]
        operands = [self.tensors.get(name) for name in names]
        declared = [
            inferred
            or _described(self.declarations.get(name, onnx.TypeProto()), _STAND_IN_SIZE)
            or _DECODED.get(node.op_type)
            for name, inferred in zip(node.output, self._inferred(node), strict=True)
        ]
        run = host.OnnxHostOperator(node, names, self.opsets, list(self.functions.values()))
        return HostNode(operands, run, declared, partial(multiply_adds, node.op_type, operands, channel_axis=1))

    def _lower(self, node: onnx.NodeProto, call: OnnxCall, schema: defs.OpSchema | None) -> Results:
        defaults = {
            name: entry.default_value
            for name, entry in (schema.attributes if schema else {}).items()
            if entry.default_value.type
        }
        if call.op not in LOWERINGS:
            assert schema
            return self._expand(self._body(schema, node, call), node, call, defaults, as_one=True)
        with self._checking_on_failure(node):
            lowered = LOWERINGS[call.op](call)
        results = [lowered] if isinstance(lowered, ModelTensor) else lowered
        for name, given in call.attributes.items():
            is_default = name in defaults and given == _decoded(defaults[name])
            demand(name in call.read or is_default, f"its attribute {name} has no counterpart in XNNPACK")
        for slot, name in enumerate(node.output):
            demand(not name or (slot < len(results) and results[slot]), f"its output {slot} cannot be computed")
        return results

    def _with_recipes(self, node: onnx.NodeProto, call: OnnxCall, results: Results) -> Results:
        """Gives int32 results a recipe too. They may turn out to index a table, and then `prepare` computes them."""
        if not any(result and result.dtype == np.int32 and not result.recipe for result in results):
            return results
        twins = host.evaluate(node, self.opsets, call)
        pairs = zip(results, twins, strict=False)
        return [replace(result, recipe=twin.recipe) if result and twin else result for result, twin in pairs]

    def _schema(self, node: onnx.NodeProto) -> defs.OpSchema | None:
        domain = domain_of(node.domain)
        try:
            return defs.get_schema(node.op_type, self.opsets.get(domain, 0), domain)
        except defs.SchemaError:
            return None

    def _body(self, schema: defs.OpSchema, node: onnx.NodeProto, call: OnnxCall) -> onnx.FunctionProto:
        """Fetches ONNX's definition of the operator in terms of simpler ones."""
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
        call: OnnxCall,
        defaults: Mapping[str, onnx.AttributeProto],
        *,
        as_one: bool,
    ) -> Results:
        given = {**defaults, **{entry.name: entry for entry in node.attribute}}
        arguments = {name: tensor for name, tensor in zip(function.input, call.inputs, strict=False) if tensor}
        absent = set(function.input) - set(arguments)
        wanted = {name for name, outer in zip(function.output, node.output, strict=False) if outer}
        body = _needed([_instantiate(inner, given, absent) for inner in function.node], wanted)
        scope = self._nested({**self.opsets, **opsets_of(function)}, arguments, as_one=as_one)
        scope._run_nodes(body, wanted)
        return [scope.tensors.get(name) for name in function.output]

    def _branch(self, call: OnnxCall) -> Results:
        graph = call.required("then_branch" if self.b.condition(call[0]) else "else_branch")
        scope = self._nested(self.opsets, self.tensors, as_one=not self.b.partitions)
        scope.run_graph(graph)
        return [scope.tensors[entry.name] for entry in graph.output]

    def _nested(
        self, opsets: Mapping[str, int], tensors: Mapping[str, ModelTensor | None], *, as_one: bool
    ) -> "GraphScope":
        demand(self.depth < _DEEPEST_NESTING, "its functions call each other without end")
        is_expansion = as_one or self.is_expansion
        return replace(self, opsets=opsets, tensors=dict(tensors), depth=self.depth + 1, is_expansion=is_expansion)

    @contextmanager
    def _checking_on_failure(self, *nodes: onnx.NodeProto) -> Iterator[None]:
        """Asks ONNX whether a TypeError is the fault of these nodes. If it finds nothing wrong, the mistake is ours."""
        try:
            yield
        except (AttributeError, TypeError):
            context = onnx.checker.C.CheckerContext()
            context.ir_version, context.opset_imports = onnx.IR_VERSION, dict(self.opsets)
            try:
                for node in filter(self._schema, nodes):
                    onnx.checker.check_node(node, context)
                    self._output_types(node)
            except _REJECTIONS as error:
                raise Unsupported(f"it is malformed: {host.first_line(error)}") from error
            raise

    def _inferred(self, node: onnx.NodeProto) -> Results:
        """Gives each output's type and shape, where ONNX knows them."""
        types = {}
        with suppress(*_REJECTIONS):
            types = self._output_types(node)
        return [_described(types[name], 0) if name in types else None for name in node.output]

    def _output_types(self, node: onnx.NodeProto) -> dict[str, onnx.TypeProto]:
        inputs = {name: tensor for name in node.input if (tensor := self.tensors.get(name))}
        if not (schema := self._schema(node)) or inputs.keys() != set(filter(None, node.input)):
            return {}
        types = {name: _type_of(tensor) for name, tensor in inputs.items()}
        data = {
            name: numpy_helper.from_array(tensor.recipe.sample)
            for name, tensor in inputs.items()
            if tensor.recipe and tensor.is_known and tensor.recipe.sample.size <= _LONGEST_SETTING
        }
        return onnx.shape_inference.infer_node_outputs(schema, node, types, data)


def _origin(node: onnx.NodeProto, numbers: Mapping[str, int]) -> Origin:
    op, result = node.op_type, next(iter(node.output), "")
    unnamed = f"{op} (node {numbers[result]} of its graph)" if result in numbers else f"an unnamed {op}"
    return Origin(op, f"{op} {node.name or result!r}", plain_label="" if node.name else unnamed)


def _described(declaration: onnx.TypeProto, open_size: int) -> ModelTensor | None:
    """Makes a tensor without elements from its declaration. A dimension that is left open gets `open_size`."""
    declared = declaration.tensor_type
    shape = tuple(dim.dim_value or open_size for dim in declared.shape.dim)
    if not declared.elem_type or not declared.HasField("shape") or min(shape, default=1) < 1:
        return None
    dtype = helper.tensor_dtype_to_np_dtype(declared.elem_type)
    return None if dtype.hasobject else ModelTensor(shape, dtype)


def _has_body(schema: Any) -> bool:
    return bool(schema and (schema.has_function or schema.has_context_dependent_function))


def _decoded(attribute: onnx.AttributeProto) -> Any:
    content = helper.get_attribute_value(attribute)
    return content.decode(errors="replace") if isinstance(content, bytes) else content


def _type_of(tensor: ModelTensor) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(tensor.dtype), tensor.shape)


def _instantiate(node: onnx.NodeProto, given: Mapping[str, onnx.AttributeProto], absent: set[str]) -> onnx.NodeProto:
    """Copies a node of a function's body, with the caller's attributes put in and its absent inputs left out."""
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
