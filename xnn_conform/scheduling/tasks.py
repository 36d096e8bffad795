"""Tasks: the batches of cases into which a campaign is cut. A task's cases depend on nothing but the task."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import hypothesis
from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, Datatype
from ..graph import Case
from ..ops import OPS
from ..strategies import Scope, graph_cases, invalid_cases, operator_cases

Cell = tuple[str, Datatype]

GRAPHS, INVALID = "graphs", "invalid"
#: How many tasks each suite gets in a plan over all cells.
SUITE_TASKS = {GRAPHS: 40, INVALID: 24}


@dataclass(frozen=True)
class Task:
    #: A cell, or the name of a suite.
    target: Cell | str
    seed: int
    examples: int
    #: Tells apart the tasks of one target.
    batch: int = 0
    scope: Scope = field(default_factory=Scope)

    @property
    def label(self) -> str:
        return self.target if isinstance(self.target, str) else ".".join(self.target)

    def cases(self) -> list[Case]:
        cases: list[Case] = []
        digest = hashlib.sha256(f"{self.seed} {self.label} {self.batch}".encode()).digest()

        @hypothesis.seed(int.from_bytes(digest[:8]))
        @hypothesis.settings(
            max_examples=self.examples,
            phases=[hypothesis.Phase.generate],  # Failing cases are shrunk as cases: see `shrinking`.
            database=None,
            derandomize=False,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(self._strategy())
        def collect(case: Case) -> None:
            cases.append(case)

        collect()
        return cases

    def _strategy(self) -> SearchStrategy[Case]:
        if self.target == GRAPHS:
            return graph_cases(scope=self.scope)
        if isinstance(self.target, str):
            return invalid_cases(scope=self.scope)
        return operator_cases(*self.target, scope=self.scope)


def select_cells(ops: Sequence[str] = (), datatypes: Sequence[str] = ()) -> list[Cell]:
    """The cells that pass both filters; an empty filter passes all."""
    return [
        (op, datatype)
        for op in OPS
        for datatype in CELL_DATATYPES
        if (not ops or op in ops) and (not datatypes or datatype in datatypes)
    ]


def runs(cell: Cell) -> bool:
    """Whether the specification runs this cell, rather than refusing it."""
    return cell[1] in OPS[cell[0]].datatypes


def plan(cells: Sequence[Cell], scope: Scope, *, seed: int, examples: int) -> list[Task]:
    """One task a cell, then the suites over `scope`, in proportion to how much of the matrix is selected."""
    tasks = [
        Task(cell, seed, examples if runs(cell) else min(examples, 5), scope=Scope(avoid=scope.avoid)) for cell in cells
    ]
    if scope.cells:
        for suite, most in SUITE_TASKS.items():
            count = -(-most * len(cells) // len(select_cells()))
            tasks += [Task(suite, seed, examples, batch, scope) for batch in range(count)]
    return tasks
