"""A whole run: probing the backend, handing out tasks, and gathering what they find."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from ..backends import Backend
from ..isolation.worker import WorkerError
from ..results import Finding, Results, Run, describe_run, merge
from ..strategies import Scope
from ..triage.identity import Identity
from ..triage.known import KnownFailure
from .corpus import Corpus
from .pool import Job, Pool
from .replays import replay_jobs
from .steering import Steering, opening
from .tasks import Cell, SourceName, Task, plan
from .templates import Templates, endless_tasks, template_tasks
from .tester import EVERY_POINT, Tester

#: How often a timed run updates what steers it.
_STEERING_SECONDS = 2.0


@dataclass(frozen=True)
class Settings:
    backend: Backend
    cells: Sequence[Cell]
    seed: int
    examples: int
    jobs: int
    #: The command line that repeats the run.
    command: str
    #: With a time, the run goes on past its plan, steered by what it finds.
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
        self.seen: dict[Identity, None] = {}
        self.corpus = Corpus(settings.corpus, settings.cells)
        #: The coverage points that any case has reached, one bit each.
        self.reached = 0

    def run(self) -> Results:
        settings = self.settings
        stored = list(self.corpus.arrivals(settings.seed, settings.examples))  # A bad file stops the run here.
        with Pool(settings.jobs, settings.backend, settings.known, self.note) as pool:
            (identity,) = pool.run(iter([(Tester.describe, ())]))
            run = describe_run(settings.backend.name, identity, settings.command)
            run.seed, run.shard = settings.seed, settings.shard
            try:
                self.check_known(pool)
                self.replay_baseline(pool, run)
                self.test(pool, Scope() if settings.templates else self.probe(pool), stored)
                if self.reached:
                    self.parts += pool.run(iter([(Tester.coverage, (self.reached,))]))
            except KeyboardInterrupt:
                run.partial = "it was interrupted"
            except WorkerError as error:
                run.partial = str(error)
        run.seconds = time.monotonic() - self.started
        return merge([Results(runs=[run], findings=self.unreported), self.merged, *self.parts])

    def note(self, finding: Finding) -> None:
        self.unreported.append(finding)
        self.seen.update(dict.fromkeys(variant.identity for variant in finding.variants))
        if finding.id not in self.announced:
            self.announced.add(finding.id)
            self.on_finding(finding)

    def take(self, part: Results) -> None:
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

    def probe(self, pool: Pool) -> Scope:
        settings = self.settings
        shares = (settings.cells[start :: settings.jobs] for start in range(settings.jobs))
        jobs = ((Tester.scope, (cells, settings.seed, settings.examples, settings.source)) for cells in shares)
        scopes = list(pool.run(jobs))
        return Scope(cells=frozenset().union(*(scope.cells for scope in scopes)), avoid=scopes[0].avoid)

    def test(self, pool: Pool, scope: Scope, stored: Sequence[Task]) -> None:
        settings = self.settings
        index, count = settings.shard
        tasks = plan(settings.cells, scope, seed=settings.seed, examples=settings.examples, source=settings.source)
        if settings.templates:
            tasks = template_tasks(settings.templates, settings.seed, settings.examples)
        tasks = tasks[index - 1 :: count]
        # Each shard of a timed run needs to know all that the corpus covers.
        tasks += stored if settings.seconds else stored[index - 1 :: count]
        jobs = self.timed_jobs(tasks, scope) if settings.seconds else self.planned_jobs(tasks)
        if settings.seconds and settings.templates:
            endless = endless_tasks(settings.templates, settings.seed, settings.examples, index)
            in_time = takewhile(lambda _: time.monotonic() < self.deadline, endless)
            jobs = ((Tester.explore, (task, list(self.seen), self.deadline, EVERY_POINT)) for task in in_time)
        cases = 0
        for done, haul in enumerate(pool.run(jobs), start=1):
            self.take(haul.results)
            self.reached |= haul.reached
            for entry, points in haul.entries:
                self.corpus.offer(entry, points)
            cases += sum(tally.examples for tally in haul.results.tallies)
            elapsed = time.monotonic() - self.started
            self.on_progress(elapsed / settings.seconds if settings.seconds else done / len(tasks), cases)

    def planned_jobs(self, tasks: list[Task]) -> Iterator[Job]:
        """No task hears of another's findings, so that jobs and shards cannot change the results."""
        for task in tasks:
            yield Tester.explore, (task, (), math.inf, self.corpus.covered if self.corpus.folder else EVERY_POINT)

    def timed_jobs(self, tasks: list[Task], scope: Scope) -> Iterator[Job]:
        settings = self.settings
        steering = Steering(
            settings.cells, scope, self.corpus, seed=settings.seed, examples=settings.examples, shard=settings.shard[0]
        )
        waiting = deque(opening(tasks))
        while time.monotonic() < self.deadline:
            if time.monotonic() > self.merged_at + _STEERING_SECONDS:
                self.merged, self.parts, self.merged_at = merge([self.merged, *self.parts]), [], time.monotonic()
                waiting += self.corpus.arrivals(settings.seed, settings.examples)
            task = waiting.popleft() if waiting else replace(steering.next_task(self.merged), source=settings.source)
            yield Tester.explore, (task, list(self.seen), self.deadline, self.corpus.covered)
