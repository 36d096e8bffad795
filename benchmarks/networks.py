"""Whole networks with seeded weights, on simd and XNNPACK:  python -m benchmarks.networks [NAME...] --library FILE"""

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import click
import numpy as np
from tabulate import tabulate

import xnn_conform as xc
from xnn_conform.bench.peak import peak_rate
from xnn_conform.bench.timer import time_turn, wait_for_idle_threads
from xnn_conform.bench.work import work_of
from xnn_conform.core import Array, Shape, Value


class Layers:
    """Adds fp32 layers to a subgraph whose input is `x`."""

    def __init__(self, shape: Shape) -> None:
        self.g, self.random = xc.Subgraph(), np.random.default_rng(0)
        self.x = self.g.input("x", "fp32", shape)

    def weights(self, *shape: int, terms: int = 100) -> Value:
        return self.g.constant(self.random.standard_normal(shape, np.float32) * np.float32(terms**-0.5))

    def convolution(self, x: Value, outputs: int, height: int, width: int, stride: int = 1) -> Value:
        inputs = shape_of(x)[-1]
        return self.g.convolution_2d(
            x, self.weights(outputs, height, width, inputs, terms=height * width * inputs), self.weights(outputs),
            kernel_height=height, kernel_width=width, subsampling_height=stride, subsampling_width=stride,
            group_input_channels=inputs, group_output_channels=outputs, flags=["tensorflow_same_padding"],
        )  # fmt: skip

    def depthwise(self, x: Value, height: int, width: int, stride: int = 1) -> Value:
        channels = shape_of(x)[-1]
        return self.g.depthwise_convolution_2d(
            x, self.weights(1, height, width, channels, terms=height * width), self.weights(channels),
            kernel_height=height, kernel_width=width, subsampling_height=stride, subsampling_width=stride,
            input_channels=channels, flags=["tensorflow_same_padding"],
        )  # fmt: skip

    def linear(self, x: Value, outputs: int) -> Value:
        inputs = shape_of(x)[-1]
        return self.g.fully_connected(x, self.weights(outputs, inputs, terms=inputs), self.weights(outputs))

    def max_pooling(self, x: Value, side: int) -> Value:
        return self.g.max_pooling_2d(
            x, pooling_height=side, pooling_width=side, stride_height=2, stride_width=2,
            flags=["tensorflow_same_padding"],
        )  # fmt: skip

    def relu(self, x: Value) -> Value:
        return self.g.clamp(x, min=0, max=np.inf)

    def swish(self, x: Value) -> Value:
        return self.g.multiply(x, self.g.sigmoid(x))

    def mean(self, x: Value, *axes: int) -> Value:
        return self.g.static_mean(x, reduction_axes=axes, flags=["keep_dims"])

    def layer_norm(self, x: Value) -> Value:
        g, channels = self.g, shape_of(x)[-1]
        centred = g.subtract(x, self.mean(x, 2))
        factor = g.reciprocal_square_root(g.add(self.mean(g.square(centred), 2), g.constant([1e-6], "fp32")))
        return g.add(g.multiply(g.multiply(centred, factor), self.weights(channels, terms=1)), self.weights(channels))

    def finish(self, y: Value) -> xc.Subgraph:
        self.g.output("y", y)
        return self.g


def shape_of(x: Value) -> Shape:
    assert x.shape is not None
    return x.shape


def resnet_18() -> xc.Subgraph:
    n = Layers((1, 224, 224, 3))
    x = n.max_pooling(n.relu(n.convolution(n.x, 64, 7, 7, 2)), 3)
    for channels, stride in (64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1):
        y = n.convolution(n.relu(n.convolution(x, channels, 3, 3, stride)), channels, 3, 3)
        x = n.relu(n.g.add(y, x if stride == 1 else n.convolution(x, channels, 1, 1, stride)))
    return n.finish(n.linear(n.mean(x, 1, 2), 1000))


#: The expansion, channels, blocks, first stride and filter side of each stage.
_EFFICIENTNET_STAGES = (
    (1, 16, 1, 1, 3), (6, 24, 2, 2, 3), (6, 40, 2, 2, 5), (6, 80, 3, 2, 3),
    (6, 112, 3, 1, 5), (6, 192, 4, 2, 5), (6, 320, 1, 1, 3),
)  # fmt: skip


