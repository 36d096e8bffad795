"""From a failing case to a finding: shrink it, then learn by experiment what its fault depends on."""

import hashlib
import shlex
from dataclasses import replace

import msgspec
import numpy as np

from ..backends import Backend
from ..core import QUANTIZED, Datatype
from ..graph import Case, case_text, live_nodes
from ..judge import Fault
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from ..runtime import FaultKind
from ..shrinking import Shrinker, edits
from ..xnnpack.library import dialect_of
from ..xnnpack.reproducer import c_program
from .causes import MANY_NODES, Cause, any_of_family, apparent_cause, broken_rule, signature
from .checking import Checker
from .provenance import cpu_name
from .results import BadOutput, Finding
from .worker import Worker

SHRINK_SECONDS = 10.0
_MOST_WRONG_POSITIONS = 4096

#: If a fault stays when its node is replaced by two of these in turn, it belongs to the family.
_STAND_INS = {
    "binary": ("subtract", "maximum", "minimum"),
    "unary": ("negate", "abs", "square"),
    "reduction": ("static_sum", "static_mean"),
    "reshape": ("copy",),
}
#: Operators that implementations build from another, whose name then does for both.
_TWINS = {"static_min": "static_max"} | {name: reduction for name, (reduction, _) in GLOBAL_POOLINGS.items()}


def investigate(checker: Checker, case: Case, fault: Fault, seconds: float = SHRINK_SECONDS) -> Finding:
    return Investigation(checker, case, fault).conclude(seconds)


