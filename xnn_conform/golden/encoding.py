"""Between stored elements and the numbers that they stand for."""

import numpy as np

from ..core import Array, Datatype, Node, Value, round_floats
from ..ops import OPS, bounds_of
from ..ops.weights import is_narrowed

INT32_MIN, INT32_MAX = Datatype.int32.code_range


def wrapped(integers: Array) -> Array:
    """Reduced modulo 2^32 into two's complement."""
    return np.asarray(integers).astype(np.int32).astype(np.int64)


def is_integer(numbers: Array) -> bool:
    return numbers.dtype.kind == "i"


def decode_operand(node: Node, slot: int, stored: Array) -> Array:
    """The numbers that one of a node's inputs stands for. A qdint8 value is kept dequantized."""
    value = node.inputs[slot]
    if value.datatype is Datatype.int32:
        return stored.astype(np.int64)
    multiplies = OPS[node.op].multiplies
    if multiplies and is_narrowed(node, value):
        stored = round_floats(stored, node.outputs[0].datatype)
    numbers = stored.astype(np.float64)
    if value.datatype in (Datatype.qint32, Datatype.qcint32):
        return numbers * accumulator_unit(node)  # Whatever scale the bias declares.
    if value.datatype.has_many_scales or value.datatype.is_packed:
        return _decode_filter(node, value, numbers)
    if value.scale is not None:
        exact: Array = (numbers - value.zero_point) * value.scale
        # Layers multiply the codes themselves; everything else dequantizes to fp32.
        return exact if multiplies else round_floats(exact, Datatype.fp32).astype(np.float64)
    return numbers


def accumulator_unit(node: Node) -> Array:
    """What 1 stands for in the integer accumulator of a quantized layer, by output channel if that matters."""
    source, weights = node.inputs[:2]
    assert source.scale is not None
    return np.asarray(weights.scale if weights.scales is None else weights.scales, np.float64) * source.scale


def filter_steps(value: Value, codes: Array) -> Array:
    """What each code counts. A packed one is in two's complement, unless its value has a zero point."""
    if not value.datatype.is_packed or value.zero_point:
        return codes - value.zero_point
    half = 2 ** (value.datatype.bits - 1)
    return np.where(codes >= half, codes - 2 * half, codes)


def along_channels(node: Node, value: Value, numbers: Array) -> Array:
    """A static filter's scales or zero points, shaped to broadcast with it."""
    sizes = value.shape or ()
    if value.datatype is Datatype.qbint4:
        return np.repeat(numbers, value.block_size).reshape(sizes)
    batch_rank = len(sizes) - 2 if OPS[node.op].is_batched else 0
    return numbers.reshape([n if axis < batch_rank or axis == value.channel_dim else 1 for axis, n in enumerate(sizes)])


def _decode_filter(node: Node, value: Value, codes: Array) -> Array:
    steps = filter_steps(value, codes)
    if value.zero_points is not None:
        steps = steps - along_channels(node, value, value.zero_points)
    if value.scales is None:
        return np.asarray(steps * value.scale)
    # A converted matrix has one scale throughout.
    return np.asarray(steps * (along_channels(node, value, value.scales) if value.is_static else value.scales[0]))


def apply_bounds(node: Node, numbers: Array) -> Array:
    low, high = bounds_of(node)
    if is_integer(numbers):
        low, high = (int(min(max(bound, INT32_MIN), INT32_MAX)) for bound in (low, high))
        return np.asarray(np.clip(wrapped(numbers), low, high))
    if (low, high) == (-np.inf, np.inf):
        return numbers
    return np.where(numbers < low, low, np.where(numbers > high, high, numbers))


def encode(value: Value, numbers: Array) -> Array:
    """Rounds numbers to the elements that `value` stores."""
    datatype = value.datatype
    if datatype.is_float:
        return round_floats(numbers, datatype)
    if datatype is Datatype.qdint8:
        return quantize_rows(numbers, value.num_nonbatch_dims)
    codes = np.rint(numbers / (value.scale or 1))
    codes = np.where(np.isnan(codes), 0, codes) + value.zero_point
    least, greatest = datatype.code_range
    return np.asarray(np.minimum(np.maximum(codes, least), greatest)).astype(datatype.storage)


def row_parameters(numbers: Array, row_rank: int) -> tuple[Array, Array, Array]:
    """The multiplier and zero point of each row of a qdint8 value, in fp32, and whether the row is degenerate."""
    x, axes = numbers.astype(np.float32), tuple(range(numbers.ndim - row_rank, numbers.ndim))
    low, high = x.min(axes, keepdims=True, initial=0), x.max(axes, keepdims=True, initial=0)
    multiplier = np.where(high == low, np.float32(1), np.float32(255) / (high - low))
    zero_point = np.rint(np.clip(-128 - low * multiplier, -128, 127))
    degenerate = ~(np.isfinite(multiplier) & np.isfinite(high - low))
    return np.where(degenerate, 1, multiplier), np.where(degenerate, 0, zero_point), degenerate


def quantize_rows(numbers: Array, row_rank: int) -> Array:
    """What each number stands for once its row is quantized dynamically."""
    multiplier, zero_point, _ = row_parameters(numbers, row_rank)
    codes = np.rint(numbers.astype(np.float32) * multiplier)
    codes = np.clip(np.where(np.isnan(codes), 0, codes) + zero_point, -128, 127)
    return np.asarray((codes - zero_point).astype(np.float64) * (1 / multiplier))
