from collections import defaultdict

import pytest

from xnn_conform.graph import infer_shapes, validate
from xnn_conform.graph.layer_shapes import AWKWARD, USUAL
from xnn_conform.graph.layers import all_layers
from xnn_conform.ops import OPS, cell_of
from xnn_conform.ops.weights import SCHEMES

LAYERS = {layer.name: layer for layer in all_layers()}


def node_of(name, seed=0):
    return LAYERS[name].case(seed).subgraph.nodes[-1]


def test_every_cell_has_a_small_and_a_large_layer_with_names_of_their_own():
    shapes = defaultdict(set)
    for layer in all_layers():
        shapes[layer.cell].add(layer.shape)
    assert set(shapes) == {(op.name, datatype) for op in OPS.values() for datatype in op.datatypes}
    assert all(found >= {"small", "large"} for found in shapes.values())
    assert len(LAYERS) == len(all_layers())
    assert {*AWKWARD, *USUAL} <= {*OPS, *(op.family for op in OPS.values())}


def test_every_layer_is_a_valid_node_of_its_cell():
    for seed, layer in enumerate(all_layers()):
        case = layer.case(seed)
        validate(case.subgraph)
        infer_shapes(case.subgraph, case.steps[0].shapes)
        assert cell_of(case.subgraph.nodes[-1]) == layer.cell


def test_every_kind_of_weights_is_timed_with_one_row():
    timed = {
        (layer.like.inputs[0].datatype, layer.like.inputs[1].datatype, layer.like.outputs[0].datatype)
        for layer in all_layers()
        if layer.shape == "one_row" and layer.like.op == "fully_connected"
    }
    assert timed == {(one.input, weights, out) for one in SCHEMES for weights in one.filters for out in one.outputs}


def test_a_seed_chooses_the_sizes_but_keeps_what_is_awkward():
    name = "convolution.depthwise_convolution_2d.fp32.1d"
    shapes = [node_of(name, seed).inputs[0].shape for seed in (1, 1, 2, 3)]
    assert shapes[0] == shapes[1] and len(set(shapes)) == 3
    assert {(shape[0], shape[2]) for shape in shapes} == {(1, 1)}
    assert {node_of("matmul.fully_connected.fp32.one_row", seed).inputs[0].shape[0] for seed in range(5)} == {1}


@pytest.mark.parametrize(("datatype", "zero_points"), [("quint8", [105, 119]), ("qint8", [-23, 0])])
def test_off_centre_products_move_each_zero_point_that_may_move(datatype, zero_points):
    node = node_of(f"matmul.fully_connected.{datatype}.off_centre.large")
    assert [value.zero_point for value in node.inputs[:2]] == zero_points
    assert not node_of(f"matmul.fully_connected.{datatype}.not_static.large").inputs[1].is_static
