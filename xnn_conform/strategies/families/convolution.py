"""Convolutions."""

import math
from typing import Any

from ...core import Shape
from ..builder import Builder, Tensor
from ..dice import Dice
from ..growers import grower
from ..shapes import Dim, Form, image
from .weights import biases, choose_row, layer_domain, layer_input, output_channels, static_filter
from .windows import Window, sliding_window, upsampling_window, window_params


def _form(dice: Dice, bulk: float = 3.0) -> Form:
    return image(Dim(fixed=True, multiple=dice.pick(1, 1, 1, 2, 3), weight=1.3), bulk=bulk)


def _layer(b: Builder, op: str, x: Tensor, shape: Shape, channel_dim: int, **settings: Any) -> Tensor:
    channels = shape[channel_dim]
    depth = math.prod(shape) // channels
    row = choose_row(b, x, depth)
    x = layer_input(b, x, row.input, 3)
    weights = static_filter(b, row.filter, shape, channel_dim=channel_dim, depth=depth, channels=channels)
    bias = biases(b, row.bias, x, weights, b.timeline.constant((channels,)), static=True)
    return b.add(op, x, weights, *bias, to=row.output, **settings)


def _grouped_layer(b: Builder, op: str, x: Tensor, window: Window, pixels: int, **settings: Any) -> Tensor:
    groups = b.dice.divisor(x.size(3)) if b.dice.chance(0.45) else 1
    taps, inputs = (window[0].kernel, window[1].kernel), x.size(3) // groups
    outputs = output_channels(b, pixels * groups, math.prod(taps) * x.size(3))
    settings |= {"groups": groups, "group_input_channels": inputs, "group_output_channels": outputs}
    return _layer(b, op, x, (groups * outputs, *taps, inputs), 0, **settings)


def convolve(b: Builder, op: str, x: Tensor, window: Window, flags: list[str]) -> Tensor:
    """Adds a convolution, or a depthwise one, with this window."""
    params = window_params(window, "input_padding", kernel="kernel", stride="subsampling", dilation="dilation")
    flags = flags + b.dice.some(transient_indirection_buffer=0.15)
    channels = x.size(3)
    if op == "convolution_2d":
        return _grouped_layer(b, op, x, window, max(x.largest // channels // 2, 1), flags=flags, **params)
    multiplier = b.dice.pick(1, 1, 1, 2, 3, b.dice.size(12 // channels))
    shape = (1, window[0].kernel, window[1].kernel, channels * multiplier)
    return _layer(b, op, x, shape, 3, flags=flags, input_channels=channels, depth_multiplier=multiplier, **params)


@grower(("convolution_2d", "depthwise_convolution_2d"), _form, layer_domain)
def _convolution(b: Builder, op: str, x: Tensor) -> Tensor:
    return convolve(b, op, x, *sliding_window(b, x))


@grower("deconvolution_2d", lambda dice: _form(dice, 1.0), layer_domain)
def _deconvolution(b: Builder, op: str, x: Tensor) -> Tensor:
    window = rows, columns = upsampling_window(b, x, tiled=b.dice.chance(0.2))
    params = window_params(window, "padding", kernel="kernel", stride="upsampling", dilation="dilation")
    if b.dice.chance(0.5):
        params["adjustment_height"] = b.dice.between(0, rows.stride - 1)
        params["adjustment_width"] = b.dice.between(0, columns.stride - 1)
    return _grouped_layer(b, op, x, window, x.largest // x.size(3) * rows.stride, **params)
