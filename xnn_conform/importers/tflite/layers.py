"""TFLite's convolutions, poolings and matrix products."""

import math
import struct
from dataclasses import replace

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...litert.names import CONVOLUTIONS, POOLINGS
from .. import arithmetic, movement, windows
from ..tensors import ModelTensor, bias_encoding, demand
from ..weights import QuantizedWeights, quantize_rows
from ..windows import Pair, Window
from .calls import TfliteCall, lowers

#: MediaPipe's custom operator counts from 1, as LiteRT's C interface does.
_CUSTOM_SAME = 1


def _window(call: TfliteCall, kernel: Pair) -> Window:
    stride = call.option("strideH"), call.option("strideW")
    dilation = call.option("dilationHFactor", 1), call.option("dilationWFactor", 1)
    return Window(kernel, stride, dilation, same=call.option("padding") == schema.Padding.SAME)


def _weights(call: TfliteCall, filter: ModelTensor, channel_axis: int) -> QuantizedWeights:
    """Reads quantized weights, and moves `channel_axis`, which must be the one that has the scales, to the front."""
    encoding, codes = filter.encoding, np.moveaxis(call.b.known(filter, "filter"), channel_axis, 0)
    demand(filter.dtype == np.int8 and not encoding.zero_point, "its weights have a zero point")
    scales = np.array(encoding.scale, np.float32)
    if scales.ndim:
        demand(encoding.channel_dim == channel_axis, "the scales of its weights are not by output channel")
    elif encoding.bits < 8:
        call.b.substitute("the one scale of its weights is repeated for each channel")
    rows = scales.reshape(len(codes), -1) if scales.ndim else np.full((len(codes), 1), scales)
    return QuantizedWeights(codes, rows, encoding.bits, filter.name)


def _operands(
    call: TfliteCall, x: ModelTensor, filter: ModelTensor, bias: ModelTensor | None, channel_axis: int = 0
) -> tuple[ModelTensor, ModelTensor, ModelTensor | None]:
    """Converts a layer's input, filter and bias to the encodings that XNNPACK's layers take."""
    is_hybrid = x.is_float and filter.is_8bit
    if is_hybrid or (filter.is_8bit and filter.encoding.bits < 8):
        weights = _weights(call, filter, channel_axis)
        demand(is_hybrid or not weights.is_blockwise, "XNNPACK has blocks of weights only for inputs of floats")
        filter = call.filters.setdefault((filter, channel_axis), weights.filter(call.b, may_pack=filter.rank == 2))
        if channel_axis:
            filter = movement.transpose(call.b, filter, (1, 2, 3, 0))
            filter = replace(filter, quantization=replace(filter.encoding, channel_dim=channel_axis))
    if is_hybrid:  # LiteRT quantizes the input at each run, as XNNPACK's qdint8 does.
        x = quantize_rows(call.b, x, filter.rank - 1)
    elif x.is_8bit and bias:
        bias = replace(bias, quantization=bias_encoding(x.encoding, filter.encoding))
    return x, filter, bias


@lowers(*CONVOLUTIONS)
def _convolution(call: TfliteCall) -> ModelTensor:
    layer = windows.convolution if call.op == "CONV_2D" else windows.depthwise
    _, height, width, _ = call[1].shape
    operands = _operands(call, call[0], call[1], call.optional(2), 0 if call.op == "CONV_2D" else 3)
    return layer(call.b, *operands, _window(call, (height, width)), **call.result)


