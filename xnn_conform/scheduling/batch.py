"""Running and judging the cases of one task."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import msgspec
import numpy as np

from ..backends import Backend
from ..core import Array
from ..findings import Form, Identity
from ..graph import Case, case_text
from ..judge import Deviation, Judgement, Verdict, judge_against
from ..results import Cell, Results, Suite, merge
from ..results.schema import JUDGED
from ..runtime import PAST_A_LIMIT
from ..shrinking.tensors import element_count
from ..strategies.reach import traits
from ..triage.comparing import ComparingTester
from ..triage.repetition import Failure
from ..triage.starting import start_tester
from ..triage.tester import Examined
from ..triage.triage import Triage
from .comparisons import BatchComparison, count_bugs
from .corpus import StoredTask
from .layers import layers_to_compare
from .tasks import Task
from .time_limit import Deadlines, OutOfTime, time_limit

#: A backend that judges none of this many cases, or of as many as were asked for, lacks the whole target.
FIRST_DRAWS = 6
#: Otherwise up to this many are drawn for each that was asked for.
_DRAWS_A_CASE = 10
#: A new process costs more than most cases, so up to this many share one. That also shows what one leaves for the next.
_CASES_A_PROCESS = 32
#: In elements, for a case that goes into the corpus or is kept unshrunk beside another.
_LARGEST_KEPT = 50_000
#: A batch is cut short once it has waited for hangs for this many seconds, as `Incident.waited` counts them.
LONGEST_WAIT = 40
#: Against a reference, a batch ends once it has given this many forms of the class `bug`.
_MOST_REGRESSIONS = 3
#: The set of all coverage points, as an integer with every bit set.
EVERY_POINT = -1


class CampaignState(NamedTuple):
    """What a task is told of its campaign."""

    #: A failure with one of these identities is not shrunk in full.
    seen: Sequence[Identity] = ()
    deadlines: Deadlines = Deadlines()
    #: The cases that reach other coverage points than these are brought back.
    covered: int = EVERY_POINT
    #: Overrides the thread count of every case. It goes into the case, where shrinking can change it.
    threads: int | None = None
    #: The coverage points of the code that the run is aimed at.
    aimed: int = 0


class Hit(NamedTuple):
    """A judged case that reached code which the run is aimed at."""

    task: Task
    #: Its index in the task.
    number: int
    points: int
    failed: bool


class FinishedBatch(NamedTuple):
    """What a batch brings back. Sets of coverage points are integers, with one bit for each."""

    results: Results
    #: The task's batch number.
    batch: int
    reached: int
    #: The cases that reached new code and did not fail: the text of each, unless it is stored, and its points.
    corpus_cases: list[tuple[str | None, int]]
    #: Why the batch leaves the run incomplete, if it does.
    partial: str | None
    hits: Sequence[Hit] = ()


def run_task(triage: Triage, task: Task, campaign: CampaignState = CampaignState()) -> FinishedBatch:  # noqa: B008
    """Generates, runs and judges a task's cases."""
    triage.seen = list(campaign.seen)
    triage.suspects = [identity.ops[0] for identity in campaign.seen if len(identity.ops) == 1]
    return _Batch(task, triage, campaign).run()


