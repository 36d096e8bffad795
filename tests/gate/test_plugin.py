"""The pytest plugin, as another project uses it."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from xnn_conform.output_folder import Claim

ROOT = Path(__file__).parents[2]
ABS = 'ops=["abs"], datatypes=["fp32"], examples=3, seed=1'

#: Serves one connection on a free loopback port, which it prints first.
SOCKET_WORKER = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("main_thread_only")
listener = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
print(listener.getsockname()[1], flush=True)
socketserver.startserver(listener)
"""


@pytest.fixture(autouse=True)
def installed(monkeypatch, faulty_backends):
    """Makes the plugin load in child processes, whether or not the package is installed."""
    path = [str(ROOT), *map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep))]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(path))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_xnn_conform,xdist.plugin")


def write_gate(folder, settings):
    folder.mkdir(exist_ok=True)
    test = f"@pytest.mark.xnn_conform({settings})\ndef test_it(xnn_conform_batch):\n    xnn_conform_batch.check()\n"
    (folder / "test_gate.py").write_text(f"import pytest\n{test}")


def run_pytest(folder, *arguments):
    words = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=300)


def results_in(folder):
    return json.loads((folder / "xnn-conform-out" / "results.json").read_text())


def test_it_does_nothing_unasked(tmp_path):
    (tmp_path / "test_other.py").write_text("import sys\ndef test_it():\n    assert 'xnn_conform' not in sys.modules\n")
    run = run_pytest(tmp_path, "-q")
    assert (run.returncode, "xnn" in run.stdout) == (0, False)
    assert not list(tmp_path.glob("xnn*"))


@pytest.mark.slow
def test_workers_give_the_results_of_the_command(tmp_path, command):
    write_gate(tmp_path, 'ops=["add", "bitwise_and"], datatypes=["int32", "fp16"], examples=4')
    assert run_pytest(tmp_path, "-n", "2", "--xnn-conform-seed", "5").returncode == 0
    ours = results_in(tmp_path)
    (run,) = ours["runs"]
    assert (run["seed"], run["partial"], len(ours["cells"])) == (5, None, 4)
    assert command(*shlex.split(run["command"])[1:], "--jobs", 1).returncode == 0
    theirs = results_in(tmp_path)
    for tally in (*ours["cells"], *ours["suites"], *theirs["cells"], *theirs["suites"]):
        del tally["seconds"]
    for key in ("cells", "suites", "reach"):
        assert ours[key] == theirs[key]


@pytest.mark.slow
def test_remote_workers_send_a_crash_home(tmp_path, command):
    """Each worker has its own copy of the tests. The controller has none, and no worker writes a report."""
    workers, options = [], ["--dist", "load"]
    try:
        for name in ("east", "west"):
            write_gate(tmp_path / name, f'backend="Crash", {ABS}')
            words = [sys.executable, "-c", SOCKET_WORKER]
            workers.append(subprocess.Popen(words, cwd=tmp_path / name, stdout=subprocess.PIPE, text=True))
            options += ["--tx", f"socket=127.0.0.1:{int(workers[-1].stdout.readline())}//chdir=.//id={name}"]
        (home := tmp_path / "home").mkdir()
        run = run_pytest(home, "-v", *options)
    finally:
        for worker in workers:
            worker.kill()
            worker.communicate()
    assert run.returncode == 1, run.stdout
    assert set(re.findall(r"\[(east|west)\] \[ *\d+%\]", run.stdout)) == {"east", "west"}
    assert list(tmp_path.glob("*/xnn-conform-out")) == [home / "xnn-conform-out"]
    results = results_in(home)
    assert (results["runs"][0]["partial"], {finding["kind"] for finding in results["findings"]}) == (None, {"crash"})
    case = home / "xnn-conform-out" / results["findings"][0]["case"]
    assert command("replay", case, "--backend", "Crash").stdout.startswith("FAIL")


@pytest.mark.slow
def test_known_failures(tmp_path, command):
    options = ("--op", "abs", "--datatype", "fp32", "--examples", 3, "--seed", 1, "--jobs", 1)
    assert command("run", *options, "--backend", "Overrun", "--write-known", "tests/known.toml").returncode == 1
    write_gate(tmp_path / "tests", f'backend="Overrun", known="known.toml", {ABS}')
    run = run_pytest(tmp_path)
    assert (run.returncode, "xfailed" in run.stdout) == (0, True)
    assert (results_in(tmp_path)["cells"][0]["verdict"], results_in(tmp_path)["fixed"]) == ("known", [])

    write_gate(tmp_path / "tests", f'backend="Abort", known="known.toml", {ABS}')
    run = run_pytest(tmp_path, "-x")
    assert run.returncode == 1
    assert "xnn-conform replay xnn-conform-out/findings/abs-abort" in run.stdout
    assert results_in(tmp_path)["runs"][0]["partial"] == "only 1 of its 4 tests ran to the end"

    write_gate(tmp_path / "tests", f'backend="golden", known="known.toml", {ABS}')
    assert "no longer fails" in run_pytest(tmp_path, "-k", "known-failures").stdout


