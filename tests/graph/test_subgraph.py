import copy
import inspect

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.ops import OPS


def test_every_operator_is_a_method_with_its_parameters():
    for op in OPS.values():
        parameters = inspect.signature(getattr(xc.Subgraph, op.name)).parameters
        assert {*op.inputs, *(param.name for param in op.params)} <= parameters.keys()


def test_an_output_is_encoded_as_the_input_unless_told_otherwise():
    g = xc.Subgraph()
    x = g.input("x", "qint8", (2,), scale=0.5, zero_point=3)
    same, other, real = g.abs(x), g.abs(x, output_scale=2.0, output_zero_point=0), g.convert(x, output_datatype="fp16")
    encodings = [(value.datatype, value.scale, value.zero_point) for value in (same, other, real)]
    assert encodings == [("qint8", 0.5, 3), ("qint8", 2.0, 0), ("fp16", None, 0)]


def test_operators_with_several_outputs():
    g = xc.Subgraph()
    x = g.input("x", "fp16", (1, 2, 2, 3))
    assert [value.datatype for value in g.argmax_pooling_2d(x, pooling_height=2, pooling_width=2)] == ["fp16", "int32"]
    assert len(g.even_split(x, split_dim=-1, num_outputs=3)) == 3


def test_an_input_becomes_an_output_through_a_copy():
    g = xc.Subgraph()
    g.output("y", g.input("x", "fp32", (2,)))
    assert [node.op for node in g.nodes] == ["copy"]
    assert [value.name for value in g.inputs + g.outputs] == ["x", "y"]


def test_a_constant_keeps_its_own_data():
    data = np.ones(2, np.float32)
    constant = xc.Subgraph().constant(data)
    data[0] = 5
    assert constant.data.tolist() == [1, 1]


def test_a_copy_is_independent():
    g = xc.Subgraph()
    t = g.abs(g.input("x", "fp32", (2,)))
    twin = copy.copy(g)
    g.output("y", t)
    assert twin.outputs == []


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda g, x: g.add(x, 1.0), TypeError, r"use constant\(\)"),
        (lambda g, x: g.elu(x), TypeError, "alpha"),
        (lambda g, x: g.static_sum(x, reduction_axes=1), TypeError, "list of integers"),
        (lambda g, x: g.static_sum(x, reduction_axes=[0], flags=["keepdims"]), ValueError, "did you mean 'keep_dims'"),
        (lambda g, x: g.input("x", "fp32", (1,)), ValueError, "already has"),
        (lambda g, x: xc.Subgraph().abs(x), ValueError, "another subgraph"),
        (lambda g, x: g.input("z", "fp32", (-1,)), ValueError, "negative"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(misuse, error, message):
    g = xc.Subgraph()
    x = g.input("x", "fp32", (2,))
    with pytest.raises(error, match=message):
        misuse(g, x)
    assert (list(g.values), g.nodes) == (["x"], [])


def test_a_mistyped_setting_is_named():
    with pytest.raises(TypeError, match="no setting 'scales', only scale"):
        xc.Subgraph().constant([1], "qcint8", scales=[1.0])
