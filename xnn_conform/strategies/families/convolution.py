"""Convolutions."""

import math
from typing import Any

from ...core import Shape
from ..builder import CaseBuilder, Operand
from ..growers import grower
from ..plans import EACH_CHANNEL, Long
from ..shapes import Dim, ShapeForm, image
from .weights import biases, choose_row, layer_domain, layer_input, output_channels, static_filter
from .windows import Window, sized_for_window, sliding_window, upsampling_window, window_params


def _form(b: CaseBuilder, bulk: float = 3.0) -> ShapeForm:
    multiple = 1 if b.plan.channels else b.draw.pick(1, 1, 1, 2, 3)  # Leaves room for groups.
    return image(Dim(fixed=True, multiple=multiple, weight=1.3, size=b.plan.channels * b.plan.groups), bulk=bulk)


def _layer(b: CaseBuilder, op: str, x: Operand, shape: Shape, channel_dim: int, **settings: Any) -> Operand:
    channels = shape[channel_dim]
    b.check_size([shape])
    depth = math.prod(shape) // channels
    row = choose_row(b, x, depth)
    x = layer_input(b, x, row.input, 3)
    weights = static_filter(b, row.filter, shape, channel_dim=channel_dim, depth=depth, channels=channels)
    bias = biases(b, row.bias, x, weights, b.timeline.constant((channels,)), static=True)
    return b.add(op, x, weights, *bias, to=row.output, **settings)


def _grouped_layer(b: CaseBuilder, op: str, x: Operand, window: Window, pixels: int, **settings: Any) -> Operand:
    groups = b.draw.divisor(x.size(3)) if b.draw.chance(0.45) and not b.plan.channels else b.plan.groups
    groups = 1 if op == "deconvolution_2d" and b.draw.scope.is_tflite else groups or x.size(3)
    taps, inputs = (window[0].kernel, window[1].kernel), x.size(3) // groups
    is_depthwise = b.plan.groups == EACH_CHANNEL
    outputs = 1 if is_depthwise else output_channels(b, pixels * groups, math.prod(taps) * x.size(3), groups)
    settings |= {"groups": groups, "group_input_channels": inputs, "group_output_channels": outputs}
    return _layer(b, op, x, (groups * outputs, *taps, inputs), 0, **settings)


def convolve(b: CaseBuilder, op: str, x: Operand, window: Window, flags: list[str]) -> Operand:
    """Adds a convolution, or a depthwise one, with this window."""
    params = window_params(window, "input_padding", kernel="kernel", stride="subsampling", dilation="dilation")
    flags = flags + b.draw.some(transient_indirection_buffer=0.15)
    channels = x.size(3)
    if op == "convolution_2d":
        return _grouped_layer(b, op, x, window, max(x.largest // channels // 2, 1), flags=flags, **params)
    if b.plan.long is Long.own:
        multiplier = b.plan.length // channels + 1
    else:
        multiplier = b.plan.multiplier if b.plan.channels else b.draw.pick(1, 1, 2, 2, 3, b.draw.size(12 // channels))
    shape = (1, window[0].kernel, window[1].kernel, channels * multiplier)
    return _layer(b, op, x, shape, 3, flags=flags, input_channels=channels, depth_multiplier=multiplier, **params)


@grower(("convolution_2d", "depthwise_convolution_2d"), lambda b: sized_for_window(b, _form(b)), layer_domain)
def _convolution(b: CaseBuilder, op: str, x: Operand) -> Operand:
    return convolve(b, op, x, *sliding_window(b, x))


@grower("deconvolution_2d", lambda b: _form(b, 1.0), layer_domain)
def _deconvolution(b: CaseBuilder, op: str, x: Operand) -> Operand:
    window = rows, columns = upsampling_window(b, x, tiled=b.draw.chance(0.2) and not b.plan.kernel)
    params = window_params(window, "padding", kernel="kernel", stride="upsampling", dilation="dilation")
    if b.draw.chance(0.5):
        params["adjustment_height"] = b.draw.between(0, rows.stride - 1)
        params["adjustment_width"] = b.draw.between(0, columns.stride - 1)
    return _grouped_layer(b, op, x, window, x.largest // x.size(3) * rows.stride, **params)
