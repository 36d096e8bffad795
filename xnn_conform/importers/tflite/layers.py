"""TFLite's convolutions, poolings and matrix products."""

import struct
from dataclasses import replace

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...core import Datatype
from .. import arithmetic, movement, windows
from ..tensors import Encoding, ModelTensor, bias_encoding, demand
from ..windows import Pair, Window
from .calls import Call, lowers

#: MediaPipe's custom operator counts from 1, as LiteRT's C interface does.
_CUSTOM_SAME = 1


def _window(call: Call, kernel: Pair) -> Window:
    stride = call.option("strideH"), call.option("strideW")
    dilation = call.option("dilationHFactor", 1), call.option("dilationWFactor", 1)
    return Window(kernel, stride, dilation, same=call.option("padding") == schema.Padding.SAME)


def _operands(
    call: Call, x: ModelTensor, filter: ModelTensor, bias: ModelTensor | None
) -> tuple[ModelTensor, ModelTensor, ModelTensor | None]:
    """Gives the three the encodings that XNNPACK's layers take."""
    if x.is_8bit and bias:
        bias = replace(bias, quantization=bias_encoding(x.encoding, filter.encoding))
    if x.is_float and filter.is_8bit:
        # LiteRT quantizes the input at each run, as XNNPACK's qdint8 does.
        demand(call.op in ("CONV_2D", "FULLY_CONNECTED"), "XNNPACK has no such layer of floats with int8 weights")
        demand(filter.dtype == np.int8 and not filter.encoding.zero_point, "its weights have a zero point")
        scales = np.broadcast_to(filter.encoding.scale or 1, filter.shape[:1])
        filter = replace(filter, quantization=Encoding(Datatype.qcint8, tuple(scales.tolist())))
        x = call.b.node("convert", x, encoding=Encoding(Datatype.qdint8, num_nonbatch_dims=filter.rank - 1))
    return x, filter, bias


@lowers("CONV_2D", "DEPTHWISE_CONV_2D")
def _convolution(call: Call) -> ModelTensor:
    layer = windows.convolution if call.op == "CONV_2D" else windows.depthwise
    _, height, width, _ = call[1].shape
    operands = _operands(call, call[0], call[1], call.optional(2))
    return layer(call.b, *operands, _window(call, (height, width)), **call.result)


def _deconvolve(call: Call, x: ModelTensor, bias: ModelTensor | None, window: Window, sizes: Pair) -> ModelTensor:
    """The padding is that of the convolution which would turn an image of `sizes` back into `x`."""
    full = (np.array(x.shape[1:3]) - 1) * window.stride + window.span
    totals = np.maximum(full - sizes, 0)
    (top, left), (bottom, right) = (totals // 2).tolist(), (totals - totals // 2).tolist()
    demand(window.same or not totals.any(), f"its output of {list(sizes)} is too small for VALID padding")
    rows, columns = np.maximum(sizes - full, 0).tolist()
    window = replace(window, before=(top, left), after=(bottom, right), same=False)
    return windows.deconvolution(call.b, *_operands(call, x, call[1], bias), window, (rows, columns), **call.result)


@lowers("TRANSPOSE_CONV")
def _deconvolution(call: Call) -> ModelTensor:
    (_, rows, columns, _), (_, height, width, _) = call.integers(0, "output shape"), call[1].shape
    return _deconvolve(call, call[2], call.optional(3), _window(call, (height, width)), (rows, columns))


@lowers("Convolution2DTransposeBias")
def _mediapipe_deconvolution(call: Call) -> ModelTensor:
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


@lowers("MAX_POOL_2D", "AVERAGE_POOL_2D")
def _pooling(call: Call) -> ModelTensor:
    layer = windows.max_pooling if call.op == "MAX_POOL_2D" else windows.average_pooling
    window = _window(call, (call.option("filterHeight"), call.option("filterWidth")))
    return layer(call.b, call[0], window, **call.result)


@lowers("FULLY_CONNECTED")
def _fully_connected(call: Call) -> ModelTensor:
    demand(not call.option("weightsFormat"), "its weights are shuffled")
    x = call[0] if call.option("keepNumDims") else movement.reshape(call.b, call[0], (-1, call[1].shape[1]))
    return call.b.node("fully_connected", *_operands(call, x, call[1], call.optional(2)), **call.result)


@lowers("BATCH_MATMUL")
def _batch_matmul(call: Call) -> ModelTensor:
    demand(call[0].dtype == call[1].dtype, f"it multiplies {call[0].dtype} by {call[1].dtype}")
    demand(not call[1].encoding.datatype.has_many_scales, "its right operand has a scale for each channel")
    left = movement.swap_axes(call.b, call[0], -1, -2) if call.option("adjX") else call[0]
    right = movement.swap_axes(call.b, call[1], -1, -2) if call.option("adjY") else call[1]
    return arithmetic.matmul(call.b, left, right, call.encoding)
