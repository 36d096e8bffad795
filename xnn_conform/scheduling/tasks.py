"""Tasks: the batches of cases into which a campaign is cut. A task's cases depend on nothing but the task."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import hypothesis

from ..core import CELL_DATATYPES, Datatype
from ..graph import Case
from ..ops import OPS
from ..strategies import Scope
from ..strategies.graphs import MAX_NODES, graph_case, lone_motif_case
from ..strategies.invalid import invalid_case, tour_of_rules
from ..strategies.operators import operator_case
from ..strategies.schedules import ROUND, stream_number
from ..strategies.sources import DecisionSource, Seeded, Turn, strategy_of

#: A *cell* of the matrix is one operator in one datatype. `results.Cell` has what its cases showed.
CellKey = tuple[str, Datatype]
SourceName = Literal["stream", "hypothesis"]

GRAPHS, INVALID = "graphs", "invalid"
#: How many tasks each suite gets in a plan over all cells.
SUITE_TASKS = {GRAPHS: 52, INVALID: 57}
#: In a timed run, each shard numbers its batches from its own multiple of this, so no two draw the same cases.
BATCHES_A_SHARD = 10**9
#: Hypothesis draws cases in runs, so it is asked for this many at a time.
_BLOCK = 5
#: A cell's first batch follows a schedule, and then one in this many. The others seldom draw a large case, for speed.
_SCHEDULED_EVERY = 8
#: The last of every so many batches of graphs has each motif alone.
_LONE_MOTIFS_EVERY = 4
#: Of the invalid batches in a plan, the first of every so many has random flaws. Each other tours an operator's rules.
_RANDOM_FLAWS_EVERY = 3


@dataclass(frozen=True)
class Task:
    #: A cell, or the name of a suite.
    target: CellKey | str
    seed: int
    examples: int
    #: Tells apart the tasks of one target.
    batch: int = 0
    scope: Scope = field(default_factory=Scope)
    #: Who makes the generator's decisions.
    source: SourceName = "stream"

    @property
    def label(self) -> str:
        return self.target if isinstance(self.target, str) else ".".join(self.target)

    def case(self, index: int) -> Case:
        """Gives the case at any index, even past `examples`."""
        if self.source == "hypothesis":
            block, place = divmod(index, _BLOCK)
            return _drawn_by_hypothesis(self, block)[place]
        if self.target == INVALID and self.batch < SUITE_TASKS[INVALID] and self.batch % _RANDOM_FLAWS_EVERY:
            number, place = divmod(index, ROUND)
            tours_before = self.batch - self.batch // _RANDOM_FLAWS_EVERY - 1
            return tour_of_rules(self.scope, self.seed_for(f"tour {number}"), tours_before)[place]
        return self.generate(self.decisions(index))

    def decisions(self, index: int) -> DecisionSource:
        """Gives the seeded stream from which a case is drawn."""
        if isinstance(self.target, str) or self.batch % _SCHEDULED_EVERY:
            return Seeded(self.seed_for(index))
        return Seeded(self.seed_for(stream_number(index)), Turn(self.seed_for("schedule"), index))

    @property
    def most_cases(self) -> float:
        """The number of cases that it has. Only stored cases can run out."""
        return math.inf

    def cases(self) -> list[Case]:
        return [self.case(index) for index in range(self.examples)]

    def generate(self, source: DecisionSource) -> Case:
        """Draws a case for this task's target and scope."""
        if self.target == GRAPHS and (self.batch + 1) % _LONE_MOTIFS_EVERY == 0:
            return lone_motif_case(self.scope, source)
        if self.target == GRAPHS:
            return graph_case(MAX_NODES, self.scope, source)
        if isinstance(self.target, str):
            return invalid_case(self.scope, source)
        return operator_case(self.target[0], Datatype(self.target[1]), self.scope, source)

    def seed_for(self, purpose: object) -> int:
        return int.from_bytes(hashlib.sha256(f"{self.seed} {self.label} {self.batch} {purpose}".encode()).digest()[:7])


@lru_cache(maxsize=1)
def _drawn_by_hypothesis(task: Task, block: int) -> list[Case]:
    cases: list[Case] = []

    @hypothesis.seed(task.seed_for(f"block {block}"))
    @hypothesis.settings(
        max_examples=_BLOCK + 1,
        phases=[hypothesis.Phase.generate],  # Failing cases are shrunk as cases: see `shrinking`.
        database=None,
        derandomize=False,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy_of(task.generate))
    def collect(case: Case) -> None:
        cases.append(case)

    collect()
    return cases[1:]  # The first is always the simplest.


def select_cells(ops: Sequence[str] = (), datatypes: Sequence[str] = ()) -> list[CellKey]:
    """Gives the cells that pass both filters. An empty filter passes all."""
    return [
        (op, datatype)
        for op in OPS
        for datatype in CELL_DATATYPES
        if (not ops or op in ops) and (not datatypes or datatype in datatypes)
    ]


def runs(cell: CellKey) -> bool:
    """Says whether the cell's operator takes its datatype. If not, its cases are to be refused."""
    return cell[1] in OPS[cell[0]].datatypes


def plan(
    cells: Sequence[CellKey], scope: Scope, *, seed: int, examples: int, source: SourceName = "stream"
) -> list[Task]:
    """Gives a task for each cell, then the suites over `scope`, in proportion to how much of the matrix is selected."""
    features = Scope(avoid=scope.avoid)
    tasks = [Task(cell, seed, examples if runs(cell) else min(examples, 5), 0, features, source) for cell in cells]
    if scope.cells:
        for suite, most in SUITE_TASKS.items():
            if scope.is_tflite:  # No invalid graph has a file, so valid ones take their turns.
                most = sum(SUITE_TASKS.values()) * (suite == GRAPHS)
            count = -(-most * len(cells) // len(select_cells()))
            tasks += [Task(suite, seed, examples, batch, scope, source) for batch in range(count)]
    return tasks
