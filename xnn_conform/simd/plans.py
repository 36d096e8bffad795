"""The plans that a runtime keeps."""

from collections.abc import Callable, Mapping
from itertools import chain, islice

from ..core import Shape
from ..core.sizes import Tape
from .native import ffi
from .plan import Plan

_MOST_PLANS = 32


class Plans:
    """A plan leaves each dimension of the inputs open, but for those of 0 and 1, which mostly need other kernels."""

    def __init__(self) -> None:
        #: Each with the ranks of its inputs, from the most recently used.
        self._plans: list[tuple[Plan, list[int]]] = []

    def __len__(self) -> int:
        return len(self._plans)

    def fit(self, inputs: Mapping[str, Shape], make: Callable[[Tape, dict[str, Shape]], Plan]) -> Plan:
        """A plan that is sized for these shapes. If there is none, it calls `make` with them, traced on a new tape."""
        ranks, sizes = list(map(len, inputs.values())), list(chain.from_iterable(inputs.values()))
        if max(sizes, default=0) < 2**63:  # Planning refuses any other.
            native_sizes = ffi.new("int64_t[]", sizes)
            for index, (plan, its_ranks) in enumerate(self._plans):
                if its_ranks == ranks and plan.resize(native_sizes):
                    self._plans.insert(0, self._plans.pop(index))
                    return plan

        tape = Tape()
        all_open = (tape.input(position, size) for position, size in enumerate(sizes))
        traced = (size if size.value > 1 else int(size) for size in all_open)
        plan = make(tape, {name: tuple(islice(traced, len(shape))) for name, shape in inputs.items()})
        fits = plan.resize(sizes)
        assert fits, "a plan fits the shapes that it was made for"
        self._plans = [(plan, ranks), *self._plans[: _MOST_PLANS - 1]]
        return plan
