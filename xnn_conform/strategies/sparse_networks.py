"""Small networks with pruned 1x1 convolutions, which XNNPACK may run with the channels first.

It does so only for a whole network of one form, which growing a graph node by node never arrives at: a strided 3x3
convolution of three channels, then layers that have kernels for that layout, and last one that leaves it.
"""

from functools import partial
from typing import Any

import numpy as np

from ..core import Datatype, Value
from ..graph import Case, Step, Subgraph
from .choices import Choices
from .plans import FEW_THREADS

MOST_NODES = 10
_OPS = (
    *("convolution_2d", "depthwise_convolution_2d", "add", "multiply", "hardswish", "sigmoid"),
    *("static_resize_bilinear_2d", "global_average_pooling_2d", "static_mean", "static_sum", "depth_to_space_2d"),
)
_EDGES = tuple(f"input_padding_{edge}" for edge in ("top", "right", "bottom", "left"))
_NEAR_MISSES = (*_EDGES, "subsampling_height", "subsampling_width", "dilation")


def is_in_scope(draw: Choices) -> bool:
    return all(draw.scope.has(op, Datatype.fp32) for op in _OPS)


def sparse_network(draw: Choices) -> Case:
    network = _Network(draw)
    # Any layer may be missing, which is a near miss too, and lets the network shrink.
    has_stem, has_ending = draw.chance(0.97), draw.chance(0.97)
    depth = 3 if has_stem else network.channels
    shapes = [(draw.between(1, 2), draw.between(1, 12), draw.between(1, 20), depth) for _ in range(2)]
    x = start = network.graph.input("x0", "fp32", shapes[0])
    others = (network.elementwise, network.depthwise, network.depthwise, network.excited, network.resized)
    layers = [network.pruned, *draw.sample(others, 3)]
    kept = [layer for layer, chance in zip(layers, (0.97, 0.5, 0.5, 0.5), strict=True) if draw.chance(chance)]
    for layer in [network.stem] * has_stem + draw.details().sample(kept, len(kept)):
        x = draw.group(partial(layer, x))
    network.graph.output("y0", network.ending(x) if has_ending or x is start else x)

    used = shapes[: 1 + draw.feature("reshapes", 0.5)]
    steps = [Step({"x0": network.arrays.uniform(-1, 1, shape).astype(np.float32)}) for shape in used]
    flags = ["hint_sparse_inference", *["force_fp16_inference"] * draw.feature("force_fp16", 0.1)]
    threads = draw.choice(FEW_THREADS)
    return Case(network.graph, steps, frozenset(flags), threads if draw.feature("threads", 0.3) else 1)


class _Network:
    """Each layer keeps the number of channels."""

    def __init__(self, draw: Choices) -> None:
        self.draw, self.arrays, self.graph = draw, draw.details().arrays, Subgraph()
        self.channels = draw.pick(draw.between(1, 18), 4 * draw.between(1, 4))
        self.weights = Datatype.fp16 if draw.feature("mixed_weights", 0.25) else Datatype.fp32

    def convolution(self, x: Value, depth: int, *, side: int, stride: int, density: float = 1.0) -> Value:
        # Zeros that come in runs of output channels have kernels of their own.
        run, count = self.draw.pick(1, 2, 4), self.channels
        kept = self.arrays.random((count, side, side, depth)).repeat(run, axis=0)[:count] < density
        weights = self._constant(kept.shape, self.weights, kept)
        layer = self._window(side, stride)
        layer.update(group_input_channels=depth, group_output_channels=count)
        return self.graph.convolution_2d(x, weights, self._bias(), **layer)

    def stem(self, x: Value) -> Value:
        return self.convolution(x, 3, side=3, stride=2)

    def pruned(self, x: Value) -> Value:
        density = self.draw.pick(0.05, 0.2, 0.2, 0.4)
        return self.convolution(x, self.channels, side=1, stride=1, density=density)

    def depthwise(self, x: Value) -> Value:
        side = self.draw.pick(3, 5)
        weights, window = (
            self._constant((1, side, side, self.channels), self.weights),
            self._window(side, self.draw.pick(1, 2)),
        )
        return self.graph.depthwise_convolution_2d(
            x, weights, self._bias(), input_channels=self.channels, depth_multiplier=1, **window
        )

    def elementwise(self, x: Value) -> Value:
        """A residual, or a constant on either side."""
        shape = self.draw.pick((1, 1, 1, 1), (1, 1, 1, self.channels), (self.channels,), None)
        other = self._constant(shape, Datatype.fp32) if shape else self.graph.hardswish(x)
        return self.draw.pick(self.graph.add, self.graph.multiply)(*self.draw.sample([x, other], 2))

    def excited(self, x: Value) -> Value:
        """Each channel is scaled by a function of its mean."""
        means = self.graph.static_mean(x, reduction_axes=[1, 2], flags=["keep_dims"])
        return self.graph.multiply(x, self.graph.sigmoid(means))

    def resized(self, x: Value) -> Value:
        height, width = self.draw.between(1, 9), self.draw.between(1, 9)
        flags = self.draw.pick([], ["align_corners"], ["tensorflow_legacy_mode"])
        return self.graph.static_resize_bilinear_2d(x, new_height=height, new_width=width, flags=flags)

    def ending(self, x: Value) -> Value:
        draw, graph = self.draw, self.graph
        if draw.chance(0.5) and self.channels % 4 == 0:
            return graph.depth_to_space_2d(x, block_size=2)
        flags = draw.some(keep_dims=0.25)
        if draw.chance(0.3):
            return graph.global_average_pooling_2d(x, flags=flags)
        axes = draw.pick([1, 2], draw.sample(range(4), draw.between(1, 3)))
        return draw.pick(graph.static_mean, graph.static_sum)(x, reduction_axes=axes, flags=flags)

    def _constant(self, shape: tuple[int, ...], datatype: Datatype, kept: Any = True) -> Value:
        numbers = np.where(kept, self.arrays.uniform(-0.5, 0.5, shape), 0)
        return self.graph.constant(numbers, datatype, name=f"c{len(self.graph.values)}")

    def _bias(self) -> Value | None:
        datatype = self.draw.pick(self.weights, Datatype.fp32)
        return self._constant((self.channels,), datatype) if self.draw.chance(0.8) else None

    def _window(self, side: int, stride: int) -> dict[str, Any]:
        """The one that has a kernel with the channels first, or now and then one that just misses it."""
        window = {
            "kernel_height": side,
            "kernel_width": side,
            "subsampling_height": stride,
            "subsampling_width": stride,
        }
        window |= dict.fromkeys(_EDGES, side // 2)
        miss = self.draw.weighted({None: 9 * len(_NEAR_MISSES)} | dict.fromkeys(_NEAR_MISSES, 1))
        if miss == "dilation":
            window |= {"dilation_height": 2, "dilation_width": 2} | dict.fromkeys(_EDGES, side - 1)
        elif miss:
            window[miss] += 1
        return window
