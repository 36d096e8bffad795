from dataclasses import replace

import numpy as np
from xnn_conform.scheduling.tester import CampaignState

import xnn_conform as xc
from xnn_conform.findings.classes import FaultClass
from xnn_conform.findings.known import load_known, write_known
from xnn_conform.judge import Fault
from xnn_conform.results import Cell, Results
from xnn_conform.runtime import FaultKind
from xnn_conform.scheduling.steering import Steering
from xnn_conform.scheduling.tasks import GRAPHS, Task, select_cells
from xnn_conform.shrinking import ESSENTIALS, POLISH, Shrinker
from xnn_conform.strategies import Scope

TRUSTING = CampaignState(trusted_classes=tuple(FaultClass))


def runs_for(tester, task, progress):
    before = tester.checker.runs
    return tester.explore(task, progress).results, tester.checker.runs - before


def test_a_repeat_of_a_new_finding_is_counted_without_being_shrunk(tester, given, chain):
    gross, task = tester("GrossSigmoid"), given(chain("sigmoid", shapes=[(3, 40, 9)]))
    (first, shrinking), (second, recognizing) = (runs_for(gross, task, TRUSTING) for _ in range(2))
    assert [one.id for one in second.findings] == [one.id for one in first.findings] == second.cells[0].findings
    assert recognizing <= 2 < shrinking


def test_looks_excuse_nothing(tester, given, chain, tmp_path):
    small, large = chain("sigmoid"), chain("sigmoid", between=(-9, 9))
    write_known(tmp_path / "known.toml", tester("SlightSigmoid").run(given(small)).findings)
    both = tester("SlightAndGrossSigmoid", load_known(tmp_path / "known.toml"))
    assert both.explore(given(small), TRUSTING).results.exit_code == 0
    assert both.explore(given(large), TRUSTING).results.exit_code == 1


def test_a_bug_is_not_put_down_to_an_edge_case_that_looks_like_it(tester, given, chain):
    huge = chain("sigmoid", shapes=[(1,)], between=(1e38, 2e38))
    both = tester("HugeAndSlightSigmoid")
    both.explore(given(huge), TRUSTING)
    assert [one.fault_class for one in both.explore(given(chain("sigmoid")), TRUSTING).results.findings] == ["bug"]


def test_looks_are_trusted_only_for_a_class_that_fails_the_run(tester, given, chain):
    def classes_of_a_bug_at_an_extreme_scale(progress):
        both = tester("CoarseAndSaturatingAbs")
        cases = [chain("abs", datatype="qint8", shapes=[(length,)]) for length in (2, 12)]
        for value in (value for case in cases for value in case.subgraph.values.values()):
            value.scale = 2.0**14
        return [one.fault_class for case in cases for one in both.explore(given(case), progress).results.findings]

    assert classes_of_a_bug_at_an_extreme_scale(TRUSTING) == ["edge", "edge"]
    assert classes_of_a_bug_at_an_extreme_scale(CampaignState(trusted_classes=[FaultClass.bug])) == ["edge", "bug"]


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


def test_graphs_seldom_use_a_cell_that_keeps_failing(tester):
    cells = select_cells(["sigmoid", "abs"], ["fp32"])
    results = Results()
    for cell in cells:
        part = tester("SlightAndGrossSigmoid").run(Task(cell, seed=0, examples=8, batch=1))
        results.cells += part.cells
        results.findings += part.findings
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