def _deconvolve(call: TfliteCall, x: ModelTensor, bias: ModelTensor | None, window: Window, sizes: Pair) -> ModelTensor:
    """Adds a deconvolution, padded like the convolution that would turn an image of `sizes` back into `x`."""
    full = (np.array(x.shape[1:3]) - 1) * window.stride + window.span
    totals = np.maximum(full - sizes, 0)
    (top, left), (bottom, right) = (totals // 2).tolist(), (totals - totals // 2).tolist()
    demand(window.same or not totals.any(), f"its output of {list(sizes)} is too small for VALID padding")
    rows, columns = np.maximum(sizes - full, 0).tolist()
    window = replace(window, before=(top, left), after=(bottom, right), same=False)
    return windows.deconvolution(call.b, *_operands(call, x, call[1], bias), window, (rows, columns), **call.result)


@lowers("TRANSPOSE_CONV")
def _deconvolution(call: TfliteCall) -> ModelTensor:
    (_, rows, columns, _), (_, height, width, _) = call.integers(0, "output shape"), call[1].shape
    return _deconvolve(call, call[2], call.optional(3), _window(call, (height, width)), (rows, columns))


@lowers("Convolution2DTransposeBias")
def _mediapipe_deconvolution(call: TfliteCall) -> ModelTensor:
    demand(isinstance(call.options, bytes) and len(call.options) >= 12, "its options are not three integers")
    padding, stride_width, stride_height = struct.unpack_from("<3i", call.options)
    x, (_, height, width, _) = call[0], call[1].shape
    window = Window((height, width), (stride_height, stride_width), same=padding == _CUSTOM_SAME)
    sizes = np.array(x.shape[1:3])
    full = (sizes - 1) * window.stride + window.kernel
    # Its SAME padding is that of a convolution over the input, not over the output.
    cropped = np.maximum(window.kernel - (sizes - 1) % window.stride - 1, 0) * window.same
    rows, columns = (full - cropped).tolist()
    return _deconvolve(call, x, call[2], window, (rows, columns))


@lowers(*POOLINGS)
def _pooling(call: TfliteCall) -> ModelTensor:
    layer = windows.max_pooling if call.op == "MAX_POOL_2D" else windows.average_pooling
    window = _window(call, (call.option("filterHeight"), call.option("filterWidth")))
    return layer(call.b, call[0], window, **call.result)


@lowers("FULLY_CONNECTED")
def _fully_connected(call: TfliteCall) -> ModelTensor:
    demand(not call.option("weightsFormat"), "its weights are shuffled")
    x = call[0] if call.option("keepNumDims") else movement.reshape(call.b, call[0], (-1, call[1].shape[1]))
    return call.b.node("fully_connected", *_operands(call, x, call[1], call.optional(2)), **call.result)


@lowers("BATCH_MATMUL")
def _batch_matmul(call: TfliteCall) -> ModelTensor:
    b, right = call.b, call[1]
    left = movement.swap_axes(b, call[0], -1, -2) if call.option("adjX") else call[0]
    if right.is_8bit and right.is_constant and (left.is_float or right.encoding.datatype.has_many_scales):
        return _product_with_weights(call, left, right.rank - (2 if call.option("adjY") else 1))
    demand(left.dtype == right.dtype, f"it multiplies {left.dtype} by {right.dtype}")
    right = movement.swap_axes(b, right, -1, -2) if call.option("adjY") else right
    return arithmetic.matmul(b, left, right, call.encoding)


def _product_with_weights(call: TfliteCall, left: ModelTensor, channel_axis: int) -> ModelTensor:
    b, weights = call.b, _weights(call, call[1], channel_axis)
    filter = weights.filter(b, may_pack=call[1].rank == 2)
    rows = quantize_rows(b, left) if left.is_float else left
    if filter.rank == 2:
        return b.node("fully_connected", rows, filter, encoding=call.encoding)
    # XNNPACK has a scale for each column of each matrix, where the file has them for one matrix.
    matrices = movement.transpose(b, filter, (*range(1, filter.rank), 0))
    scales = np.tile(filter.encoding.scale or 1, math.prod(matrices.shape[:-2]))
    encoding = replace(filter.encoding, scale=tuple(scales.tolist()), channel_dim=filter.rank - 1)
    return b.node("batch_matrix_multiply", rows, replace(matrices, quantization=encoding), encoding=call.encoding)
