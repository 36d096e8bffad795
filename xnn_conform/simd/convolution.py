"""Convolutions and deconvolutions, as matrix products whose rows are windows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..core import Array
from ..core.sizes import larger
from ..ops.windows import Axis, declared_axes, window_axes
from .cells import Layout, Taps
from .depthwise import is_depthwise, lower_depthwise
from .operations import Operation
from .planner import Planner, divide_up, lowering
from .product import BatchAxis, Product, lower_product


class _Phase(NamedTuple):
    """Along one axis, every `step`th output from `first` on, and the taps of the filter that they use."""

    taps: Taps
    kernel: range
    first: int = 0
    step: int = 1


@dataclass(frozen=True)
class FilterTaps:
    """An arrangement of some of a filter's taps, with a matrix for each group."""

    groups: int
    rows: range
    columns: range
    #: Whether the rows of the filter are the segments. Else all its taps are one.
    has_segments: bool = True

    def __call__(self, weights: Array) -> Array:
        taps = weights[:, _as_slice(self.rows), _as_slice(self.columns)]
        segments = taps.shape[1:2] if self.has_segments else (1,)
        depth = math.prod(taps.shape[1 + self.has_segments :])
        return taps.reshape(self.groups, len(taps) // self.groups, *segments, depth)


def _as_slice(taps: range) -> slice:
    return slice(taps.start, taps.stop if taps.stop >= 0 else None, taps.step)


@lowering("convolution_2d")
def _lower_convolution(plan: Planner, node: Operation) -> None:
    if is_depthwise(node):
        lower_depthwise(plan, node)
        return
    inputs, outputs = node.inputs[0].shape[1:3], node.outputs[0].shape[1:3]
    vertical, horizontal = (
        _Phase(Taps(size, count, axis.kernel, -axis.before, axis.stride, axis.dilation), range(axis.kernel))
        for axis, size, count in zip(window_axes(node, *inputs), inputs, outputs, strict=True)
    )
    _lower_phase(plan, node, vertical, horizontal)


@lowering("deconvolution_2d")
def _lower_deconvolution(plan: Planner, node: Operation) -> None:
    """Lowers to several convolutions, since outputs that are a whole number of strides apart use the same taps."""
    inputs, outputs = node.inputs[0].shape[1:3], node.outputs[0].shape[1:3]
    verticals, horizontals = (list(_phases(*axis)) for axis in zip(declared_axes(node), inputs, outputs, strict=True))
    reached = math.prod(sum(phase.taps.outputs for phase in phases) for phases in (verticals, horizontals))
    if reached < math.prod(outputs):  # The others are the bias alone: a product with no taps.
        _lower_phase(
            plan, node, *(_Phase(Taps(size, count, 0), range(0)) for size, count in zip(inputs, outputs, strict=True))
        )
    for vertical in verticals:
        for horizontal in horizontals:
            _lower_phase(plan, node, vertical, horizontal)


def _phases(axis: Axis, inputs: int, outputs: int) -> Iterator[_Phase]:
    common = math.gcd(axis.stride, axis.dilation)
    period = axis.stride // common  # Taps this far apart reach the same outputs.
    for tap in range(min(period, axis.kernel)):
        kernel = range(tap, axis.kernel, period)[::-1]  # The last tap reads the first input.
        shift, first = divmod(kernel[0] * axis.dilation - axis.before, axis.stride)
        if first < outputs:
            count = divide_up(outputs - first, axis.stride)
            taps = Taps(inputs, count, len(kernel), origin=-shift, dilation=axis.dilation // common)
            yield _Phase(taps, kernel, first, axis.stride)


def _lower_phase(plan: Planner, node: Operation, vertical: _Phase, horizontal: _Phase) -> None:
    x, (y,) = node.inputs[0], node.outputs
    images, height, width, y_channels = y.shape
    groups, channels, columns = (node.params[f"group{name}"] for name in ("s", "_input_channels", "_output_channels"))
    taps = vertical.taps, horizontal.taps
    y_layout = Layout(horizontal.step * y_channels, vertical.step * width * y_channels, height * width * y_channels)
    # An image one pixel wide lies in memory as a line does, and tiles lie along lines.
    is_turned = horizontal.taps.taps == 1 and larger(x.shape[2], width) == 1
    if is_turned:
        taps, y_layout = taps[::-1], Layout(y_layout.line_stride, y_layout.image_stride, y_layout.image_stride)
    product = Product(
        node,
        x,
        images,
        *taps,
        channels,
        pixel_stride=x.shape[-1],
        columns=columns,
        arrange=FilterTaps(groups, vertical.kernel, horizontal.kernel, not is_turned),
        y_layout=y_layout,
        y_offset=(vertical.first * width + horizontal.first) * y_channels,
        batch=[BatchAxis(groups, a_stride=channels, y_stride=columns, bias_stride=columns, b_stride=1)],
        is_whole=node.op == "convolution_2d",
    )
    lower_product(plan, product)
