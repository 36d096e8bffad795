"""From a TFLite file to something that can be translated."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from ...core import Shape
from ...core.files import FileError
from ..builder import ModelBuilder
from ..model import ImportFailure, Port, Source
from ..tensors import ModelTensor, Unsupported, demand
from . import storage
from .calls import LOWERINGS, Call, names_of

_OPERATORS = names_of(schema.BuiltinOperator)


def read_tflite(path: Path, data: bytes) -> Source:
    if data[4:8] != b"TFL3":
        raise FileError(path, "it is not a TFLite model: the identifier TFL3 is missing")
    try:
        file = _File(schema.ModelT.InitFromPackedBuf(data, 0), data)
    except (struct.error, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FileError(path, "the TFLite model is truncated or damaged") from error
    try:
        return Source(
            [file.port(name, index) for name, index in file.inputs.items()], list(file.outputs), file.translate
        )
    except Unsupported as error:
        raise ImportFailure([f"the inputs: {error}"]) from error


class _File:
    """A model's first subgraph, which is its entry point."""

    def __init__(self, model: Any, data: bytes) -> None:
        self.model, self.data, graph = model, data, model.subgraphs[0]
        self.entries, self.operators = graph.tensors, graph.operators or []
        self.inputs, self.outputs = self._by_name(graph.inputs), self._by_name(graph.outputs)
        self.op_names = [_op_name(model.operatorCodes[operator.opcodeIndex]) for operator in self.operators]
        if not self.outputs or any(buffer.offset + buffer.size > len(data) for buffer in model.buffers):
            raise ValueError("outputs or weights are missing")

    def _by_name(self, indices: Sequence[int] | None) -> dict[str, int]:
        named: dict[str, int] = {}
        for index in _listed(indices):
            name = storage.name_of(self.entries[index])
            named[name if name and named.get(name, index) == index else f"{name}#{index}"] = index
        return named

    def port(self, name: str, index: int) -> Port:
        tensor, signature = storage.declared(self.entries[index]), _listed(self.entries[index].shapeSignature)
        dims = tuple(
            f"{name}:{axis}" if signature[axis : axis + 1] == [-1] else size for axis, size in enumerate(tensor.shape)
        )
        return Port(name, tensor.dtype, dims, tensor.shape)

    def translate(self, b: ModelBuilder, shapes: Mapping[str, Shape]) -> None:
        tensors: dict[int, ModelTensor | None] = {}
        as_declared = True
        for name, index in self.inputs.items():
            tensor = storage.declared(self.entries[index])
            tensors[index] = b.input(name, shapes[name], tensor.dtype, tensor.quantization)
            as_declared &= shapes[name] == tensor.shape
        for number, (op, operator) in enumerate(zip(self.op_names, self.operators, strict=True)):
            outputs = _listed(operator.outputs)
            with b.translating(f"{op} (operator {number})"):
                try:
                    results = self._lower(b, op, operator, tensors)
                finally:
                    tensors |= dict.fromkeys(outputs)
                for index, result in zip(outputs, results, strict=False):
                    tensor = storage.declared(self.entries[index])
                    demand(result.dtype == tensor.dtype, f"it gives {result.dtype}, but the file says {tensor.dtype}")
                    demand(
                        result.shape == tensor.shape or not tensor.shape or not as_declared,
                        f"it gives the shape {list(result.shape)}, but the file says {list(tensor.shape)}",
                    )
                    tensors[index] = b.call(result, tensor.name)
        for name, index in self.outputs.items():
            with b.translating(f"output {name!r}"):
                if output := self._tensor(b, index, tensors):
                    b.output(name, output)

    def _lower(
        self, b: ModelBuilder, op: str, operator: Any, tensors: dict[int, ModelTensor | None]
    ) -> Sequence[ModelTensor]:
        demand(op in LOWERINGS, "XNNPACK has no node for it")
        indices = _listed(operator.inputs)
        inputs = [self._tensor(b, index, tensors) if index >= 0 else None for index in indices]
        if any(index >= 0 and not tensor for index, tensor in zip(indices, inputs, strict=True)):
            return []
        declared = [storage.declared(self.entries[index]) for index in _listed(operator.outputs)]
        options = operator.builtinOptions if operator.customOptions is None else bytes(operator.customOptions)
        results = LOWERINGS[op](Call(b, op, inputs, declared, options))
        results = [results] if isinstance(results, ModelTensor) else results
        demand(len(results) == len(declared), f"it has {len(declared)} outputs, not {len(results)}")
        return results

    def _tensor(self, b: ModelBuilder, index: int, tensors: dict[int, ModelTensor | None]) -> ModelTensor | None:
        """A refused operator's output gets a stand-in if XNNPACK has its type, so later ones can be checked."""
        entry = self.entries[index]
        if index not in tensors:
            demand(not entry.isVariable, f"the tensor {storage.name_of(entry)!r} is a variable")
            recipe = storage.stored(entry, self.model.buffers[entry.buffer], self.data)
            demand(recipe, f"no earlier operator computes {storage.name_of(entry)!r}")
            tensors[index] = replace(storage.declared(entry), recipe=recipe)
        if tensors[index] is None and entry.shape is not None and len(entry.shape):
            return b.stand_in(storage.declared(entry))
        return tensors[index]


def _listed(numbers: Sequence[int] | None) -> list[int]:
    return [] if numbers is None else [int(number) for number in numbers]


def _op_name(code: Any) -> str:
    # Older files have only the second field.
    number = max(code.builtinCode, code.deprecatedBuiltinCode)
    if number == schema.BuiltinOperator.CUSTOM:
        return str(code.customCode.decode(errors="replace"))
    return _OPERATORS.get(number, f"builtin {number}")
