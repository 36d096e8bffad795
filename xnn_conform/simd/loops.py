"""Nests of strided loops, for the kernels that walk a tensor along any axes (see kernels/loops.h)."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..core import Shape
from ..core.sizes import larger, smaller
from .memory import ALIGNMENT
from .planner import divide_up, even_share


class Loop(NamedTuple):
    size: int
    x_stride: int
    y_stride: int


_ONCE = Loop(1, 0, 0)


def dense_strides(shape: Shape, element: int = 1) -> list[int]:
    return [element * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def simplified(loops: Iterable[Loop]) -> list[Loop]:
    """Merges loops where that does the same. They are given from the outermost, and returned from the innermost."""
    result: list[Loop] = []
    for loop in reversed([loop for loop in loops if loop.size != 1]):
        inner = result[-1] if result else None
        if inner and loop[1:] == (inner.size * inner.x_stride, inner.size * inner.y_stride):
            result[-1] = inner._replace(size=inner.size * loop.size)
        else:
            result.append(loop)
    return result


def nest_of(
    loops: Sequence[Loop], per_task: int, leading: Sequence[int] = (), threads: int = 1
) -> tuple[dict[str, Any], int]:
    """A `struct xc_loops` whose tasks have about `per_task` iterations, and the number of those tasks.

    A task takes at most `leading` iterations of the first loops, whatever `per_task` is. The other loops are cut
    evenly for `threads`.
    """
    fields = []
    tasks = 1
    for axis, loop in enumerate([*loops, *[_ONCE] * (2 - len(loops))]):
        share = larger(1, smaller(loop.size, leading[axis] if axis < len(leading) else per_task))
        per_task //= share
        if axis >= len(leading):
            share = smaller(share, even_share(loop.size, share, threads, 1 if axis else ALIGNMENT))
        tasks *= divide_up(loop.size, share)
        fields.append((loop.size, share, loop.x_stride, loop.y_stride))
    return {"rank": len(fields), "loops": fields}, tasks
