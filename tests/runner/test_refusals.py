"""A refused step says which call refused, in the runner and in Python."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.starting import start_worker
from xnn_conform.runtime.execution import execute

#: By the numbers of the toy's `enum refused_length`.
REFUSED_IN = {6101: "reshape", 6102: "setup", 6103: "invoke", 2: None}


@pytest.fixture
def case(unary):
    return xc.Case(unary("abs", 1).subgraph, [xc.Step({"x": np.ones(length, np.float32)}) for length in REFUSED_IN])


def test_in_the_runner(toy, case):
    with start_worker(Backend("xnnpack", toy)) as worker:
        assert [step.refused_in for step in worker.run(case).steps] == list(REFUSED_IN.values())


def test_in_python(case):
    class Refusing(xc.GoldenRuntime):
        def refuse(self, call, shape):
            if REFUSED_IN[shape[0]] == call:
                raise xc.Refusal(xc.Status.unsupported_parameter, "not this length")

        def on_reshape(self, inputs):
            self.refuse("reshape", inputs["x"])
            return super().on_reshape(inputs)

        def on_setup(self, buffers):
            self.refuse("setup", self.shape("x"))
            super().on_setup(buffers)

        def on_invoke(self):
            self.refuse("invoke", self.shape("x"))
            super().on_invoke()

    assert [step.refused_in for step in execute(case, Refusing).steps] == list(REFUSED_IN.values())
