"""Choosing further tasks in a timed run: away from what has been found, towards what has not been tried."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..judge import Verdict
from ..ops import OPS
from ..results import Results, Tally
from ..strategies import FEATURES, Scope
from .corpus import Corpus, CorpusTask
from .tasks import GRAPHS, INVALID, Cell, Task, runs

#: Most bugs that a library's own tests miss are in its rewrites, so graphs get the most time.
_SHARES = {GRAPHS: 0.5, INVALID: 0.2, "cells": 0.3}
#: Leaving features out of a batch at random keeps a shallow bug in one from hiding what lies behind it.
_AVOID_CHANCE = 0.3
#: The share of tasks that are made from the corpus, where it has entries for them.
_MUTATED = 0.5
_FAVOURED = 12
_FIRST_LOOK = 8


def opening(planned: Sequence[Task]) -> list[Task]:
    """What a timed run does before it steers: a short look at each planned cell, with the suites spread among them."""
    tasks = [
        task
        if isinstance(task.target, str) or isinstance(task, CorpusTask)
        else replace(task, examples=min(task.examples, _FIRST_LOOK))
        for task in planned
    ]
    random.Random(0).shuffle(tasks)
    return tasks


class Steering:
    def __init__(
        self, cells: Sequence[Cell], scope: Scope, corpus: Corpus, *, seed: int, examples: int, shard: int
    ) -> None:
        self.cells = [cell for cell in cells if runs(cell)] or list(cells)
        self.scope, self.corpus, self.seed, self.examples = scope, corpus, seed, examples
        self.random = random.Random(f"{seed} {shard}")
        self.batch = shard * 10**9  # Beyond the planned batches, and those of other shards.

    def next_task(self, results: Results) -> Task:
        task = self._fresh_task(results)
        return self.corpus.mutations(task, self.random) if self.random.random() < _MUTATED else task

    def _fresh_task(self, results: Results) -> Task:
        self.batch += 1
        tallies = {(cell.op, cell.datatype): cell for cell in results.cells}
        avoid = self.scope.avoid | {feature for feature in sorted(FEATURES) if self.random.random() < _AVOID_CHANCE}
        kinds = list(_SHARES) if self.scope.cells else ["cells"]
        (kind,) = self.random.choices(kinds, [_SHARES[kind] for kind in kinds])
        if kind == "cells":
            (cell,) = self.random.choices(self.cells, [_variety(c) * _promise(tallies.get(c)) for c in self.cells])
            return Task(cell, self.seed, self.examples, self.batch, Scope(avoid=avoid))
        # A cell that often fails alone would fail most graphs that use it.
        usable = sorted(self.scope.cells or ())
        sound = [cell for cell in usable if self.random.random() > 3 * _failure_rate(tallies.get(cell))] or usable
        scope = replace(self.scope, cells=frozenset(sound), avoid=avoid, favour=self._least_tried(results, sound))
        return Task(kind, self.seed, self.examples, self.batch, scope)

    def _least_tried(self, results: Results, cells: Sequence[Cell]) -> frozenset[str]:
        uses: Counter[str] = Counter()
        for trait, count in results.reach.items():
            if trait.startswith("pair: "):
                uses.update(dict.fromkeys(trait.removeprefix("pair: ").split(" > "), count))
        ops = sorted({op for op, _ in cells})
        return frozenset(self.random.choices(ops, [1 / (uses[op] + 10) for op in ops], k=_FAVOURED))


def _failure_rate(tally: Tally | None) -> float:
    return tally.counts.get(Verdict.FAIL, 0) / max(tally.examples, 1) if tally else 0.0


def _variety(cell: Cell) -> int:
    """Windows, kinds of weights and target datatypes each multiply the paths through a cell."""
    op, _ = cell
    return 4 if op == "convert" or OPS[op].family in ("convolution", "matmul", "pooling") else 1


def _promise(tally: Tally | None) -> float:
    """How much another batch of a cell is worth: little if it is refused or keeps failing, less as it is tried."""
    if tally is None:
        return 1.0
    passing = tally.counts.get(Verdict.PASS, 0) / max(tally.examples, 1)
    return (passing**2 + 0.01) * 25 / (tally.examples + 25)
