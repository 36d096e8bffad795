"""The corpus: recordings of the cases that reached new code, from which a timed run makes further cases."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..core.files import FileError, conform, read_json, write_text
from ..graph import Case
from ..strategies import Scope
from ..strategies.recordings import Recorded, Recording, mutate, splice
from .tasks import SUITE_TASKS, Cell, Task

FORMAT = "xnn-conform/corpus"
VERSION = 1

#: The share of new cases that take a part from a second entry.
_SPLICED = 0.4


class Entry(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """What it takes to generate a case again. Another version of the generator gives another case, but a valid one."""

    format: str = FORMAT
    version: int = VERSION
    target: Cell | str
    scope: Scope
    recording: Recording

    def generate(self) -> tuple[Case, "Entry"]:
        """Also gives the entry with exactly the decisions that the case took."""
        source = Recorded(self.recording)
        case = Task(self.target, seed=0, examples=1, scope=self.scope).generate(source)
        return case, msgspec.structs.replace(self, recording=source.recording)

    def keeps_to(self, cells: Collection[Cell]) -> bool:
        if isinstance(self.target, str):
            return self.target in SUITE_TASKS and all(cell in cells for cell in self.scope.running_cells())
        return self.target in cells


@dataclass(frozen=True, eq=False)
class CorpusTask(Task):
    """Its cases come from entries of one target: as they are, or else mutated and spliced."""

    entries: tuple[Entry, ...] = ()
    mutates: bool = False

    def case(self, index: int) -> Case:
        return self.entry(index).generate()[0]

    def entry(self, index: int) -> Entry:
        parent = self.entries[index % len(self.entries)]
        if not self.mutates and index < len(self.entries):
            return parent
        rng = random.Random(self.seed_for(index))
        if rng.random() < _SPLICED:
            recording = splice(parent.recording, rng.choice(self.entries).recording, rng)
        else:
            recording = mutate(parent.recording, rng)
        return msgspec.structs.replace(parent, recording=recording)


def entry_of(task: Task, index: int) -> Entry:
    """The entry for any task's case."""
    if isinstance(task, CorpusTask):
        return task.entry(index).generate()[1]
    return Entry(target=task.target, scope=task.scope, recording=task.recording(index)).generate()[1]


class Corpus:
    """With a folder, each entry is also a file there. Runs may share the folder, even at the same time."""

    def __init__(self, folder: Path | None, cells: Collection[Cell]) -> None:
        self.folder, self.cells = folder, frozenset(cells)
        self.entries: dict[Cell | str, list[Entry]] = defaultdict(list)
        #: The coverage points that the entries reach, one bit each.
        self.covered = 0
        self._read: set[Path] = set()

    def offer(self, entry: Entry, points: int) -> None:
        """Keeps an entry if it reaches a point that no other does."""
        if not points & ~self.covered:
            return
        self.covered |= points
        if entry in self.entries[entry.target]:  # It came from the folder.
            return
        self.entries[entry.target].append(entry)
        if self.folder:
            text = msgspec.json.encode(entry, order="deterministic")
            path = self.folder / f"{hashlib.sha256(text).hexdigest()[:16]}.json"
            write_text(path, text.decode() + "\n")
            self._read.add(path)

    def arrivals(self, seed: int, examples: int) -> Iterator[CorpusTask]:
        """Tasks that run the entries which others have put in the folder since the last call."""
        paths = sorted(set(self.folder.glob("[!.]*.json")) - self._read) if self.folder else []
        self._read.update(paths)
        new: dict[Cell | str, list[Entry]] = defaultdict(list)
        for entry in map(load_entry, paths):
            if entry.keeps_to(self.cells):
                new[entry.target].append(entry)
        for target, entries in new.items():
            self.entries[target] += entries
            for start in range(0, len(entries), examples):
                some = tuple(entries[start : start + examples])
                yield CorpusTask(target, seed, len(some), entries=some)

    def mutations(self, task: Task, rng: random.Random) -> Task:
        """A task like this one whose cases are made from entries, if its target has any."""
        if not (entries := self.entries[task.target]):
            return task
        parents = tuple(rng.choices(entries, k=task.examples))
        return CorpusTask(task.target, task.seed, task.examples, task.batch, entries=parents, mutates=True)


def load_entry(path: Path) -> Entry:
    try:
        entry = conform(read_json(path, FORMAT, VERSION), Entry)
        entry.scope.running_cells()
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return entry
