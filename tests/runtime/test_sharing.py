"""Several runtimes in a case: their order of calls, what they share, and bugs that are planted in simd's sharing."""

import json
from dataclasses import replace

import numpy as np
import pytest

import xnn_conform as xc
from fuzz.support.default_run import default_tasks
from xnn_conform.findings.conditions import conditions_of
from xnn_conform.graph import CacheKind, FirstCall, case_text
from xnn_conform.graph.case_reader import case_from
from xnn_conform.graph.timetable import timetable
from xnn_conform.judge import judge
from xnn_conform.runtime import Outcome, StepOutcome, execute, with_outcome
from xnn_conform.shrinking import ESSENTIALS, OUTLINE, Shrinker
from xnn_conform.simd import weights


def layers(**settings):
    """Two layers with one filter and two biases, each behind a softmax, and so with a use for the workspace."""
    graph = xc.Subgraph()
    x, filter_ = graph.input("x", "fp32", [1, 3]), graph.constant(np.arange(6.0).reshape(2, 3))
    for name, bias in (("a", [1.0, 2.0]), ("b", [5.0, 7.0])):
        graph.output(name, graph.fully_connected(graph.softmax(x), filter_, graph.constant(bias)))
    small, large = ({"x": np.linspace(0, 1, 3 * rows, dtype=np.float32).reshape(rows, 3)} for rows in (1, 40))
    steps = [xc.Step(small), xc.Step(large, runtime=1), xc.Step(small, first_call=FirstCall.invoke)]
    runtimes = (xc.CaseRuntime(frozenset("a")), xc.CaseRuntime(frozenset("b"), made_late=True, deleted_early=True))
    return replace(xc.Case(graph, steps, runtimes=runtimes, weights_cache=CacheKind.soft), **settings)


def test_a_late_runtime_is_made_for_its_first_step_and_an_early_deletion_follows_its_last():
    events = [f"{event.action} {event.runtime}" for event in timetable(layers())]
    assert events == ["make 0", "finalize 0", "step 0", "make 1", "step 1", "delete 1", "step 0", "delete 0"]


def test_with_reshapes_first_no_runtime_is_set_up_until_all_are_reshaped():
    case, calls = layers(reshapes_first=True, runtimes=(xc.CaseRuntime(),) * 2), []
    outcome = execute(case, xc.SimdRuntime, lambda call, step: calls.append(f"{call} {step}"))
    assert calls[1:8] == ["reshape 0", "reshape 1", "setup 0", "invoke 0", "setup 1", "invoke 1", "invoke 2"]
    assert judge(case, outcome, xc.XNNPACK).verdict == "pass"
    assert case_from(json.loads(case_text(case))).reshapes_first


