"""Going through what a backend did with a case, step by step and output by output."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from ..core import Array, Datatype, Refusal, Rule, Status
from ..graph import Case, Step
from ..graph.timetable import may_find_cache_closed
from ..runtime import Exemption, FaultKind, Incident, Outcome, StepOutcome
from .bias import FEWEST_MISSES, find_bias, is_testable, sample_of
from .comparison import error_sizes, largest_difference, looseness, wrong_elements
from .deviations import Deviation, find_deviations, sum_deviations
from .expectation import Expectation
from .storage import Computation, Contents
from .verdicts import BadElement, Fault, Judgement, Verdict

#: Statuses that cannot mean "I lack this", when a valid case is run in order.
_NEVER_AN_EXCUSE = (Status.uninitialized, Status.invalid_state, Status.reallocation_required, Status.out_of_memory)
#: Up to this many elements in all, a case is too small to run out of memory.
_SMALL_CASE = 2**24
#: Errors within this factor of each other are equally grave.
_SIMILAR_ERROR = 10


class Depth(IntEnum):
    """How far a review looks. Shrinking seeks one kind of fault, and saves most of its time by looking no further."""

    #: Incidents, statuses and shapes.
    SHAPES = auto()
    #: Also each element against its bounds.
    BOUNDS = auto()
    #: Also rounding bias, and the figures that reports give about right elements.
    EVERYTHING = auto()


class _Rounded(NamedTuple):
    step: int
    array: Array
    origin: Computation
    #: How many elements differ from golden's.
    differences: int


class Review:
    """Collects the faults of one outcome, and counts what was looked at."""

    def __init__(self, expectation: Expectation, outcome: Outcome, depth: Depth) -> None:
        self.expectation, self.outcome, self.profile = expectation, outcome, expectation.profile
        self.depth = depth
        self.steps_judged = self.elements = self.unconstrained = 0
        self.worst_error = self.largest_difference = 0.0
        #: Our refusals that the backend agreed with.
        self.agreed: list[Refusal] = []
        #: The backend's first refusal of something valid that was not a fault, and its step.
        self.lacking: tuple[str, int | None] | None = None
        #: Whether its persistent values can still be expected to be ours.
        self.state_agrees = True
        #: Why parts of the outcome could not be judged.
        self.doubts: list[str] = []
        self.deviations: list[Deviation] = []
        #: By output, the results that are within bounds and may yet be biased.
        self.rounded: dict[str, list[_Rounded]] = {}

    @np.errstate(all="ignore")
    def judgement(self) -> Judgement:
        case, fault = self.expectation.case, _gravest(list(self.faults()))
        if not fault and (late := self.outcome.incident) and late.follows_whole_run:  # A leak hides no wrong result.
            fault = next(self.incident(late), None)
        if fault and Exemption.private_packing in self.profile.exemptions and "pack_lh" in case.ops:
            return Judgement(
                Verdict.INCONCLUSIVE, reason=f"pack_lh is not public, so this is no fault: {fault.summary}"
            )
        refusals = [plan for plan in (self.expectation.refusal, *self.expectation.plans) if isinstance(plan, Refusal)]
        limit = next((refusal for refusal in refusals if refusal.rule is Rule.limit), None)
        verdict, reason, step = Verdict.INCONCLUSIVE, "", None
        if fault:
            verdict = Verdict.FAIL
            if broken := self.refusal_at(fault.step):
                fault = replace(fault, rule=broken.rule, node=broken.node)
        elif limit:
            reason = limit.message
        elif self.lacking:
            verdict, (reason, step) = Verdict.UNSUPPORTED, self.lacking
        elif 2 * self.unconstrained > self.elements:
            reason = "the bounds leave most of the output elements free"
        elif self.steps_judged and not case.subgraph.outputs:
            reason = "the subgraph has no output"
        elif self.steps_judged:
            verdict = Verdict.PASS
        elif self.agreed and self.outcome.was_never_asked:
            verdict, reason = Verdict.UNSUPPORTED, f"{self.outcome.status} ({self.outcome.message})"
        elif self.agreed:
            verdict, reason = Verdict.REFUSED, self.agreed[0].message
        else:
            reason = self.doubts[0] if self.doubts else "there is no result to judge"
        return Judgement(
            verdict=verdict,
            fault=fault,
            reason=reason,
            refused_step=step,
            worst_error=self.worst_error,
            elements=self.elements,
            unconstrained=self.unconstrained,
            largest_difference=self.largest_difference,
            past_limit=bool(limit),
            deviations=sum_deviations(self.deviations),
        )

    def refusal_at(self, step: int | None) -> Refusal | None:
        """Our refusal of the graph, or else of this step."""
        plan = self.expectation.refusal or (None if step is None else self.expectation.plans[step])
        return plan if isinstance(plan, Refusal) else None

    def faults(self) -> Iterator[Fault]:
        outcome, refusal = self.outcome, self.expectation.refusal
        if outcome.incident and not outcome.incident.follows_whole_run:
            yield from self.incident(outcome.incident)
        elif refusal:
            yield from self.invalid_graph(refusal)
        elif outcome.status:
            yield from self.refused_graph(outcome.status)
        else:
            for index, result in enumerate(outcome.steps):
                yield from self.step(index, result)
            for name, results in self.rounded.items():
                yield from self.bias(name, results)

    def incident(self, incident: Incident) -> Iterator[Fault]:
        refusal = self.refusal_at(incident.step)
        if refusal and refusal.rule is Rule.limit:  # The worker's time and memory are set for smaller cases.
            return
        if incident.call == "create" and not refusal and self.has_untried_ranks():
            self.doubts.append("the backend keeps the declared ranks, and no step shows that those are valid")
            return
        yield fault_of_incident(incident, f" instead of refusing: {refusal.message}" if refusal else "")

    def has_untried_ranks(self) -> bool:
        case = self.expectation.case
        if self.profile.changes_ranks or not case.steps:
            return False
        return all(changes_a_rank(case, step) for step in case.steps)

    def invalid_graph(self, refusal: Refusal) -> Iterator[Fault]:
        status, taken = self.outcome.status, zip(self.expectation.case.steps, self.outcome.steps, strict=False)
        steps = [result for step, result in taken if step.runtime == self.expectation.refused_runtime]
        if status is None:
            if not any(step.outputs is not None or step.status for step in steps):
                return
            if not self.profile.complete and all(step.outputs is None for step in steps):
                status = next(step.status for step in steps if step.status)
        yield from self.invalid(None, refusal, status)

    def refused_graph(self, status: Status) -> Iterator[Fault]:
        plans = self.expectation.plans
        refusals = [plan for plan in plans if isinstance(plan, Refusal)]
        if not self.profile.complete and refusals and len(refusals) == len(plans):
            self.agreed += refusals  # It may refuse at build what we refuse at each step.
        else:
            yield from self.refused_valid(None, status, self.outcome.message)

    def invalid(self, step: int | None, refusal: Refusal, status: Status | None) -> Iterator[Fault]:
        """Judges an invalid graph or step. `status` is the backend's refusal, or None if it accepted."""
        subject = _subject(step, "invalid")
        lenient = refusal.lenient or refusal.rule in self.profile.waived_rules
        may_accept = refusal.rule is Rule.limit or (lenient and not self.profile.checks_every_rule)
        if status is None:
            self.state_agrees = False
            if may_accept:
                self.doubts.append(f"the result is unspecified, since {refusal.message}")
            else:
                yield Fault(FaultKind.accepts_invalid, f"The backend accepts {subject}: {refusal.message}.", step)
        elif status is refusal.status or not self.profile.complete:
            self.agreed.append(refusal)
        else:
            summary = f"The backend refuses {subject} with {status}, not {refusal.status}: {refusal.message}."
            yield Fault(FaultKind.wrong_status, summary, step, status=status)

    def refused_valid(self, step: int | None, status: Status, message: str) -> Iterator[Fault]:
        self.state_agrees = False
        said = f"{status} ({message})" if message else str(status)
        excused = status not in _NEVER_AN_EXCUSE or (status is Status.out_of_memory and self.is_large())
        if excused and not self.profile.complete:
            self.lacking = self.lacking or (said, step)
        else:
            summary = f"The backend refuses {_subject(step, 'valid')} with {said}."
            yield Fault(FaultKind.wrong_status, summary, step, status=status)

    def is_large(self) -> bool:
        plans = [plan for plan in self.expectation.plans if not isinstance(plan, Refusal)]
        return any(sum(map(math.prod, plan.values())) > _SMALL_CASE for plan in plans)

    def step(self, index: int, result: StepOutcome) -> Iterator[Fault]:
        if result.outputs is None and result.status is None:
            return
        case = self.expectation.case
        runtime = case.steps[index].runtime
        transposes_a = any("transpose_a" in node.flags for node in case.subgraph.nodes)
        if transposes_a and Exemption.ignores_transpose_a in self.profile.exemptions:
            self.doubts.append("the backend may ignore transpose_a, which XNNPACK's header does not list as supported")
        elif refusal := self.refusal_at(index):
            yield from self.invalid(index, refusal, result.status)
        elif result.status and not self.profile.complete and may_find_cache_closed(case, runtime):
            self.doubts.append("a runtime that needs a finalized weights cache to take its weights may be refused")
        elif result.status:
            yield from self.refused_valid(index, result.status, result.message)
        elif self.state_agrees or not self.expectation.propagations[runtime].has_state:
            self.steps_judged += 1
            for name, array in (result.outputs or {}).items():
                yield from self.output(index, name, array)

    def output(self, step: int, name: str, array: Array) -> Iterator[Fault]:
        case, plan = self.expectation.case, self.expectation.plans[step]
        assert not isinstance(plan, Refusal)
        value = case.subgraph.values[name]
        datatype, shape = value.datatype, plan[value]
        place = f"In step {step}, {name!r}" if len(case.steps) > 1 else f"The output {name!r}"
        if array.shape != shape:
            summary = f"{place} has the shape {list(array.shape)}, not {list(shape)}."
            yield Fault(FaultKind.wrong_shape, summary, step, name, shapes=(array.shape, shape))
            return
        if self.depth is Depth.SHAPES:
            return
        self.elements += array.size
        allowed = self.expectation.outputs(step)[name]
        wrong = wrong_elements(array, allowed, datatype)
        if not wrong.any() and (allowed.stored.exact or self.depth is Depth.BOUNDS):
            return
        golden = self.expectation.golden_outputs(step)[name]
        if self.depth is Depth.EVERYTHING:
            self.measure(array, golden, allowed, wrong, datatype)
        if not wrong.any():
            if allowed.origin and is_testable(allowed.origin):
                rounded = _Rounded(step, array, allowed.origin, int(np.count_nonzero(array != golden)))
                self.rounded.setdefault(name, []).append(rounded)
            return
        sources = (array, golden, allowed.stored.low, allowed.stored.high)
        got, right, low, high = (np.asarray(source)[wrong].astype(np.float64) for source in sources)
        errors = error_sizes(got, right, low, high, datatype)
        worst = errors.argmax()
        index = tuple(map(int, np.unravel_index(np.flatnonzero(wrong)[worst], wrong.shape)))
        element = BadElement(index, *(float(numbers[worst]) for numbers in (got, right, low, high)))
        summary = (
            f"{place} has {element.got:.10g} at {list(index)} where {element.expected:.10g} is right; "
            f"{len(errors)} of {wrong.size} elements are out of bounds."
        )
        yield Fault(FaultKind.wrong_result, summary, step, name, element, wrong, error=float(errors[worst]))

    def measure(self, array: Array, golden: Array, allowed: Contents, wrong: Array, datatype: Datatype) -> None:
        unconstrained, worst_error = looseness(array, golden, allowed.stored, wrong, datatype)
        self.unconstrained += unconstrained
        self.worst_error = max(self.worst_error, worst_error)
        self.largest_difference = max(self.largest_difference, largest_difference(array, golden))
        if unconstrained:
            self.deviations += find_deviations(array, golden, allowed)

    def bias(self, name: str, results: Sequence[_Rounded]) -> Iterator[Fault]:
        if sum(result.differences for result in results) < FEWEST_MISSES:
            return
        subgraph = self.expectation.case.subgraph
        sample = sample_of([(result.array, result.origin) for result in results])
        bias = find_bias(sample, len(subgraph.outputs))
        if bias is None:
            return
        first = int(bias.missed.argmax())
        starts = np.cumsum([0, *(result.array.size for result in results)])
        place = int(np.searchsorted(starts, first, side="right")) - 1
        step, shape = results[place].step, results[place].array.shape
        wrong = bias.missed[starts[place] : starts[place + 1]].reshape(shape)
        got, nearest = sample.got[first], sample.nearest[first]
        index = tuple(map(int, np.unravel_index(wrong.argmax(), shape)))
        element = BadElement(index, float(got), float(nearest), float(nearest), float(nearest))
        summary = (
            f"The output {name!r} is rounded {bias.direction}, not to nearest: {bias.misses} of {bias.trials} "
            f"distinct results miss that way, such as {got:.10g} for {sample.true[first]:.10g}."
        )
        error = float(error_sizes(got, nearest, nearest, nearest, subgraph.values[name].datatype))
        yield Fault(FaultKind.biased, summary, step, name, element, wrong, error=error)


def fault_of_incident(incident: Incident, remark: str = "") -> Fault:
    when = f"in {incident.call}" if incident.step is None else f"in {incident.call}, at step {incident.step}"
    summary = f"The backend {incident.detail.rstrip('.')} ({when}){remark}."
    return Fault(incident.kind, summary, incident.step, incident=incident)


def changes_a_rank(case: Case, step: Step) -> bool:
    return any(len(shape) != len(case.subgraph.values[name].shape or ()) for name, shape in step.shapes.items())


def _gravest(faults: Sequence[Fault]) -> Fault | None:
    """Picks a wrong shape or status, or else the earliest of the largest errors. No slight one hides a gross one."""
    for fault in faults:
        if fault.element is None:
            return fault
    largest = max((fault.error for fault in faults), default=0.0)
    return next((fault for fault in faults if fault.error * _SIMILAR_ERROR >= largest), None)


def _subject(step: int | None, validity: str) -> str:
    return f"this {validity} graph" if step is None else f"the {validity} step {step}"
