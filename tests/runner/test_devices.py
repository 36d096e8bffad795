"""A runner on a machine that differs from the host, as a phone does."""

import os
import shlex
import shutil
import signal
import sys
from enum import IntEnum
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.cli.backend_options import default_jobs
from xnn_conform.isolation.runner import linux
from xnn_conform.isolation.starting import start_worker
from xnn_conform.results import load_results


@pytest.fixture
def phone(runner, toy, tmp_path):
    """The command for a runner that has a library beside it, and that starts in / as under `adb shell`."""
    folder = tmp_path / "data"
    folder.mkdir()
    shutil.copy(runner, folder / "runner")
    shutil.copy(toy, folder / "libXNNPACK.so")
    return shlex.join(["env", "-C", "/", str(folder / "runner")])


@pytest.fixture
def one_core(phone):
    return f"taskset --cpu-list {min(os.sched_getaffinity(0))} {phone}"


@pytest.mark.parametrize("options", [[], ["--library", "libXNNPACK.so"], ["--library", "./libXNNPACK.so"]])
def test_a_library_is_found_beside_the_runner(invoke, phone, unary, options):
    xc.save_case(unary("abs", -1), "case.json")
    assert invoke("replay", "case.json", "--runner", phone, *options).stdout == "PASS case.json\n"


def test_the_current_folder_comes_first_and_an_absolute_path_stands(invoke, phone, unary):
    xc.save_case(unary("abs", -1), "case.json")
    absolute = invoke("replay", "case.json", "--runner", phone, "--library=/libXNNPACK.so")
    assert "cannot load /libXNNPACK.so" in absolute.stderr
    Path("libXNNPACK.so").write_text("not a library")
    assert "file too short" in invoke("replay", "case.json", "--runner", "data/runner").stderr


def test_there_are_no_more_jobs_than_either_machine_has_cores(one_core, phone, monkeypatch):
    its_cores = len(os.sched_getaffinity(0))
    backends = [Backend("simd"), Backend("xnnpack", runner=phone), Backend("xnnpack", runner=one_core)]
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(its_cores + 7))
    assert list(map(default_jobs, backends)) == [its_cores + 7, its_cores, 1]
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: [0])
    assert list(map(default_jobs, backends)) == [1, 1, 1]


def test_a_run_takes_its_jobs_from_the_runner(invoke, one_core, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(
        "xnn_conform.scheduling.isas.run_on_each", lambda _, settings, **__: sys.exit(100 + settings.jobs)
    )
    assert invoke("run", "--runner", one_core).exit_code == 101
    assert invoke("run", "--runner", one_core, "--jobs", 3).exit_code == 103


@pytest.mark.slow
def test_a_timed_run_ends_although_its_runner_says_nothing(command):
    run = command("run", "--runner", "sleep 100", "--time", 1)
    assert (run.returncode, "the time ran out while the backend was starting" in run.stderr) == (2, True)


@pytest.mark.slow
def test_bench_takes_its_threads_from_the_runner(invoke, one_core, unary, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    xc.save_case(unary("abs", -1, 2), "case.json")
    assert invoke("bench", "case.json", "--runner", one_core, "--time=.01").exit_code == 0
    assert [timing.threads for timing in load_results("xnn-conform-out/results.json").timings] == [1]


def test_the_table_of_signals_is_that_of_linux():
    assert [linux.signal_name(number) for number in range(1, 32)] == [signal.Signals(n).name for n in range(1, 32)]
    assert linux.signal_name(40) == "signal 40"


def test_a_signal_is_not_named_by_the_hosts_numbers(toy, unary, monkeypatch):
    """Hosts differ: on macOS, Linux's SIGBUS would be SIGEMT."""
    with start_worker(Backend("xnnpack", toy)) as worker:
        monkeypatch.setattr(signal, "Signals", IntEnum("Signals", {"SIGOTHER": 11}))
        assert worker.run(unary("abs", 7001)).incident.signal == "SIGSEGV"
