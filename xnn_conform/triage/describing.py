"""Writing up a shrunk case as a finding."""

import hashlib
import shlex
from dataclasses import replace

import msgspec
import numpy as np

from ..core import Datatype
from ..graph import Case, case_text
from ..isolation.programs import program_for
from ..isolation.worker import Worker
from ..judge import Fault
from ..runtime import FaultKind
from ..shrinking import edits
from .checking import Checker
from .experiments import Experiments
from .findings import BadOutput, Finding, Frequency, Variant
from .rechecking import sighting_of
from .suspects import NO_SUSPICION, Suspicion
from .titles import title_of

_MOST_WRONG_POSITIONS = 4096


def describe(
    checker: Checker,
    experiments: Experiments,
    frequency: Frequency | None = None,
    suspicion: Suspicion = NO_SUSPICION,
    outline: Case | None = None,
) -> Finding:
    """`outline` is the case before its tensors were cut."""
    case, fault, worker = experiments.case, experiments.fault, checker.worker
    # What does the damage is to blame, not the case that then suffers from it.
    ops = list(dict.fromkeys(op for culprit in case.earlier or [case] for op in culprit.ops))
    text = case_text(replace(edits.clone(case), note=fault.summary, shows=msgspec.to_builtins(sighting_of(fault))))
    stray = _stray_access(worker, case, fault, outline)
    title = title_of(case, fault, experiments.identity.conditions)
    finding = Finding(
        backend=worker.backend.name,
        variant=worker.identity["variant"],
        id="",
        title=title,
        kind=fault.kind,
        fault_class=experiments.identity.fault_class,
        ops=ops,
        summary=fault.summary,
        cause=experiments.cause,
        variants=[
            Variant(experiments.identity, fault.summary, text, _cell_of(case), title=title, suspect=suspicion.suspect)
        ],
        clues=sorted([*experiments.clues(stray), *suspicion.clues]),
        case="",
        case_text=text,
        program_text=None if case.earlier else program_for(worker, case, fault),
        replay_options=shlex.join(worker.backend.options()),
        step=fault.step,
        output=_bad_output(fault),
        stack=stray or (fault.incident.stack if fault.incident else ()),
        needs=list(experiments.needs),
        intermittent=frequency,
        earlier_cases=len(case.earlier),
    )
    return with_id(finding)


def with_id(finding: Finding) -> Finding:
    """With the id that follows from its cause. A known finding and a new one never share theirs."""
    essence = finding.backend, finding.variant, finding.cause, finding.fault_class, finding.known is not None
    digest = hashlib.sha256(msgspec.json.encode(essence)).hexdigest()
    name = "-".join([*finding.ops[:2], finding.kind, digest[:8]])
    program = f"findings/{name}.c" if finding.program_text else None
    return msgspec.structs.replace(finding, id=name, case=f"findings/{name}.json", program=program)


def _stray_access(worker: Worker, case: Case, fault: Fault, outline: Case | None) -> tuple[str, ...]:
    """Its stack. Damage to the heap is noticed only later, and so takes another run."""
    if fault.kind is FaultKind.heap_corruption and not case.earlier:
        # Shrinking leaves so small an overrun that it often stays within its block's alignment, short of the fence.
        return worker.first_stray_write(case) or (worker.first_stray_write(outline) if outline else ())
    return fault.incident.stack if fault.incident and fault.kind is FaultKind.crash else ()


def _cell_of(case: Case) -> tuple[str, Datatype] | None:
    nodes = case.subgraph.nodes
    if len(nodes) != 1 or case.earlier or not nodes[0].inputs:
        return None
    return nodes[0].op, nodes[0].inputs[0].datatype


def _bad_output(fault: Fault) -> BadOutput | None:
    if fault.element is None or fault.wrong is None:
        return None
    element, positions = fault.element, np.flatnonzero(fault.wrong)
    got, expected, low, high = (f"{n:.10g}" for n in (element.got, element.expected, element.low, element.high))
    return BadOutput(
        name=fault.output or "",
        shape=fault.wrong.shape,
        index=tuple(map(int, element.index)),
        got=got,
        expected=expected,
        low=low,
        high=high,
        wrong_count=positions.size,
        wrong=positions[:_MOST_WRONG_POSITIONS].tolist(),
    )
