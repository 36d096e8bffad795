"""What a run does with the failures that it has already seen."""

from dataclasses import replace

import numpy as np

import xnn_conform as xc
from xnn_conform.findings.known import load_known, write_known
from xnn_conform.judge import Fault
from xnn_conform.results import Cell, Results, merge
from xnn_conform.runtime import FaultKind
from xnn_conform.scheduling.batch import CampaignState, run_task
from xnn_conform.scheduling.steering import Steering
from xnn_conform.scheduling.tasks import GRAPHS, Task, select_cells
from xnn_conform.shrinking import ESSENTIALS, POLISH, Shrinker
from xnn_conform.strategies import Scope


def after(triage, earlier, task):
    """The results of a task in a timed run that has found the `earlier` results."""
    return run_task(triage, task, CampaignState(seen=[form.identity for form in earlier.forms])).results


def test_a_repeat_of_a_new_finding_is_not_shrunk_in_full(triage, given, chain):
    gross, task = triage("GrossSigmoid"), given(chain("sigmoid", shapes=[(3, 40, 9)]))
    first, shrinking = after(gross, Results(), task), gross.tester.cost
    second = after(gross, first, task)
    assert [one.id for one in second.findings_in(second.cells[0])] == [one.id for one in first.findings]
    assert gross.tester.cost - shrinking < shrinking


def test_a_seen_failure_excuses_nothing(run, triage, given, chain, tmp_path):
    small, large = chain("sigmoid"), chain("sigmoid", between=(-9, 9))
    slight = run("SlightSigmoid", given(small))
    write_known(tmp_path / "known.toml", slight.forms)
    both = triage("SlightAndGrossSigmoid", load_known(tmp_path / "known.toml"))
    assert [after(both, slight, given(case)).exit_code for case in (small, large)] == [0, 1]


def test_a_bug_is_not_put_down_to_an_edge_case_that_looks_like_it(triage, given, chain):
    both = triage("HugeAndSlightSigmoid")
    huge = after(both, Results(), given(chain("sigmoid", shapes=[(1,)], between=(1e38, 2e38))))
    assert [one.fault_class for one in after(both, huge, given(chain("sigmoid"))).findings] == ["bug"]


def test_a_bug_at_an_extreme_scale_is_not_put_down_to_an_edge_case_at_that_scale(triage, given, chain):
    both = triage("CoarseAndSaturatingAbs")
    cases = [chain("abs", datatype="qint8", shapes=[(length,)]) for length in (2, 12)]
    for value in (value for case in cases for value in case.subgraph.values.values()):
        value.scale = 2.0**14
    first = after(both, Results(), given(cases[0]))
    second = after(both, first, given(cases[1]))
    assert [one.fault_class for one in (*first.findings, *second.findings)] == ["edge", "bug"]


def test_shrinking_ends_when_a_fault_needs_one_large_element(chain):
    class NeedsAThree:
        exhausted, runs = False, 0

        def accept(self, candidate):
            self.runs += 1
            assert self.runs < 200
            x = candidate.steps[0].inputs["x"]
            return fault if x.shape == (4,) and x[2] == 3 else None

    fault = Fault(FaultKind.wrong_result, "")
    case = replace(chain("abs", shapes=[(4,)]), steps=[xc.Step({"x": np.float32([9, 8, 3, 6])})])
    shrinker = Shrinker(case, fault, NeedsAThree())
    shrinker.run([*ESSENTIALS, *POLISH])
    assert set(shrinker.case.steps[0].inputs["x"]) <= {0, 1, 3}


def test_graphs_seldom_use_a_cell_that_keeps_failing(run):
    cells = select_cells(["sigmoid", "abs"], ["fp32"])
    results = merge(run("SlightAndGrossSigmoid", Task(cell, seed=0, examples=8, batch=1)) for cell in cells)
    for cell in results.cells:
        cell.counts["pass"] = 1
    steering = Steering(cells, Scope(), seed=0, examples=5, shard=1)
    steering.learn(results)
    scopes = [task.scope.cells for task in (steering.next_task() for _ in range(300)) if task.target == GRAPHS]
    assert all(("abs", "fp32") in scope for scope in scopes)
    assert 0 < sum(("sigmoid", "fp32") in scope for scope in scopes) < len(scopes) / 2


def test_the_large_cases_of_an_unsupported_cell_come_last():
    cells = select_cells(["max_pooling_2d", "abs", "negate"], ["fp32"])
    lacking = Cell(backend="any", op="max_pooling_2d", datatype="fp32", examples=6, counts={"unsupported": 6})
    for seed in range(5):
        steering = Steering(cells, Scope(), seed=seed, examples=5, shard=1)
        steering.add_planned(cells)
        steering.learn(Results(cells=[lacking]))
        planned = [task.label for task in (steering.next_task() for _ in range(50)) if task.batch == 0]
        assert planned[2:] == ["max_pooling_2d.fp32"]
