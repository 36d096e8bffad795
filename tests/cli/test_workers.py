"""What goes wrong around a backend, with the machine or a launcher, is never put down to it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict
from xnn_conform.triage.tester import Tester

CASE = Path(__file__).parents[1] / "cases/vectors/abs.fp32.json"
#: As `ulimit -v`, for the worker alone.
CRAMPED = """sh -c 'ulimit -v 1800000 && exec "$@"' sh"""


@pytest.fixture(params=["simd", "xnnpack"])
def backend(request):
    """One for each kind of worker, as the name and the library."""
    return request.param, request.getfixturevalue("toy") if request.param == "xnnpack" else None


def test_many_threads_are_no_fault(backend):
    with start_worker(Backend(*backend, threads=1024)) as worker:
        assert Tester(worker).check(xc.load_case(CASE)).verdict is Verdict.PASS


def test_threads_that_do_not_fit_are_the_machines_limit(toy):
    backend = Backend("xnnpack", toy, CRAMPED, threads=1024)
    with start_worker(backend) as worker, pytest.raises(WorkerError, match="no room for the case's threads"):
        worker.run(xc.load_case(CASE))


def test_an_output_of_two_gigabytes_that_does_not_fit_is_the_machines_limit(backend):
    graph = xc.Subgraph()
    x = graph.input("x", "fp32", [1])
    graph.output("y", graph.static_constant_pad(x, pre_paddings=[2**29 - 2], post_paddings=[0], padding_value=0))
    with start_worker(Backend(*backend, CRAMPED)) as worker:
        with pytest.raises(WorkerError, match="or its ulimit, allows too little memory"):
            worker.run(xc.Case(graph, [xc.Step({"x": np.ones(1, np.float32)})]))
        assert worker.run(xc.load_case(CASE)).incident is None


def test_a_launcher_that_fails_shows_its_exit_status(backend):
    with pytest.raises(WorkerError, match="sh ended with exit status 7: no licence"):
        start_worker(Backend(*backend, "sh -c 'echo no licence >&2; exit 7'"))


@pytest.mark.slow
@pytest.mark.parametrize("words", [["run", "--jobs=1"], ["replay", CASE]], ids=["run", "replay"])
def test_a_launcher_that_hangs_dies_with_ctrl_c(command, tmp_path, backend, words):
    os.mkfifo(pipe := tmp_path / "pipe")
    launcher = f"""sh -c 'trap "" INT TERM; exec > {pipe}; sleep 60; echo it lived'"""
    options = Backend(*backend, launcher).options()
    process = command(*words, *options, wait=False)
    with pipe.open() as held_by_the_launchers_child:
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=100)[1].strip(), process.returncode) == ("Error: interrupted", 2)
        assert held_by_the_launchers_child.read() == ""


#: The command, with a Ctrl-C at the end of a function, once the launcher is running.
INTERRUPTED_AFTER = """
import contextlib, os, signal, subprocess, time
from xnn_conform.cli import main
from xnn_conform.isolation.process import Process

controller, start = os.getpid(), {started}.__init__

def start_and_interrupt(self, words, *arguments, **options):
    start(self, words, *arguments, **options)
    if words[0] == "sh":
        open("started").close()
        with contextlib.suppress({missed}):
            os.kill(controller, signal.SIGINT)
            time.sleep(0.5)

{started}.__init__ = start_and_interrupt
main()
"""


@pytest.mark.parametrize(
    ("words", "started", "missed"),
    [
        (["replay", CASE], "subprocess.Popen", ""),
        (["replay", CASE], "Process", ""),
        (["run", "--jobs=1"], "subprocess.Popen", ""),
        (["run", "--jobs=1"], "Process", ""),
        (["run", "--jobs=1"], "Process", "SystemExit"),
    ],
)
def test_a_ctrl_c_just_as_a_launcher_starts_ends_it_too(tmp_path, words, started, missed):
    for name in ("started", "pipe"):
        os.mkfifo(tmp_path / name)
    launcher = "sh -c 'exec > pipe; echo it started; : > started; sleep 60; echo it lived'"
    program = INTERRUPTED_AFTER.format(started=started, missed=missed)
    command = [sys.executable, "-c", program, *words, "--launcher", launcher]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as held_by_the_launcher:
        ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=100)
        assert (ended.stderr.strip(), ended.returncode) == ("Error: interrupted", 2)
        os.set_blocking(held_by_the_launcher.fileno(), True)
        assert held_by_the_launcher.read() == "it started\n"
