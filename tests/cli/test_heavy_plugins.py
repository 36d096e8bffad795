"""What a plug-in does once, as it loads or warms up, is not held against any case."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.starting import start_worker
from xnn_conform.runtime import FaultKind


@pytest.fixture
def worker_with(faulty_backends, monkeypatch, tmp_path):
    def start(habits, name="Heavy"):
        monkeypatch.setenv("HEAVY", habits)
        monkeypatch.setenv("HEAVY_LOG", str(tmp_path / "warm-ups"))
        return start_worker(Backend(name))

    return start


def abs_of(count):
    graph = xc.Subgraph()
    graph.output("y", graph.abs(graph.input("x", "fp32", [count])))
    return xc.Case(graph, [xc.Step({"x": np.full(count, -1, np.float32)})])


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("habits", "most_warm_ups"),
    [
        ("import_thread", 6),
        slow("sleep thread", 1),
        slow("import_memory", 6),
        slow("spin", 2),
        slow("memory", 2),
        slow("import_memory import_thread spin", 1),
    ],
)
def test_a_right_backend_passes_and_seldom_warms_up(worker_with, tmp_path, habits, most_warm_ups):
    with worker_with(habits) as worker:
        for alone in (True, False, False, True, False, True):
            outcome = worker.run(abs_of(4), alone=alone, patient=False)
            assert outcome.incident is None
            assert outcome.steps[0].outputs["y"].tolist() == [1] * 4
            worker.renew()
    assert len((tmp_path / "warm-ups").read_text()) <= most_warm_ups


@pytest.mark.slow
@pytest.mark.parametrize("habits", ["import_memory sleep", "import_thread sleep"])
@pytest.mark.parametrize(("name", "kind"), [("HeavyHang", FaultKind.hang), ("HeavyGreedy", FaultKind.runaway_memory)])
def test_a_true_fault_is_still_found(worker_with, habits, name, kind):
    with worker_with(habits, name) as worker:
        incidents = [worker.run(abs_of(count)).incident for count in (1, 4, 1)]
    assert [incident and incident.kind for incident in incidents] == [None, kind, None]


def test_a_message_that_is_not_utf_8_is_spelt_out(worker_with):
    with worker_with("", "Unspeakable") as worker:
        assert worker.run(abs_of(1)).incident.detail.endswith("no device \\udcff")


@pytest.mark.slow
def test_a_run_passes_a_plug_in_with_every_habit(command, faulty_backends, monkeypatch, tmp_path):
    monkeypatch.setenv("HEAVY", "import_memory import_thread spin")
    monkeypatch.setenv("HEAVY_LOG", str(tmp_path / "warm-ups"))
    run = command("run", "--backend", "Heavy", "--op", "abs", "--datatype", "fp32", "--examples", 3, "--jobs", 1)
    assert (run.returncode, "FAIL" in run.stderr, "Traceback" in run.stderr) == (0, False, False), run.stdout
