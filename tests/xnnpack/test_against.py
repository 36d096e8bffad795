import pytest

from xnn_conform import load_case
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.judge import Judgement, Verdict
from xnn_conform.results import load_results
from xnn_conform.triage.comparing import ComparingTester


def test_a_build_with_faults_has_no_regression_against_itself(command, tmp_path, checker_2026):
    library = checker_2026.backend.library
    ops = [word for op in ("clamp", "max_pooling_2d", "static_broadcast", "pow", "copy") for word in ("--op", op)]
    done = command("run", "--library", library, "--against", library, "--seed", 2, *ops)
    assert done.returncode == 0, done.stdout
    tallies = load_results(tmp_path / "xnn-conform-out").tallies
    assert any(tally.reason == "it fails on the reference too" for tally in tallies)
    assert sum(tally.timed for tally in tallies) > 20


@pytest.mark.parametrize(("name", "is_confirmed"), [("empty_batch_shape", False), ("three_clamps", True)])
def test_a_fault_that_the_reference_escapes_by_luck_is_no_regression(checker_2026, monkeypatch, name, is_confirmed):
    case, tester = load_case(FAULT_CASES / f"{name}.json"), ComparingTester(checker_2026.worker, checker_2026.worker)
    monkeypatch.setattr(tester.reference, "check", lambda case: Judgement(Verdict.PASS))
    assert tester.confirms(case, checker_2026.check(case).fault, has_repeated=True) == is_confirmed
