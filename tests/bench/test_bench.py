import hashlib
import json
import sys
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.bench import choose_workloads, quick_timings, select_workloads, session, timer
from xnn_conform.bench.reshaping import RESHAPING, decoding
from xnn_conform.bench.transformer import Transformer
from xnn_conform.bench.work import work_of
from xnn_conform.graph import example_case


def small_case(op="abs"):
    graph = xc.Subgraph()
    graph.output("y", getattr(graph, op)(graph.input("x", "fp32", [12])))
    return xc.Case(graph, [xc.Step({"x": np.linspace(-1, 1, 12, dtype=np.float32)})])


def test_words_are_files_or_the_start_of_shipped_names(tmp_path):
    xc.save_case(small_case(), tmp_path / "mine.json")
    chosen = select_workloads(["unary.sigmoid.fp16", str(tmp_path / "mine.json"), "unary.sigmoid.fp16.small"])
    assert [workload.name for workload in chosen] == ["unary.sigmoid.fp16.small", "unary.sigmoid.fp16.large", "mine"]


def test_words_may_be_patterns_for_whole_parts_of_a_name():
    def names(word):
        return [name for name, _ in choose_workloads([word])]

    assert names("depthwise*.fp16.1d") == ["convolution.depthwise_convolution_2d.fp16.1d"]
    assert {name.split(".")[1] for name in names("static_sum")} == {"static_sum"}
    assert {name.split(".")[0] for name in names("conv")} == {"convolution"}
    assert {name.split(".")[0] for name in {*names("")} - {*names("layers")}} == {"attention", "model", "reshaping"}


def test_bad_workloads_are_refused_with_the_reason(tmp_path):
    with pytest.raises(xc.FileError, match="did you mean 'convolution'"):
        select_workloads(["convolushion"])
    invalid = small_case("popcount")
    for case, words in [(xc.Case(invalid.subgraph, []), "needs a step"), (invalid, "must be valid")]:
        xc.save_case(case, tmp_path / "bad.json")
        with pytest.raises(xc.FileError, match=words):
            select_workloads([str(tmp_path / "bad.json")])


@pytest.mark.parametrize(
    ("name", "multiply_adds"),
    [
        ("attention.fused", 2 * 8 * 512 * 512 * 64),
        ("attention.from_nodes", 2 * 8 * 512 * 512 * 64),
        ("binary.add.fp32.small", 0),
    ],
)
def test_work_counts_the_multiply_adds_of_products(name, multiply_adds):
    assert work_of(select_workloads([name])[0].case).flops == 2 * multiply_adds


@pytest.mark.parametrize("name", RESHAPING)
def test_new_shapes_seldom_need_a_new_plan(name):
    (workload,) = select_workloads([name])
    runtime = xc.SimdRuntime(workload.case.subgraph, threads=2)
    for shapes in workload.shapes:
        runtime.reshape(shapes)
    assert len({str(shapes) for shapes in workload.shapes}) == len(workload.shapes) > 30
    assert len(runtime._plans) <= 5


def test_changing_shapes_are_judged_and_then_timed_step_by_step():
    workload = decoding("reshaping.tiny", Transformer(1, 2, 16, 32, four_bits=True), range(1, 6))
    assert [step.shapes["keys0"][2] for step in workload.case.steps] == [1, 2, 5]
    with session.BenchSession([Backend("simd"), Backend("golden")], "", lambda line: None) as timing:
        timing.measure(workload, [1], 0.01)
    ours, _ = timing.results.timings
    assert (ours.peer, ours.flops) == ("golden", 2 * (6 * 32 * 32 + 2 * 32 * 4.5))
    assert ours.first_result is not None


def test_work_counts_a_convolution():
    assert work_of(example_case("convolution_2d", "fp32", 8, 6)).flops == 2 * 4 * 4 * 9 * 8 * 8


def test_backends_take_turns_in_both_orders():
    order = []

    def turn(name, seconds):
        order.append(name)
        return 1

    contestants = [SimpleNamespace(build=lambda: (1, 1, 1), turn=partial(turn, name)) for name in "ab"]
    timer.time_in_turns(contestants, 0)
    assert "".join(order) == "abbaab"


def test_a_turn_waits_until_other_threads_stop_spinning(monkeypatch):
    readings = [3, 2, 1, "not needed"]
    monkeypatch.setattr(timer, "_running_threads", lambda: readings.pop(0))
    timer.wait_for_idle_threads(2)
    assert readings == ["not needed"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_thread_in_native_code_counts_as_running():
    busy = threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha256", b"", b"", 10**6))
    busy.start()
    most = 0
    while busy.is_alive():
        most = max(most, timer._running_threads())
    assert most >= 2


@pytest.mark.parametrize(("factor", "near"), [(1.001, True), (0, False), (np.nan, False)])
def test_an_undecided_result_must_be_near_golden(factor, near):
    case = small_case()
    distance = session._distance_from_golden(case, case.steps[0], {"y": abs(case.steps[0].inputs["x"]) * factor})
    assert (distance <= session._FURTHEST_FROM_GOLDEN) is near


def test_quick_timings_compare_the_chosen_cells_with_golden():
    timings = quick_timings(Backend("simd"), [("clamp", "qint8"), ("rope", "fp32")])
    assert [(timing.workload, timing.backend, timing.peer) for timing in timings] == [
        ("rope.rope.fp32.small", "simd", "golden"),
        ("rope.rope.fp32.small", "golden", None),
        ("unary.clamp.qint8.small", "simd", "golden"),
        ("unary.clamp.qint8.small", "golden", None),
    ]
    assert [timing.cell for timing in timings[::2]] == [("rope", "fp32"), ("clamp", "qint8")]
    assert all(timing.is_brief for timing in timings)


@pytest.mark.slow
def test_the_command_times_what_is_right_and_reports_what_is_wrong(command, faulty_backends, tmp_path):
    xc.save_case(small_case(), tmp_path / "tail.json")
    backends = [word for name in ("simd", "golden", "SkippedTail") for word in ("--backend", name)]
    done = command("bench", "tail.json", *backends, "--threads", 1, "--threads", 2, "--time", 0.01, "--out", "out")
    assert done.returncode == 1
    assert done.stderr.count("FAIL tail on SkippedTail") == 1
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    timed = [(timing["backend"], timing["threads"], timing["peer"]) for timing in results["timings"]]
    assert timed == [("simd", 1, "golden"), ("golden", 1, None), ("simd", 2, "golden"), ("golden", 2, None)]
    assert (tmp_path / "out" / results["findings"][0]["case"]).exists()


@pytest.mark.slow
def test_a_baseline_catches_a_slower_layer_with_the_default_time(command, faulty_backends, tmp_path):
    for name, quirks in [("old", ""), ("new", "slow:abs")]:
        (tmp_path / "build").write_text(quirks)
        command("bench", "unary.abs.fp32.large", "--backend", "Built", "--library", "build", "--out", name)
    done = command("report", "new", "--baseline", "old")
    assert (done.returncode, "1 regression" in done.stdout) == (1, True), done.stdout + done.stderr


def test_an_option_that_no_backend_takes_is_an_error(command):
    done = command("bench", "--backend", "golden", "--isa", "portable")
    assert (done.returncode, "--isa does not apply to golden" in done.stderr) == (2, True)


def test_two_workloads_of_one_name_are_refused(command, tmp_path):
    xc.save_case(small_case(), tmp_path / "unary.abs.fp32.small.json")
    done = command("bench", "unary.abs.fp32.small.json", "unary.abs", "--backend", "golden")
    assert (done.returncode, "several workloads are named unary.abs.fp32.small" in done.stderr) == (2, True)
