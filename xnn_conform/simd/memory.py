"""Places a plan's buffers in one arena, so that those never live at the same time share memory.

The sizes at hand decide only which block lies above which. The offsets follow from that order, so they are right for
all the sizes that the plan is given later.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

from ..core.sizes import larger, untraced

ALIGNMENT = 64

# Fitting a buffer costs as much as it has neighbours. Those born into a larger crowd than this are only
# recycled by size, which keeps planning linear.
_CROWD = 64


def aligned(size: int) -> int:
    return (size + (ALIGNMENT - 1)) // ALIGNMENT * ALIGNMENT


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

    spans: dict[Block, tuple[int, int]] = {}
    for block in sorted(neighbours, key=lambda block: -untraced(block.size)):
        size = untraced(block.size)
        spans[block] = _lowest_gap(size, [spans[other] for other in neighbours[block] if other in spans]), size

    end = 0
    ends: dict[Block, int] = {}
    for block in sorted(spans, key=spans.__getitem__):
        block.offset = reduce(larger, (ends[other] for other in neighbours[block] if other in ends), 0)
        ends[block] = block.offset + block.size
        end = larger(end, ends[block])
    for sharing in _recycled_by_size(crowded):
        for block in sharing:
            block.offset = end
        end += reduce(larger, (block.size for block in sharing))
    return end


def _lowest_gap(size: int, taken: list[tuple[int, int]]) -> int:
    offset = 0
    for start, length in sorted(taken):
        if offset + size <= start:
            break
        offset = max(offset, start + length)
    return offset


def _recycled_by_size(blocks: list[Block]) -> list[list[Block]]:
    """Groups blocks, which are in order of birth, so that those of a group can have the same memory."""
    by_death = sorted(blocks, key=lambda block: -block.last)
    groups: list[list[Block]] = []
    group_of: dict[Block, list[Block]] = {}
    free: defaultdict[int, list[list[Block]]] = defaultdict(list)
    for block in blocks:
        while by_death[-1].last < block.first:
            dead = by_death.pop()
            free[untraced(dead.size)].append(group_of[dead])
        if not (vacant := free[untraced(block.size)]):
            groups.append([])
            vacant.append(groups[-1])
        group_of[block] = vacant.pop()
        group_of[block].append(block)
    return groups
