"""The plans that a runtime keeps, and which dimensions a new one leaves open."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from ..core import Shape
from ..core.sizes import Tape
from .native import ffi
from .plan import Plan

_MOST_PLANS = 32


class _Shapes(NamedTuple):
    """The shapes of all inputs, one after the other."""

    ranks: list[int]
    sizes: list[int]

    @classmethod
    def of(cls, shapes: Collection[Shape]) -> "_Shapes":
        return cls(list(map(len, shapes)), list(chain.from_iterable(shapes)))


class Plans:
    """A dimension is left open once it has had two sizes, the declared one included.

    The others stay plain numbers, which are faster to plan with. Dimensions that have always been equal share a size.
    """

    def __init__(self, declared: Collection[Shape]) -> None:
        self._declared = _Shapes.of(declared)
        #: Each with the shapes that it was made for, from the most recently used.
        self._plans: list[tuple[Plan, _Shapes]] = []

    def __len__(self) -> int:
        return len(self._plans)

    def fit(self, inputs: Mapping[str, Shape], make: Callable[[Tape, dict[str, Shape]], Plan]) -> Plan:
        """A plan that is sized for these shapes. If there is none, it calls `make` with them, traced on a new tape."""
        shapes = _Shapes.of(inputs.values())
        if max(shapes.sizes, default=0) < 2**63:  # Planning refuses any other.
            sizes = ffi.new("int64_t[]", shapes.sizes)
            for index, (plan, first) in enumerate(self._plans):
                if first.ranks == shapes.ranks and plan.resize(sizes):
                    self._plans.insert(0, self._plans.pop(index))
                    return plan

        tape = Tape()
        traced = self._traced(tape, shapes)
        plan = make(tape, {name: tuple(islice(traced, len(shape))) for name, shape in inputs.items()})
        fits = plan.resize(shapes.sizes)
        assert fits, "a plan fits the shapes that it was made for"
        self._plans = [(plan, shapes), *self._plans[: _MOST_PLANS - 1]]
        return plan

    def _traced(self, tape: Tape, shapes: _Shapes) -> Iterator[int]:
        seen = [shapes, self._declared, *(first for _, first in self._plans)]
        histories = zip(*(other.sizes for other in seen if other.ranks == shapes.ranks), strict=True)
        by_history: dict[tuple[int, ...], Any] = {}
        for position, history in enumerate(histories):
            size = tape.input(position, history[0])
            stand_in = by_history.setdefault(history, size if len(set(history)) > 1 else history[0])
            tape.write(("require_equal", size.register, tape.register(stand_in)))
            yield stand_in
