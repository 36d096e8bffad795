"""Places a plan's buffers in one arena, so that those never live at the same time share memory."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

ALIGNMENT = 64

# Fitting a buffer costs as much as it has neighbours. Those born into a larger crowd than this are only
# recycled by size, which keeps planning linear.
_CROWD = 64


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


@dataclass(eq=False, slots=True)
class Block:
    """Arena memory that is live from call `first` to call `last`."""

    size: int
    first: int
    last: int
    offset: int = -1


def place(blocks: Iterable[Block]) -> int:
    """Sets each block's offset and returns the size of the arena."""
    neighbours: dict[Block, list[Block]] = {}
    crowded: list[Block] = []
    live: list[Block] = []
    for block in sorted(blocks, key=lambda block: block.first):
        live = [other for other in live if other.last >= block.first]
        if len(live) >= _CROWD:
            crowded.append(block)
            continue
        neighbours[block] = live.copy()
        for other in live:
            neighbours[other].append(block)
        live.append(block)

    end = 0
    for block in sorted(neighbours, key=lambda block: -block.size):
        block.offset = _lowest_gap(block.size, neighbours[block])
        end = max(end, block.offset + block.size)
    return _recycle_by_size(crowded, end)


def _lowest_gap(size: int, neighbours: list[Block]) -> int:
    offset = 0
    for start, length in sorted((other.offset, other.size) for other in neighbours if other.offset >= 0):
        if offset + size <= start:
            break
        offset = max(offset, start + length)
    return offset


def _recycle_by_size(blocks: list[Block], end: int) -> int:
    """Places blocks, which are in order of birth, from `end` on. Returns the new end."""
    by_death = sorted(blocks, key=lambda block: -block.last)
    free: defaultdict[int, list[int]] = defaultdict(list)
    for block in blocks:
        while by_death[-1].last < block.first:
            dead = by_death.pop()
            free[dead.size].append(dead.offset)
        if free[block.size]:
            block.offset = free[block.size].pop()
        else:
            block.offset = end
            end += block.size
    return end
