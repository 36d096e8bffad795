"""ONNX's reductions, and the normalizations that are built on them."""

from collections.abc import Sequence

import numpy as np

from .. import arithmetic, movement
from ..arithmetic import binary, convert, reduce, unary
from ..builder import ModelBuilder
from ..integers import FP32
from ..movement import reshape
from ..tensors import ModelTensor, computed, demand
from .calls import OnnxCall, lowers

_LARGEST = float(np.finfo(np.float32).max)

#: What is applied to the elements, the reduction, and what is applied to its result.
_REDUCTIONS = {
    "ReduceL1": ("abs", "static_sum", None),
    "ReduceL2": ("square", "static_sum", "square_root"),
    "ReduceLogSum": (None, "static_sum", "log"),
    "ReduceMax": (None, "static_max", None),
    "ReduceMean": (None, "static_mean", None),
    "ReduceMin": (None, "static_min", None),
    "ReduceSum": (None, "static_sum", None),
    "ReduceSumSquare": ("square", "static_sum", None),
}


def _reduced_axes(call: OnnxCall) -> Sequence[int]:
    keeps_all = call.get("noop_with_empty_axes", 0)
    return call.setting("axes", 1) or (() if keeps_all else range(call[0].rank))


@lowers(*_REDUCTIONS)
def _reduce(call: OnnxCall) -> ModelTensor:
    b, (before, reduction, after) = call.b, _REDUCTIONS[call.op]
    demand(
        not call[0].is_8bit or call.op in ("ReduceMax", "ReduceMin"), "XNNPACK's 8-bit sums saturate, and do not wrap"
    )
    # A square or a sum may overflow a narrow type where the result does not.
    is_widened = call[0].is_float and (before or after)
    x = convert(b, call[0], FP32) if is_widened else call[0]
    x = reduce(b, reduction, unary(b, before, x) if before else x, _reduced_axes(call), keep=call.get("keepdims", 1))
    x = unary(b, after, x) if after else x
    return convert(b, x, call[0].encoding) if is_widened else x


def _shifted_log_sum_exp(
    b: ModelBuilder, x: ModelTensor, axes: Sequence[int]
) -> tuple[ModelTensor, ModelTensor, ModelTensor]:
    """Computes in fp32 the greatest finite element, `x` less that, and the logarithm of the sum of its exponentials."""
    demand(x.is_float, f"XNNPACK has no exponential of {x.dtype}")
    x = convert(b, x, FP32)
    peak = unary(b, "clamp", reduce(b, "static_max", x, axes), min=-_LARGEST, max=_LARGEST)
    shifted = binary(b, "subtract", x, peak)
    terms = unary(b, "exp", shifted)
    total = reduce(b, "static_sum", terms, axes)
    # The peak's term of 1 swallows the tiny ones, of which a logarithm near 0 consists. Add back what was lost.
    terms = unary(b, "clamp", terms, max=1)
    ones = unary(b, "floor", terms)
    fractions = reduce(b, "static_sum", binary(b, "subtract", terms, ones), axes)
    kept = binary(b, "subtract", total, reduce(b, "static_sum", ones, axes), output_max=_LARGEST)
    lost = binary(b, "divide", binary(b, "subtract", fractions, kept), unary(b, "clamp", total, min=1))
    return peak, shifted, binary(b, "add", unary(b, "log", total), lost)


@lowers("ReduceLogSumExp")
def _log_sum_exp(call: OnnxCall) -> ModelTensor:
    axes = _reduced_axes(call)
    peak, _, logarithm = _shifted_log_sum_exp(call.b, call[0], axes)
    result = convert(call.b, binary(call.b, "add", logarithm, peak), call[0].encoding)
    return result if call.get("keepdims", 1) else movement.squeeze(call.b, result, axes)


@lowers("GlobalAveragePool", "GlobalMaxPool")
def _global_pooling(call: OnnxCall) -> ModelTensor:
    reduction = "static_max" if call.op == "GlobalMaxPool" else "static_mean"
    return reduce(call.b, reduction, call[0], range(2, call[0].rank))


