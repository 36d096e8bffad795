"""What the specification expects of a case, and the verdict on what a backend did with it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core import Array, Refusal, Shape, Status, Value
from ..golden import GoldenRuntime
from ..graph import Case, infer_shapes, validate
from ..runtime import FaultKind, Incident, Outcome, StepOutcome, execute
from .comparison import compare
from .propagation import Propagation
from .storage import Contents
from .verdicts import BadElement, Fault, Judgement, Verdict

#: Statuses that cannot mean "I lack this", when a valid case is run in order.
_NEVER_AN_EXCUSE = (Status.uninitialized, Status.invalid_state, Status.reallocation_required, Status.out_of_memory)
#: Up to this many elements in all, a case is too small to run out of memory.
_SMALL_CASE = 2**24


def expect(case: Case, *, foreign: bool) -> "Expectation":
    """`foreign` backends are held only to the rules that every XNNPACK must keep; ours, to all."""
    return Expectation(case, foreign=foreign)


def judge(case: Case, outcome: Outcome, *, foreign: bool) -> Judgement:
    return expect(case, foreign=foreign).judge(outcome)


class Expectation:
    """Can judge any number of outcomes. Each step's intervals are worked out once, when first needed."""

    def __init__(self, case: Case, *, foreign: bool) -> None:
        self.case, self.foreign = case, foreign
        #: Our refusal of the graph, if it is invalid.
        self.refusal: Refusal | None = None
        #: For each step of a valid graph, the shapes of its values or our refusal.
        self.plans: list[dict[Value, Shape] | Refusal] = []
        self._outputs: list[dict[str, Contents]] = []
        try:
            validate(case.subgraph)
        except Refusal as refusal:
            self.refusal = refusal
            return
        self.propagation = Propagation(case, foreign=foreign)
        for step in case.steps:
            try:
                self.plans.append(infer_shapes(case.subgraph, step.shapes))
            except Refusal as refusal:
                self.plans.append(refusal)

    def outputs(self, step: int) -> dict[str, Contents]:
        """What each output of a valid step may hold."""
        for index in range(len(self._outputs), step + 1):
            refused = isinstance(self.plans[index], Refusal)
            self._outputs.append({} if refused else self.propagation.run(self.case.steps[index]))
        return self._outputs[step]

    @cached_property
    def golden(self) -> Outcome:
        """What the golden runtime does with the case. Errors are measured from it, but verdicts do not depend on it."""
        return execute(self.case, GoldenRuntime)

    def judge(self, outcome: Outcome) -> Judgement:
        return _Hearing(self, outcome).judgement()