def efficientnet_b0() -> xc.Subgraph:
    n = Layers((1, 224, 224, 3))
    x = n.swish(n.convolution(n.x, 32, 3, 3, 2))
    for expansion, channels, blocks, stride, side in _EFFICIENTNET_STAGES:
        for block in range(blocks):
            inputs = shape_of(x)[-1]
            y = x if expansion == 1 else n.swish(n.convolution(x, expansion * inputs, 1, 1))
            y = n.swish(n.depthwise(y, side, side, 1 if block else stride))
            squeezed = n.swish(n.convolution(n.mean(y, 1, 2), inputs // 4, 1, 1))
            y = n.g.multiply(y, n.g.sigmoid(n.convolution(squeezed, expansion * inputs, 1, 1)))
            y = n.convolution(y, channels, 1, 1)
            x = n.g.add(y, x) if block else y
    return n.finish(n.linear(n.mean(n.swish(n.convolution(x, 1280, 1, 1)), 1, 2), 1000))


def unet() -> xc.Subgraph:
    def twice(x: Value, channels: int) -> Value:
        return n.relu(n.convolution(n.relu(n.convolution(x, channels, 3, 3)), channels, 3, 3))

    n = Layers((1, 128, 128, 3))
    x, skips = twice(n.x, 16), []
    for channels in 32, 64, 128:
        skips.append(x)
        x = twice(n.max_pooling(x, 2), channels)
    for skip in reversed(skips):
        inputs, channels = shape_of(x)[-1], shape_of(skip)[-1]
        x = n.g.deconvolution_2d(
            x, n.weights(channels, 2, 2, inputs, terms=inputs), n.weights(channels), kernel_height=2, kernel_width=2,
            upsampling_height=2, upsampling_width=2, group_input_channels=inputs, group_output_channels=channels,
        )  # fmt: skip
        x = twice(n.g.concatenate(skip, x, axis=3), channels)
    return n.finish(n.g.sigmoid(n.convolution(x, 2, 1, 1)))


def vit_tiny() -> xc.Subgraph:
    n = Layers((1, 224, 224, 3))
    g = n.g
    patches = g.static_reshape(n.convolution(n.x, 192, 16, 16, 16), new_shape=(1, 196, 192))
    x = g.add(g.concatenate(n.weights(1, 1, 192), patches, axis=1), n.weights(1, 197, 192))
    for _ in range(12):
        y = n.layer_norm(x)
        query, keys, values = (
            g.static_transpose(g.static_reshape(n.linear(y, 192), new_shape=(1, 197, 3, 64)), perm=(0, 2, 1, 3))
            for _ in range(3)
        )
        scores = g.batch_matrix_multiply(g.multiply(query, g.constant([0.125], "fp32")), keys, flags=["transpose_b"])
        mixed = g.static_transpose(g.batch_matrix_multiply(g.softmax(scores), values), perm=(0, 2, 1, 3))
        x = g.add(x, n.linear(g.static_reshape(mixed, new_shape=(1, 197, 192)), 192))
        x = g.add(x, n.linear(g.gelu(n.linear(n.layer_norm(x), 768)), 192))
    return n.finish(n.linear(g.static_slice(n.layer_norm(x), offsets=(0, 0, 0), sizes=(1, 1, 192)), 1000))


def convolutions_1d() -> xc.Subgraph:
    """Makes separable convolutions over time, on `[1, T, 1, C]`, as a small speech model has them."""
    n = Layers((1, 1000, 1, 80))
    x = n.relu(n.convolution(n.x, 128, 5, 1, 2))
    for channels, length in (128, 9), (128, 13), (192, 15), (192, 17), (256, 21), (256, 25):
        y = n.relu(n.convolution(n.depthwise(x, length, 1), channels, 1, 1))
        y = n.convolution(n.depthwise(y, length, 1), channels, 1, 1)
        x = n.relu(n.g.add(y, n.convolution(x, channels, 1, 1)))
    return n.finish(n.convolution(n.relu(n.convolution(x, 256, 3, 1)), 29, 1, 1))


NETWORKS = {make.__name__: make for make in (resnet_18, efficientnet_b0, unet, vit_tiny, convolutions_1d)}


def seeded_inputs(subgraph: xc.Subgraph) -> dict[str, Array]:
    return {x.name: np.random.default_rng(1).standard_normal(shape_of(x), np.float32) for x in subgraph.inputs}


def first_result(make: Callable[[], xc.Runtime], inputs: Mapping[str, Array]) -> float:
    """Times a new runtime, from making it to its first outputs."""
    gc.collect()
    start = time.perf_counter()
    with make() as runtime:
        runtime.run(inputs)
        return time.perf_counter() - start


def invoke_time(runtime: xc.Runtime) -> float:
    seconds = time_turn(runtime.invoke, on_this_thread=runtime.threads == 1)
    wait_for_idle_threads(runtime.threads)
    return seconds


def best_in_turns(timers: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Gives the least time of each timer, which is the one that other work disturbed least."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(rounds)), strict=True)]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(NETWORKS)))
@click.option("--library", type=click.Path(exists=True), required=True)
@click.option("--threads", type=int, multiple=True, default=[1, 2], show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
def main(names: tuple[str, ...], library: str, threads: tuple[int, ...], rounds: int) -> None:
    """Times in ms. A ratio is XNNPACK's time divided by simd's."""
    rows = []
    for name in names or NETWORKS:
        subgraph = NETWORKS[name]()
        inputs = seeded_inputs(subgraph)
        work = work_of(xc.Case(subgraph, [xc.Step(inputs)]))
        peak = peak_rate(work)
        assert peak
        for count in threads:
            makers: list[Callable[[], xc.Runtime]] = [
                partial(xc.SimdRuntime, subgraph, threads=count),
                partial(xc.XnnpackRuntime, subgraph, threads=count, library=library),
            ]
            first, their_first = best_in_turns([partial(first_result, make, inputs) for make in makers], rounds)
            with makers[0]() as ours, makers[1]() as theirs:
                results = ours.run(inputs), theirs.run(inputs)
                np.testing.assert_allclose(results[0]["y"], results[1]["y"], rtol=1e-2, atol=1e-3)
                ours.setup(inputs | results[0])
                theirs.setup(inputs | results[1])
                steady, their_steady = best_in_turns([partial(invoke_time, one) for one in (ours, theirs)], rounds)
            share = work.flops / steady / (peak * count)
            rows.append([name, count, 1e3 * steady, their_steady / steady, share, 1e3 * first, their_first / first])
    headers = ["Network", "Threads", "Invoke", "Ratio", "Share of peak", "First result", "Ratio"]
    click.echo(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
