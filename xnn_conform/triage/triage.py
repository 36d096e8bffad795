"""Turning the failures of one batch into findings, each either new or excused."""

from collections.abc import Callable, Sequence

import msgspec

from ..graph import Case
from .checking import Checker
from .describing import named
from .excuses import Excuses
from .findings import Finding
from .identity import Identity
from .investigation import investigate_failure
from .repetition import Failure
from .symptoms import Symptom


class Triage:
    def __init__(
        self, checker: Checker, excuses: Excuses, on_finding: Callable[[Finding], None], seen: Sequence[Identity] = ()
    ) -> None:
        self.checker, self.excuses, self.on_finding = checker, excuses, on_finding
        self.seen = list(seen)

    def finding_for(self, failure: Failure) -> Finding:
        finding = investigate_failure(self.checker, failure, self._familiar)
        if (reason := self.excuses.reason_for(finding)) is not None:
            finding = named(msgspec.structs.replace(finding, known=reason))
        self.seen.append(finding.variants[0].identity)
        self.on_finding(finding)
        return finding

    def _familiar(self, symptom: Symptom, outline: Case) -> list[Identity]:
        known = [identity for identity, _ in self.excuses.identities(symptom, outline.ops)]
        return known + [identity for identity in self.seen if identity.has_symptom_of(symptom)]
