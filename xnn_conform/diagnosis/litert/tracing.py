"""Getting every tensor of a TFLite model from LiteRT, by making each one an output of a copy."""

from collections import ChainMap
from collections.abc import Collection, Iterator, MutableMapping, Sequence

import numpy as np

from ...core import Array
from ...importers.spool import Kept, Spool
from ...importers.tflite.cutting import OperatorGraph
from ...litert.files import Loading
from .cuts import CutRun, CutTester, Tensors

#: One copy has operators that compute about this many numbers, since LiteRT holds all of its outputs at once.
_AT_ONCE = 2**23


class _Spooled(MutableMapping[str, Array]):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._kept = spool, dict[str, Kept]()

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self._kept[name])

    def __setitem__(self, name: str, array: Array) -> None:
        self._kept[name] = self._spool.keep(array)

    def __delitem__(self, name: str) -> None:
        del self._kept[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kept)

    def __len__(self) -> int:
        return len(self._kept)


class TensorTrace:
    """The tensors of each invoke with one way of loading. Those that it has not computed are the ones in `given`."""

    def __init__(
        self, cuts: CutTester, graph: OperatorGraph, loading: Loading, given: Sequence[MutableMapping[str, Array]]
    ) -> None:
        self._cuts, self._graph, self._loading, spool = cuts, graph, loading, Spool()
        self.steps = [ChainMap(_Spooled(spool), step) for step in given]

    def exposed(self, numbers: Collection[int]) -> CutRun:
        return self._cuts.run(self._graph.cut(numbers, exposed=True), self.steps, self._loading)

    def compute(self, numbers: Collection[int]) -> CutRun | None:
        """Computes the results of these operators. If LiteRT breaks down, it gives that run."""
        for stretch in self._stretches(numbers):
            if not (run := self.exposed(stretch)).is_complete:
                return run
            self.adopt(run.outputs)
        return None

    def adopt(self, tensors: Tensors) -> None:
        for step, arrays in zip(self.steps, tensors, strict=True):
            step.update(arrays)

    def _stretches(self, numbers: Collection[int]) -> list[list[int]]:
        """A model with state stays whole, since a later operator may feed an earlier one in the next invoke."""
        stretches: list[list[int]] = [[]]
        size, has_state = 0, self._graph.has_state(numbers)
        for number in sorted(numbers):
            if size > _AT_ONCE and not has_state:
                stretches.append([])
                size = 0
            stretches[-1].append(number)
            size += self._graph.elements(self._graph.results[number])
        return stretches
