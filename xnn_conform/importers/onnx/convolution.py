"""ONNX's convolutions and poolings. They are NCHW in the file, and may have one spatial axis."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import movement, windows
from ..arithmetic import binary
from ..movement import transpose
from ..tensors import ModelTensor, constant, demand
from ..weights import quantize_rows
from ..windows import Pair, Window
from .calls import OnnxCall, lowers
from .movement import NCHW, NHWC


def to_image(call: OnnxCall, x: ModelTensor) -> ModelTensor:
    """Transposes to NHWC, with a height of 1 if there is one spatial axis."""
    demand(x.rank in (3, 4), f"it has {x.rank - 2} spatial axes, and XNNPACK has 2")
    if x.rank == 3:
        return movement.expand_dims(call.b, transpose(call.b, x, (0, 2, 1)), [1])
    return transpose(call.b, x, NHWC)


def from_image(call: OnnxCall, image: ModelTensor) -> ModelTensor:
    if call[0].rank == 3:
        return transpose(call.b, movement.squeeze(call.b, image, [1]), (0, 2, 1))
    return transpose(call.b, image, NCHW)


def fixed(call: OnnxCall, tensor: ModelTensor, role: str) -> ModelTensor:
    return replace(constant(call.b.known(tensor, role)), name=tensor.name, quantization=tensor.quantization)


def _pair(entries: Sequence[int], neutral: int) -> Pair:
    height, width = (neutral, *entries) if len(entries) == 1 else entries
    return int(height), int(width)


def _declared_window(call: OnnxCall, kernel: Sequence[int]) -> Window:
    pads = call.get("pads", [0] * 4)
    return Window(
        _pair(kernel, 1),
        _pair(call.get("strides", [1]), 1),
        _pair(call.get("dilations", [1]), 1),
        _pair(pads[: len(pads) // 2], 0),
        _pair(pads[len(pads) // 2 :], 0),
    )


def _share_padding(window: Window, totals: Sequence[int], *, extra_after: bool) -> Window:
    halves, rests = _pair([total // 2 for total in totals], 0), _pair([total - total // 2 for total in totals], 0)
    return replace(window, before=halves, after=rests) if extra_after else replace(window, before=rests, after=halves)


def _window(call: OnnxCall, image: ModelTensor, kernel: Sequence[int]) -> Window:
    window, mode = _declared_window(call, kernel), call.get("auto_pad", "NOTSET")
    demand(mode in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"), f"its auto_pad is {mode!r}")
    if mode == "NOTSET":
        return window
    totals = [
        0 if mode == "VALID" else max((math.ceil(size / stride) - 1) * stride + span - size, 0)
        for size, stride, span in zip(image.shape[1:3], window.stride, window.span, strict=True)
    ]
    return _share_padding(window, totals, extra_after=mode == "SAME_UPPER")


def convolve(
    call: OnnxCall,
    x: ModelTensor,
    weights: ModelTensor,
    bias: ModelTensor | None,
    *,
    quantizes: bool = False,
    **settings: Any,
) -> ModelTensor:
    """Adds a convolution with constant weights. If it `quantizes`, each image gets its own scale at each invoke."""
    image, filter, groups = to_image(call, x), to_image(call, weights), call.get("group", 1)
    demand(image.shape[3] == groups * filter.shape[3], "its filter does not fit the input's channels and groups")
    call.ignore("kernel_shape")
    window = _window(call, image, filter.shape[1:3])
    image = quantize_rows(call.b, image, 3) if quantizes else image
    if groups == 1 or filter.shape[3] > 1:
        return from_image(call, windows.convolution(call.b, image, filter, bias, window, **settings))
    filter = movement.swap_axes(call.b, filter, 0, 3)
    if filter.encoding.datatype.has_many_scales:
        filter = replace(filter, quantization=replace(filter.encoding, channel_dim=3))
    return from_image(call, windows.depthwise(call.b, image, filter, bias, window, **settings))


@lowers("Conv")
def _convolution(call: OnnxCall) -> ModelTensor:
    bias = call.optional(2)
    return convolve(call, call[0], fixed(call, call[1], "filter"), bias and fixed(call, bias, "bias"))


@lowers("ConvTranspose")
def _deconvolution(call: OnnxCall) -> ModelTensor:
    groups, bias = call.get("group", 1), call.optional(2)
    stored = call.b.known(call[1], "filter")  # Input channels, output channels of a group, and the kernel.
    demand(stored.shape[0] == call[0].shape[1], "its filter does not fit the input's channels")
    grouped = stored.reshape(groups, -1, *stored.shape[1:]).swapaxes(1, 2)
    weights = replace(constant(grouped.reshape(-1, *grouped.shape[2:])), name=call[1].name)
    return deconvolve(call, call[0], weights, bias and fixed(call, bias, "bias"))


def deconvolve(
    call: OnnxCall, x: ModelTensor, weights: ModelTensor, bias: ModelTensor | None, **settings: Any
) -> ModelTensor:
    """Adds a deconvolution, whose `weights` have their output channels first."""
    image, filter = to_image(call, x), to_image(call, weights)
    call.ignore("kernel_shape")
    window, mode = _declared_window(call, filter.shape[1:3]), call.get("auto_pad", "NOTSET")
    extra, sizes = np.array(_pair(call.get("output_padding", [0]), 0)), np.array(image.shape[1:3])
    if "output_shape" in call.attributes or mode.startswith("SAME"):
        wanted = _pair(call.get("output_shape", sizes * window.stride)[2 - call[0].rank :], 1)
        totals = (sizes - 1) * window.stride + window.span + extra - wanted
        window = _share_padding(window, np.maximum(totals, 0), extra_after=mode == "SAME_UPPER")
        extra += np.maximum(-totals, 0)
    adjustment = _pair(extra.tolist(), 0)
    return from_image(call, windows.deconvolution(call.b, image, filter, bias, window, adjustment, **settings))


def _ceiling_padding(call: OnnxCall, image: ModelTensor, window: Window) -> Window:
    """Pads the end so that, with `ceil_mode`, a last partial window counts, unless it starts in the padding."""
    if not call.get("ceil_mode") or call.get("auto_pad", "NOTSET") != "NOTSET":
        return window
    after = []
    for size, stride, span, pre, post in zip(
        image.shape[1:3], window.stride, window.span, window.before, window.after, strict=True
    ):
        last = math.ceil((pre + size + post - span) / stride) * stride
        if last >= pre + size:
            last -= stride
        after.append(max(last + span - pre - size, 0))
    return replace(window, after=_pair(after, 0))


@lowers("MaxPool")
def _max_pooling(call: OnnxCall) -> ModelTensor:
    call.ignore("storage_order")  # It is for the indices, which are refused.
    image = to_image(call, call[0])
    window = _ceiling_padding(call, image, _window(call, image, call.required("kernel_shape")))
    return from_image(call, windows.max_pooling(call.b, image, window))


@lowers("AveragePool")
def _average_pooling(call: OnnxCall) -> ModelTensor:
    b, image = call.b, to_image(call, call[0])
    declared = _window(call, image, call.required("kernel_shape"))
    window = _ceiling_padding(call, image, declared)
    if call.get("count_include_pad"):  # Zeros in the image count. What `ceil_mode` adds still does not.
        zeros = np.minimum(declared.after, window.after)
        image = movement.pad(b, image, (0, *window.before, 0), (0, *zeros.tolist(), 0))
        window = replace(window, before=(0, 0), after=_pair(np.subtract(window.after, zeros).tolist(), 0))
    if window.dilation == (1, 1):
        return from_image(call, windows.average_pooling(b, image, window))
    # XNNPACK's average has no dilation, but a convolution with ones does.
    sums = windows.depthwise(
        b, image, constant(np.ones((1, *window.kernel, image.shape[3])), image.dtype), None, window
    )
    rows, columns = (_taps_inside(window, axis, image.shape[1 + axis], sums.shape[1 + axis]) for axis in range(2))
    return from_image(call, binary(b, "divide", sums, constant(np.outer(rows, columns)[..., None], image.dtype)))


def _taps_inside(window: Window, axis: int, size: int, outputs: int) -> Any:
    starts = np.arange(outputs) * window.stride[axis] - window.before[axis]
    taps = starts[:, None] + np.arange(window.kernel[axis]) * window.dilation[axis]
    return np.count_nonzero((taps >= 0) & (taps < size), axis=1)
