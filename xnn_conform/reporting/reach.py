"""What the generator reached, sorted for the reports' tables and charts."""

import math
import re
from collections import Counter, defaultdict

from ..ops import OPS

_PAIR = "pair"


def traits_by_group(reach: dict[str, int]) -> dict[str, dict[str, int]]:
    """Splits traits such as "rank: 3" at the colon. Those that end in a number go in its order, others by count."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)

    def order(trait: str) -> tuple[float, int]:
        number = re.search(r": (?:[a-z]+ )?(\d+)$", trait.replace(",", ""))
        return float(number[1]) if number else math.inf, -reach[trait]

    for trait in sorted(reach, key=order):
        group, colon, name = trait.partition(": ")
        if group != _PAIR and reach[trait] > 0:
            groups[group if colon else "other"][name if colon else trait] = reach[trait]
    return dict(sorted(groups.items(), key=lambda group: (len(group[1]), group[0])))


def pairs_by_family(reach: dict[str, int]) -> Counter[tuple[str, str]]:
    """Counts, for each two families, the different pairs of operators that were reached, one feeding the other."""
    pairs = (trait.removeprefix(f"{_PAIR}: ").partition(" > ") for trait in reach if trait.startswith(f"{_PAIR}: "))
    return Counter((OPS[first].family, OPS[then].family) for first, _, then in pairs if first in OPS and then in OPS)
