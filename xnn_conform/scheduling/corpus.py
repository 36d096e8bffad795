"""The corpus: a folder of the case files that reached new code. Runs may share it, even at the same time."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from ..core import CELL_DATATYPES
from ..core.files import write_text
from ..graph import Case, load_case
from .tasks import CellKey, Task

#: The suite under which its cases are counted.
CORPUS = "corpus"
_CASES_A_TASK = 25


@dataclass(frozen=True, eq=False)
class StoredTask(Task):
    stored: tuple[Case, ...] = ()

    def case(self, index: int) -> Case:
        return self.stored[index]

    @property
    def most_cases(self) -> float:
        return len(self.stored)


class Corpus:
    def __init__(self, folder: Path, cells: Collection[CellKey]) -> None:
        self.folder, self.cells = folder, frozenset(cells)
        #: The coverage points that its cases reach, one bit each.
        self.covered = 0
        self._read: set[Path] = set()

    def offer(self, text: str | None, points: int) -> None:
        """Keeps a case if it reaches a point that no other does. `text` is None for one that is stored already."""
        if text and points & ~self.covered:
            path = self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
            write_text(path, text)
            self._read.add(path)
        self.covered |= points

    def arrivals(self, has_time: Callable[[Path], bool] = bool) -> list[Task]:
        """Gives tasks for the cases that others have put in the folder since the last call."""
        first_batch = len(self._read)
        paths = sorted(set(self.folder.glob("[!.]*.json")) - self._read)
        self._read.update(paths)
        cases = tuple(filter(self._is_selected, map(load_case, takewhile(has_time, paths))))
        parts = (cases[start : start + _CASES_A_TASK] for start in range(0, len(cases), _CASES_A_TASK))
        return [StoredTask(CORPUS, 0, len(part), batch, stored=part) for batch, part in enumerate(parts, first_batch)]

    def _is_selected(self, case: Case) -> bool:
        cells = {(node.op, node.inputs[0].datatype) for node in case.subgraph.nodes if node.inputs}
        return all(cell in self.cells for cell in cells if cell[1] in CELL_DATATYPES)
