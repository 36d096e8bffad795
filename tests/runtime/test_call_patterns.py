"""Steps that skip calls, and buffers at the least alignment."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.graph import FirstCall
from xnn_conform.runtime import FaultKind, execute, with_outcome
from xnn_conform.shrinking.edits import clone, step_alone


def adding(*steps, **settings):
    """A case from pairs of a first call and a length. Only the length 2 is accepted, or 1."""
    g = xc.Subgraph()
    g.output("y", g.add(g.input("x", "fp32", (2,)), g.constant(np.ones(2, np.float32), name="c")))
    made = [
        xc.Step({"x": np.full(length, index, np.float32)}, first_call=FirstCall(call))
        for index, (call, length) in enumerate(steps)
    ]
    return xc.Case(g, made, **settings)


@pytest.mark.parametrize(
    ("steps", "calls"),
    [
        ([("reshape", 2), ("setup", 2), ("invoke", 2), ("reshape", 2)], ["rsi", "si", "i", "rsi"]),
        ([("invoke", 2), ("invoke", 1), ("invoke", 1)], ["rsi", "rsi", "i"]),
        ([("reshape", 2), ("setup", 3), ("invoke", 3), ("invoke", 2)], ["rsi", "r", "r", "rsi"]),
    ],
)
def test_a_step_makes_the_calls_that_it_asks_for_or_needs(steps, calls):
    made = [""] * len(steps)

    def observe(call, step):
        if step is not None:
            made[step] += call[0]

    outcome = execute(adding(*steps), xc.GoldenRuntime, observe)
    assert made == calls
    assert outcome.steps[-1].outputs["y"].tolist() == [len(steps)] * 2


def stale(name):
    class Stale(xc.GoldenRuntime):
        def on_setup(self, buffers):
            buffers[name] = vars(self).setdefault("first", buffers[name])

    return Stale


def test_a_stale_buffer_shows():
    case = adding(("reshape", 2), ("setup", 2))
    assert np.isnan(execute(case, stale("x")).steps[1].outputs["y"]).all()
    incident = execute(case, stale("y")).incident
    assert (incident.kind, incident.step) == (FaultKind.overrun, 1)


def test_an_invoke_that_does_nothing_the_second_time_shows():
    class Once(xc.GoldenRuntime):
        def on_invoke(self):
            super().on_invoke()
            self.on_invoke = lambda: None

    assert np.isnan(execute(adding(("reshape", 2), ("invoke", 2)), Once).steps[1].outputs["y"]).all()


@pytest.mark.parametrize("slack", [0, 16])
def test_least_aligned_arrays_start_at_odd_multiples_of_their_element_size(slack):
    arrays = []

    class Watching(xc.GoldenRuntime):
        read_slack = slack

        def on_setup(self, buffers):
            arrays.extend([*buffers.values(), self.subgraph.values["c"].data])

    outcome = execute(adding(("reshape", 2), ("reshape", 1), least_aligned=True), Watching)
    assert [array.ctypes.data % 8 for array in arrays] == [4] * 6
    assert outcome.steps[1].outputs["y"].tolist() == [2, 2]


def test_copies_of_a_case_keep_its_calls():
    case = adding(("reshape", 2), ("invoke", 2), least_aligned=True)
    for copy in (clone(case), with_outcome(case, execute(case, xc.GoldenRuntime))):
        assert copy.least_aligned
        assert [step.first_call for step in copy.steps] == ["reshape", "invoke"]
    assert step_alone(case, 1).steps[0].first_call == "reshape"
