import json
from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as replace_struct

import xnn_conform as xc
from xnn_conform.findings.classes import class_of
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.results import Results, load_results, merge


@pytest.fixture
def with_a_huge_input(chain):
    case = chain("sigmoid")
    case.steps[0].inputs["x"][2, 5] = 1.7e38
    return case


def classes(results):
    return sorted(finding.fault_class for finding in results.findings)


def test_a_fault_that_needs_an_extreme_value_is_an_edge_case(run, given, with_a_huge_input):
    (finding,) = run("HugeSigmoid", given(with_a_huge_input)).findings
    assert (finding.fault_class, finding.title) == ("edge", "sigmoid(1.7e38) gives NaN instead of 1 in fp32")


def test_a_fault_that_only_had_an_extreme_value_or_a_deprecated_flag_is_a_bug(run, given, with_a_huge_input):
    case = replace(with_a_huge_input, flags=frozenset(["hint_fp16_inference"]))
    assert classes(run("GrossSigmoid", given(case))) == ["bug"]


def test_an_edge_case_hides_no_bug_in_the_same_output(run, given, with_a_huge_input):
    assert "bug" in classes(run("HugeAndSlightSigmoid", given(with_a_huge_input)))


def test_a_broken_precondition_is_hardening_only_from_its_step_on():
    g = xc.Subgraph()
    g.output("y", g.add(g.input("a", "fp32", (2,)), g.input("b", "fp32", (2,))))
    steps = [xc.Step({"a": np.ones(2, np.float32), "b": np.ones(size, np.float32)}) for size in (2, 3, 2)]
    assert [class_of(xc.Case(g, steps), step) for step in (0, 1, 2)] == ["bug", "hardening", "hardening"]


@pytest.mark.parametrize(
    ("datatype", "x", "expected"),
    [("fp16", 11, "edge"), ("fp16", 10, "bug"), ("fp16", -11, "bug"), ("fp32", 11, "bug")],
)
def test_a_result_near_the_largest_number_of_its_datatype_is_an_edge_case(datatype, x, expected):
    g = xc.Subgraph()
    source = g.input("x", datatype, ())
    g.output("y", g.exp(source))
    assert class_of(xc.Case(g, [xc.Step({"x": np.array(x, source.datatype.storage)})]), 0) == expected


@pytest.mark.parametrize(
    ("name", "threads", "expected"),
    [("inconsistent_product", 1, "edge"), ("inconsistent_product", 2, "bug"), ("elu_inconsistent", 1, "bug")],
)
def test_only_the_kernels_that_add_floats_up_differ_on_purpose(name, threads, expected):
    assert class_of(replace(xc.load_case(FAULT_CASES / f"{name}.json"), threads=threads), 0) == expected


def test_no_two_findings_share_a_title(run, given, chain):
    results = run("GrossSigmoid", given(chain("sigmoid")))
    (finding,) = results.forms
    twin = replace_struct(finding, id="sigmoid-12345678", listed="another_fault")
    titles = [one.title for one in merge([merge([results, Results(forms=[twin])])]).findings]
    assert sorted(titles) == sorted(f"{finding.title} [{one.id[-8:]}]" for one in (finding, twin))


@pytest.mark.slow
def test_fail_on_decides_the_exit_code_of_each_command(command, faulty_backends, with_a_huge_input, tmp_path):
    def codes(*words):
        return [command(*words, "--fail-on", name).returncode for name in ("bug", "edge")]

    xc.save_case(with_a_huge_input, tmp_path / "case.json")
    for backend, expected in (("HugeSigmoid", [0, 1]), ("HugeAndSlightSigmoid", [1])):
        replay = ("replay", "case.json", "--backend", backend, "--record", backend)
        assert codes(*replay)[: len(expected)] == expected
        assert codes("check", f"{backend}/case.json")[: len(expected)] == expected

    words = ("run", "--backend", "GrossSigmoid", "--op", "sigmoid", "--datatype", "fp32", "--examples", 3, "--seed", 0)
    tolerant = command(*words, "--fail-on", "hardening")
    assert tolerant.returncode == 0
    assert "Only findings of the class hardening fail this run" in tolerant.stdout
    out = tmp_path / "xnn-conform-out"
    assert 'failures="0"' in (out / "junit.xml").read_text().splitlines()[1]
    assert json.loads((out / "results.json").read_text())["findings"][0]["class"] == "bug"
    assert load_results(out / "results.json").exit_code == 0
    assert codes("report", out) == [1, 0]


@pytest.mark.slow
def test_bisect_tells_a_findings_own_fault_from_any_other(command, run, given, chain, tmp_path):
    (finding,) = run("SlightSigmoid", given(chain("sigmoid"))).findings
    (tmp_path / "case.json").write_text(finding.case_text)
    backends = [("--backend", name) for name in ("golden", "SlightSigmoid", "GrossSigmoid")]
    (tmp_path / "broken.so").write_text("half a build")
    libraries = [("--library", name) for name in ("missing.so", "broken.so")]
    codes = [command("replay", "--bisect", "case.json", *words).returncode for words in backends + libraries]
    assert codes == [0, 1, 125, 125, 125]
