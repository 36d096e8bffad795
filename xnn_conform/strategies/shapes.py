"""Shape histories: the shape that a tensor is declared with, then its shape at each step."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, TypeVar

from ..core import MAX_RANK, Shape
from .choices import Choices
from .plans import TILE, Long, Move, Plan

T = TypeVar("T")

History = list[Shape]


class Dim(NamedTuple):
    """What an operator asks of one dimension."""

    #: Whether it must keep its size at every step.
    fixed: bool = False
    multiple: int = 1
    may_be_empty: bool = False
    #: Its share of the tensor's elements, beside the other dimensions.
    weight: float = 1.0
    #: Its first size, where the operator works that out from the plan.
    size: int = 0


FREE = Dim(may_be_empty=True)
BATCH = Dim(may_be_empty=True, weight=0.45)


class ShapeForm(NamedTuple):
    """The shapes that an operator takes: any number of `leading` dimensions, then `trailing`."""

    trailing: tuple[Dim, ...] = ()
    leading: Dim = FREE
    least_rank: int = 0
    greatest_rank: int = MAX_RANK
    fixed_rank: bool = False
    #: Multiplies the case's size, for operators that do little on few elements.
    bulk: float = 1.0

    def dims(self, rank: int) -> tuple[Dim, ...]:
        return (self.leading,) * (rank - len(self.trailing)) + self.trailing


def image(channels: Dim, side: Dim = Dim(), bulk: float = 3.0) -> ShapeForm:  # noqa: B008 - a Dim is immutable
    return ShapeForm((side, side, channels), BATCH, 4, 4, bulk=bulk)


#: A dimension's share of a tensor's elements: some are 1, most are alike, and a few take nearly all.
_SHARES = {0: 0, 0.08: 0, 0.16: 0.4, 0.88: 1, 1: 3.5}
_RANK_WEIGHTS = (1, 3, 4, 4, 3, 2, 2)
#: For the first step, whose move starts from the declared shapes, and for later ones.
_MOVE_WEIGHTS = {
    Move.stay: (62, 4),
    Move.invoke: (0, 9),
    Move.setup: (0, 10),
    Move.one_dimension: (13, 31),
    Move.all_dimensions: (7, 15),
    Move.rank: (5, 13),
    Move.back: (0, 15),
    Move.empty: (9, 9),
}
_FEATURES = {
    Move.invoke: ("skipped_calls",),
    Move.setup: ("skipped_calls",),
    Move.stay: (),
    Move.empty: ("empty_tensors",),
    Move.rank: ("reshapes", "rank_changes"),
}
_SAME_SHAPES = (Move.stay, Move.invoke, Move.setup, Move.empty)


def _allows(avoid: frozenset[str], move: Move) -> bool:
    return avoid.isdisjoint(_FEATURES.get(move, ("reshapes",)))


@cache
def _move_weights(avoid: frozenset[str], is_first: bool, was_empty: bool) -> dict[Move, int]:
    moves = _SAME_SHAPES if is_first and "declared_shapes" in avoid else _MOVE_WEIGHTS
    return {
        move: _MOVE_WEIGHTS[move][not is_first] * _allows(avoid, move)
        for move in moves
        if not (was_empty and move is Move.empty)
    }


class Timeline:
    """One move a step, shared by all tensors of a case."""

    def __init__(self, draw: Choices, plan: Plan) -> None:
        self.draw, self.plan = draw, plan
        self.moves: list[Move] = []
        #: For each entry that goes back, the entry that it goes back to.
        self._returns: dict[int, int] = {}
        #: Entries that the finished case leaves out. Leaving one out changes no other decision, so it shrinks well.
        self._dropped: set[int] = set()
        if plan.moves:
            self.moves = [move if _allows(draw.scope.avoid, move) else Move.stay for move in plan.moves]
        else:
            draw.repeat(0.72, self._add_step)
        if self.moves == [Move.empty]:
            self.moves.append(Move.stay)
        #: The entries of a history that are steps with elements.
        self.filled = [entry for entry, move in enumerate(self.moves, 1) if move is not Move.empty]
        #: The entries that become steps.
        self.kept = [entry for entry in range(1, len(self)) if entry not in self._dropped] or self.filled[:1]

    def __len__(self) -> int:
        return len(self.moves) + 1

    def _add_step(self) -> bool:
        draw, entry = self.draw, len(self)
        move = draw.weighted(_move_weights(draw.scope.avoid, entry == 1, Move.empty in self.moves))
        earlier = draw.choice([0] + [other for other in range(1, entry - 1) if self.moves[other - 1] is not Move.empty])
        if move is Move.back:
            self._returns[entry] = earlier
        if not draw.chance(0.99) and draw.allows("declared_shapes"):
            self._dropped.add(entry)
        self.moves.append(move)
        return entry < self.plan.most_steps

    def constant(self, shape: Shape) -> History:
        return [shape] * len(self)

    def varying(self, make: Callable[[], T], probability: float = 0.35) -> list[T]:
        """A choice for each entry, which is made again at some of the steps that change shapes."""

        def change(last: T, move: Move) -> T:
            return make() if move is not Move.increment and self.draw.chance(probability) else last

        return self._follow(make, change) if probability else [make()] * len(self)

    def history(self, form: ShapeForm) -> History:
        wanderer = self.draw.between(0, MAX_RANK - 1) if Move.wander in self.moves else 0
        shapes = self._follow(lambda: self._first(form), partial(self._moved, form, wanderer))
        if Move.empty in self.moves:
            entry = self.moves.index(Move.empty) + 1
            shapes[entry] = self._emptied(form, shapes[entry])
            if entry == 1 and not self.draw.feature("declared_shapes", 0.5):
                shapes[0] = shapes[1]
        return shapes

    def _follow(self, first: Callable[[], T], change: Callable[[T, Move], T]) -> list[T]:
        entries = [self.draw.group(first)]
        for entry, move in enumerate(self.moves, 1):
            if move is Move.back:
                entries.append(entries[self._returns[entry]])
            elif move in _SAME_SHAPES:
                entries.append(entries[-1])
            else:
                entries.append(self.draw.group(partial(change, entries[-1], move)))
        return entries

    def _rank(self, form: ShapeForm) -> int:
        plan = self.plan
        least, greatest = max(form.least_rank, len(form.trailing)), form.greatest_rank
        if plan.rank is not None:
            return min(max(plan.rank, least), greatest)
        if plan.long:
            least = min(max(least, -plan.axis), greatest)
        if plan.side:
            greatest = max(least, min(greatest, 4))
        return self.draw.weighted({rank: _RANK_WEIGHTS[rank] for rank in range(least, greatest + 1)})

    def _first(self, form: ShapeForm) -> Shape:
        """The declared shape, with what the plan asks of it."""
        plan = self.plan
        if plan.rows:
            given = (*(1,) * MAX_RANK, *filter(None, (plan.batch, plan.height, plan.rows, plan.channels)))
            dims = form.dims(max(len(given) - MAX_RANK, form.least_rank, len(form.trailing)))
            sizes = [dim.size or size for dim, size in zip(dims, given[-len(dims) :], strict=True)]
            return tuple(map(_round_up, sizes, dims))
        sizes = list(self._fresh(form, self._rank(form)))
        dims = form.dims(len(sizes))
        free = _stretchable(dims)
        if plan.long is Long.axis and sizes:
            sizes[max(plan.axis, -len(sizes))] = plan.length
        elif plan.long is Long.each_axis and free:
            sizes[free[0]] = plan.length
        elif plan.long is Long.window:
            sizes[1:3] = (math.isqrt(plan.length) + 1 + size for size in sizes[1:3])
        if plan.channels and not (plan.long is Long.axis and plan.axis == -1):
            sizes[-1] = plan.channels
        return tuple(map(_round_up, sizes, dims))

    def _fresh(self, form: ShapeForm, rank: int) -> Shape:
        """Shares out the elements at random, so that any dimension may be the long one, or 1."""
        draw, dims = self.draw, form.dims(rank)
        count = self._budget(form) * (1 if self.plan.least_elements else draw.along({0: 0, 0.1: 0.3, 1: 1}))
        shares = [dim.weight * draw.along(_SHARES) for dim in dims]
        if self.plan.even:
            count, shares = self._budget(form), [min(dim.weight, 1) for dim in dims]
        # Below this floor, one dimension can shrink without the others growing.
        total = max(sum(shares), 0.45 * sum(dim.weight for dim in dims)) or 1
        sizes = [draw.near_vectors(count ** (share / total) + 0.5) for share in shares]
        if side := self.plan.side:  # The draws are made all the same, so that shrinking can drop the side.
            sizes = [side if dim.weight else 1 for dim in dims]
        return tuple(map(_round_up, sizes, dims))

    def _budget(self, form: ShapeForm) -> float:
        return self.plan.size * (1 if self.plan.long or self.plan.least_elements else form.bulk)

    def _moved(self, form: ShapeForm, wanderer: int, shape: Shape, move: Move) -> Shape:
        dims = form.dims(len(shape))
        if move in (Move.increment, Move.next_axis):
            return self._stepped(dims, shape, move)
        free = [axis for axis, dim in enumerate(dims) if not dim.fixed]
        if move is Move.wander and free and not self.plan.side:
            axis = free[wanderer % len(free)]
            near = [size for size in (*shape, 2) if size != shape[axis] and size <= 4 * shape[axis]]
            size = self.draw.choice([1, *near, *[self._resized(form, shape, axis)] * 3])
            return replaced(shape, axis, _round_up(size, dims[axis]))
        if move is Move.one_dimension and free and not self.plan.side:
            axis = self.draw.choice([free[0]] * len(free) + free * 2 + [free[-1]] * len(free))
            return replaced(shape, axis, _round_up(self._resized(form, shape, axis), dims[axis]))
        reranked = move is Move.rank and not form.fixed_rank
        fresh = self._fresh(form, self._rank(form) if reranked else len(shape))
        for axis, dim in enumerate(form.trailing, -len(form.trailing)):
            if dim.fixed or (reranked and self.draw.chance(0.5)):
                fresh = replaced(fresh, axis, shape[axis])
        return fresh if math.prod(fresh) <= 4 * self._budget(form) or not free else shape

    def _stepped(self, dims: tuple[Dim, ...], shape: Shape, move: Move) -> Shape:
        free = _stretchable(dims)
        if not free:
            return shape
        if move is Move.increment:
            return replaced(shape, free[-1], shape[free[-1]] + dims[free[-1]].multiple)
        old = max(free, key=shape.__getitem__)
        new = free[(free.index(old) + 1) % len(free)]
        shape = replaced(shape, old, _round_up(self.draw.between(1, 3), dims[old]))
        return replaced(shape, new, _round_up(self.plan.length + self.draw.between(0, TILE), dims[new]))

    def _resized(self, form: ShapeForm, shape: Shape, axis: int) -> int:
        size = shape[axis]
        room = 3 * self._budget(form) * size / math.prod(shape)
        options = (1, size // 2, size - 1, self.draw.size(room), size + 1, size * 2, size * 3 + 1)
        return self.draw.choice([other for other in options if other != size and 1 <= other <= max(room, 2)] or [1])

    def _emptied(self, form: ShapeForm, shape: Shape) -> Shape:
        axes = [axis for axis, dim in enumerate(form.dims(len(shape))) if dim.may_be_empty and not dim.fixed]
        return replaced(shape, self.draw.choice(axes), 0) if axes else shape


def _stretchable(dims: tuple[Dim, ...]) -> list[int]:
    return [axis for axis, dim in enumerate(dims) if dim.weight and not dim.fixed]


def _round_up(size: int, dim: Dim) -> int:
    return -(-size // dim.multiple) * dim.multiple


def replaced(shape: Shape, axis: int, size: int) -> Shape:
    sizes = list(shape)
    sizes[axis] = size
    return tuple(sizes)


def steady_size(shapes: History, axis: int) -> int | None:
    """The size of an axis that every entry has, and has alike."""
    sizes = {shape[axis] if -len(shape) <= axis < len(shape) else None for shape in shapes}
    return sizes.pop() if len(sizes) == 1 else None
