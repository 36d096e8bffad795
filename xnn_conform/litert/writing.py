"""The bytes of a TFLite file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ..core import Array
from .model import Model, Operator, Tensor
from .names import REDUCTIONS

SIGNATURE = "serving_default"
#: The name of the metadata by which a model allows fp16.
FP16_METADATA = "reduced_precision_support"
#: The tables of options that are not named after their operator.
_OPTIONS = {
    "BATCH_MATMUL": "BatchMatMul",
    "CONV_2D": "Conv2D",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2D",
    **dict.fromkeys(("AVERAGE_POOL_2D", "MAX_POOL_2D"), "Pool2D"),
    **dict.fromkeys(REDUCTIONS, "Reducer"),
}
_ENUMERATIONS = {"padding": schema.Padding, "fusedActivationFunction": schema.ActivationFunctionType}
#: The operators that LiteRT has only from a later version than the first.
_VERSIONS = {"BROADCAST_TO": 2}
_PACKED_BITS = {"INT4": 4, "INT2": 2}
_DATA_ALIGNMENT = 16


def file_of(model: Model) -> bytes:
    file = _File()
    call = [Operator("CALL_ONCE", [], [], {"initSubgraphIndex": 1})] if model.setup else []
    main = file.graph([*call, *model.operators], model.inputs.values(), model.outputs.values())
    signature = signature_of(main, model.inputs, model.outputs)
    root = schema.ModelT(3, file.codes, [main], "Written by xnn-conform", file.buffers, signatureDefs=[signature])
    if model.setup:
        root.subgraphs.append(file.graph(model.setup, [], []))
    if "hint_fp16_inference" in model.flags:
        permission = file.buffer(np.frombuffer(b"fp16accfp16", np.uint8))
        root.metadata = [schema.MetadataT(FP16_METADATA, permission)]
    return bytes_of(root)


def bytes_of(root: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(root.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def signature_of(graph: Any, inputs: Iterable[str], outputs: Iterable[str]) -> Any:
    """Gives the signature that has these names for a subgraph's inputs and outputs."""
    sides = (zip(inputs, graph.inputs, strict=True), zip(outputs, graph.outputs, strict=True))
    return schema.SignatureDefT(*([schema.TensorMapT(*port) for port in side] for side in sides), SIGNATURE)


class AlignedBuffer(schema.BufferT):  # type: ignore[misc]
    """The generated class leaves out the alignment that the schema asks for."""

    def Pack(self, builder: Any) -> Any:
        builder.Prep(_DATA_ALIGNMENT, len(self.data))
        return super().Pack(builder)


class _File:
    """What the subgraphs of a file share."""

    def __init__(self) -> None:
        self.codes: list[Any] = []
        self.buffers: list[Any] = [schema.BufferT()]
        self._code_numbers: dict[str, int] = {}

    def graph(self, operators: Sequence[Operator], inputs: Iterable[Tensor], outputs: Iterable[Tensor]) -> Any:
        inputs, outputs = list(inputs), list(outputs)
        used = [*inputs, *(one for operator in operators for one in (*operator.inputs, *operator.outputs) if one)]
        used += [one.block_scales for one in used if one.block_scales]
        numbers = {tensor: number for number, tensor in enumerate(dict.fromkeys(used))}
        return schema.SubGraphT(
            [self._tensor(tensor, numbers) for tensor in numbers],
            [numbers[tensor] for tensor in inputs],
            [numbers[tensor] for tensor in outputs],
            [self._operator(operator, numbers) for operator in operators],
        )

    def buffer(self, data: Array) -> int:
        self.buffers.append(AlignedBuffer(np.frombuffer(data.tobytes(), np.uint8)))
        return len(self.buffers) - 1

    def _operator(self, operator: Operator, numbers: Mapping[Tensor, int]) -> Any:
        name = operator.name
        if name not in self._code_numbers:
            code, self._code_numbers[name] = getattr(schema.BuiltinOperator, name), len(self.codes)
            self.codes.append(schema.OperatorCodeT(min(code, 127), version=_VERSIONS.get(name, 1), builtinCode=code))
        inputs, outputs = (
            [numbers[one] if one else -1 for one in side] for side in (operator.inputs, operator.outputs)
        )
        entry = schema.OperatorT(self._code_numbers[name], inputs, outputs)
        if operator.options:
            table = f"{_OPTIONS.get(name) or name.title().replace('_', '')}Options"
            options = {
                key: getattr(_ENUMERATIONS[key], given) if key in _ENUMERATIONS else given
                for key, given in operator.options.items()
            }
            entry.builtinOptionsType = getattr(schema.BuiltinOptions, table)
            entry.builtinOptions = getattr(schema, f"{table}T")(**options)
        return entry

    def _tensor(self, tensor: Tensor, numbers: Mapping[Tensor, int]) -> Any:
        type = getattr(schema.TensorType, tensor.type)
        entry = schema.TensorT(list(tensor.shape), type, name=tensor.name or None, hasRank=True)
        if tensor.scales:
            entry.quantization = schema.QuantizationParametersT(
                scale=np.array(tensor.scales, np.float32),
                zeroPoint=np.full(len(tensor.scales), tensor.zero_point, np.int64),
                quantizedDimension=tensor.channel_dim,
            )
        elif blocks := tensor.block_scales:
            entry.quantization = schema.QuantizationParametersT(
                detailsType=schema.QuantizationDetails.BlockwiseQuantization,
                details=schema.BlockwiseQuantizationT(numbers[blocks], -1, tensor.shape[1] // blocks.shape[1]),
            )
        if (data := tensor.data) is not None:
            if tensor.is_sparse:
                data, entry.sparsity = _compressed(data)
            entry.buffer = self.buffer(
                _packed(data, _PACKED_BITS[tensor.type]) if tensor.type in _PACKED_BITS else data
            )
        return entry


def _packed(codes: Array, bits: int) -> Array:
    """Puts several codes into each byte, the first in its lowest bits."""
    shifts = np.arange(0, 8, bits, dtype=np.uint8)
    whole = np.pad(codes.ravel(), (0, -codes.size % len(shifts))).reshape(-1, len(shifts))
    return np.asarray(np.bitwise_or.reduce(whole << shifts, axis=1))


def _compressed(data: Array) -> tuple[Array, Any]:
    """Gives the elements that are not zero, and their index, in which only the last axis is compressed."""
    rows = data.reshape(-1, data.shape[-1])
    is_kept = rows != 0
    is_kept.flat[0] = True  # A tensor with an empty buffer is no constant.
    segments, indices = np.append(0, is_kept.sum(axis=1).cumsum()), np.nonzero(is_kept)[1]
    last = schema.DimensionMetadataT(schema.DimensionType.SPARSE_CSR)
    last.arraySegmentsType = last.arrayIndicesType = schema.SparseIndexVector.Int32Vector
    last.arraySegments, last.arrayIndices = (schema.Int32VectorT(one.astype(np.int32)) for one in (segments, indices))
    levels = [schema.DimensionMetadataT(schema.DimensionType.DENSE, size) for size in data.shape[:-1]]
    return rows[is_kept], schema.SparsityParametersT(list(range(data.ndim)), dimMetadata=[*levels, last])
