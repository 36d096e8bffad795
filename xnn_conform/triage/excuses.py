"""Deciding which findings are excused, by a known-failure file or by a baseline."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from ..graph import Case, load_case
from ..judge import Fault
from ..ops import OPS
from . import version1
from .checking import Checker
from .findings import Finding
from .identity import Identity
from .investigation import investigate
from .known import KnownFailure
from .rechecking import Recheck, is_as_recorded, recheck
from .symptoms import Symptom, symptom_of


class Excuse:
    """A known failure on one backend. It excuses nothing there unless its own case still fails as recorded."""

    def __init__(self, checker: Checker, entry: KnownFailure) -> None:
        self.checker, self.entry = checker, entry

    @cached_property
    def case(self) -> Case:
        return load_case(self.entry.case)

    @cached_property
    def _recheck(self) -> Recheck:
        return recheck(self.checker, self.case, None, self._is_as_recorded)

    @property
    def fault(self) -> Fault | None:
        """What its case does now: the recorded fault if that shows, or else any other."""
        return self._recheck.fault

    @property
    def is_fixed(self) -> bool:
        """A case that is now unsupported shows no fix, and no number of passes shows that of an intermittent fault."""
        return self.fault is None and not self._recheck.doubt

    @property
    def has_changed(self) -> bool:
        return self.fault is not None and not self._is_as_recorded(self.fault)

    @cached_property
    def identity(self) -> Identity | None:
        """What it excuses."""
        if (self.fault is None and self.case.attempts == 1) or self.has_changed:
            return None
        if self.entry.identity or self.fault is None:
            return self.entry.identity
        return investigate(self.checker, self.case, self.fault).variants[0].identity

    def concerns(self, symptom: Symptom, ops: Sequence[str]) -> bool:
        """A first sieve, which spares running the entries that cannot match."""
        if self.entry.identity:
            return self.entry.identity.has_symptom_of(symptom)
        assert self.entry.cause
        families = {OPS[op].family for op in self.case.ops}
        return self.entry.cause.admits(symptom) and (
            bool(symptom.rule) or any(OPS[op].family in families for op in ops)
        )

    def _is_as_recorded(self, fault: Fault) -> bool:
        if recorded := self.entry.identity:
            return is_as_recorded(fault, recorded, recorded.error)
        assert self.entry.cause
        is_alike = self.entry.cause.admits(symptom_of(fault))
        return is_alike and version1.is_as_noted(fault, self.case.note, self.entry.reason)


class Excuses:
    """A known-failure file on one backend."""

    def __init__(self, checker: Checker, entries: Sequence[KnownFailure]) -> None:
        self.excuses = [Excuse(checker, entry) for entry in entries]

    def identities(self, symptom: Symptom, ops: Sequence[str]) -> Iterator[tuple[Identity, str]]:
        """The identities, and their reasons, that may excuse this symptom of these operators."""
        for excuse in self.excuses:
            if excuse.concerns(symptom, ops) and excuse.identity:
                yield excuse.identity, excuse.entry.reason

    def reason_for(self, finding: Finding) -> str | None:
        """Takes a finding as `investigate` gives it, with one variant."""
        (variant,) = finding.variants
        candidates = self.identities(variant.identity, finding.ops)
        return next((reason for identity, reason in candidates if identity.matches(variant.identity)), None)


def accounts_for(earlier: Sequence[Finding], finding: Finding) -> bool:
    """Whether a baseline's findings hold every bug that `finding` groups."""
    if not finding.variants or not all(old.variants for old in earlier):
        return any(version1.is_same_bug(old, finding) for old in earlier)
    identities = [variant.identity for old in earlier for variant in old.variants]
    return all(any(identity.matches(variant.identity) for identity in identities) for variant in finding.variants)
