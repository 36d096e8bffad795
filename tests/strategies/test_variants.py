from collections import Counter
from functools import partial

import pytest

from xnn_conform.core import Datatype, Role
from xnn_conform.graph import infer_shapes, validate
from xnn_conform.scheduling.tasks import GRAPHS, Task
from xnn_conform.strategies import FEATURES, Scope
from xnn_conform.strategies.builder import CaseBuilder
from xnn_conform.strategies.choices import Choices
from xnn_conform.strategies.data import Domain
from xnn_conform.strategies.plans import Move, Plan
from xnn_conform.strategies.sources import Seeded
from xnn_conform.strategies.variants import add_variants


def copies_of(pattern, seeds=40):
    """Gives the pattern's nodes and those of one variant, for each seed."""
    for seed in range(seeds):
        b = CaseBuilder(Choices(Seeded(seed), Scope()), Plan(20, moves=(Move.stay,)), in_graph=True, max_nodes=9)
        b.plain = True
        pattern(b, partial(b.static, Datatype.fp32, domain=Domain(1, 2)))
        count = len(b.nodes)
        add_variants(b, 1)
        yield b.nodes[:count], b.nodes[count:]


def test_a_binary_node_is_varied_in_each_way_but_one_at_a_time():
    def pattern(b, static):
        b.add("subtract", b.input(Datatype.fp32, b.timeline.constant((3, 4, 5)), Domain(1, 2)), static((5,)))

    seen = Counter()
    for (node,), (copy, *more) in copies_of(pattern, 80):
        differences = {
            "operator": copy.op != node.op,
            "bounds": copy.params != node.params,
            "order": copy.inputs[0] is not node.inputs[0],
            "broadcast": {x.shape for x in copy.inputs} != {x.shape for x in node.inputs},
            "further node": bool(more),
            "output": copy.outputs[0].role is Role.output,
        }
        assert sum(differences.values()) <= 1
        seen.update(name for name, differs in differences.items() if differs)
    assert set(seen) == set(differences)


def test_a_layer_is_repeated_with_other_weights_or_one_other_parameter():
    def pattern(b, static):
        x = b.input(Datatype.fp32, b.timeline.constant((1, 6, 6, 2)), Domain(1, 2))
        b.add("depthwise_convolution_2d", x, static((1, 2, 2, 2)), kernel_height=2, kernel_width=2, input_channels=2)

    changed, repeats = set(), 0
    for (node,), (copy, *_) in copies_of(pattern):
        names = {name for name in node.params if node.params[name] != copy.params[name]}
        changed |= {name.partition("_")[0] for name in names}
        repeats += not names and (node.inputs[1].data != copy.inputs[1].data).any()
    assert changed == {"input", "subsampling", "dilation", "output"}
    assert repeats


@pytest.mark.parametrize("avoid", [frozenset(), FEATURES, frozenset({"outside_tflite"})])
def test_graphs_with_variants_are_valid(avoid):
    cases = Task(GRAPHS, 0, 80, batch=3, scope=Scope(avoid=avoid)).cases()
    assert max(len(case.subgraph.nodes) for case in cases) > 16
    for case in cases:
        validate(case.subgraph)
        for step in case.steps:
            infer_shapes(case.subgraph, step.shapes)
