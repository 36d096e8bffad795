"""The generator draws the kinds of model on which LiteRT has been seen to go wrong."""

from dataclasses import replace
from itertools import pairwise

import pytest

import xnn_conform as xc
from xnn_conform.graph import infer_shapes
from xnn_conform.scheduling.tasks import Task

T = xc.Datatype
OPS = ("fully_connected", "batch_matrix_multiply", "static_transpose", "sigmoid", "add")


def readers(case, value):
    return [node for node in case.subgraph.nodes if value in node.inputs]


def layers(case, op="fully_connected"):
    return [node for node in case.subgraph.nodes if node.op == op]


def shares_an_int8_filter_with_another_operator(case):
    filters = (node.inputs[1] for node in layers(case) if node.inputs[1].is_static)
    return any(w.datatype is T.qint8 and {node.op for node in readers(case, w)} - {"fully_connected"} for w in filters)


def multiplies_a_transpose_by_itself(case):
    transposed = {node.outputs[0] for node in layers(case, "static_transpose")}
    return any(node.inputs[0] is node.inputs[1] in transposed for node in layers(case, "batch_matrix_multiply"))


def caches_one_filter_with_two_biases(case):
    hybrids = [node for node in layers(case) if node.inputs[0].datatype is T.qdint8]
    pairs = ((one.inputs, other.inputs) for one in hybrids for other in hybrids)
    return case.weights_cache and any(one[1] is other[1] and one[2:] != other[2:] for one, other in pairs)


def empties_the_batch_of_a_hybrid_layer(case):
    is_hybrid = any(value.datatype is T.qdint8 for value in case.subgraph.values.values())
    batches = [next(iter(step.shapes.values()))[0] for step in case.steps]
    return is_hybrid and any(before and not after for before, after in pairwise(batches))


def slices_nothing_by_plain_numbers(case):
    shapes = (infer_shapes(case.subgraph, step.shapes) for step in case.steps)
    x, y = case.subgraph.inputs[0], case.subgraph.outputs[0]
    return "tflite_slice_by_numbers" in case.entry_points and any(0 in one[y] and 0 not in one[x] for one in shapes)


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("graphs", shares_an_int8_filter_with_another_operator),
        ("graphs", multiplies_a_transpose_by_itself),
        (("fully_connected", T.fp32), caches_one_filter_with_two_biases),
        (("convolution_2d", T.fp32), empties_the_batch_of_a_hybrid_layer),
        (("static_slice_v3", T.fp32), slices_nothing_by_plain_numbers),
    ],
)
def test_a_kind_of_model_is_drawn(target, kind, scope):
    scope = replace(scope, cells=frozenset((op, datatype) for op in OPS for datatype in (T.fp32, T.qint8)))
    task = Task(target, 0, 300, 3, scope)
    assert any(kind(task.case(index)) for index in range(task.examples))
