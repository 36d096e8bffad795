"""What a strategy may put into its cases."""

from dataclasses import dataclass

from ..core import Datatype
from ..core.names import unknown_name

#: What `Scope.avoid` may name. Each one is a way for a shallow bug to hide those behind it.
FEATURES = frozenset(
    {
        "bounds",
        "dead_nodes",
        "declared_shapes",
        "dynamic_quantization",
        "empty_tensors",
        "extreme_scales",
        "extreme_values",
        "force_fp16",
        "mixed_weights",
        "non_finite",
        "persistent",
        "rank_changes",
        "refused_steps",
        "repeated_operands",
        "reshapes",
        "threads",
    }
)


@dataclass(frozen=True)
class Scope:
    #: The operators and datatypes that graphs are made of; None for all.
    cells: frozenset[tuple[str, Datatype]] | None = None
    #: Features to leave out.
    avoid: frozenset[str] = frozenset()
    #: Operators that graphs use more often than others.
    favour: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for feature in sorted(set(self.avoid) - FEATURES):
            raise ValueError(unknown_name("feature", feature, sorted(FEATURES)))

    def has(self, op: str, datatype: Datatype) -> bool:
        return self.cells is None or (op, datatype) in self.cells
