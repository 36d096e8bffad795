"""Walking a TFLite subgraph: each operator is lowered, inlined, or left to the host."""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...core import Shape
from ...litert.names import ON_CODES
from ..builder import DECLINED, HostNode, ModelBuilder, Origin, Results, reason_for
from ..integers import recode
from ..products import multiply_adds
from ..tensors import ModelTensor, Unsupported, constant, demand
from .calls import LOWERINGS, TfliteCall
from .cutting import Cut
from .delegate_forms import DELEGATE_FORMS, KEEP_FP16
from .host import OwnKernels
from .storage import TfliteFile, declared, listed, name_of

_DEEPEST_NESTING = 32
#: The operators that mean nothing without their table of options.
_OPTIONS = {"CALL_ONCE": schema.CallOnceOptionsT, "VAR_HANDLE": schema.VarHandleOptionsT}
_OPTIONS["STABLEHLO_COMPOSITE"] = schema.StableHLOCompositeOptionsT


def translate(
    cut: Cut,
    inputs: Mapping[str, int],
    outputs: Mapping[str, int],
    b: ModelBuilder,
    shapes: Mapping[str, Shape],
    *,
    delegated: Container[int] | None = None,
) -> None:
    """Translates the operators of a cut. Given those that LiteRT has `delegated`, it does so as the delegate does."""
    ports = {name: declared(cut.graph.tensors[index]) for name, index in inputs.items()}
    is_whole = len(cut.numbers) == len(cut.graph.operators)
    as_declared = is_whole and all(shapes[name] == port.shape for name, port in ports.items())
    walk = _Walk(b, cut.file, cut.graph, as_declared, delegated)
    for name, port in ports.items():
        walk.tensors[inputs[name]] = b.input(name, shapes[name], port.dtype, port.quantization)
    walk.run(cut.numbers)
    for name, tensor in walk.assigned.items():
        with b.translating(Origin("ASSIGN_VARIABLE", f"the variable {name!r}")):
            b.write_variable(name, tensor)
    for name, index in outputs.items():
        with b.translating(Origin("output", f"output {name!r}")):
            if output := walk.tensor(index):
                b.output(name, output)


def origin_of(file: TfliteFile, operator: Any, *numbers: int) -> Origin:
    """Names an operator by its number, after those of the operators that call its subgraph."""
    return Origin(op := file.op_name(operator), f"{op} (operator {'.'.join(map(str, numbers))})")


