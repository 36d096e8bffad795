"""Finding the code that only failing cases reach, in a library that was built with coverage counters."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import product
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from ..core import Array, Datatype
from ..isolation.runner.worker import RunnerWorker
from ..ops import OPS
from ..runtime import Outcome
from ..strategies import Scope
from ..strategies.graphs import MAX_NODES, graph_case
from ..strategies.sources import Seeded
from .clues import Clue, circumstances_in, clues_to_blocks
from .findings import Suspect
from .identity import Identity
from .symptoms import Effect

#: A block's innocence is the share of passing neighbours that reach it, plus this times the share of usual graphs.
_USUAL_WEIGHT = 3
#: Neighbours that differ only in their numbers pass through the faulty code too, so a suspect needs only be below this.
_MOST_INNOCENCE = 0.35
#: A block that more of the usual graphs reach is bookkeeping, through which the cases of many bugs pass.
_MOST_USUAL = 0.04
#: Blocks that are within this of the least innocent one are as suspect as it is.
_MARGIN = 0.03
#: If the suspect blocks lie in more functions than this, they only say which operator ran.
_MOST_FUNCTIONS = 3
#: If there are more of them than this, they are a whole rewrite or kernel, which may well have two bugs.
_MOST_TELLING_BLOCKS = 8
#: The functions that do arithmetic, and those that hand out its work.
_KERNEL = re.compile(r"ukernel|^xnn_compute_|^pthreadpool_")
#: These choose kernels once in a process, so a case reaches them only if it comes first.
_SETUP = re.compile(r"init_\w+_config$")
#: The most nodes of each usual graph. Many are as small as a shrunk case, since unrolled loops have blocks for those.
_USUAL_SIZES = (1, 2, 2, 3, MAX_NODES) * 40
_USUAL_DATATYPES = (Datatype.fp32, Datatype.fp16, Datatype.qint8)


class Neighbours:
    """The coverage points that the cases around one failure reached: the attempts of shrinking, and the experiments."""

    def __init__(self) -> None:
        self.failing: list[Array] = []
        self.passing: list[Array] = []

    def note(self, outcome: Outcome, *, fails: bool) -> None:
        """A case that was refused tells nothing of the code that comes after the refusal."""
        if outcome.coverage is not None and (fails or _ran(outcome)):
            (self.failing if fails else self.passing).append(outcome.coverage)


class Suspicion(NamedTuple):
    suspect: Suspect | None = None
    clues: Sequence[Clue] = ()


NO_SUSPICION = Suspicion()


class Suspects:
    """Of one library."""

    def __init__(self, worker: RunnerWorker) -> None:
        self.worker = worker

    def among(
        self, neighbours: Neighbours, controls: Sequence[Outcome], identity: Identity, stack: Sequence[str]
    ) -> Suspicion:
        """`controls` are of passing cases that compute just what the failing one does, so their code is sound."""
        if not neighbours.failing or not neighbours.passing:
            return NO_SUSPICION
        blocks = reduce(np.intersect1d, neighbours.failing)
        blocks = reduce(np.setdiff1d, (one.coverage for one in controls if one.coverage is not None), blocks)
        nearby = self._shares(neighbours.passing)
        innocence = {
            block: nearby[block] + _USUAL_WEIGHT * self._usual_shares[block]
            for block in blocks[nearby[blocks] <= _MOST_INNOCENCE].tolist()
            if self._usual_shares[block] <= _MOST_USUAL
        }
        for block in self._bystanders(innocence, identity, stack):
            del innocence[block]
        most = min(min(innocence.values(), default=0) + _MARGIN, _MOST_INNOCENCE)
        return self._named([block for block in innocence if innocence[block] <= most], identity)

    def _bystanders(self, innocence: dict[int, float], identity: Identity, stack: Sequence[str]) -> set[int]:
        """The blocks that a failing case reaches wherever its fault lies."""
        functions = {block: self.worker.coverage_points[block].function for block in innocence}
        bystanders = {block for block, function in functions.items() if _SETUP.search(function)}
        if circumstances_in(identity.conditions) or identity.effect is Effect.wrong_shape:
            bystanders |= {block for block, function in functions.items() if _KERNEL.search(function)}
        if identity.assertion and stack:  # One block is the branch that aborts.
            bystanders.update(
                [block for block in innocence if not innocence[block] and functions[block] == stack[0]][-1:]
            )
        return bystanders

    def _named(self, blocks: list[int], identity: Identity) -> Suspicion:
        points = self.worker.coverage_points
        functions = Counter(points[block] for block in blocks).most_common()
        if not 0 < len(functions) <= _MOST_FUNCTIONS:
            return NO_SUSPICION
        telling = blocks if len(blocks) <= _MOST_TELLING_BLOCKS else []
        clues = clues_to_blocks((f"{block} in {points[block].function}" for block in telling), identity)
        (first, most), *others = functions
        if not first.function or any(count == most for _, count in others):
            return Suspicion(None, clues)
        return Suspicion(Suspect(plain_name(first.function), PurePosixPath(first.file).name), clues)

    @cached_property
    def _usual_shares(self) -> Array:
        """The graphs are the same in every run, so that jobs and shards cannot change a suspect."""
        cells = frozenset(product(OPS, _USUAL_DATATYPES))
        scope = Scope(cells, avoid=frozenset({"large_sizes", "extreme_values", "threads"}))
        cases = (graph_case(nodes, scope, Seeded(seed)) for seed, nodes in enumerate(_USUAL_SIZES))
        self.worker.renew()
        outcomes = [outcome for outcome in self.worker.run_many(cases, patient=False) if _ran(outcome)]
        self.worker.renew()
        return self._shares([outcome.coverage for outcome in outcomes if outcome.coverage is not None])

    def _shares(self, reached: Sequence[Array]) -> Array:
        """For each point, the share of the cases that reached it."""
        counts = np.bincount(np.concatenate([np.empty(0, int), *reached]), minlength=len(self.worker.coverage_points))
        return counts / max(len(reached), 1)


def _ran(outcome: Outcome) -> bool:
    return not outcome.incident and any(step.outputs is not None for step in outcome.steps)


def plain_name(symbol: str) -> str:
    """A C++ function's name with its namespaces, and without its types. Any other symbol stays as it is."""
    start = re.match(r"_Z(N?)(?=L?\d)", symbol)
    if not start:
        return symbol
    parts, rest = [], symbol[start.end() :]
    while length := re.match(r"L?(\d+)", rest):  # Each part of the name follows its length.
        end = length.end() + int(length[1])
        parts.append(rest[length.end() : end])
        rest = rest[end:] if start[1] else ""
    return "::".join(part for part in parts if not part.startswith("_GLOBAL__N"))
