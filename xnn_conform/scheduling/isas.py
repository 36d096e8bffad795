"""One campaign for each instruction set of a library, side by side."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..backends import Backend
from ..findings import Form, symptom_of
from ..graph.case_reader import parse_case
from ..isolation.errors import WorkerError, why_stopped
from ..results import Results, Run, merge
from ..triage.starting import start_tester
from .campaign import CampaignSettings, run_campaign
from .time_limit import Deadlines, OutOfTime, time_limit

#: Of a timed run, the share that is kept for trying each set's findings on the others.
_SHARE_FOR_TRYING = 0.05


def run_on_each(
    backends: Sequence[Backend],
    settings: CampaignSettings,
    on_form: Callable[[Form], None],
    on_progress: Callable[[float, int], None],
) -> Results:
    """Runs a campaign on each set. They get the same cases or, in a timed run, equal times and different seeds."""
    if len(backends) == 1:
        return run_campaign(replace(settings, backend=backends[0]), on_form, on_progress)
    parts: list[Results] = []
    deadlines = Deadlines.after(settings.started, settings.seconds)

    def show(earlier_cases: int, share: float, cases: int) -> None:
        on_progress((len(parts) + share) / len(backends), earlier_cases + cases)

    try:
        for done, backend in enumerate(backends):
            seen = tuple(form.identity for part in parts for form in part.forms)
            own = replace(settings, backend=backend, seen=seen, started=time.monotonic())
            if settings.seconds:  # Most of a library's code is the same on all sets, so each gets other cases.
                left = deadlines.last_start - _SHARE_FOR_TRYING * settings.seconds - own.started
                if left <= 0 and parts:
                    parts[-1].runs[0].partial = "the time ran out"
                    break
                own = replace(own, seconds=max(left, 1e-3) / (len(backends) - done), seed=settings.seed + done)
            cases = sum(tally.examples for part in parts for tally in part.tallies)
            parts.append(run_campaign(own, on_form, partial(show, cases)))
            if parts[-1].runs[0].partial:
                break
        else:
            with suppress(OutOfTime), time_limit(deadlines.end):
                for backend, part in zip(backends, parts, strict=True):
                    others = (one.forms[0] for other in parts if other is not part for one in other.findings)
                    _try_on(backend, part.runs[0], list(others))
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


def _try_on(backend: Backend, run: Run, forms: Sequence[Form]) -> None:
    """Notes in each form what its case does on another set, whose own campaign may have missed it by chance."""
    with start_tester(backend) as tester:
        for form in forms:
            fault = tester.check(parse_case(form.case_text)).fault
            if fault and form.identity.has_symptom_of(symptom_of(fault)):
                form.also_on += (run.subject,)
            elif not (fault or form.intermittent or form.identity.private):
                form.passes_on += (run.subject,)