class Investigation:
    def __init__(self, checker: Checker, case: Case, fault: Fault) -> None:
        self.checker = checker
        self.original = case, fault
        self.signature = signature(case, fault)
        self.refused_steps = _refused_steps(case)
        self.shrinker = Shrinker(case, fault, self.fault_of)
        self.concluding = False
        self._leave_out_refused_steps()

    def _leave_out_refused_steps(self) -> None:
        """Else shrinking might keep just those, and a valid graph's fault would be filed with an invalid step."""
        case = self.shrinker.case
        valid = replace(case, steps=[step for index, step in enumerate(case.steps) if not broken_rule(case, index)])
        if 0 < len(valid.steps) < len(case.steps) and (fault := self.fault_of(valid)):
            self.shrinker, self.refused_steps = Shrinker(valid, fault, self.fault_of), 0

    def outline(self, seconds: float) -> Cause:
        """A rough cause, from the case without its needless steps and nodes."""
        self.shrinker.outline(seconds)
        return apparent_cause(self.shrinker.case, self.shrinker.fault)

    def conclude(self, seconds: float) -> Finding:
        self.shrinker.finish(seconds)
        self.concluding = True
        # Shrinking is impatient and may share a process. What is reported must fail as `replay` will run it.
        for case in (self.shrinker.case, self.original[0], self.original[0]):
            if fault := self.checker.check(case, alone=True).fault:
                self.signature = signature(case, fault)
                return self._finding(case, fault, repeats=True)
        return self._finding(*self.original, repeats=False)

    def fault_of(self, case: Case) -> Fault | None:
        """The case's fault, if it is of the kind under investigation."""
        effect = self.signature[0]
        if effect != "unchecked" and _refused_steps(case) > self.refused_steps:
            return None
        outcome = self.checker.worker.run(case, alone=effect == "memory", patient=False)
        if effect in ("memory", "abort", "hang", "exception") and outcome.incident is None:
            return None
        fault = self.checker.judge(case, outcome).fault
        if fault is None:
            return None
        found = signature(case, fault)
        if effect == "unchecked" != found[0] and fault.kind is self.shrinker.fault.kind and not self.concluding:
            self.signature, self.refused_steps = found, _refused_steps(case)  # The case need not be invalid after all.
        return fault if found == self.signature else None

    def _needs(self, case: Case, fault: Fault) -> list[str]:
        experiments = {}
        if any(map(edits.can_expose, case.subgraph.values.values())):
            experiments["fusion"] = edits.exposed(case)
        if case.steps:
            experiments["history"] = edits.step_alone(case, len(case.steps) - 1 if fault.step is None else fault.step)
        if case.threads > 1:
            experiments["threads"] = replace(case, threads=1)
        return [need for need, without in experiments.items() if not self.fault_of(without)]

    def _cause(self, case: Case, fault: Fault, needs: list[str]) -> Cause:
        apparent = apparent_cause(case, fault)
        if apparent.effect == "abort" and apparent.symptom:
            return Cause(effect="abort", symptom=apparent.symptom)  # The assertion says it all.
        if MANY_NODES in apparent.conditions:  # What will not shrink below that is about length, not operators.
            return Cause(effect=apparent.effect, conditions=(MANY_NODES,), symptom=apparent.symptom)
        if len(case.subgraph.nodes) > 1 and not live_nodes(case.subgraph):  # No operator ever runs.
            return Cause(effect=apparent.effect, conditions=("dead node",), symptom=apparent.symptom)
        rule = broken_rule(case, fault.step) if apparent.effect == "unchecked" else None
        if rule and not rule.message.startswith("node "):  # It is about a value.
            return Cause(effect=apparent.effect, symptom=apparent.symptom)
        ops = tuple(sorted(self._operator_pattern(case, index) for index in range(len(case.subgraph.nodes))))
        if apparent.effect == "unchecked":
            return Cause(effect="unchecked", ops=ops, symptom=apparent.symptom)
        conditions = tuple(sorted({*apparent.conditions, *needs}))
        return msgspec.structs.replace(apparent, ops=ops, datatypes=self._datatypes(case), conditions=conditions)

    def _operator_pattern(self, case: Case, index: int) -> str:
        op = case.subgraph.nodes[index].op
        if self.signature[0] == "unchecked" and OPS[op].family in ("unary", "binary") and op != "convert":
            return any_of_family(op)  # They share their validation.
        if op in _TWINS and self.fault_of(edits.with_operator(case, index, _TWINS[op])):
            op = _TWINS[op]
        stand_ins = [other for other in _STAND_INS.get(OPS[op].family, ()) if other != op]
        same = all(self.fault_of(edits.with_operator(case, index, other)) for other in stand_ins[:2])
        return any_of_family(op) if same and (stand_ins or op == "copy") else op

    def _datatypes(self, case: Case) -> tuple[str, ...]:
        datatypes = {value.datatype for value in case.subgraph.values.values()}
        only_fp32 = Datatype.fp32 in datatypes and datatypes <= {Datatype.fp32, Datatype.int32}
        if self.fault_of(edits.as_floats(case, Datatype.fp16 if only_fp32 else Datatype.fp32)):
            return ()
        either_sign = not datatypes.isdisjoint(QUANTIZED) and self.fault_of(edits.with_other_signedness(case))
        return tuple(sorted({"quantized" if either_sign and t in QUANTIZED else str(t) for t in datatypes}))

    def _finding(self, case: Case, fault: Fault, *, repeats: bool) -> Finding:
        backend, identity = self.checker.backend, self.checker.worker.identity
        needs = self._needs(case, fault) if repeats else []
        cause = self._cause(case, fault, needs) if repeats else apparent_cause(case, fault)
        digest = hashlib.sha256(msgspec.json.encode((backend.name, identity["variant"], cause))).hexdigest()
        name = f"{'-'.join(case.ops[:2])}-{fault.kind}-{digest[:8]}"
        program = program_for(self.checker.worker, case, fault)
        return Finding(
            backend=backend.name,
            variant=identity["variant"],
            id=name,
            kind=fault.kind,
            ops=case.ops,
            summary=fault.summary,
            cause=cause,
            case=f"findings/{name}.json",
            case_text=case_text(replace(edits.clone(case), note=fault.summary)),
            program=program and f"findings/{name}.c",
            program_text=program,
            replay_options=replay_options(backend),
            step=fault.step,
            output=_bad_output(fault),
            needs=needs,
            repeats=repeats,
        )


def replay_options(backend: Backend) -> str:
    options = {"backend": backend.name, "library": backend.library, "launcher": backend.launcher, "isa": backend.isa}
    return shlex.join(word for key, given in options.items() if given for word in (f"--{key}", given))


def _refused_steps(case: Case) -> int:
    """How many steps we refuse. An invalid graph counts for more than all of them."""
    if broken_rule(case, None):
        return len(case.steps) + 1000
    return sum(broken_rule(case, step) is not None for step in range(len(case.steps)))


def program_for(worker: Worker, case: Case, fault: Fault) -> str | None:
    """A C program that shows the fault, if the backend is XNNPACK and the fault is the library's."""
    if worker.backend.name != "xnnpack" or fault.kind is FaultKind.exception:
        return None
    seen_on = f"{worker.identity['file']} (SHA-256 {worker.identity['sha256'][:16]}), on {cpu_name()}"
    threads = worker.backend.threads or case.threads
    return c_program(replace(case, threads=threads), fault, worker.call(dialect_of, worker.backend.library), seen_on)


def _bad_output(fault: Fault) -> BadOutput | None:
    if fault.kind is not FaultKind.wrong_result or fault.element is None or fault.wrong is None:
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
