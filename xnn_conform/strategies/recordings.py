"""Recordings of a generator's decisions: plain data that gives the same case again, or a near one once mutated."""

import copy
import random
from collections.abc import Callable, Iterator
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from .choices import REPEATED
from .sources import LEVELS, Seeded, Turn

T = TypeVar("T")


class Group(Struct, omit_defaults=True):
    """The decisions of one part of a case. Each part reads its own, so a change in one leaves the others in place."""

    fractions: list[Annotated[float, Meta(ge=0, lt=1)]] = []
    #: The groups inside it, by label, in order of use.
    groups: dict[str, list["Group"]] = {}


class Recording(Struct, omit_defaults=True):
    """Any recording gives a valid case. msgspec can encode one, and check it when decoding."""

    #: Seeds the bulk data, and the decisions that `root` lacks.
    seed: Annotated[int, Meta(ge=0)]
    turn: Turn | None = None
    root: Group | None = None


class _Place:
    """An open group: what is left to read of it, and what has been used."""

    def __init__(self, given: Group) -> None:
        self.fractions = iter(given.fractions)
        self.groups = {label: iter(groups) for label, groups in given.groups.items()}
        self.used = Group()

    def enter(self, label: str) -> "_Place":
        inner = _Place(next(self.groups.get(label, iter(())), Group()))
        self.used.groups.setdefault(label, []).append(inner.used)
        return inner


class Recorded(Seeded):
    """Replays a recording and records what is used. One without a root gives what `Seeded` gives."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.seed, recording.turn)
        self._place = _Place(recording.root or Group())
        #: Once a case has been generated, exactly its decisions.
        self.recording = Recording(recording.seed, recording.turn, self._place.used)

    def fraction(self, levels: int = LEVELS) -> float:
        fraction = next(self._place.fractions, None)
        if fraction is None:
            fraction = super().fraction()
        self._place.used.fractions.append(fraction)
        return fraction

    def group(self, label: str, make: Callable[[], T | None], tries: int = 1) -> T | None:
        outer = self._place
        try:
            for failed in range(tries):
                self._place = outer.enter(label)
                if (result := make()) is not None:
                    del outer.used.groups[label][-1 - failed : -1]
                    return result
            return None
        finally:
            self._place = outer


def mutate(recording: Recording, rng: random.Random) -> Recording:
    """A copy with a few decisions changed, or with a step or a part of the graph dropped, repeated or drawn anew."""
    root = copy.deepcopy(recording.root or Group())
    lists = [groups for label, groups in _lists(root) if label in REPEATED]
    if lists and rng.random() < 0.3:
        groups = rng.choice(lists)
        change = rng.choice(("drop", "repeat", "new"))
        if change == "drop":
            del groups[rng.randrange(max(len(groups) - 1, 1))]
        else:
            _insert(groups, rng.choice(groups) if change == "repeat" else Group(), rng)
    elif places := [(group, index) for group in _walk(root) for index in range(len(group.fractions))]:
        # Many decisions are rare chances, which most new values leave as they were.
        for group, index in rng.choices(places, k=rng.randint(2, 4 + len(places) // 30)):
            nudged = min(max(rng.gauss(group.fractions[index], 0.1), 0), _HIGHEST)
            group.fractions[index] = rng.choice((rng.random(), rng.random(), nudged, _HIGHEST))
    return Recording(recording.seed, recording.turn, root)


def splice(recording: Recording, donor: Recording, rng: random.Random) -> Recording:
    """A copy with one of the donor's groups put in: a part of its graph, a step, a shape or a window."""
    root = copy.deepcopy(recording.root or Group())
    offered = list(_lists(donor.root or Group()))
    pairs = [(label, ours, theirs) for label, ours in _lists(root) for other, theirs in offered if other == label]
    pairs = [pair for pair in pairs if pair[1] is not root.groups.get("case")]  # That would be the donor itself.
    if not pairs:
        return mutate(recording, rng)
    parts = [pair for pair in pairs if pair[0] == "part"]
    label, ours, theirs = rng.choice(parts if parts and rng.random() < 0.7 else pairs)
    if label in REPEATED:
        _insert(ours, rng.choice(theirs), rng)
    else:
        ours[rng.randrange(len(ours))] = copy.deepcopy(rng.choice(theirs))
    return Recording(recording.seed, recording.turn, root)


_HIGHEST = 0.999


def _insert(groups: list[Group], group: Group, rng: random.Random) -> None:
    """Adds to a list made by `Choices.repeat`, in which each group's first fraction says whether it is there at all."""
    place = rng.randrange(len(groups))
    groups.insert(place, copy.deepcopy(group))
    for going_on in groups[: place + 1 + (place == 0)]:
        going_on.fractions[:1] = [_HIGHEST]


def _lists(group: Group) -> Iterator[tuple[str, list[Group]]]:
    return ((label, groups) for outer in _walk(group) for label, groups in outer.groups.items() if groups)


def _walk(group: Group) -> Iterator[Group]:
    yield group
    for groups in group.groups.values():
        for inner in groups:
            yield from _walk(inner)
