"""Values that are both input and output, and whether a default run notices when simd mishandles them."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import Role, Rule
from xnn_conform.graph import validate
from xnn_conform.scheduling.tasks import GRAPHS, plan, runs, select_cells
from xnn_conform.simd import runtime
from xnn_conform.simd.operations import operations_of
from xnn_conform.strategies import Scope

RUNTIMES = [xc.GoldenRuntime, xc.SimdRuntime]
DEFAULT_EXAMPLES = 25


def window():
    g = xc.Subgraph()
    cache = g.input_output("cache", "int32", [3])
    g.output("before", g.copy(cache))
    g.concatenate(g.static_slice_v3(cache, begins=[1], ends=[0]), g.input("x", "int32", [1]), axis=0, out=cache)
    g.add(cache, cache, out=cache)
    return g


@pytest.mark.parametrize("create", RUNTIMES)
def test_state_stays_in_the_callers_buffer(create):
    buffers = {"cache": np.int32([1, 2, 3]), "x": np.int32([10]), "before": np.zeros(3, np.int32)}
    with create(window()) as running:
        running.reshape()
        running.setup(buffers)
        running.invoke()
        running.invoke()
    assert (buffers["before"].tolist(), buffers["cache"].tolist()) == ([4, 6, 20], [12, 40, 20])


@pytest.mark.parametrize("create", RUNTIMES)
def test_run_takes_another_shape_and_leaves_the_given_array_alone(create):
    cache = np.int32([1, 2])
    assert create(window()).run({"cache": cache, "x": [5]})["cache"].tolist() == [4, 10]
    assert cache.tolist() == [1, 2]
    with pytest.raises(xc.Refusal, match=r"cannot change 'cache' from \[2\] to \[3\]"):
        create(window()).run({"cache": cache, "x": [5, 6]})


def test_only_some_operators_may_work_in_place():
    g = xc.Subgraph()
    state = g.input_output("state", "fp32", [2, 2])
    g.static_transpose(state, perm=[1, 0], out=state)
    with pytest.raises(xc.Refusal) as refused:
        validate(g)
    assert (refused.value.rule, refused.value.lenient) == (Rule.overlapping_operands, True)


def first_write_stays(operations, store):
    store.inputs = (next(y for one in operations for y in one.outputs if y.name == store.outputs[0].name),)


def stored_too_soon(operations, store):
    """The buffer is written as soon as its contents are known, while a view of the old ones is still to be read."""
    last_write = next(one for one in operations if store.inputs[0] in one.outputs)
    operations.remove(store)
    operations.insert(operations.index(last_write) + 1, store)
    views = {one.outputs[0]: one.inputs[0] for one in operations if one.op == "copy" and one.inputs == store.outputs}
    for one in operations:
        one.inputs = tuple(views.get(x, x) for x in one.inputs)


@pytest.mark.parametrize("bug", [first_write_stays, stored_too_soon])
def test_a_default_run_catches_a_planted_bug(bug, monkeypatch):
    def spoiled(*arguments):
        operations = operations_of(*arguments)
        for store in [one for one in operations if one.outputs[0].role is Role.input_output]:
            bug(operations, store)
        return operations

    cells = select_cells()
    default_run = plan(cells, Scope(cells=frozenset(filter(runs, cells))), seed=0, examples=DEFAULT_EXAMPLES)
    tasks = (task for task in default_run if task.target == GRAPHS)
    cases = (task.case(index) for task in tasks for index in range(task.examples))
    with monkeypatch.context() as planted:
        planted.setattr(runtime, "operations_of", spoiled)
        stateful = (case for case in cases if any(value.is_output for value in case.subgraph.inputs))
        caught = next((case for case in stateful if xc.check(case, xc.SimdRuntime).fault), None)
    assert caught
    assert not xc.check(caught, xc.SimdRuntime).fault
