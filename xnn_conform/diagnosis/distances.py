"""How far one array is from another."""

from collections import Counter

import numpy as np

from ..core import Array
from ..judge.comparison import largest_difference

FINITE = "a finite number"
_NAMES = ("NaN", "infinity", "-infinity", FINITE)


@np.errstate(all="ignore")
def distance(first: Array, second: Array) -> float:
    """The largest absolute difference. It is infinite if their shapes differ, or only one is finite somewhere."""
    return (
        np.inf
        if first.shape != second.shape or special_differences(first, second)
        else largest_difference(first, second)
    )


def special_differences(got: Array, right: Array) -> dict[tuple[str, str], int]:
    """How often one has what in place of what, where either is NaN or infinite."""
    if np.isfinite(got).all() and np.isfinite(right).all():
        return {}
    first, second = (np.select([np.isnan(x), x == np.inf, x == -np.inf], [0, 1, 2], 3) for x in (got, right))
    pairs = Counter(zip(first[first != second].tolist(), second[first != second].tolist(), strict=True))
    return {(_NAMES[one], _NAMES[other]): count for (one, other), count in pairs.items()}
