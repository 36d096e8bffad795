"""The calls that a subgraph becomes. These need no library."""

from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.ops import OPS
from xnn_conform.xnnpack.api import EXTRA_BYTES, ffi
from xnn_conform.xnnpack.calls import Dialect
from xnn_conform.xnnpack.definition import declared_shapes, define

FUNCTIONS = frozenset(name.removeprefix("function ") for name in ffi._parser._declarations)
NEWEST = Dialect(FUNCTIONS, dict.fromkeys(OPS, 0), has_persistent_values=True, has_reshape_2d=True)
NEWER_CALLS = {
    f"xnn_define_{name}" for name in ("concatenate", "even_split", "static_slice_v2", "static_constant_pad_v2")
}
OLDEST = Dialect(FUNCTIONS - NEWER_CALLS, NEWEST.codes)


def arguments_for(graph, name):
    return next(call.arguments for call in define(graph, NEWEST).calls if call.subject == repr(name))


@pytest.mark.parametrize("dialect", [NEWEST, OLDEST])
@pytest.mark.parametrize("op", OPS)
def test_every_operator_gets_as_many_arguments_as_its_function_takes(op, dialect):
    graph = xc.Subgraph()
    if op == "static_slice_v3":  # It is newer than the vectors.
        graph.static_slice_v3(graph.input("x", "fp32", [2]), begins=[0], ends=[1])
    else:
        graph = xc.load_case(min((Path(__file__).parents[1] / "cases" / "vectors").glob(f"{op}.*.json"))).subgraph
    for call in define(graph, dialect).calls:
        assert 1 + len(call.arguments) == len(ffi._parser._declarations[f"function {call.function}"][0].args)


def test_four_bit_rows_are_packed_low_nibble_first_and_end_in_real_zeros():
    graph = xc.Subgraph()
    graph.constant([[1, 2, 3], [4, 5, 6]], "qcint4", name="w", scale=[1, 1], zero_point=8)
    data = arguments_for(graph, "w")["data"]
    assert (data.elements.tolist(), data.spare_bytes) == ([0x21, 0x83, 0x54, 0x86], EXTRA_BYTES)


def test_four_bit_rows_for_a_float_input_end_in_clear_bits():
    graph = xc.Subgraph()
    weights = graph.constant([[1, 2, 3]], "qcint4", name="w", scale=[1], zero_point=8)
    graph.output("y", graph.fully_connected(graph.input("x", "fp32", [3]), weights))
    assert arguments_for(graph, "w")["data"].elements.tolist() == [0x21, 0x03]


def test_block_scales_are_bf16():
    graph = xc.Subgraph()
    graph.constant(np.zeros((1, 64)), "qbint4", name="w", scale=[1, 0.5], block_size=32)
    assert arguments_for(graph, "w")["scale"].elements.view(np.uint16).tolist() == [0x3F80, 0x3F00]


def test_the_library_can_read_all_that_a_layers_parameters_promise():
    graph = xc.Subgraph()
    weights = graph.constant(np.ones((1, 1, 1, 1)), "qcint8", name="w", scale=[1])
    sizes = {"kernel_height": 3, "kernel_width": 3, "group_input_channels": 4, "group_output_channels": 5}
    graph.output("y", graph.convolution_2d(graph.input("x", "qint8", [1, 3, 3, 4], scale=1), weights, **sizes))
    arguments = arguments_for(graph, "w")
    assert arguments["data"].spare_bytes >= 3 * 3 * 4 * 5
    assert arguments["scale"].elements.size + arguments["scale"].repeats >= 5


def test_every_value_is_declared_with_a_shape_even_after_a_node_that_does_not_fit():
    graph = xc.Subgraph()
    x = graph.input("x", "fp32", [2, 3])
    turned = graph.static_transpose(x, perm=[1, 0])
    misfit = graph.add(x, turned)
    own = graph.abs(misfit, out=graph.internal("fp32", [9]))
    shapes = declared_shapes(graph, NEWEST)
    assert [shapes[value] for value in (turned, misfit, own)] == [(3, 2), (2, 3), (9,)]


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda g, x: g.average_pooling_2d(x, pooling_height=2, pooling_width=2, flags=["transpose_b"]), "bit of"),
        (
            lambda g, x: g.static_resize_bilinear_2d(x, new_height=1, new_width=1, flags=["tensorflow_same_padding"]),
            "bit of",
        ),
        (lambda g, x: g.fully_connected(x, x, flags=["tensorflow_reshape_2d"]), "does not have the flag"),
        (lambda g, x: g.static_slice(x, offsets=[0], sizes=[1, 1]), "unequal lengths"),
        (lambda g, x: g.elu(x, alpha=None), "leave out alpha"),
        (lambda g, x: g.even_split(x, split_dim=0, num_outputs=5), "5 outputs"),
        (lambda g, x: g.abs(x, out=g.persistent("state", "fp32", [1])), "no persistent values"),
    ],
)
def test_what_no_call_would_mean_is_unsupported(build, words):
    graph = xc.Subgraph()
    build(graph, graph.input("x", "fp32", [1]))
    with pytest.raises(xc.Refusal, match=words) as raised:
        define(graph, OLDEST)
    assert raised.value.status == "unsupported_parameter"


def test_a_converted_matrix_has_a_scale_for_each_channel_of_each_batch():
    graph = xc.Subgraph()
    converted = graph.internal("qcint8", name="b", scale=[0.5, 0.5], channel_dim=2)
    graph.convert(graph.input("x", "qint8", [3, 4, 2], scale=0.5), out=converted)
    scales = arguments_for(graph, "b")["scale"]
    assert scales.elements.tolist() + [0.5] * scales.repeats == [0.5] * 6
