"""A whole run: probing the backend, handing out tasks, and gathering what they find."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from ..backends import Backend
from ..core.files import FileError
from ..findings import Form, Identity
from ..findings.known import KnownFailure
from ..isolation.errors import WorkerError, why_stopped
from ..results import Results, Run, describe_run, merge
from ..strategies import Scope
from ..triage.replays import forms_to_replay, replay, review_known
from ..triage.starting import start_tester
from ..triage.triage import Triage
from .aiming import Aiming, read_code
from .batch import EVERY_POINT, CampaignState, FinishedBatch, run_task
from .comparisons import count_bugs
from .corpus import Corpus
from .pool import Pool
from .probing import scope_of
from .steering import Steering
from .tasks import CellKey, SourceName, Task, plan
from .templates import Templates, endless_tasks, template_tasks
from .time_limit import Deadlines, OutOfTime, time_limit

#: How often a timed run updates what steers it, once it is well under way.
_STEERING_SECONDS = 2.0
#: The run ends once this many batches have been cut short by hangs, or one if the backend has passed no case.
_MOST_CUT_SHORT = 3
#: A comparison ends early if at least this many of its batches, and half of them, have regressions.
_MOST_REGRESSED = 24


@dataclass(frozen=True)
class CampaignSettings:
    backend: Backend
    cells: Sequence[CellKey]
    seed: int
    examples: int
    jobs: int
    #: The command line that repeats the run.
    command: str
    #: With a time, the run goes on for that long from `started`, steered by what it finds.
    seconds: float | None = None
    started: float = field(default_factory=time.monotonic)
    shard: tuple[int, int] = (1, 1)
    known: tuple[KnownFailure, ...] = ()
    #: Earlier results, whose forms are replayed.
    baseline: Results | None = None
    source: SourceName = "stream"
    #: The folder that keeps the cases which reached new code.
    corpus: Path | None = None
    #: With these, the cases are a model's, and are not generated.
    templates: Templates | None = None
    #: What earlier campaigns of the same command found. A timed run does not shrink these in full again.
    seen: tuple[Identity, ...] = ()
    #: The source files and functions whose cases are favoured.
    aims: tuple[str, ...] = ()


def run_campaign(
    settings: CampaignSettings, on_form: Callable[[Form], None], on_progress: Callable[[float, int], None]
) -> Results:
    """Runs a campaign. `on_form` gets each form once, and `on_progress` the share that is done and the cases so far.

    Raises WorkerError if the backend cannot be started. Once it has been, an interruption gives partial results.
    """
    return _Campaign(settings, on_form, on_progress).run()


class _Campaign:
    def __init__(
        self, settings: CampaignSettings, on_form: Callable[[Form], None], on_progress: Callable[[float, int], None]
    ) -> None:
        self.settings, self.on_form, self.on_progress = settings, on_form, on_progress
        self.deadlines = Deadlines.after(settings.started, settings.seconds)
        self.parts: list[Results] = []
        self.merged_at = settings.started
        #: By key, the forms that no finished task has brought back, which an interruption must not lose.
        self.unreported: dict[object, Form] = {}
        self.announced: set[object] = set()
        #: The identities of the new forms so far, in order.
        self.seen = dict.fromkeys(settings.seen)
        self.corpus = Corpus(settings.corpus, settings.cells) if settings.corpus else None
        #: The coverage points that any case has reached, one bit each.
        self.reached = 0
        self.cases = 0
        #: Why each batch that was cut short leaves the run incomplete.
        self.cut_short: list[str] = []
        self.most_cut_short = _MOST_CUT_SHORT
        #: For each batch, whether it had a regression.
        self.regressed: list[bool] = []

    def run(self) -> Results:
        settings = self.settings
        stored = self.corpus.arrivals(self.deadlines.may_start) if self.corpus else []  # A bad file stops the run.
        with Pool(settings.jobs, self.start_triage, self.deadlines.end, self.note) as pool:
            identity = pool.run_one(_identity)
            self.aiming = Aiming(settings.aims, read_code(pool, identity, self.deadlines.end))
            run = describe_run(settings.backend.name, identity, settings.command)
            run.seed, run.shard = settings.seed, settings.shard
            try:
                self.replay_records(pool, run)
                if settings.seconds:
                    self.run_until_deadline(pool, stored)
                else:
                    self.run_plan(pool, stored)
                run.partial = min(self.cut_short, default=None)
            except (KeyboardInterrupt, WorkerError) as error:
                run.partial = why_stopped(error)
            except FileError:
                raise
            except Exception:  # What has been found so far is still worth its reports.
                traceback.print_exc()
                run.partial = "xnn-conform itself failed, which says nothing about the backend"
        run.seconds = time.monotonic() - settings.started
        coverage = {identity["sha256"][:8]: self.aiming.coverage(self.reached)} if self.aiming.code else {}
        return merge([Results(runs=[run], forms=list(self.unreported.values()), coverage=coverage), *self.parts])

    def start_triage(self, on_form: Callable[[Form], None]) -> Triage:
        settings = self.settings
        return Triage(start_tester(settings.backend), settings.known, on_form, private=bool(settings.templates))

    def state(self, seen: Iterable[Identity] = ()) -> CampaignState:
        covered = self.corpus.covered if self.corpus else EVERY_POINT
        return CampaignState(list(seen), self.deadlines, covered, self.settings.backend.threads, self.aiming.all_points)

    def note(self, form: Form) -> None:
        """Records a form while its task is still running."""
        if form.key not in self.announced:
            self.announced.add(form.key)
            self.unreported[form.key] = form
            self.seen[form.identity] = None
            self.on_form(form)

    def take(self, part: Results) -> None:
        """Adds the results of a task that has ended."""
        self.parts.append(part)
        for form in part.forms:
            self.unreported.pop(form.key, None)

    def in_time(self, pool: Pool, function: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Yields the answers of those jobs that end before the time runs out."""
        jobs = ((_within, (self.deadlines.end, function, *one)) for one in arguments)
        return filter(None, pool.run(takewhile(self.deadlines.may_start, jobs)))

    def replay_records(self, pool: Pool, run: Run) -> None:
        settings, (index, count) = self.settings, self.settings.shard
        old_forms = forms_to_replay(settings.baseline, run) if settings.baseline else []
        for function, records in ((review_known, settings.known[index - 1 :: count]), (replay, old_forms)):
            for part in self.in_time(pool, function, ((record,) for record in records)):
                self.take(part)

    def probe(self, pool: Pool, cells: Sequence[CellKey]) -> Scope:
        settings = self.settings
        shares = (cells[start :: settings.jobs] for start in range(settings.jobs))
        scopes = list(
            self.in_time(pool, _probe, ((one, settings.seed, settings.examples, settings.source) for one in shares))
        )
        return Scope(
            frozenset().union(*(one.cells for one in scopes)), frozenset().union(*(one.avoid for one in scopes))
        )

    def run_plan(self, pool: Pool, stored: Sequence[Task]) -> None:
        """Runs an untimed run's tasks. None hears of another's forms, so jobs and shards cannot change the results."""
        settings, (index, count) = self.settings, self.settings.shard
        if settings.templates:
            planned = template_tasks(settings.templates, settings.seed, settings.examples)
        else:
            scope = self.probe(pool, settings.cells)
            self.most_cut_short = _MOST_CUT_SHORT if scope.cells else 1
            planned = plan(
                settings.cells, scope, seed=settings.seed, examples=settings.examples, source=settings.source
            )
        # Each list is divided by itself: the shards may find corpora of different sizes, but must divide one plan.
        tasks = [*stored[index - 1 :: count], *planned[index - 1 :: count]]
        number, total = 0, len(tasks) + self.aiming.extra_tasks(len(tasks))
        for group in chain([tasks], self.aiming.rounds(planned, total - len(tasks), index)):
            for done in pool.run((run_task, (task, self.state())) for task in takewhile(self.may_start, group)):
                number += 1
                self.take_batch(done, number / total)

    def may_start(self, _task: Task) -> bool:
        return self.deadlines.may_start() and len(self.cut_short) < self.most_cut_short

    def run_until_deadline(self, pool: Pool, stored: Sequence[Task]) -> None:
        settings, (index, count) = self.settings, self.settings.shard
        steering = None
        if settings.templates:
            tasks = endless_tasks(settings.templates, settings.seed, settings.examples, index)
        else:
            lacking = Scope(avoid=self.probe(pool, ()).avoid)
            steering = Steering(settings.cells, lacking, seed=settings.seed, examples=settings.examples, shard=index)
            steering.aim(self.aiming)
            steering.add_planned(settings.cells[index - 1 :: count])
            steering.add_stored(stored)  # All of them, since each shard needs to know what the corpus covers.
            tasks = self.steered_tasks(steering)
        for done in pool.run((run_task, (task, self.state(self.seen))) for task in takewhile(self.may_start, tasks)):
            (tally,) = done.results.tallies
            if steering:
                steering.note_end(tally.label, done.batch, tally.seconds)
            self.take_batch(done, (time.monotonic() - settings.started) / (settings.seconds or 1))

    def steered_tasks(self, steering: Steering) -> Iterator[Task]:
        while True:
            now = time.monotonic()
            if now - self.merged_at > min(_STEERING_SECONDS, (now - self.settings.started) / 4):
                self.parts, self.merged_at = [merge(self.parts)], now
                steering.learn(self.parts[0])
                steering.add_stored(self.corpus.arrivals() if self.corpus else ())
            yield replace(steering.next_task(), source=self.settings.source)

    def take_batch(self, done: FinishedBatch, share_done: float) -> None:
        self.take(done.results)
        self.reached |= done.reached
        self.aiming.learn(done.hits)
        self.cut_short += filter(None, [done.partial])
        self.regressed.append(bool(self.settings.backend.against and count_bugs(done.results.forms)))
        if sum(self.regressed) >= max(_MOST_REGRESSED, len(self.regressed) / 2):
            self.cut_short += ["most operators so far have regressions"] * self.most_cut_short
        if self.corpus:
            for text, points in done.corpus_cases:
                self.corpus.offer(text, points)
        self.cases += sum(tally.examples for tally in done.results.tallies)
        self.on_progress(share_done, self.cases)


# Jobs for the pool


def _identity(triage: Triage) -> dict[str, str]:
    return triage.tester.identity


def _probe(triage: Triage, *arguments: Any) -> Scope:
    return scope_of(triage.tester, *arguments)


def _within(triage: Triage, end: float, function: Callable[..., Any], *arguments: object) -> Any:
    with suppress(OutOfTime), time_limit(end):
        return function(triage, *arguments)
