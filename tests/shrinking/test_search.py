import math
import random
from collections import Counter

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import Refusal
from xnn_conform.graph import case_text, example_case, infer_shapes, validate
from xnn_conform.judge import Fault
from xnn_conform.runtime import FaultKind
from xnn_conform.shrinking import ESSENTIALS, OUTLINE, POLISH, Shrinker
from xnn_conform.shrinking.edits import clone
from xnn_conform.shrinking.order import fingerprint, sort_key
from xnn_conform.shrinking.search import fewest
from xnn_conform.shrinking.tensors import element_count
from xnn_conform.strategies import Scope
from xnn_conform.strategies.operators import operator_case
from xnn_conform.strategies.sources import Seeded

FAULT = Fault(FaultKind.wrong_result, "")
PASSES = [*OUTLINE, *ESSENTIALS, *POLISH]


class Recording:
    """An oracle that keeps what it was asked."""

    def __init__(self, fails, budget=math.inf):
        self.fails, self.budget, self.asked = fails, budget, []

    @property
    def exhausted(self):
        return len(self.asked) >= self.budget

    def accept(self, candidate):
        self.asked.append(candidate)
        return FAULT if self.fails(candidate) else None


def shrunk(case, fails, budget=math.inf):
    shrinker = Shrinker(case, FAULT, oracle := Recording(fails, budget))
    shrinker.run(PASSES)
    return shrinker.case, oracle.asked


def test_whatever_the_oracle_says_shrinking_ends_and_tries_nothing_twice(generated):
    draw = random.Random(0)
    for case in (case for case in generated(5) if element_count(case) < 200):
        result, asked = shrunk(case, lambda candidate: draw.random() < 0.3)
        assert len(set(map(case_text, asked))) == len(asked)
        assert list(sort_key(result)) <= list(sort_key(clone(case)))


def has_three_channels(case):
    """A planted bug: any valid step fails whose first operand has three channels or more."""
    try:
        validate(case.subgraph)
        shapes = [infer_shapes(case.subgraph, step.shapes) for step in case.steps]
    except Refusal:
        return False
    return any(one[case.subgraph.nodes[-1].inputs[0]][-1:] >= (3,) for one in shapes)


def failing_cases(op):
    cases = (operator_case(op, xc.Datatype.fp32, Scope(), Seeded(seed)) for seed in range(16))
    return [case for case in cases if element_count(case) < 3000 and has_three_channels(case)]


@pytest.mark.parametrize("op", ["abs", "softmax", "static_constant_pad"])
def test_the_cases_of_one_bug_shrink_to_the_same_case(op):
    results = [shrunk(case, has_three_channels)[0] for case in failing_cases(op)]
    assert len(results) >= 4
    for result in results:
        assert [(node.op, node.params) for node in result.subgraph.nodes] == [(op, results[0].subgraph.nodes[0].params)]
        assert [array.tolist() for step in result.steps for array in step.inputs.values()] == [[1, 1, 1]]


@pytest.mark.parametrize("budget", [0, 1, 5, 12])
def test_shrinking_stops_when_the_budget_ends_and_keeps_the_best_case_so_far(budget):
    case = max(failing_cases("convolution_2d"), key=element_count)
    result, asked = shrunk(case, has_three_channels, budget)
    assert len(asked) == budget
    assert fingerprint(result) == fingerprint([case, *filter(has_three_channels, asked)][-1])


def test_the_best_case_so_far_outlasts_an_oracle_that_raises():
    def fails(candidate):
        if len(oracle.asked) == 12:
            raise TimeoutError
        return has_three_channels(candidate)

    case = max(failing_cases("convolution_2d"), key=element_count)
    shrinker = Shrinker(case, FAULT, oracle := Recording(fails))
    with pytest.raises(TimeoutError):
        shrinker.run(PASSES)
    assert shrinker.case is list(filter(has_three_channels, oracle.asked[:-1]))[-1]


@np.errstate(all="ignore")
def test_the_key_lets_through_every_edit_that_changes_a_case(generated):
    """Else a pass would be dead. Only another whole array may fail to be plainer than the one that is there."""
    draw, made, stopped = random.Random(0), Counter(), set()
    for case in (clone(case) for case in generated(30) if element_count(case) < 300):
        key, text = list(sort_key(case)), case_text(case)
        for candidates in PASSES:
            listed = list(candidates(case, FAULT))
            for edited in filter(None, (edit() for edit in draw.sample(listed, min(len(listed), 3)))):
                is_changed = fingerprint(edited) != fingerprint(case)
                assert is_changed == (case_text(edited) != text)
                made[candidates.__name__] += is_changed
                if is_changed and not list(sort_key(edited)) < key:
                    stopped.add(candidates.__name__)
    assert stopped <= {"plainer_arrays"}
    assert len(+made) >= 12


def test_a_huge_parameter_is_lowered_first_and_only_as_far_as_the_fault_allows():
    case = example_case("static_constant_pad", "fp32")
    case.subgraph.nodes[0].params["post_paddings"] = (0, 0, 0, 3_000_000)
    result, asked = shrunk(case, lambda one: sum(one.subgraph.nodes[0].params["post_paddings"]) > 200)
    assert 200 < sum(result.subgraph.nodes[0].params["post_paddings"]) <= 400
    assert all(sum(one.subgraph.nodes[0].params["post_paddings"]) <= 256 for one in asked)


def test_a_huge_declared_size_is_lowered():
    case = example_case("abs", "fp32")
    case.subgraph.values["input"].shape = (5_000_000,)
    result, _ = shrunk(case, lambda one: sum(one.subgraph.values["input"].shape) > one.steps[0].inputs["input"].size)
    assert result.subgraph.values["input"].shape == (2,)


def test_no_candidate_computes_far_more_than_the_case():
    g = xc.Subgraph()
    window = {"pooling_height": 2, "pooling_width": 2, "stride_height": 2**22, "input_padding_top": 2**23}
    g.output("y", g.max_pooling_2d(g.input("x", "fp32", [1, 2, 2, 1]), **window))
    case = xc.Case(g, [xc.Step({"x": np.ones((1, 2, 2, 1), np.float32)})])
    result, asked = shrunk(
        case,
        lambda one: (
            one.subgraph.nodes[0].params["input_padding_top"] == 2**23 and one.steps[0].shapes["x"] == (1, 2, 2, 1)
        ),
    )
    assert result.subgraph.nodes[0].params["stride_height"] == 16
    params = [one.subgraph.nodes[0].params for one in asked]
    assert max(one["input_padding_top"] // one["stride_height"] for one in params) <= 2**20


@pytest.mark.parametrize("needed", [{0}, {99}, {3, 20}, {40, 41, 50}])
def test_the_fewest_items_are_found_without_trying_any_group_twice(needed):
    asked = []

    def shows(group):
        asked.append(tuple(group))
        return needed <= set(group)

    assert list(fewest(range(100), shows, 32)) == sorted(needed)
    assert len(set(asked)) == len(asked) <= 14 + max(needed) - min(needed)


def test_of_two_groups_that_show_the_earlier_is_found():
    assert list(fewest(range(100), lambda group: {7, 9} <= set(group) or 80 in group, 32)) == [7, 9]


def test_tensors_are_cut_although_the_fault_needs_a_size_that_no_filter_has():
    case = example_case("deconvolution_2d", "fp32")
    case.subgraph.nodes[0].params["group_output_channels"] = 2**64 - 14
    result, _ = shrunk(case, lambda one: one.subgraph.nodes[0].params["group_output_channels"] >= 2**32)
    assert (result.subgraph.nodes[0].params["group_output_channels"], element_count(result)) == (2**32, 2)
