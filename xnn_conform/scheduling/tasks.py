"""Tasks: the batches of cases into which a campaign is cut. A task's cases depend on nothing but the task."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core import CELL_DATATYPES, Datatype
from ..graph import Case
from ..ops import OPS
from ..strategies import Scope
from ..strategies.dice import outline_from
from ..strategies.graphs import graph_case
from ..strategies.invalid import invalid_case
from ..strategies.operators import operator_case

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

    def case(self, index: int) -> Case:
        """The case at any index, even past `examples`."""
        drawn = hashlib.sha512(f"{self.seed} {self.label} {self.batch} {index}".encode()).digest()
        if self.target == GRAPHS:
            return graph_case(outline_from(drawn, 16), 16, self.scope)
        if isinstance(self.target, str):
            return invalid_case(outline_from(drawn, 3), self.scope)
        return operator_case(self.target[0], Datatype(self.target[1]), outline_from(drawn, 1), self.scope)

    def cases(self) -> list[Case]:
        return [self.case(index) for index in range(self.examples)]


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