def test_a_recorded_case_reads_back_with_each_runtimes_own_outputs():
    case = layers(shared_workspace=True, entry_points=frozenset(["xnn_create_runtime_v4"]))
    text = case_text(with_outcome(case, execute(case, xc.SimdRuntime)))
    again = case_from(json.loads(text))
    assert case_text(again) == text and json.loads(text)["version"] == 2
    assert [list(step.outputs) for step in again.steps] == [["a"], ["b"], ["a"]]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"runtimes": [{}]}, r"steps\[1\]: there is no runtime 1"),
        ({"runtimes": [{"results": ["x"]}, {}]}, r"runtimes\[0\]: .*'x'"),
        ({"entry_points": ["xnn_define_expp"]}, "xnn_define_exp"),
    ],
)
def test_a_mistake_in_a_file_is_named(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        case_from(json.loads(case_text(layers())) | change)


def test_a_class_that_takes_no_session_gets_none_but_gets_every_flag():
    seen = []

    class Alone(xc.SimdRuntime):
        def __init__(self, subgraph, *, threads=1, flags=()):
            seen.append((len(subgraph.nodes), set(flags)))
            super().__init__(subgraph, threads=threads, flags=flags)

    case = layers(shared_workspace=True, flags=frozenset(["dont_spin_workers", "basic_profiling"]))
    assert xc.check(case, Alone).verdict == "pass"
    assert seen == [(2, case.flags)] * 2


@pytest.mark.parametrize(
    ("kind", "same_weights", "verdict"),
    [("hard", True, "pass"), ("soft", False, "pass"), ("soft", True, "fail"), ("provider", False, "fail")],
)
def test_only_a_cache_that_is_closed_to_its_weights_may_refuse_a_late_runtime(kind, same_weights, verdict):
    case = layers(weights_cache=CacheKind(kind))
    if same_weights:
        case.runtimes = (case.runtimes[0], replace(case.runtimes[0], made_late=True))
    first, _, last = execute(case, xc.GoldenRuntime).steps
    outcome = Outcome(steps=[first, StepOutcome(status=xc.Status.out_of_memory), last])
    assert judge(case, outcome, xc.XNNPACK).verdict == verdict


def test_runtimes_in_one_workspace_take_the_room_of_the_largest():
    case, workspace = layers(), xc.Workspace()
    first, second = (xc.SimdRuntime(case.part(number), workspace=workspace) for number in (0, 1))
    output = first.run(case.steps[0].inputs)["a"]
    right = output.copy()
    second.run(case.steps[1].inputs)
    assert workspace.nbytes == second.arena_bytes > first.arena_bytes
    output.fill(0)
    first.invoke()
    assert (output == right).all()


def key_without_contents(monkeypatch):
    """A shared cache knows a tensor by its shape."""
    original = weights.Packer.__init__

    def init(self, shared):
        original(self, shared)
        if shared is not None:
            self._static_digest = lambda array: None

    monkeypatch.setattr(weights.Packer, "__init__", init)


def key_without_bias(monkeypatch):
    """A shared cache takes every flat tensor of one length, such as a bias, for the same."""
    original = weights.Packer.__init__

    def init(self, shared):
        original(self, shared)
        if shared is not None:
            self._key = lambda one: one.shape if len(getattr(one, "shape", ())) == 1 else weights.Packer._key(self, one)

    monkeypatch.setattr(weights.Packer, "__init__", init)


def stale_arena(monkeypatch):
    """A runtime does not notice that another has moved the workspace. What it then writes to freed memory is lost."""
    original = xc.SimdRuntime.on_invoke
    monkeypatch.setattr(
        xc.SimdRuntime, "on_invoke", lambda self: self._bound_arena is self._workspace._arena and original(self)
    )


class _Oracle:
    exhausted = False

    def accept(self, candidate):
        return xc.check(candidate, xc.SimdRuntime).fault


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plant", "target", "needs", "spares"),
    [
        (key_without_contents, "fully_connected", {"weights_cache"}, {"shared_workspace"}),
        (key_without_bias, "depthwise_convolution_2d", {"weights_cache", "bias"}, {"shared_workspace"}),
        (stale_arena, "graphs", {"several_runtimes", "shared_workspace", "repeated_invoke"}, {"weights_cache"}),
    ],
)
def test_a_default_run_catches_a_planted_bug_and_shrinks_to_the_sharing_that_it_needs(
    plant, target, needs, spares, monkeypatch
):
    tasks = [task for task in default_tasks(seed=0) if task.label.partition(".")[0] == target]
    cases = (task.case(index) for task in tasks for index in reversed(range(task.examples)))
    plant(monkeypatch)
    sharing = (case for case in cases if len(case.runtimes) > 1)
    case, fault = next((case, fault) for case in sharing if (fault := _Oracle().accept(case)))
    shrinker = Shrinker(case, fault, _Oracle())
    shrinker.run([*OUTLINE, ESSENTIALS[0]])
    conditions = conditions_of(shrinker.case)
    assert needs <= conditions and spares.isdisjoint(conditions) and not shrinker.case.entry_points
    monkeypatch.undo()
    assert _Oracle().accept(shrinker.case) is None
