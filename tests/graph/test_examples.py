import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import Role, Value
from xnn_conform.graph import case_text, example_case
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.graph.examples import example_like
from xnn_conform.judge import caveats_of
from xnn_conform.ops import OPS, cell_of, make_node
from xnn_conform.ops.matmul import BATCH_SCHEMES
from xnn_conform.ops.weights import SCHEMES


def results_of(case):
    return xc.GoldenRuntime(case.subgraph).run(case.steps[0].inputs)


@pytest.mark.parametrize("size", [{}, {"channels": 1, "side": 3}, {"channels": 7, "side": 5}])
def test_every_cell_has_a_valid_example_with_ordinary_numbers(size):
    for op in OPS.values():
        for datatype in op.datatypes:
            case = example_case(op.name, datatype, **size)
            assert [cell_of(node) for node in case.subgraph.nodes] == [(op.name, datatype)]
            assert caveats_of(case) <= ({"deprecated_operator"} if op.is_deprecated else set()), (op.name, datatype)
            assert all(np.isfinite(array.astype(float)).all() and array.size for array in results_of(case).values())


def test_an_example_has_the_size_asked_for_and_static_weights():
    case = example_case("convolution_2d", "qint8", channels=24, side=9)
    assert [(value.role, value.shape) for value in case.subgraph.nodes[0].inputs] == [
        ("input", (1, 9, 9, 24)),
        ("static", (24, 3, 3, 24)),
        ("static", (24,)),
    ]
    assert len(np.unique(results_of(case)["output"])) > 20
    assert case_text(parse_case(case_text(case))) == case_text(example_case("convolution_2d", "qint8", 24, 9))


def test_an_example_can_have_any_datatypes_that_a_product_takes():
    products = [("batch_matrix_multiply", scheme) for scheme in BATCH_SCHEMES]
    for scheme in SCHEMES:
        ops = ["fully_connected", *["convolution_2d", "depthwise_convolution_2d"] * (not scheme.dense_only)]
        products += [
            (op, (scheme.input, one, scheme.biases[0], scheme.outputs[0])) for op in ops for one in scheme.filters
        ]
    for op, datatypes in products:
        source, *weights, result = (Value("", datatype, Role.static) for datatype in datatypes)
        source.role, source.num_nonbatch_dims = Role.input, 3 if "convolution" in op else 1
        case = example_like(make_node(op, [source, *weights], [result]))
        node = case.subgraph.nodes[-1]
        assert tuple(value.datatype for value in node.inputs + node.outputs) == datatypes
        assert results_of(case)["output"].any()


def test_a_cell_that_does_not_run_has_no_example():
    with pytest.raises(ValueError, match="popcount takes int32, not fp32"):
        example_case("popcount", "fp32")


def test_a_twin_takes_the_operands_of_its_operator():
    for op in OPS.values():
        assert op.built_from is None or OPS[op.built_from].family == op.family
        assert op.twin is None or (OPS[op.twin].inputs, OPS[op.twin].datatypes) == (op.inputs, op.datatypes)
