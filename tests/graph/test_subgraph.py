import copy
import inspect
import pickle

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.graph import case_text, hints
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
        (lambda g, x: g.input("z", "fp32", (None, 2)), TypeError, "shape of 'z' .* give any size"),
        (lambda g, x: g.input("z", "fp32", 3), TypeError, "shape of 'z' must be a list of integers, not 3"),
        (lambda g, x: g.input("z", np.float32, (1,)), ValueError, "did you mean 'fp32'"),
        (lambda g, x: g.convert(x, output_datatype="float16"), ValueError, "did you mean 'fp16'"),
        (lambda g, x: g.constant(None), TypeError, "not None"),
        (lambda g, x: g.sigmiod(x), AttributeError, "did you mean 'sigmoid'"),
        (lambda g, x: g.reduce_sum(x), AttributeError, "did you mean 'static_sum'"),
        (lambda g, x: g.matmul(x, x), AttributeError, "did you mean 'batch_matrix_multiply'"),
        (lambda g, x: g.max_pooling_2d(x, stride=2), TypeError, "mean 'stride_height', 'stride_width'"),
        (lambda g, x: g.convolution_2d(x, x, stride=2), TypeError, "mean 'subsampling_height', 'subsampling_width'"),
        (lambda g, x: g.deconvolution_2d(x, x, stride_width=2), TypeError, r"mean 'upsampling_width'\?"),
        (lambda g, x: g.convolution_2d(x, x, padding="same"), TypeError, "input_padding_top.*tensorflow_same_padding"),
        (lambda g, x: g.static_sum(x, reduction_axes=[0], keep_dims=True), TypeError, r"flags=\['keep_dims'\]"),
        (lambda g, x: g.static_sum(x, reduction_axes=[0], keepdims=True), TypeError, r"flags=\['keep_dims'\]"),
        (lambda g, x: g.static_sum(x, axis=0), TypeError, "did you mean 'reduction_axes'"),
        (lambda g, x: g.static_sum(x, [0]), TypeError, "each goes by its keyword"),
        (lambda g, x: g.add(x, x, outpt_min=0), TypeError, "did you mean 'output_min'"),
        (lambda g, x: g.softmax(x, axis=0), TypeError, "choose from input, flags"),
        (lambda g, x: g.abs(x, num_outputs=2), TypeError, "unknown keyword 'num_outputs'"),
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


def test_each_suggested_operator_exists():
    assert set(hints._OPERATORS.values()) <= OPS.keys()


@pytest.mark.parametrize(
    ("build", "advice"),
    [
        (lambda g, x: g.static_reshape(x, new_shape=(1, -1)), "write 0, not -1"),
        (lambda g, x: g.static_transpose(x, perm=[-1]), "cannot be negative"),
    ],
)
def test_a_negative_number_of_numpy_gets_advice(build, advice):
    g = xc.Subgraph()
    g.output("y", build(g, g.input("x", "fp32", (2,))))
    with pytest.raises(xc.Refusal, match=advice):
        xc.GoldenRuntime(g)


def test_a_made_up_name_gives_way_to_the_callers():
    g = xc.Subgraph()
    doubled = g.multiply(g.input("x", "fp32", (2,)), g.constant([2.0]))
    negated = g.negate(doubled)
    taken, also_taken = negated.name, doubled.name
    g.output(also_taken, g.add(negated, g.input(taken, "fp32", (2,))))
    assert all(value.name == name for name, value in g.values.items()) and len(g.values) == 6
    assert xc.GoldenRuntime(g).run({"x": [1, 2], taken: [10, 20]})[also_taken].tolist() == [8, 16]
    with pytest.raises(ValueError, match="already has"):
        g.input(also_taken, "fp32", (2,))


def test_an_output_has_the_shape_that_follows_from_the_declared_ones():
    g = xc.Subgraph()
    pooled = g.max_pooling_2d(g.input("x", "fp32", (1, 4, 6, 2)), pooling_height=2, pooling_width=2)
    assert pooled.shape == (1, 3, 5, 2)
    assert [part.shape for part in g.even_split(pooled, split_dim=3)] == [(1, 3, 5, 1)] * 2
    assert g.abs(pooled, out=g.internal("fp32", (7,))).shape == (7,)
    assert g.output("y", g.static_sum(pooled, reduction_axes=[0, 1, 2, 3])).shape == ()


def test_a_node_that_would_be_refused_gives_no_shape():
    g = xc.Subgraph()
    x = g.input("x", "fp32", (2,))
    misfit = g.add(x, g.constant([1.0, 2.0, 3.0]))
    assert (misfit.shape, g.abs(misfit).shape, g.convert(x, output_datatype="qint8").shape) == (None, None, None)


def test_an_inferred_shape_reaches_no_file_and_no_backend():
    g = xc.Subgraph()
    x = g.input("x", "fp32", (3,))
    g.output("y", g.abs(g.negate(x)))
    assert g.values["y"].shape == (3,)
    for graph in (g, pickle.loads(pickle.dumps(g))):
        assert case_text(xc.Case(graph, [])).count('"shape"') == 1
        assert [value.shape for value in xc.GoldenRuntime(graph).subgraph.values.values()] == [(3,), None, None]
