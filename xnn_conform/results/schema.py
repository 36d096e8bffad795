"""What a run found: the contents of `results.json`."""

import os
from enum import StrEnum, auto
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ..core.file_kinds import FileKind
from ..core.files import FileError, conform, read_json
from ..judge import Deviation, Judgement, Verdict
from ..triage.classes import FaultClass
from ..triage.findings import Finding, Subject
from ..triage.identity import Identity
from .coverage import Coverage
from .migrations import from_version_1, plan_from_command
from .models import Difference, ModelRun, shares_of
from .plans import CasePlan

FORMAT = "xnn-conform/results"
VERSION = 2

#: The verdicts of the cases that count as tested.
JUDGED = (Verdict.PASS, Verdict.FAIL, Verdict.REFUSED)


class Run(Subject, kw_only=True):
    """One command on one machine."""

    command: str
    tool_version: str
    started: str
    cpu: str
    #: What the backend says that it is: for a library, its file name, hash and API.
    identity: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0
    seed: int | None = None
    #: This shard, counting from 1, and how many there are.
    shard: tuple[int, int] = (1, 1)
    #: For a shard, what it must share with the others.
    plan: CasePlan | None = None
    #: Why the run ended early, if it did.
    partial: str | None = None
    #: The instruction sets that `--isa all` left out, since the processor lacks them.
    lacking_isas: list[str] = field(default_factory=list)


class Tally(Subject, kw_only=True):
    """The cases of one cell or suite."""

    verdict: Verdict = Verdict.INCONCLUSIVE
    examples: int = 0
    #: How many cases were to be judged. More are drawn in place of those that are unsupported or inconclusive.
    wanted: int = 0
    #: How many cases got each verdict. Every failing case counts as `fail`, known or not.
    counts: dict[Verdict, int] = field(default_factory=dict)
    #: The largest error of a passing case, as a share of its allowance.
    worst_error: float = 0.0
    #: The largest finite difference between the backend and golden, in stored units.
    largest_difference: float = 0.0
    #: Output elements judged, and how many of them the bounds left free.
    elements: int = 0
    unconstrained: int = 0
    seconds: float = 0.0
    #: Why the first unsupported or inconclusive case was so.
    reason: str = ""
    #: The ids of the findings that its cases showed.
    findings: list[str] = field(default_factory=list)

    def add(self, judgement: Judgement) -> None:
        self.examples += 1
        self.counts[judgement.verdict] = self.counts.get(judgement.verdict, 0) + 1
        self.elements += judgement.elements
        self.unconstrained += judgement.unconstrained
        self.largest_difference = max(self.largest_difference, judgement.largest_difference)
        if judgement.verdict is Verdict.PASS:
            self.worst_error = max(self.worst_error, judgement.worst_error)
        elif judgement.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE):
            self.reason = self.reason or judgement.reason

    @property
    def judged(self) -> int:
        """The cases that were tested, which unsupported and inconclusive ones were not."""
        return sum(self.counts.get(verdict, 0) for verdict in JUDGED)

    @property
    def thin(self) -> bool:
        """Whether its verdict rests on fewer cases than were asked for."""
        return 0 < self.judged < self.wanted


class Cell(Tally, kw_only=True):
    """The cases of one operator in one datatype."""

    op: str
    datatype: str

    @property
    def label(self) -> str:
        return f"{self.op}.{self.datatype}"


class Suite(Tally, kw_only=True):
    """Cases that belong to no one cell, such as `graphs`, `invalid`, `corpus` or a model's `parts`."""

    name: str

    @property
    def label(self) -> str:
        return self.name


class Timing(Subject, kw_only=True):
    """One backend on one workload. Times are medians, in seconds."""

    workload: str
    threads: int = 1
    invoke: float
    #: The interquartile range of `invoke`, as a share of it.
    spread: float = 0.0
    create: float = 0.0
    reshape: float = 0.0
    #: From the start of create to the end of the first invoke.
    first_result: float | None = None
    flops: float = 0.0
    bytes: float = 0.0
    #: The share of this processor's measured peak.
    peak_share: float | None = None
    #: The subject timed in turn with this one, and its time over this one's: above 1, this one is faster.
    peer: str | None = None
    ratio: float | None = None


