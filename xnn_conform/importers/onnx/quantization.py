"""ONNX's quantized operators. The file gives scales to nodes, where XNNPACK gives them to values."""

from dataclasses import replace
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from ...core import Datatype
from .. import arithmetic, movement
from ..arithmetic import binary, convert, unary
from ..builder import ModelBuilder
from ..integers import FP32, INT32, cast, codes, recode
from ..tensors import ModelTensor, ValueType, bias_encoding, computed, constant, demand, plain_encoding
from .calls import OnnxCall, lowers
from .convolution import convolve, fixed


def encoding_of(call: OnnxCall, scale: ModelTensor, zero_point: ModelTensor | None, dtype: np.dtype[Any]) -> ValueType:
    """Reads a quantization per tensor, or per channel of the first axis, which XNNPACK has only for int8 about 0."""
    scales = call.b.known(scale, "scale").astype(np.float32).ravel()
    zeros = call.b.known(zero_point, "zero point").ravel() if zero_point else np.zeros(1, dtype)
    demand(dtype in (np.int8, np.uint8), f"XNNPACK has no quantized {dtype}")
    if scales.size == zeros.size == 1:
        return ValueType(plain_encoding(dtype).datatype, float(scales[0]), int(zeros[0]))
    demand(dtype == np.int8 and not zeros.any(), "XNNPACK has a scale for each channel only for int8 about 0")
    return ValueType(Datatype.qcint8, tuple(scales.tolist()))


def quantized_dtype(quantizer: OnnxCall) -> np.dtype[Any]:
    declared = helper.tensor_dtype_to_np_dtype(quantizer.get("output_dtype") or TensorProto.UINT8)
    zero_point = quantizer.optional(2)
    return zero_point.dtype if zero_point else declared


def as_signed(b: ModelBuilder, encoding: ValueType) -> ValueType:
    """Turns a uint8 encoding into the int8 one of the same real numbers."""
    if encoding.datatype is not Datatype.quint8:
        return encoding
    b.substitute("its uint8 activations are tested as int8 ones, as XNNPACK needs beside int8 weights")
    return ValueType(Datatype.qint8, encoding.scale, encoding.zero_point - 128)


def _is_fixed_scalar(*parameters: ModelTensor | None) -> bool:
    return all(parameter.scalar is not None for parameter in parameters if parameter)


def _spread(call: OnnxCall, parameter: ModelTensor) -> ModelTensor:
    """Makes of a scale or a zero point an fp32 tensor that broadcasts against the input."""
    b, x, block = call.b, call[0], call.get("block_size", 0)
    parameter = cast(b, parameter, FP32)
    call.ignore("axis")
    if block:
        axis = x.axis(call.get("axis", 1))
        return movement.crop_axis(b, movement.repeat(b, parameter, axis, block), axis, 0, x.shape[axis])
    if parameter.shape in ((), (1,)):
        return movement.reshape(b, parameter, ())
    return movement.reshape(b, parameter, (-1, *(1,) * (x.rank - 1 - x.axis(call.get("axis", 1)))))


@lowers("QuantizeLinear")
def _quantize(call: OnnxCall) -> ModelTensor:
    b, x, scale, zero_point = call.b, call[0], call[1], call.optional(2)
    call.ignore("saturate")  # It is for 8-bit floats.
    dtype = quantized_dtype(call)
    demand(dtype in (np.int8, np.uint8), f"XNNPACK has no quantized {dtype}")
    if _is_fixed_scalar(scale, zero_point):
        call.ignore("axis")
        return convert(b, x, encoding_of(call, scale, zero_point, dtype))
    steps = unary(b, "bankers_rounding", binary(b, "divide", cast(b, x, FP32), _spread(call, scale)))
    return convert(
        b, binary(b, "add", steps, _spread(call, zero_point)) if zero_point else steps, plain_encoding(dtype)
    )


@lowers("DequantizeLinear")
def _dequantize(call: OnnxCall) -> ModelTensor:
    b, x, scale, zero_point = call.b, call[0], call[1], call.optional(2)
    demand(x.is_8bit or x.dtype == np.int32, f"XNNPACK has no quantized {x.dtype}")
    wanted = call.get("output_dtype")
    result = plain_encoding(helper.tensor_dtype_to_np_dtype(wanted) if wanted else scale.dtype)
    if x.is_8bit and _is_fixed_scalar(scale, zero_point):
        call.ignore("axis")
        return convert(b, recode(b, x, encoding_of(call, scale, zero_point, x.dtype)), result)
    steps = cast(b, x, FP32)
    if zero_point:
        steps = binary(b, "subtract", steps, _spread(call, zero_point))
    return convert(b, binary(b, "multiply", steps, _spread(call, scale)), result)


