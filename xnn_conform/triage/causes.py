"""Causes put the failures of one bug into one finding.

They are loose, since putting two bugs in one row costs little. They excuse nothing: that takes an `Identity`.
"""

from collections import Counter

from ..core import QUANTIZED
from ..ops import OPS
from .conditions import NEEDS, Condition
from .patterns import QUANTIZED_CODES, Pattern, any_of_family
from .symptoms import Effect

_ANY_WINDOW = "any window"
#: The conditions that are about a window's geometry. Operators have several names for a stride.
_GEOMETRY: dict[str, str] = {
    **{name: name for name in ("padding", "tensorflow_same_padding", "dilation", "stride", Condition.empty_tensor)},
    "subsampling": "stride",
    "upsampling": "stride",
}
_WRONG_SIZE_EFFECTS = {Effect.wrong_result, Effect.memory, Effect.wrong_status}


class Cause(Pattern, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What it leaves out does not matter to the fault."""

    @property
    def specificity(self) -> tuple[int, int, int]:
        """Sorts a cause before any that it covers."""
        named = sum(op in OPS for op in self.ops) + sum(name != QUANTIZED_CODES for name in self.datatypes)
        return len(self.ops), len(self.datatypes) + len(self.conditions), named

    def covers(self, other: "Cause") -> bool:
        """Whether a failure with the cause `other` is this one, with something more around it."""
        if self.ops == (_ANY_WINDOW,) or Condition.history in self.conditions:
            return self._is_like(other)
        if not self.has_symptom_of(other):
            return False
        if self.ops and any((need in self.conditions) != (need in other.conditions) for need in NEEDS):
            return False
        ops = Counter(other.ops) + Counter(any_of_family(op) for op in other.ops if op in OPS)
        datatypes = set(other.datatypes)
        if not datatypes.isdisjoint(QUANTIZED):
            datatypes.add(QUANTIZED_CODES)
        return (
            Counter(self.ops) <= ops
            and set(self.datatypes) <= datatypes
            and set(self.conditions) <= set(other.conditions)
        )

    def _is_like(self, other: "Cause") -> bool:
        """For a cause that is already as wide as it may be. A size that is off shows in any of several ways."""
        same_symptom = self.has_symptom_of(other) or {self.effect, other.effect} <= _WRONG_SIZE_EFFECTS
        return same_symptom and (self.ops, self.conditions) == (other.ops, other.conditions)

    def widened(self) -> "Cause":
        """Without what the code at fault cannot depend on."""
        if Condition.history in self.conditions:
            # The same step is right on a new runtime, so the arithmetic is sound and something was not planned again.
            # Elementwise nodes around the one at fault only give it an internal value to read or to write.
            others = {op for op in self.ops if _family(op) not in ("unary", "binary")}
            ops = others or {"any binary" if "binary" in map(_family, self.ops) else "any unary"}
            return self.with_changes(ops=tuple(sorted(ops)), datatypes=(), conditions=(Condition.history,))
        geometry = {_GEOMETRY.get(name) for name in self.conditions}
        is_window = len(self.ops) == 1 and _family(self.ops[0]) in ("convolution", "pooling") and not self.datatypes
        if is_window and None not in geometry and (len(geometry) > 1 or Condition.empty_tensor in geometry):
            # Convolutions and poolings work out their sizes and paddings alike.
            return self.with_changes(ops=(_ANY_WINDOW,), conditions=tuple(sorted(filter(None, geometry))))
        return self


def _family(op: str) -> str:
    return OPS[op].family if op in OPS else op.removeprefix("any ")
