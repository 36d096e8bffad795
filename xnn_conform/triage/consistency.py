"""Holding a backend to the promise of `slow_consistent_arithmetic`: the same numbers on every code path."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..graph import Case
from ..judge import Fault
from ..judge.review import fault_of_incident
from ..runtime import FaultKind, Outcome
from .running import CaseRunner

CONSISTENT_ARITHMETIC = "slow_consistent_arithmetic"


def inconsistency(runner: CaseRunner, case: Case, outcome: Outcome) -> Fault | None:
    """Compares an outcome with the case's on one thread, and on another instruction set. Any NaN equals any other."""
    for way, other_case, other in _other_outcomes(runner, case):
        if other.incident:
            return replace(fault_of_incident(other.incident, f", when the case is run {way}"), other_case=other_case)
        for step, (ours, theirs) in enumerate(zip(outcome.steps, other.steps, strict=False)):
            for name in sorted((ours.outputs or {}).keys() & (theirs.outputs or {}).keys()):
                assert ours.outputs and theirs.outputs
                here, there = (result[name].astype(np.float64) for result in (ours.outputs, theirs.outputs))
                if here.shape != there.shape:  # A run on that path reports it, as a wrong shape.
                    continue
                differs = (here != there) & ~(np.isnan(here) & np.isnan(there))
                if differs.any():
                    summary = (
                        f"In step {step}, {name!r} has {here[differs][0]:.10g}, but {there[differs][0]:.10g} {way}; "
                        f"{differs.sum()} of {differs.size} elements differ, although consistent ones were asked for."
                    )
                    return Fault(FaultKind.inconsistent, summary, step, name)
    return None


def _other_outcomes(runner: CaseRunner, case: Case) -> Iterator[tuple[str, Case | None, Outcome]]:
    if case.threads > 1:
        yield "on one thread", (single := replace(case, threads=1)), runner.run(single, alone=False)
    if rival := runner.worker.rival:
        yield f"with the kernels for {rival.backend.isa}", None, rival.run(case, alone=False)
