"""ONNX's elementwise operators and matrix products."""

import functools

import numpy as np
from onnx import helper

from .. import arithmetic, integers
from ..arithmetic import binary, convert, unary
from ..integers import FP32, cast, widened
from ..movement import reshape, swap_axes
from ..tensors import ModelTensor, computed, constant, demand, plain_encoding
from .calls import LOWERINGS, OnnxCall, lowers

_UNARY = {
    "Abs": "abs",
    "BitwiseNot": "bitwise_not",
    "Ceil": "ceiling",
    "Cos": "cosine",
    "Exp": "exp",
    "Floor": "floor",
    "HardSwish": "hardswish",
    "Log": "log",
    "Neg": "negate",
    "Round": "bankers_rounding",
    "Sigmoid": "sigmoid",
    "Sign": "sign",
    "Sin": "sine",
    "Sqrt": "square_root",
    "Tanh": "tanh",
}
_BINARY = {
    "Add": "add",
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "Max": "maximum",
    "Min": "minimum",
    "Mul": "multiply",
    "Sub": "subtract",
    "Sum": "add",
}
_GELUS = {"none": "gelu", "tanh": "approxgelu"}

LOWERINGS.update(
    Atan=lambda call: binary(call.b, "atan2", call[0], 1),
    Elu=lambda call: unary(call.b, "elu", call[0], alpha=call.get("alpha", 1.0)),
    Gelu=lambda call: unary(call.b, _GELUS[call.get("approximate", "none")], call[0]),
    Identity=lambda call: call[0],
    LeakyRelu=lambda call: unary(call.b, "leaky_relu", call[0], negative_slope=call.get("alpha", 0.01)),
    MatMul=lambda call: arithmetic.matmul(call.b, call[0], call[1]),
    Reciprocal=lambda call: binary(call.b, "divide", 1, call[0]),
    Relu=lambda call: widened(call.b, [call[0]], functools.partial(unary, call.b, "clamp", min=0)),
    Tan=lambda call: binary(call.b, "divide", unary(call.b, "sine", call[0]), unary(call.b, "cosine", call[0])),
)


@lowers(*_UNARY)
def _unary(call: OnnxCall) -> ModelTensor:
    return widened(call.b, [call[0]], functools.partial(unary, call.b, _UNARY[call.op]))


@lowers(*_BINARY)
def _binary(call: OnnxCall) -> ModelTensor:
    combine = functools.partial(binary, call.b, _BINARY[call.op])
    plain_encoding(call[0].dtype)
    return widened(call.b, call.operands, lambda *operands: functools.reduce(combine, operands))


@lowers("PRelu")
def _prelu(call: OnnxCall) -> ModelTensor:
    x, slope = call[0], call[1]
    if call.opset < 7 and slope.rank == 1 and x.rank > 2:  # Until then, there was a slope for each channel.
        slope = reshape(call.b, slope, (-1, *(1,) * (x.rank - 2)))
    return binary(call.b, "prelu", x, slope)


@lowers("Mean")
def _mean(call: OnnxCall) -> ModelTensor:
    total = functools.reduce(functools.partial(binary, call.b, "add"), call.operands)
    return binary(call.b, "divide", total, len(call.operands))


@lowers("Div")
def _divide(call: OnnxCall) -> ModelTensor:
    if call[0].is_float:
        return binary(call.b, "divide", call[0], call[1])
    return widened(call.b, [call[0], call[1]], functools.partial(integers.truncated_quotient, call.b))


@lowers("Mod")
def _modulus(call: OnnxCall) -> ModelTensor:
    b, x, y, truncated = call.b, call[0], call[1], call.get("fmod", 0)
    if not x.is_float:
        remainder = integers.truncated_remainder if truncated else integers.floored_remainder
        return widened(b, [x, y], functools.partial(remainder, b))
    demand(truncated, "XNNPACK's modulus of floats is C's fmod")
    # XNNPACK gives 0 for a divisor of 0. Dividing by sign(y) squared makes that NaN, and changes nothing else.
    return binary(b, "divide", binary(b, "modulus", x, y), unary(b, "square", unary(b, "sign", y)))


@lowers("BitShift")
def _shift(call: OnnxCall) -> ModelTensor:
    left = call.required("direction") == "LEFT"
    return widened(call.b, [call[0], call[1]], functools.partial(integers.shift, call.b, left=left))


@lowers("Pow")
def _power(call: OnnxCall) -> ModelTensor:
    b, x, exponent = call.b, call[0], call[1]
    if exponent.scalar == 2 and exponent.rank <= x.rank:
        return unary(b, "square", x)
    if x.is_float:
        wide = x.encoding if exponent.dtype == x.dtype else FP32
        return convert(b, binary(b, "pow", convert(b, x, wide), cast(b, exponent, wide)), x.encoding)
    demand(exponent.dtype == x.dtype == np.int32, f"XNNPACK has no {x.dtype} to the power of a {exponent.dtype}")
    return binary(b, "pow", x, exponent)


