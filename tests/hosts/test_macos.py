"""A host that has no runner of its own and no /proc, as a Mac. It is imitated on Linux."""

import os
import platform
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.cli import main
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.runner.building import host_runner
from xnn_conform.isolation.starting import start_worker
from xnn_conform.results import load_results
from xnn_conform.runtime import FaultKind
from xnn_conform.xnnpack.library import LibraryError, load_library

FEW = ("--op", "abs", "--datatype", "fp32", "--examples", 3, "--seed", 1)
REFUSAL = "the runner that calls it works only on Linux and Android. Use --runner"


@pytest.fixture(scope="module")
def runner_elsewhere():
    return str(host_runner())


@pytest.fixture(autouse=True)
def like_macos(runner_elsewhere, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("like_macos")), prepend=os.pathsep)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "libc_ver", lambda: ("", ""))


@pytest.fixture
def invoke(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    xc.save_case(abs_of(4), "case.json")
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def abs_of(count):
    graph = xc.Subgraph()
    graph.output("y", graph.abs(graph.input("x", "fp32", [count])))
    return xc.Case(graph, [xc.Step({"x": np.full(count, -1, np.float32)})])


@pytest.mark.parametrize(
    "words",
    [
        "run --library {toy}",
        "run --backend xnnpack",
        "run --library {toy} --against {toy} --isa all",
        "replay case.json --library {toy} --launcher env",
        "bench case.json --library {toy}",
    ],
)
def test_a_local_library_is_refused(invoke, toy, words):
    result = invoke(*words.format(toy=toy).split())
    assert (result.exit_code, REFUSAL in result.stderr, result.stdout) == (2, True, "")


def test_no_local_runner_starts_by_any_other_way(toy):
    with pytest.raises(WorkerError, match=REFUSAL):
        start_worker(Backend("xnnpack", toy))


def test_no_symbol_table_is_read_in_this_process():
    with pytest.raises(LibraryError, match="a symbol table is read only on Linux"):
        load_library(np._core._multiarray_umath.__file__)


@pytest.mark.slow
def test_an_installed_xnnpack_is_neither_offered_nor_timed(invoke, toy, monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda _: toy)
    listed = " ".join(invoke("list", "backends").stdout.split())
    assert ("simd ready" in listed, REFUSAL in listed, "installed XNNPACK" in listed) == (True, True, False)
    assert invoke("bench", "case.json", "--threads=1", "--time=.01").exit_code == 0
    assert [timing.backend for timing in load_results("xnn-conform-out/results.json").timings] == ["simd", "golden"]


@pytest.mark.parametrize(
    "backend", ["simd", *(pytest.param(one, marks=pytest.mark.slow) for one in ("golden", "litert"))]
)
def test_a_run_of_a_python_backend_passes(command, backend):
    if backend == "litert":
        pytest.importorskip("ai_edge_litert")
    run = command("run", "--backend", backend, *FEW)
    assert (run.returncode, "Traceback" in run.stderr) == (0, False), run.stdout + run.stderr


@pytest.mark.slow
def test_a_run_on_another_machine_finds_its_fault(command, runner_elsewhere, toy, tmp_path):
    options = ("--op", "negate", "--datatype", "fp32", "--examples", 6, "--seed", 1)
    assert command("run", "--runner", runner_elsewhere, "--library", toy, *options).returncode == 1
    findings = load_results(tmp_path / "xnn-conform-out/results.json").findings
    assert [finding.ops for finding in findings if finding.kind == "wrong_result"] == [["negate"]]


def test_a_plug_in_keeps_the_thread_that_it_started_on_loading(faulty_backends, monkeypatch, tmp_path):
    monkeypatch.setenv("HEAVY", "import_thread")
    monkeypatch.setenv("HEAVY_LOG", str(tmp_path / "warm-ups"))
    with start_worker(Backend("Heavy")) as worker:
        assert [worker.run(abs_of(4), patient=False).incident for _ in range(2)] == [None, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind"), [("Crash", FaultKind.crash), ("Hang", FaultKind.hang), ("Greedy", FaultKind.runaway_memory)]
)
def test_the_faults_of_a_plug_in_are_told_apart(faulty_backends, name, kind):
    with start_worker(Backend(name)) as worker:
        incidents = [worker.run(abs_of(count), patient=False).incident for count in (1, 4)]
    assert [incident and incident.kind for incident in incidents] == [None, kind]
