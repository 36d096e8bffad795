"""TFLite's elementwise operators and reductions."""

import functools
from dataclasses import replace

import numpy as np

from ...core import Array, Datatype
from ...litert.names import BINARY, CLAMPS, REDUCTIONS, UNARY
from .. import arithmetic, integers
from ..arithmetic import binary, convert, unary
from ..tensors import PLAIN, ModelTensor, computed, demand
from .calls import LOWERINGS, TfliteCall, lowers

#: For arithmetic on shapes.
_FOLDS = {"ADD": np.add, "MAXIMUM": np.maximum, "MINIMUM": np.minimum, "MUL": np.multiply, "SUB": np.subtract}

LOWERINGS.update(
    ADD_N=lambda call: functools.reduce(functools.partial(binary, call.b, "add"), call.operands[1:], call[0]),
    DENSIFY=lambda call: replace(call[0], name=""),  # Sparse tensors are made dense as they are read.
    ELU=lambda call: _unary_node(call, "elu", alpha=1),
    GELU=lambda call: _unary_node(call, "approxgelu" if call.option("approximate") else "gelu"),
    LEAKY_RELU=lambda call: _unary_node(call, "leaky_relu", negative_slope=call.option("alpha")),
)


def _unary_node(call: TfliteCall, op: str, **params: float | None) -> ModelTensor:
    return unary(call.b, op, call[0], encoding=call.encoding, **params)


@lowers(*UNARY)
def _unary(call: TfliteCall) -> ModelTensor:
    return _unary_node(call, UNARY[call.op])


@lowers(*BINARY)
def _binary(call: TfliteCall) -> ModelTensor:
    operands, is_bounded = [call[0], call[1]], call.option("fusedActivationFunction")
    if call.op in _FOLDS and call[0].is_known and call[1].is_known and not is_bounded and not call[0].is_8bit:
        return computed(_FOLDS[call.op], operands)
    if call.op == "DIV" and call[0].dtype == np.int32:
        demand(not is_bounded, "it fuses an activation with a division of integers")
        return integers.truncated_quotient(call.b, *operands)
    return binary(call.b, BINARY[call.op], *operands, **call.result)


@lowers("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1")
def _clamp(call: TfliteCall) -> ModelTensor:
    low, high = CLAMPS[call.op]
    return _unary_node(call, "clamp", min=low, max=high)


def dequantized(x: ModelTensor) -> ModelTensor:
    """Computes the real numbers of a constant, or of rows looked up in one."""
    encoding = x.encoding

    def decode(array: Array) -> Array:
        scales = np.array(encoding.scale or 1, np.float32)
        if encoding.block_size:
            scales = scales.repeat(encoding.block_size).reshape(array.shape)
        elif scales.ndim:
            scales = scales.reshape(-1, *(1,) * (array.ndim - 1 - encoding.channel_dim))
        return np.asarray((array.astype(np.float32) - encoding.zero_point) * scales)

    return computed(decode, [x])


@lowers("DEQUANTIZE", "QUANTIZE")
def _convert(call: TfliteCall) -> ModelTensor:
    if call[0].is_constant and call.encoding.datatype is Datatype.fp32:
        return dequantized(call[0])
    demand(not call[0].encoding.datatype.has_many_scales, "its input has a scale for each channel")
    return convert(call.b, call[0], call.encoding)


@lowers("CAST")
def _cast(call: TfliteCall) -> ModelTensor:
    x, dtype = call[0], call.declared[0].dtype
    if x.is_known or (x.recipe and x.dtype not in PLAIN):
        return replace(computed(lambda array: array.astype(dtype), [x]), quantization=call.declared[0].quantization)
    demand(not call.declared[0].quantization, "it casts to a quantized tensor")
    return integers.cast(call.b, x, call.encoding)


@lowers(*REDUCTIONS)
def _reduce(call: TfliteCall) -> ModelTensor:
    axes, keep = call.integers(1, "axes"), call.option("keepDims")
    return arithmetic.reduce(call.b, REDUCTIONS[call.op], call[0], axes, keep=keep, encoding=call.encoding)


@lowers("SOFTMAX")
def _softmax(call: TfliteCall) -> ModelTensor:
    b, x, beta = call.b, call[0], call.option("beta")
    if beta == 1:
        return arithmetic.softmax(b, x, -1, call.encoding)
    logits = binary(b, "multiply", convert(b, x, integers.FP32), beta)
    return convert(b, arithmetic.softmax(b, logits, -1), call.encoding)
