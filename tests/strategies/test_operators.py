import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from xnn_conform import GoldenRuntime
from xnn_conform.core import CELL_DATATYPES, Datatype, Refusal, Status
from xnn_conform.graph import case_text, infer_shapes, validate
from xnn_conform.ops import OPS
from xnn_conform.ops.weights import SCHEMES
from xnn_conform.scheduling.tasks import Task
from xnn_conform.strategies import Scope, operator_cases
from xnn_conform.strategies.operators import operator_case
from xnn_conform.strategies.reach import traits
from xnn_conform.strategies.sources import Seeded

VALID_STEPS = Scope(avoid=frozenset({"refused_steps"}))


def cases_of(op, datatype, count, scope=VALID_STEPS):
    """Skips Hypothesis, which would double the time."""
    return [operator_case(op, datatype, scope, Seeded(seed)) for seed in range(count)]


@pytest.mark.parametrize("op", OPS)
def test_a_cell_is_valid_or_refused_as_the_table_says(op):
    for datatype in CELL_DATATYPES:
        for case in cases_of(op, datatype, 4):
            assert op in case.ops
            assert case.subgraph.nodes[0].inputs[0].datatype is datatype
            assert case.subgraph.outputs
            if datatype not in OPS[op].datatypes:
                with pytest.raises(Refusal) as refused:
                    validate(case.subgraph)
                assert refused.value.status is Status.unsupported_parameter
                continue
            validate(case.subgraph)
            for step in case.steps:
                infer_shapes(case.subgraph, step.shapes)


@pytest.mark.parametrize("op", [name for name, op in OPS.items() if op.flags and op.family != "binary"] + ["add"])
def test_every_flag_is_reached(op):
    cases = cases_of(op, Datatype.fp16, 60)
    assert {flag for case in cases for node in case.subgraph.nodes for flag in node.flags} == set(OPS[op].flags)


@pytest.mark.parametrize("op", ["fully_connected", "convolution_2d"])
def test_every_row_of_the_weights_table_is_reached(op):
    counts = {Datatype.fp32: 150, Datatype.fp16: 100, Datatype.qint8: 80}
    reached = {t for dt in CELL_DATATYPES for case in cases_of(op, dt, counts.get(dt, 30)) for t in traits(case)}
    rows = {
        f"weights: {scheme.input} x {weights} to {output}"
        for scheme in SCHEMES
        for weights in scheme.filters
        for output in scheme.outputs
        if op == "fully_connected" or not scheme.dense_only
    }
    assert rows <= reached
    assert ("weights: fp32 x dynamic fp32 to fp32" in reached) == (op == "fully_connected")


def test_a_few_examples_of_a_quantized_cell_vary_in_every_way():
    cases = cases_of("add", Datatype.qint8, 100)
    reached = {trait for case in cases for trait in traits(case)}
    assert len(set(map(case_text, cases))) == 100
    assert {f"rank: {rank}" for rank in range(7)} <= reached
    assert {f"reshape: {kind}" for kind in ("growing", "shrinking", "another rank", "one dimension")} <= reached
    assert {"reshape: back to an earlier shape", "steps: 8", "elements: below 10,000"} <= reached
    assert {"structure: bounded result", "structure: repeated operand", "empty dimension: axis 0"} <= reached
    assert max(len(case.steps) for case in cases) == 8


def test_either_operand_is_broadcast_and_sometimes_both():
    sides = Counter()
    for case in cases_of("multiply", Datatype.fp32, 100):
        (node,), shapes = case.subgraph.nodes, infer_shapes(case.subgraph, case.steps[0].shapes)
        sides[tuple(math.prod(shapes[x]) < math.prod(shapes[node.outputs[0]]) for x in node.inputs)] += 1
    assert len(sides) == 4


@pytest.mark.parametrize("op", ["multiply", "exp", "static_sum", "fully_connected", "convolution_2d"])
def test_quantized_results_spread_over_the_codes(op):
    spreads = []
    for case in cases_of(op, Datatype.qint8, 40, Scope(avoid=frozenset({"refused_steps", "bounds"}))):
        runtime = GoldenRuntime(case.subgraph)
        codes = np.concatenate([runtime.run(step.inputs)["y0"].ravel() for step in case.steps])
        spreads.append(np.mean((codes > -128) & (codes < 127)) > 0.5 and len(set(codes)) > 1)
    assert np.mean(spreads) > 0.7


def test_floats_reach_the_ends_of_their_range_unless_avoided():
    def elements(scope):
        steps = [step for case in cases_of("negate", Datatype.fp16, 60, scope) for step in case.steps]
        return np.concatenate([array.ravel() for step in steps for array in step.inputs.values()])

    wild = elements(Scope())
    assert {0x8000, 0x0001, 0x7BFF, 0x7C00, 0xFC00} <= set(wild.view(np.uint16).tolist())
    assert np.isnan(wild).any()
    assert np.abs(elements(Scope(avoid=frozenset({"extreme_values", "non_finite"})))).max() <= 100


@pytest.mark.slow
def test_a_seed_gives_the_same_cases_in_any_process(tmp_path, monkeypatch):
    """Whatever the hash seed, and whichever modules Hypothesis has taken literals from."""
    (tmp_path / "literals.py").write_text(f"LITERALS = 123456, 987654321987, {[b'x' * n for n in range(99)]}\n")
    program = """
import hashlib, sys
from xnn_conform.scheduling.tasks import Task
from xnn_conform.graph import case_text
sys.path.append(sys.argv[1])
__import__(sys.argv[2])
tasks = Task(("add", "qint8"), 1, 25), Task("graphs", 1, 50), Task("invalid", 1, 25)
tasks += Task(("add", "qint8"), 1, 10, source="hypothesis"), Task("graphs", 1, 10, source="hypothesis")
print(hashlib.sha256("".join(case_text(case) for task in tasks for case in task.cases()).encode()).hexdigest())
"""
    digests = set()
    for hash_seed, module in enumerate(("literals", "math")):
        monkeypatch.setenv("PYTHONHASHSEED", str(hash_seed))
        digests.add(subprocess.check_output([sys.executable, "-c", program, tmp_path, module]))
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: operator_cases("sigmod", "fp32"), "sigmoid"),
        (lambda: operator_cases("add", "float"), "datatype"),
        (lambda: operator_cases("add", "qcint8"), "first input"),
        (lambda: Scope(avoid=frozenset({"persistant"})), "persistent"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_some_dilations_reach_far_past_the_image():
    cases = Task(("max_pooling_2d", Datatype.fp32), 0, 150, batch=1).cases()
    assert any(
        case.subgraph.nodes[0].params["dilation_height"] > 4 * case.subgraph.inputs[0].shape[1] + 4 for case in cases
    )
