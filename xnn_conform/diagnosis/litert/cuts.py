"""Running operators that are cut out of a TFLite file in LiteRT, and judging what they give by golden's bounds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...core import Array
from ...findings import Effect, symptom_of
from ...graph import Case, Step
from ...graph.entry_points import TfliteSpelling
from ...importers import ImportFailure
from ...importers.builder import ModelBuilder
from ...importers.tflite.cutting import Cut, OperatorGraph, tensor_name
from ...importers.tflite.translation import translate
from ...isolation.limits import Limits
from ...isolation.python_worker import PythonWorker
from ...judge import Fault, Judgement, Verdict
from ...judge.review import fault_of_incident
from ...litert.files import Loading, run_cut
from ...litert.script import script_of
from ...runtime import FaultKind, Outcome, StepOutcome
from ...triage.tester import Tester
from ..nodes import judge_in_pieces
from ..records import Culprit, Place, Stage

#: For each step, the arrays of some tensors, by the names that they have in a cut.
Tensors = Sequence[Mapping[str, Array]]

#: A run may take this much, and more for each byte of its file and each element that the model computes.
_LEAST, _MORE = Limits(20.0, 2**32), Limits(1e-6, 64)


@dataclass(frozen=True)
class CutRun:
    cut: Cut
    loading: Loading
    inputs: Tensors
    outcome: Outcome

    @property
    def outputs(self) -> list[dict[str, Array]]:
        """Those of the steps that came to an end."""
        return [step.outputs for step in self.outcome.steps if step.outputs is not None]

    @property
    def is_complete(self) -> bool:
        return len(self.outputs) == len(self.inputs)

    @property
    def content(self) -> bytes:
        return _content(self.cut, self.inputs[0])

    def differs_from(self, tensors: Tensors) -> bool:
        """Says whether it broke off, or gave other bits for any tensor that both have."""
        return not self.is_complete or not all(map(are_same, self.outputs, tensors))


def are_same(one: Mapping[str, Array], other: Mapping[str, Array]) -> bool:
    pairs = ((one[name], other[name]) for name in one.keys() & other.keys())
    return all(first.shape == second.shape and first.tobytes() == second.tobytes() for first, second in pairs)


def breakdown(outcome: Outcome) -> Fault | None:
    """Gives the fault of a run that was refused, or that did not survive."""
    if outcome.incident:
        return fault_of_incident(outcome.incident)
    if outcome.status:
        return Fault(FaultKind.wrong_status, f"LiteRT does not load it: {outcome.message}", status=outcome.status)
    for number, step in enumerate(outcome.steps):
        if step.status:
            summary = f"LiteRT refuses invoke {number + 1}: {step.message}"
            return Fault(FaultKind.wrong_status, summary, number, status=step.status)
    return None


class CutTester:
    """Gives the verdicts on cuts. A fault counts only if LiteRT's own kernels do not have it too."""

    def __init__(self, tester: Tester, graph: OperatorGraph, loading: Loading) -> None:
        self._tester, self._graph, self.loading = tester, graph, loading
        size = len(graph.file.content) + graph.elements(graph.writers)
        self._limits = Limits(_LEAST.seconds + size * _MORE.seconds, _LEAST.memory + size * _MORE.memory)

    def attempt(self, function: Callable[..., Outcome]) -> Outcome:
        assert isinstance(self._tester.worker, PythonWorker)
        return self._tester.worker.attempt(function, self._limits, self.loading.threads)

    def run(self, cut: Cut, tensors: Tensors, loading: Loading | None = None) -> CutRun:
        """Runs a cut on its inputs among `tensors`."""
        loading, inputs = loading or self.loading, inputs_of(cut, tensors)
        if not cut.outputs:  # Nothing could be seen of it.
            return CutRun(cut, loading, inputs, Outcome(steps=[StepOutcome({}) for _ in inputs]))
        return CutRun(cut, loading, inputs, self.attempt(partial(run_cut, _content(cut, inputs[0]), loading, inputs)))

    def judge(self, run: CutRun, place: Place | None = None) -> list[Judgement]:
        """Judges each distinct step, up to the first fault. A `place` is told what XNNPACK computes there."""
        if fault := breakdown(run.outcome):
            return [self._unless_shared(run, Judgement(Verdict.FAIL, fault))]
        judgements: list[Judgement] = []
        for steps in self._stretches(run):
            try:
                case = self.case_of(run, steps)
            except ImportFailure as failure:
                return [self._without_bounds(run, f"golden cannot compute it: {failure.problems[0]}")]
            if place and not place.cell:
                place.describe(max(case.subgraph.nodes[::-1], key=lambda node: len(node.inputs)))
            outcome = Outcome(steps=[StepOutcome(run.outputs[step]) for step in steps])
            judgement, _ = judge_in_pieces(self._tester, case, outcome)
            if fault := judgement.fault:
                fault = replace(fault, step=steps[fault.step or 0])
                return [*judgements, self._unless_shared(run, replace(judgement, fault=fault))]
            judgements.append(judgement)
        return judgements

    def verdict(self, run: CutRun) -> Judgement:
        return self.judge(run)[-1]

    def case_of(self, run: CutRun, steps: Sequence[int], *, as_delegate: bool = True) -> Case:
        """Translates a cut, with the inputs of these steps. Raises ImportFailure."""
        cut, arrays = run.cut, [run.inputs[step] for step in steps]
        inputs, outputs = ({tensor_name(index): index for index in side} for side in (cut.inputs, cut.outputs))
        shapes = [{name: array.shape for name, array in one.items()} for one in arrays]
        b = ModelBuilder(outputs, arrays[0], open_sizes=any(one != shapes[0] for one in shapes))
        translate(cut, inputs, outputs, b, shapes[0], delegated=cut.numbers if as_delegate else None)
        if not b.problems:
            b.finish()
        if not all(are_same({name: arrays[0][name] for name in b.pinned}, one) for one in arrays):
            b.problems.append("a parameter changes from one invoke to the next")
        if b.problems:
            raise ImportFailure(b.problems)
        taken = [
            Step({name: np.asarray(feed.evaluate(one, {}), order="C") for name, feed in b.feeds.items()})
            for one in arrays
        ]
        flags = run.loading.flags | self._graph.flags(cut.numbers) | self._fp16_hint
        return Case(b.subgraph, taken, flags, run.loading.threads, weights_cache=run.loading.cache)

    def culprit(self, run: CutRun, fault: Fault, places: list[Place], stage: Stage | None) -> Culprit:
        """Finds a case that shows the fault when it is written as a file of our own, since only such a case shrinks."""
        symptom, first = symptom_of(fault), None
        for case in self._likely_cases(run, len(run.inputs) - 1 if fault.step is None else fault.step):
            first = first or case
            shown = self._tester.check(case).fault
            if shown and symptom_of(shown).effect is symptom.effect:
                return Culprit(places, case, shown, [], stage)
        script = script_of(
            run.content, run.loading, run.inputs, _PRIVATE, depends_on_heap=symptom.effect is not Effect.wrong_result
        )
        return Culprit(places, first, replace(fault, step=None), [], stage, script)

    @property
    def _fp16_hint(self) -> set[str]:
        return {"hint_fp16_inference"} if self._graph.allows_fp16 else set()

    def _likely_cases(self, run: CutRun, step: int) -> Iterator[Case]:
        """Yields the step alone and after those before it, in each way in which a file can spell the operators."""
        stretches = (
            [range(step + 1)] if self._graph.has_state(run.cut.numbers) else [range(step, step + 1), range(step + 1)]
        )
        for steps in dict.fromkeys(stretches):
            with suppress(ImportFailure):
                yield (case := self.case_of(run, steps))
                yield from (replace(case, entry_points=frozenset([spelling])) for spelling in TfliteSpelling)
                yield self.case_of(run, steps, as_delegate=False)

    def _stretches(self, run: CutRun) -> list[Sequence[int]]:
        """Divides the steps into those that are judged together. One that repeats an earlier one is left out."""
        steps = range(len(run.inputs))
        if self._graph.has_state(run.cut.numbers):
            return [steps]
        arrays = [{**inputs, **outputs} for inputs, outputs in zip(run.inputs, run.outputs, strict=True)]
        return [[step] for step in steps if not any(are_same(arrays[step], earlier) for earlier in arrays[:step])]

    def _without_delegate(self, run: CutRun) -> CutRun:
        return self.run(run.cut, run.inputs, Loading(with_xnnpack=False))

    def _without_bounds(self, run: CutRun, reason: str) -> Judgement:
        """Without golden, only a shape can be shown to be wrong."""
        for step, (got, own) in enumerate(zip(run.outputs, self._without_delegate(run).outputs, strict=False)):
            for name in (name for name in got if got[name].shape != own[name].shape):
                summary = f"An output has the shape {list(got[name].shape)}, not {list(own[name].shape)}."
                shapes = got[name].shape, own[name].shape
                return Judgement(Verdict.FAIL, Fault(FaultKind.wrong_shape, summary, step, name, shapes=shapes))
        return Judgement(Verdict.INCONCLUSIVE, reason=reason)

    def _unless_shared(self, run: CutRun, judgement: Judgement) -> Judgement:
        """Withdraws a fault that is not XNNPACK's, since LiteRT does the same without it."""
        fault, own = judgement.fault, self._without_delegate(run)
        assert fault
        if not run.is_complete:
            is_shared = not own.is_complete
        elif not own.is_complete or fault.step is None or fault.output is None:
            is_shared = False
        else:
            got, other = run.outputs[fault.step][fault.output], own.outputs[fault.step][fault.output]
            is_shared = got.shape == other.shape and _is_as_wrong(other, fault)
        reason = "LiteRT's own kernels differ from golden in the same way"
        return Judgement(Verdict.INCONCLUSIVE, reason=reason) if is_shared else judgement


_PRIVATE = "PRIVATE: this script holds operators and numbers from your model. Share it only if you may share the model."


def inputs_of(cut: Cut, tensors: Tensors) -> list[dict[str, Array]]:
    return [{name: step[name] for name in map(tensor_name, cut.inputs)} for step in tensors]


def _content(cut: Cut, first: Mapping[str, Array]) -> bytes:
    """The model's own inputs are declared as they are in its file, and are resized as they would be there."""
    inner = set(cut.inputs).difference(Cut.of_subgraph(cut.file, cut.graph).inputs)
    return cut.content({index: first[tensor_name(index)].shape for index in inner})


def _is_as_wrong(other: Array, fault: Fault) -> bool:
    """Says whether another result is nearer to the fault's worst element than to what is right there."""
    if fault.element is None:
        return True
    element, number = fault.element, float(other[fault.element.index])
    if not np.isfinite([number, element.got, element.expected]).all():
        return bool(np.array_equal(number, element.got, equal_nan=True))
    return abs(number - element.got) < abs(number - element.expected)
