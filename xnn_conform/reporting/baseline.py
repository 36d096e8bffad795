"""What changed between a baseline and newer results."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ..judge import Verdict
from ..results import Cell, Finding, Results, Suite, Timing
from ..triage.excuses import accounts_for

#: A change of time counts once it passes this share, plus twice the spreads of the two measurements.
LEAST_CHANGE = 0.10

_SOUND = (Verdict.PASS, Verdict.REFUSED)
_FAILING = (Verdict.FAIL, Verdict.KNOWN)


class Kind(StrEnum):
    """In the order of the report."""

    FAILING = "newly failing"
    UNSUPPORTED = "newly unsupported"
    INCONCLUSIVE = "newly inconclusive"
    SLOWER = "slower"
    FIXED = "fixed"
    SUPPORTED = "newly supported"
    FASTER = "faster"
    UNCLEAR = "not comparable"


_REGRESSIONS = (Kind.FAILING, Kind.UNSUPPORTED, Kind.INCONCLUSIVE, Kind.SLOWER)


@dataclass(frozen=True)
class Change:
    kind: Kind
    subject: str
    #: A cell, a suite, a workload, or the id of a finding.
    what: str
    detail: str

    @property
    def is_regression(self) -> bool:
        return self.kind in _REGRESSIONS


class Comparison:
    """Raises ValueError if the two have nothing in common, since that would pass whatever went wrong."""

    def __init__(self, results: Results, baseline: Results) -> None:
        self.results, self.baseline = results, baseline
        self._earlier = _counterparts(results, baseline)
        self._old_tallies = {(tally.subject, tally.label): tally for tally in baseline.tallies}
        self._old_timings = {(timing.subject, timing.workload, timing.threads): timing for timing in baseline.timings}
        if not any(map(self._old_tally, results.tallies)) and not any(map(self._old_timing, results.timings)):
            raise ValueError("it has no cell, suite or workload of the same backend as the results")
        changes = [*self._findings(), *self._tallies(), *self._timings(), *self._untested()]
        self.changes = sorted(changes, key=lambda change: list(Kind).index(change.kind))
        self.regressions = [change for change in self.changes if change.is_regression]

    @property
    def exit_code(self) -> int:
        return 1 if self.regressions else 2 if self.results.incomplete else 0

    def _old_tally(self, tally: Cell | Suite) -> Cell | Suite | None:
        return self._old_tallies.get((self._earlier[tally.subject], tally.label))

    def _old_timing(self, timing: Timing) -> Timing | None:
        return self._old_timings.get((self._earlier[timing.subject], timing.workload, timing.threads))

    def _is_old(self, finding: Finding) -> bool:
        earlier = [old for old in self.baseline.findings if old.subject == self._earlier[finding.subject]]
        return accounts_for(earlier, finding)

    def _findings(self) -> Iterator[Change]:
        for finding in self.results.new_findings:
            if not self._is_old(finding):
                yield Change(Kind.FAILING, finding.subject, finding.id, finding.summary)
        for subject, earlier in self._earlier.items():
            causes = [finding.cause for finding in self.results.findings if finding.subject == subject]
            tallies = [tally for tally in self.results.tallies if tally.subject == subject]
            retested = [self._old_tally(tally) for tally in tallies if tally.verdict in _SOUND + _FAILING]
            for old in self.baseline.findings:
                again = any(old.cause.covers(cause) or cause.covers(old.cause) for cause in causes)
                if old.subject == earlier and not again and any(one and old.id in one.findings for one in retested):
                    yield Change(Kind.FIXED, subject, old.id, f"No longer seen: {old.summary}")

    def _tallies(self) -> Iterator[Change]:
        # Another seed may meet an old fault in a cell that happened to pass before.
        reseeded = {run.seed for run in self.results.runs} != {run.seed for run in self.baseline.runs}
        excused = {one.id for one in self.results.findings if reseeded and (one.known is not None or self._is_old(one))}
        for tally in self.results.tallies:
            old = self._old_tally(tally)
            kind = old and _kind_of_change(old.verdict, tally.verdict)
            if old and kind and not (kind is Kind.FAILING and tally.findings and excused.issuperset(tally.findings)):
                reason = tally.reason if set(tally.counts) == {tally.verdict} else ""
                detail = f"Was {old.verdict}, now {tally.verdict}. {reason}"
                yield Change(kind, tally.subject, tally.label, detail.strip())

    def _timings(self) -> Iterator[Change]:
        pairs = [(new, old) for new in self.results.timings if (old := self._old_timing(new)) and old.invoke > 0]
        same_cpu = {run.cpu for run in self.results.runs} == {run.cpu for run in self.baseline.runs}
        for new, old in pairs:
            growth, noise = new.invoke / old.invoke, 1 + LEAST_CHANGE + 2 * (new.spread + old.spread)
            if new.backend == "golden" or 1 / noise <= growth <= noise:  # Golden is a yardstick, and not under test.
                continue
            # Backends are timed in turns, so a busy machine slows them all.
            others = [
                other.invoke / before.invoke
                for other, before in pairs
                if other.subject != new.subject and (other.workload, other.threads) == (new.workload, new.threads)
            ]
            if not same_cpu:
                kind, remark = Kind.UNCLEAR, "but on another processor"
            elif growth > 1 and others and growth <= noise * min(others):
                kind, remark = Kind.UNCLEAR, f"but the backend timed beside it takes {min(others):.2f}x"
            else:
                kind, remark = (
                    Kind.SLOWER if growth > 1 else Kind.FASTER,
                    f"where noise explains a factor of {noise:.2f}",
                )
            what = new.workload + (f" on {new.threads} threads" if new.threads > 1 else "")
            yield Change(kind, new.subject, what, f"Takes {growth:.2f}x the time, {remark}.")

    def _untested(self) -> Iterator[Change]:
        for subject, earlier in self._earlier.items():
            labels = {tally.label for tally in self.results.tallies if tally.subject == subject}
            gone = [old.label for old in self.baseline.tallies if old.subject == earlier and old.label not in labels]
            if gone:
                what = ", ".join(gone[:3]) + (f" and {len(gone) - 3} more" if gone[3:] else "")
                yield Change(Kind.UNCLEAR, subject, what, "In the baseline, but not tested this time.")


def _kind_of_change(old: Verdict, new: Verdict) -> Kind | None:
    if new is old or new is Verdict.KNOWN:
        return None
    if new is Verdict.FAIL:
        return None if old in _FAILING else Kind.FAILING
    if new in _SOUND and old in _FAILING:
        return Kind.FIXED
    if new is Verdict.PASS:
        return Kind.SUPPORTED
    if new is Verdict.INCONCLUSIVE:
        return Kind.INCONCLUSIVE if old in _SOUND else None
    return Kind.UNSUPPORTED if old in (Verdict.PASS, *_FAILING) else None


def _counterparts(results: Results, baseline: Results) -> dict[str, str]:
    """The baseline's name for each subject. A rebuilt library has a new hash, so a backend's only variant will do."""

    def backends(of: Results) -> dict[str, str]:
        return {one.subject: one.backend for one in (*of.tallies, *of.findings, *of.timings)}

    old = backends(baseline)
    counterparts = {}
    for subject, backend in backends(results).items():
        candidates = [name for name, its_backend in old.items() if its_backend == backend]
        counterparts[subject] = candidates[0] if len(candidates) == 1 else subject
    return counterparts
