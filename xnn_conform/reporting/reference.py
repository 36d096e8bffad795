"""What every report says of a comparison with a reference build."""

from collections import Counter
from collections.abc import Iterator

from ..findings import group
from ..judge import Change, Verdict
from ..results import Results
from .plain_text import count, some

_CHANGES = {
    Change.newly_run_and_wrong: "Wrong, but no regression, since the reference refuses them or leaves them unspecified",
    Change.unconfirmed: "Failed, but not again or not only on this build",
    Change.other_bits: "Right, with other bits than the reference's",
    Change.newly_run: "Right, and refused by the reference",
    Change.fixed: "Right, and wrong on the reference",
}


def references(results: Results) -> list[str]:
    """Gives the builds that the runs were compared with."""
    return [run.against for run in results.runs if run.against]


def reference_notices(results: Results) -> Iterator[str]:
    """Says what differs from the reference without being a regression."""
    if not references(results):
        return
    same = sum(one.counts.get(Verdict.SAME, 0) for one in results.tallies)
    timed = sum(one.timed for one in results.tallies)
    yield f"The same bits as the reference's, and so not judged: {count(same, 'case')}. Timed: {count(timed, 'layer')}."
    for change, words in _CHANGES.items():
        cases: Counter[str] = Counter()
        for tally in results.tallies:
            cases += Counter({tally.label: tally.changes.get(change, 0)})
        if cases:
            yield f"{words}: {count(cases.total(), 'case')}, in {some(cases)}."


def fix_notices(results: Results) -> Iterator[str]:
    for fix in group(results.fixes):
        yield f"Fixed: {fix.title}." + (f" It is probably the listed fault {fix.listed}." if fix.listed else "")