@lowers("Selu")
def _selu(call: OnnxCall) -> ModelTensor:
    curve = unary(call.b, "elu", call[0], alpha=call.get("alpha", 1.6732632423543772))
    return binary(call.b, "multiply", curve, call.get("gamma", 1.0507009873554805))


@lowers("Softplus")
def _softplus(call: OnnxCall) -> ModelTensor:
    """Computes `max(x, 0) + log(1 + exp(-abs(x)))`, since ONNX's own definition overflows."""
    b, x = call.b, call[0]
    decay = unary(b, "exp", unary(b, "negate", unary(b, "abs", x)))
    return binary(b, "add", unary(b, "clamp", x, min=0), unary(b, "log", binary(b, "add", decay, 1)))


@lowers("Clip")
def _clip(call: OnnxCall) -> ModelTensor:
    b, x = call.b, call[0]
    bounds = {}
    for slot, name in enumerate(("min", "max"), 1):
        if bound := constant(call.get(name), x.dtype) if name in call.attributes else call.optional(slot):
            bounds[name] = bound
    numbers = {name: bound.scalar for name, bound in bounds.items() if bound.scalar is not None}
    if x.is_float and len(numbers) == len(bounds) and numbers.get("min", -np.inf) <= numbers.get("max", np.inf):
        return unary(b, "clamp", x, **numbers)
    for name, bound in bounds.items():
        x = widened(b, [x, bound], functools.partial(binary, b, "maximum" if name == "min" else "minimum"))
    return x


@lowers("Where")
def _where(call: OnnxCall) -> ModelTensor:
    """Computes `x ** c * y ** (1 - c)`. A power of 0 is 1 even for NaN, so nothing leaks from the side not chosen."""
    b, condition, dtype = call.b, call[0], call[1].dtype
    demand(not b.partitions, "XNNPACK has no node for it")  # No delegate would go to these lengths.
    demand(condition.recipe, "XNNPACK has no booleans, so its condition must follow from the inputs alone")
    demand(dtype == np.float32, f"XNNPACK has no node for it, and it is lowered only for float32, not {dtype}")

    def factor(side: ModelTensor, chosen: ModelTensor) -> ModelTensor:
        if side.is_constant:
            return computed(lambda mask, numbers: np.where(mask, numbers, np.ones((), dtype)), [chosen, side])
        return binary(b, "pow", side, computed(lambda mask: mask.astype(dtype), [chosen]))

    return binary(b, "multiply", factor(call[1], condition), factor(call[2], computed(np.logical_not, [condition])))


@lowers("Cast", "CastLike")
def _cast(call: OnnxCall) -> ModelTensor:
    call.ignore("saturate", "round_mode")  # These are for 8-bit floats.
    dtype = call[1].dtype if call.op == "CastLike" else helper.tensor_dtype_to_np_dtype(call.required("to"))
    if call[0].is_constant and call[0].dtype.kind in "biuf":
        return computed(lambda array: array.astype(dtype), [call[0]])
    plain_encoding(call[0].dtype)
    return cast(call.b, call[0], plain_encoding(dtype))


@lowers("Dropout")
def _dropout(call: OnnxCall) -> tuple[ModelTensor, ModelTensor]:
    call.ignore("seed", "is_test")
    is_training = call.setting("training_mode", 2, False) and call.setting("ratio", 1, 0.5)
    demand(not is_training, "it is in training mode")
    call.ignore("ratio")
    return call[0], constant(np.broadcast_to(True, call[0].shape))


@lowers("Gemm")
def _gemm(call: OnnxCall) -> ModelTensor:
    b, addend, alpha, beta = call.b, call.optional(2), call.get("alpha", 1.0), call.get("beta", 1.0)
    demand(call[0].is_float or (alpha, beta) == (1, 1), "it scales integers")
    left = swap_axes(b, call[0], -1, -2) if call.get("transA") and call[0].rank > 1 else call[0]
    right = swap_axes(b, call[1], 0, 1) if call.get("transB") else call[1]
    if addend and (alpha, beta) == (1, 1) and addend.shape == right.shape[1:]:
        return b.node("fully_connected", left, swap_axes(b, right, 0, 1), addend)
    product = arithmetic.matmul(b, left, right)
    if alpha != 1:
        product = binary(b, "multiply", product, alpha)
    if not addend or beta == 0:
        return product
    return binary(b, "add", product, addend if beta == 1 else binary(b, "multiply", addend, beta))
