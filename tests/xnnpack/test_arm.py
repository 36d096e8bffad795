"""The AArch64 build of 2026, on a Neoverse N1. `.ci/arm` gets both."""

import os
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict
from xnn_conform.results import load_results
from xnn_conform.triage.tester import Tester

ROOT = Path(__file__).parents[2]
LIBRARY, RUNNER = (os.environ.get(f"XNN_CONFORM_TEST_{name}") for name in ("ARM", "ARM_RUNNER"))
BACKEND = Backend("xnnpack", LIBRARY, runner=RUNNER)

pytestmark = pytest.mark.skipif(not LIBRARY, reason="XNN_CONFORM_TEST_ARM is not set")

#: The vectors that meet a known fault.
FAULTY_VECTORS = {"fully_connected.fp32.qdint8_qcint4_odd", "static_constant_pad.int32"}


@pytest.fixture(scope="module")
def checker():
    with start_worker(BACKEND) as worker:
        yield Tester(worker)


def test_vectors_raise_no_other_alarm(checker):
    paths = ROOT.glob("tests/cases/vectors/*.json")
    verdicts = {path.stem: checker.check(xc.load_case(path), alone=False).verdict for path in paths}
    assert {name for name, verdict in verdicts.items() if verdict is Verdict.FAIL} == FAULTY_VECTORS
    assert verdicts["convolution_2d.fp16"] is Verdict.PASS


def test_a_fault_of_some_processors_shows_where_it_is_listed(checker, listed_cases):
    tried = {
        name: builds["2026"] for name, builds in listed_cases.items() if {"A53", "max"} & {*builds.get("2026", ())}
    }
    failing = {name for name in tried if checker.check(xc.load_case(FAULT_CASES / f"{name}.json")).fault}
    assert failing == {name for name, processors in tried.items() if "N1" in processors} != set()


def test_a_run_passes_the_kernels_that_have_no_known_fault(command, tmp_path):
    """Its graphs may meet the faults of the rewrites, which every processor has, so only the cells are held to pass."""
    ops = [f"--op={op}" for op in ("abs", "multiply", "tanh", "static_transpose")]
    run = command("run", *BACKEND.options(), *ops, "--datatype=qint8", "--datatype=fp32", "--examples=8", "--seed=0")
    results = load_results(tmp_path / "xnn-conform-out/results.json")
    assert not results.incomplete, run.stderr
    assert results.runs[0].cpu.startswith("Neoverse N1 (aarch64, asimdhp, asimddp)")
    assert [cell.label for cell in results.cells if cell.counts.get(Verdict.FAIL) or not cell.judged] == []
