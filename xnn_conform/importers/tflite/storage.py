"""The tensors of a TFLite file: types, quantization, and dense or sparse elements."""

import math
import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...core import Array, Datatype, Shape
from ...core.limits import TENSOR_BYTES
from ..tensors import ModelTensor, Recipe, Unsupported, ValueType, demand, plain_encoding
from .calls import names_of

_TYPES = names_of(schema.TensorType)
_PLAIN_TYPES = ("FLOAT16", "FLOAT32", "FLOAT64", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "BOOL")
_DTYPES = {name: np.dtype(name.lower()) for name in (*_PLAIN_TYPES, "UINT64", "COMPLEX64")}
_DTYPES["BFLOAT16"] = np.dtype(ml_dtypes.bfloat16)
#: Constants of these types are unpacked to int8.
_PACKED_BITS = {"INT4": 4, "INT2": 2}
_OPERATORS = names_of(schema.BuiltinOperator)


def name_of(entry: Any) -> str:
    return str((entry.name or b"").decode(errors="replace"))


def listed(numbers: Sequence[int] | None) -> list[int]:
    return [] if numbers is None else [int(number) for number in numbers]


def declared(entry: Any, *, is_constant: bool = False) -> ModelTensor:
    """Reads a tensor's shape, type and quantization, without its elements."""
    kind, name, shape = _TYPES.get(entry.type, str(entry.type)), name_of(entry), tuple(listed(entry.shape))
    demand(kind in _DTYPES or (is_constant and kind in _PACKED_BITS), f"the tensor {name!r} has the type {kind}")
    demand(min(shape, default=0) >= 0, f"the tensor {name!r} has the shape {list(shape)}")
    is_custom = entry.quantization and entry.quantization.details and not is_constant
    demand(not is_custom, f"the tensor {name!r} has a custom or blockwise quantization")
    dtype = _DTYPES.get(kind, np.dtype(np.int8))
    encoding = _quantization(entry, dtype)
    return ModelTensor(
        shape, dtype, quantization=encoding and replace(encoding, bits=_PACKED_BITS.get(kind, 8)), name=name
    )


def _quantization(entry: Any, dtype: np.dtype[Any]) -> ValueType | None:
    given = entry.quantization
    if not given or given.scale is None or not len(given.scale) or dtype not in (np.int8, np.uint8, np.int32):
        return None
    zero_points = np.zeros(1, int) if given.zeroPoint is None or not len(given.zeroPoint) else given.zeroPoint
    if len(given.scale) == 1:
        datatype = Datatype.qint32 if dtype == np.int32 else plain_encoding(dtype).datatype
        return ValueType(datatype, float(given.scale[0]), int(zero_points[0]))
    demand(dtype != np.uint8 and not zero_points.any(), f"the channels of {name_of(entry)!r} have zero points")
    datatype = Datatype.qcint32 if dtype == np.int32 else Datatype.qcint8
    return ValueType(datatype, tuple(given.scale.tolist()), channel_dim=given.quantizedDimension)