@lowers("Softmax", "LogSoftmax")
def _softmax(call: OnnxCall) -> ModelTensor:
    b, x = call.b, call[0]
    axis = x.axis(call.get("axis", -1 if call.opset >= 13 else 1))
    if call.opset < 13 and axis != x.rank - 1:  # Until then, all the axes from `axis` on were one.
        x, axis = movement.flatten(b, x, axis), 1
    if call.op == "Softmax":
        return reshape(b, arithmetic.softmax(b, x, axis), call[0].shape)
    _, shifted, logarithm = _shifted_log_sum_exp(b, x, [axis])
    return reshape(b, convert(b, binary(b, "subtract", shifted, logarithm), x.encoding), call[0].shape)


def _standardize(
    b: ModelBuilder, x: ModelTensor, axes: Sequence[int], epsilon: float
) -> tuple[ModelTensor, ModelTensor, ModelTensor]:
    """Gives `x` with mean 0 and variance 1, its mean, and its standard deviation. The last two are fp32."""
    wide = convert(b, x, FP32)
    mean = reduce(b, "static_mean", wide, axes)
    centred = binary(b, "subtract", wide, mean)
    variance = reduce(b, "static_mean", unary(b, "square", centred), axes)
    deviation = unary(b, "square_root", binary(b, "add", variance, epsilon))
    return convert(b, binary(b, "divide", centred, deviation), x.encoding), mean, deviation


def _affine(b: ModelBuilder, x: ModelTensor, scale: ModelTensor, shift: ModelTensor | None) -> ModelTensor:
    scaled = binary(b, "multiply", x, scale)
    return binary(b, "add", scaled, shift) if shift else scaled


def _by_channel(b: ModelBuilder, parameter: ModelTensor, rank: int) -> ModelTensor:
    return reshape(b, parameter, (-1, *(1,) * (rank - 2)))


@lowers("LayerNormalization")
def _layer_normalization(call: OnnxCall) -> tuple[ModelTensor, ...]:
    b, x = call.b, call[0]
    axes = range(x.axis(call.get("axis", -1)), x.rank)
    standard, mean, deviation = _standardize(b, x, axes, call.get("epsilon", 1e-5))
    return _affine(b, standard, call[1], call.optional(2)), mean, binary(b, "divide", 1, deviation)


@lowers("InstanceNormalization")
def _instance_normalization(call: OnnxCall) -> ModelTensor:
    b, x = call.b, call[0]
    standard, _, _ = _standardize(b, x, range(2, x.rank), call.get("epsilon", 1e-5))
    return _affine(b, standard, _by_channel(b, call[1], x.rank), _by_channel(b, call[2], x.rank))


@lowers("BatchNormalization")
def _batch_normalization(call: OnnxCall) -> ModelTensor:
    b, x, epsilon = call.b, call[0], call.get("epsilon", 1e-5)
    call.ignore("momentum")
    demand(not call.get("training_mode"), "it is in training mode")
    demand(call.opset >= 7 or call.get("is_test"), "it is in training mode")
    gain, shift, mean, variance = (_by_channel(b, call[slot], x.rank) for slot in range(1, 5))
    if gain.is_constant and variance.is_constant:
        scale = computed(lambda g, v: (g / np.sqrt(v.astype(np.float64) + epsilon)).astype(g.dtype), [gain, variance])
    else:
        scale = binary(b, "divide", gain, unary(b, "square_root", binary(b, "add", variance, epsilon)))
    return _affine(b, binary(b, "subtract", x, mean), scale, shift)


@lowers("LpNormalization")
def _lp_normalization(call: OnnxCall) -> ModelTensor:
    demand(call[0].is_float, f"XNNPACK cannot normalize {call[0].dtype}")
    b, x, axes, power = call.b, convert(call.b, call[0], FP32), [call.get("axis", -1)], call.get("p", 2)
    demand(power in (1, 2), f"p is {power}")
    norm = reduce(b, "static_sum", unary(b, "abs" if power == 1 else "square", x), axes)
    if power == 2:
        norm = unary(b, "square_root", norm)
    return convert(b, binary(b, "divide", x, arithmetic.one_for_zero(b, norm)), call[0].encoding)
