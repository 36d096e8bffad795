"""Testing one signature of a TFLite file in LiteRT.

A copy of the file in which every result is an output runs with the delegate. Nothing can be fused in it, and each
operator is judged on the inputs that it got there. If the user's own file then gives the same bits, it is right too.
Otherwise its parts are cut out, to find where the bits change.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ...core import Array
from ...graph import CacheKind, Case
from ...importers import ImportFailure
from ...importers.partition import PartitionedModel
from ...importers.source import seeded
from ...importers.tensors import Unsupported
from ...importers.tflite.cutting import tensor_name
from ...importers.tflite.host import delegated_parts, lacking_operators
from ...importers.tflite.reader import TfliteSource
from ...importers.tflite.storage import declared
from ...importers.tflite.translation import origin_of
from ...importers.tflite.work import multiply_adds_of
from ...judge import Fault, Verdict
from ...litert.files import Loading, run_whole
from ...runtime import Outcome, StepOutcome
from ...shrinking.search import fewest
from ...triage.triage import Triage
from ..blaming import blame
from ..groups import FEW_NODES, IDENTICAL, Group
from ..records import Diagnosis, GroupCheck, NodeCheck, Place, Stage
from .cuts import CutRun, CutTester, breakdown, inputs_of
from .groups import OperatorTrial
from .tracing import TensorTrace

_WITHOUT_DELEGATE = Loading(with_xnnpack=False)


class FileExamination:
    """Fills `diagnosis` as it runs. `models` give the inputs of each invoke, which all go to one interpreter.

    The first `asked` invokes are those that the user asked for. Later ones are left out if LiteRT cannot make them.
    """

    def __init__(
        self,
        models: Sequence[PartitionedModel],
        asked: int,
        triage: Triage,
        settings: Case,
        progress: Callable[[float, int], None],
    ) -> None:
        source = models[0].source
        assert isinstance(source, TfliteSource)
        self._source, self._graph, self._triage, self._progress = source, source.graph, triage, progress
        graph, self._asked = source.graph, asked
        self._cuts = CutTester(triage.tester, graph, Loading(threads=settings.threads, flags=settings.flags))
        self._places = {
            one: Place(one, origin_of(graph.file, graph.graph.operators[one], one)) for one in graph.numbers
        }
        self.diagnosis = Diagnosis(source, [model.sizes for model in models], [], [], "LiteRT without XNNPACK")
        self._given = [{tensor_name(at): one.inputs[name] for name, at in source.inputs.items()} for one in models]
        #: Every tensor at each invoke, without the delegate and with it.
        self._without = TensorTrace(self._cuts, graph, _WITHOUT_DELEGATE, self._given)
        self._with = TensorTrace(self._cuts, graph, self._cuts.loading, self._without.steps)
        self._reference, self._own, self._has_reference = self._without.steps, self._with.steps, False
        #: The operators that LiteRT has, those of them that run together, and those that no fault has been found in.
        self._runnable, self._together, self._sound = (set(graph.numbers) for _ in range(3))

    def run(self) -> None:
        self._leave_out_lacking()
        self._run_without_delegate()
        if not self._trace():
            return
        self._divide()
        for done, place in enumerate(self.diagnosis.places):
            self._progress(done / len(self.diagnosis.places), done)
            self._test_operator(place)
        self._test_file()
        if not self._cuts.loading.flags:  # One who gives flags says how the model is loaded.
            self._test_cache()

    def part_cases(self) -> Iterator[Case]:
        """Gives each part that a subgraph can express as a case, with its first inputs."""
        for part in self.diagnosis.parts:
            with suppress(ImportFailure):
                yield self._cuts.case_of(self._as_traced(part), [0])

    # Getting every tensor

    def _leave_out_lacking(self) -> None:
        """Seeded numbers stand in for the results of a custom operator that LiteRT does not have."""
        random = np.random.default_rng(0)
        for number, reason in lacking_operators(self._graph).items():
            for group in (self._runnable, self._together, self._sound):
                group.remove(number)
            self._places[number].origin.host_failure = reason
            self.diagnosis.obstacles[:] = [f"LiteRT lacks the custom operator {self._graph.names[number]}"]
            for index in self._graph.results[number]:
                tensor = declared(self._graph.graph.tensors[index])
                for step in self._given:
                    step[tensor_name(index)] = seeded(random, tensor.shape, tensor.dtype)

    def _run_without_delegate(self) -> None:
        """Gets the reference, and leaves out the invokes that LiteRT cannot make even so."""
        while (run := self._without.compute(self._runnable)) and (fault := breakdown(run.outcome)):
            if not fault.step:  # The delegate may yet run it, since it has some operators that LiteRT lacks.
                return
            clause = f"LiteRT cannot make invoke {fault.step + 1} even without XNNPACK"
            if fault.step < self._asked:
                self.diagnosis.obstacles.append(clause)
            self.diagnosis.notes.append(f"{clause}, so it is left out. {fault.summary}")
            del self._own[fault.step :], self._reference[fault.step :], self.diagnosis.sizes[fault.step :]
        self._has_reference = True

    def _trace(self) -> bool:
        """Gets every tensor with the delegate. Operators at which that breaks down keep the reference's results."""
        exposed = self._with.exposed
        while (run := self._with.compute(self._together)) and (fault := breakdown(run.outcome)):
            if not self._has_reference:
                self.diagnosis.obstacles.append("LiteRT can run it neither with XNNPACK nor without")
                self.diagnosis.notes.append(fault.summary)
                self.diagnosis.places = list(self._places.values())
                return False
            among = sorted(self._together.intersection(run.cut.numbers))
            group = fewest(among, lambda some: not exposed(some).is_complete, FEW_NODES)
            # One that fails alone is blamed in its turn. A fault of several shows again when their part runs.
            failing = (one for one in group if self._cuts.verdict(exposed([one])).fault)
            self._together.remove(next(failing, group[-1]))
        return True

    def _divide(self) -> None:
        """Asks LiteRT which operators its delegate takes. If the file does not load, it is asked about each."""
        try:
            parts = delegated_parts(self._graph, self._runnable)
        except Unsupported:
            parts = [[number for number in sorted(self._runnable) if self._is_delegated_alone(number)]]
        delegated = {number for part in parts for number in part}
        for number, place in self._places.items():
            place.multiply_adds = place.origin.multiply_adds = multiply_adds_of(self._graph, number, self._own[0])
            if number in delegated:
                self.diagnosis.places.append(place)
            else:
                place.origin.is_kept, place.origin.host_reason = True, "the delegate does not take it"
                self.diagnosis.hosted.append(place.origin)
        self.diagnosis.parts = parts

    def _is_delegated_alone(self, number: int) -> bool:
        with suppress(Unsupported):
            return bool(delegated_parts(self._graph, [number]))
        return True

    # Judging

    def _as_traced(self, group: Group) -> CutRun:
        """Gives what a group got and gave in the run of the whole model."""
        cut = self._graph.cut(group)
        steps = [StepOutcome({name: own[name] for name in map(tensor_name, cut.outputs)}) for own in self._own]
        return CutRun(cut, self._cuts.loading, inputs_of(cut, self._own), Outcome(steps=steps))

    def _test_operator(self, place: Place) -> None:
        """Judges an operator. It is blamed only for what it does in a file of its own."""
        number, run = place.row, self._as_traced([place.row])
        judgements = self._cuts.judge(run, place) if number in self._together else []
        if is_apart := not judgements or judgements[-1].fault:
            judgements = self._cuts.judge(run := self._cuts.run(run.cut, self._own), place)
        first, *later = (NodeCheck(place, judgement) for judgement in judgements)
        if run.outputs and self._has_reference:
            first.note_drift([(array, self._reference[0][name]) for name, array in run.outputs[0].items()])
        self.diagnosis.nodes.append(first)
        self.diagnosis.repeated_nodes += later
        if fault := judgements[-1].fault:
            self._blame([number], None, run, fault)
            names = [tensor_name(index) for index in run.cut.outputs if self._has_reference]
            self._with.adopt([{name: step[name] for name in names} for step in self._reference])
        elif is_apart and run.is_complete:
            self._with.adopt(run.outputs)
        if is_apart:  # The later operators get numbers that make sense.
            self._together.discard(number)
            self._trace()

    def _test_file(self) -> None:
        """Runs the user's own file. Unless that gives the bits that were judged, it looks for the reason."""
        file, diagnosis = self._run_file(self._cuts.loading), self.diagnosis
        if file.outputs and self._has_reference:
            diagnosis.compare_outputs(self._by_own_names(file.outputs[0]), self._by_own_names(self._reference[0]))
        if self._sound == self._runnable and not file.differs_from(self._own):
            diagnosis.groups.append(GroupCheck(Stage.file, IDENTICAL, True))
            return
        trial = OperatorTrial(self._cuts, self._graph, self._places, self._own, self._reference, diagnosis, self._blame)
        parts = filter(None, (sorted(self._sound.intersection(part)) for part in diagnosis.parts))
        is_fused = any([trial.test(part).differs_from(self._own) for part in parts])  # noqa: C419 - all parts must run
        if diagnosis.culprits or (is_fused and file.is_complete):
            return
        if len(diagnosis.parts) > 1 or diagnosis.hosted:  # The parts may harm each other.
            trial.test(sorted(self._sound))
        fault = breakdown(file.outcome)
        if fault and not diagnosis.culprits:
            diagnosis.notes.append(fault.summary)
            if self._run_file(_WITHOUT_DELEGATE).is_complete:
                diagnosis.faults.append("the file runs only without XNNPACK, for a reason outside this signature")
            else:
                diagnosis.obstacles.append("LiteRT can run the file neither with XNNPACK nor without")

    def _by_own_names(self, tensors: Mapping[str, Array]) -> dict[str, Array]:
        names = {tensor_name(index): name for name, index in self._source.outputs.items()}
        return {own: tensors[name] for name, own in names.items() if name in tensors}

    def _run_file(self, loading: Loading) -> CutRun:
        """Only a copy can be given the delegate's flags, or do without a custom operator."""
        cut, source = self._graph.cut(self._runnable), self._source
        if loading.settings or len(self._runnable) < len(self._graph.numbers):
            return self._cuts.run(cut, self._own, loading)
        steps = [{name: own[tensor_name(index)] for name, index in source.inputs.items()} for own in self._own]
        outcome = self._cuts.attempt(partial(run_whole, self._graph.file.content, source.entry_point, loading, steps))
        for step in outcome.steps:
            step.outputs = step.outputs and {
                tensor_name(source.outputs[name]): one for name, one in step.outputs.items()
            }
        return CutRun(cut, loading, steps, outcome)

    def _test_cache(self) -> None:
        """Loads the model from a weight cache file, which must change no bit."""
        plain, cached = (replace(self._cuts.loading, is_compiled=True, cache=kind) for kind in (None, CacheKind.hard))
        runs: dict[tuple[int, ...], CutRun] = {}

        def differs(group: Group) -> bool:
            without = self._cuts.run(cut := self._graph.cut(group), self._own, plain)
            if without.is_complete:
                runs[tuple(group)] = self._cuts.run(cut, self._own, cached)
            return without.is_complete and runs[tuple(group)].differs_from(without.outputs)

        delegated = [place.row for place in self.diagnosis.places if place.row in self._sound]
        if not differs(delegated):
            if runs and delegated:
                self.diagnosis.groups.append(GroupCheck(Stage.cache, IDENTICAL, True))
            elif delegated:
                self.diagnosis.notes.append("A weight cache was not tested, since CompiledModel cannot run the model.")
            return
        group = fewest(delegated, differs, FEW_NODES)
        judgement = self._cuts.verdict(runs[tuple(group)])
        self.diagnosis.groups.append(GroupCheck(Stage.cache, judgement, False))
        if judgement.fault:
            self._blame(group, Stage.cache, runs[tuple(group)], judgement.fault)
        elif judgement.verdict is not Verdict.PASS:
            self.diagnosis.suspects.append(self._places[group[-1]])

    def _blame(self, group: Group, stage: Stage | None, run: CutRun, fault: Fault) -> None:
        self._sound.discard(group[-1])
        culprit = self._cuts.culprit(run, fault, [self._places[number] for number in group], stage)
        is_late = fault.incident and fault.incident.call == "close"
        culprit.sizes = self.diagnosis.sizes[: None if is_late else (fault.step or 0) + 1]
        blame(self.diagnosis, self._triage, culprit)