class TfliteFile:
    """A parsed file. One that is damaged raises ValueError."""

    def __init__(self, data: bytes) -> None:
        try:
            model = schema.ModelT.InitFromPackedBuf(data, 0)
        except (struct.error, AttributeError, TypeError) as error:  # The generated parser checks nothing itself.
            raise ValueError("an offset is wrong") from error
        self.model, self.content = model, data
        if not model.subgraphs or model.buffers is None:
            raise ValueError("the subgraphs or the buffers are missing")
        for graph in model.subgraphs:
            graph.tensors, graph.operators = graph.tensors or [], graph.operators or []
        if any(buffer.offset + buffer.size > len(data) for buffer in model.buffers):
            raise ValueError("weights are missing")
        self._op_names = list(map(_op_name, model.operatorCodes or []))
        operators = [operator for graph in model.subgraphs for operator in graph.operators]
        if any(operator.opcodeIndex >= len(self._op_names) for operator in operators):
            raise ValueError("an operator is missing")

    def op_name(self, operator: Any) -> str:
        return self._op_names[int(operator.opcodeIndex)]

    def is_custom(self, operator: Any) -> bool:
        return bool(self.model.operatorCodes[operator.opcodeIndex].customCode)

    def data_of(self, entry: Any) -> Array:
        """Finds a tensor's bytes, which lie inside the flatbuffer, or after it in a large file."""
        buffer = self.model.buffers[entry.buffer]
        if buffer.offset > 1:
            return np.frombuffer(self.content, np.uint8, buffer.size, buffer.offset)
        return np.asarray(() if buffer.data is None else buffer.data, np.uint8)

    def has_data(self, entry: Any) -> bool:
        return self.data_of(entry).size > 0

    def constant(self, graph: Any, entry: Any) -> ModelTensor:
        demand(not entry.isVariable, f"the tensor {name_of(entry)!r} is a variable")
        tensor = declared(entry, is_constant=True)
        demand(self.has_data(entry) or not all(tensor.shape), f"no earlier operator computes {tensor.name!r}")
        if entry.quantization and entry.quantization.details:
            tensor = replace(tensor, quantization=self._blocks(graph, entry))
        return replace(tensor, recipe=Recipe(self._elements(entry, tensor)))

    def _elements(self, entry: Any, tensor: ModelTensor) -> Array:
        data = self.data_of(entry)
        if bits := _PACKED_BITS.get(_TYPES[entry.type]):
            # The first code is in the lowest bits. Shifting each to the top and back extends its sign.
            codes = (data[:, None] << np.arange(8 - bits, -1, -bits, dtype=np.uint8)).view(np.int8) >> (8 - bits)
            return np.reshape(codes.ravel()[: math.prod(tensor.shape)], tensor.shape)
        elements = np.frombuffer(data, tensor.dtype)
        if entry.sparsity:
            TENSOR_BYTES.check(math.prod(tensor.shape) * tensor.dtype.itemsize, repr(tensor.name))
            return _densify(elements, tensor.shape, entry.sparsity)
        return elements.reshape(tensor.shape)

    def _blocks(self, graph: Any, entry: Any) -> ValueType:
        """Reads a blockwise quantization. Each `blockSize` codes of a row have a scale, kept in another tensor."""
        blocks, name, shape = entry.quantization.details, name_of(entry), listed(entry.shape)
        demand(isinstance(blocks, schema.BlockwiseQuantizationT), f"the tensor {name!r} has a custom quantization")
        demand(blocks.zeroPoints < 0, f"the blocks of {name!r} have zero points")
        scales = self._elements(graph.tensors[blocks.scales], declared(graph.tensors[blocks.scales]))
        along_rows = len(shape) == 2 and scales.size * blocks.blockSize == math.prod(shape)
        demand(along_rows and shape[1] % blocks.blockSize == 0, f"the blocks of {name!r} do not divide its rows")
        bits = _PACKED_BITS.get(_TYPES[entry.type], 8)
        return ValueType(Datatype.qbint4, tuple(scales.ravel().tolist()), block_size=blocks.blockSize, bits=bits)


def _op_name(code: Any) -> str:
    # Older files have only the second field.
    number = max(code.builtinCode, code.deprecatedBuiltinCode)
    if number == schema.BuiltinOperator.CUSTOM:
        return str((code.customCode or b"").decode(errors="replace"))
    return _OPERATORS.get(number, f"builtin {number}")


def _densify(elements: Array, shape: Shape, sparsity: Any) -> Array:
    """Expands a sparse tensor. Each level of its index is dense or compressed, and the last are within blocks."""
    blocked_axes = listed(sparsity.blockMap)
    places = np.zeros(1, np.int64)  # Of the entries so far, in the dense tensor.
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    levels = dict(zip(listed(sparsity.traversalOrder), sparsity.dimMetadata or (), strict=True))
    for block, axis in enumerate(blocked_axes, len(shape)):
        strides.append(strides[axis])
        strides[axis] *= levels[block].denseSize
    for axis, level in levels.items():
        if level.format == schema.DimensionType.DENSE:
            demand(len(places) * level.denseSize <= math.prod(shape), "its sparse index is larger than the tensor")
            places = np.add.outer(places, np.arange(level.denseSize) * strides[axis]).ravel()
        else:
            segments, indices = (getattr(table, "values", None) for table in (level.arraySegments, level.arrayIndices))
            if segments is None or indices is None or np.diff(segments.astype(np.int64)).sum() != len(indices):
                raise Unsupported("its sparse index is inconsistent")
            places = places.repeat(np.diff(segments.astype(np.int64))) + indices.astype(np.int64) * strides[axis]
    dense = np.zeros(math.prod(shape), elements.dtype)
    dense[places] = elements
    return dense.reshape(shape)
