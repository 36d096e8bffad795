"""The kernels that stream through a tensor, at the shapes where they change their way of doing so."""

import itertools
import math
from functools import partial

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.runtime.execution import execute
from xnn_conform.simd import available_isas
from xnn_conform.simd.planner import even_share

QUANTIZATION = {"qint8": {"scale": 0.5, "zero_point": -7}, "quint8": {"scale": 0.5, "zero_point": 131}}


class Nodes:
    """Many nodes side by side in one graph, each on inputs of its own."""

    def __init__(self, datatype):
        self.datatype, self.graph, self.inputs = datatype, xc.Subgraph(), {}
        self.random = np.random.default_rng(0)

    def input(self, shape, nans=False):
        datatype, name = xc.Datatype(self.datatype), f"x{len(self.inputs)}"
        if datatype.is_float:
            numbers = self.random.uniform(-6, 4, shape)
            if nans:
                numbers.flat[self.random.integers(numbers.size, size=2)] = np.nan, -np.nan
        else:
            numbers = self.random.integers(*np.clip(datatype.code_range, -9999, 9999), shape, endpoint=True)
        self.inputs[name] = numbers.astype(datatype.storage)
        return self.graph.input(name, datatype, shape, **QUANTIZATION.get(self.datatype, {}))

    def add(self, op, *inputs, scale=0.5, **params):
        quantization = QUANTIZATION[self.datatype] | {"scale": scale} if self.datatype in QUANTIZATION else {}
        y = getattr(self.graph, op)(*inputs, out=self.graph.internal(self.datatype, **quantization), **params)
        self.graph.output(f"y{len(self.graph.nodes)}", y)


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "qint8"])
def test_transposes_of_any_sides_and_units(datatype):
    nodes, sides = Nodes(datatype), (2, 3, 4, 5, 7, 8, 9, 15, 17, 70)
    shapes = [(rows, columns, 1) for rows, columns in itertools.product(sides, sides)]
    shapes += [(*matrix, unit) for matrix in ((2, 21), (21, 3), (19, 18)) for unit in (2, 3, 4, 5, 8, 12, 17)]
    shapes += [(67, 256, 1), (256, 67, 1), (256, 256, 1), (145, 131, 1), (3, 6001, 1), (6001, 3, 1)]
    for shape in shapes:
        nodes.add("static_transpose", nodes.input((2, *shape)), perm=(0, 2, 1, 3))
    for isa in available_isas():
        case = xc.Case(nodes.graph, [xc.Step(nodes.inputs)], threads=2)
        outcome = execute(case, partial(xc.SimdRuntime, isa=isa))
        for x, y in zip(nodes.inputs.values(), outcome.steps[0].outputs.values(), strict=True):
            assert y.tobytes() == x.swapaxes(1, 2).tobytes(), (isa, x.shape)


@pytest.mark.parametrize("datatype", ["fp32", "qint8"])
def test_short_runs_and_rows_with_gaps(conform, datatype):
    nodes = Nodes(datatype)
    for length in (1, 2, 3, 5, 7, 8, 11, 17, 31):
        nodes.add("concatenate", nodes.input((9, length)), nodes.input((9, 3)), axis=1)
        nodes.add("static_slice", nodes.input((2, 9, length + 1)), offsets=(0, 0, 1), sizes=(2, 9, length))
        nodes.add("static_broadcast", nodes.input((1, length, 1)), new_shape=(9, length, 3))
        nodes.add("static_transpose", nodes.input((20, 2, length)), perm=(2, 1, 0))
    conform(nodes.graph, nodes.inputs)


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "qint8", "quint8", "int32"])
@pytest.mark.parametrize("op", ["static_mean", "static_max", "static_min"])
def test_reductions_of_narrow_and_wide_rows(conform, op, datatype):
    nodes = Nodes(datatype)
    for shape in ((3, 531, 3), (2, 131, 24), (1, 35, 333), (300, 3, 5), (1, 2, 4500), (1, 4500, 2), (3, 1, 91)):
        x = nodes.input(shape, nans=op != "static_mean")
        for axis in (1, 2):
            nodes.add(op, x, reduction_axes=[axis], scale=0.25 if op == "static_mean" else 0.5)
    conform(nodes.graph, nodes.inputs)


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "bf16", "qint8", "quint8", "int32"])
@pytest.mark.parametrize("op", ["max_pooling_2d", "average_pooling_2d"])
def test_poolings_in_pieces(conform, op, datatype):
    nodes = Nodes(datatype)
    for shape, (height, width), stride in (
        ((1, 4, 23, 3), (3, 3), 2),
        ((2, 3, 99, 37), (3, 3), 1),
        ((1, 5, 11, 70), (2, 5), 3),
        ((2, 150, 1, 21), (3, 1), 2),
        ((1, 2, 75, 19), (2, 70), 4),
    ):
        window = {"pooling_height": height, "pooling_width": width, "stride_height": stride, "stride_width": stride}
        padding = {"input_padding_top": 1, "input_padding_right": width // 2}
        nodes.add(op, nodes.input(shape, nans=op == "max_pooling_2d"), output_min=-3, output_max=3, **window, **padding)
    conform(nodes.graph, nodes.inputs)


@pytest.mark.parametrize("datatype", ["fp32", "bf16", "qint8"])
def test_resizing_in_pieces(conform, datatype):
    nodes = Nodes(datatype)
    for shape, height, width in (((2, 5, 9, 3), 19, 400), ((1, 9, 40, 21), 4, 55), ((3, 1, 2, 1), 2, 3)):
        nodes.add("static_resize_bilinear_2d", nodes.input(shape), new_height=height, new_width=width)
    conform(nodes.graph, nodes.inputs)


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "qint8", "quint8"])
@pytest.mark.parametrize("op", ["subtract", "multiply", "prelu"])
def test_many_short_rows_with_an_operand_that_they_share(conform, op, datatype):
    nodes = Nodes(datatype)
    for rows, columns in ((37, 5), (103, 17), (35, 100)):
        x = nodes.input((rows, columns))
        for other in (nodes.input((columns,)), nodes.input((rows, 1))):
            nodes.add(op, x, other, scale=1.7)
            nodes.add(op, other, x, scale=1.7, output_min=-50, output_max=90)
    conform(nodes.graph, nodes.inputs)


