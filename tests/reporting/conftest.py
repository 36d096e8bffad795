from types import SimpleNamespace

import numpy as np
import pytest

from xnn_conform import Case, Datatype, Step, Subgraph
from xnn_conform.findings.causes import Cause
from xnn_conform.findings.classes import FaultClass
from xnn_conform.findings.symptoms import Effect
from xnn_conform.graph import case_text
from xnn_conform.judge import Verdict
from xnn_conform.results import BadOutput, Cell, Finding, Results, Run, Suite, Timing, merge
from xnn_conform.runtime import FaultKind

SUBJECT = {"backend": "simd", "variant": "avx2"}


def run(**changes):
    fields = {"command": "xnn-conform run --seed 1", "tool_version": "1", "started": "2026-01-02T03:04:05+00:00"}
    return Run(**SUBJECT | fields | {"cpu": "A CPU", "seed": 1} | changes)


def cell(op="abs", datatype="fp32", verdict="pass", **changes):
    counts = {Verdict(verdict): 5}
    return Cell(**SUBJECT | {"op": op, "datatype": datatype, "examples": 5, "counts": counts} | changes)


def finding(op="abs", *, name="x", datatype="fp32", **changes):
    subgraph = Subgraph()
    subgraph.output("y", getattr(subgraph, op)(subgraph.input(name, datatype, (2, 9))))
    numbers = {"got": "7", "expected": "1", "low": "1", "high": "1"}
    fields = {
        "id": f"{op}-wrong",
        "title": f"Wrong result in {op}",
        "kind": FaultKind.wrong_result,
        "fault_class": FaultClass.bug,
        "ops": [op],
        "summary": "The tail is wrong.",
        "cause": Cause(effect=Effect.wrong_result, ops=(op,)),
        "case": f"findings/{changes.get('id', f'{op}-wrong')}.json",
        "case_text": case_text(Case(subgraph, [Step({name: np.ones((2, 9), Datatype(datatype).storage)})])),
        "step": 0,
        "output": BadOutput(name="y", shape=(2, 9), index=(0, 8), wrong_count=2, wrong=[8, 17], **numbers),
    }
    return Finding(**SUBJECT | fields | changes)


def timing(invoke=1e-3, **changes):
    return Timing(**SUBJECT | {"workload": "unary.abs.fp32", "invoke": invoke, "bytes": 1e6} | changes)


def results(*parts):
    """Results made of runs, cells, suites, findings and timings. Each finding gets its failing cell."""
    runs, cells, suites, findings, timings = (
        [part for part in parts if isinstance(part, kind)] for kind in (Run, Cell, Suite, Finding, Timing)
    )
    for one in findings:
        cells.append(cell(one.ops[0], verdict="fail", findings=[one.id], backend=one.backend, variant=one.variant))
    return merge([Results(runs=runs or [run()], cells=cells, suites=suites, findings=findings, timings=timings)])


@pytest.fixture
def make():
    return SimpleNamespace(run=run, cell=cell, finding=finding, timing=timing, results=results)
