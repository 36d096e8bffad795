"""What replaying a baseline's finding on another build shows."""

import json

import pytest
from msgspec.structs import replace

from xnn_conform.findings import Frequency
from xnn_conform.reporting import Comparison
from xnn_conform.results import Results, describe_run, load_results, merge
from xnn_conform.triage.replays import forms_to_replay, replay
from xnn_conform.triage.triage import investigate


@pytest.fixture
def old(tester, chain):
    backend, case = tester("SlightSigmoid"), chain("sigmoid", shapes=((1,),))
    return investigate(backend, case, backend.check(case).fault)


def replayed(triage, old):
    """The results of the replay, and its comparison, with `old` taken as this backend's own finding."""
    run = describe_run(triage.tester.backend.name, triage.tester.worker.identity, "")
    baseline = Results(forms=[replace(old, backend=run.backend)])
    results = merge([Results(runs=[run]), *(replay(triage, form) for form in forms_to_replay(baseline, run))])
    return results, [change.kind for change in Comparison(results, baseline).changes]


def through_version_1(form, path):
    """Stores a form as the first release stored a finding, and loads it."""
    finding = {name: getattr(form, name) for name in ("backend", "id", "kind", "ops", "summary", "case_text", "step")}
    finding["case_text"] = json.dumps({key: one for key, one in json.loads(form.case_text).items() if key != "shows"})
    finding["cause"] = {"effect": "wrong", "ops": form.ops, "datatypes": ["fp32"]}
    path.write_text(json.dumps({"format": "xnn-conform/results", "version": 1, "findings": [finding]}))
    return load_results(path).forms[0]


def test_only_a_case_that_passes_is_fixed(triage, old, tmp_path):
    expected = {
        "SlightSigmoid": ["still failing"],
        "GrossSigmoid": ["new"],  # Its finding is told once.
        "Idle": ["not checked"],
        "golden": ["fixed"],
    }
    triages = {name: triage(name) for name in expected}
    as_in_version_1 = through_version_1(old, tmp_path / "results.json")
    assert as_in_version_1.identity == old.identity
    for form in (old, as_in_version_1):
        for name, kinds in expected.items():
            results, changes = replayed(triages[name], form)
            assert changes == kinds, name
            assert bool(results.new_findings) == name.endswith("Sigmoid")
    assert replayed(triages["golden"], replace(old, intermittent=Frequency(1, 4)))[1] == ["not checked"]
    assert replayed(triages["golden"], replace(old, case_text="{}"))[1] == ["not checked"]
