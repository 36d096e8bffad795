"""Aiming a run at source files and functions, and summing up which code it reached."""

import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from operator import or_

from ..graph import Case
from ..isolation.errors import WorkerError
from ..isolation.runner.code_map import CodeMap, SourceLine
from ..isolation.runner.worker import RunnerWorker
from ..results.coverage import Aim, Coverage, as_bytes
from ..strategies.sources import LEVELS, DecisionSource, Seeded
from ..triage.code_reached import plain_name
from ..triage.triage import Triage
from .batch import Hit
from .corpus import StoredTask
from .pool import Pool
from .tasks import BATCHES_A_SHARD, Task, runs
from .time_limit import OutOfTime, time_limit

#: Of the turns of a name that has not been reached, those of a blind search, and of the rest those of fresh cases.
_BLIND_SHARE, _FRESH_SHARE = 0.25, 0.5
#: A variation makes one of these shares of its decisions anew.
_CHANGES = (0.05, 0.1, 0.2, 0.4)
#: An untimed run learns from its aimed tasks after every so many.
_TASKS_A_ROUND = 8
#: By a library's hash. `--isa all` has several campaigns on one library, and reading it takes seconds.
_code_maps: dict[str, CodeMap | None] = {}


def read_code(pool: Pool, identity: dict[str, str], end: float) -> CodeMap | None:
    """Gives the map of the backend's code, if it is a library with coverage."""
    if (digest := identity.get("sha256", "")) not in _code_maps:
        _code_maps[digest] = pool.run_one(_code_map, end)
    return _code_maps[digest]


def _code_map(triage: Triage, end: float) -> CodeMap | None:
    worker = triage.tester.worker
    try:
        with time_limit(end):
            return worker.code_map() if isinstance(worker, RunnerWorker) and worker.has_coverage else None
    except OutOfTime:
        raise WorkerError("the time ran out while the line tables were being read; give a longer --time") from None


class _Varied(Seeded):
    """Makes most decisions as another source does, and has other data."""

    def __init__(self, parent: DecisionSource, seed: int) -> None:
        super().__init__(seed)
        self.parent, self.turn, self.share = parent, parent.turn, _CHANGES[seed % len(_CHANGES)]

    def fraction(self, levels: int = LEVELS) -> float:
        inherited = self.parent.fraction(levels)
        return super().fraction() if super().fraction() < self.share else inherited


@dataclass(frozen=True)
class _VariedTask(Task):
    """Variations of one case. Most of a cell's cases miss any one kernel, and most of these reach the same one."""

    hit: Hit = field(kw_only=True)

    def decisions(self, index: int) -> DecisionSource:
        return _Varied(self.hit.task.decisions(self.hit.number), self.seed_for(index))

    def generate(self, source: DecisionSource) -> Case:
        return self.hit.task.generate(source)