@dataclass
class _Hearing:
    """Goes through one outcome, and stops at its first fault."""

    expectation: Expectation
    outcome: Outcome
    ran: int = 0
    rightly_refused: int = 0
    elements: int = 0
    unconstrained: int = 0
    worst_error: float = 0.0
    #: Why the backend's first refusal of something valid was not a fault, and its step.
    lacking: tuple[str, int | None] | None = None
    #: Whether its persistent values can still be expected to be ours.
    in_step: bool = True
    doubts: list[str] = field(default_factory=list)

    def judgement(self) -> Judgement:
        fault = self.first_fault()
        verdict, reason, step = Verdict.INCONCLUSIVE, "", None
        if fault:
            verdict = Verdict.FAIL
        elif self.lacking:
            verdict, (reason, step) = Verdict.UNSUPPORTED, self.lacking
        elif 2 * self.unconstrained > self.elements:
            reason = "the bounds leave most of the output elements free"
        elif self.ran or self.rightly_refused:
            verdict = Verdict.PASS if self.ran else Verdict.REFUSED
        else:
            reason = self.doubts[0] if self.doubts else "there is no result to judge"
        return Judgement(verdict, fault, reason, step, self.worst_error, self.elements, self.unconstrained)

    def first_fault(self) -> Fault | None:
        outcome, refusal = self.outcome, self.expectation.refusal
        if outcome.incident:
            return self.incident(outcome.incident)
        if refusal:
            return self.invalid_graph(refusal)
        if outcome.status:
            plans = self.expectation.plans
            if self.expectation.foreign and plans and all(isinstance(plan, Refusal) for plan in plans):
                self.rightly_refused += 1  # It may refuse at build what we refuse at each step.
                return None
            return self.refused_valid(None, outcome.status, outcome.message)
        return next(filter(None, map(self.step, range(len(outcome.steps)), outcome.steps)), None)

    def incident(self, incident: Incident) -> Fault:
        step, expectation = incident.step, self.expectation
        when = f"in {incident.call}" if step is None else f"in {incident.call}, at step {step}"
        plan = expectation.refusal or (None if step is None else expectation.plans[step])
        instead = f" instead of refusing: {plan.message}" if isinstance(plan, Refusal) else ""
        return Fault(
            incident.kind, f"The backend {incident.detail.rstrip('.')} ({when}){instead}.", step, incident=incident
        )

    def invalid_graph(self, refusal: Refusal) -> Fault | None:
        status, steps = self.outcome.status, self.outcome.steps
        if status is None:
            if not any(step.outputs is not None or step.status for step in steps):
                return None
            if self.expectation.foreign and all(step.outputs is None for step in steps):
                status = next(step.status for step in steps if step.status)
        return self.invalid(None, refusal, status)

    def invalid(self, step: int | None, refusal: Refusal, status: Status | None) -> Fault | None:
        foreign, subject = self.expectation.foreign, _subject(step, "invalid")
        if status is None and foreign and refusal.lenient:
            self.doubts.append(f"the result is unspecified, since {refusal.message}")
            self.in_step = False
        elif status is None:
            return Fault(FaultKind.accepts_invalid, f"The backend accepts {subject}: {refusal.message}.", step)
        elif foreign or status is refusal.status:
            self.rightly_refused += 1
        else:
            summary = f"The backend refuses {subject} with {status}, not {refusal.status}: {refusal.message}."
            return Fault(FaultKind.wrong_status, summary, step, status=status)
        return None

    def refused_valid(self, step: int | None, status: Status, message: str) -> Fault | None:
        said = f"{status} ({message})" if message else str(status)
        excused = status not in _NEVER_AN_EXCUSE or (status is Status.out_of_memory and self.is_large())
        if self.expectation.foreign and excused:
            self.lacking = self.lacking or (said, step)
            self.in_step = False
            return None
        summary = f"The backend refuses {_subject(step, 'valid')} with {said}."
        return Fault(FaultKind.wrong_status, summary, step, status=status)

    def is_large(self) -> bool:
        plans = [plan for plan in self.expectation.plans if not isinstance(plan, Refusal)]
        return any(sum(map(math.prod, plan.values())) > _SMALL_CASE for plan in plans)

    def step(self, index: int, result: StepOutcome) -> Fault | None:
        plan, propagation = self.expectation.plans[index], self.expectation.propagation
        if result.outputs is None and result.status is None:
            return None
        if propagation.has_open_shapes(None if isinstance(plan, Refusal) else plan):
            self.doubts.append("XNNPACK ignores transpose_a, and takes a global pooling's axes from the declared rank")
            self.in_step = False
            return None
        if isinstance(plan, Refusal):
            return self.invalid(index, plan, result.status)
        if result.status:
            return self.refused_valid(index, result.status, result.message)
        if propagation.has_state and not self.in_step:
            return None
        self.ran += 1
        return next(filter(None, (self.output(index, *item) for item in (result.outputs or {}).items())), None)

    def output(self, step: int, name: str, array: Array) -> Fault | None:
        allowed, case = self.expectation.outputs(step)[name], self.expectation.case
        place = f"In step {step}, {name!r}" if len(case.steps) > 1 else f"The output {name!r}"
        if array.shape != allowed.stored.shape:
            summary = f"{place} has the shape {list(array.shape)}, not {list(allowed.stored.shape)}."
            return Fault(FaultKind.wrong_shape, summary, step, name)
        golden = next((result.outputs or {} for result in self.expectation.golden.steps[step:]), {}).get(name, array)
        wrong, unconstrained, worst_error = compare(array, golden, allowed, case.subgraph.values[name].datatype)
        self.elements += array.size
        self.unconstrained += unconstrained
        self.worst_error = max(self.worst_error, worst_error)
        if not wrong.any():
            return None
        index = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
        numbers = (array, golden, allowed.stored.low, allowed.stored.high)
        element = BadElement(index, *(float(np.asarray(source)[index]) for source in numbers))
        summary = (
            f"{place} has {element.got:.10g} at {list(index)} where {element.expected:.10g} is right; "
            f"{np.count_nonzero(wrong)} of {wrong.size} elements are out of bounds."
        )
        return Fault(FaultKind.wrong_result, summary, step, name, element, wrong)


def _subject(step: int | None, validity: str) -> str:
    return f"this {validity} graph" if step is None else f"the {validity} step {step}"
