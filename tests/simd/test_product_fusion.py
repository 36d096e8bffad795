"""What moves into a product or into attention, and what must stay out."""

import numpy as np
import pytest

import xnn_conform as xc


class Graph(xc.Subgraph):
    """Keeps random contents for its fp32 inputs."""

    def __init__(self):
        super().__init__()
        self.arrays, self.random = {}, np.random.default_rng(0)

    def given(self, *shape):
        name = f"x{len(self.arrays)}"
        self.arrays[name] = self.random.standard_normal(shape, np.float32)
        return self.input(name, "fp32", shape)

    def fixed(self, *shape):
        return self.constant(self.random.standard_normal(shape, np.float32))

    def number(self, x):
        return self.constant(np.float32(x))

    def convolved(self, x, channels, op="convolution_2d", groups=1, **params):
        sizes = {"group_input_channels": channels // groups, "group_output_channels": channels // groups}
        weights = self.fixed(channels, 3, 3, channels // groups)
        return getattr(self, op)(x, weights, kernel_height=3, kernel_width=3, groups=groups, **sizes, **params)


@pytest.fixture
def operations(conform):
    """Judges a graph that ends in `y`, and gives the operations that are left after the rewrites."""

    def run(g, y, flags=()):
        g.output("y", y)
        conform(g, g.arrays, flags=flags)
        runtime = xc.SimdRuntime(g, flags=["basic_profiling", *flags])
        runtime.run(g.arrays)
        return [name for name, _ in runtime.profile()]

    return run


@pytest.mark.parametrize(
    ("before", "value", "folds"), [((0, 2, 1, 0), 0, True), ((0, 2, 1, 0), 1, False), ((1, 2, 1, 0), 0, False)]
)
@pytest.mark.parametrize("padding", [{"input_padding_left": 2}, {"flags": ["tensorflow_same_padding"]}])
def test_zeros_around_an_image_become_padding(operations, before, value, folds, padding):
    g = Graph()
    x = g.static_constant_pad(g.given(1, 5, 6, 4), pre_paddings=before, post_paddings=(0, 0, 3, 0), padding_value=value)
    assert len(operations(g, g.convolved(x, 4, subsampling_width=2, **padding))) == (1 if folds else 2)


@pytest.mark.parametrize(("addend", "fuses"), [((9, 70), True), ((70,), True), ((9, 1), False), ((2, 9, 70), False)])
@pytest.mark.parametrize("gelu", [False, True])
def test_an_addend_and_a_gelu_follow_a_product(operations, addend, fuses, gelu):
    g = Graph()
    product = g.fully_connected(g.given(9, 11), g.fixed(70, 11), g.fixed(70))
    y = g.add(g.abs(g.given(*addend)), product, output_min=-1, output_max=4)  # The addend is ready only later.
    assert (operations(g, g.gelu(y) if gelu else y) == ["abs", "fully_connected"]) == fuses


def test_a_bounded_product_keeps_its_addend_out(operations):
    g = Graph()
    y = g.add(g.fully_connected(g.given(9, 11), g.fixed(5, 11), output_min=0), g.given(9, 5))
    assert operations(g, y) == ["fully_connected", "add"]


def test_only_one_addend_is_fused_and_none_after_a_gelu(operations):
    g = Graph()
    y = g.add(g.add(g.batch_matrix_multiply(g.given(2, 9, 11), g.given(2, 11, 5)), g.fixed(5)), g.given(2, 9, 5))
    y = g.add(g.gelu(g.fully_connected(y, g.fixed(4, 5))), g.fixed(4))
    assert operations(g, y) == ["batch_matrix_multiply", "add", "fully_connected", "add"]


def test_a_result_does_not_overwrite_an_addend_that_is_also_a_factor(operations):
    g = Graph()
    x = g.abs(g.given(9, 160))
    assert len(operations(g, g.negate(g.add(x, g.fully_connected(x, g.fixed(160, 160)))))) == 3


@pytest.mark.parametrize("addend", [(6,), (1, 13, 13, 6)])
def test_an_addend_follows_groups_and_phases(operations, addend):
    g = Graph()
    y = g.convolved(g.given(1, 3, 3, 6), 6, "deconvolution_2d", groups=2, upsampling_height=5, upsampling_width=5)
    assert operations(g, g.negate(g.add(y, g.abs(g.given(*addend))))) == ["abs", "deconvolution_2d", "negate"]


def attend(g, logits, value):
    return g.batch_matrix_multiply(g.softmax(logits), value)


@pytest.mark.parametrize("queries", [1, 21])
@pytest.mark.parametrize("mask", [(150,), (2, 1, 1, 150), (3, None, 150)])
def test_attention_absorbs_scales_masks_and_transposes(operations, queries, mask):
    g = Graph()
    query, key, value = (
        g.static_transpose(g.given(2, tokens, 3, 9), perm=perm)
        for tokens, perm in ((queries, (0, 2, 1, 3)), (150, (0, 2, 3, 1)), (150, (0, 2, 1, 3)))
    )
    logits = g.divide(g.batch_matrix_multiply(g.multiply(g.given(3, 1, 9), query), key), g.number(3))
    y = attend(g, g.add(g.given(*(size or queries for size in mask)), logits), value)
    assert operations(g, g.static_transpose(y, perm=(2, 0, 1, 3))) == ["fused_attention"]


@pytest.mark.parametrize("queries", [2, 21])
def test_attention_broadcasts_and_takes_transposed_values(operations, queries):
    g = Graph()
    logits = g.batch_matrix_multiply(g.given(3, queries, 1), g.given(30, 1), flags=["transpose_b"])
    weights = g.softmax(g.multiply(g.number(-0.5), logits))
    y = g.batch_matrix_multiply(weights, g.given(2, 1, 5, 30), flags=["transpose_b"])
    assert operations(g, y) == ["fused_attention"]


def test_consecutive_attentions_share_no_transpose(operations):
    g = Graph()
    y = g.given(4, 4, 4)
    for _ in range(2):
        y = g.static_transpose(attend(g, g.batch_matrix_multiply(y, g.given(4, 4)), g.given(4, 4)), perm=(1, 0, 2))
    assert operations(g, y) == ["fused_attention"] * 2


@pytest.mark.parametrize("obstacle", ["exposed", "bounded", "column mask", "flag"])
def test_attention_is_left_alone(operations, obstacle):
    g = Graph()
    logits = g.batch_matrix_multiply(g.given(7, 3), g.given(3, 8))
    if obstacle == "exposed":
        g.output("logits", logits)
    mask = g.given(7, 1 if obstacle == "column mask" else 8)
    y = attend(g, g.add(logits, mask, output_max=1 if obstacle == "bounded" else np.inf), g.given(8, 2))
    assert "softmax" in operations(g, y, ["no_operator_fusion"] * (obstacle == "flag"))
