import math
import operator

import numpy as np
import pytest

from xnn_conform.core.sizes import REQUIRE_EQUAL, Size, Tape, if_less, larger, smaller, untraced


def conditions(tape):
    return [operation for operation, _, _ in tape.instructions if operation >= REQUIRE_EQUAL]


def test_arithmetic_gives_pythons_results_and_sets_no_condition():
    def results(a, b):
        sums = [a + b, 3 - a, a * -b, -a // b, 7 // b, -a % b, 9 % a, *divmod(a, 2), math.prod((a, b, 2))]
        return [*sums, smaller(a, b), larger(4, b), if_less(a, b, 1, 2), if_less(b, a, a, 0), if_less(a, 7, 1, 2)]

    tape = Tape()
    traced = results(tape.input(0, 7), tape.input(1, 3))
    assert all(isinstance(size, Size) for size in traced)
    assert list(map(untraced, traced)) == results(7, 3) == [10, -4, -21, -3, 2, 2, 2, 3, 1, 42, 3, 4, 2, 7, 2]
    assert f"{traced[0]:,} {traced[:1]}" == "10 [10]"
    assert not conditions(tape)


def test_the_same_arithmetic_is_written_once():
    size = Tape().input(0, 5)
    assert 2 * size + 1 is size * 2 + 1
    assert size * 1 + 0 is size
    assert [(type(zero), zero) for zero in (size - size, size * 0, 0 * size)] == [(int, 0)] * 3


def test_only_a_pinned_size_settles_into_a_number():
    tape = Tape()
    pinned, compared = tape.input(0, 5), tape.input(1, 5)
    assert pinned == 5 and compared != 4
    assert [type(tape.settled(size)) for size in (pinned, compared, 5)] == [int, Size, int]


@pytest.mark.parametrize(
    "use",
    [
        int,
        float,
        hash,
        range,
        np.zeros,
        np.asarray,
        lambda size: size / 2,
        lambda size: 0.5 * size,
        lambda size: 2**size,
        lambda size: size < 5.5,
        lambda size: size.bit_length(),
        lambda size: "abcdefg"[size],
        lambda size: np.arange(3) * size,
        lambda size: operator.sub(np.int64(3), size),
        lambda size: np.minimum(np.arange(9), size),
    ],
)
def test_any_other_use_pins_the_size(use):
    tape = Tape()
    np.testing.assert_array_equal(use(tape.input(0, 5)), use(5))
    assert conditions(tape) == [REQUIRE_EQUAL]
