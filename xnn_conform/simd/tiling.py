"""How an elementwise program walks over its broadcast operands."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import Array, Shape
from ..core.sizes import if_less, larger, smaller
from .memory import ALIGNMENT
from .planner import LONE_THREAD_FACTOR, divide_up, even_share

#: Elements in a tile that passes through scratch: a few of them fit in any first-level cache.
CACHED_TILE = 2048
#: Elements in a task, for the cheapest operators.
_TASK = 16384
#: Rows shorter than this waste most of a vector, so they are gathered into rows of `_GATHERED_ROW` or more.
_SHORT_ROW = 16
_GATHERED_ROW = 128
#: So are matrices of fewer elements than this, since starting a tile costs more than computing them.
_SMALL_MATRIX = 128
#: A gather's table fits only one length of row. For up to this many rows, as in decoding, it is not worth a plan.
_FEW_ROWS = 64


@dataclass(frozen=True, slots=True)
class Walk:
    """An operand's strides in elements, 0 where it is broadcast."""

    outer: tuple[int, ...]
    row: int
    column: int
    #: Its strides over the dimensions that make up a row, if no one stride describes them.
    irregular: tuple[int, ...] = ()


class Tiling:
    """Sees `shape` as outer dimensions, rows and columns, with as few dimensions as the operands allow.

    With `whole_rows`, a tile never cuts a row. One operand is then a column, so a row is exactly the last dimension.
    An element takes `cost` times as long as in the cheapest operators, so a task has that much fewer.
    """

    def __init__(self, shape: Shape, operand_shapes: Iterable[Shape], whole_rows: bool, cost: int = 1) -> None:
        self._sizes, self._axes = _collapse(shape, list(operand_shapes))
        sizes = self._sizes
        self._split = len(sizes) - 1
        short_rows = if_less(sizes[-1], _SHORT_ROW, math.prod(sizes[:-1]), 0)
        small_matrices = if_less(sizes[-1] * sizes[-2], _SMALL_MATRIX, math.prod(sizes[:-2]), 0) if sizes[2:] else 0
        self._gathers = not whole_rows and larger(short_rows, small_matrices) > _FEW_ROWS
        if self._gathers:
            while (
                self._split > 1
                and math.prod(sizes[self._split :]) < _GATHERED_ROW
                and math.prod(sizes[self._split - 1 :]) <= CACHED_TILE
            ):
                self._split -= 1
        *self._outer, self.rows = sizes[: self._split]
        self._row_shape = sizes[self._split :]
        self.columns = math.prod(self._row_shape)
        self._whole_rows = whole_rows
        self._task = _TASK // cost
        self.tile_rows: int
        # A sum over a row has a long latency, which more rows at a time hide.
        self._use_tiles_of(2 * CACHED_TILE if whole_rows else CACHED_TILE)

    def use_whole_tasks(self, threads: int) -> None:
        """Makes each tile as large as a task, for a program that passes nothing through scratch."""
        self._task *= LONE_THREAD_FACTOR if threads == 1 else 1
        self._use_tiles_of(self._task)
        if not self._whole_rows:
            self.tile_columns = smaller(self.columns, even_share(self.columns, self._task, threads, ALIGNMENT))
        self.tile_rows = even_share(self.rows, self.tile_rows, threads)

    def _use_tiles_of(self, elements: int) -> None:
        self.tile_columns = self.columns if self._whole_rows else smaller(self.columns, elements)
        self._most_rows = larger(1, elements // self.columns)
        self.tile_rows = smaller(self.rows, self._most_rows)

    def walk(self, shape: Shape) -> Walk:
        strides, stride = [], 1
        for size, axis in zip(self._sizes[::-1], self._axes[::-1], strict=True):
            strides.append(stride if _spans(shape, axis) else 0)
            stride *= size if _spans(shape, axis) else 1
        strides.reverse()
        (*outer, row), inner = strides[: self._split], strides[self._split :]
        if all(inner) or not any(inner):
            column = inner[-1]
            if not self._gathers or self.rows == 1 or row == column * self.columns:
                return Walk(tuple(outer[::-1]), row, column)
        return Walk(tuple(outer[::-1]), row, 0, tuple(inner))

    def runs(self, walk: Walk) -> tuple[Array, int, bool]:
        """Cuts an irregular operand's tile into runs: their offsets, their length, and whether they repeat."""
        sizes, strides = list(self._row_shape), list(walk.irregular)
        repeats = strides[-1] == 0
        length = 1
        while sizes and (strides[-1] == 0) == repeats:
            length *= sizes.pop()
            strides.pop()
        offsets = np.arange(self._most_rows, dtype=np.int32) * walk.row
        for size, stride in zip(sizes, strides, strict=True):
            offsets = np.add.outer(offsets, np.arange(size, dtype=np.int32) * stride).ravel()
        return offsets, length, repeats

    def fields(self, threads: int) -> dict[str, Any]:
        """Its part of `struct xc_elementwise`, and the number of tasks."""
        across, down = divide_up(self.columns, self.tile_columns), divide_up(self.rows, self.tile_rows)
        tiles = math.prod(self._outer) * down * across
        tiles_per_task = even_share(tiles, larger(1, self._task // (self.tile_rows * self.tile_columns)), threads)
        return {
            "outer_rank": len(self._outer),
            "outer_shape": self._outer[::-1],
            "rows": self.rows,
            "columns": self.columns,
            "tile_rows": self.tile_rows,
            "tile_columns": self.tile_columns,
            "tiles": tiles,
            "tiles_per_task": tiles_per_task,
            "tasks": divide_up(tiles, tiles_per_task),
        }


def _collapse(shape: Shape, operands: list[Shape]) -> tuple[list[int], list[int]]:
    """Drops dimensions of size 1 and merges neighbours that broadcast alike, leaving at least two.

    Gives their sizes, and for each one of the axes that it is made of, counted from the end. Fillers have the axis 0.
    """
    sizes: list[int] = []  # from the innermost, like `axes`
    axes: list[int] = []
    last_pattern = None
    for axis in range(1, len(shape) + 1):
        if shape[-axis] == 1:
            continue
        pattern = [_spans(operand, axis) for operand in operands]
        if pattern == last_pattern:
            sizes[-1] *= shape[-axis]
        else:
            sizes.append(shape[-axis])
            axes.append(axis)
        last_pattern = pattern
    fillers = 2 - len(sizes)
    return [1] * fillers + sizes[::-1], [0] * fillers + axes[::-1]


def _spans(operand: Shape, axis: int) -> bool:
    return 0 < axis <= len(operand) and operand[-axis] != 1
