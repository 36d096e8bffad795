"""Turning the failures of one batch into findings, each either new or excused."""

from collections.abc import Callable, Sequence

import msgspec

from ..graph import Case
from ..judge import Fault
from ..judge.caveats import DEPRECATED_FLAGS, caveats_of
from ..shrinking.numbers import with_ordinary_numbers
from .checking import Checker
from .classes import FaultClass, class_of
from .describing import with_id
from .excuses import Excuses
from .fault_list import with_listed_fault
from .findings import Finding
from .identity import Identity
from .investigation import investigate_failure
from .memory import Memory, Repeats
from .repetition import Failure


class Triage:
    def __init__(
        self,
        checker: Checker,
        excuses: Excuses,
        on_finding: Callable[[Finding], None],
        seen: Sequence[Identity] = (),
        repeats: Repeats | None = None,
    ) -> None:
        self.checker, self.excuses, self.on_finding = checker, excuses, on_finding
        self.memory = Memory(lambda symptom, ops: dict(excuses.identities(symptom, ops)), seen, repeats)

    def finding_for(self, failure: Failure) -> Finding:
        finding = investigate_failure(self.checker, failure, self.memory)
        finding = with_listed_fault(self.checker, finding)
        if (reason := self.excuses.reason_for(finding)) is not None:
            finding = with_id(msgspec.structs.replace(finding, known=reason))
        self.memory.note(finding)
        self.on_finding(finding)
        return finding

    def findings_for(self, failure: Failure) -> list[Finding]:
        """A case's gravest fault may be an edge case, with a smaller one in its ordinary elements that is a bug."""
        findings = [self.finding_for(failure)]
        if findings[0].fault_class is FaultClass.edge and failure.frequency is None:
            ordinary = with_ordinary_numbers(failure.case)
            ordinary.flags -= DEPRECATED_FLAGS
            if caveats_of(ordinary) < caveats_of(failure.case) and (fault := self.checker.check(ordinary).fault):
                findings.append(self.finding_for(Failure(ordinary, fault)))
        return findings


def class_by_experiment(checker: Checker, case: Case, fault: Fault) -> FaultClass:
    """The gravest class of the faults of a case that may have more in it than they need."""
    if class_of(case, fault.step) is FaultClass.bug:
        return FaultClass.bug
    findings = Triage(checker, Excuses(checker, ()), lambda finding: None).findings_for(Failure(case, fault))
    return min((finding.fault_class for finding in findings), key=lambda one: one.rank)
