"""The tensors of a TFLite file: types, quantization, and dense or sparse elements."""

import math
from typing import Any

import ml_dtypes
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...core import Array, Datatype, Shape
from ...core.limits import TENSOR_BYTES
from ..tensors import Encoding, ModelTensor, Recipe, demand, plain_encoding
from .calls import names_of

_TYPES = names_of(schema.TensorType)
_PLAIN_TYPES = ("FLOAT16", "FLOAT32", "FLOAT64", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "BOOL")
_DTYPES = {name: np.dtype(name.lower()) for name in _PLAIN_TYPES} | {"BFLOAT16": np.dtype(ml_dtypes.bfloat16)}


def name_of(entry: Any) -> str:
    return str((entry.name or b"").decode(errors="replace"))


def declared(entry: Any) -> ModelTensor:
    """A tensor's shape, type and quantization, with no elements."""
    kind = _TYPES.get(entry.type, entry.type)
    demand(kind in _DTYPES, f"the tensor {name_of(entry)!r} has the type {kind}")
    shape = () if entry.shape is None else tuple(map(int, entry.shape))
    demand(min(shape, default=0) >= 0, f"the tensor {name_of(entry)!r} has the shape {list(shape)}")
    return ModelTensor(shape, _DTYPES[kind], quantization=_quantization(entry, _DTYPES[kind]), name=name_of(entry))


def _quantization(entry: Any, dtype: np.dtype[Any]) -> Encoding | None:
    given = entry.quantization
    demand(not given or not given.details, f"the tensor {name_of(entry)!r} has a custom or blockwise quantization")
    if not given or given.scale is None or not len(given.scale) or dtype not in (np.int8, np.uint8, np.int32):
        return None
    zero_points = np.zeros(1, int) if given.zeroPoint is None or not len(given.zeroPoint) else given.zeroPoint
    if len(given.scale) == 1:
        datatype = Datatype.qint32 if dtype == np.int32 else plain_encoding(dtype).datatype
        return Encoding(datatype, float(given.scale[0]), int(zero_points[0]))
    demand(dtype != np.uint8 and not zero_points.any(), f"the channels of {name_of(entry)!r} have zero points")
    datatype = Datatype.qcint32 if dtype == np.int32 else Datatype.qcint8
    return Encoding(datatype, tuple(given.scale.tolist()), channel_dim=given.quantizedDimension)


def stored(entry: Any, buffer: Any, file: bytes) -> Recipe | None:
    """A constant's elements. A buffer lies inside the flatbuffer, or after it in a large file."""
    tensor = declared(entry)
    data = file[buffer.offset : buffer.offset + buffer.size] if buffer.offset > 1 else buffer.data
    if data is None or not len(data):
        return None if all(tensor.shape) else Recipe(np.empty(tensor.shape, tensor.dtype))
    elements = np.frombuffer(data, tensor.dtype)
    if entry.sparsity:
        TENSOR_BYTES.check(math.prod(tensor.shape) * tensor.dtype.itemsize, repr(tensor.name))
        return Recipe(_densify(elements, tensor.shape, entry.sparsity))
    return Recipe(elements.reshape(tensor.shape))


def _densify(elements: Array, shape: Shape, sparsity: Any) -> Array:
    """Walks the levels of the index, each dense or compressed. The last ones are within blocks."""
    blocked_axes = [] if sparsity.blockMap is None else list(sparsity.blockMap)
    places = np.zeros(1, np.int64)  # Of the entries so far, in the dense tensor.
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    levels = dict(zip(sparsity.traversalOrder.tolist(), sparsity.dimMetadata, strict=True))
    for block, axis in enumerate(blocked_axes, len(shape)):
        strides.append(strides[axis])
        strides[axis] *= levels[block].denseSize
    for axis, level in levels.items():
        if level.format == schema.DimensionType.DENSE:
            demand(len(places) * level.denseSize <= math.prod(shape), "its sparse index is larger than the tensor")
            places = np.add.outer(places, np.arange(level.denseSize) * strides[axis]).ravel()
        else:
            counts = np.diff(level.arraySegments.values.astype(np.int64))
            demand(counts.sum() == len(level.arrayIndices.values), "its sparse index is inconsistent")
            places = places.repeat(counts) + level.arrayIndices.values.astype(np.int64) * strides[axis]
    dense = np.zeros(math.prod(shape), elements.dtype)
    dense[places] = elements
    return dense.reshape(shape)