class Aiming:
    """Learns which cases reach the code that is aimed at. Sets of points have one bit for each.

    Raises WorkerError if there are names, and the library cannot tell where they are.
    """

    def __init__(self, names: Sequence[str], code: CodeMap | None) -> None:
        if names and (not code or code.lack):
            flags = "clang -g1 -fsanitize-coverage=inline-8bit-counters,pc-table"
            reason = f"line coverage, but {code.lack}" if code else f"a library that was built with `{flags}`"
            raise WorkerError(f"--aim needs {reason}")
        self.code = code
        #: By name, its lines in each piece of code.
        self.lines = _lines_by_name(names, code) if code else {}
        self.points = {name: code.points_near(pieces) for name, pieces in self.lines.items()} if code else {}
        #: The names that are in the library, each with the key under which the rest of its folders is followed too.
        self.neighbours = {name: f"beside {name}" for name, points in self.points.items() if points}
        if code:
            self.points |= {key: _points_beside(self.lines[name], code) for name, key in self.neighbours.items()}
        self.all_points: int = reduce(or_, self.points.values(), 0)
        #: By name: how many judged cases reached it, its points that were reached, and the first cases to do so.
        self.cases: Counter[str] = Counter()
        self.covered = dict.fromkeys(self.points, 0)
        self.examples: dict[str, list[Hit]] = {name: [] for name in self.points}
        self._unsorted: list[Hit] = []

    def learn(self, hits: Sequence[Hit]) -> None:
        """Takes in the judged cases of a batch that reached any of `all_points`."""
        self.cases.update(name for hit in hits for name, points in self.points.items() if hit.points & points)
        # The variations of a failing case would fail too, and a stored case has no decisions to vary.
        self._unsorted += (hit for hit in hits if not hit.failed and not isinstance(hit.task, StoredTask))

    def next_task(self, batch: int, examples: int, chance: random.Random) -> Task | None:
        """Picks a name and a case that reached new code in it, and gives variations of that case or more of its kind.

        A name that has not been reached gives most turns to its folder, since like kernels lie together. None means
        that the turn goes to a blind search.
        """
        for hit in sorted(self._unsorted, key=lambda hit: (hit.task.label, hit.task.batch, hit.number)):
            for name, points in self.points.items():
                if hit.points & points & ~self.covered[name]:
                    self.covered[name] |= hit.points & points
                    self.examples[name].append(hit)
        self._unsorted.clear()
        name = chance.choice(list(self.neighbours))
        is_reached = bool(self.examples[name])
        if not is_reached and chance.random() > _BLIND_SHARE:
            name = self.neighbours[name]
        if not self.examples[name]:
            return None
        hit = chance.choice(self.examples[name])
        parent = hit.task
        if not is_reached and chance.random() < _FRESH_SHARE:
            return Task(parent.target, parent.seed, examples, batch, parent.scope, parent.source)
        return _VariedTask(parent.target, parent.seed, examples, batch, parent.scope, parent.source, hit=hit)

    def extra_tasks(self, planned: int) -> int:
        """Gives how many aimed tasks an untimed run adds to its own."""
        return max(planned // 4, _TASKS_A_ROUND) if self.all_points and planned else 0

    def rounds(self, planned: Sequence[Task], count: int, shard: int) -> Iterator[list[Task]]:
        """Yields an untimed run's aimed tasks. Each round must end before the next, so timing cannot change them."""
        usable = [task for task in planned if isinstance(task.target, str) or runs(task.target)] or planned
        for start in range(0, count, _TASKS_A_ROUND):
            tasks = []
            for number in range(start, min(start + _TASKS_A_ROUND, count)):
                batch = shard * BATCHES_A_SHARD + number
                chance = random.Random(f"{planned[0].seed} {batch}")
                blind = replace(chance.choice(usable), batch=batch)
                tasks.append(self.next_task(batch, blind.examples, chance) or blind)
            yield tasks

    def coverage(self, reached: int) -> Coverage:
        """Gives the record of a run that reached these points."""
        assert self.code
        run = self.code.pieces_run(reached)
        known, hit = defaultdict[str, int](int), defaultdict[str, int](int)
        for piece, lines in self.code.lines.items():
            for line in lines:
                known[line.file] |= 1 << line.number
                hit[line.file] |= (piece in run) << line.number
        aims = {}
        for name, pieces in self.lines.items():
            own = sorted({line[:2] for lines in pieces.values() for line in lines})
            own_hit = {line[:2] for piece in run & pieces.keys() for line in pieces[piece]}
            bits = sum(1 << place for place, line in enumerate(own) if line in own_hit)
            aims[name] = Aim(len(own), as_bytes(bits), self.cases[name])
        by_file = {file: (as_bytes(known[file]), as_bytes(hit[file])) for file in sorted(known)}
        return Coverage.of(self.code.blocks, reached, lines=by_file, no_lines=self.code.lack, aims=aims)


def _points_beside(pieces: dict[int, list[SourceLine]], code: CodeMap) -> int:
    """Gives the points of the functions whose files are in the same folders as these lines."""
    folders = {line.file.rpartition("/")[0] for lines in pieces.values() for line in lines}
    return int("".join("01"[file.rpartition("/")[0] in folders] for file, _ in reversed(code.blocks)), 2)


def _lines_by_name(names: Sequence[str], code: CodeMap) -> dict[str, dict[int, list[SourceLine]]]:
    """Finds each name's lines. A name is the end of a file's path, or a function with or without its namespaces."""
    endings = {name: "/" + os.path.normpath(name).lstrip("/") for name in names}

    @cache
    def names_of(file: str, function: str) -> list[str]:
        path, plain = f"/{file}", "::" + plain_name(function).partition("<")[0].partition(".")[0]
        return [name for name in names if path.endswith(endings[name]) or plain.endswith(f"::{name}")]

    found: dict[str, dict[int, list[SourceLine]]] = {name: defaultdict(list) for name in names}
    for piece, lines in code.lines.items() if names else ():
        for line in lines:
            for name in names_of(line.file, line.function):
                found[name][piece].append(line)
    return found
