import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc

X = np.random.default_rng(0).normal(size=(301, 333)).astype(np.float32)


def make_runtime(threads, **shared):
    g = xc.Subgraph()
    x = g.input("x", "fp32", X.shape)
    half = g.convert(g.tanh(x), output_datatype="fp16")
    g.output("y", g.multiply(g.convert(half, output_datatype="fp32"), g.constant(X[0])))
    return xc.SimdRuntime(g, threads=threads, **shared)


def result(runtime):
    return runtime.run({"x": X})["y"].tobytes()


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_results_do_not_depend_on_the_thread_count(threads):
    expected, runtime = result(make_runtime(1)), make_runtime(threads)
    assert all(result(runtime) == expected for _ in range(10))


def test_runtimes_work_from_several_python_threads():
    runtimes = [make_runtime(3) for _ in range(3)]
    with ThreadPoolExecutor(4) as executor:
        assert set(executor.map(result, runtimes * 8)) == {result(make_runtime(1))}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_pool_survives_fork():
    used, abandoned = make_runtime(3), make_runtime(3)
    expected = result(used)
    result(abandoned)
    if (child := os.fork()) == 0:
        same = False
        try:
            signal.alarm(60)
            abandoned.close()
            same = result(used) == expected
            used.close()
        finally:
            os._exit(0 if same else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert result(used) == expected


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("busy_in", ["xnn_conform.simd.runtime._invoke", "xnn_conform.simd.weights._aligned"])
def test_a_fork_while_another_thread_runs_leaves_the_runtimes_usable(monkeypatch, busy_in):
    expected, shared = result(make_runtime(1)), {"weights_cache": xc.WeightsCache(), "workspace": xc.Workspace()}
    busy, other = make_runtime(2, **shared), make_runtime(2, **shared)
    entered, forked = threading.Event(), threading.Event()
    monkeypatch.setattr(busy_in, lambda _: (entered.set(), forked.wait()))
    pack = "_aligned" in busy_in
    thread = threading.Thread(target=lambda: shared["weights_cache"]._get("key", int) if pack else result(busy))
    thread.start()
    entered.wait()
    monkeypatch.undo()
    if (child := os.fork()) == 0:
        same = False
        try:
            signal.alarm(60)
            shared["weights_cache"]._get("key", int)
            same = result(busy) == result(other) == expected and busy._lock is other._lock
        finally:
            os._exit(0 if same else 1)
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads through /proc")
def test_dropped_runtimes_leave_no_threads():
    def threads():
        return {task.name for task in Path("/proc/self/task").iterdir()}

    before = threads()
    for _ in range(10):
        runtime = make_runtime(4)
        result(runtime)
        assert len(threads() - before) >= 3
        del runtime
    assert len(threads() - before) <= 3  # A joined thread may stay listed for a moment.
