"""Covering arrays: a few nodes, among which every pair of levels of a table of factors occurs."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .choices import Choices

#: Values for fields of a `Plan`. A list or a range stands for one of its members.
Settings = Mapping[str, Any]


class Level(NamedTuple):
    name: str
    settings: Settings
    #: At least so many nodes have it with all telling levels, so that they go through the members of their ranges.
    repeats: int = 0
    #: The names of the factors that mean nothing at this level.
    voids: tuple[str, ...] = ()


class Factor(NamedTuple):
    name: str
    levels: tuple[Level, ...]
    #: Whether all nodes of a case have the same level.
    per_case: bool = False
    #: Whether its first level shows what most faults do to a result, and its others only what a few do.
    telling: bool = False


@dataclass
class _Row:
    """Some levels, and those that cannot go with them. Each level is a bit."""

    held: int = 0
    barred: int = 0
    case: int = 0


def cover(factors: Sequence[Factor], draw: Choices) -> list[list[dict[str, Any]]]:
    """The settings of each node of each case. Other draws give another array, and so cover other triples.

    Every pair of levels occurs in some node. Unless one of the two stands in the place of a telling level, the node has
    all the telling levels too, and so has a node for each single level.
    """
    array = _Array(factors, draw)
    shared = [factor for factor in factors if factor.per_case]
    singles = [_Row(bit, array.bars[bit]) for factor in shared for bit in array.bits[factor.name]]
    cases = array.pack([*array.pairs(shared), *singles, _Row()], [], [_Row()])
    for number, case in enumerate(cases):
        case.case = number
        array.complete(case, shared)

    dull = sum(bit for factor in factors if factor.telling for bit in array.bits[factor.name][1:])
    pairs = array.pairs(factors)
    needs = [array.telling(pair.held) for pair in pairs if not pair.held & dull]
    needs += [array.telling(bit) for bit in array.levels] + [pair for pair in pairs if pair.held & dull]
    nodes: list[_Row] = []
    for bit, level in array.levels.items():
        for _ in range(level.repeats):
            nodes.append(_opened(array.telling(bit), nodes, cases))
    by_case: dict[int, list[dict[str, Any]]] = {}
    for node in array.pack(needs, nodes, cases):
        array.complete(node, factors)
        by_case.setdefault(node.case, []).append(array.settings(node))
    return list(by_case.values())


class _Array:
    def __init__(self, factors: Sequence[Factor], draw: Choices) -> None:
        self.draw, places = draw, itertools.count()
        self.bits = {factor.name: [1 << next(places) for _ in factor.levels] for factor in factors}
        self.levels = {bit: level for f in factors for bit, level in zip(self.bits[f.name], f.levels, strict=True)}
        self.tellers = [self.bits[factor.name][0] for factor in factors if factor.telling]
        self.repeated = sum(bit for bit, level in self.levels.items() if level.repeats)
        #: For each level, those that cannot go with it.
        self.bars = {bit: sum(bits) - bit for bits in self.bits.values() for bit in bits}
        for bit, level in self.levels.items():
            for other in (other for name in level.voids for other in self.bits.get(name, ())):
                self.bars[bit] |= other
                self.bars[other] |= bit
        self.decks: dict[tuple[int, int, str], Iterator[Any]] = {}

    def pairs(self, factors: Sequence[Factor]) -> list[_Row]:
        """All pairs of levels that can go together: those of the largest factors first, and otherwise shuffled."""
        keyed = [
            (self.draw.fraction() - len(first) * len(second), one, other)
            for first, second in itertools.combinations((self.bits[factor.name] for factor in factors), 2)
            for one, other in itertools.product(first, second)
            if not self.bars[one] & other
        ]
        return [_Row(one | other, self.bars[one] | self.bars[other]) for _, one, other in sorted(keyed)]

    def telling(self, held: int) -> _Row:
        """These one or two levels, and the telling levels that can go with them."""
        row = _Row()
        for bit in (held & -held, 1 << held.bit_length() - 1, *self.tellers):
            if not bit & row.barred:
                row.held, row.barred = row.held | bit, row.barred | self.bars[bit]
        return row

    def pack(self, needs: list[_Row], rows: list[_Row], cases: list[_Row]) -> list[_Row]:
        """Puts each set of levels into the row that lacks the fewest of them, or else into a new row of some case."""
        for need in needs:
            held, best, fewest = need.held, None, math.inf
            for row in rows:
                if not row.barred & held and (lacking := (held & ~row.held).bit_count()) < fewest:
                    best, fewest = row, lacking
                    if not lacking:
                        break
            if best:
                best.held, best.barred = best.held | held, best.barred | need.barred
            else:
                rows.append(_opened(need, rows, cases))
        return rows

    def complete(self, row: _Row, factors: Sequence[Factor]) -> None:
        """Gives the row a level of each factor that it leaves open."""
        for factor in factors:
            if allowed := [bit for bit in self.bits[factor.name] if not bit & row.barred]:
                bit = allowed[0] if factor.telling else self.draw.choice(allowed)
                row.held, row.barred = row.held | bit, row.barred | self.bars[bit]

    def settings(self, row: _Row) -> dict[str, Any]:
        """What the row's levels set. Each repeated level has decks of its own, from which ranges are dealt."""
        settings: dict[str, Any] = {}
        for bit, level in self.levels.items():
            for name, value in level.settings.items() if bit & row.held else ():
                key = row.held & self.repeated, bit, name
                if key not in self.decks:
                    self.decks[key] = deck(value, self.draw)
                settings[name] = next(self.decks[key])
        return settings


def _opened(need: _Row, rows: list[_Row], cases: list[_Row]) -> _Row:
    """A new row with these levels, in the emptiest case that can have them."""
    taken = [row.case for row in rows]
    case = min((case for case in cases if not case.barred & need.held), key=lambda case: taken.count(case.case))
    return _Row(case.held | need.held, case.barred | need.barred, case.case)


def deck(setting: Any, draw: Choices) -> Iterator[Any]:
    """Deals the members of a list or a range for ever. Any other setting is its own only member.

    It goes round them with a random stride. So any 15 in a row out of 30 hold one of each two that are 15 apart.
    """
    if not isinstance(setting, list | range):
        return itertools.repeat(setting)
    count = len(setting)
    start, stride = draw.between(0, count - 1), draw.between(1, count)
    while math.gcd(stride, count) > 1:
        stride += 1
    return (setting[place % count] for place in itertools.count(start, stride))
