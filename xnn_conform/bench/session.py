"""Checking each backend on a workload, and then timing those that are right."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from statistics import median, quantiles
from typing import Self

import numpy as np

from ..backends import Backend
from ..core import Array
from ..findings import union
from ..golden import GoldenRuntime
from ..graph import Case, Step
from ..isolation.errors import WorkerError
from ..isolation.python_worker import PythonWorker
from ..isolation.runner.worker import RunnerWorker
from ..isolation.starting import start_worker
from ..isolation.worker import Worker
from ..judge import Expectation, Verdict
from ..results import Results, Timing, describe_run
from ..runtime import Profile
from ..triage.repetition import Failure
from ..triage.tester import Tester
from ..triage.triage import Triage
from ..triage.trials import Budget
from ..xnnpack.library import LibraryError, load_library
from .peak import peak_rate
from .timer import Contestant, InPython, InRunner, Reshaping, Samples, hold_case, time_in_turns
from .work import Work, work_of
from .workload import Workload

_SHRINK_RUNS = 600
#: A result that the judge cannot decide is timed only if it is this near.
_FURTHEST_FROM_GOLDEN = 0.25
#: A timing of less than this many seconds may fall wholly within one disturbance.
_BRIEF_SECONDS = 0.1


class BenchSession:
    """Workers for some backends, and what has been measured on them.

    `remark` is told, in a line, of each result that is wrong, missing or uncertain.
    """

    def __init__(self, backends: Sequence[Backend], command: str, remark: Callable[[str], None]) -> None:
        self._remark = remark
        with ExitStack() as workers:
            # A plug-in's own worker has a checking allocator, which is slow. A runner's launcher may not run Python.
            launcher = next((backend.launcher for backend in backends if not backend.runner), None)
            self._timer = workers.enter_context(PythonWorker(Backend("golden", launcher=launcher)))
            self._testers = [
                Tester(self._timer if backend == self._timer.backend else workers.enter_context(start_worker(backend)))
                for backend in backends
            ]
            #: Only a runner can reach another machine, or hold XNNPACK to an instruction set.
            self._need_runner = {
                one
                for one in backends
                if one.name == "xnnpack" and (one.runner or one.isa or not self._loads_in_python(one))
            }
            self._workers = workers.pop_all()
        runs = [describe_run(tester.backend.name, tester.worker.identity, command) for tester in self._testers]
        self._runs = dict(zip(self._testers, runs, strict=True))
        self.results = Results(runs=runs)
        #: By subject, how many of the built-in layers it does not support. They are too many for a remark each.
        self.unsupported: Counter[str] = Counter()

    def measure(self, workload: Workload, thread_counts: Sequence[int], seconds: float | None = None) -> None:
        """Judges and times a workload at each thread count, for its own usual time unless `seconds` are given."""
        expectations: dict[Profile, Expectation] = {}
        testers = [tester for tester in self._testers if self._can_time(tester, workload)]
        for threads in thread_counts:
            workload = replace(workload, case=replace(workload.case, threads=threads))
            testers = [tester for tester in testers if self._is_right(tester, workload, expectations)]
            if testers:
                self.results.timings += self._time(testers, workload, seconds or workload.seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.close()

    def _loads_in_python(self, backend: Backend) -> bool:
        """Says whether Python can load the library. One with coverage or a sanitizer may need the runner."""
        try:
            self._timer.call(_load, backend.library)
        except (LibraryError, WorkerError):
            return False
        return True

    def _can_time(self, tester: Tester, workload: Workload) -> bool:
        if workload.shapes and tester.backend in self._need_runner:
            reason = "with --runner, --isa or a coverage build, only XNNPACK's invokes can be timed"
            self._remark(f"SKIP {workload.name} on {self._runs[tester].subject}: {reason}")
            return False
        return True

    def _is_right(self, tester: Tester, workload: Workload, expectations: dict[Profile, Expectation]) -> bool:
        name, case, profile = workload.name, workload.case, tester.worker.profile
        if profile not in expectations:
            expectations[profile] = tester.expect(case)
        outcome = tester.run(case, alone=not workload.cell)  # A new process costs more than a layer does.
        if expectations[profile].is_golden(outcome):
            return True
        judgement = tester.judge(expectations[profile], outcome)
        subject = f"{name} on {self._runs[tester].subject}"
        if judgement.fault:
            triage = Triage(tester, private=True)  # The workload may be a model.
            form = triage.form_of(Failure(case, judgement.fault), Budget(tester, _SHRINK_RUNS))
            self._remark(f"FAIL {subject}: {form.summary}")
            self.results.forms = union([*self.results.forms, form])
            return False
        result = next((step for step in outcome.steps if step.status), outcome)
        if result.status and workload.cell:
            self.unsupported[self._runs[tester].subject] += 1
            return False
        if result.status:
            self._remark(f"SKIP {subject}: {result.status}: {result.message}")
            return False
        if judgement.verdict is not Verdict.INCONCLUSIVE:
            return True
        if outcome.incident:
            self._remark(f"SKIP {subject}: {judgement.reason}")
            return False
        # Worst-case bounds grow with each layer of a deep model. Real errors do not.
        steps = zip(case.steps, outcome.steps, strict=True)
        distance = float(np.max([_distance_from_golden(case, step, got.outputs or {}) for step, got in steps]))
        word = "NOTE" if distance <= _FURTHEST_FROM_GOLDEN else "SKIP"
        self._remark(f"{word} {subject}: {judgement.reason}; its relative distance from golden is {distance:.1e}")
        return distance <= _FURTHEST_FROM_GOLDEN

    def _time(self, testers: Sequence[Tester], workload: Workload, seconds: float) -> list[Timing]:
        work = work_of(workload.case, workload.shapes[1:])
        self._timer.call(hold_case, workload.case, alone=False)
        peak = self._timer.call(peak_rate, work, seconds / 10, alone=False)  # First, while no pool is spinning.
        contestants = self._contestants([tester.worker for tester in testers], workload)
        samples = time_in_turns(contestants, seconds)
        for tester, contestant in zip(testers, contestants, strict=True):
            if not isinstance(contestant, InPython):
                tester.worker.renew()  # That frees its runtime and its threads.
        timings = [
            self._timing(tester, workload, times, work, None if tester.backend.runner else peak)
            for tester, times in zip(testers, samples, strict=True)
        ]
        for timing in timings:
            timing.is_brief = seconds < _BRIEF_SECONDS
        # The first is compared with the second, and any others with the first.
        for one, peer in [(0, 1), *((other, 0) for other in range(2, len(timings)))] if len(timings) > 1 else []:
            rounds = zip(samples[peer].invoke, samples[one].invoke, strict=True)
            timings[one].peer = timings[peer].subject
            timings[one].ratio = median(theirs / ours for theirs, ours in rounds)
        return timings

    def _contestants(self, workers: Sequence[Worker], workload: Workload) -> list[Contestant]:
        if workload.shapes:
            return [Reshaping(self._timer, worker.backend, workload.shapes) for worker in workers]
        # A call from Python takes a microsecond or two. If one side must pay that, so does the other where it can.
        only_runners = all(isinstance(worker, RunnerWorker) for worker in workers)
        return [
            InRunner(worker, workload.case)
            if isinstance(worker, RunnerWorker) and (only_runners or worker.backend in self._need_runner)
            else InPython(self._timer, worker.backend)
            for worker in workers
        ]

    def _timing(self, tester: Tester, workload: Workload, times: Samples, work: Work, peak: float | None) -> Timing:
        threads, operands = workload.case.threads, workload.case.subgraph.nodes[-1].inputs[:2] if workload.cell else ()
        lower, invoke, upper = quantiles(times.invoke, n=4, method="inclusive")
        return Timing(
            backend=tester.backend.name,
            variant=self._runs[tester].variant,
            workload=workload.name,
            cell=workload.cell,
            shapes=tuple(value.shape or () for value in operands),
            threads=threads,
            invoke=invoke,
            spread=(upper - lower) / invoke,
            create=median(times.create),
            reshape=median(times.reshape),
            first_result=median(times.first_result),
            flops=work.flops,
            bytes=work.bytes,
            peak_share=peak and (work.flops or work.bytes) / invoke / (peak * threads),
        )


def _load(library: str | None) -> None:
    """Loads a library and returns nothing, since a child cannot send it back."""
    load_library(library)


@np.errstate(all="ignore")
def _distance_from_golden(case: Case, step: Step, outputs: dict[str, Array]) -> float:
    """Gives the largest norm of an output's error, over the norm of golden's finite elements."""
    distances = [0.0]
    for name, expected in GoldenRuntime(case.subgraph, flags=case.flags).run(step.inputs).items():
        if expected.shape != outputs[name].shape:
            return np.inf
        right = expected.astype(np.float64) - case.subgraph.values[name].zero_point
        error = np.linalg.norm((outputs[name].astype(np.float64) - expected.astype(np.float64))[np.isfinite(right)])
        distances.append(float(error and error / np.linalg.norm(right[np.isfinite(right)])))
    return float(np.max(distances))
