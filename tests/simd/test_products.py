"""Matrix products, convolutions and attention, at sizes that reach each tile, block and task boundary."""

import itertools

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import REALS, Datatype
from xnn_conform.core.datatypes import as_array
from xnn_conform.ops.matmul import BATCH_SCHEMES
from xnn_conform.ops.weights import SCHEMES
from xnn_conform.simd import available_isas

LAYERS = {
    (scheme.input, weights, bias, output): scheme
    for scheme in SCHEMES
    for weights, bias, output in itertools.product(scheme.filters, scheme.biases, scheme.outputs)
}
WHOLE_BYTE_LAYERS = [types for types, scheme in LAYERS.items() if not scheme.dense_only]
PLAIN_LAYERS = [
    tuple(map(Datatype, names.split()))
    for names in ("fp32 fp32 fp32 fp32", "fp16 fp16 fp16 fp16", "qint8 qcint8 qcint32 qint8", "qdint8 qcint4 fp32 fp32")
]
OFF_CENTRE_LAYER = tuple(map(Datatype, ("quint8", "quint8", "qint32", "quint8")))
SIDES = ("top", "right", "bottom", "left")


class Builder:
    """A graph with random operands. Floats are small integers, so that sums of them must be exact."""

    def __init__(self):
        self.g, self.inputs, self.random = xc.Subgraph(), {}, np.random.default_rng(0)

    def elements(self, datatype, shape):
        low, high = (-3, 3) if datatype.is_float else datatype.code_range
        if datatype in (Datatype.qint32, Datatype.qcint32):
            low, high = -9999, 9999
        return as_array(self.random.integers(low, high, shape, endpoint=True), datatype)

    def input(self, datatype, shape, nonbatch_dims=1):
        if datatype is Datatype.qdint8:
            codes = self.g.internal(datatype, num_nonbatch_dims=nonbatch_dims)
            source = self.input(Datatype.fp32, shape)
            self.inputs[source.name] = self.random.normal(1, 2, shape).astype(np.float32)
            return self.g.convert(source, out=codes)
        name = f"x{len(self.inputs)}"
        self.inputs[name] = self.elements(datatype, shape)
        return self.g.input(name, datatype, shape, **self.quantization(datatype, 1 / 64))

    def quantization(self, datatype, scale):
        zero_point = {Datatype.qint8: -5, Datatype.quint8: 121}.get(datatype, 0)
        return {"scale": scale, "zero_point": zero_point} if datatype.has_scale else {}

    def weights(self, datatype, shape, channel_dim=0, scales=None, **overrides):
        options = self.quantization(datatype, 1 / 2 ** (min(datatype.bits, 8) - 1))
        options["zero_point"] = {Datatype.quint8: 131, Datatype.qcint4: 8, Datatype.qbint4: 8}.get(datatype, 0)
        if datatype is Datatype.qbint4:
            options["block_size"], scales = 32, shape[0] * shape[1] // 32
        if datatype.has_many_scales:
            options["scale"] *= self.random.uniform(0.5, 1, scales or shape[channel_dim])
            options["channel_dim"] = channel_dim
        return self.g.constant(self.elements(datatype, shape), datatype, **options | overrides)

    def result(self, datatype, depth):
        return self.g.internal(datatype, **self.quantization(datatype, depth**0.5 / 64))

    def finish(self, y):
        self.g.output("y", y)
        return self.g, self.inputs


def fully_connected(types, rows, depth, columns, transposed=False, weights_options=(), **params):
    b = Builder()
    x = b.input(types[0], (rows, depth))
    shape = (depth, columns) if transposed else (columns, depth)
    weights, bias = (
        b.weights(types[1], shape, int(transposed), **dict(weights_options)),
        b.weights(types[2], (columns,)),
    )
    flags = ["transpose_weights"] * transposed
    return b.finish(b.g.fully_connected(x, weights, bias, out=b.result(types[3], depth), flags=flags, **params))


