"""The operators that LiteRT's delegate hands to XNNPACK in another form than the one that is best for importing.

The source for each is tflite/delegates/xnnpack/xnnpack_delegate.cc.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core import Datatype
from ...core.registry import Registry
from ...litert.names import POOLINGS
from ...ops import make_node
from .. import movement
from ..builder import stored_as
from ..tensors import ModelTensor, demand
from ..weights import quantize_rows
from .calls import LOWERINGS, Lowering, TfliteCall
from .movement import slices_of

DELEGATE_FORMS = Registry[Lowering]()
delegates = DELEGATE_FORMS.register
#: The layers whose filter and bias stay in fp16, if the file only widens them.
KEEP_FP16 = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


def _by_channel(weights: ModelTensor, axis: int, matrices: int) -> ModelTensor:
    """Repeats the scales of weights until each channel of each matrix has one."""
    scales = tuple(np.resize(weights.encoding.scale or 1, matrices * weights.shape[axis]).tolist())
    encoding = replace(weights.encoding, datatype=Datatype.qcint8, scale=scales, channel_dim=axis)
    return replace(weights, quantization=encoding)


@delegates("TRANSPOSE")
def _transpose(call: TfliteCall) -> ModelTensor:
    return call.b.node("static_transpose", call[0], perm=list(map(call[0].axis, call.integers(1, "permutation"))))


@delegates("BATCH_MATMUL")
def _batch_matmul(call: TfliteCall) -> ModelTensor:
    """A constant matrix makes no fully connected layer."""
    b, left, right = call.b, call[0], call[1]
    if call.option("adjX"):
        left = b.node("static_transpose", left, perm=(*range(left.rank - 2), left.rank - 1, left.rank - 2))
    if left.is_float and right.is_8bit:
        demand(right.is_constant and right.encoding.bits == 8, "its weights are not constant bytes")
        axis = right.rank - (2 if call.option("adjY") else 1)
        left, right = quantize_rows(b, left), _by_channel(right, axis, math.prod(right.shape[:-2]))
    flags = ["transpose_b"] if call.option("adjY") else []
    return b.node("batch_matrix_multiply", left, right, encoding=call.encoding, flags=flags)


@delegates("FULLY_CONNECTED")
def _fully_connected(call: TfliteCall) -> ModelTensor | Sequence[ModelTensor]:
    """Signed weights get a scale for each channel, even if the file has one for all."""
    filter = call[1]
    if call[0].is_8bit and filter.dtype == np.int8 and not filter.encoding.zero_point and filter.encoding.bits == 8:
        call = replace(call, inputs=[call[0], _by_channel(filter, 0, 1), *call.inputs[2:]])
    return LOWERINGS[call.op](call)


@delegates(*POOLINGS)
def _pooling(call: TfliteCall) -> ModelTensor | Sequence[ModelTensor]:
    """A window of one pixel is a clamp."""
    if any(call.option(name) != 1 for name in ("filterHeight", "filterWidth", "strideH", "strideW")):
        return LOWERINGS[call.op](call)
    result = call.result
    return call.b.node("clamp", call[0], encoding=call.encoding, min=result["output_min"], max=result["output_max"])


@delegates("SPLIT")
def _split(call: TfliteCall) -> list[ModelTensor]:
    b, x = call.b, call[1]
    parts = [b.internal(x.encoding) for _ in call.declared]
    b.append(make_node("even_split", [b.value(x)], parts, {"split_dim": call.integer(0, "axis")}, ()))
    return [stored_as(part, x.encoding) for part in parts]


@delegates("STRIDED_SLICE")
def _strided_slice(call: TfliteCall) -> ModelTensor:
    x, (slices, dropped) = call[0], slices_of(call)
    ranges = [range(size)[one] for size, one in zip(x.shape, slices, strict=True)]
    demand(all(one.step == 1 for one in ranges), "it has a stride")
    # An end of 0 stands for the end of the axis, so an empty range is put elsewhere.
    bounds = [(one.start, one.stop % size) if one else (size, size) for one, size in zip(ranges, x.shape, strict=True)]
    begins, ends = zip(*bounds, strict=True)
    return movement.squeeze(call.b, call.b.node("static_slice_v3", x, begins=begins, ends=ends), dropped)
