"""What changed between a baseline and newer results."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from ..findings import Finding, Form, Identity
from ..findings.grouping import belong_together
from ..judge import Verdict
from ..results import Cell, Replay, ReplayOutcome, Results, Suite, Timing
from ..results.baselines import case_digest, counterpart
from ..triage.slowdowns import clear_factor
from .plain_text import count, some

#: A change of time counts once it passes this share, plus twice the spreads of the two measurements.
LEAST_CHANGE = 0.10
#: The share for brief timings, which come in hundreds. Between two runs of one build they moved by up to a sixth.
_LEAST_BRIEF_CHANGE = 0.25
_TIME_FOR_LONGER = "Use `bench --time 0.5`."

_SOUND = (Verdict.PASS, Verdict.SAME, Verdict.REFUSED)
_FAILING = (Verdict.FAIL, Verdict.KNOWN)


class Kind(StrEnum):
    """The kinds of change, in the order of the report."""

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
class BaselineChange:
    topic: Topic
    kind: Kind
    subject: str
    #: The id of a finding, a cell, a suite or a workload.
    what: str
    detail: str
    #: The ids of the newer results' findings that show it.
    findings: tuple[str, ...] = ()
    #: Whether all the failures behind it are of classes that `--fail-on` leaves out.
    is_tolerated: bool = False
    #: That of the finding, if it is about one.
    title: str = ""
    #: Whether it is a cell or suite that fails by a new finding, which is a regression already.
    repeats_finding: bool = False

    @property
    def fails_run(self) -> bool:
        return self.kind.is_regression and not self.is_tolerated


class Comparison:
    """Compares results with a baseline. Raises ValueError if they have nothing in common, as anything would pass."""

    def __init__(self, results: Results, baseline: Results, name: str = "") -> None:
        self.results, self.baseline, self.name = results, baseline, name
        tested = {one.subject: one for one in (*results.tallies, *results.forms, *results.timings, *results.replays)}
        self._earlier = {subject: counterpart(one, results.runs, baseline) for subject, one in tested.items()}
        self._old_tallies = {(tally.subject, tally.label): tally for tally in baseline.tallies}
        self._old_timings = {(timing.subject, timing.workload, timing.threads): timing for timing in baseline.timings}
        # Of several runs that replayed one case, one that saw it fail decides.
        failures_last = sorted(results.replays, key=lambda replay: replay.identity is not None)
        replays = {(replay.subject, replay.case): replay for replay in failures_last}
        #: The baseline's findings, each with the subject that it is compared on and the replay of each of its cases.
        self._old = [
            (subject, old, [replays.get((subject, case_digest(form.case_text))) for form in old.forms])
            for subject, earlier in self._earlier.items()
            for old in baseline.findings
            if old.subject == earlier
        ]
        self.has_replays = any(any(replayed) for _, _, replayed in self._old)
        pairs = [(new, old) for new in results.timings if (old := self._old_timing(new)) and old.invoke > 0]
        #: The timings that both have. In a brief one, threads may wait for a core throughout, so those stand apart.
        self._timed = [(new, old) for new, old in pairs if new.threads == 1 or not (new.is_brief or old.is_brief)]
        self._too_brief = [new for new, old in pairs if new.threads > 1 and (new.is_brief or old.is_brief)]
        if not any([self.has_replays, self._timed, *map(self._old_tally, results.tallies)]):
            if self._too_brief:
                raise ValueError(f"timings on several threads were too brief to compare. {_TIME_FOR_LONGER}")
            raise ValueError("it has no operator, suite or workload of the same backend as the results")

        #: The keys of the newer forms that the baseline has too.
        self._old_keys = {form.key for one in self._old for form in self._forms_like(*one)}
        #: The ids of the newer findings that the baseline excuses.
        self.excused = {finding.id for finding in results.findings if not self._new_forms(finding.forms)}
        fates = [self._fate(*one) for one in self._old]
        self._fixed = {(fate.subject, fate.what) for fate in fates if fate.kind is Kind.FIXED}
        new = list(self._new_findings(fates))
        self._regressed = {change.what for change in new if change.fails_run}
        changes = [*new, *_apart_from(new, fates), *self._tallies(), *self._timings(), *self._untested()]
        changes += self._untimed()
        self.changes = sorted(changes, key=lambda change: list(Kind).index(change.kind))
        self.regressions = [change for change in self.changes if change.fails_run and not change.repeats_finding]
        self.groups: dict[tuple[Topic, Kind], list[BaselineChange]] = {}
        for change in self.changes:
            self.groups.setdefault((change.topic, change.kind), []).append(change)

    @property
    def exit_code(self) -> int:
        if self.regressions or self.results.beyond_rounding:  # A baseline excuses no difference from given outputs.
            return 1
        return 2 if self.results.incomplete else 0

    def _old_tally(self, tally: Cell | Suite) -> Cell | Suite | None:
        return self._old_tallies.get((self._earlier[tally.subject], tally.label))

    def _old_timing(self, timing: Timing) -> Timing | None:
        old = self._old_timings.get((self._earlier[timing.subject], timing.workload, timing.threads))
        return old if old and old.shapes == timing.shapes else None  # Another seed gives a layer other sizes.

    def _forms_like(self, subject: str, old: Finding, replays: list[Replay | None]) -> list[Form]:
        """Gives the newer forms that match an old finding. Its replays tell the identities that it has today."""
        identities = [one.identity for one in replays if one and one.identity and one.outcome is ReplayOutcome.fails]
        identities += [form.identity for form in old.forms]
        present = (form for form in self.results.forms if form.subject == subject)
        return [form for form in present if any(identity.matches(form.identity) for identity in identities)]

    def _new_forms(self, forms: list[Form]) -> list[Form]:
        return [form for form in forms if form.key not in self._old_keys]

    def _tolerates(self, forms: list[Form]) -> bool:
        classes = {form.fault_class for form in forms if form.known is None}
        return bool(classes) and classes.isdisjoint(self.results.fail_on)

    def _new_findings(self, fates: list[BaselineChange]) -> Iterator[BaselineChange]:
        for one in self.results.new_findings:
            if new := self._new_forms(one.forms):
                detail = new[0].summary
                if was := some(old.what for old in fates if old.kind is Kind.STILL_FAILING and one.id in old.findings):
                    detail += f" It goes back to the baseline's {was}, which lacks this form."
                yield BaselineChange(
                    Topic.FINDING, Kind.NEW, one.subject, one.id, detail, (one.id,), self._tolerates(new), one.title
                )

    def _fate(self, subject: str, old: Finding, replays: list[Replay | None]) -> BaselineChange:
        """Says what became of one of the baseline's findings."""
        present = [finding for finding in self.results.findings if finding.subject == subject]

        def change(kind: Kind, detail: str, shown: Collection[Identity | None] = ()) -> BaselineChange:
            ids = (one.id for one in present if any(form.identity in shown for form in one.forms))
            return BaselineChange(Topic.FINDING, kind, subject, old.id, detail, tuple(ids), title=old.title)

        if failed := next((replay for replay in replays if replay and replay.identity), None):
            how = "Its case now fails in another way. " if failed.outcome is ReplayOutcome.fails_otherwise else ""
            return change(Kind.STILL_FAILING, how + failed.detail, [failed.identity])
        if again := self._forms_like(subject, old, replays):
            return change(Kind.STILL_FAILING, again[0].summary, [form.identity for form in again])
        if all(replay and replay.outcome is ReplayOutcome.passes for replay in replays):
            return change(Kind.FIXED, "Its case was replayed, and now passes.")
        if any(replays):
            doubts = (replay.detail for replay in replays if replay and replay.detail)
            return change(Kind.NOT_CHECKED, next(doubts, "Only some of its cases were replayed."))
        if alike := [one.identity for one in present if belong_together(old, one)]:
            return change(Kind.NOT_CHECKED, "Its case was not replayed, and a finding like it shows.", alike)
        if self._was_tested_again(subject, old):
            return change(Kind.NOT_SEEN, "It may still be there: its case was not replayed, and no other showed it.")
        return change(Kind.NOT_CHECKED, "Its case was not replayed, and what showed it was not tested again.")

    def _was_tested_again(self, subject: str, old: Finding) -> bool:
        """Says whether a cell or suite that showed a finding was run again, in a run that had its operators."""
        tested = [tally for tally in self.results.tallies if tally.subject == subject and tally.judged]
        has_ops = {tally.op for tally in tested if isinstance(tally, Cell)}.issuperset(old.ops)
        return has_ops and any(one and old in self.baseline.findings_in(one) for one in map(self._old_tally, tested))

    def _tallies(self) -> Iterator[BaselineChange]:
        unexplained = self.results.unexplained
        for tally in self.results.tallies:
            old = self._old_tally(tally)
            if tally in unexplained:
                yield BaselineChange(
                    Topic.VERDICT, Kind.FAILING, tally.subject, tally.label, "It fails without a finding."
                )
            elif old and (kind := self._kind_of_change(old, tally)):
                # The reason is that of one unsupported or inconclusive case, which need not have decided the verdict.
                reason = f": {tally.reason}" if tally.reason and set(tally.counts) == {tally.verdict} else ""
                detail = f"Was {old.verdict}, now {tally.verdict}{reason}."
                detail += " That may be luck, since no replay shows that its faults are gone." * (kind is Kind.NOT_SEEN)
                ids, forms = tuple(one.id for one in self.results.findings_in(tally)), self.results.forms_in(tally)
                change = BaselineChange(
                    Topic.VERDICT, kind, tally.subject, tally.label, detail, ids, self._tolerates(forms)
                )
                yield replace(change, repeats_finding=kind is Kind.FAILING and not self._regressed.isdisjoint(ids))

    def _kind_of_change(self, old: Cell | Suite, new: Cell | Suite) -> Kind | None:
        if new.verdict in (old.verdict, Verdict.KNOWN):
            return None
        if new.verdict is Verdict.FAIL:
            return None if old.verdict in _FAILING or self._met_old_bugs(new) else Kind.FAILING
        if new.verdict in _SOUND and old.verdict in _FAILING:
            findings = self.baseline.findings_in(old)
            fixed = findings and all((new.subject, one.id) in self._fixed for one in findings)
            return Kind.FIXED if fixed else Kind.NOT_SEEN
        if isinstance(new, Suite) and {old.verdict, new.verdict} == {Verdict.PASS, Verdict.REFUSED}:
            return None  # Whether a suite of invalid cases has a valid step is a matter of chance.
        if new.verdict is Verdict.PASS:
            return Kind.SUPPORTED
        if new.verdict is Verdict.INCONCLUSIVE:
            return Kind.INCONCLUSIVE if old.verdict in _SOUND else None
        return Kind.UNSUPPORTED if old.verdict in (Verdict.PASS, *_FAILING) else None

    def _met_old_bugs(self, tally: Cell | Suite) -> bool:
        """Says whether a cell that passed before now fails only as another seed, or a replay, met an old bug in it."""
        reseeded = {run.seed for run in self.results.runs} != {run.seed for run in self.baseline.runs}
        are_old = all(form.known is not None for form in self._new_forms(self.results.forms_in(tally)))
        return (reseeded or not tally.counts.get(Verdict.FAIL)) and are_old

    def _timings(self) -> Iterator[BaselineChange]:
        same_cpu = {run.cpu for run in self.results.runs} == {run.cpu for run in self.baseline.runs}
        for new, old in self._timed:
            is_brief, spreads = new.is_brief or old.is_brief, 2 * (new.spread + old.spread)
            growth, noise = new.invoke / old.invoke, 1 + (_LEAST_BRIEF_CHANGE if is_brief else LEAST_CHANGE) + spreads
            if new.backend == "golden" or 1 / noise <= growth <= noise:  # Golden is a yardstick, and not under test.
                continue
            # Backends are timed in turns, so a busy machine slows them all.
            others = [
                other.invoke / before.invoke
                for other, before in self._timed
                if other.subject != new.subject and (other.workload, other.threads) == (new.workload, new.threads)
            ]
            # Among hundreds of layers, linking alone slows some down. With no other backend, so may a busy machine.
            clear = clear_factor(new.cell[:1] if new.cell and others else ()) + spreads if is_brief else noise
            kind, remark = Kind.SLOWER if growth > 1 else Kind.FASTER, f"where noise explains a factor of {noise:.2f}"
            if not same_cpu:
                kind, remark = Kind.UNCLEAR, "but on another processor"
            elif growth > 1 and others and growth <= noise * min(others):
                kind, remark = Kind.UNCLEAR, f"but the backend timed beside it takes {min(others):.2f}x"
            elif 1 / clear <= growth <= clear * max(min(others, default=1), 1):
                kind, remark = Kind.UNCLEAR, f"but so brief a timing must change by a factor of {clear:.2f}"
            what = new.workload + (f" on {new.threads} threads" if new.threads > 1 else "")
            yield BaselineChange(Topic.TIME, kind, new.subject, what, f"Takes {growth:.2f}x the time, {remark}.")

    def _untimed(self) -> Iterator[BaselineChange]:
        """Says which of the baseline's timings were not compared."""
        for subject, earlier in self._earlier.items():
            own = [new for new in self.results.timings if new.subject == subject and new.backend != "golden"]
            if not own:
                continue
            if brief := sum(new.subject == subject for new in self._too_brief):
                detail = f"On several threads, they were too brief to compare. {_TIME_FOR_LONGER}"
                yield BaselineChange(Topic.TIME, Kind.UNCLEAR, subject, count(brief, "timing"), detail)
            again = {new.workload for new in own if self._old_timing(new)}
            names = (old.workload for old in self.baseline.timings if old.subject == earlier)
            if what := some(name for name in dict.fromkeys(names) if name not in again):
                detail = "In the baseline, but not timed this time at the same sizes and threads."
                yield BaselineChange(Topic.TIME, Kind.UNCLEAR, subject, what, detail)

    def _untested(self) -> Iterator[BaselineChange]:
        for subject, earlier in self._earlier.items():
            labels = {tally.label for tally in self.results.tallies if tally.subject == subject}
            gone = [old.label for old in self.baseline.tallies if old.subject == earlier and old.label not in labels]
            if what := some(gone):
                yield BaselineChange(
                    Topic.VERDICT, Kind.UNCLEAR, subject, what, "In the baseline, but not tested this time."
                )


def _apart_from(new: list[BaselineChange], fates: list[BaselineChange]) -> Iterator[BaselineChange]:
    """Leaves out the old findings that go on only in new ones, so that no finding is both new and still failing."""
    new_ids = {change.what for change in new}
    for fate in fates:
        others = tuple(one for one in fate.findings if one not in new_ids)
        if fate.kind is not Kind.STILL_FAILING or not fate.findings:
            yield fate
        elif others:
            yield replace(fate, findings=others)
