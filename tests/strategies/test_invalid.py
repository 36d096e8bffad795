from collections import Counter

import pytest

from xnn_conform import GoldenRuntime
from xnn_conform.core import Datatype, Rule
from xnn_conform.graph import case_text, load_case, save_case
from xnn_conform.ops import OPS
from xnn_conform.runtime import execute
from xnn_conform.scheduling.tasks import INVALID, Task, plan, runs, select_cells
from xnn_conform.strategies import Scope, invalid_cases
from xnn_conform.strategies.invalid import _first_refusal
from xnn_conform.strategies.reach import traits


@pytest.fixture(scope="module")
def cases(draw):
    return draw(invalid_cases(), 400)


def test_every_case_is_refused_somewhere(cases):
    for case in cases:
        outcome = execute(case, GoldenRuntime)
        assert outcome.incident is None
        assert outcome.status or any(step.status for step in outcome.steps)


def test_both_statuses_come_at_build_and_at_a_step():
    cases = Task(INVALID, 0, 300).cases()  # Hypothesis repeats itself too much to be sure of a rare flaw.
    assert {trait for case in cases for trait in traits(case) if trait.startswith("refusal")} == {
        f"refusal: {status}_parameter at {place}"
        for status in ("invalid", "unsupported")
        for place in ("build", "a step")
    }


def test_an_invalid_graph_is_still_a_well_formed_file(cases, tmp_path):
    for case in cases:
        save_case(case, tmp_path / "case.json")
        assert case_text(load_case(tmp_path / "case.json")) == case_text(case)


def test_cases_keep_to_the_operators_in_scope(draw):
    scope = Scope(frozenset({("fully_connected", Datatype.fp32)}))
    assert {op for case in draw(invalid_cases(scope=scope), 60) for op in case.ops} == {"fully_connected"}


def test_rules_that_few_flaws_break_have_their_turn():
    cells = {("rope", Datatype.fp32), ("fully_connected", Datatype.qint8), ("fuse_dims", Datatype.fp32)}
    cases = Task(INVALID, 0, 250, scope=Scope(frozenset(cells))).cases()
    rules = Counter(refusal.rule for case in cases if (refusal := _first_refusal(case)))
    assert min(rules[rule] for rule in (Rule.rope_tokens, Rule.filter_zero_point, Rule.parameter_range)) >= 2


def test_a_default_plan_tours_the_rules_of_every_operator():
    cells = select_cells()
    tasks = plan(cells, Scope(frozenset(filter(runs, cells))), seed=0, examples=25)
    broken = Counter()
    for case in (case for task in tasks if task.target == INVALID and task.batch % 3 for case in task.cases()):
        refusal = _first_refusal(case)
        broken[case.subgraph.nodes[refusal.node].op, refusal.rule] += 1
    own_rules = {op.name for op in OPS.values() if op.family not in ("unary", "binary", "reduction")}
    assert {op for op, _ in broken} >= own_rules
    assert broken["rope", Rule.rope_tokens] and broken["fully_connected", Rule.filter_zero_point]


def test_some_parameters_are_small_only_in_a_sum_that_wraps():
    cases = Task(INVALID, 0, 100, scope=Scope(frozenset({("fuse_dims", Datatype.fp32)}))).cases()
    sums = {node.params["axis"] + node.params["axes_count"] for case in cases for node in case.subgraph.nodes}
    assert sums & {2**64, 2**64 + 1, 2**64 + 2}
