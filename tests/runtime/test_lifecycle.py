import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import xnn_conform as xc


@pytest.fixture(params=["GoldenRuntime", "SimdRuntime"])
def runtime(request):
    g = xc.Subgraph()
    g.output("y", g.negate(g.add(g.input("x", "fp32", (1, 4)), g.constant([1.0, 2.0, 3.0, 4.0]))))
    return getattr(xc, request.param)(g)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def status_of(call, *arguments):
    with pytest.raises(xc.Refusal) as raised:
        call(*arguments)
    return raised.value.status


def test_calls_out_of_order_are_refused(runtime):
    buffers = {"x": zeros(1, 4), "y": zeros(1, 4)}
    assert status_of(runtime.setup, buffers) == status_of(runtime.invoke) == "invalid_state"
    runtime.reshape()
    assert status_of(runtime.invoke) == "invalid_state"
    runtime.setup(buffers)
    runtime.invoke()
    assert status_of(runtime.profile) == "invalid_state"
    runtime.reshape()
    assert status_of(runtime.invoke) == "invalid_state"
    runtime.close()
    assert status_of(runtime.reshape) == "invalid_state"


def test_invoke_reads_what_the_buffers_hold_now(runtime):
    x, y = zeros(1, 4), zeros(1, 4)
    runtime.reshape()
    runtime.setup({"x": x, "y": y})
    runtime.invoke()
    x += 1
    runtime.invoke()
    assert y.tolist() == [[-2, -3, -4, -5]]


def test_a_refused_step_is_as_if_never_tried(runtime):
    runtime.reshape({"x": (2, 4)})
    assert status_of(runtime.reshape, {"x": (100, 3)}) == "invalid_parameter"
    assert status_of(runtime.reshape, {"x": (1,) * 7}) == "unsupported_parameter"
    assert (runtime.state, runtime.shape("x")) == ("created", (2, 4))
    assert runtime.reshape() == {"y": (2, 4)}
    assert not runtime.reallocated


def test_reallocated_says_when_memory_was_outgrown(runtime):
    grew = []
    for shape in [(7, 4), (2, 4), (7, 4), (7, 1, 4), (5000, 4), (0, 4)]:
        runtime.reshape({"x": shape})
        grew.append(runtime.reallocated)
    assert grew == [True, False, False, False, True, False]


def read_only():
    array = zeros(1, 4)
    array.flags.writeable = False
    return array


BAD_BUFFERS = {
    "missing": lambda x: None,
    "NumPy array": lambda x: [[0.0] * 4],
    "dtype": lambda x: np.zeros((1, 4)),
    "shape": lambda x: zeros(1, 3),
    "dense": lambda x: zeros(1, 8)[:, ::2],
    "aligned": lambda x: np.zeros(17, np.uint8)[1:].view(np.float32).reshape(1, 4),
    "read-only": lambda x: read_only(),
    "overlap": lambda x: x,
}


@pytest.mark.parametrize("problem", BAD_BUFFERS)
def test_a_bad_buffer_is_refused(runtime, problem):
    x = zeros(1, 4)
    runtime.reshape()
    with pytest.raises(xc.Refusal, match=problem):
        runtime.setup({"x": x, "y": BAD_BUFFERS[problem](x)})
    assert runtime.state == "reshaped"


def test_run_takes_any_layout_but_never_casts(runtime):
    assert runtime.run({"x": zeros(4, 2).T})["y"].tolist() == [[-1, -2, -3, -4]] * 2
    assert runtime.run({"x": 1.0})["y"].tolist() == [-2, -3, -4, -5]
    assert status_of(runtime.run, {"x": np.zeros((1, 4))}) == "invalid_parameter"


def test_one_runtime_serves_several_threads(runtime):
    def rows_are_right(rows):
        return (runtime.run({"x": zeros(rows, 4) + rows})["y"] == -rows - np.arange(1, 5)).all()

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(rows_are_right, [1, 300, 7, 2000] * 25))


def test_importing_a_runtime_loads_no_test_tools_and_golden_no_kernels():
    program = """
import sys, xnn_conform as xc
xc.GoldenRuntime
assert "xnn_conform_kernels" not in sys.modules
xc.SimdRuntime
assert not {"hypothesis", "pytest"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
