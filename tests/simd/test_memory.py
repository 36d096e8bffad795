import itertools

import numpy as np
import pytest

from xnn_conform.simd.memory import Block, place


def random_blocks(seed, count, longest_life):
    rng = np.random.default_rng(seed)
    sizes, lives = rng.integers(1, 9, count), rng.integers(0, longest_life + 1, count)
    return [Block(64 * int(sizes[birth]), birth, birth + int(lives[birth])) for birth in range(count)]


def largest_live_set(blocks):
    return max(sum(block.size for block in blocks if block.first <= at.first <= block.last) for at in blocks)


@pytest.mark.parametrize("longest_life", [1, 8, 250])
def test_blocks_that_live_together_do_not_overlap(longest_life):
    blocks = random_blocks(0, 400, longest_life)
    size = place(blocks)
    assert all(0 <= block.offset <= size - block.size for block in blocks)
    for a, b in itertools.combinations(blocks, 2):
        if a.first <= b.last and b.first <= a.last:
            assert a.offset + a.size <= b.offset or b.offset + b.size <= a.offset


@pytest.mark.parametrize("longest_life", [1, 3, 8, 250])
def test_the_arena_is_near_the_largest_live_set(longest_life):
    blocks = random_blocks(1, 400, longest_life)
    assert place(blocks) <= 1.2 * largest_live_set(blocks)
