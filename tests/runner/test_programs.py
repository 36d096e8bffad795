"""C programs of the toy's faults, which need no real build."""

import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.graph import FirstCall
from xnn_conform.isolation.programs import program_for
from xnn_conform.isolation.runner.encoding import CaseProgram, Target
from xnn_conform.isolation.runner.program import RunPlace
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Fault, judge
from xnn_conform.runtime import FaultKind
from xnn_conform.xnnpack.api import CALLED
from xnn_conform.xnnpack.reproducer import c_program


@pytest.fixture(scope="module")
def worker(toy):
    with start_worker(Backend("xnnpack", toy)) as worker:
        yield worker


@pytest.fixture
def run_program(tmp_path, toy):
    def run(text):
        (tmp_path / "finding.c").write_text(text, encoding="utf-8")
        options = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{Path(__file__).with_name('toy_header')}"]
        subprocess.run(["cc", *options, "finding.c", toy, "-lm"], cwd=tmp_path, check=True)
        return subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, timeout=60)

    return run


def twice(case, first, first_call):
    """A harmless step, and then one that starts with the element `first`."""
    return replace(case, steps=[*case.steps, xc.Step({"x": np.float32([first, -2])}, first_call=first_call)])


@pytest.mark.parametrize(
    ("first", "first_call", "complaint"),
    [
        (7004, FirstCall.reshape, "wrote past the end"),
        (7005, FirstCall.invoke, "the input x was changed"),
        (7008, FirstCall.invoke, "of y is -nan"),
        (7009, FirstCall.setup, "to a buffer from before the last setup"),
        (7204, FirstCall.reshape, "bytes"),
        (7206, FirstCall.setup, "threads"),
        (7207, FirstCall.invoke, "descriptors"),
        (7208, FirstCall.reshape, "the floating-point mode"),
        *((first, call, "") for first, call in zip(range(7200, 7204), [*FirstCall, FirstCall.invoke], strict=True)),
    ],
)
def test_a_program_shows_the_fault_and_no_other(worker, run_program, unary, first, first_call, complaint):
    case = twice(unary("abs", 1, -2), first, first_call)
    fault = judge(case, worker.run(case), worker.profile).fault
    ended = run_program(program_for(worker, case, fault))
    assert complaint in ended.stderr and ended.returncode == (1 if complaint else -signal.SIGSEGV)
    harmless = twice(unary("abs", 1, -2), first + 0.5, first_call)
    if fault.element:
        fault = replace(fault, element=replace(fault.element, low=0.0, high=8000.0))
    assert run_program(program_for(worker, harmless, fault)).stderr == "no fault\n"


def test_nothing_is_large_because_of_a_number_in_a_case(worker):
    graph = xc.Subgraph()
    weights = graph.constant(np.ones((1, 1, 1, 1)), "qcint8", scale=[1])
    sizes = {"kernel_height": 1, "kernel_width": 1, "group_input_channels": 1, "group_output_channels": 2**64 - 14}
    graph.output("y", graph.convolution_2d(graph.input("x", "qint8", [1, 1, 1, 1], scale=1), weights, **sizes))
    dialect = replace(worker.dialect, functions=frozenset(CALLED))
    case, target = xc.Case(graph, []), Target(dict.fromkeys(CALLED, 0), worker.target.word_size, dialect)
    program = CaseProgram(target, case, 1, 0)
    program.add(program.operations)
    assert sum(map(len, program.encode(RunPlace.IN_NEW_CHILD))) < 5000 < program.static_bytes
    assert len(c_program(case, Fault(FaultKind.crash, ""), dialect, "")) < 10_000