class ReplayOutcome(StrEnum):
    passes = auto()
    #: As the baseline says that it does.
    fails = auto()
    fails_otherwise = auto()
    #: It did not fail, but that shows no fix.
    undecided = auto()


class Replay(Subject, kw_only=True):
    """What a case of one of a baseline's findings did in this run."""

    #: The digest of the case's text.
    case: str
    outcome: ReplayOutcome
    #: What is wrong, or why it is undecided.
    detail: str = ""
    #: That of the finding which it gave, if it failed.
    identity: Identity | None = None


class Results(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    runs: list[Run] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)
    models: list[ModelRun] = field(default_factory=list)
    #: How many cases had each trait, such as "rank: 3".
    reach: dict[str, int] = field(default_factory=dict)
    #: The reasons of the known-failure entries whose cases no longer fail.
    fixed: list[str] = field(default_factory=list)
    #: By subject, where it departs from IEEE 754 or C's library on open elements. These are no findings.
    deviations: dict[str, tuple[Deviation, ...]] = field(default_factory=dict)
    replays: list[Replay] = field(default_factory=list)
    #: The classes of finding that give the exit code 1.
    fail_on: tuple[FaultClass, ...] = tuple(FaultClass)
    #: By the first digits of a library's SHA-256, how many cases called each public function that it exports.
    calls: dict[str, dict[str, int]] = field(default_factory=dict)
    #: By the first digits of a library's SHA-256, which of its code was reached, under any instruction set.
    coverage: dict[str, Coverage] = field(default_factory=dict)
    #: The shards that a merge lacked, in words.
    missing: list[str] = field(default_factory=list)

    @property
    def tallies(self) -> list[Cell | Suite]:
        return [*self.cells, *self.suites]

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.known is None]

    @property
    def failing_findings(self) -> list[Finding]:
        return [finding for finding in self.new_findings if finding.is_of(self.fail_on)]

    @property
    def unexplained(self) -> list[Cell | Suite]:
        """The cells and suites that fail without a finding to show for it."""
        new = {one.id for one in self.new_findings}
        known = {one.id for one in self.findings if one.known is not None}
        return [
            tally
            for tally in self.tallies
            if (tally.verdict is Verdict.FAIL or tally.counts.get(Verdict.FAIL))
            and new.isdisjoint(tally.findings)
            and not (tally.verdict is Verdict.KNOWN and known.intersection(tally.findings))
        ]

    @property
    def judged_nothing(self) -> bool:
        return not self.timings and not any(tally.judged for tally in self.tallies)

    @property
    def incomplete(self) -> bool:
        if self.missing or any(run.partial for run in self.runs) or any(model.refused for model in self.models):
            return True
        # Whether rounding explains a user's outputs does not depend on how much the backend has run.
        if any(model.differences for model in self.models):
            return False
        return self.judged_nothing or any(share.is_little for share in shares_of(self.models).values())

    @property
    def beyond_rounding(self) -> list[Difference]:
        """The outputs that a user gave `model`, and that rounding does not explain."""
        return [one for model in self.models for one in model.differences if not one.is_rounding]

    @property
    def exit_code(self) -> int:
        if self.failing_findings or self.unexplained or self.beyond_rounding:
            return 1
        return 2 if self.incomplete else 0


def results_text(results: Results) -> str:
    return msgspec.json.format(msgspec.json.encode(results), indent=1).decode() + "\n"


def load_results(path: os.PathLike[str] | str) -> Results:
    document = read_json(Path(path), FileKind.results, FORMAT, VERSION)
    try:
        results = conform(from_version_1(document) if document["version"] == 1 else document, Results)
        for run in results.runs:
            if run.shard[1] > 1 and not run.plan:
                run.plan = plan_from_command(run.command)
        return results
    except ValueError as error:
        raise FileError(path, str(error)) from error
