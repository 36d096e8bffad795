"""A default run of one operator catches each planted bug."""

import pytest

from fuzz.planted import bugs as planted
from fuzz.planted.catching import bugs_in, is_caught

#: A race shows by chance, and these tests are seeded.
BUGS = [bug for bug in bugs_in(planted) if bug is not planted.Race]


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.__name__)
def test_a_planted_bug_is_caught(bug):
    assert is_caught(bug, seed=0)


def test_the_control_is_not():
    class Control(planted.Clean):
        op, datatypes = "tanh", (planted.T.fp32,)

    assert not is_caught(Control, seed=0)
