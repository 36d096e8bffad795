import dataclasses

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.isolation.starting import start_worker
from xnn_conform.runtime import BUILT_IN


class Flushing(xc.GoldenRuntime):
    def on_invoke(self):
        super().on_invoke()
        y = self._buffers["y"]
        y[abs(y) < 2**-126] = 0


def doubled(*numbers):
    g = xc.Subgraph()
    x = g.input("x", "fp32", [len(numbers)])
    g.output("y", g.add(x, x))
    return xc.Case(g, [xc.Step({"x": np.float32(numbers)})])


def test_a_subclass_inherits_a_plugins_profile_but_not_a_built_in_one():
    class Strict(Flushing):
        conformance = xc.STRICT

    class Child(Strict):
        pass

    assert xc.GoldenRuntime.conformance is BUILT_IN
    assert [xc.check(doubled(1e-40), runtime).verdict for runtime in (Flushing, Strict, Child)] == [
        "pass",
        "fail",
        "fail",
    ]


@pytest.mark.parametrize("field", [field.name for field in dataclasses.fields(xc.Profile) if field.type is bool])
def test_only_one_field_forbids_flushing(field):
    verdict = xc.check(doubled(1e-40), Flushing, profile=xc.Profile(**{field: True})).verdict
    assert verdict == ("fail" if field == "keeps_subnormals" else "pass")


def test_a_strict_backend_may_still_lack_an_operator():
    class Lacking(xc.GoldenRuntime):
        conformance = xc.STRICT

        def on_reshape(self, inputs):
            raise xc.Refusal("unsupported_parameter", "no add")

    assert xc.check(doubled(1), Lacking).verdict == "unsupported"
    assert xc.check(doubled(1), Lacking, profile=BUILT_IN).verdict == "fail"


def test_only_xnnpack_may_ignore_transpose_a():
    class Ignoring(xc.GoldenRuntime):
        def on_invoke(self):
            self._buffers["y"][...] = self._buffers["x"] @ self._buffers["x"]

    g = xc.Subgraph()
    x = g.input("x", "fp32", [2, 2])
    g.output("y", g.batch_matrix_multiply(x, x, flags=["transpose_a"]))
    case = xc.Case(g, [xc.Step({"x": np.float32([[1, 2], [3, 4]])})])
    assert xc.check(case, Ignoring).verdict == "inconclusive"
    assert xc.check(case, Ignoring, profile=xc.PORTABLE).verdict == "fail"


def test_the_worker_reports_the_profile():
    with start_worker(Backend("golden")) as worker:
        assert worker.profile == BUILT_IN
