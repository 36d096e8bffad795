"""A depthwise convolution and the pointwise ones around it, row by row."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.simd import available_isas

SIDES = ("top", "right", "bottom", "left")


class Block(xc.Subgraph):
    def __init__(self, shape):
        super().__init__()
        self.random = np.random.default_rng(0)
        self.x = self.input("x", "fp32", shape)
        self.arrays = {"x": self.random.standard_normal(shape, np.float32)}

    def fixed(self, *shape):
        return self.constant(self.random.standard_normal(shape, np.float32))

    def pointwise(self, x, columns, **params):
        depth = x.shape[3]
        sizes = {"kernel_height": 1, "kernel_width": 1, "group_input_channels": depth, "group_output_channels": columns}
        return self.convolution_2d(x, self.fixed(columns, 1, 1, depth), self.fixed(columns), **sizes, **params)

    def depthwise(self, x, kernel=(3, 3), stride=1, padding=(1, 1, 1, 1), multiplier=1, **params):
        params |= {f"input_padding_{side}": amount for side, amount in zip(SIDES, padding, strict=True)}
        params |= {"kernel_height": kernel[0], "kernel_width": kernel[1], "input_channels": x.shape[3]}
        params |= {"subsampling_height": stride, "subsampling_width": stride, "depth_multiplier": multiplier}
        return self.depthwise_convolution_2d(x, self.fixed(1, *kernel, x.shape[3] * multiplier), **params)


@pytest.fixture
def kernels(conform):
    """Judges a graph that ends in `y`, and gives its kernels. With over 8 columns, the rewrites change no bit."""

    def run(g, y):
        g.output("y", y)
        conform(g, g.arrays, threads=(1, 2, 3, 40))
        for isa in available_isas():
            fused, apart = (xc.SimdRuntime(g, isa=isa, flags=flags) for flags in ([], ["no_operator_fusion"]))
            np.testing.assert_array_equal(fused.run(g.arrays)["y"], apart.run(g.arrays)["y"])
        return [name.partition(".")[0] for name in fused.kernels]

    return run


@pytest.mark.parametrize("channels", [3, 37])
@pytest.mark.parametrize("expands", [True, False])
@pytest.mark.parametrize(
    "window",
    [
        {},
        {"stride": 2, "padding": (0, 1, 1, 0)},
        {"kernel": (5, 5), "stride": 2, "padding": (2, 2, 2, 2)},
        {"kernel": (2, 4), "stride": 5, "dilation_width": 2},
        {"kernel": (1, 3), "padding": (4, 0, 3, 0)},
    ],
    ids=str,
)
def test_a_block_is_one_call(kernels, channels, expands, window):
    g = Block((2, 23, 11, 5 if expands else channels))
    wide = g.pointwise(g.x, channels, output_min=-1, output_max=2) if expands else g.x
    assert kernels(g, g.pointwise(g.depthwise(wide, output_min=0, **window), 21)) == ["mobile_block"]


@pytest.mark.parametrize("is_row", [True, False])
def test_it_takes_an_addend_and_gelus(kernels, is_row):
    g = Block((1, 9, 7, 19))
    narrow = g.pointwise(g.depthwise(g.gelu(g.pointwise(g.x, 24))), 19)
    assert kernels(g, g.gelu(g.add(narrow, g.fixed(19) if is_row else g.x))) == ["mobile_block"]


def test_a_pointwise_layer_belongs_to_one_block(kernels):
    g = Block((1, 9, 7, 8))
    assert kernels(g, g.pointwise(g.depthwise(g.pointwise(g.depthwise(g.x), 16)), 9)) == ["mobile_block"] * 2


def test_an_expansion_with_another_reader_stays_out(kernels):
    g = Block((1, 9, 7, 4))
    wide = g.pointwise(g.x, 16)
    assert kernels(g, g.add(g.pointwise(g.depthwise(wide), 16), wide)) == ["matmul_floats", "mobile_block"]


@pytest.mark.parametrize(
    ("depthwise", "pointwise"),
    [
        ({"multiplier": 2}, {}),
        ({"dilation_height": 2}, {}),
        ({}, {"subsampling_width": 2}),
        ({}, {"input_padding_top": 1}),
    ],
    ids=str,
)
def test_near_misses(kernels, depthwise, pointwise):
    g = Block((1, 9, 7, 4))
    assert "mobile_block" not in kernels(g, g.pointwise(g.depthwise(g.x, **depthwise), 6, **pointwise))


def test_its_memory_does_not_grow_with_the_height():
    g = Block((1, 400, 20, 4))
    g.output("y", g.pointwise(g.depthwise(g.pointwise(g.x, 32)), 4))
    runtime = xc.SimdRuntime(g)
    runtime.run(g.arrays)
    assert runtime.arena_bytes < 10 * 20 * 32 * 4


def test_a_block_with_few_columns_gives_the_same_bits_on_any_number_of_threads(conform):
    g = Block((1, 5, 7, 8))
    g.output("y", g.pointwise(g.depthwise(g.pointwise(g.x, 16)), 2))
    conform(g, g.arrays, threads=(1, 2, 40))
