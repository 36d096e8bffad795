"""A run ends although its backend hangs, and keeps what it has found. No test here measures a time."""

import math
import signal
import time

import pytest

import xnn_conform as xc
from tests.importers.onnx_files import write
from xnn_conform.backends import Backend
from xnn_conform.graph.examples import example_case
from xnn_conform.scheduling.batch import CampaignState, run_task
from xnn_conform.scheduling.campaign import CampaignSettings, run_campaign
from xnn_conform.scheduling.corpus import CORPUS, Corpus, StoredTask
from xnn_conform.scheduling.steering import Steering
from xnn_conform.scheduling.tasks import Task, select_cells
from xnn_conform.scheduling.time_limit import Deadlines, OutOfTime, time_limit
from xnn_conform.strategies import Scope
from xnn_conform.triage.investigation import Investigation
from xnn_conform.triage.starting import start_tester
from xnn_conform.triage.triage import Triage

ABS = Task(("abs", xc.Datatype.fp32), seed=1, examples=4, batch=1)


def run_out_of_time(*_, **__):
    raise OutOfTime


@pytest.mark.parametrize("seconds", [0.5, 10, 120, 86_400])
def test_the_deadlines_leave_time_for_the_reports(seconds):
    deadlines = Deadlines.after(1000, seconds)
    assert deadlines.last_start == 1000 + seconds < deadlines.end <= 1000 + 1.1 * seconds + 5 - 3
    assert Deadlines.after(1000, None) == (math.inf, math.inf)


def test_a_time_limit_ends_a_wait_and_then_leaves_no_alarm():
    with pytest.raises(OutOfTime), time_limit(time.monotonic()):
        signal.pause()
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_no_case_starts_after_the_time():
    with start_tester(Backend("golden")) as tester:
        (cell,) = run_task(Triage(tester), ABS, CampaignState(deadlines=Deadlines(last_start=0))).results.cells
    assert cell.examples == 0


def test_failures_are_kept_unshrunk_when_the_time_runs_out(faulty_backends, monkeypatch, tmp_path):
    monkeypatch.setattr(Investigation, "run", run_out_of_time)
    with start_tester(Backend("FloatAndCodeNegate")) as tester:
        done = run_task(Triage(tester), Task(("negate", xc.Datatype.fp32), seed=1, examples=4, batch=1))
        assert sum(form.hits for form in done.results.forms) == done.results.cells[0].counts["fail"] > 1
        for form in done.results.forms:
            (path := tmp_path / "case.json").write_text(form.case_text)
            assert tester.check(xc.load_case(path)).fault
    assert done.partial is None


def test_a_large_failing_case_is_written_only_if_no_small_one_is(faulty_backends, monkeypatch):
    monkeypatch.setattr(Investigation, "run", run_out_of_time)
    passing, small, large = example_case("abs", "fp32"), *(example_case("negate", "fp32", n) for n in (1, 4000))
    with start_tester(Backend("FloatNegate")) as tester:
        both, alone = (
            run_task(Triage(tester), StoredTask(CORPUS, 0, 2, stored=cases)).results
            for cases in ((small, large), (passing, large))
        )
    assert both.suites[0].counts == {"fail": 2}
    assert [form.identity.elements for form in (*both.forms, *alone.forms)] == [16, 64_000]


def test_a_timed_run_starts_with_its_corpus_and_reads_it_only_while_there_is_time(tmp_path):
    xc.save_case(example_case("abs", "fp32"), tmp_path / "case.json")
    assert Corpus(tmp_path, select_cells()).arrivals(Deadlines(last_start=0).may_start) == []
    steering = Steering(select_cells(), Scope(), seed=1, examples=25, shard=1)
    steering.add_stored(Corpus(tmp_path, select_cells()).arrivals())
    assert steering.next_task().label == CORPUS


@pytest.mark.slow
def test_a_hang_that_there_was_no_time_to_confirm_is_neither_a_finding_nor_a_pass(faulty_backends, monkeypatch):
    with start_tester(Backend("Hang")) as tester:
        assert tester.run(example_case("negate", "fp32")).steps  # Until a first result, it would get time to warm up.
        monkeypatch.setattr(tester, "examine", run_out_of_time)
        done = run_task(Triage(tester), StoredTask(CORPUS, 0, 1, stored=(example_case("abs", "fp32"),)))
    assert not done.results.forms and not done.results.suites[0].judged and "may be a hang" in done.partial


@pytest.mark.slow
def test_an_untimed_run_gives_up_on_a_backend_that_always_hangs(faulty_backends, monkeypatch):
    """The first waits of a batch are within its limit, and only shrinking takes it past that."""
    monkeypatch.setattr("xnn_conform.scheduling.probing.LONGEST_WAIT", 0.5)
    monkeypatch.setattr("xnn_conform.scheduling.batch.LONGEST_WAIT", 4)
    settings = CampaignSettings(Backend("AlwaysHangs"), select_cells(), seed=1, examples=3, jobs=1, command="")
    results = run_campaign(settings, lambda form: None, lambda share, cases: None)
    assert {form.kind for form in results.forms} == {"hang"} and results.exit_code == 1
    assert "keeps hanging" in results.runs[0].partial and len(results.cells) == 1


@pytest.mark.slow
@pytest.mark.parametrize("more", [[], ["--model", "model.onnx"]], ids=["generated", "model"])
def test_a_timed_run_ends_although_its_backend_sleeps(command, tmp_path, faulty_backends, more):
    write(tmp_path, "(float[2] x) => (float[2] y) { y = Abs(x) }")
    run = command("run", "--backend", "Asleep", "--time", 1, "--jobs", 1, *more)
    assert run.returncode == 2 and "Traceback" not in run.stderr and "PASS" not in run.stdout
