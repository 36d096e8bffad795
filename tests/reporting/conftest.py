from types import SimpleNamespace

import numpy as np
import pytest

from xnn_conform import Case, Datatype, Step, Subgraph
from xnn_conform.findings import BadOutput, Clues, Effect, FaultClass, Form, Identity
from xnn_conform.graph import case_text
from xnn_conform.judge import Verdict
from xnn_conform.results import Cell, Results, Run, Suite, Timing, merge
from xnn_conform.runtime import FaultKind

SUBJECT = {"backend": "simd", "variant": "avx2"}


def run(**changes):
    fields = {"command": "xnn-conform run --seed 1", "tool_version": "1", "started": "2026-01-02T03:04:05+00:00"}
    return Run(**SUBJECT | fields | {"cpu": "A CPU", "seed": 1} | changes)


def cell(op="abs", datatype="fp32", verdict="pass", **changes):
    counts = {Verdict(verdict): 5}
    return Cell(**SUBJECT | {"op": op, "datatype": datatype, "examples": 5, "counts": counts} | changes)


def finding(op="abs", *, name="x", datatype="fp32", **changes):
    """A form that is a finding by itself. `changes` may also name the fields of its identity."""
    subgraph = Subgraph()
    subgraph.output("y", getattr(subgraph, op)(subgraph.input(name, datatype, (2, 9))))
    numbers = {"got": "7", "expected": "1", "low": "1", "high": "1"}
    identity = Identity(effect=Effect.wrong_result, kind=FaultKind.wrong_result, fault_class=FaultClass.bug, ops=(op,))
    identity = identity.with_changes(**{key: changes.pop(key) for key in changes.keys() & Identity.__struct_fields__})
    fields = {
        "id": f"{op}-wrong",
        "title": f"Wrong result in {op}",
        "identity": identity,
        "clues": Clues(ops=identity.ops),
        "ops": [op],
        "summary": "The tail is wrong.",
        "case_text": case_text(Case(subgraph, [Step({name: np.ones((2, 9), Datatype(datatype).storage)})])),
        "step": 0,
        "output": BadOutput(name="y", shape=(2, 9), index=(0, 8), wrong_count=2, wrong=[8, 17], **numbers),
        "seen_in": (f"{op}.fp32",),
    }
    return Form(**SUBJECT | fields | changes)


def timing(invoke=1e-3, **changes):
    return Timing(**SUBJECT | {"workload": "unary.abs.fp32", "invoke": invoke, "bytes": 1e6} | changes)


def results(*parts):
    """Results made of runs, cells, suites, forms and timings. Each form gets the failing cell that first showed it."""
    runs, cells, suites, forms, timings = (
        [part for part in parts if isinstance(part, kind)] for kind in (Run, Cell, Suite, Form, Timing)
    )
    for one in forms:
        cells += [cell(one.ops[0], verdict="fail", backend=one.backend, variant=one.variant) for _ in one.seen_in[:1]]
    return merge([Results(runs=runs or [run()], cells=cells, suites=suites, forms=forms, timings=timings)])


@pytest.fixture
def make():
    return SimpleNamespace(run=run, cell=cell, finding=finding, timing=timing, results=results)
