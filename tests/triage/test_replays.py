"""What replaying a baseline's finding on another build shows."""

import pytest
from msgspec.structs import replace
from xnn_conform.scheduling.replays import replay_jobs

from xnn_conform.findings import Frequency
from xnn_conform.reporting import Comparison
from xnn_conform.results import Results, describe_run, merge
from xnn_conform.triage.triage import investigate


@pytest.fixture
def old(tester, chain):
    checker, case = tester("SlightSigmoid").checker, chain("sigmoid", shapes=((1,),))
    return investigate(checker, case, checker.check(case).fault)


def replayed(tester, old):
    """The results of the replay, and its comparison, with `old` taken as this backend's own finding."""
    run = describe_run(tester.backend.name, tester.identity, "")
    baseline = Results(findings=[replace(old, backend=run.backend)])
    results = merge([Results(runs=[run]), *(job(tester, *given) for job, given in replay_jobs(baseline, run))])
    return results, [change.kind for change in Comparison(results, baseline).changes]


def test_only_a_case_that_passes_is_fixed(tester, old):
    expected = {
        "SlightSigmoid": ["still failing"],
        "GrossSigmoid": ["new", "still failing"],
        "Idle": ["not checked"],
        "golden": ["fixed"],
    }
    testers = {name: tester(name) for name in expected}
    as_in_version_1 = replace(old, variants=[])
    for finding in (old, as_in_version_1):
        for name, kinds in expected.items():
            results, changes = replayed(testers[name], finding)
            assert changes == kinds, name
            assert bool(results.new_findings) == ("still failing" in kinds)
    assert replayed(testers["golden"], replace(old, intermittent=Frequency(1, 4)))[1] == ["not checked"]
    assert replayed(testers["golden"], replace(as_in_version_1, case_text="{}"))[1] == ["not checked"]
