"""That a default run's cases cross the factors of their table. Levels are read off the cases, and not off the plans."""

import itertools
import math

import numpy as np
import pytest

from tools import factor_tables
from xnn_conform.core import Datatype, Refusal
from xnn_conform.golden.encoding import decode_operand
from xnn_conform.golden.formulas import evaluate, run_node
from xnn_conform.graph import FirstCall, infer_shapes
from xnn_conform.ops import OPS, bounds_of
from xnn_conform.ops.windows import SAME_PADDING, declared_axes
from xnn_conform.scheduling.tasks import Task
from xnn_conform.strategies import Scope
from xnn_conform.strategies.choices import Choices
from xnn_conform.strategies.covering import Factor, Level, cover
from xnn_conform.strategies.factors import TABLES
from xnn_conform.strategies.plans import EACH_CHANNEL, Bounds, Move, Numbers, Padding, Partner, Weights
from xnn_conform.strategies.schedules import factors_of
from xnn_conform.strategies.sources import Seeded

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Extreme numbers overflow.
CHOOSING_FLAGS = {"keep_dims", "transpose_weights", "transpose_b", "align_corners", "tensorflow_legacy_mode"}


def biting(node, operands):
    """Which bounds change a result."""
    low, high = bounds_of(node)
    if (low, high) == (-math.inf, math.inf):
        return Bounds.none
    params, node.params = node.params, node.params | {"output_min": -math.inf, "output_max": math.inf}
    free = evaluate(node, operands)[0]
    node.params = params
    if (free < low).any():
        return Bounds.only_lower if high == math.inf else Bounds.both if (free > high).any() else None
    return None


def numbers_in(value, stored):
    """The levels that an array could be of."""
    if not value.datatype.is_float:
        return set(Numbers)
    sizes = np.abs(stored.astype(np.float64))
    if (sizes == np.rint(sizes)).all() and sizes.max() < 200:
        return {Numbers.whole}
    is_wild = ~np.isfinite(sizes) | (sizes > 3e4) | (sizes < 2**-14)
    some = {Numbers.extreme} if is_wild.any() else set()
    return some | ({Numbers.spread} if np.median(sizes) < sizes.max() / 8 else {Numbers.ordinary})


def window_facts(node, x, y):
    axes = declared_axes(node)
    ends = [(axis.before, axis.after) for axis in axes]
    padding = Padding.uneven if any(a != b for a, b in ends) else Padding.even if any(map(any, ends)) else Padding.none
    image = x if node.op in ("deconvolution_2d", "unpooling_2d") else y
    facts = {"batch": x[0], "height": image[1], "rows": image[2], "multiplier": node.params.get("depth_multiplier")}
    facts["kernel"], facts["strides"], facts["dilations"], *_ = zip(*axes, strict=True)
    facts["padding"] = Padding.same if SAME_PADDING in node.flags else padding
    if "groups" in node.params:
        groups, inputs, outputs = map(node.params.get, ("groups", "group_input_channels", "group_output_channels"))
        facts |= {"groups": groups, "channels": inputs, "outputs": outputs}
        if inputs == outputs == 1 and groups > 3:
            facts |= {"groups": EACH_CHANNEL, "channels": groups}
        elif inputs == outputs == 1:
            facts |= {"groups": {groups, EACH_CHANNEL}, "channels": {1, groups}}
    return facts


def partner_facts(a, b):
    x = max(a, b, key=math.prod)
    shapes = {Partner.same: (x, x), Partner.scalar: (x, (1,)), Partner.scalar_first: ((1,), x)}
    shapes |= {Partner.row: (x, x[-1:]), Partner.column: (x, (*x[:-1], 1))}
    partners = {partner for partner, pair in shapes.items() if pair == (a, b)}
    return {"partner": partners, "channels": (1, *x)[-1], "rows": (1, 1, *x)[-2]}


def facts_of(case, node, shapes, arrays):
    """What a node has at the first step, under the names of a plan's fields. A set stands for any of its members."""
    op, x, y = OPS[node.op], shapes[node.inputs[0]], shapes[node.outputs[0]]
    batch, height, rows, channels = (1, 1, 1, 1, *x)[-4:]
    facts = {"batch": batch, "height": height, "rows": rows, "channels": channels, "outputs": (1, *y)[-1]}
    facts |= {"threads": case.threads, "least_aligned": case.least_aligned, "target": node.outputs[0].datatype}
    facts |= {"consistent": "slow_consistent_arithmetic" in case.flags, "bias": len(node.inputs) > 2}
    facts |= {"flags": tuple(node.flags & CHOOSING_FLAGS), "axes": tuple(node.params.get("reduction_axes", ()))}
    calls = [step.first_call for step in case.steps[1:]]
    if calls == [FirstCall.invoke, FirstCall.setup]:
        facts["moves"] = Move.stay, Move.invoke, Move.setup
    elif len(calls) == 1 and case.steps[0].shapes != case.steps[1].shapes:
        facts["moves"] = Move.stay, Move.increment
    source = next((other.inputs[0] for other in case.subgraph.nodes if node.inputs[0] in other.outputs), node.inputs[0])
    if op.family == "binary":
        facts |= partner_facts(x, shapes[node.inputs[1]])
        source = max(node.inputs, key=lambda value: math.prod(shapes[value]))
    facts["numbers"] = numbers_in(source, arrays[source])
    if "output_min" in node.params:
        facts["bounds"] = biting(
            node, [decode_operand(node, at, arrays[value]) for at, value in enumerate(node.inputs)]
        )
    if op.family in ("convolution", "pooling"):
        facts |= window_facts(node, x, y)
    if op.multiplies:
        facts["weights"] = kind = Weights(
            node.inputs[0].datatype, node.inputs[1].datatype, not node.inputs[1].is_static
        )
        if op.family == "matmul":  # Weights of a few bits round the depth up.
            facts |= {"batch": height, "channels": set(range(channels - kind.depth_multiple + 1, channels + 1))}
    if node.op == "static_constant_pad":
        facts["outputs"] = min(node.params["pre_paddings"][-1], node.params["post_paddings"][-1])
    elif op.family == "attention":
        facts["outputs"] = shapes[node.inputs[1]][-2]
    elif op.family in ("movement", "reshape") and node.op != "static_transpose":  # A split needs a multiple.
        facts |= {name: set(range(facts[name] - 24, facts[name] + 1)) for name in ("rows", "channels")}
    return facts


