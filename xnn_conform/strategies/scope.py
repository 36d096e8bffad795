"""What a strategy may put into its cases."""

from dataclasses import dataclass
from functools import lru_cache

from ..core import Datatype
from ..core.names import unknown_name
from ..ops import OPS

#: What `Scope.avoid` may name. Each one is a way for a shallow bug to hide those behind it.
FEATURES = frozenset(
    {
        "bounds",
        "dead_nodes",
        "declared_shapes",
        "dynamic_quantization",
        "empty_tensors",
        "entry_points",
        "extreme_scales",
        "extreme_values",
        "force_fp16",
        "input_output",
        "large_sizes",
        "least_alignment",
        "mixed_weights",
        "non_finite",
        "pack_to_fp16",
        "persistent",
        "rank_changes",
        "refused_steps",
        "repeated_operands",
        "reshapes",
        "several_runtimes",
        "skipped_calls",
        "threads",
        "weights_caches",
    }
)
#: `Scope.avoid` may also name this, for a backend that gets its cases as TFLite files.
OUTSIDE_TFLITE = "outside_tflite"


@dataclass(frozen=True)
class Scope:
    #: The operators and datatypes that graphs are made of; None for all.
    cells: frozenset[tuple[str, Datatype]] | None = None
    #: Features to leave out.
    avoid: frozenset[str] = frozenset()
    #: Operators that graphs use more often than others.
    favour: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for feature in sorted(set(self.avoid) - FEATURES - {OUTSIDE_TFLITE}):
            raise ValueError(unknown_name("feature", feature, sorted(FEATURES)))

    def running_cells(self) -> list[tuple[str, Datatype]]:
        """The cells in scope whose operator takes the datatype, of which there must be one."""
        cells = _running_cells(self.cells)
        if not cells:
            raise ValueError("the scope has no cell that runs, so no graph can be made of it")
        return cells

    @property
    def is_tflite(self) -> bool:
        return OUTSIDE_TFLITE in self.avoid

    def has(self, op: str, datatype: Datatype) -> bool:
        return self.cells is None or (op, datatype) in self.cells


@lru_cache(maxsize=8)
def _running_cells(cells: frozenset[tuple[str, Datatype]] | None) -> list[tuple[str, Datatype]]:
    everything = [(op.name, datatype) for op in OPS.values() for datatype in op.datatypes]
    return [cell for cell in everything if cells is None or cell in cells]
