"""`xnn-conform runner`, and `--runner` and `--launcher` wherever they are taken."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.results import load_results


def test_the_source_that_is_written_out_builds_alone(invoke, toy, unary):
    assert invoke("runner", "--source", "--out", "new/runner.c").exit_code == 0
    subprocess.run(["cc", "-std=c11", "-DRUNNER_LINKED=0", "-rdynamic", "new/runner.c", "-ldl"], check=True)
    xc.save_case(unary("abs", -1), "case.json")
    assert invoke("replay", "case.json", "--runner", "./a.out", "--library", toy).stdout == "PASS case.json\n"


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("runner --cc no-such-cc --out r", "cannot run the compiler no-such-cc"),
        ("runner --target aarch64-linux-gnu --cc cc --out r", "--target chooses the compiler"),
        ("runner --target aarch64-linux-android --out r", "give --cc the NDK's"),
        ("runner --source --target aarch64-linux-gnu --out r", "--source builds nothing"),
        ("runner --cc false --out r", "false could not build the runner"),
        ("runner --source --cc cc --out r", "--source builds nothing"),
        ("replay case.json --runner ./r --backend simd", "--runner does not apply to the simd backend"),
        ("replay case.json --runner ./r", "cannot run the launcher or runner ./r: No such file"),
        ("replay case.json --runner {runner} --library /far/away.so", "cannot load /far/away.so"),
    ],
)
def test_a_mistake_is_named(invoke, runner, words, error):
    result = invoke(*words.format(runner=runner).split())
    assert (result.exit_code, error in result.stderr) == (2, True)


def test_a_launcher_goes_before_the_runner(invoke, compile_toy, toy, unary):
    needy = compile_toy("-shared", f"-L{Path(toy).parent}", "-Wl,--no-as-needed", "-l:toy.so")
    Path(needy).rename("needy.so")
    xc.save_case(unary("abs", -1), "case.json")
    words = ["replay", "case.json", "--library", "needy.so"]
    assert "a --launcher can supply the libraries that it needs" in invoke(*words).stderr
    assert invoke(*words, "--launcher", f"env LD_LIBRARY_PATH={Path(toy).parent}").exit_code == 0


def test_model_takes_a_runner(invoke, runner, toy, tmp_path):
    from tests.importers.onnx_files import write

    path = write(tmp_path, "(float[4] x) => (float[4] y) { y = Neg(x) }")
    result = invoke("model", path, "--runner", runner, "--library", toy)
    assert (result.exit_code, f"--runner {runner}" in result.stdout) == (1, True)


@pytest.mark.slow
def test_bench_calls_a_local_library_from_python_as_it_calls_simd(invoke, toy, unary, monkeypatch):
    monkeypatch.delattr("xnn_conform.bench.session.InRunner")
    xc.save_case(unary("abs", -1, 2), "case.json")
    assert invoke("bench", "case.json", "--library", toy, "--threads=1", "--time=.01").exit_code == 0
    timings = load_results("xnn-conform-out/results.json").timings
    assert [(timing.backend, bool(timing.ratio)) for timing in timings] == [("simd", True), ("xnnpack", False)]


@pytest.mark.slow
def test_bench_times_in_the_runner_and_keeps_its_launcher_from_python(invoke, runner, toy, unary):
    xc.save_case(unary("abs", -1, 2), "case.json")
    only_runners = f"""sh -c 'test "$0" = {runner} && exec "$0"'"""
    options = ["--runner", runner, "--launcher", only_runners, "--library", toy]
    assert invoke("bench", "case.json", *options, "--threads=1", "--time=.01").exit_code == 0
    (timing,) = load_results("xnn-conform-out/results.json").timings
    assert (timing.backend, timing.invoke > 0, timing.peak_share) == ("xnnpack", True, None)


@pytest.mark.slow
def test_the_plugin_takes_a_runner(runner, toy, tmp_path):
    settings = f"runner={runner!r}, library={toy!r}, ops=['negate'], datatypes=['fp32'], examples=6"
    test = f"@pytest.mark.xnn_conform({settings})\ndef test_it(xnn_conform_batch):\n    xnn_conform_batch.check()\n"
    (tmp_path / "test_gate.py").write_text(f"import pytest\n{test}")
    path = os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")])
    words = [sys.executable, "-m", "pytest", "-p", "pytest_xnn_conform", "-k", "negate.fp32"]
    environment = os.environ | {"PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True).returncode == 1
    (finding,) = json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["findings"]
    assert (finding["ops"], f"--runner {runner}" in finding["replay_options"]) == (["negate"], True)
