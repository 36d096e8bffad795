"""What users stored with a release must open whole in every later one.

The archive of 7147ee5 holds the case files, results and known failures that it had in its tree. The reference vectors
and the workloads are not among them, since they are still in the tree as they were. The archive of c228865 holds what
its commands wrote.
"""

import json
import os
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

import xnn_conform as xc
from xnn_conform.cli import main
from xnn_conform.findings.known import load_known
from xnn_conform.graph import case_text
from xnn_conform.output_folder import Claim
from xnn_conform.reporting import Comparison
from xnn_conform.results import load_results, merge, results_text

ROOT = Path(__file__).parents[2]


def assert_holds(stored, loaded, place):
    """Everything in `stored` is in `loaded`, which may have more keys."""
    if isinstance(stored, dict):
        for key, entry in stored.items():
            assert_holds(entry, loaded[key], f"{place}.{key}")
    elif isinstance(stored, list):
        assert len(stored) == len(loaded), place
        for index, entries in enumerate(zip(stored, loaded, strict=True)):
            assert_holds(*entries, f"{place}[{index}]")
    else:
        assert stored == loaded, place


def test_every_case_file_opens_whole(release):
    paths = [path for path in release.rglob("*.json") if path.name != "results.json"]
    assert len(paths) == 614
    for path in [*paths, *ROOT.glob("tests/cases/vectors/*.json")]:
        stored, case = json.loads(path.read_text()), xc.load_case(path)
        assert [node.op for node in case.subgraph.nodes] == [node["op"] for node in stored["nodes"]], path
        assert list(case.subgraph.values) == list(stored["values"]), path
        for step, entry in zip(case.steps, stored["steps"], strict=True):
            for name, tensor in entry["inputs"].items():
                numbers = np.array(tensor["data"], np.float64).reshape(tensor["shape"])
                np.testing.assert_allclose(step.inputs[name].astype(np.float64), numbers, rtol=2**-8, atol=1e-7)
        if "reports" in path.parts:  # The release wrote these itself.
            assert json.loads(case_text(case)) == stored | {"version": 2}, path


def assert_opens_whole(path, tmp_path):
    """Findings are grouped afresh, so each stored one is looked for among the forms. Gives those pairs."""
    stored, results = json.loads(path.read_text()), load_results(path)
    written = json.loads(text := results_text(results))
    forms = {form["id"]: form for finding in written["findings"] for form in finding["variants"]}
    objects, findings = {form.id: form for form in results.forms}, stored.pop("findings")
    for old in findings:
        form = objects[old["id"]]
        derived = {"kind": form.kind, "class": form.fault_class, "case": form.case, "program": form.program}
        kept = {key: old[key] for key in old.keys() - {"cause", "clues", "repeats", "variants", "hits"}}
        assert_holds(kept, forms[old["id"]] | derived | {"needs": form.needs}, old["id"])
        for variant in old.get("variants", ()):
            assert any(all(one[key] == variant[key] for key in variant.keys() - {"suspect"}) for one in forms.values())
    for old, tally in zip([*stored["cells"], *stored["suites"]], results.tallies, strict=True):
        assert set(old.pop("findings")) <= {form.id for form in results.forms_in(tally)}
    assert_holds(stored | {"version": 3}, written, path)

    (tmp_path / "again.json").write_text(text)
    assert load_results(tmp_path / "again.json") == results
    merged = merge([results])
    assert [tally.verdict for tally in merged.tallies] == [tally.verdict for tally in results.tallies]
    assert sum(finding.hits for finding in merged.findings) == sum(old["hits"] for old in findings)
    assert {form.case_text for form in merged.forms} >= {old["case_text"] for old in findings}
    assert Comparison(results, results).exit_code == 0
    return [(old, objects[old["id"]]) for old in findings]


@pytest.mark.parametrize("name", ["bench", "simd", "xnnpack-2024", "xnnpack-2026"])
def test_results_open_whole(release, tmp_path, name):
    for old, form in assert_opens_whole(release / "reports" / name / "results.json", tmp_path):
        form.identity.check_names()
        assert (form.identity.assertion or "") in old["cause"].get("symptom", "")
        assert (form.intermittent is None) == old["repeats"]


def test_a_missing_check_gets_the_id_of_its_rule(release):
    forms = load_results(release / "reports/xnnpack-2026/results.json").forms
    rules = [form.identity.rule for form in forms if form.identity.effect == "unchecked"]
    assert len(set(rules) - {None}) > 10


