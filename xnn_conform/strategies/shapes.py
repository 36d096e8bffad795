"""Shape histories: the shape that a tensor is declared with, then its shape at each step."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from ..core import MAX_RANK, Shape
from .dice import Dice

T = TypeVar("T")

History = Sequence[Shape]


class Dim(NamedTuple):
    """What an operator asks of one dimension."""

    #: Whether it must keep its size at every step.
    fixed: bool = False
    multiple: int = 1
    may_be_empty: bool = False
    #: Its share of the tensor's elements, beside the other dimensions.
    weight: float = 1.0


FREE = Dim(may_be_empty=True)
BATCH = Dim(may_be_empty=True, weight=0.45)


class Form(NamedTuple):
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


def image(channels: Dim, side: Dim = Dim(), bulk: float = 3.0) -> Form:  # noqa: B008 - a Dim is immutable
    return Form((side, side, channels), BATCH, 4, 4, bulk=bulk)


class Move(Enum):
    """How a step's shapes follow from the last step's."""

    stay = auto()
    one_dimension = auto()
    all_dimensions = auto()
    rank = auto()
    empty = auto()


class Timeline:
    """One move a step, shared by all tensors of a case. A number stands for a return to that earlier entry."""

    def __init__(self, dice: Dice, steps: int, size: int) -> None:
        self.dice, self.size = dice, size
        self.moves: list[Move | int] = []
        for step in range(steps):
            self.moves.append(self._next_move(step, steps))
        #: The entries of a history that are steps with elements.
        self.filled = [entry for entry, move in enumerate(self.moves, 1) if move is not Move.empty]

    def __len__(self) -> int:
        return len(self.moves) + 1

    def _next_move(self, step: int, steps: int) -> Move | int:
        dice = self.dice
        if steps > 1 and Move.empty not in self.moves and dice.feature("empty_tensors", 0.11):
            return Move.empty
        if not (dice.allows("reshapes") if step else dice.feature("declared_shapes", 0.3)):
            return Move.stay
        earlier = [entry for entry in range(step) if entry == 0 or self.moves[entry - 1] is not Move.empty]
        if step > 1 and dice.chance(0.25):
            return dice.choice(earlier)
        if dice.feature("rank_changes", 0.2):
            return Move.rank
        return dice.weighted({Move.one_dimension: 6, Move.all_dimensions: 3, Move.stay: 1})

    def constant(self, shape: Shape) -> History:
        return [shape] * len(self)

    def varying(self, draw: Callable[[], T], probability: float = 0.35) -> list[T]:
        """A choice for each entry, which is drawn again at some of the steps that change shapes."""
        return self._follow(draw(), lambda last, _: draw() if self.dice.chance(probability) else last)

    def history(self, form: Form) -> History:
        shapes = self._follow(self._fresh(form, self._rank(form)), lambda last, move: self._moved(form, last, move))
        if Move.empty in self.moves:
            entry = self.moves.index(Move.empty) + 1
            shapes[entry] = self._emptied(form, shapes[entry])
            if entry == 1 and not self.dice.feature("declared_shapes", 0.5):
                shapes[0] = shapes[1]
        return shapes

    def _follow(self, first: T, change: Callable[[T, Move], T]) -> list[T]:
        entries = [first]
        for move in self.moves:
            if isinstance(move, int):
                entries.append(entries[move])
            else:
                entries.append(entries[-1] if move in (Move.stay, Move.empty) else change(entries[-1], move))
        return entries

    def _rank(self, form: Form) -> int:
        least = max(form.least_rank, len(form.trailing))
        return self.dice.weighted({rank: (1, 3, 4, 4, 3, 2, 2)[rank] for rank in range(least, form.greatest_rank + 1)})

    def _fresh(self, form: Form, rank: int) -> Shape:
        """Shares out the elements at random, so that any dimension may be the long one, or 1."""
        dice, dims = self.dice, form.dims(rank)
        count = self.size * form.bulk * dice.uniform(0.3, 1)
        shares = [0 if dice.chance(0.1) else dim.weight * dice.uniform(0.4, 1) for dim in dims]
        if dims and dice.chance(0.3):
            shares[dice.pick(-1, dice.between(0, rank - 1))] *= 3
        total = sum(shares) or 1
        sizes = (dice.near_vectors(count ** (share / total) + 0.5) for share in shares)
        return tuple(_round_up(size, dim) for size, dim in zip(sizes, dims, strict=True))

    def _moved(self, form: Form, shape: Shape, move: Move) -> Shape:
        dims = form.dims(len(shape))
        free = [axis for axis, dim in enumerate(dims) if not dim.fixed]
        if move is Move.one_dimension and free:
            axis = self.dice.pick(free[0], free[-1], self.dice.choice(free), self.dice.choice(free))
            return replaced(shape, axis, _round_up(self._resized(form, shape, axis), dims[axis]))
        reranked = move is Move.rank and not form.fixed_rank
        fresh = self._fresh(form, self._rank(form) if reranked else len(shape))
        for axis, dim in enumerate(form.trailing, -len(form.trailing)):
            if dim.fixed or (reranked and self.dice.chance(0.5)):
                fresh = replaced(fresh, axis, shape[axis])
        return fresh if math.prod(fresh) <= 4 * self.size * form.bulk or not free else shape

    def _resized(self, form: Form, shape: Shape, axis: int) -> int:
        size = shape[axis]
        room = 3 * self.size * form.bulk * size / math.prod(shape)
        options = (1, size - 1, size // 2, size + 1, size * 2, size * 3 + 1, self.dice.size(room))
        return self.dice.choice([other for other in options if other != size and 1 <= other <= max(room, 2)] or [1])

    def _emptied(self, form: Form, shape: Shape) -> Shape:
        axes = [axis for axis, dim in enumerate(form.dims(len(shape))) if dim.may_be_empty and not dim.fixed]
        return replaced(shape, self.dice.choice(axes), 0) if axes else shape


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
