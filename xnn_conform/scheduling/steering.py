"""Choosing the tasks of a timed run: away from what has been found, towards what has not been tried."""

import random
from collections import Counter, deque
from collections.abc import Sequence
from functools import cache

from ..findings import Form
from ..findings.conditions import Condition
from ..judge import Verdict
from ..ops import OPS
from ..results import Results, Tally
from ..runtime import PAST_A_LIMIT
from ..strategies import FEATURES, Scope
from ..strategies.families.weights import weight_kinds
from .aiming import Aiming
from .tasks import BATCHES_A_SHARD, GRAPHS, INVALID, CellKey, Task, runs

#: A few cheap cases of each cell; more of them where that is promising; and its planned cases, with every size.
_FIRST_LOOK, _CELLS, _PLANNED = "first look", "cells", "planned"
#: Cases like those that reached the code which the run is aimed at.
_AIMED = "aimed"
#: Of the time. Most bugs that a library's own tests miss are in its rewrites, and half of its fixes add a check.
_SHARES = {_FIRST_LOOK: 3.0, _AIMED: 2.0, GRAPHS: 0.4, INVALID: 0.25, _CELLS: 0.2, _PLANNED: 0.15}
_FIRST_CASES = 4
#: What a task is taken to cost until it has ended.
_USUAL_SECONDS = 0.2

#: Leaving features out of a batch at random keeps a shallow bug in one from hiding what lies behind it.
_AVOID_CHANCE = 0.3
#: A feature or a cell that keeps giving the same findings is left out of more batches, up to this share of them.
_MOST_AVOIDED = 0.85
#: The feature that brings about each condition.
_FEATURES: dict[str, str] = {
    Condition.empty_tensor: "empty_tensors",
    Condition.refused_step: "refused_steps",
    Condition.dead_node: "dead_nodes",
    Condition.persistent_value: "persistent",
    Condition.repeated_operand: "repeated_operands",
    Condition.extreme_scales: "extreme_scales",
    Condition.huge_values: "extreme_values",
    Condition.non_finite_values: "non_finite",
    Condition.bounds: "bounds",
    "force_fp16_inference": "force_fp16",
}
_FAVOURED = 12
_MANY_PATHS = ("convolution", "matmul", "pooling")


