"""A newcomer's mistakes get an error that says what to write instead, and are never blamed on a backend."""

import numpy as np
import pytest

import xnn_conform as xc

X = np.ones(2, np.float32)


def graph(*, has_output=True):
    g = xc.Subgraph()
    result = g.abs(g.input("x", "fp32", (2,)))
    if has_output:
        g.output("y", result)
    return g


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda runtime: runtime.run(X), "run takes a dict such as {'x': array}, not ndarray"),
        (lambda runtime: runtime.run([X]), "not list"),
        (lambda runtime: runtime.run({"x": None}), "not None"),
        (lambda runtime: runtime.reshape((2,)), "reshape takes a dict such as {'x': shape}, not tuple"),
        (lambda runtime: runtime.reshape({"x": (None,)}), "shape of 'x' must be a list of integers"),
        (lambda runtime: runtime.setup([X, X]), "setup takes a dict such as {'x': array, 'y': array}"),
        (lambda runtime: type(runtime)(xc.Case(graph(), [])), "made from a Subgraph, not from a Case"),
        (lambda runtime: xc.check(xc.Case(graph(), []), runtime), "takes a class"),
        (lambda runtime: xc.check(graph(), type(runtime)), "takes a Case"),
    ],
)
@pytest.mark.parametrize("kind", [xc.GoldenRuntime, xc.SimdRuntime])
def test_an_argument_of_the_wrong_kind(kind, misuse, message):
    runtime = kind(graph())
    runtime.run({"x": X})
    with pytest.raises(TypeError, match=message):
        misuse(runtime)
    assert runtime.run({"x": -X})["y"].tolist() == [1, 1]


@pytest.mark.parametrize("kind", [xc.GoldenRuntime, xc.SimdRuntime])
def test_a_graph_without_an_output_neither_runs_nor_passes(kind):
    g = graph(has_output=False)
    with pytest.raises(xc.Refusal, match="no output"):
        kind(g).run({"x": X})
    judgement = xc.check(xc.Case(g, [xc.Step({"x": X})]), kind)
    assert (judgement.verdict, judgement.reason) == ("inconclusive", "the subgraph has no output")


def test_a_graph_that_only_keeps_state_runs():
    g = xc.Subgraph()
    g.abs(g.input("x", "fp32", (2,)), out=g.persistent("state", "fp32", (2,)))
    assert xc.GoldenRuntime(g).run({"x": X}) == {}


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        (xc.Step({"x": np.ones(2)}), TypeError, "array of float32, not float64"),
        (xc.Step({"x": [1.0, 1.0]}), TypeError, "array of float32, not list"),
        (xc.Step({"z": X}), ValueError, "no array for the input 'x'"),
        ({"x": X}, TypeError, "must be a Step"),
    ],
)
def test_a_malformed_step_is_no_fault_of_the_backend(step, error, message):
    with pytest.raises(error, match=message):
        xc.check(xc.Case(graph(), [step]), xc.GoldenRuntime)
