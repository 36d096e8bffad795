"""What a run found: the contents of `results.json`."""

from collections import defaultdict
from datetime import UTC, datetime
from enum import StrEnum, auto
from functools import cached_property

from msgspec import Struct, field

from .. import __version__
from ..findings import FaultClass, Finding, Form, Identity, Subject, group
from ..judge import Change, Deviation, Judgement, Verdict
from ..ops import OPS
from .coverage import Coverage
from .models import Difference, ModelRun, shares_of
from .plans import CasePlan

FORMAT = "xnn-conform/results"
VERSION = 3

#: The verdicts of the cases that count as tested.
JUDGED = (Verdict.PASS, Verdict.FAIL, Verdict.REFUSED, Verdict.SAME)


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
    #: The operators and datatypes that the user asked for by name.
    named: list[str] = field(default_factory=list)
    #: The subject of the reference build, if only regressions were findings.
    against: str | None = None


def describe_run(backend: str, identity: dict[str, str], command: str) -> Run:
    """Gives the record of a run that starts now. `identity` is a worker's."""
    return Run(
        backend=backend,
        variant=identity.get("variant", ""),
        identity={key: text for key, text in identity.items() if key not in ("variant", "cpu", "against")},
        against=identity.get("against"),
        command=command,
        tool_version=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        cpu=identity.get("cpu", ""),
    )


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
    #: How many cases differed in each way from a reference build, without being regressions.
    changes: dict[Change, int] = field(default_factory=dict)
    #: How many of its cases were layers that were timed on both builds.
    timed: int = 0

    def add(self, judgement: Judgement) -> None:
        self.examples += 1
        self.counts[judgement.verdict] = self.counts.get(judgement.verdict, 0) + 1
        self.timed += judgement.is_timed
        if judgement.change:
            self.changes[judgement.change] = self.changes.get(judgement.change, 0) + 1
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
    def passed(self) -> int:
        """The valid cases that ran, and were right or no worse than on a reference build."""
        return self.counts.get(Verdict.PASS, 0) + self.counts.get(Verdict.SAME, 0)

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
    #: For one of the built-in layers, its operator and datatype, and the shapes of its first two operands.
    cell: tuple[str, str] | None = None
    shapes: tuple[tuple[int, ...], ...] = ()
    threads: int = 1
    invoke: float
    #: The interquartile range of `invoke`, as a share of it.
    spread: float = 0.0
    #: Whether it was timed for so short a while that only its ratio is reliable, and not the time itself.
    is_brief: bool = False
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


class Results(Struct, kw_only=True, dict=True):
    """What is recorded. Findings are derived from `forms` when they are first asked for, so those must not change."""

    format: str = FORMAT
    version: int = VERSION
    runs: list[Run] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    suites: list[Suite] = field(default_factory=list)
    forms: list[Form] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)
    models: list[ModelRun] = field(default_factory=list)
    #: How many cases had each trait, such as "rank: 3".
    reach: dict[str, int] = field(default_factory=dict)
    #: The reasons of the known-failure entries whose cases no longer fail.
    fixed: list[str] = field(default_factory=list)
    #: What a reference build gets wrong and the tested one gets right, as forms without their cases.
    fixes: list[Form] = field(default_factory=list)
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

    @cached_property
    def findings(self) -> list[Finding]:
        return group(self.forms)

    def forms_in(self, tally: Cell | Suite) -> list[Form]:
        """Gives the forms that a tally's cases showed, and those of graphs that shrank to one node of its cell."""
        return self._forms_by_tally.get((tally.subject, tally.label), [])

    def findings_in(self, tally: Cell | Suite) -> list[Finding]:
        return list({id(one := self._finding_by_form[form.key]): one for form in self.forms_in(tally)}.values())

    @cached_property
    def _finding_by_form(self) -> dict[object, Finding]:
        return {form.key: finding for finding in self.findings for form in finding.forms}

    @cached_property
    def _forms_by_tally(self) -> dict[tuple[str, str], list[Form]]:
        by_tally = defaultdict(list)
        for form in self.forms:
            places = {(form.subject, label) for label in form.seen_in}
            places.update((subject, ".".join(form.cell)) for subject in (form.subject, *form.also_on) if form.cell)
            for place in places:
                by_tally[place].append(form)
        return by_tally

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.known is None]

    @property
    def failing_findings(self) -> list[Finding]:
        return [finding for finding in self.new_findings if finding.is_of(self.fail_on)]

    @property
    def unexplained(self) -> list[Cell | Suite]:
        """The cells and suites that fail without a finding to show for it."""
        failing = (tally for tally in self.tallies if tally.verdict is Verdict.FAIL or tally.counts.get(Verdict.FAIL))
        return [tally for tally in failing if not self.forms_in(tally)]

    @property
    def judged_nothing(self) -> bool:
        return not self.timings and not any(tally.judged for tally in self.tallies)

    @property
    def never_judged(self) -> list[str]:
        """The operators and datatypes that the user named, and of which no valid case was judged."""
        # A shard cannot tell what the others judged.
        whole = (run for run in self.runs if len({other.shard for other in self.runs}) >= run.shard[1])
        named = dict.fromkeys((run.backend, name) for run in whole for name in run.named)
        return [name for backend, name in named if not self._has_judged(backend, name)]

    def _has_judged(self, backend: str, name: str) -> bool:
        """Says whether a valid case was judged, on any instruction set. An invalid pair need only have been tried."""
        cells = [cell for cell in self.cells if cell.backend == backend and name in (cell.op, cell.datatype)]
        valid = [cell for cell in cells if cell.op in OPS and cell.datatype in OPS[cell.op].datatypes]
        return any(cell.judged > cell.counts.get(Verdict.REFUSED, 0) for cell in valid) if valid else bool(cells)

    @property
    def never_reached(self) -> list[str]:
        """The files and functions that the run was aimed at, and that are in the library, but of which no line ran."""
        if any(len({other.shard for other in self.runs}) < run.shard[1] for run in self.runs):
            return []  # Another shard may have reached them.
        aims = (one for coverage in self.coverage.values() for one in coverage.aims.items())
        return [name for name, aim in aims if aim.lines and not aim.lines_run]

    @property
    def incomplete(self) -> bool:
        if self.missing or self.never_judged or self.never_reached or any(run.partial for run in self.runs):
            return True
        if any(model.refused or model.suspects or model.obstacles for model in self.models):
            return True
        # Whether rounding explains a user's outputs does not depend on how much the backend has run.
        if differences := [one for model in self.models for one in model.differences]:
            return any(one.is_undecided for one in differences)
        return any(share.is_little for share in shares_of(self.models).values()) if self.models else self.judged_nothing

    @property
    def beyond_rounding(self) -> list[Difference]:
        """The outputs that a user gave `model`, and that rounding does not explain."""
        return [one for model in self.models for one in model.differences if not one.is_rounding]

    @property
    def exit_code(self) -> int:
        if self.failing_findings or self.unexplained or self.beyond_rounding or any(one.faults for one in self.models):
            return 1
        return 2 if self.incomplete else 0
