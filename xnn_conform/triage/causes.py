"""A cause is what a shrunk case needs in order to fail. Failures with one cause are put in one finding.

Causes are loose, and so are the clues that join them further. They excuse nothing: that takes an `Identity`.
"""

from collections import Counter

from ..core import QUANTIZED
from ..ops import OPS
from .conditions import NEEDS
from .patterns import QUANTIZED_CODES, Pattern, any_of_family


class Cause(Pattern, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What it leaves out does not matter to the fault."""

    @property
    def specificity(self) -> tuple[int, int, int]:
        """Sorts a cause before any that it covers."""
        named = sum(op in OPS for op in self.ops) + sum(name != QUANTIZED_CODES for name in self.datatypes)
        return len(self.ops), len(self.datatypes) + len(self.conditions), named

    def covers(self, other: "Cause") -> bool:
        """Whether a failure with the cause `other` is this one, with something more around it."""
        if not self.has_symptom_of(other):
            return False
        if self.ops and any((need in self.conditions) != (need in other.conditions) for need in NEEDS):
            return False
        spare = Counter(other.ops) - Counter(self.ops)  # A node stands for its operator or its family, not for both.
        ops = Counter(other.ops) + Counter(any_of_family(op) for op in spare.elements() if op in OPS)
        datatypes = set(other.datatypes)
        if not datatypes.isdisjoint(QUANTIZED):
            datatypes.add(QUANTIZED_CODES)
        return (
            Counter(self.ops) <= ops
            and set(self.datatypes) <= datatypes
            and set(self.conditions) <= set(other.conditions)
        )
