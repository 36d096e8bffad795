"""A failure that was seen is never dropped, and is never put down to an innocent case."""

import pytest

import xnn_conform as xc
from xnn_conform.triage.triage import investigate


@pytest.fixture(autouse=True)
def counter(monkeypatch, tmp_path):
    monkeypatch.setenv("FLAKY_COUNT", str(tmp_path / "count"))


def replayed(checker, finding, folder):
    (folder / "case.json").write_text(finding.case_text)
    case = xc.load_case(folder / "case.json")
    return case, checker.check(case).verdict


def test_a_race_is_an_intermittent_finding_that_replays(tester, given, chain, tmp_path):
    flaky = tester("Flaky")
    (finding,) = flaky.run(given(chain("add", "abs", threads=2, shapes=[(3,)]))).findings
    assert (finding.ops, finding.needs) == (["abs"], ["threads"])
    assert finding.intermittent.shown / finding.intermittent.tries == pytest.approx(1 / 5, abs=0.02)
    assert finding.intermittent.tries == 100
    assert finding.title.endswith("now and then")
    assert replayed(flaky.checker, finding, tmp_path)[1] == "fail"


def test_a_failure_that_never_shows_again_is_still_a_finding(tester, given, chain):
    results = tester("OnlyOnce").run(given(chain("abs", threads=2)))
    assert [finding.intermittent.shown for finding in results.new_findings] == [1]
    assert results.cells[0].verdict == "fail"


def test_quiet_damage_is_blamed_on_the_case_that_did_it(tester, given, chain, tmp_path):
    damaged = tester("QuietDamage")
    cases = chain("floor"), chain("add", "abs"), chain("square"), chain("ceiling"), chain("negate"), chain("negate")
    (finding,) = damaged.run(given(*cases)).findings
    assert (finding.kind, finding.ops, finding.earlier_cases, finding.intermittent) == ("crash", ["abs"], 1, None)
    case, verdict = replayed(damaged.checker, finding, tmp_path)
    assert (verdict, [earlier.ops for earlier in case.earlier]) == ("fail", [["abs"]])


def test_the_victim_of_a_failing_case_is_judged_alone(tester, given, chain):
    results = tester("Lingering").run(given(chain("abs"), chain("negate")))
    assert [finding.ops for finding in results.findings] == [["abs"]]
    assert results.cells[0].counts == {"fail": 1, "pass": 1}


def test_shrinking_is_budgeted_in_runs(tester, chain):
    checker, case = tester("LongNegate").checker, chain("add", "negate", shapes=[(5, 300)])
    fault = checker.check(case).fault
    runs, sizes = [], []
    for budget in (5, 5, 2000):
        before = checker.runs
        sizes.append(investigate(checker, case, fault, budget).variants[0].identity.elements)
        runs.append(checker.runs - before)
    assert runs[0] == runs[1] < 25 < runs[2]
    assert sizes[0] == sizes[1] > 4 * sizes[2]


def test_an_intermittent_fault_is_shrunk_with_fewer_attempts_than_its_replay_gets(tester, given, chain, tmp_path):
    flaky, attempts = tester("Flaky"), set()
    seek = flaky.checker.seek
    flaky.checker.seek = lambda case, *rest, **named: attempts.add(case.attempts) or seek(case, *rest, **named)
    (finding,) = flaky.run(given(chain("add", "abs", threads=2, shapes=[(3,)]))).findings
    assert 3 * min(attempts - {1}) < replayed(flaky.checker, finding, tmp_path)[0].attempts
