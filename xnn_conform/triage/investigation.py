"""From a failing case to a finding: shrink it, confirm it, and describe it."""

import hashlib
import shlex
from dataclasses import replace

import msgspec
import numpy as np

from ..backends import Backend
from ..graph import Case, case_text
from ..isolation.programs import program_for
from ..judge import Fault
from ..runtime import FaultKind
from ..shrinking import Shrinker, edits
from .causes import WRONG_SHAPE, Cause, apparent_cause, broken_rule, is_assertion, signature
from .checking import Checker
from .experiments import Experiments
from .findings import BadOutput, Finding

SHRINK_SECONDS = 10.0
_MOST_WRONG_POSITIONS = 4096


def investigate(checker: Checker, case: Case, fault: Fault, seconds: float = SHRINK_SECONDS) -> Finding:
    return Investigation(checker, case, fault).conclude(seconds)


class Investigation:
    def __init__(self, checker: Checker, case: Case, fault: Fault) -> None:
        self.checker = checker
        #: Whether each candidate gets a new process. That is several times slower, so it waits until it is needed.
        self.careful = False
        self.concluding = False
        self._start_from(case, fault)

    def _start_from(self, case: Case, fault: Fault) -> None:
        self.original = case, fault
        self.signature = signature(case, fault)
        self.refused_steps = _refused_steps(case)
        self.shrinker = Shrinker(case, fault, self.fault_of)
        self._leave_out_refused_steps()

    def _leave_out_refused_steps(self) -> None:
        """Else shrinking might keep just those, and a valid graph's fault would be filed with an invalid step."""
        case = self.shrinker.case
        valid = replace(case, steps=[step for index, step in enumerate(case.steps) if not broken_rule(case, index)])
        if 0 < len(valid.steps) < len(case.steps) and (fault := self.fault_of(valid)):
            self.shrinker, self.refused_steps = Shrinker(valid, fault, self.fault_of), 0

    def outline(self, seconds: float) -> Cause:
        """A rough cause, from the case without its needless steps and nodes."""
        if is_assertion(*self.signature):
            return apparent_cause(*self.original)
        self.shrinker.outline(seconds)
        if self._turn_to_earlier_wrong_shape():
            self.shrinker.outline(seconds)
        return apparent_cause(self.shrinker.case, self.shrinker.fault)

    def conclude(self, seconds: float) -> Finding:
        self.shrinker.finish(seconds)
        if self._turn_to_earlier_wrong_shape():
            self.shrinker.finish(seconds)
        self.careful = True
        if not self.fault_of(self.shrinker.case):  # It failed only after other candidates had left their marks.
            self._start_from(*self.original)
            self.shrinker.finish(seconds)
        self.concluding = True
        # Shrinking is impatient. What is reported must fail as `replay` will run it.
        for case in (self.shrinker.case, self.original[0], self.original[0]):
            if fault := self.checker.check(case, alone=True).fault:
                self.signature = signature(case, fault)
                return self._finding(case, fault, repeats=True)
        return self._finding(*self.original, repeats=False)

    def _turn_to_earlier_wrong_shape(self) -> bool:
        """A wrong shape makes the next node refuse, crash or go wrong in any number of ways, all with one cause."""
        case = self.shrinker.case
        count = len(case.subgraph.nodes)
        if count == 1 or self.signature[0] == "unchecked" or self.signature == WRONG_SHAPE:
            return False
        shorter = edits.with_nodes(case, range(count - 1))
        fault = shorter and self.checker.judge(shorter, self.checker.worker.run(shorter, patient=False)).fault
        if not shorter or not fault or signature(shorter, fault) != WRONG_SHAPE:
            return False
        self._start_from(shorter, fault)
        return True

    def fault_of(self, case: Case) -> Fault | None:
        """The case's fault, if it is of the kind under investigation."""
        effect = self.signature[0]
        if effect != "unchecked" and _refused_steps(case) > self.refused_steps:
            return None
        outcome = self.checker.worker.run(case, alone=self.careful or effect == "memory", patient=False)
        if effect in ("memory", "abort", "hang", "exception") and outcome.incident is None:
            return None
        fault = self.checker.judge(case, outcome).fault
        if fault is None:
            return None
        found = signature(case, fault)
        if effect == "unchecked" != found[0] and fault.kind is self.shrinker.fault.kind and not self.concluding:
            self.signature, self.refused_steps = found, _refused_steps(case)  # The case need not be invalid after all.
        return fault if found == self.signature else None

    def _finding(self, case: Case, fault: Fault, *, repeats: bool) -> Finding:
        backend, identity = self.checker.backend, self.checker.worker.identity
        experiments = Experiments(case, fault, self.fault_of)
        needs = experiments.needs() if repeats else []
        cause = experiments.cause(needs) if repeats else apparent_cause(case, fault)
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
    return shlex.join(backend.options())


def _refused_steps(case: Case) -> int:
    """How many steps we refuse. An invalid graph counts for more than all of them."""
    if broken_rule(case, None):
        return len(case.steps) + 1000
    return sum(broken_rule(case, step) is not None for step in range(len(case.steps)))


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
