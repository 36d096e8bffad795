from collections import Counter
from functools import partial
from statistics import fmean

import pytest

from xnn_conform import GoldenRuntime, SimdRuntime
from xnn_conform.core import Datatype, Role
from xnn_conform.graph import infer_shapes, validate
from xnn_conform.judge import Verdict, judge
from xnn_conform.ops import OPS
from xnn_conform.runtime import BUILT_IN, XNNPACK, execute
from xnn_conform.scheduling.tasks import GRAPHS, Task
from xnn_conform.strategies import FEATURES, Scope, graph_cases
from xnn_conform.strategies.builder import CaseBuilder
from xnn_conform.strategies.choices import Choices
from xnn_conform.strategies.graphs import add_motif, add_reader
from xnn_conform.strategies.motifs import MOTIFS
from xnn_conform.strategies.plans import Plan
from xnn_conform.strategies.reach import traits
from xnn_conform.strategies.sources import Seeded

#: The trait by which each feature shows, where there is one.
SIGNS = {
    "dead_nodes": "structure: dead node",
    "dynamic_quantization": "weights: qdint8",
    "empty_tensors": "empty dimension",
    "force_fp16": "runtime flag: force_fp16_inference",
    "input_output": "structure: input-output value",
    "pack_to_fp16": "structure: constant packed to fp16",
    "least_alignment": "buffers: least aligned",
    "mixed_weights": "weights: fp32 x qcint8",
    "persistent": "structure: persistent value",
    "rank_changes": "reshape: another rank",
    "refused_steps": "refusal",
    "repeated_operands": "structure: repeated operand",
    "reshapes": "reshape",
    "skipped_calls": "step: ",
    "threads": "threads: 2",
}


@pytest.fixture(scope="module")
def cases():
    return Task(GRAPHS, 0, 700).cases()


def shows(cases, feature):
    return any(trait.startswith(SIGNS[feature]) for case in cases for trait in traits(case))


def test_lone_motifs_are_whole_enough_for_each_fusion():
    kernels, residuals = Counter(), 0
    for case in Task(GRAPHS, 0, 300, batch=3).cases():
        with SimdRuntime(case.subgraph) as runtime:
            runtime.reshape(case.steps[0].shapes)
            names = {kernel.partition(".")[0] for kernel in runtime.kernels}
        kernels.update(names)
        residuals += "mobile_block" in names and case.subgraph.nodes[-1].op == "add"
    assert min(kernels["attention"], kernels["attention_by_rows"], kernels["mobile_block"], residuals) >= 3


def test_lone_motifs_keep_to_a_scope_that_has_none():
    scope = Scope(cells=frozenset({("rope", Datatype.fp32)}))
    assert {op for case in Task(GRAPHS, 0, 10, batch=3, scope=scope).cases() for op in case.ops} == {"rope"}


def test_graphs_and_their_steps_are_valid(draw):
    for case in draw(graph_cases(scope=Scope(avoid=frozenset({"refused_steps"}))), 100):
        validate(case.subgraph)
        assert case.subgraph.outputs
        for shapes in ({}, *(step.shapes for step in case.steps)):
            infer_shapes(case.subgraph, shapes)


def test_graphs_reach_every_size_feature_and_family(cases):
    assert {len(case.subgraph.nodes) for case in cases} == set(range(1, 17))
    assert {OPS[op].family for case in cases for op in case.ops} == {op.family for op in OPS.values()}
    assert [feature for feature in SIGNS if not shows(cases, feature)] == []


def test_patterns_come_with_their_intermediates_both_hidden_and_exposed(cases):
    roles = {
        node.inputs[0].role
        for case in cases
        for node in case.subgraph.nodes
        if node.op == "clamp" and "pair: clamp > clamp" in traits(case)
    }
    assert {Role.internal, Role.output} <= roles


def test_a_product_reads_one_transpose_twice(cases):
    """XNNPACK 2026 gets this wrong if the transpose moves more than the last two axes."""

    def moves_a_batch_axis(case):
        perms = {node.outputs[0]: node.params["perm"] for node in case.subgraph.nodes if node.op == "static_transpose"}
        products = (
            node.inputs for node in case.subgraph.nodes if node.op == "batch_matrix_multiply" and not node.flags
        )
        return any(a is b and a in perms and list(perms[a][:-2]) != [*range(len(perms[a]) - 2)] for a, b in products)

    assert any(map(moves_a_batch_axis, cases))


@pytest.mark.parametrize("name", MOTIFS)
def test_a_motif_shares_its_values_in_new_ways(name):
    """With sharing, some value of a motif gets more readers, or more places in one, than it has without."""

    def most_reads(shares):
        for seed in range(12):
            b = CaseBuilder(Choices(Seeded(seed), Scope()), Plan(20, side=3), in_graph=True, max_nodes=16)
            b.sharing = shares
            if b.attempt(partial(add_motif, b, MOTIFS[name], None)):
                if shares:
                    b.attempt(partial(add_reader, b, b.nodes))
                reads = Counter(value for node in b.nodes for value in node.inputs)
                yield reads.total() - len(reads)

    assert fmean(most_reads(1.0)) > fmean(most_reads(0.0))


@pytest.mark.parametrize("profile", [BUILT_IN, XNNPACK])
@pytest.mark.slow
def test_few_graphs_are_inconclusive(cases, profile):
    verdicts = Counter(judge(case, execute(case, GoldenRuntime), profile).verdict for case in cases[:200])
    assert verdicts[Verdict.FAIL] == 0
    assert verdicts[Verdict.PASS] > 190


@pytest.mark.parametrize("name", MOTIFS)
def test_a_motif_usually_fits_a_new_input(name):
    builders = [
        CaseBuilder(Choices(Seeded(seed), Scope()), Plan(80), in_graph=True, max_nodes=16) for seed in range(10)
    ]
    assert sum(b.attempt(partial(add_motif, b, MOTIFS[name], None)) is not None for b in builders) >= 7


@pytest.mark.slow
def test_avoided_features_stay_out():
    plain = Task(GRAPHS, 0, 250, scope=Scope(avoid=FEATURES)).cases()
    assert [feature for feature in SIGNS if shows(plain, feature)] == []


@pytest.mark.parametrize("ops", [["log"], ["unpooling_2d"], ["add", "convolution_2d", "static_transpose"]])
def test_graphs_keep_to_the_cells_and_the_node_limit(draw, ops):
    cells = {(op, Datatype.fp16) for op in ops}
    graphs = [case.subgraph for case in draw(graph_cases(max_nodes=3, scope=Scope(frozenset(cells))), 25)]
    assert {(node.op, node.inputs[0].datatype) for graph in graphs for node in graph.nodes} == cells
    assert max(len(graph.nodes) for graph in graphs) <= 3


def test_favoured_operators_come_more_often(cases):
    favoured = Task(GRAPHS, 0, 100, scope=Scope(favour=frozenset({"cube_root"}))).cases()
    assert sum("cube_root" in case.ops for case in favoured) > 3 * sum("cube_root" in case.ops for case in cases[:100])


def test_nothing_to_draw_from_is_an_error():
    with pytest.raises(ValueError, match="no cell that runs"):
        graph_cases(scope=Scope(frozenset({("popcount", Datatype.fp32)})))
    with pytest.raises(ValueError, match="max_nodes"):
        graph_cases(max_nodes=0)
