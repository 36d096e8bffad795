import pytest

from fuzz.searches import TUNED, shrunk, size_of


@pytest.mark.parametrize(
    "name", ["convolution with a stride", pytest.param("graph with softmax and multiply", marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_hypothesis_shrinks_to_within_twice_the_smallest_case(name):
    search = TUNED[name]
    assert search.least <= size_of(shrunk(search, seed=0)) <= 2 * search.least
