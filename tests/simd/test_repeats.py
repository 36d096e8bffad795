"""A layer that takes the calls of an earlier one does just what it would have done with calls of its own."""

import copy
from unittest import mock

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.bench.transformer import Transformer
from xnn_conform.core import Node
from xnn_conform.judge import Expectation
from xnn_conform.runtime import BUILT_IN
from xnn_conform.simd import WeightsCache, repeats
from xnn_conform.strategies import Scope
from xnn_conform.strategies.graphs import graph_case
from xnn_conform.strategies.sources import Seeded


def repeated_operations(subgraph, inputs, **settings):
    """Counts the operations that were not lowered. The kernels and the outputs must be as if all had been."""

    def run():
        with mock.patch.object(repeats.RepeatingPlanner, "_record", autospec=True, side_effect=record) as spy:
            runtime = xc.SimdRuntime(subgraph, **settings)
            outputs = runtime.run(inputs)
        return spy.call_count, (runtime.kernels, {name: y.tobytes() for name, y in outputs.items()})

    record, outline = repeats.RepeatingPlanner._record, repeats._outline
    lowered, results = run()
    with mock.patch.object(repeats, "_outline", lambda *arguments: (outline(*arguments), object())):
        all_lowered, right = run()
    assert results == right
    return all_lowered - lowered


def doubled(subgraph):
    """Puts a copy of the graph beside it, on the same inputs, with the numbers of each static value in reverse."""
    both, other = copy.copy(subgraph), copy.copy(subgraph)
    twins = {value: both.values[name] if value.role == "input" else value for name, value in other.values.items()}
    for value in (value for value, twin in twins.items() if value is twin):
        value.name += " again"
        for field in ("data", "scales", "zero_points"):
            if (numbers := getattr(value, field)) is not None:
                setattr(value, field, np.array(np.flip(numbers), order="C"))
        both.values[value.name] = value
    for node in other.nodes:
        both.nodes.append(Node(node.op, tuple(map(twins.get, node.inputs)), node.outputs, node.params, node.flags))
    return both


@pytest.mark.parametrize("first_seed", range(0, 160, 40))
def test_generated_graphs_beside_their_copies(first_seed):
    repeated = 0
    for seed in range(first_seed, first_seed + 40):
        case = graph_case(6, Scope(avoid=frozenset({"large_sizes"})), Seeded(seed))
        is_valid = not isinstance(Expectation(case, BUILT_IN).plans[0], xc.Refusal)
        if is_valid and not any(value.is_state for value in case.subgraph.values.values()):
            settings = {"threads": 1 + seed % 2, "flags": case.flags}
            repeated += repeated_operations(doubled(case.subgraph), case.steps[0].inputs, **settings)
    assert repeated > 40


@pytest.mark.parametrize("four_bits", [False, True])
def test_a_transformer_lowers_only_its_first_layers(four_bits):
    inputs = {"x": np.random.default_rng(0).normal(size=(1, 9, 64)).astype("f"), "mask": np.zeros((9, 9), "f")}
    three, four = (
        repeated_operations(g := Transformer(layers, 2, 32, 96, four_bits).prompt(9), inputs) for layers in (3, 4)
    )
    runtime = xc.SimdRuntime(g)
    runtime.run(inputs)
    assert four - three == len(runtime.kernels) // 4


def test_zeros_of_two_signs_are_not_alike():
    g = xc.Subgraph()
    x = g.input("x", "fp32", (3,))
    for number, zero in enumerate((0.0, -0.0, 0.0)):
        g.output(f"y{number}", g.static_constant_pad(x, pre_paddings=[1], post_paddings=[0], padding_value=zero))
    assert repeated_operations(g, {"x": np.ones(3, "f")}) == 1


def test_scales_that_a_lowering_reads_are_not_repeated():
    g = xc.Subgraph()
    x = g.input("x", "qint8", (2, 4), scale=1.0)
    for number in (1, 2):
        g.output(f"y{number}", g.fully_connected(x, g.constant(np.ones((3, 4)), "qcint8", scale=[number] * 3)))
    assert repeated_operations(g, {"x": np.ones((2, 4), np.int8)}) == 0


def test_weights_that_a_cache_shares_in_one_block_may_differ_in_the_next():
    g, random = xc.Subgraph(), np.random.default_rng(0)
    x, (a, b) = g.input("x", "fp32", (1, 6, 6, 16)), random.normal(size=(2, 16, 1, 1, 16))
    side = {"kernel_height": 1, "kernel_width": 1}
    pointwise = side | {"group_input_channels": 16, "group_output_channels": 16}
    for number, (first, last) in enumerate([(a, a), (a, b), (b, a)]):
        y = g.convolution_2d(x, g.constant(first), **pointwise)
        y = g.depthwise_convolution_2d(y, g.constant(np.ones((1, 1, 1, 16))), input_channels=16, **side)
        g.output(f"y{number}", g.convolution_2d(y, g.constant(last), **pointwise))
    inputs = {"x": random.normal(size=x.shape).astype("f")}
    assert repeated_operations(g, inputs, weights_cache=WeightsCache()) == 1


@pytest.mark.parametrize("padding", [{"flags": ["tensorflow_same_padding"]}, {"input_padding_top": 2}])
def test_convolutions_that_keep_the_size_of_their_image_are_alike(padding):
    g, random = xc.Subgraph(), np.random.default_rng(0)
    y, window = g.input("x", "fp32", (1, 5, 6, 8)), {"kernel_height": 3, "kernel_width": 1, "input_channels": 8}
    for _ in range(5):
        y = g.depthwise_convolution_2d(y, g.constant(random.normal(size=(1, 3, 1, 8))), **window, **padding)
    g.output("y", y)
    assert repeated_operations(g, {"x": np.ones((1, 5, 6, 8), "f")}) == 2  # An input or an output sets a layer apart.
