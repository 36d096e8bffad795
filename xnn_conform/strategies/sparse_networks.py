"""Small networks with pruned 1x1 convolutions, which XNNPACK may run with the channels first.

It does so only for a whole network of one form, which growing a graph node by node never arrives at.
"""

from typing import Any

import numpy as np

from ..core import Datatype, Value
from ..graph import Case, Step, Subgraph
from .choices import Choices

MOST_NODES = 6
_OPS = (
    *("convolution_2d", "depthwise_convolution_2d", "add", "hardswish", "static_resize_bilinear_2d"),
    *("global_average_pooling_2d", "static_mean", "depth_to_space_2d"),
)


def is_in_scope(draw: Choices) -> bool:
    return all(draw.scope.has(op, Datatype.fp32) for op in _OPS)


def sparse_network(draw: Choices) -> Case:
    graph, channels = Subgraph(), 4 * draw.between(1, 4)

    def weights(*shape: int, density: float = 1.0) -> Value:
        numbers = draw.arrays.uniform(-0.5, 0.5, shape) * (draw.arrays.random(shape) < density)
        return graph.constant(numbers, name=f"c{len(graph.values)}")

    def convolve(x: Value, depth: int, count: int, side: int, density: float) -> Value:
        layer = {"group_input_channels": depth, "group_output_channels": count, **_window(side, 1 + side // 2)}
        return graph.convolution_2d(x, weights(count, side, side, depth, density=density), weights(count), **layer)

    shapes = [(draw.between(1, 2), draw.between(3, 12), draw.between(3, 20), 3) for _ in range(2)]
    x = convolve(graph.input("x0", "fp32", shapes[0]), 3, channels, 3, 1.0)
    if draw.chance(0.7):
        side = draw.pick(3, 5)
        layer = {"input_channels": channels, "depth_multiplier": 1, **_window(side, draw.pick(1, 2))}
        x = graph.depthwise_convolution_2d(x, weights(1, side, side, channels), weights(channels), **layer)
    pruned = convolve(x, channels, channels, 1, draw.pick(0.05, 0.2))
    x = graph.add(x, pruned) if draw.chance(0.3) else graph.hardswish(pruned) if draw.chance(0.5) else pruned
    if draw.chance(0.3):
        x = graph.static_resize_bilinear_2d(x, new_height=draw.between(2, 9), new_width=draw.between(2, 9))
    ending = draw.pick("pooling", "mean", "depth_to_space")
    if ending == "mean":
        x = graph.static_mean(x, reduction_axes=[1, 2], flags=draw.some(keep_dims=0.5))
    else:
        x = graph.global_average_pooling_2d(x) if ending == "pooling" else graph.depth_to_space_2d(x, block_size=2)
    graph.output("y0", x)
    used = shapes[: 1 + draw.feature("reshapes", 0.5)]
    steps = [Step({"x0": draw.arrays.uniform(-1, 1, shape).astype(np.float32)}) for shape in used]
    return Case(graph, steps, frozenset(["hint_sparse_inference"]))


def _window(side: int, stride: int) -> dict[str, Any]:
    paddings = {f"input_padding_{edge}": side // 2 for edge in ("top", "right", "bottom", "left")}
    return {
        "kernel_height": side,
        "kernel_width": side,
        "subsampling_height": stride,
        "subsampling_width": stride,
    } | paddings
