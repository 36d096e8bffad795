"""What the output folder holds after a command was stopped, refused, or could not write."""

import json
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.output_folder import Claim

REPORTS = ["junit.xml", "report.html", "report.md", "results.json"]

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
    for name in REPORTS:
        (folder / name).write_text("PASS")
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
    assert {path.name: path.read_text() for path in out.iterdir()} == dict.fromkeys(REPORTS, "PASS")


@pytest.mark.parametrize("words", ["run", "bench", "model net.onnx", "report elsewhere"])
def test_a_busy_folder_is_refused(out, words):
    claim = Claim(out)
    (out / "report.md").write_text("the first run's")
    run = CliRunner().invoke(main, words, catch_exceptions=False)
    claim.release()
    assert run.exit_code == 2
    assert run.stderr == "Error: xnn-conform-out: another run is writing there; choose another folder\n"
    assert (out / "report.md").read_text() == "the first run's"
    Claim(out).release()


@pytest.mark.slow
def test_a_finding_that_cannot_be_written_is_printed_with_its_case(command, out, faulty_backends):
    (out / "findings").write_text("a file is in the way")
    run = command("run", "--backend", "Overrun", "--op", "abs", "--datatype", "fp32", "--examples", 3, "--jobs", 1)
    assert (run.returncode, "cannot write" in run.stderr) == (2, True)
    case, _ = json.JSONDecoder().raw_decode(run.stdout[run.stdout.index("\n{") + 1 :])
    Path("case.json").write_text(json.dumps(case))
    assert command("replay", "case.json", "--backend", "Overrun").returncode == 1