@lowers("DynamicQuantizeLinear")
def _quantize_dynamically(call: OnnxCall) -> tuple[ModelTensor, ...]:
    """Spells out ONNX's formula. It takes one range for the whole tensor, where XNNPACK's qdint8 has one a row."""
    b, x, uint8 = call.b, call[0], plain_encoding(np.uint8)
    low = unary(b, "clamp", arithmetic.reduce(b, "static_min", x, range(x.rank), keep=False), max=0)
    high = unary(b, "clamp", arithmetic.reduce(b, "static_max", x, range(x.rank), keep=False), min=0)
    scale = arithmetic.one_for_zero(b, binary(b, "divide", binary(b, "subtract", high, low), 255))
    zero_point = unary(b, "bankers_rounding", binary(b, "divide", unary(b, "negate", low), scale))
    steps = unary(b, "bankers_rounding", binary(b, "divide", x, scale))
    return convert(b, binary(b, "add", steps, zero_point), uint8), scale, convert(b, zero_point, uint8)


def _centred(call: OnnxCall, x: ModelTensor, zero_point: ModelTensor | None, trailing_axes: int = 0) -> ModelTensor:
    """Subtracts from the stored integers their zero point, which may be a list along an axis before the last."""
    wide = codes(call.b, x)
    if not zero_point:
        return wide
    zeros = codes(call.b, zero_point)
    if zeros.rank == 1:
        zeros = movement.reshape(call.b, zeros, (-1, *(1,) * trailing_axes))
    if wide.is_constant and zeros.is_constant:
        return computed(np.subtract, [wide, zeros])
    return binary(call.b, "subtract", wide, zeros)


@lowers("MatMulInteger")
def _integer_matmul(call: OnnxCall) -> ModelTensor:
    left = _centred(call, call[0], call.optional(2), min(call[0].rank - 1, 1))
    return arithmetic.matmul(call.b, left, _centred(call, call[1], call.optional(3)))


@lowers("ConvInteger")
def _integer_convolution(call: OnnxCall) -> ModelTensor:
    weights, zero_point = fixed(call, call[1], "filter"), call.optional(3)
    weights = _centred(call, weights, zero_point and fixed(call, zero_point, "zero point"), weights.rank - 1)
    return convolve(call, _centred(call, call[0], call.optional(2)), weights, None)


def _quantized_operands(call: OnnxCall) -> tuple[ModelTensor, ValueType, ValueType]:
    """Gives a QLinear node's input under its encoding, and the encodings of its weights and of its output."""
    first, second, result = (encoding_of(call, call[slot], call[slot + 1], call[slot + 1].dtype) for slot in (1, 4, 6))
    demand(not first.datatype.has_many_scales and not result.datatype.has_many_scales, "it has a scale for each row")
    return recode(call.b, call[0], first), second, result


def _is_native(x: ModelTensor, weights: ValueType, result: ValueType) -> bool:
    """Whether XNNPACK has a layer for this mix of types."""
    symmetric = weights.datatype is Datatype.quint8 or not weights.zero_point
    return x.dtype == weights.datatype.storage == result.datatype.storage and symmetric


def _requantize(
    call: OnnxCall, sums: ModelTensor, x: ModelTensor, weights: ValueType, result: ValueType, trailing_axes: int
) -> ModelTensor:
    units = np.multiply(weights.scale or 1, x.encoding.scale or 1)
    scale = constant(units.reshape(-1, *(1,) * trailing_axes) if units.ndim else units, np.float32)
    return convert(call.b, binary(call.b, "multiply", convert(call.b, sums, FP32), scale), result)


@lowers("QLinearMatMul")
def _quantized_matmul(call: OnnxCall) -> ModelTensor:
    b, (x, weights, result) = call.b, _quantized_operands(call)
    is_layer = call[3].rank == 2 and call[3].is_constant
    if is_layer and call[3].dtype == np.int8 and not weights.zero_point:
        x, signed = convert(b, x, as_signed(b, x.encoding)), as_signed(b, result)
        return convert(b, arithmetic.matmul(b, x, recode(b, call[3], weights), signed), result)
    if _is_native(x, weights, result) and (is_layer or not weights.datatype.has_many_scales):
        return arithmetic.matmul(b, x, recode(b, call[3], weights), result)
    sums = arithmetic.matmul(b, _centred(call, call[0], call[2]), _centred(call, call[3], call[5]))
    return _requantize(call, sums, x, weights, result, 0)


@lowers("QLinearConv")
def _quantized_convolution(call: OnnxCall) -> ModelTensor:
    x, weights, result = _quantized_operands(call)
    filter, bias = fixed(call, call[3], "filter"), call.optional(8)
    bias = bias and fixed(call, bias, "bias")
    computed_as = result
    if filter.dtype == np.int8 and not weights.zero_point:
        x, computed_as = convert(call.b, x, as_signed(call.b, x.encoding)), as_signed(call.b, result)
    elif not _is_native(x, weights, result):
        filter = _centred(call, filter, constant(weights.zero_point, filter.dtype))
        sums = convolve(call, _centred(call, call[0], call[2]), filter, bias, encoding=INT32)
        return _requantize(call, sums, x, weights, result, x.rank - 2)
    bias = bias and replace(bias, quantization=bias_encoding(x.encoding, weights))
    return convert(call.b, convolve(call, x, replace(filter, quantization=weights), bias, encoding=computed_as), result)