def test_known_failures_open_whole(release):
    path = release / "reports/xnnpack-2026/known.toml"
    stored, entries = msgspec.toml.decode(path.read_bytes())["failure"], load_known(path)
    for old, new in zip(stored, entries, strict=True):
        assert (new.case, new.reason) == (path.parent / old["case"], old["reason"])
        assert old["cause"]["effect"] in new.symptoms[0].effect
        assert (new.symptoms[0].assertion or "") in old["cause"].get("symptom", "")


@pytest.mark.slow
@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
@pytest.mark.parametrize(
    ("folder", "option", "name"),
    [
        ("release", "--known", "reports/xnnpack-2026/known.toml"),
        ("release", "--baseline", "reports/xnnpack-2026"),
        ("written", "--known", "known.toml"),
        ("written", "--baseline", "first"),
    ],
)
def test_stored_files_excuse_their_own_cases_on_their_own_build(request, tmp_path, folder, option, name):
    words = ["run", "--op", "abs", "--datatype", "fp32", "--examples", "1", "--seed", "0"]
    words += ["--library", os.environ["XNN_CONFORM_TEST_2026"], "--out", str(tmp_path / "out")]
    run = command([*words, option, str(request.getfixturevalue(folder) / name)])
    assert run.exit_code == 0, run.stdout


def command(words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_the_case_files_of_c228865_open_whole(written):
    paths = [path for path in written.rglob("*.json") if path.name != "results.json"]
    assert {path.parent.name for path in paths} == {"findings", "known.cases", "parts", "recorded"}
    for path in paths:
        assert json.loads(case_text(xc.load_case(path))) == json.loads(path.read_text()) | {"version": 2}, path


@pytest.mark.parametrize("name", ["first", "second", "shard1", "shard2", "model"])
def test_the_results_of_c228865_open_whole(written, name):
    assert_opens_whole(written / name / "results.json", written)


def test_results_that_c228865_took_over_from_7147ee5_open_alike(release, tmp_path):
    """That release gave such findings a title and a new kind of cause, but no variants."""
    path = release / "reports/xnnpack-2026/results.json"
    stored, forms = json.loads(path.read_text()), {form.id: form for form in load_results(path).forms}
    for old in stored["findings"]:
        form = forms[old["id"]]
        cause = {key: given for key, given in old["cause"].items() if key != "symptom"}
        old |= {"cause": cause | form.identity.symptom_fields(), "title": form.title, "variants": []}
    (tmp_path / "results.json").write_text(json.dumps(stored | {"version": 2}))
    assert {form.id: form.identity for form in load_results(tmp_path).forms} == {
        name: form.identity for name, form in forms.items()
    }


def test_the_known_failures_of_c228865_open_whole(written):
    path = written / "known.toml"
    stored = msgspec.toml.decode(path.read_bytes())["failure"]
    assert len(stored) == 2
    for old, new in zip(stored, load_known(path), strict=True):
        assert (new.case, new.reason) == (written / old["case"], old["reason"])
        assert_holds(old["identity"], msgspec.to_builtins(new.identity), new.case)


@pytest.mark.parametrize(
    ("words", "exit_code", "said"),
    [
        ("report first --out first", 1, "2 findings"),
        ("report second --baseline first", 1, "new, 0 fixed, 2 still failing, 0 not checked"),
        ("report first --baseline first", 0, "No regression"),
        ("report shard1 shard2", 1, "square_root"),
        ("report model", 1, "FAIL"),
    ],
)
def test_the_results_of_c228865_are_reported(written, words, exit_code, said):
    run = command(words)
    assert (run.exit_code, said in run.stdout, "Missing shards" in run.stdout) == (exit_code, True, False)


def test_a_lone_shard_of_c228865_is_not_a_whole_run(written):
    assert "Missing shards" in command("report shard2").stdout


def test_the_recordings_of_c228865_are_judged(written):
    run = command(["check", *map(str, written.glob("recorded/*.json"))])
    assert (run.exit_code, run.stdout.count("FAIL")) == (1, 2)


@pytest.mark.slow
def test_the_cases_and_known_failures_of_c228865_run(written):
    cases = [*written.glob("first/findings/*.json"), *written.glob("parts/*.json")]
    assert command(["replay", *map(str, cases)]).exit_code == 0
    run = command("run --op abs --datatype fp32 --examples 1 --jobs 1 --backend golden --known known.toml")
    assert (run.exit_code, len(load_results("xnn-conform-out/results.json").fixed)) == (0, 2)


@pytest.mark.parametrize("name", ["bench", "simd", "xnnpack-2024", "xnnpack-2026"])
def test_the_results_of_7147ee5_count_as_ours(release, tmp_path, name):
    shutil.copy(release / "reports" / name / "results.json", tmp_path)
    Claim(tmp_path).release()
    assert [path.name for path in tmp_path.iterdir()] == ["results.previous.json"]
