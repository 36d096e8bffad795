"""What the output folder holds after a command was stopped, refused, or could not write."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform import bench, reporting
from xnn_conform.cli import main
from xnn_conform.output_folder import Claim
from xnn_conform.results import load_results
from xnn_conform.scheduling.tasks import Task
from xnn_conform.stops import interrupt_on_stops

ABS = ["--op", "abs", "--datatype", "fp32", "--examples", "3", "--jobs", "1", "--seed", "1"]
REPORTS = {
    "junit.xml": '<testsuites name="xnn-conform" failures="0"/>',
    "report.html": "<title>PASS: simd · xnn-conform</title>",
    "report.md": "## PASS: No findings\n\n```sh\nxnn-conform run\n```\n",
    "results.json": '{"format": "xnn-conform/results"}',
}

#: Sends its own process a signal as soon as NumPy is imported, which is the first slow step of starting.
STOP_AT_START = """
import signal, sys
def stop(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        signal.raise_signal(signal.{})
sys.addaudithook(stop)
"""


@pytest.fixture
def out(tmp_path, monkeypatch):
    """The default folder, with the reports of an earlier run."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "xnn-conform-out").mkdir()
    for name, text in REPORTS.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def stop_at_start(tmp_path, monkeypatch):
    def arrange(name):
        (tmp_path / "sitecustomize.py").write_text(STOP_AT_START.format(name))
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")

    return arrange


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("words", "stop"),
    [
        ("run", "SIGKILL"),
        ("bench --time 1 --out=./xnn-conform-out", "SIGKILL"),
        ("model net.onnx", "SIGKILL"),
        ("report elsewhere", "SIGKILL"),
        ("run", "SIGINT"),
        pytest.param("run", "SIGHUP", marks=pytest.mark.slow),
    ],
)
def test_a_stop_during_start_up_leaves_no_earlier_pass(command, out, stop_at_start, words, stop):
    stop_at_start(stop)
    run = command(*words.split())
    assert (run.returncode, run.stderr) == ((-signal.SIGKILL, "") if stop == "SIGKILL" else (2, "Error: interrupted\n"))
    assert names(out) == ["results.previous.json"]


@pytest.mark.parametrize("words", ["report xnn-conform-out", "run --baseline=xnn-conform-out/results.json"])
def test_results_that_the_command_reads_stay(command, out, stop_at_start, words):
    stop_at_start("SIGKILL")
    command(*words.split())
    assert names(out) == ["results.json"]


@pytest.mark.parametrize(
    "words", ["run --op sigmod", "run --help", "bench -h", "run --out", "list", "run --baseline xnn-conform-out"]
)
def test_a_command_that_never_starts_changes_nothing(out, words):
    CliRunner().invoke(main, words, catch_exceptions=False)
    assert {path.name: path.read_text() for path in out.iterdir()} == REPORTS


@pytest.mark.parametrize("words", ["run", "bench", "model net.onnx", "report elsewhere"])
def test_a_busy_folder_is_refused(out, words):
    claim = Claim(out)
    (out / "report.md").write_text(REPORTS["report.md"])
    run = CliRunner().invoke(main, words, catch_exceptions=False)
    claim.release()
    assert run.exit_code == 2
    assert run.stderr == "Error: xnn-conform-out: another run is writing there; choose another folder\n"
    assert (out / "report.md").read_text() == REPORTS["report.md"]
    Claim(out).release()


@pytest.mark.slow
def test_a_finding_that_cannot_be_written_is_printed_with_its_case(command, out, faulty_backends):
    # The launcher puts a file in the way once the run has begun.
    launcher = """sh -c 'touch xnn-conform-out/findings; exec "$@"' sh"""
    run = command("run", "--backend", "Overrun", *ABS, "--launcher", launcher)
    assert (run.returncode, "cannot write" in run.stderr) == (2, True)
    case, _ = json.JSONDecoder().raw_decode(run.stdout[run.stdout.index("\n{") + 1 :])
    Path("case.json").write_text(json.dumps(case))
    assert command("replay", "case.json", "--backend", "Overrun").returncode == 1