class _Batch:
    def __init__(self, task: Task, triage: Triage, campaign: CampaignState) -> None:
        self.task, self.triage, self.tester, self.campaign = task, triage, triage.tester, campaign
        self.covered, self.reached = campaign.covered, 0
        self.corpus_cases: list[tuple[str | None, int]] = []
        self.hits: list[Hit] = []
        self.forms: list[Form] = []
        self.reach: Counter[str] = Counter()
        self.deviations: list[Deviation] = []
        self.calls = dict.fromkeys(self.tester.worker.entry_points, 0)
        #: The cases that have run and are yet to be counted.
        self.pending: deque[Examined] = deque()
        self.partial: str | None = None
        self.comparison: BatchComparison | None = None
        if isinstance(self.tester, ComparingTester):
            self.comparison = BatchComparison(self.tester, private=triage.private)
        self.longest_wait = self.tester.waited + LONGEST_WAIT
        subject = msgspec.structs.asdict(self.tester.subject)
        self.tally: Cell | Suite
        if isinstance(task.target, str):
            self.tally = Suite(**subject, name=task.target)
        else:
            self.tally = Cell(**subject, op=task.target[0], datatype=str(task.target[1]))

    def run(self) -> FinishedBatch:
        started, tally = time.monotonic(), self.tally
        try:
            with time_limit(self.campaign.deadlines.end):
                while (count := self._cases_to_draw()) and self._may_go_on():
                    self._run_together(range(tally.examples, tally.examples + count))
                    self._settle_pending()
                self._compare_layers()
        except OutOfTime:
            self._give_up_pending()
        tally.wanted = self.task.examples if self.campaign.deadlines.may_start() else tally.judged
        tally.seconds = time.monotonic() - started
        results = Results(
            forms=self.forms, fixes=self.comparison.fixes if self.comparison else [], reach=dict(self.reach)
        )
        results.deviations[tally.subject] = tuple(self.deviations)
        if self.calls:
            results.calls[self.tester.worker.identity["sha256"][:8]] = self.calls
        if isinstance(tally, Cell):
            results.cells.append(tally)
        else:
            results.suites.append(tally)
        results = merge([results])
        return FinishedBatch(results, self.task.batch, self.reached, self.corpus_cases, self.partial, self.hits)

    def _may_go_on(self, *_: object) -> bool:
        is_done = self._cut_short_by_hangs() or self._has_enough_regressions()
        return not is_done and self.campaign.deadlines.may_start()

    def _has_enough_regressions(self) -> bool:
        """A change may break every case, and shrinking them all would tell no more."""
        return bool(self.comparison) and count_bugs(self.forms) >= _MOST_REGRESSIONS

    def _compare_layers(self) -> None:
        """Compares the two builds on the cell's layers, in its planned batch, if its cases ran and were no worse."""
        task, is_no_worse = self.task, self.comparison and self.tally.passed and not self.forms
        if is_no_worse and not isinstance(task.target, str) and task.batch == 0:
            layers = layers_to_compare(*task.target, task.seed, self.campaign.threads or 1)
            self.pending.extend(self.tester.examine_together(takewhile(self._may_go_on, layers)))
            self._settle_pending()

    def _cut_short_by_hangs(self) -> bool:
        """Says whether the batch has waited too long, and then marks it as partial."""
        if self.tester.waited > self.longest_wait:
            self.partial = f"the backend keeps hanging in {self.tally.label}"
        return self.partial is not None

    def _cases_to_draw(self) -> int:
        """Gives how many cases to run next. One that was unsupported or inconclusive is replaced by another."""
        wanted, drawn, judged = self.task.examples, self.tally.examples, self.tally.judged
        most = max(wanted * _DRAWS_A_CASE if judged else wanted, FIRST_DRAWS)
        return int(max(min(wanted - judged, min(most, self.task.most_cases) - drawn, _CASES_A_PROCESS), 0))

    def _run_together(self, indices: Iterable[int]) -> None:
        # All are drawn before any is sent: taking turns with the worker would empty the processor's caches each time.
        cases = list(takewhile(self._may_go_on, map(self._case, indices)))
        self.pending.extend(self.tester.examine_together(takewhile(self._may_go_on, cases)))

    def _case(self, index: int) -> Case:
        case = self.task.case(index)
        return replace(case, threads=self.campaign.threads) if self.campaign.threads else case

    def _settle_pending(self) -> None:
        """Counts the cases that shared a process, and turns their failures into forms."""
        before: list[Examined] = []
        passes_none = all(ran.judgement.verdict not in (Verdict.PASS, Verdict.SAME) for ran in self.pending)
        while self.pending:
            ran, forms = self.pending[0], list[Form]()
            if ran.judgement.fault and self._has_enough_regressions():
                self.pending.popleft()
                continue
            if _is_overdue(ran):
                is_hopeless = passes_none and self._has_new_form()
                # Each would take as long again, and the run has its failure.
                if (is_hopeless and self._cut_short_by_hangs()) or (self.partial and self.forms):
                    self.pending.popleft()
                    continue
                if form := self.triage.recognize(ran):
                    forms = [form]
                else:  # It may only be large.
                    ran = self.tester.examine(ran.expectation)
            if ran.judgement.fault and not forms:
                self.pending[0] = ran._replace(is_confirmed=True)
                ran, forms = self.triage.forms_of_seen(ran, before)
            elif self.tester.worker.profile.complete and not self.comparison:
                ran, forms = self._check_golden(ran)
            self._count(ran, forms)
            self.pending.popleft()
            if self.comparison:
                self.comparison.note(ran)
            before = [] if ran.outcome.incident else [*before, ran]

    def _give_up_pending(self) -> None:
        """Counts what is left when the time has run out. Failures are kept as they are, the smallest first.

        A large case takes seconds and megabytes to write, so it is only counted if the batch has a new form already.
        """
        pending = list(self.pending)
        for ran in [*pending[:1], *sorted(pending[1:], key=lambda one: element_count(one.case))]:
            is_spare = element_count(ran.case) > _LARGEST_KEPT and self._has_new_form()
            if _is_overdue(ran):
                self.partial = f"a case of {self.tally.label} was overdue when the time ran out, and may be a hang"
            else:
                fault = None if is_spare else ran.judgement.fault
                self._count(ran, [self.triage.give_up(Failure(ran.case, fault))] if fault else [])

    def _has_new_form(self) -> bool:
        return any(form.known is None for form in self.forms)

    def _check_golden(self, ran: Examined) -> tuple[Examined, list[Form]]:
        """Judges the reference too, as every run on one of our own runtimes does."""
        if ran.expectation.is_golden(ran.outcome):  # Those very bits have just been judged.
            return ran, []
        judgement = judge_against(ran.expectation, ran.expectation.golden)
        if judgement.fault is None:
            return ran, []
        with start_tester(Backend("golden")) as golden:
            triage = Triage(golden, on_form=self.triage.on_form, private=self.triage.private)
            return ran._replace(judgement=judgement), [triage.form_of(Failure(ran.case, judgement.fault))]

    def _count(self, ran: Examined, forms: Iterable[Form]) -> None:
        self.tally.add(ran.judgement)
        self.forms += (msgspec.structs.replace(form, seen_in=(self.tally.label,)) for form in forms)
        self.deviations += ran.judgement.deviations
        self.reach.update(traits(ran.case, ran.expectation.refusal or ran.expectation.plans))
        for function in self.calls.keys() & ran.outcome.called:
            self.calls[function] += 1
        if ran.outcome.coverage is not None and not ran.outcome.incident:  # A stray write may hit the counters.
            self._note_coverage(ran.case, _as_bits(ran.outcome.coverage), ran.judgement)

    def _note_coverage(self, case: Case, points: int, judgement: Judgement) -> None:
        self.reached |= points
        if (aimed := points & self.campaign.aimed) and judgement.verdict in JUDGED:
            self.hits.append(Hit(self.task, self.tally.examples - 1, aimed, judgement.verdict is Verdict.FAIL))
        if not points & ~self.covered or judgement.verdict is Verdict.FAIL:  # A failing case is kept as a form.
            return
        is_stored = isinstance(self.task, StoredTask)
        if is_stored or element_count(case) <= _LARGEST_KEPT:
            self.covered |= points
            self.corpus_cases.append((None if is_stored else case_text(case), points))


def _is_overdue(ran: Examined) -> bool:
    """Says whether a case met the short limits, and has not yet had the full ones."""
    return not ran.is_confirmed and ran.outcome.incident is not None and ran.outcome.incident.kind in PAST_A_LIMIT


def _as_bits(numbers: Array) -> int:
    flags = np.zeros(numbers.max(initial=0) + 1, bool)
    flags[numbers] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
