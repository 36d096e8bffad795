"""The other ways to define nodes and to make runtimes."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.graph import CacheKind
from xnn_conform.graph.entry_points import ENTRY_POINTS, OLDER_DEFINITIONS, TfliteSpelling
from xnn_conform.isolation.runner import isa
from xnn_conform.isolation.starting import start_worker
from xnn_conform.ops import OPS
from xnn_conform.reporting.tables import never_called
from xnn_conform.results import Results, merge
from xnn_conform.runtime import Outcome, StepOutcome, execute
from xnn_conform.triage.consistency import inconsistency
from xnn_conform.triage.tester import Tester
from xnn_conform.xnnpack.api import SIGNATURES
from xnn_conform.xnnpack.calls import Dialect
from xnn_conform.xnnpack.lifecycle import Lifecycle

NEWEST = Dialect(frozenset(SIGNATURES), dict.fromkeys(OPS, 0))
THREADED = "xnn_create_runtime_with_threadpool"
WAYS = [
    {"weights_cache": CacheKind.soft, "entry_points": frozenset(["xnn_create_weights_cache_with_size"])},
    {"weights_cache": CacheKind.provider, "shared_workspace": True, "entry_points": frozenset(["xnn_setup_runtime"])},
    {"weights_cache": CacheKind.provider, "entry_points": frozenset(["xnn_check_fingerprint", "xnn_define_add2"])},
    {"threads": 2, "entry_points": frozenset([THREADED, "xnn_update_runtime_with_threadpool"])},
    {"shared_workspace": True, "reshapes_first": True, "runtimes": (xc.CaseRuntime(),) * 2},
]


def two_runtimes(**settings):
    graph = xc.Subgraph()
    layer = graph.fully_connected(graph.input("x", "fp32", [1, 3]), graph.constant(np.arange(6.0).reshape(2, 3)))
    graph.output("y", graph.add(layer, layer))
    small, large = ({"x": np.ones((rows, 3), np.float32)} for rows in (1, 300))
    steps = [xc.Step(small), xc.Step(large, runtime=1), xc.Step(small, first_call="invoke")]
    return replace(xc.Case(graph, steps, runtimes=(xc.CaseRuntime(), xc.CaseRuntime(made_late=True))), **settings)


def calls(case):
    return Lifecycle(case, NEWEST, case.threads).makings[0].calls


def test_every_entry_point_has_a_signature():
    assert SIGNATURES.keys() >= ENTRY_POINTS - set(TfliteSpelling) and OPS.keys() >= OLDER_DEFINITIONS.keys()


@pytest.mark.parametrize(
    ("settings", "wanted", "creator"),
    [
        ({}, [], "xnn_create_runtime_v2"),
        ({}, ["xnn_create_runtime"], "xnn_create_runtime"),
        ({"threads": 2}, ["xnn_create_runtime"], "xnn_create_runtime_v2"),
        ({"weights_cache": CacheKind.hard}, [], "xnn_create_runtime_v3"),
        ({"shared_workspace": True}, [THREADED, "xnn_create_runtime_v3"], "xnn_create_runtime_v4"),
    ],
)
def test_a_function_that_cannot_make_the_runtime_gives_way(settings, wanted, creator):
    assert calls(two_runtimes(entry_points=frozenset(wanted), **settings))[-1].function == creator


@pytest.mark.parametrize(("axis", "function"), [(0, "xnn_define_static_mean"), (-1, "xnn_define_static_reduce_v2")])
def test_an_older_function_is_called_only_where_it_means_the_same(axis, function):
    graph = xc.Subgraph()
    graph.output("y", graph.static_mean(graph.input("x", "fp32", [2]), reduction_axes=[axis]))
    assert calls(xc.Case(graph, [], entry_points=frozenset(["xnn_define_static_mean"])))[-2].function == function


@pytest.mark.parametrize("way", WAYS)
def test_the_runner_and_this_process_agree(way, checker_2026, library):
    case = two_runtimes(**way)
    examined = checker_2026.examine(checker_2026.expect(case))
    assert examined.judgement.verdict == "pass" and case.entry_points <= examined.outcome.called
    assert xc.check(case, xc.XnnpackRuntime, library=library).verdict == "pass"


def test_consistent_arithmetic_is_compared_with_one_thread():
    class Threaded:
        worker = SimpleNamespace(rival=None)

        def run(self, case, **options):
            return Outcome(steps=[StepOutcome({"y": np.float32([np.nan, 0.0, case.threads])})])

    case = replace(two_runtimes(), threads=2)
    assert inconsistency(Threaded(), case, Threaded().run(replace(case, threads=1))) is None
    assert "1 of 3 elements differ" in inconsistency(Threaded(), case, Threaded().run(case)).summary


def test_sets_that_disagree_about_fused_multiply_adds_would_be_found_inconsistent(library, monkeypatch):
    monkeypatch.setitem(isa._RIVALS, "avx2", "sse2")
    graph, random = xc.Subgraph(), np.random.default_rng(0)
    graph.output("y", graph.fully_connected(graph.input("x", "fp32", [4, 9]), graph.constant(random.random((8, 9)))))
    case = xc.Case(graph, [xc.Step({"x": random.random((4, 9), np.float32)})])
    with start_worker(Backend("xnnpack", library, isa="avx2")) as worker:
        assert Tester(worker).check(case).verdict == "pass"
        case.flags = frozenset(["slow_consistent_arithmetic"])
        assert Tester(worker).check(case).fault.kind == "inconsistent"


def test_a_report_names_the_functions_that_no_part_of_the_run_called():
    names = ["xnn_define_abs", "xnn_define_exp", "xnn_define_novelty", "xnn_deinitialize"]
    parts = [Results(calls={"0123abcd": dict.fromkeys(names, 0) | {"xnn_define_abs": cases}}) for cases in (0, 3)]
    ((title, table),) = never_called(merge(parts)).items()
    assert "1 of the 4" in title and [row[0] for row in table.rows] == names[1:]
    assert len({row[1] for row in table.rows}) == 3


def test_reshapes_come_first_and_a_refused_one_is_its_steps_result(checker_2026, library):
    case = two_runtimes(**WAYS[-1])
    assert checker_2026.check(case).verdict == "pass"
    case.steps.insert(1, xc.Step({"x": np.ones((1,) * 7, np.float32)}, runtime=1))
    in_process = execute(case, partial(xc.XnnpackRuntime, library=library))
    for outcome in (in_process, checker_2026.worker.run(case)):
        assert [step.status is None for step in outcome.steps] == [True, False, True, True]


def test_a_subgraph_that_is_deleted_at_the_end_exists_whatever_is_refused():
    lifecycle = Lifecycle(two_runtimes(shared_subgraph=True), NEWEST, 1)
    assert [call.function for call in lifecycle.closing] == ["xnn_delete_subgraph"]
    assert [call.function for call in lifecycle.opening] == ["xnn_create_subgraph"]