@dataclass
class _Walk:
    b: ModelBuilder
    file: TfliteFile
    graph: Any
    #: Whether the inputs have the shapes that the file declares, so that the other tensors must too.
    as_declared: bool
    #: The operators that LiteRT's delegate takes, if it has been asked.
    delegated: Container[int] | None
    #: For a subgraph that an operator calls, the way to it.
    callers: tuple[int, ...] = ()
    #: By index. One that a refused operator left unknown is None.
    tensors: dict[int, ModelTensor | None] = field(default_factory=dict)
    #: For each constant that the file has in fp16 and widens, that in fp16.
    halves: dict[int, ModelTensor] = field(default_factory=dict)
    filters: dict[tuple[ModelTensor, int], ModelTensor] = field(default_factory=dict)
    #: The variable that each handle stands for.
    handles: dict[int, str] = field(default_factory=dict)
    #: What each variable holds before the first invoke, when this one starts, and after its last assignment.
    initial: dict[str, ModelTensor] = field(default_factory=dict)
    held: dict[str, ModelTensor] = field(default_factory=dict)
    assigned: dict[str, ModelTensor] = field(default_factory=dict)

    def run(self, numbers: Iterable[int] | None = None) -> None:
        for number in range(len(self.graph.operators)) if numbers is None else numbers:
            operator = self.graph.operators[number]
            origin = origin_of(self.file, operator, *self.callers, number)
            op, outputs = origin.op, listed(operator.outputs)
            origin.is_kept = self.delegated is not None and not self.callers and number not in self.delegated
            with self.b.translating(origin):
                try:
                    results = self.b.attempt(
                        partial(self._translate, op, operator, number), partial(self._host_node, op, number)
                    )
                finally:
                    self.tensors |= dict.fromkeys(outputs)
                for index, result in zip(outputs, results, strict=False):
                    self.tensors[index] = result and self.b.call(result, name_of(self.graph.tensors[index]))

    def tensor(self, index: int) -> ModelTensor | None:
        """Looks a tensor up. A refused operator's output gets a stand-in, so that later operators can be checked."""
        entry = self.graph.tensors[index]
        if index not in self.tensors:
            self.tensors[index] = self.file.constant(self.graph, entry)
        if self.tensors[index] is None and listed(entry.shape) and not self.b.partitions:
            return self.b.stand_in(declared(entry))
        return self.tensors[index]

    def _translate(self, op: str, operator: Any, number: int) -> Results:
        if op in _OPTIONS:
            tables = operator.builtinOptions, operator.builtinOptions2
            demand(any(isinstance(table, _OPTIONS[op]) for table in tables), "its options are missing")
        if op in ("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"):
            return self._access_variable(op, operator)
        if op == "CALL_ONCE":
            setup = replace(self._callee(operator.builtinOptions.initSubgraphIndex, number), assigned=self.initial)
            setup.run()
            return []
        demand(op in LOWERINGS or op == "STABLEHLO_COMPOSITE", "XNNPACK has no node for it")
        indices = listed(operator.inputs)
        inputs = [self.tensor(index) if index >= 0 else None for index in indices]
        if any(index >= 0 and not tensor for index, tensor in zip(indices, inputs, strict=True)):
            demand(not self.b.partitions, "an operand of it is unknown")
            return []
        if op == "STABLEHLO_COMPOSITE":
            return self._inline(operator.builtinOptions2, inputs, number)
        outputs = [declared(self.graph.tensors[index]) for index in listed(operator.outputs)]
        if op in ON_CODES:
            encodings = {tensor.encoding for tensor in (*inputs, *outputs) if tensor and tensor.is_8bit}
            demand(len(encodings) < 2, "it works on the stored codes, but its tensors differ in scale or zero point")
        options = operator.builtinOptions if operator.customOptions is None else bytes(operator.customOptions)
        if op == "DEQUANTIZE" and inputs[0] and inputs[0].is_constant and inputs[0].dtype == np.float16:
            self.halves[operator.outputs[0]] = inputs[0]
        lowered = self._lowered(TfliteCall(self.b, op, inputs, outputs, options, self.filters), indices)
        results = [lowered] if isinstance(lowered, ModelTensor) else lowered
        demand(len(results) == len(outputs), f"it has {len(outputs)} outputs, not {len(results)}")
        if self.b.partitions and all(tensor.is_known for tensor in inputs if tensor):
            demand(all(result.recipe for result in results), "it is computed ahead")
        return [self._as_declared(result, output) for result, output in zip(results, outputs, strict=True)]

    def _lowered(self, call: TfliteCall, indices: Sequence[int]) -> ModelTensor | Sequence[ModelTensor]:
        """Tries the delegate's form first, if that is asked for."""
        is_computed = any(tensor and not tensor.is_known for tensor in call.inputs)
        if self.delegated is not None and not self.b.origin.is_kept and is_computed:
            weights = [self.halves.get(index, tensor) for index, tensor in zip(indices, call.inputs, strict=True)][1:]
            handed = replace(call, inputs=[call.inputs[0], *weights]) if call.op in KEEP_FP16 else call
            if call.op in DELEGATE_FORMS or list(handed.inputs) != call.inputs:
                try:
                    return DELEGATE_FORMS.get(call.op, LOWERINGS[call.op])(handed)
                except DECLINED as error:
                    self.b.substitute(f"it is not tested as the delegate hands it over, since {reason_for(error)}")
        return LOWERINGS[call.op](call)

    def _as_declared(self, result: ModelTensor, output: ModelTensor) -> ModelTensor:
        demand(result.dtype == output.dtype, f"it gives {result.dtype}, but the file says {output.dtype}")
        demand(
            result.shape == output.shape or not output.shape or not self.as_declared,
            f"it gives the shape {list(result.shape)}, but the file says {list(output.shape)}",
        )
        if not result.is_8bit or result.encoding == output.encoding:
            return result
        # The operator copies codes, which then stand for other numbers.
        demand(result.recipe or not self.b.partitions, "its output has another scale or zero point than its input")
        return recode(self.b, result, output.encoding)

    def _inline(self, options: Any, inputs: Results, number: int) -> Results:
        """Translates the subgraph of plain operators that defines a composite."""
        callee = self._callee(options.decompositionSubgraphIndex, number)
        callee.tensors |= zip(listed(callee.graph.inputs), inputs, strict=True)
        known = len(self.b.subgraph.nodes)
        callee.run()
        for origin in {self.b.origins[node] for node in self.b.subgraph.nodes[known:]}:
            origin.substitutions.append(f"it is part of the composite {name_of(options)}, which is tested as its parts")
        return [callee.tensor(index) for index in listed(callee.graph.outputs)]

    def _callee(self, index: int, number: int) -> "_Walk":
        demand(len(self.callers) < _DEEPEST_NESTING, "its subgraphs call each other without end")
        graph = self.file.model.subgraphs[index]
        return replace(self, graph=graph, callers=(*self.callers, number), tensors={}, halves={}, handles={})

    def _access_variable(self, op: str, operator: Any) -> Results:
        inputs, outputs = listed(operator.inputs), listed(operator.outputs)
        if op == "VAR_HANDLE":
            parts = (operator.builtinOptions.container, operator.builtinOptions.sharedName)
            self.handles[outputs[0]] = b"/".join(filter(None, parts)).decode(errors="replace")
            return []
        demand(inputs[0] in self.handles, "its variable is not known ahead")
        name = self.handles[inputs[0]]
        # The delegate gives XNNPACK a variable as one value, and copies from and to that.
        in_place = self.delegated is not None and self.b.partitions and not self.b.origin.is_kept and not self.callers
        if op == "ASSIGN_VARIABLE":
            if tensor := self.tensor(inputs[1]):
                self.assigned[name] = self.b.stored_in(name, tensor) if in_place and name in self.held else tensor
            return []
        output = declared(self.graph.tensors[outputs[0]])
        if name not in self.assigned and name not in self.held:
            initial = self.initial.get(name) or constant(np.zeros(output.shape, output.dtype))
            self.held[name] = self.b.read_variable(name, replace(initial, quantization=output.quantization))
        content = self._as_declared(self.assigned.get(name) or self.held[name], output)
        if in_place and name in self.held:
            return [self.b.loaded_from(name, content)]
        if self.b.partitions:
            self.b.substitute("the variable is tested as an input and a separate output")
        return [content]

    def _host_node(self, op: str, number: int) -> HostNode:
        operator = self.graph.operators[number]
        indices = [index for index in dict.fromkeys(listed(operator.inputs)) if index >= 0]
        fed = [
            index for index in indices if index in self.tensors and not self.file.has_data(self.graph.tensors[index])
        ]
        outputs = [self._declared(index) for index in listed(operator.outputs)]
        operands = [self.tensors.get(index) or self._declared(index) for index in indices]
        return HostNode(
            [self.tensors[index] for index in fed],
            OwnKernels(Cut(self.file, self.graph, [number], fed, listed(operator.outputs))),
            outputs,
            partial(multiply_adds, op, operands, channel_axis=-1),
        )

    def _declared(self, index: int) -> ModelTensor | None:
        with suppress(Unsupported):
            return declared(self.graph.tensors[index], is_constant=self.file.has_data(self.graph.tensors[index]))
        return None