def test_the_last_of_a_repeated_option_counts(out):
    run = CliRunner().invoke(main, "run --known first.toml --known=last.toml", catch_exceptions=False)
    assert run.stderr.splitlines() == [
        "Warning: --known is given twice, and the last one counts.",
        "Error: last.toml: No such file or directory",
    ]


@pytest.mark.parametrize("accident", [ZeroDivisionError, EOFError, KeyboardInterrupt])
def test_an_accident_in_the_timings_loses_nothing(out, monkeypatch, accident):
    def fail(*_):
        raise accident

    monkeypatch.setattr(bench, "quick_timings", fail)
    run = CliRunner().invoke(main, ["run", *ABS, "--backend", "golden", "--write-known", "known.toml"])
    assert (run.exit_code, "Traceback" in run.stderr) == (2, accident is not KeyboardInterrupt)
    assert (names(out), Path("known.toml").exists()) == (sorted(REPORTS), True)
    assert load_results(out / "results.json").cells[0].judged == 3


def test_an_accident_does_not_blame_a_commit(monkeypatch):
    monkeypatch.setattr("xnn_conform.cli.replay.bisect", lambda *_: 1 / 0)
    assert CliRunner().invoke(main, "replay --bisect case.json").exit_code == 125


def test_ctrl_c_waits_for_the_reports(out, monkeypatch):
    def interrupted(*arguments, render=reporting.folder.markdown_text):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        return render(*arguments)

    monkeypatch.setattr(reporting.folder, "markdown_text", interrupted)
    run = CliRunner().invoke(main, ["run", *ABS, "--backend", "golden"])
    assert (run.exit_code, run.stderr.strip(), names(out)) == (2, "Error: interrupted", sorted(REPORTS))


def test_a_second_ctrl_c_lets_the_command_wind_down():
    interrupt_on_stops()
    interruptions = 0
    for _ in range(2):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            interruptions += 1
    assert interruptions == 1


@pytest.mark.parametrize(
    "redirection", ["", *(pytest.param(one, marks=pytest.mark.slow) for one in (">&-", ">/dev/full", ">&- 2>&- <&-"))]
)
def test_lost_output_is_a_failure_of_ours_and_loses_no_results(out, redirection):
    unread, pipe = os.pipe()
    os.close(unread)
    words = [sys.executable, "-m", "xnn_conform", "run", *ABS, "--backend", "golden", "--write-known", "known.toml"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    run = subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", *words], stdout=pipe, env=environment)
    os.close(pipe)
    assert (run.returncode, names(out), Path("known.toml").exists()) == (2, sorted(REPORTS), True)
    assert load_results(out / "results.json").exit_code == 0


def test_a_path_that_is_not_utf_8_is_no_accident(out):
    Path(known := os.fsdecode(b"\xff.toml")).write_text('format = "xnn-conform/known-failures"\nversion = 2\n')
    run = CliRunner().invoke(main, ["run", *ABS, "--backend", "golden", "--known", known, "--out", f"{known}.out"])
    assert run.exit_code == 0, run.stderr
    assert "\\udcff.toml" in load_results(f"{known}.out/results.json").runs[0].command


def test_our_own_failure_in_a_batch_loses_no_results(out, monkeypatch):
    def case(task, index):
        return original(task, index) if task.label == "abs.fp32" else 1 / 0

    original = Task.case
    monkeypatch.setattr(Task, "case", case)
    run = CliRunner().invoke(main, ["run", *ABS, "--backend", "golden", "--jobs", "1"])
    assert run.exit_code == 2 and "ZeroDivisionError" in run.stderr
    assert load_results(out / "results.json").cells[0].verdict == "pass"
