"""A cause is what is left of a form once the details that its bug cannot depend on are taken away."""

from collections import Counter
from typing import NamedTuple

from .forms import Clues
from .identity import Identity


class Cause(NamedTuple):
    symptom: str
    ops: tuple[str, ...] = ()
    needs: frozenset[str] = frozenset()

    def covers(self, other: "Cause") -> bool:
        return self.symptom == other.symptom and self.needs <= other.needs and Counter(self.ops) <= Counter(other.ops)

    @property
    def size(self) -> tuple[int, int]:
        return len(self.ops), len(self.needs)


def cause_of(identity: Identity, clues: Clues, backend: str) -> Cause:
    return Cause(str(identity.symptom_fields()), clues.ops, frozenset([*clues.datatypes, *identity.conditions]))