def convolution(
    op, types, image, channels, columns, kernel, stride=(1, 1), dilation=(1, 1), padding=(0,) * 4, groups=1
):
    b = Builder()
    x = b.input(types[0], (*image, groups * channels), nonbatch_dims=3)
    weights, bias = b.weights(types[1], (groups * columns, *kernel, channels)), b.weights(types[2], (groups * columns,))
    step, pad = ("subsampling", "input_padding") if op == "convolution_2d" else ("upsampling", "padding")
    params = {f"{pad}_{side}": amount for side, amount in zip(SIDES, padding, strict=True)}
    for name, pair in {"kernel": kernel, step: stride, "dilation": dilation}.items():
        params |= {f"{name}_height": pair[0], f"{name}_width": pair[1]}
    if op == "deconvolution_2d":
        params["adjustment_height"] = stride[0] - 1
    params |= {"groups": groups, "group_input_channels": channels, "group_output_channels": columns}
    return b.finish(getattr(b.g, op)(x, weights, bias, out=b.result(types[3], weights.data[0].size), **params))


@pytest.mark.parametrize("types", LAYERS, ids="-".join)
def test_fully_connected_in_every_scheme(conform, types):
    blockwise = types[1] is Datatype.qbint4
    conform(*fully_connected(types, 13, 96 if blockwise else 37, 83, output_min=-20.5, output_max=2**30 + 1))
    conform(*fully_connected(types, 31, 32, 53, output_min=-20.5))
    conform(*fully_connected(types, 1, 32 if blockwise else 3, 5, transposed=not blockwise))


@pytest.mark.parametrize("types", PLAIN_LAYERS, ids="-".join)
def test_every_shape_of_tile(conform, types):
    for rows, columns in itertools.product(range(1, 9), (3, 8, 12, 16, 29, 48, 63)):
        conform(*fully_connected(types, rows, 9, columns), threads=[1])


@pytest.mark.parametrize("types", PLAIN_LAYERS, ids="-".join)
@pytest.mark.parametrize("size", [(401, 17, 20), (14, 9001, 70), (2, 300, 700)], ids=["tall", "deep", "wide"])
def test_products_of_several_tasks_and_blocks(conform, types, size):
    conform(*fully_connected(types, *size))


@pytest.mark.parametrize("types", LAYERS, ids="-".join)
def test_a_single_row_over_several_groups_of_panels(conform, types):
    depth = 96 if types[1] is Datatype.qbint4 else 75
    for columns in (128, 341):
        conform(*fully_connected(types, 1, depth, columns, output_min=-20.5))
    conform(*fully_connected(types, 5, depth, 115))  # A single tile of rows has the same compact weights.


@pytest.mark.parametrize("flags", [(), ("transpose_b",)], ids=str)
@pytest.mark.parametrize(("depth", "columns"), [(1, 9), (9, 1), (37, 127), (5, 2100), (300, 300)])
@pytest.mark.parametrize("datatype", REALS)
def test_a_single_row_times_a_matrix_that_is_not_static(conform, flags, depth, columns, datatype):
    b = Builder()
    x, w = b.input(datatype, (3, 1, depth)), b.input(datatype, (3, *(depth, columns)[:: -1 if flags else 1]))
    conform(*b.finish(b.g.batch_matrix_multiply(x, w, out=b.result(datatype, depth), flags=flags)))


