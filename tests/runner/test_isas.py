"""Holding a library to each x86 instruction set. The toy's `square` is wrong without AVX, and its `negate` always."""

import platform
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.runner import isa, loading
from xnn_conform.isolation.runner.client import Client
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict
from xnn_conform.results import load_results
from xnn_conform.scheduling.campaign import CampaignSettings
from xnn_conform.scheduling.isas import run_on_each

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the sets are x86-64's")

LEFT_OUT = "The kernels for avx2, avx512 were not tested, because the processor cannot run them."


@pytest.fixture(autouse=True)
def avx_at_most(monkeypatch):
    """So that every machine gives the same results."""
    with closing(Client(loading.runner_command(Backend("xnnpack")))) as client:
        if "avx" not in isa.isas_of(client.processor):
            pytest.skip("this processor has no AVX")
    monkeypatch.setattr(isa, "isas_of", lambda processor: ["sse2", "sse41", "avx"])


def test_replay_gives_each_sets_verdict_and_names_those_left_out(invoke, toy, unary):
    xc.save_case(unary("square", 1, 2, 3), "case.json")
    replay = invoke("replay", "case.json", "--library", toy, "--isa", "all")
    first, *lines = replay.stdout.splitlines()
    assert (replay.exit_code, first) == (1, LEFT_OUT)
    assert [line.split(" case")[0] for line in lines] == ["== sse2", "FAIL", "== sse41", "FAIL", "== avx", "PASS"]


def test_a_set_that_cannot_be_had_is_refused(toy, compile_toy):
    with pytest.raises(WorkerError, match="to avx512: the processor lacks it"):
        start_worker(Backend("xnnpack", toy, isa="avx512"))
    with pytest.raises(WorkerError, match="to sse2: it was built without cpuinfo"):
        start_worker(Backend("xnnpack", compile_toy("-shared", "-Dcpuinfo_isa=other"), isa="sse2"))
    eager = compile_toy("-shared", "-Wl,-init,cpuinfo_initialize")
    with pytest.raises(WorkerError, match="to sse2: it looks at the processor as soon as it is loaded"):
        start_worker(Backend("xnnpack", eager, isa="sse2"))


@pytest.mark.slow
def test_a_run_sets_them_side_by_side_and_a_known_failure_of_one_is_not_called_fixed(invoke, toy):
    words = ["run", "--library", toy, "--isa=all", "--op=square", "--datatype=fp32", "--examples=6", "--jobs=1"]
    # No failing case of this seed asks for consistent arithmetic, which would fail on the right set too.
    run = invoke(*words, "--seed=12", "--write-known=known.toml")
    assert run.exit_code == 1
    out = Path("xnn-conform-out")
    cells = {cell.variant.split()[-1]: cell.verdict for cell in load_results(out / "results.json").cells}
    assert cells == {"sse2": Verdict.FAIL, "sse41": Verdict.FAIL, "avx": Verdict.PASS}
    for text in (run.stdout, *((out / name).read_text() for name in ("report.md", "report.html", "junit.xml"))):
        assert "Shows on sse2, sse41. Its case passes on avx." in text
        assert "The kernels for avx2" in text and "were not tested" in text
    assert "| square.fp32 | fail | fail | pass |" in (out / "report.md").read_text()
    suites = {suite.attrib["name"].split()[-1] for suite in ElementTree.parse(out / "junit.xml").getroot()}
    assert suites == {"sse2", "sse41", "avx", "campaign"}

    again = invoke(*words, "--seed=12", "--known=known.toml")
    assert (again.exit_code, load_results(out / "results.json").fixed) == (0, [])


@pytest.mark.slow
def test_bench_times_each_set_that_is_right(invoke, toy, unary):
    xc.save_case(unary("square", 1, 2, 3), "case.json")
    bench = invoke(
        "bench", "case.json", "--backend=xnnpack", "--library", toy, "--isa=all", "--threads=1", "--time=.01"
    )
    results = load_results("xnn-conform-out/results.json")
    assert [timing.variant.split()[-1] for timing in results.timings] == ["avx"]
    assert (bench.exit_code, LEFT_OUT in bench.stdout) == (1, True)


@pytest.mark.slow
def test_bench_skips_changing_shapes_on_a_library_that_is_held_to_a_set(invoke, toy):
    bench = invoke("bench", "reshaping.prompt", "--backend=xnnpack", "--library", toy, "--isa=avx", "--threads=1")
    assert "only XNNPACK's invokes can be timed" in bench.stderr


def test_a_set_that_fails_to_start_leaves_the_earlier_ones_results(toy):
    backends = [Backend("xnnpack", toy, isa=name) for name in ("sse2", "avx512")]
    settings = CampaignSettings(backends[0], [("abs", xc.Datatype.fp32)], seed=1, examples=1, jobs=1, command="")
    results = run_on_each(backends, settings, lambda finding: None, lambda share, cases: None)
    assert results.cells[0].verdict is Verdict.PASS
    assert results.incomplete
    assert results.runs[0].partial.endswith("avx512 did not run")
