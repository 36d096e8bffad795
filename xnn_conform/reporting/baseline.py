"""What changed between a baseline and newer results."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ..findings import Finding, Form
from ..findings.grouping import belong_together
from ..judge import Verdict
from ..results import Cell, Replay, ReplayOutcome, Results, Suite, Timing
from ..results.baselines import case_digest, counterpart

#: A change of time counts once it passes this share, plus twice the spreads of the two measurements.
LEAST_CHANGE = 0.10

_SOUND = (Verdict.PASS, Verdict.REFUSED)
_FAILING = (Verdict.FAIL, Verdict.KNOWN)


class Kind(StrEnum):
    """In the order of the report."""

    NEW = "new"
    FAILING = "newly failing"
    UNSUPPORTED = "newly unsupported"
    INCONCLUSIVE = "newly inconclusive"
    SLOWER = "slower"
    FIXED = "fixed"
    STILL_FAILING = "still failing"
    NOT_SEEN = "not seen"
    NOT_CHECKED = "not checked"
    SUPPORTED = "newly supported"
    FASTER = "faster"
    UNCLEAR = "not comparable"

    @property
    def is_regression(self) -> bool:
        return self in (Kind.NEW, Kind.FAILING, Kind.UNSUPPORTED, Kind.INCONCLUSIVE, Kind.SLOWER)

    @property
    def is_improvement(self) -> bool:
        return self in (Kind.FIXED, Kind.SUPPORTED, Kind.FASTER)


class Topic(StrEnum):
    """What a change is about."""

    FINDING = "finding"
    VERDICT = "verdict"
    TIME = "timing"


@dataclass(frozen=True)
class Change:
    topic: Topic
    kind: Kind
    subject: str
    #: The id of a finding, a cell, a suite or a workload.
    what: str
    detail: str
    #: The ids of the newer results' findings that show it.
    findings: tuple[str, ...] = ()


class Comparison:
    """Raises ValueError if the two have nothing in common, since that would pass whatever went wrong."""

    def __init__(self, results: Results, baseline: Results, name: str = "") -> None:
        self.results, self.baseline, self.name = results, baseline, name
        tested = {one.subject: one for one in (*results.tallies, *results.findings, *results.timings, *results.replays)}
        self._earlier = {subject: counterpart(one, results.runs, baseline) for subject, one in tested.items()}
        self._old_tallies = {(tally.subject, tally.label): tally for tally in baseline.tallies}
        self._old_timings = {(timing.subject, timing.workload, timing.threads): timing for timing in baseline.timings}
        # Of several runs that replayed one case, one that saw it fail decides.
        failures_last = sorted(results.replays, key=lambda replay: replay.identity is not None)
        replays = {(replay.subject, replay.case): replay for replay in failures_last}
        #: By a subject and the id of an old finding, the replay of each of its cases, or None.
        self._replays: dict[tuple[str, str], list[Replay | None]] = {
            (subject, old.id): [replays.get((subject, case_digest(form.case_text))) for form in old.forms]
            for subject in self._earlier
            for old in self._old_findings(subject)
        }
        self.has_replays = any(map(any, self._replays.values()))
        if not any([self.has_replays, *map(self._old_tally, results.tallies), *map(self._old_timing, results.timings)]):
            raise ValueError("it has no operator, suite or workload of the same backend as the results")

        #: The ids of the newer findings that the baseline excuses.
        self.excused = {finding.id for finding in results.findings if not self._new_forms(finding)}
        fates = [self._fate(subject, old) for subject in self._earlier for old in self._old_findings(subject)]
        self._fixed = {(fate.subject, fate.what) for fate in fates if fate.kind is Kind.FIXED}
        changes = [*self._new_findings(), *fates, *self._tallies(), *self._timings(), *self._untested()]
        self.changes = sorted(changes, key=lambda change: list(Kind).index(change.kind))
        self.regressions = [change for change in self.changes if change.kind.is_regression and self._counts(change)]

    @property
    def exit_code(self) -> int:
        if self.regressions or self.results.beyond_rounding:  # A baseline excuses no difference from given outputs.
            return 1
        return 2 if self.results.incomplete else 0

    @property
    def groups(self) -> dict[tuple[Topic, Kind], list[Change]]:
        groups: dict[tuple[Topic, Kind], list[Change]] = {}
        for change in self.changes:
            groups.setdefault((change.topic, change.kind), []).append(change)
        return groups

    def _counts(self, change: Change) -> bool:
        """Not if all its new findings are of a class that does not fail this run."""
        new = [finding for finding in self.results.new_findings if finding.id in change.findings]
        return not new or any(finding.is_of(self.results.fail_on) for finding in new)

    def _old_tally(self, tally: Cell | Suite) -> Cell | Suite | None:
        return self._old_tallies.get((self._earlier[tally.subject], tally.label))

    def _old_timing(self, timing: Timing) -> Timing | None:
        return self._old_timings.get((self._earlier[timing.subject], timing.workload, timing.threads))

    def _old_findings(self, subject: str) -> list[Finding]:
        return [old for old in self.baseline.findings if old.subject == self._earlier[subject]]

    def _new_forms(self, finding: Finding) -> list[Form]:
        earlier = self._old_findings(finding.subject)
        return [form for form in finding.forms if not any(self._is_same_bug(old, form) for old in earlier)]

    def _is_same_bug(self, old: Finding, new: Form) -> bool:
        """Compares identities. A replay tells those that an old finding has on this backend."""
        replays = filter(None, self._replays[new.subject, old.id])
        identities = [replay.identity for replay in replays if replay.outcome is ReplayOutcome.fails]
        identities += [form.identity for form in old.forms]
        return any(identity and identity.matches(new.identity) for identity in identities)

    def _new_findings(self) -> Iterator[Change]:
        for one in self.results.new_findings:
            if forms := self._new_forms(one):
                yield Change(Topic.FINDING, Kind.NEW, one.subject, one.id, forms[0].summary, (one.id,))

    def _fate(self, subject: str, old: Finding) -> Change:
        """What became of one of the baseline's findings."""

        def change(kind: Kind, detail: str, findings: list[Finding] | None = None) -> Change:
            return Change(Topic.FINDING, kind, subject, old.id, detail, tuple(one.id for one in findings or ()))

        present = [finding for finding in self.results.findings if finding.subject == subject]
        replays = self._replays[subject, old.id]
        if failed := next((replay for replay in replays if replay and replay.identity), None):
            shown = [one for one in present if any(form.identity == failed.identity for form in one.forms)]
            how = "Its case now fails in another way. " if failed.outcome is ReplayOutcome.fails_otherwise else ""
            return change(Kind.STILL_FAILING, how + failed.detail, shown)
        if again := [one for one in present if any(self._is_same_bug(old, form) for form in one.forms)]:
            return change(Kind.STILL_FAILING, again[0].summary, again)
        if all(replay and replay.outcome is ReplayOutcome.passes for replay in replays):
            return change(Kind.FIXED, f"Was: {old.summary}")
        if any(replays):
            doubts = (replay.detail for replay in replays if replay and replay.detail)
            return change(Kind.NOT_CHECKED, next(doubts, "Only some of its cases were replayed."))
        if alike := [one for one in present if belong_together(old, one)]:
            return change(Kind.NOT_CHECKED, "Its case was not replayed, and a finding like it shows.", alike)
        if self._was_tested_again(subject, old):
            return change(Kind.NOT_SEEN, f"Was: {old.summary}")
        return change(Kind.NOT_CHECKED, "Its case was not replayed, and what showed it was not tested again.")

    def _was_tested_again(self, subject: str, old: Finding) -> bool:
        """A suite's graphs hold only the operators that the run selected, so those must have been tested too."""
        tested = [tally for tally in self.results.tallies if tally.subject == subject and tally.judged]
        has_ops = {tally.op for tally in tested if isinstance(tally, Cell)}.issuperset(old.ops)
        return has_ops and any(one and old in self.baseline.findings_in(one) for one in map(self._old_tally, tested))

    def _tallies(self) -> Iterator[Change]:
        unexplained = self.results.unexplained
        for tally in self.results.tallies:
            old = self._old_tally(tally)
            if tally in unexplained:
                yield Change(Topic.VERDICT, Kind.FAILING, tally.subject, tally.label, "It fails without a finding.")
            elif old and (kind := self._kind_of_change(old, tally)):
                # The reason is that of one unsupported or inconclusive case, which need not have decided the verdict.
                reason = f": {tally.reason}" if tally.reason and set(tally.counts) == {tally.verdict} else ""
                detail = f"Was {old.verdict}, now {tally.verdict}{reason}."
                ids = tuple(finding.id for finding in self.results.findings_in(tally))
                yield Change(Topic.VERDICT, kind, tally.subject, tally.label, detail, ids)

    def _kind_of_change(self, old: Cell | Suite, new: Cell | Suite) -> Kind | None:
        if new.verdict in (old.verdict, Verdict.KNOWN):
            return None
        if new.verdict is Verdict.FAIL:
            return None if old.verdict in _FAILING or self._met_old_bugs(new) else Kind.FAILING
        if new.verdict in _SOUND and old.verdict in _FAILING:
            findings = self.baseline.findings_in(old)
            fixed = findings and all((new.subject, one.id) in self._fixed for one in findings)
            return Kind.FIXED if fixed else Kind.NOT_SEEN
        if new.verdict is Verdict.PASS:
            return Kind.SUPPORTED
        if new.verdict is Verdict.INCONCLUSIVE:
            return Kind.INCONCLUSIVE if old.verdict in _SOUND else None
        return Kind.UNSUPPORTED if old.verdict in (Verdict.PASS, *_FAILING) else None

    def _met_old_bugs(self, tally: Cell | Suite) -> bool:
        """Another seed, or a replay, may meet an old bug in a cell that happened to pass before."""
        reseeded = {run.seed for run in self.results.runs} != {run.seed for run in self.baseline.runs}
        are_old = all(one.known is not None or one.id in self.excused for one in self.results.findings_in(tally))
        return (reseeded or not tally.counts.get(Verdict.FAIL)) and are_old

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
            yield Change(Topic.TIME, kind, new.subject, what, f"Takes {growth:.2f}x the time, {remark}.")

    def _untested(self) -> Iterator[Change]:
        for subject, earlier in self._earlier.items():
            labels = {tally.label for tally in self.results.tallies if tally.subject == subject}
            gone = [old.label for old in self.baseline.tallies if old.subject == earlier and old.label not in labels]
            if gone:
                what = ", ".join(gone[:3]) + (f" and {len(gone) - 3} more" if gone[3:] else "")
                yield Change(Topic.VERDICT, Kind.UNCLEAR, subject, what, "In the baseline, but not tested this time.")
