"""What triage remembers, so that meeting a bug again costs little."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from ..graph import Case
from ..judge import Fault
from ..shrinking.edits import has_history
from .causes import Cause
from .classes import FaultClass, class_of
from .conditions import Condition
from .experiments import Experiments
from .findings import Finding
from .identity import Identity
from .symptoms import Symptom, symptom_of

#: Gives the identities in a known-failure file that a case with this symptom and these operators might have.
KnownIdentities = Callable[[Symptom, Sequence[str]], Iterable[Identity]]

#: These failures of a cause are shrunk even if they look like repeats, since one may turn out to be another bug.
_SHRUNK_ANYWAY = frozenset(4**power for power in range(16))


class Repeats:
    """New findings. If one fails the run anyway, a failure that merely looks like it can be put down to it."""

    def __init__(self) -> None:
        #: The classes that fail the run. Trusting another's looks could turn a bug into a finding that does not.
        self.classes: Sequence[FaultClass] = ()
        self._findings: dict[str, Finding] = {}
        self._hits: Counter[str] = Counter()

    def note(self, finding: Finding) -> None:
        if finding.known is None and not finding.intermittent and not finding.earlier_cases:
            self._findings.setdefault(finding.id, finding)

    def finding_for(self, case: Case, fault: Fault, *, is_outline: bool) -> Finding | None:
        """An outline has only the steps and nodes that its fault needs."""
        symptom = symptom_of(fault)
        candidates = [
            finding
            for finding in self._findings.values()
            if finding.fault_class in self.classes
            and finding.cause.has_symptom_of(symptom)
            and is_outline != _shows_at_once(finding.cause)
        ]
        if not candidates:
            return None
        apparent, least_grave = Experiments(case, fault, None).cause, class_of(case, fault.step)
        for finding in candidates:
            if finding.fault_class.rank <= least_grave.rank and _looks_like(finding, case, apparent):
                self._hits[finding.id] += 1
                return None if self._hits[finding.id] + 1 in _SHRUNK_ANYWAY else finding
        return None


def _shows_at_once(cause: Cause) -> bool:
    return bool(cause.assertion) or cause.conditions == (Condition.in_create,)


def _looks_like(finding: Finding, case: Case, apparent: Cause) -> bool:
    """Whether a case has all that a finding's cause needs, and no further node."""
    cause = finding.cause
    if not cause.ops:
        return cause.covers(apparent)
    possible: dict[str, bool] = {
        Condition.fusion: True,
        Condition.history: has_history(case),
        Condition.threads: case.threads > 1,
    }
    needs = (need for need in cause.conditions if possible.get(need))
    ops = cause.ops if set(finding.ops) == set(case.ops) else apparent.ops
    at_most = apparent.with_changes(ops=ops, conditions=(*apparent.conditions, *needs))
    return len(cause.ops) == len(case.subgraph.nodes) and cause.covers(at_most)


class Memory:
    """The identities and findings that a failure may turn out to repeat."""

    def __init__(
        self,
        known: KnownIdentities = lambda symptom, ops: (),
        seen: Iterable[Identity] = (),
        repeats: Repeats | None = None,
    ) -> None:
        self._known, self._seen, self._repeats = known, list(seen), repeats

    def note(self, finding: Finding) -> None:
        self._seen.append(finding.variants[0].identity)
        if self._repeats:
            self._repeats.note(finding)

    def identities(self, symptom: Symptom, case: Case) -> list[Identity]:
        """Those at which shrinking may stop, since no one will read the case."""
        return [*self._known(symptom, case.ops), *(one for one in self._seen if one.has_symptom_of(symptom))]

    def repeated_finding(self, case: Case, fault: Fault, *, is_outline: bool) -> Finding | None:
        return self._repeats.finding_for(case, fault, is_outline=is_outline) if self._repeats else None
