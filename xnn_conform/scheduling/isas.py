"""One campaign for each instruction set of a library, side by side."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..backends import Backend
from ..graph.case_reader import parse_case
from ..isolation.errors import WorkerError, why_stopped
from ..isolation.starting import start_worker
from ..results import Finding, Results, Run, merge
from ..triage.checking import Checker
from ..triage.symptoms import symptom_of
from .campaign import Settings, run_campaign


def run_on_each(
    backends: Sequence[Backend],
    settings: Settings,
    on_finding: Callable[[Finding], None],
    on_progress: Callable[[float, int], None],
) -> Results:
    """As `run_campaign`. The sets get the same cases, or else equal shares of the time, each with a seed of its own."""
    if len(backends) == 1:
        return run_campaign(replace(settings, backend=backends[0]), on_finding, on_progress)
    parts: list[Results] = []
    started = time.monotonic()

    def show(earlier_cases: int, share: float, cases: int) -> None:
        on_progress((len(parts) + share) / len(backends), earlier_cases + cases)

    try:
        for done, backend in enumerate(backends):
            seen = tuple(variant.identity for part in parts for one in part.findings for variant in one.variants)
            own = replace(settings, backend=backend, seen=seen)
            if settings.seconds:  # Most of a library's code is the same on all sets, so each gets other cases.
                left = max(started + settings.seconds - time.monotonic(), settings.seconds / 10)
                own = replace(own, seconds=left / (len(backends) - done), seed=settings.seed + done)
            cases = sum(tally.examples for part in parts for tally in part.tallies)
            parts.append(run_campaign(own, on_finding, partial(show, cases)))
            if parts[-1].runs[0].partial:
                break
        else:
            for backend, part in zip(backends, parts, strict=True):
                _try_on(backend, part.runs[0], [one for other in parts if other is not part for one in other.findings])
    except (KeyboardInterrupt, WorkerError) as error:
        if not parts:
            raise
        parts[-1].runs[0].partial = why_stopped(error)
    if unreached := [str(backend.isa) for backend in backends[len(parts) :]]:
        parts[-1].runs[0].partial = f"{parts[-1].runs[0].partial}; {', '.join(unreached)} did not run"
    results = merge(parts)
    # A known failure may need one set's kernels, so it is fixed only if none of them shows it.
    results.fixed = [] if unreached else [one for one in results.fixed if all(one in part.fixed for part in parts)]
    return results


def _try_on(backend: Backend, run: Run, findings: Sequence[Finding]) -> None:
    """That a set's own campaign did not meet a fault says little. Its case, run there, says more."""
    with start_worker(replace(backend, threads=None)) as worker:
        checker = Checker(worker)
        for finding in findings:
            fault = checker.check(parse_case(finding.case_text)).fault
            if fault and finding.cause.has_symptom_of(symptom_of(fault)):
                finding.also_on = [*finding.also_on, run.subject]
            elif not fault and not finding.intermittent:
                finding.passes_on = [*finding.passes_on, run.subject]
