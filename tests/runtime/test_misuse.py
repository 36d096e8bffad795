"""Ways of pulling memory from under a runtime. Each once crashed the interpreter, or could have."""

import copy
import gc
import mmap
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import xnn_conform as xc

COUNT = 2**16


def graph():
    g = xc.Subgraph()
    ones = g.constant(np.ones(COUNT, np.float32), name="ones")
    g.output("y", g.add(g.softmax(g.input("x", "fp32", (COUNT,))), ones))
    return g


def zeros():
    return np.zeros(COUNT, np.float32)


@pytest.fixture
def runtime():
    with xc.SimdRuntime(graph(), threads=2) as runtime:
        runtime.reshape()
        yield runtime


@pytest.mark.parametrize(
    ("make", "free"),
    [
        (zeros, lambda owner: owner.resize(1, refcheck=False)),
        (lambda: mmap.mmap(-1, 4 * COUNT), mmap.mmap.close),
        (lambda: bytearray(4 * COUNT), bytearray.clear),
    ],
)
def test_the_owner_of_a_bound_buffer_cannot_free_it(runtime, make, free):
    owner = make()
    runtime.setup({"x": zeros(), "y": np.ndarray(COUNT, np.float32, owner)})
    with pytest.raises((BufferError, ValueError)):
        free(owner)
    runtime.invoke()
    assert (np.ndarray(COUNT, np.float32, owner) == 1 + 1 / COUNT).all()
    runtime.close()
    free(owner)


def test_a_dropped_buffer_lives_until_the_next_setup(runtime):
    x, y = zeros(), zeros()
    watcher = weakref.ref(x)
    runtime.setup({"x": x, "y": y})
    del x
    gc.collect()
    runtime.invoke()
    assert watcher() is not None
    runtime.setup({"x": zeros(), "y": y})
    assert watcher() is None


def test_a_subclass_cannot_overstate_its_size(runtime):
    class Boastful(np.ndarray):
        shape = (COUNT,)

    with pytest.raises(xc.Refusal, match=r"not \[4\]"):
        runtime.setup({"x": zeros(), "y": np.zeros(4, np.float32).view(Boastful)})


@pytest.mark.parametrize("misuse", [copy.copy, copy.deepcopy, pickle.dumps, lambda r: setattr(r, "threads", 1)])
def test_a_runtime_keeps_its_threads_and_memory_to_itself(runtime, misuse):
    with pytest.raises((TypeError, AttributeError)):
        misuse(runtime)


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("data", np.ones(1, np.float32)),
        ("data", np.ones(COUNT, np.int8)),
        ("data", None),
        ("shape", (2**26,)),
        ("shape", (-1, -COUNT)),
        ("scales", [1.0]),
    ],
)
def test_a_value_that_contradicts_itself_is_refused(field, given):
    g = graph()
    setattr(g.values["ones"], field, given)
    with pytest.raises(xc.Refusal, match="ones"):
        xc.SimdRuntime(g)


def test_calls_that_interleave_work_or_are_refused(runtime):
    def step(number):
        x, y = np.zeros((number % 5 + 1, COUNT), np.float32), np.zeros((number % 5 + 1, COUNT), np.float32)
        with suppress(xc.Refusal):
            runtime.reshape({"x": x.shape})
            runtime.setup({"x": x, "y": y})
            runtime.invoke()
        if number == 150:
            runtime.close()
        return y

    with ThreadPoolExecutor(4) as threads:
        results = {float(y[-1, -1]) for y in threads.map(step, range(200))}
    assert results == {0, 1 + 1 / COUNT}


def test_runtimes_leave_no_objects_behind():
    def blocks_after(cycles):
        for rows in range(cycles):
            xc.SimdRuntime(g, threads=1 + rows % 2).run({"x": np.ones((rows % 7 + 1, 1), np.float32)})
        gc.collect()
        return sys.getallocatedblocks()

    g = graph()
    assert -blocks_after(100) + blocks_after(400) < 200
