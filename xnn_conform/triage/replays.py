"""Running the cases of known failures and of a baseline again, which alone can show that a fault is fixed."""

from functools import partial

import msgspec

from ..findings import Form
from ..findings.known import KnownFailure
from ..findings.version1 import accepted_symptoms
from ..graph import load_case
from ..graph.case_reader import parse_case
from ..results import Replay, ReplayOutcome, Results, Run
from ..results.baselines import case_digest, counterpart
from .repetition import Failure
from .triage import Triage


def review_known(triage: Triage, entry: KnownFailure) -> Results:
    """Replays one known failure. It may be fixed, or fail in another way than it did, which gives a form."""
    fault, is_same, doubt = triage.recheck(entry)
    if fault is None:
        return Results(fixed=[] if doubt else [f"{entry.case.name}: {entry.reason}"])
    triage.seen = []
    return Results(forms=[] if is_same else [triage.form_of(Failure(load_case(entry.case), fault))])


def forms_to_replay(baseline: Results, run: Run) -> list[Form]:
    """Gives the baseline's forms that fall to this run's subject and shard, one for each case."""
    subject, (index, count) = counterpart(run, [run], baseline), run.shard
    return list({old.case_text: old for old in baseline.forms if old.subject == subject}.values())[index - 1 :: count]


def replay(triage: Triage, old: Form) -> Results:
    """Replays a form of a baseline. A case that fails is a form of this run too, like any failure that was seen."""
    record = partial(Replay, **msgspec.structs.asdict(triage.tester.subject), case=case_digest(old.case_text))
    try:
        case = parse_case(old.case_text)
    except ValueError as error:
        return Results(replays=[record(outcome=ReplayOutcome.undecided, detail=f"Its case cannot be read: {error}")])
    recorded = [old.identity] if case.shows else accepted_symptoms(case, old.summary, old.identity)
    fault, is_same, doubt = triage.tester.recheck(case, recorded)
    if fault:
        triage.seen = [old.identity]
        form = triage.form_of(Failure(case, fault))
        outcome = ReplayOutcome.fails if is_same else ReplayOutcome.fails_otherwise
        return Results(forms=[form], replays=[record(outcome=outcome, detail=fault.summary, identity=form.identity)])
    if old.intermittent:  # Its case does not say so if it showed only once, or if it is of the first release.
        doubt = doubt or "It did not show, but it was intermittent."
    return Results(replays=[record(outcome=ReplayOutcome.undecided if doubt else ReplayOutcome.passes, detail=doubt)])