def write_earlier_pass(folder):
    (out := folder / "xnn-conform-out").mkdir()
    (out / "report.md").write_text("## PASS: No findings\n\n```sh\nxnn-conform run\n```\n")
    (out / "results.json").write_text('{"format": "xnn-conform/results"}')
    return out


@pytest.mark.parametrize("workers", ["0", pytest.param("1", marks=pytest.mark.slow)])
def test_other_tests_find_the_earlier_reports_in_place(tmp_path, workers):
    out = write_earlier_pass(tmp_path)
    (tmp_path / "test_other.py").write_text(f"def test_it():\n    assert 'PASS' in open('{out}/report.md').read()\n")
    assert run_pytest(tmp_path, "-n", workers).returncode == 0
    assert sorted(path.name for path in out.iterdir()) == ["report.md", "results.json"]


def test_a_file_of_the_users_stops_a_gate_and_no_other_test(tmp_path):
    (report := write_earlier_pass(tmp_path) / "report.md").write_text("my notes")
    (tmp_path / "test_other.py").write_text("def test_it():\n    pass\n")
    assert run_pytest(tmp_path).returncode == 0
    write_gate(tmp_path, f'backend="golden", {ABS}')
    run = run_pytest(tmp_path)
    assert (run.returncode, "report.md: it would be replaced" in run.stdout) == (2, True)
    assert report.read_text() == "my notes"


def test_a_kill_while_collecting_leaves_no_earlier_pass(tmp_path):
    out = write_earlier_pass(tmp_path)
    (tmp_path / "test_gate.py").write_text("import signal\nsignal.raise_signal(signal.SIGKILL)\n")
    assert run_pytest(tmp_path).returncode == -9
    assert [path.name for path in out.iterdir()] == ["results.previous.json"]


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_busy_folder_is_refused(tmp_path, workers):
    write_gate(tmp_path, f'backend="golden", {ABS}')
    claim = Claim(tmp_path / "xnn-conform-out")
    run = run_pytest(tmp_path, "-n", workers)
    claim.release()
    assert (run.returncode, "another run is writing there" in run.stdout) == (2, True)
    assert not (tmp_path / "xnn-conform-out").exists()


def test_a_test_that_never_checks_fails(tmp_path):
    out = write_earlier_pass(tmp_path)
    write_gate(tmp_path, ABS)
    (tmp_path / "test_gate.py").write_text((tmp_path / "test_gate.py").read_text().replace(".check()", ".check"))
    run = run_pytest(tmp_path)
    assert (run.returncode, "passed" in run.stdout) == (1, False)
    assert "it must call xnn_conform_batch.check()" in run.stdout
    assert not (out / "report.md").exists()


@pytest.mark.slow
def test_a_backend_that_runs_nothing_does_not_pass(tmp_path):
    write_gate(tmp_path, f'backend="Idle", {ABS}')
    run = run_pytest(tmp_path)
    assert (run.returncode, "Nothing was judged" in run.stdout, "failed" in run.stdout) == (1, True, False)


@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
def test_the_example_in_the_manual(tmp_path):
    library = os.path.relpath(os.environ["XNN_CONFORM_TEST_2026"], tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.DOTALL)
    (tmp_path / "test_gate.py").write_text(re.sub("(new|old)/libXNNPACK.so", library, example))
    run = run_pytest(tmp_path, "test_gate.py::test_conformance[negate.fp32]", "--xnn-conform-examples=3")
    assert run.returncode == 0, run.stdout
    assert [(cell["backend"], cell["verdict"]) for cell in results_in(tmp_path)["cells"]] == [("xnnpack", "same")]


@pytest.mark.slow
def test_mistakes_are_named(tmp_path):
    mistakes = {
        'ops=["sigmod"]': "did you mean 'sigmoid'",
        'libary="x"': "did you mean 'library'",
        'ops="abs"': "Expected `array`, got `str` - at `ops`",
        'backend="simd", library="x"': "library does not apply",
        'known="absent.toml"': "absent.toml: No such file",
        '"simd"': "needs both the marker",
        f'launcher="no-such-program", {ABS}': "cannot run the launcher",
    }
    for number, settings in enumerate(mistakes):
        write_gate(tmp_path / str(number), settings)
    run = run_pytest(tmp_path, "--import-mode=importlib", "--continue-on-collection-errors")
    assert run.returncode == 1
    assert [message for message in mistakes.values() if message not in run.stdout] == []
    assert "Traceback" not in run.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("reference", "exit_code"), [("", 1), ("wrong:abs", 0)])
def test_only_a_regression_fails_a_gate_with_a_reference(tmp_path, reference, exit_code):
    write_gate(tmp_path, f'backend="Built", library="new", against="old", {ABS}')
    (tmp_path / "new").write_text("wrong:abs")
    (tmp_path / "old").write_text(reference)
    assert run_pytest(tmp_path).returncode == exit_code
    assert results_in(tmp_path)["runs"][0]["against"] == "Built"
