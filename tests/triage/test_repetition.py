"""A failure that was seen is never dropped, and is never put down to an innocent case."""

import pytest

import xnn_conform as xc
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.scheduling.batch import run_task
from xnn_conform.shrinking.tensors import element_count
from xnn_conform.triage.triage import investigate


@pytest.fixture(autouse=True)
def counter(monkeypatch, tmp_path):
    monkeypatch.setenv("FLAKY_COUNT", str(tmp_path / "count"))


def replayed(tester, finding, folder):
    (folder / "case.json").write_text(finding.case_text)
    case = xc.load_case(folder / "case.json")
    return case, tester.check(case).verdict


def test_a_race_is_an_intermittent_finding_that_replays(run, tester, given, chain, tmp_path):
    (finding,) = run("Flaky", given(chain("add", "abs", threads=2, shapes=[(3,)]))).findings
    assert (finding.ops, finding.needs) == (["abs"], ["threads"])
    assert finding.intermittent.shown / finding.intermittent.tries == pytest.approx(1 / 5, abs=0.02)
    assert finding.intermittent.tries == 100
    assert finding.title.endswith("now and then")
    assert replayed(tester("Flaky"), finding, tmp_path)[1] == "fail"


def test_a_failure_that_never_shows_again_is_still_a_finding(run, given, chain):
    results = run("OnlyOnce", given(chain("abs", threads=2)))
    assert [finding.intermittent.shown for finding in results.new_findings] == [1]
    assert results.cells[0].verdict == "fail"


def test_quiet_damage_is_blamed_on_the_case_that_did_it(run, tester, given, chain, tmp_path):
    cases = chain("floor"), chain("add", "abs"), chain("square"), chain("ceiling"), chain("negate"), chain("negate")
    (finding,) = run("QuietDamage", given(*cases)).findings
    assert (finding.kind, finding.ops, finding.earlier_cases, finding.intermittent) == ("crash", ["abs"], 1, None)
    case, verdict = replayed(tester("QuietDamage"), finding, tmp_path)
    assert (verdict, [earlier.ops for earlier in case.earlier]) == ("fail", [["abs"]])


def test_the_victim_of_a_failing_case_is_judged_alone(run, given, chain):
    results = run("Lingering", given(chain("abs"), chain("negate")))
    assert [finding.ops for finding in results.findings] == [["abs"]]
    assert results.cells[0].counts == {"fail": 1, "pass": 1}


def test_shrinking_is_budgeted_in_runs(tester, chain):
    backend, case = tester("LongNegate"), chain("add", "negate", shapes=[(5, 300)])
    fault = backend.check(case).fault
    runs, sizes = [], []
    for budget in (5, 5, 2000):
        before = backend.cost
        sizes.append(element_count(parse_case(investigate(backend, case, fault, budget).case_text)))
        runs.append(backend.cost - before)
    assert pytest.approx(runs[0]) == runs[1] < 25 < runs[2]
    assert sizes[0] == sizes[1] > 4 * sizes[2]


def test_an_intermittent_fault_is_shrunk_with_fewer_attempts_than_its_replay_gets(triage, given, chain, tmp_path):
    flaky, attempts = triage("Flaky"), set()
    examine = flaky.tester.examine
    flaky.tester.examine = lambda expected, **named: attempts.add(expected.case.attempts) or examine(expected, **named)
    (finding,) = run_task(flaky, given(chain("add", "abs", threads=2, shapes=[(3,)]))).results.findings
    assert 3 * min(attempts - {1}) < replayed(flaky.tester, finding, tmp_path)[0].attempts
