"""Running the cases of a baseline's findings again, which alone can show that one is fixed."""

from collections.abc import Iterator
from functools import partial

from ..graph.case_reader import parse_case
from ..judge import Fault
from ..results import Finding, Replay, ReplayOutcome, Results, Run
from ..results.baselines import case_digest, cases_of, counterpart
from ..triage import version1
from ..triage.identity import Identity
from ..triage.rechecking import is_as_recorded, recheck
from ..triage.repetition import Failure
from ..triage.symptoms import symptom_of
from ..triage.triage import Triage
from .pool import Job
from .tester import Tester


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
        case = parse_case(text)
    except ValueError as error:
        return Results(replays=[record(outcome=ReplayOutcome.undecided, detail=f"Its case cannot be read: {error}")])

    is_same = partial(_is_as_recorded, old=old, recorded=recorded)
    fault, as_recorded, doubt = recheck(tester.checker, case, old.cause.effect, is_same)
    if fault:
        triage = Triage(tester.checker, tester.excuses, tester.on_finding, [recorded] if recorded else [])
        finding = triage.finding_for(Failure(case, fault))
        shown = record(
            outcome=ReplayOutcome.fails if as_recorded else ReplayOutcome.fails_otherwise,
            detail=fault.summary,
            identity=finding.variants[0].identity,
        )
        return Results(findings=[finding], replays=[shown])
    if old.intermittent:  # A case of version 1 does not say so itself.
        doubt = doubt or "It did not show, but it was intermittent."
    return Results(replays=[record(outcome=ReplayOutcome.undecided if doubt else ReplayOutcome.passes, detail=doubt)])


def _is_as_recorded(fault: Fault, old: Finding, recorded: Identity | None) -> bool:
    if recorded:
        return is_as_recorded(fault, recorded, recorded.error)
    return old.cause.has_symptom_of(symptom_of(fault)) and version1.is_as_noted(fault, old.summary)