@pytest.mark.parametrize("rows", [1, 5, 41])
@pytest.mark.parametrize(("block_size", "scale_datatype"), [(32, "fp16"), (96, "bf16"), (192, "fp16")])
def test_blockwise_weights(conform, rows, block_size, scale_datatype):
    types = tuple(map(Datatype, ("qdint8", "qbint4", "fp32", "fp32")))
    scales = np.random.default_rng(1).uniform(0.01, 1, 83 * 192 // block_size)
    options = {"block_size": block_size, "scale": scales, "scale_datatype": scale_datatype}
    g, inputs = fully_connected(types, rows, 192, 83, weights_options=options)
    conform(g, inputs)
    inputs["x0"][0] = 0  # Only the bias is left, whatever the zero point's share rounds to.
    conform(g, inputs)


@pytest.mark.parametrize("rows", [1, 5, 41])
@pytest.mark.parametrize("code", [0, 15])
@pytest.mark.parametrize("datatype", [Datatype.qcint4, Datatype.qbint4])
def test_the_largest_products_of_nibbles_do_not_overflow(conform, rows, code, datatype):
    g, inputs = fully_connected((Datatype.qdint8, datatype, Datatype.fp32, Datatype.fp32), rows, 160, 64)
    weights = g.nodes[-1].inputs[1]
    weights.data, inputs["x0"][...] = np.full_like(weights.data, code), 1
    conform(g, inputs)


@pytest.mark.parametrize(
    ("types", "zero_point"),
    [("quint8 quint8 qint32 quint8", 128), ("qint8 qcint4 qcint32 qint8", 0), ("fp32 qcint4 fp32 fp32", 0)],
)
def test_zero_points_that_change_how_weights_are_read(conform, types, zero_point):
    types = tuple(map(Datatype, types.split()))
    conform(*fully_connected(types, 7, 42, 19, weights_options={"zero_point": zero_point}))


@pytest.mark.parametrize("size", [(13, 37, 83), (401, 20, 20), (2, 9001, 70), (1, 3, 1)], ids=str)
def test_two_bit_weights_with_real_zero_points(conform, size):
    types, zero_points = tuple(map(Datatype, ("qdint8", "qcint2", "fp32", "fp32"))), np.linspace(-1.5, 0.5, size[2])
    conform(*fully_connected(types, *size, weights_options={"zero_point": zero_points}))


@pytest.mark.parametrize("first", [Datatype.fp32, Datatype.qdint8])
def test_matrices_that_are_converted_to_qcint8(conform, first):
    b = Builder()
    a, codes = b.input(first, (3, 5, 21)), b.input(Datatype.qint8, (3, 21, 19))
    codes.zero_point = 0
    converted = b.g.convert(codes, out=b.g.internal("qcint8", scale=[codes.scale] * 19, channel_dim=2))
    conform(*b.finish(b.g.batch_matrix_multiply(a, converted)))


@pytest.mark.parametrize("datatype", [Datatype.qcint8, Datatype.qbint4])
def test_dynamically_quantized_rows_that_are_not_the_products_rows(conform, datatype):
    b = Builder()
    x, weights = b.input(Datatype.qdint8, (4, 48)), b.weights(datatype, (5, 64))
    conform(*b.finish(b.g.fully_connected(x, weights, flags=["tensorflow_reshape_2d"])))


@pytest.mark.parametrize("types", BATCH_SCHEMES, ids="-".join)
@pytest.mark.parametrize("flags", [(), ("transpose_b",), ("transpose_a",)], ids=str)
def test_batched_products_broadcast_both_ways(conform, types, flags):
    for is_static in [True] if types[1] is Datatype.qcint8 else [True, False]:
        b = Builder()
        x = b.input(types[0], (2, 1, 3, *((35, 7) if "transpose_a" in flags else (7, 35))))
        shape = (2, 1, *((70, 35) if "transpose_b" in flags else (35, 70)))
        columns = shape.index(70)
        w = b.weights(types[1], shape, columns, scales=2 * 70) if is_static else b.input(types[1], shape)
        conform(*b.finish(b.g.batch_matrix_multiply(x, w, out=b.result(types[2], 35), flags=flags)))


@pytest.mark.parametrize("op", ["convolution_2d", "deconvolution_2d"])
@pytest.mark.parametrize("types", WHOLE_BYTE_LAYERS, ids="-".join)
def test_convolutions_in_every_scheme(conform, op, types):
    conform(*convolution(op, types, (2, 6, 7), 5, 19, (3, 2), stride=(2, 1), padding=(1, 2, 0, 1), groups=2))


@pytest.mark.parametrize("op", ["convolution_2d", "deconvolution_2d"])
@pytest.mark.parametrize("types", PLAIN_LAYERS[:3], ids="-".join)
@pytest.mark.parametrize(
    "window",
    [
        {"kernel": (1, 1)},
        {"kernel": (1, 1), "stride": (3, 2)},
        {"kernel": (1, 1), "groups": 3},
        {"kernel": (2, 2), "stride": (2, 2)},
        {"kernel": (3, 3), "padding": (1, 1, 1, 1)},
        {"kernel": (3, 4), "stride": (2, 4), "dilation": (2, 2), "padding": (4, 0, 1, 5)},
        {"kernel": (5, 3), "stride": (3, 2), "dilation": (2, 3), "padding": (0, 3, 2, 0)},
    ],
    ids=str,
)
def test_windows(conform, op, types, window):
    for channels in (3, 36):
        conform(*convolution(op, types, (2, 11, 23), channels, 21, **window))


@pytest.mark.parametrize("op", ["convolution_2d", "deconvolution_2d"])
@pytest.mark.parametrize("types", [*PLAIN_LAYERS[:3], OFF_CENTRE_LAYER], ids="-".join)
def test_images_one_pixel_wide(conform, op, types):
    for stride, dilation in ((1, 1), (3, 1), (2, 3)):
        conform(*convolution(op, types, (2, 29, 1), 37, 19, (4, 1), (stride, 1), (dilation, 1), padding=(2, 0, 1, 0)))


@pytest.mark.parametrize("types", [*PLAIN_LAYERS[:3], OFF_CENTRE_LAYER], ids="-".join)
@pytest.mark.parametrize("columns", [1, 2, 3, 8])
def test_few_columns(conform, types, columns):
    for channels in (4, 6, 7):
        conform(*convolution("convolution_2d", types, (2, 4, 7), channels, columns, (3, 3), padding=(1,) * 4))
    b = Builder()
    x, w = b.input(types[0], (2, 19, 36)), b.input(types[0], (2, 36, columns))
    conform(*b.finish(b.g.batch_matrix_multiply(x, w, out=b.result(types[3], 36))))


def test_lines_in_the_padding_are_skipped_in_each_block_of_the_depth(conform):
    window = {"kernel": (3, 3), "dilation": (2, 1), "padding": (5, 1, 3, 1)}
    conform(*convolution("convolution_2d", PLAIN_LAYERS[0], (2, 4, 7), 1400, 17, **window))


@pytest.mark.parametrize("types", WHOLE_BYTE_LAYERS, ids="-".join)
def test_groups_of_one_channel_run_as_a_depthwise_convolution(conform, types):
    g, inputs = convolution("convolution_2d", types, (2, 5, 13), 1, 2, (3, 2), padding=(1, 2, 0, 1), groups=19)
    conform(g, inputs)
    runtime = xc.SimdRuntime(g)
    runtime.run(inputs)
    assert any(name.startswith("depthwise") for name in runtime.kernels)


@pytest.mark.parametrize("types", [*PLAIN_LAYERS[:3], OFF_CENTRE_LAYER], ids="-".join)
@pytest.mark.parametrize(
    ("image", "channels", "window"),
    [
        ((2, 90, 1), 21, {"kernel": (7, 1), "padding": (3, 0, 3, 0)}),
        ((1, 1, 700), 70, {"kernel": (1, 3), "padding": (0, 1, 0, 1)}),
        ((1, 3, 150), 1, {"kernel": (2, 4), "padding": (1, 2, 0, 1)}),
        ((1, 3, 61), 3, {"kernel": (3, 3), "stride": (1, 2), "padding": (1,) * 4}),
        ((1, 5, 41), 19, {"kernel": (3, 3), "dilation": (2, 3), "padding": (3,) * 4}),
        ((1, 2, 60), 70, {"kernel": (2, 3), "dilation": (1, 9), "padding": (0, 9, 1, 9)}),
        ((3, 2, 2), 83, {"kernel": (5, 5), "padding": (2,) * 4}),
    ],
    ids=str,
)
def test_depthwise_tiles_along_each_axis(conform, types, image, channels, window):
    conform(*convolution("convolution_2d", types, image, 1, 1, groups=channels, **window))


def test_a_convolution_copies_only_a_block_of_windows():
    g, inputs = convolution("convolution_2d", PLAIN_LAYERS[1], (1, 200, 200), 16, 8, (3, 3))
    runtime = xc.SimdRuntime(g)
    runtime.run(inputs)
    assert runtime.arena_bytes < inputs["x0"].nbytes / 4


def test_weights_are_packed_once_for_all_shapes_and_runtimes():
    g, inputs = fully_connected(PLAIN_LAYERS[0], 500, 40, 30)
    cache = xc.WeightsCache()
    for rows, threads in ((1, 1), (500, 2)):
        xc.SimdRuntime(g, threads=threads, weights_cache=cache).run({"x0": inputs["x0"][:rows]})
        assert len(cache) == 1


def attention(datatype, heads, queries, keys, channels, value_channels, shared=False, **params):
    b = Builder()
    key_heads = heads[:-1] if shared else heads
    shapes = (*heads, queries, channels), (*key_heads, keys, channels), (*key_heads, keys, value_channels)
    operands = [b.input(datatype, shape) for shape in (*shapes, (channels,), (queries, keys))]
    if datatype.is_float:
        b.inputs["x3"] = as_array(b.random.uniform(0, 1 / channels, channels), datatype)
    return b.finish(b.g.scaled_dot_product_attention(*operands, **params))


@pytest.mark.parametrize("datatype", REALS)
@pytest.mark.parametrize("queries", [1, 3, 70])
def test_attention_over_several_blocks(conform, datatype, queries):
    conform(*attention(datatype, (2, 2), queries, 801, 7, 19))
    conform(*attention(datatype, (2, 3), queries, 5, 18, 3, shared=True, cap=1.5))


@pytest.mark.parametrize("queries", [1, 2, 20])
def test_attention_with_whole_blocks_masked(conform, queries):
    g, inputs = attention(Datatype.fp32, (1,), queries, 4000, 4, 4)
    inputs["x4"][::2, :3900] = inputs["x4"][1::2, 100:] = -np.inf
    conform(g, inputs)
    runtime, finite = xc.SimdRuntime(g), inputs | {"x4": np.nan_to_num(inputs["x4"])}
    np.testing.assert_array_equal(runtime.run(finite)["y"].copy(), runtime.run(inputs)["y"])


@pytest.mark.parametrize("isa", available_isas())
@pytest.mark.parametrize("queries", [1, 20])
def test_attention_does_not_overflow_on_the_way_to_a_mean(isa, queries):
    g, inputs = attention(Datatype.fp32, (1,), queries, 300, 4, 4)
    inputs["x2"][...] = 3e38
    np.testing.assert_allclose(xc.SimdRuntime(g, isa=isa).run(inputs)["y"], 3e38, rtol=1e-4)


def test_attention_memory_does_not_grow_with_tokens():
    sizes = []
    for tokens in (500, 2000):
        g, inputs = attention(Datatype.fp32, (2,), tokens, tokens, 4, 4)
        runtime = xc.SimdRuntime(g)
        runtime.reshape({name: x.shape for name, x in inputs.items()})
        sizes.append(runtime.arena_bytes)
    assert sizes[1] < 1.5 * sizes[0] < 500 * 500