def test_a_table_serves_later_invokes_and_shapes():
    nodes = Nodes("qint8")
    nodes.add("tanh", nodes.input((700,)), scale=1 / 100)
    runtime, golden = xc.SimdRuntime(nodes.graph), xc.GoldenRuntime(nodes.graph)
    for size in (700, 700, 3000):
        inputs = {"x0": nodes.random.integers(-20, 20, size, np.int8)}
        np.testing.assert_array_equal(runtime.run(inputs)["y1"], golden.run(inputs)["y1"])


def test_one_newton_step_gives_each_fp16_root_from_any_estimate():
    """Repeats vf32_root_for_fp16, since each maker of processors has its own estimates within the same bound."""

    def rounded(exact):
        return exact.astype(np.float32).astype(np.float64)

    x = np.arange(0x3C00, 0x4400, dtype=np.uint16).view(np.float16).astype(np.float64)[:, None]  # From 1 to 4.
    estimates = rounded((1 + np.linspace(-1.5, 1.5, 301) * 2**-12) / np.sqrt(x))
    roots = rounded(x * estimates)
    results = rounded(rounded(x - roots * roots) * estimates / 2 + roots)
    assert (results.astype(np.float16) == np.sqrt(x).astype(np.float16)).all()


def test_one_newton_step_gives_each_fp16_reciprocal_root_from_any_estimate():
    """Repeats vf32_reciprocal_root_for_fp16, for the same reason."""
    x = np.arange(0x3C00, 0x4400, dtype=np.uint16).view(np.float16).astype(np.float64)[:, None]
    estimates = np.float64(np.float32((1 + np.linspace(-1.5, 1.5, 301) * 2**-12) / np.sqrt(x)))
    factors = np.float32(3 + 2**-22 - np.float32(x * estimates) * estimates)
    results = np.float32(estimates * factors / 2)
    assert (results.astype(np.float16) == (1 / np.sqrt(x)).astype(np.float16)).all()


@pytest.mark.parametrize(("source", "target"), list(itertools.product(QUANTIZATION, repeat=2)))
def test_straight_lines_on_every_code(conform, source, target):
    random, g = np.random.default_rng(0), xc.Subgraph()
    codes = np.arange(549).astype(xc.Datatype(source).storage)

    def quantization(datatype, scale):
        return {"scale": scale, "zero_point": int(random.integers(*xc.Datatype(datatype).code_range, endpoint=True))}

    ratios = [1, 1 / 2, 3 / 8, 1 / 32, 2, 100, 300, *np.exp(random.uniform(-4, 2, 8)).tolist()]
    operators = [("convert", {})]
    if source == target:
        operators += [("abs", {}), ("negate", {}), ("clamp", {"min": -7.3, "max": 40.5})]
        operators += [("leaky_relu", {"negative_slope": slope}) for slope in (0, 0.1, 0.5, -1.7)]
    for index, ratio in enumerate(ratios):
        x = g.input(f"x{index}", source, codes.shape, **quantization(source, ratio))
        for op, params in operators:
            y = getattr(g, op)(x, out=g.internal(target, **quantization(target, 1.0)), **params)
            g.output(f"y{len(g.nodes)}", y)
    conform(g, {value.name: codes for value in g.inputs})


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "qint8"])
@pytest.mark.parametrize("op", ["static_mean", "static_max", "static_min"])
def test_reductions_in_parts(conform, op, datatype):
    nodes = Nodes(datatype)
    x = nodes.input((3, 2503, 37), nans=op != "static_mean")
    for axes in ([0, 1], [1], [0, 1, 2], [1, 2]):
        nodes.add(op, x, reduction_axes=axes, scale=0.01 if op == "static_mean" else 0.5)
    nodes.add(op, nodes.input((1801, 3, 50)), reduction_axes=[0, 2])
    runtime = xc.SimdRuntime(nodes.graph)
    runtime.run(nodes.inputs)
    assert sum(name.startswith("join_parts") for name in runtime.kernels) >= 4
    conform(nodes.graph, nodes.inputs)


@pytest.mark.parametrize("threads", [2, 3, 4])
def test_each_thread_gets_the_same_share(threads):
    for total in (16_385, 50_000, 1_000_003):
        share = even_share(total, 16_384, threads)
        assert share <= 16_384
        assert 0 <= share * math.ceil(total / share / threads) * threads - total < share / 100
    assert even_share(16_384, 16_384, threads) == 16_384


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "quint8"])
def test_a_short_run_is_repeated_along_a_middle_axis(datatype):
    for run in range(1, 10):
        for repeats in (2, 8, 17):
            g = xc.Subgraph()
            x = g.input("x", datatype, (2, 1, run), **({"scale": 1.0} if datatype == "quint8" else {}))
            g.output("y", g.static_broadcast(x, new_shape=(2, repeats, run)))
            given = np.arange(1, 2 * run + 1).astype(x.datatype.storage).reshape(2, 1, run)
            assert np.array_equal(xc.SimdRuntime(g).run({"x": given})["y"], given.repeat(repeats, 1))
