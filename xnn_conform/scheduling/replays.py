"""Running the cases of a baseline's findings again, which alone can show that one is fixed."""

import json
from collections.abc import Iterator
from functools import partial

from ..graph.case_reader import case_from
from ..judge import Fault, Judgement, Verdict
from ..results import Finding, Replay, ReplayOutcome, Results, Run
from ..results.baselines import case_digest, cases_of, counterpart
from ..runtime import Outcome
from ..triage import version1
from ..triage.identity import Identity, errors_alike, rough_error
from ..triage.repetition import Failure
from ..triage.symptoms import Effect, symptom_of
from ..triage.triage import Triage
from .pool import Job
from .tester import Tester

#: Damage to memory does not show every time, nor always in one way.
_TRIES = 3


def replay_jobs(baseline: Results, run: Run) -> Iterator[Job]:
    """A job for each case that falls to this run's shard."""
    subject = counterpart(run, [run], baseline)
    cases = {
        text: (old, text, identity)
        for old in baseline.findings
        if old.subject == subject
        for text, identity in cases_of(old).items()
    }
    index, count = run.shard
    return ((replay, arguments) for arguments in list(cases.values())[index - 1 :: count])


def replay(tester: Tester, old: Finding, text: str, recorded: Identity | None) -> Results:
    """A case that fails is also a finding of this run, like any other failure that was seen."""
    record = partial(Replay, backend=tester.backend.name, variant=tester.identity["variant"], case=case_digest(text))
    try:
        case = case_from(json.loads(text))
    except (ValueError, RecursionError) as error:
        return Results(replays=[record(outcome=ReplayOutcome.undecided, detail=f"Its case cannot be read: {error}")])

    fault, as_recorded = None, False
    for _ in range(_TRIES):
        outcome, judgement = tester.checker.examine(case, alone=True)
        fault = judgement.fault or fault
        if as_recorded := bool(fault and _is_as_recorded(fault, old, recorded)):
            break
    if fault:
        triage = Triage(tester.checker, tester.excuses, tester.on_finding, [recorded] if recorded else [])
        finding = triage.finding_for(Failure(case, fault))
        shown = record(
            outcome=ReplayOutcome.fails if as_recorded else ReplayOutcome.fails_otherwise,
            detail=fault.summary,
            identity=finding.variants[0].identity,
        )
        return Results(findings=[finding], replays=[shown])
    doubt = _doubt(old, case.attempts, outcome, judgement)
    return Results(replays=[record(outcome=ReplayOutcome.undecided if doubt else ReplayOutcome.passes, detail=doubt)])


def _is_as_recorded(fault: Fault, old: Finding, recorded: Identity | None) -> bool:
    if recorded:
        return recorded.has_symptom_of(symptom_of(fault)) and errors_alike(recorded.error, rough_error(fault.error))
    return old.cause.has_symptom_of(symptom_of(fault)) and version1.is_as_noted(fault, old.summary)


def _doubt(old: Finding, attempts: int, outcome: Outcome, judgement: Judgement) -> str:
    """Why a case that did not fail still does not show a fix. Empty if it does."""
    if judgement.verdict is Verdict.UNSUPPORTED:
        return f"The backend now refuses its case, with {judgement.reason}."
    if judgement.verdict is Verdict.INCONCLUSIVE:
        return f"Its case cannot be judged: {judgement.reason}."
    if old.intermittent or attempts > 1:
        return "It did not show, but it was intermittent."
    if old.cause.effect is Effect.unchecked:
        refused = outcome.status or any(step.status for step in outcome.steps)
        return "" if refused else "The backend accepts its case, which it is no longer required to refuse."
    if judgement.verdict is Verdict.REFUSED:
        return f"Its case is refused as invalid: {judgement.reason}."
    if old.cause.effect is Effect.wrong_result and judgement.unconstrained:
        return f"Its case passes, but {judgement.unconstrained} of its {judgement.elements} elements are left open."
    return ""
