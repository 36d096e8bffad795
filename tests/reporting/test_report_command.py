import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.results import load_results, results_text
from xnn_conform.runtime import FaultKind


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Saves each keyword's results in a file of that name, then runs the command."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, results in files.items():
            Path(name).write_text(results_text(results))
        return CliRunner().invoke(main, ["report", *arguments.split()], catch_exceptions=False)

    return run


@pytest.fixture
def shard(make):
    def of(index, options="", seed=1):
        command = f"xnn-conform run --shard {index}/3 --library /machine{index}/lib.so {options}"
        return make.results(make.run(shard=(index, 3), seed=seed, command=command), make.cell())

    return of


def test_a_missing_shard_is_reported_until_it_comes(report, shard):
    lacking = report("a c --out some", a=shard(1), c=shard(3))
    assert lacking.exit_code == 2
    for text in (lacking.stderr, Path("some/report.md").read_text(), Path("some/report.html").read_text()):
        assert "Missing shards of simd avx2: 2/3" in text
    assert report("some b --out all", b=shard(2)).exit_code == 0
    assert json.loads(Path("all/results.json").read_text())["cells"][0]["examples"] == 15


@pytest.mark.parametrize("difference", [{"seed": 2}, {"options": "--examples 3"}])
def test_a_shard_of_another_run_does_not_fill_the_gap(report, shard, difference):
    run = report("a b c", a=shard(1), b=shard(2, **difference), c=shard(3))
    assert run.exit_code == 2
    assert "2/3, with the seed and options of a, c" in run.stderr


def test_a_repeat_is_refused(report, shard, make):
    run = report("a b c d", a=shard(1), b=shard(2), c=shard(3), d=shard(2))
    assert (run.exit_code, run.stderr) == (2, "Error: d: shard 2/3 of simd avx2 is repeated: b has it too\n")
    assert report("e e", e=make.results(make.cell())).exit_code == 2
    assert not Path("xnn-conform-out").exists()


def test_only_a_regression_fails_against_a_baseline(report, make):
    files = {"good": make.results(make.cell()), "bad": make.results(make.finding())}
    assert report("bad", **files).exit_code == 1
    assert report("bad --baseline bad").exit_code == 0
    without_replay = report("good --baseline bad").stdout
    assert ("1 not seen" in without_replay, "fixed" in without_replay.lower()) == (True, False)
    assert report("bad --baseline good").exit_code == 1
    for name in ("report.md", "report.html"):
        assert "Newly failing" in Path("xnn-conform-out", name).read_text()


def test_the_baseline_is_never_overwritten(report, make):
    report("good --out base", good=make.results(make.cell()))
    before = Path("base/results.json").read_text()
    run = report("bad --baseline base --out base", bad=make.results(make.finding()))
    assert (run.exit_code, Path("base/results.json").read_text()) == (2, before)


def test_findings_are_written_only_in_the_folder(report, make):
    Path("a").write_text(results_text(make.results(make.finding())).replace("findings/abs-wrong", "../elsewhere"))
    assert report("a --out out").exit_code == 1
    assert json.loads(Path("out/results.json").read_text())["findings"][0]["case"] == "findings/abs-wrong.json"
    assert report("b --out out", b=make.results(make.finding(id="../../elsewhere"))).exit_code == 2
    assert not Path("elsewhere.json").exists()


@pytest.mark.parametrize("text", ["", "[]", '{"format": "xnn-conform/results", "version": 1, "cells": [{}]}'])
def test_a_bad_file_gets_one_line(report, text):
    Path("bad.json").write_text(text)
    run = report("bad.json")
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    assert "bad.json" in run.stderr


def test_a_bad_file_does_not_stop_the_others_and_is_never_replaced(report, make):
    Path("results.json").write_text('{"format": "xnn-conform/results", "version": 4}')
    run = report("results.json a --out out", a=make.results(make.run(), make.cell(), make.finding()))
    assert run.exit_code == 2
    assert "results.json could not be read" in Path("out/report.md").read_text()
    assert Path("out/findings/abs-wrong.json").exists()
    assert report("results.json a --out .").exit_code == 2
    assert json.loads(Path("results.json").read_text())["version"] == 4


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ("", ["negate", "abs", "exp"]),
        ("--sort cases", ["abs", "negate", "exp"]),
        ("--datatype fp16", ["exp"]),
        ("--op negate --op exp --kind wrong_result", ["negate"]),
        ("--search OVERFLOWS", ["negate"]),
        ("--status known", ["tanh"]),
        ("--sort op", ["abs", "exp", "negate"]),
        ("--tag model", ["negate"]),
        ("--op add", []),
    ],
)
def test_filters_choose_what_is_printed_and_nothing_else(report, make, options, listed):
    findings = [make.finding(hits=3), make.finding("negate", summary="It overflows.", hits=2, in_model=True)]
    findings += [make.finding("exp", datatype="fp16", kind=FaultKind.wrong_shape), make.finding("tanh", known="Filed.")]
    run = report(f"a {options}", a=make.results(*findings))
    assert (run.exit_code, re.findall(r"findings/(\w+)-wrong", run.stdout)) == (1, listed)
    assert len(load_results("xnn-conform-out/results.json").findings) == 4


def test_the_command_that_a_screen_names_prints_all_and_writes_the_same_reports(report, make):
    files = {"many": make.results(*(make.finding(id=f"f{n}", listed=f"fault_{n}") for n in range(30)))}
    files["base"] = make.results(make.cell())
    screen = report("many --out out --baseline base --fail-on edge", **files)
    page = Path("out/report.html").read_text()
    whole = report(re.search("To print all of it: xnn-conform report (.*)", screen.stdout)[1])
    assert 3 < screen.stdout.count("xnn-conform replay") < 10 and whole.stdout.count("xnn-conform replay") == 30
    assert (screen.exit_code, whole.exit_code, Path("out/report.html").read_text()) == (0, 0, page)
    assert report("many --op abs").stdout.count("xnn-conform replay") == 30


def test_a_mistyped_filter_is_an_error(report, make):
    run = report("a --op sigmod", a=make.results(make.finding()))
    assert (run.exit_code, "did you mean 'sigmoid'" in run.stderr) == (2, True)
