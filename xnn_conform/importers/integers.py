"""Integer arithmetic as in C. It wraps and truncates, where XNNPACK's 8-bit types saturate and int32 is Euclidean."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import Datatype
from .arithmetic import binary, convert, unary
from .builder import ModelBuilder
from .tensors import PLAIN, ModelTensor, Unsupported, ValueType, computed, plain_encoding

FP32, INT32 = ValueType(Datatype.fp32), ValueType(Datatype.int32)


def codes(b: ModelBuilder, x: ModelTensor, encoding: ValueType = INT32) -> ModelTensor:
    """Gives the integers that an 8-bit tensor stores, whatever scale and zero point its value has."""
    if x.is_constant:
        return computed(lambda array: array.astype(encoding.datatype.storage), [x])
    if x.encoding == plain_encoding(x.dtype):
        return convert(b, x, encoding)
    assert isinstance(x.encoding.scale, float)
    steps = unary(b, "bankers_rounding", binary(b, "divide", convert(b, x, FP32), x.encoding.scale))
    return convert(b, binary(b, "add", steps, x.encoding.zero_point), encoding)


def recode(b: ModelBuilder, x: ModelTensor, encoding: ValueType) -> ModelTensor:
    """Gives a tensor with the same stored integers under another scale and zero point."""
    if x.value is None or x.encoding == encoding:
        return replace(x, quantization=encoding)
    if not isinstance(encoding.scale, float):
        raise Unsupported("a tensor that is computed cannot have a scale for each channel")
    steps = binary(b, "subtract", codes(b, x, FP32), encoding.zero_point)
    return convert(b, binary(b, "multiply", steps, encoding.scale), encoding)


def wrap(b: ModelBuilder, x: ModelTensor, dtype: np.dtype[Any]) -> ModelTensor:
    """Keeps the low 8 bits of an int32 tensor."""
    if dtype == np.uint8:
        x = binary(b, "bitwise_and", x, 255)
    else:
        x = binary(b, "shift_right_arithmetic", binary(b, "shift_left", x, 24), 24)
    return convert(b, x, plain_encoding(dtype))


def cast(b: ModelBuilder, x: ModelTensor, encoding: ValueType) -> ModelTensor:
    """Casts as C does. That converts the stored integers, and not the real numbers that they may stand for."""
    dtype = encoding.datatype.storage
    if x.dtype == dtype:
        return x
    if x.is_constant or (x.recipe and x.dtype not in PLAIN):
        return computed(lambda array: array.astype(dtype), [x])
    if x.is_8bit:
        x = codes(b, x, encoding if encoding.datatype.is_float else INT32)
    if encoding.datatype.is_float:
        return convert(b, x, encoding)
    if x.is_float:  # `convert` would round.
        x = convert(b, binary(b, "copysign", unary(b, "floor", unary(b, "abs", x)), x), INT32)
    return x if encoding == INT32 else wrap(b, x, dtype)


def widened(b: ModelBuilder, operands: Sequence[ModelTensor], compute: Callable[..., ModelTensor]) -> ModelTensor:
    """Computes on 8-bit operands in int32, and on others as they are."""
    if not operands[0].is_8bit:
        return compute(*operands)
    return wrap(b, compute(*(codes(b, operand) for operand in operands)), operands[0].dtype)


def truncated_remainder(b: ModelBuilder, x: ModelTensor, y: ModelTensor) -> ModelTensor:
    """Computes C's `x % y`. Where `x` is negative, that is a non-zero Euclidean remainder less `abs(y)`."""
    remainder = binary(b, "modulus", x, y)
    is_negative = binary(b, "shift_right_logical", x, 31)
    excess = binary(b, "multiply", binary(b, "multiply", is_negative, unary(b, "sign", remainder)), unary(b, "abs", y))
    return binary(b, "subtract", remainder, excess)


def truncated_quotient(b: ModelBuilder, x: ModelTensor, y: ModelTensor) -> ModelTensor:
    return binary(b, "divide", binary(b, "subtract", x, truncated_remainder(b, x, y)), y)


def floored_remainder(b: ModelBuilder, x: ModelTensor, y: ModelTensor) -> ModelTensor:
    """Computes Python's `x % y`, which has the sign of `y`."""
    remainder = binary(b, "modulus", x, y)
    negative_y = binary(b, "bitwise_and", y, binary(b, "shift_right_arithmetic", y, 31))
    return binary(b, "add", remainder, binary(b, "multiply", unary(b, "sign", remainder), negative_y))


def shift(b: ModelBuilder, x: ModelTensor, count: ModelTensor, *, left: bool) -> ModelTensor:
    """Shifts `x`. A count outside 0 to 31 shifts every bit out, where XNNPACK would take its low five bits."""
    outside = unary(b, "sign", binary(b, "shift_right_logical", count, 5))
    if left:
        return binary(b, "multiply", binary(b, "shift_left", x, count), binary(b, "subtract", 1, outside))
    return binary(b, "shift_right_arithmetic", x, binary(b, "bitwise_or", count, unary(b, "negate", outside)))
