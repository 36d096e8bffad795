"""A whole run: probing the backend, handing out tasks, and gathering what they find."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from ..backends import Backend
from ..isolation.errors import WorkerError, why_stopped
from ..results import Finding, Results, Run, describe_run, merge
from ..strategies import Scope
from ..triage.classes import FaultClass
from ..triage.identity import Identity
from ..triage.known import KnownFailure
from .batch import FinishedBatch
from .corpus import Corpus
from .pool import Pool
from .replays import replay_jobs
from .steering import Steering
from .tasks import CellKey, SourceName, Task, plan
from .templates import Templates, endless_tasks, template_tasks
from .tester import EVERY_POINT, CampaignState, Tester

#: How often a timed run updates what steers it, once it is well under way.
_STEERING_SECONDS = 2.0


@dataclass(frozen=True)
class Settings:
    backend: Backend
    cells: Sequence[CellKey]
    seed: int
    examples: int
    jobs: int
    #: The command line that repeats the run.
    command: str
    #: With a time, the run goes on for that long, steered by what it finds.
    seconds: float | None = None
    shard: tuple[int, int] = (1, 1)
    known: tuple[KnownFailure, ...] = ()
    #: Earlier results, whose findings are replayed.
    baseline: Results | None = None
    source: SourceName = "stream"
    #: The folder that keeps the cases which reached new code.
    corpus: Path | None = None
    #: With these, the cases are a model's, and are not generated.
    templates: Templates | None = None
    writes_known: bool = False
    #: The classes of finding that fail the run.
    fail_on: tuple[FaultClass, ...] = tuple(FaultClass)
    #: What earlier campaigns of the same command found. A timed run does not shrink these in full again.
    seen: tuple[Identity, ...] = ()


def run_campaign(
    settings: Settings, on_finding: Callable[[Finding], None], on_progress: Callable[[float, int], None]
) -> Results:
    """`on_progress` is told the share that is done and the cases so far.

    Raises WorkerError if the backend cannot be started. Once it has been, an interruption gives partial results.
    """
    return _Campaign(settings, on_finding, on_progress).run()


class _Campaign:
    def __init__(
        self, settings: Settings, on_finding: Callable[[Finding], None], on_progress: Callable[[float, int], None]
    ) -> None:
        self.settings, self.on_finding, self.on_progress = settings, on_finding, on_progress
        self.started = time.monotonic()
        self.deadline = self.started + (settings.seconds or math.inf)
        self.parts: list[Results] = []
        self.merged, self.merged_at = Results(), self.started
        #: Findings of tasks that have not ended, which an interruption must not lose.
        self.unreported: list[Finding] = []
        self.announced: set[str] = set()
        #: The identities found so far, in order.
        self.seen = dict.fromkeys(settings.seen)
        self.corpus = Corpus(settings.corpus, settings.cells) if settings.corpus else None
        #: The coverage points that any case has reached, one bit each.
        self.reached = 0
        self.cases = 0

    def run(self) -> Results:
        settings = self.settings
        stored = self.corpus.arrivals() if self.corpus else []  # A bad file stops the run here.
        with Pool(settings.jobs, settings.backend, settings.known, self.note) as pool:
            identity = pool.run_one(Tester.describe)
            run = describe_run(settings.backend.name, identity, settings.command)
            run.seed, run.shard = settings.seed, settings.shard
            try:
                self.check_known(pool)
                self.replay_baseline(pool, run)
                if settings.seconds:
                    self.run_until_deadline(pool, stored)
                else:
                    self.run_plan(pool, stored)
                if self.reached:
                    self.parts.append(pool.run_one(Tester.coverage, self.reached))
            except (KeyboardInterrupt, WorkerError) as error:
                run.partial = why_stopped(error)
        run.seconds = time.monotonic() - self.started
        return merge([Results(runs=[run], findings=self.unreported), self.merged, *self.parts])

    @property
    def covered(self) -> int:
        return self.corpus.covered if self.corpus else EVERY_POINT

    def note(self, finding: Finding) -> None:
        """Hears of a finding while its task is still running."""
        self.unreported.append(finding)
        self.seen.update(dict.fromkeys(variant.identity for variant in finding.variants))
        if finding.id not in self.announced:
            self.announced.add(finding.id)
            self.on_finding(finding)

    def take(self, part: Results) -> None:
        """Adds the results of a task that has ended."""
        self.parts.append(part)
        variants = {variant.identity for finding in part.findings for variant in finding.variants}
        self.unreported = [one for one in self.unreported if one.variants[0].identity not in variants]

    def check_known(self, pool: Pool) -> None:
        index, count = self.settings.shard
        entries = range(index - 1, len(self.settings.known), count)
        for part in pool.run((Tester.review_known, (entry,)) for entry in entries):
            self.take(part)

    def replay_baseline(self, pool: Pool, run: Run) -> None:
        if self.settings.baseline:
            started = time.monotonic()
            for part in pool.run(replay_jobs(self.settings.baseline, run)):
                self.take(part)
            self.deadline += time.monotonic() - started  # The time that was asked for is for new cases.

    def probe(self, pool: Pool, cells: Sequence[CellKey]) -> Scope:
        settings = self.settings
        shares = (cells[start :: settings.jobs] for start in range(settings.jobs))
        probing = (settings.seed, settings.examples, settings.source)
        scopes = list(pool.run((Tester.scope, (share, *probing)) for share in shares))
        return Scope(cells=frozenset().union(*(scope.cells for scope in scopes)), avoid=scopes[0].avoid)

    def run_plan(self, pool: Pool, stored: Sequence[Task]) -> None:
        """No task hears of another's findings, so that jobs and shards cannot change the results."""
        settings, (index, count) = self.settings, self.settings.shard
        if settings.templates:
            planned = template_tasks(settings.templates, settings.seed, settings.examples)
        else:
            scope = self.probe(pool, settings.cells)
            planned = plan(
                settings.cells, scope, seed=settings.seed, examples=settings.examples, source=settings.source
            )
        # Each list is divided by itself: the shards may find corpora of different sizes, but must divide one plan.
        tasks = [*stored[index - 1 :: count], *planned[index - 1 :: count]]
        jobs = ((Tester.explore, (task, CampaignState(covered=self.covered))) for task in tasks)
        for number, done in enumerate(pool.run(jobs), start=1):
            self.take_batch(done, number / len(tasks))

    def run_until_deadline(self, pool: Pool, stored: Sequence[Task]) -> None:
        settings, (index, count) = self.settings, self.settings.shard
        if settings.templates:
            self.explore(pool, endless_tasks(settings.templates, settings.seed, settings.examples, index))
            return
        lacking = Scope(avoid=self.probe(pool, ()).avoid)
        steering = Steering(settings.cells, lacking, seed=settings.seed, examples=settings.examples, shard=index)
        steering.add_planned(settings.cells[index - 1 :: count])
        steering.add_stored(stored)  # All of them, since each shard needs to know what the corpus covers.
        self.explore(pool, self.steered_tasks(steering), steering.note_end)

    def explore(
        self, pool: Pool, tasks: Iterator[Task], on_end: Callable[[str, int, float], None] = lambda *_: None
    ) -> None:
        """Hands out tasks until the deadline. `on_end` is told the label, the batch and the seconds of each."""
        settings = self.settings
        # A baseline may excuse a finding, and a known-failure file needs an entry for each form of it.
        trusted = () if settings.baseline or settings.writes_known else settings.fail_on
        jobs = (
            (Tester.explore, (task, CampaignState(list(self.seen), self.deadline, self.covered, trusted)))
            for task in takewhile(lambda _: time.monotonic() < self.deadline, tasks)
        )
        for done in pool.run(jobs):
            (tally,) = done.results.tallies
            on_end(tally.label, done.batch, tally.seconds)
            self.take_batch(done, (time.monotonic() - self.started) / (self.deadline - self.started))

    def steered_tasks(self, steering: Steering) -> Iterator[Task]:
        settings = self.settings
        while True:
            now = time.monotonic()
            if now - self.merged_at > min(_STEERING_SECONDS, (now - self.started) / 4):
                self.merged, self.parts, self.merged_at = merge([self.merged, *self.parts]), [], now
                steering.learn(self.merged)
                steering.add_stored(self.corpus.arrivals() if self.corpus else ())
            yield replace(steering.next_task(), source=settings.source)

    def take_batch(self, done: FinishedBatch, share_done: float) -> None:
        self.take(done.results)
        self.reached |= done.reached
        if self.corpus:
            for text, points in done.corpus_cases:
                self.corpus.offer(text, points)
        self.cases += sum(tally.examples for tally in done.results.tallies)
        self.on_progress(share_done, self.cases)