def nodes_of(cases, op):
    for case in cases:
        # Bounds are fitted to the numbers of the largest step.
        largest = max(case.steps, key=lambda step: sum(array.size for array in step.inputs.values()))
        try:
            shapes, _ = (infer_shapes(case.subgraph, step.shapes) for step in (case.steps[0], largest))
        except Refusal:
            continue
        arrays = {value: largest.inputs.get(name, value.data) for name, value in case.subgraph.values.items()}
        if not all(0 < math.prod(shape) < 200_000 for shape in shapes.values()):
            continue
        for node in case.subgraph.nodes:
            if node.op == op:
                yield facts_of(case, node, shapes, arrays)
            if node.op != op or op == "convert":
                arrays.update(zip(node.outputs, run_node(node, [arrays[value] for value in node.inputs]), strict=True))


def has(facts, level):
    def matches(fact, setting):
        wanted = setting if isinstance(setting, list | range) else [setting]
        return any(one in wanted for one in (fact if isinstance(fact, set) else [fact]))

    return all(matches(facts.get(name), setting) for name, setting in level.settings.items())


def missing_pairs(op, datatype, seed):
    factors = factors_of(op, datatype)
    nodes = list(nodes_of(Task((op, datatype), seed, 25).cases(), op))
    having = {
        (factor.name, level.name): {at for at, facts in enumerate(nodes) if has(facts, level)}
        for factor in factors
        for level in factor.levels
    }
    return [
        (f"{first.name}: {one.name}", f"{second.name}: {other.name}")
        for first, second in itertools.combinations(factors, 2)
        for one, other in itertools.product(first.levels, second.levels)
        if first.name not in other.voids and second.name not in one.voids
        if not having[first.name, one.name] & having[second.name, other.name]
    ]


def test_every_operator_has_one_table():
    assert sorted(op for table in TABLES for op in table.ops) == sorted(OPS)


@pytest.mark.parametrize("seed", range(len(TABLES)), ids=[table.title for table in TABLES])
def test_every_pair_of_levels_occurs_in_a_node(seed):
    op = TABLES[seed].ops[0]
    datatypes = OPS[op].datatypes
    for datatype in {datatypes[0], datatypes[-1 - seed % 2]}:
        assert missing_pairs(op, datatype, seed) == []


@pytest.mark.parametrize("seed", range(3))
def test_each_window_meets_a_channel_tail_with_both_bounds_biting(seed):
    nodes = nodes_of(Task(("depthwise_convolution_2d", Datatype.fp32), seed, 25).cases(), "depthwise_convolution_2d")
    telling = [facts for facts in nodes if facts["bounds"] is Bounds.both and facts["multiplier"] == 1]
    windows = {facts["kernel"] for facts in telling if facts["channels"] > 32 and facts["channels"] % 16}
    assert windows >= {(1, 1), (2, 2), (3, 3), (5, 5)}


@pytest.mark.parametrize("seed", range(4))
def test_the_crossed_cases_of_a_kind_of_weights_differ_in_their_other_datatypes(seed):
    """XNNPACK takes a bf16 layer only with an fp32 result, so at least one case must have that."""
    cases = Task(("fully_connected", Datatype.bf16), seed, 25).cases()
    layers = [case.subgraph.nodes[-1] for case in cases if len(case.subgraph.nodes) > 8]
    plainest = [node for node in layers if node.inputs[1].is_static and node.inputs[1].datatype is Datatype.bf16]
    assert {node.outputs[0].datatype for node in plainest} == {Datatype.bf16, Datatype.fp32}


def test_other_seeds_cover_other_triples():
    factors = [Factor(name, tuple(Level(str(n), {name: n}) for n in range(3))) for name in "abcdef"]

    def triples(seed):
        nodes = itertools.chain(*cover(factors, Choices(Seeded(seed), Scope())))
        return {triple for node in nodes for triple in itertools.combinations(node.items(), 3)}

    everything = math.comb(6, 3) * 3**3
    assert len(triples(0)) < 0.7 * everything
    assert len(set().union(*map(triples, range(12)))) == everything


@pytest.mark.parametrize("op", ["add", "fully_connected", "max_pooling_2d"])
def test_a_level_that_the_scope_avoids_is_left_out(op):
    scope = Scope(avoid=frozenset({"bounds", "threads", "least_alignment", "entry_points", "extreme_values"}))
    for case in Task((op, Datatype.fp32), 0, 25, scope=scope).cases():
        assert (case.threads, case.least_aligned) == (1, False)
        assert "slow_consistent_arithmetic" not in case.flags
        assert {bounds_of(node) for node in case.subgraph.nodes} == {(-math.inf, math.inf)}


def test_the_docs_have_the_present_tables():
    assert factor_tables.PAGE.read_text(encoding="utf-8") == factor_tables.page(), "run tools/factor_tables.py"


def test_a_round_is_drawn_again_if_its_array_leaves_no_room():
    """With this seed, the first array has 20 cases."""
    assert len(Task(("fully_connected", Datatype.fp32), seed=31, examples=25).cases()) == 25
