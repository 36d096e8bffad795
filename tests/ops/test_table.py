import csv
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.core import CELL_DATATYPES
from xnn_conform.graph import infer_shapes, validate
from xnn_conform.ops import OPS

CASES = Path(__file__).parents[1] / "cases"


def test_the_table_runs_and_refuses_what_the_matrix_says():
    with (CASES / "matrix.tsv").open() as file:
        matrix = {(row["op"], row["datatype"]): row["ours"] for row in csv.DictReader(file, delimiter="\t")}
    table = {(op.name, t): "run" if t in op.datatypes else "refuse" for op in OPS.values() for t in CELL_DATATYPES}
    # The matrix is older than the third slice, which takes what the first does.
    assert table == matrix | {("static_slice_v3", t): matrix["static_slice", t] for t in CELL_DATATYPES}


def refusal_of(subgraph, shapes):
    with pytest.raises(xc.Refusal) as raised:
        validate(subgraph)
        infer_shapes(subgraph, shapes)
    return raised.value


ATTENTION = {"query": (2, 3, 4, 5), "key": (2, 3, 6, 5), "value": (2, 3, 6, 7), "scale": (5,), "mask": (4, 6)}
BAD_ATTENTION = [
    ({"query": (4, 5)}, "'query' must have rank 3 to 6"),
    ({"key": (5,)}, "'key' must have rank 2 to 6"),
    ({"key": (6, 5)}, "has rank 2, but needs the query's, 4, or one less"),
    ({"key": (1, 3, 6, 5)}, "key 'key' has [1] for its batch dimensions, but the query has [2]"),
    ({"key": (2, 1, 6, 5)}, "key 'key' has 1 for its heads, but the query has 3"),
    ({"key": (2, 3, 6, 4)}, "key 'key' has 4 for its channels, but the query has 5"),
    ({"value": (2, 6, 7)}, "'value' must have rank 4"),
    ({"value": (1, 3, 6, 7)}, "value 'value' has [1] for its batch dimensions"),
    ({"value": (2, 2, 6, 7)}, "value 'value' has 2 for its heads"),
    ({"value": (2, 3, 5, 7)}, "value 'value' has 5 for its tokens, but the key has 6"),
    ({"scale": (1, 5)}, "'scale' must have rank 1"),
    ({"scale": (4,)}, "scale 'scale' has 4 for its channels"),
    ({"mask": (6,)}, "'mask' must have rank 2"),
    ({"mask": (3, 6)}, "has 3 for its query tokens (rows)"),
    ({"mask": (4, 5)}, "has 5 for its key tokens (columns)"),
    ({"value": (2, 3, 6, 0)}, "has an empty dimension"),
]


@pytest.mark.parametrize(("shapes", "message"), BAD_ATTENTION)
def test_each_attention_check_has_its_own_message(shapes, message):
    g = xc.Subgraph()
    g.output("y", g.scaled_dot_product_attention(*(g.input(name, "fp32", shape) for name, shape in ATTENTION.items())))
    refusal = refusal_of(g, shapes)
    assert refusal.status == "invalid_parameter"
    assert message in refusal.message


def test_a_refusal_names_the_node_the_values_and_the_numbers():
    g = xc.Subgraph()
    g.output("y", g.add(g.abs(g.input("a", "fp32", (2, 3))), g.input("b", "fp32", (4,))))
    assert refusal_of(g, {}).message == "node 1 (add): [2, 3] of 'v1' does not broadcast with [4] of 'b'"


def test_a_fault_in_an_unused_node_is_refused_leniently():
    g = xc.Subgraph()
    a = g.input("a", "fp32", (2,))
    g.add(a, g.input("b", "fp32", (3,)))
    g.output("y", g.abs(a))
    assert refusal_of(g, {}).lenient


def test_a_tensor_past_the_limit_is_refused_before_it_is_allocated():
    g = xc.Subgraph()
    g.output("y", g.add(g.input("a", "fp32", (2**20, 1)), g.input("b", "fp32", (2**20,))))
    assert refusal_of(g, {}).status == "out_of_memory"