class Steering:
    """Chooses tasks. Graphs use the cells that have passed a case so far, and none of the features in `lacking`."""

    def __init__(self, cells: Sequence[CellKey], lacking: Scope, *, seed: int, examples: int, shard: int) -> None:
        self.cells = [cell for cell in cells if runs(cell)] or list(cells)
        self.lacking, self.seed, self.examples = lacking, seed, examples
        self.random = random.Random(f"{seed} {shard}")
        self.batch = shard * BATCHES_A_SHARD + 1  # Beyond the planned batches, and those of other shards.
        self.waiting: dict[str, deque[Task]] = {_FIRST_LOOK: deque(), _PLANNED: deque()}
        self.seconds = dict.fromkeys(_SHARES, 0.0)
        self.under_way: dict[tuple[str, int], str] = {}
        self.aiming: Aiming | None = None
        self.learn(Results())
        first = [Task(cell, seed, min(examples, _FIRST_CASES), self.batch, lacking) for cell in cells]
        self.waiting[_FIRST_LOOK] += self.random.sample(first, len(first))

    def aim(self, aiming: Aiming) -> None:
        self.aiming = aiming if aiming.all_points else None

    def add_planned(self, cells: Sequence[CellKey]) -> None:
        """Queues the tasks of an untimed run. Cells with more paths tend to come first, as the time may not suffice."""
        ordered = sorted(filter(runs, cells), key=lambda cell: self.random.random() / _variety(cell))
        self.waiting[_PLANNED] += (Task(cell, self.seed, self.examples, scope=self.lacking) for cell in ordered)

    def add_stored(self, tasks: Sequence[Task]) -> None:
        self.waiting[_FIRST_LOOK].extendleft(reversed(tasks))

    def learn(self, results: Results) -> None:
        tallies = {(cell.op, cell.datatype): cell for cell in results.cells}
        # Each hang takes as long as a thousand other cases.
        slow = {form.cell for form in results.forms if form.kind in PAST_A_LIMIT}
        # Large cases are dear, so a cell that the backend seems to lack waits for the others.
        lacked = {cell for cell in self.cells if _seems_lacking(cell, tallies.get(cell))}
        planned = (task for task in self.waiting[_PLANNED] if task.target not in slow)
        self.waiting[_PLANNED] = deque(sorted(planned, key=lambda task: task.target in lacked))
        self.cell_weights = [_weight(cell, tallies.get(cell)) / (1 + 50 * (cell in slow)) for cell in self.cells]
        passing = (cell for cell in self.cells if cell in tallies and tallies[cell].passed)
        self.passing = [cell for cell in passing if cell not in slow]
        self.failures = _failure_counts(results.forms)
        #: By operator, how often it has been joined to another.
        self.uses: Counter[str] = Counter()
        for trait, count in results.reach.items():
            if trait.startswith("pair: "):
                self.uses.update(dict.fromkeys(trait.removeprefix("pair: ").split(" > "), count))

    def next_task(self) -> Task:
        """Gives a task of the kind that is furthest behind its share of the time."""
        has_work = {GRAPHS: self.passing, INVALID: self.passing, _CELLS: self.cells, _AIMED: self.aiming} | self.waiting
        if self.lacking.is_tflite:  # No invalid graph has a file.
            del has_work[INVALID]
        kind = min(filter(has_work.get, _SHARES), key=lambda kind: self.seconds[kind] / _SHARES[kind])
        task = self.waiting[kind].popleft() if kind in self.waiting else self._fresh_task(kind)
        self.seconds[kind] += _USUAL_SECONDS
        self.under_way[task.label, task.batch] = kind
        return task

    def note_end(self, label: str, batch: int, seconds: float) -> None:
        if kind := self.under_way.pop((label, batch), None):
            self.seconds[kind] += seconds - _USUAL_SECONDS

    def _fresh_task(self, kind: str) -> Task:
        self.batch += 1
        if kind == _AIMED and self.aiming:
            if task := self.aiming.next_task(self.batch, self.examples, self.random):
                return task
            if self.waiting[_FIRST_LOOK]:  # No blind search is better than that.
                return self.waiting[_FIRST_LOOK].popleft()
            kind = self.random.choice([_CELLS, GRAPHS] if self.passing else [_CELLS])
        avoid = self.lacking.avoid | {
            feature for feature in sorted(FEATURES) if self._avoids(self.failures[feature] / 10, at_least=_AVOID_CHANCE)
        }
        if kind == _CELLS:
            (cell,) = self.random.choices(self.cells, self.cell_weights)
            return Task(cell, self.seed, self.examples, self.batch, Scope(avoid=avoid))
        # A cell that often fails alone would fail most graphs that use it.
        sound = [cell for cell in self.passing if not self._avoids(self.failures[cell] / 2)] or self.passing
        ops = sorted({op for op, _ in sound})
        least_tried = self.random.choices(ops, [1 / (self.uses[op] + 10) for op in ops], k=_FAVOURED)
        return Task(kind, self.seed, self.examples, self.batch, Scope(frozenset(sound), avoid, frozenset(least_tried)))

    def _avoids(self, odds: float, at_least: float = 0.0) -> bool:
        return self.random.random() < max(at_least, min(odds / (1 + odds), _MOST_AVOIDED))


def _failure_counts(forms: Sequence[Form]) -> Counter[str | CellKey]:
    """Counts the failures that each feature has brought about, and the others by their cell."""
    failures: Counter[str | CellKey] = Counter()
    for form in forms:
        if not form.identity.rule:  # Otherwise only an invalid case shows it.
            features = [_FEATURES[one] for one in form.identity.conditions if one in _FEATURES]
            failures.update(dict.fromkeys(features[:1] or filter(None, [form.cell]), form.hits))
    return failures


@cache
def _variety(cell: CellKey) -> int:
    """Estimates the paths through a cell, which windows, kinds of weights and target datatypes multiply."""
    op, _ = cell
    return 4 * max(len(weight_kinds(*cell)), 1) if op == "convert" or OPS[op].family in _MANY_PATHS else 1


def _seems_lacking(cell: CellKey, tally: Tally | None) -> bool:
    """Says whether all cases so far were unsupported. That says too little if there are several kinds of weights."""
    return bool(tally and tally.counts.keys() == {Verdict.UNSUPPORTED}) and len(weight_kinds(*cell)) <= 1


def _weight(cell: CellKey, tally: Tally | None) -> float:
    """Gives the worth of another batch of a cell: little if it is refused or keeps failing, less as it is tried."""
    variety = _variety(cell)
    if tally is None:
        return variety
    passing = tally.passed / max(tally.examples, 1)
    return variety * (passing**2 + 0.01) * 25 / (tally.examples / variety + 25)
