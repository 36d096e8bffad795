"""One use of a TFLite operator, and the table of functions that lower one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from ...core.registry import Registry
from ...litert.names import CLAMPS
from ..builder import FileNode
from ..tensors import ModelTensor, ValueType, demand


def names_of(enumeration: type) -> dict[int, str]:
    return {code: name for name, code in vars(enumeration).items() if name.isupper()}


_ACTIVATIONS = names_of(schema.ActivationFunctionType)


@dataclass
class TfliteCall(FileNode):
    #: The outputs as the file declares them.
    declared: Sequence[ModelTensor]
    #: The options' table, which may be left out if all have their defaults; bytes for a custom operator.
    options: Any
    #: The filters that have been made for XNNPACK, so that layers which share one in the file still do.
    filters: dict[tuple[ModelTensor, int], ModelTensor]

    def integers(self, slot: int, role: str) -> list[int]:
        return [int(number) for number in self.b.known(self[slot], role).ravel()]

    def integer(self, slot: int, role: str) -> int:
        return int(self.b.known(self[slot], role).item())

    def option(self, name: str, default: Any = 0) -> Any:
        return getattr(self.options, name, default)

    @property
    def encoding(self) -> ValueType:
        return self.declared[0].encoding

    @property
    def result(self) -> dict[str, Any]:
        """The node's output encoding, and its fused activation as bounds."""
        activation = _ACTIVATIONS[self.option("fusedActivationFunction")]
        demand(activation in CLAMPS, f"XNNPACK cannot fuse its activation {activation}")
        low, high = CLAMPS[activation]
        return {"encoding": self.encoding, "output_min": low, "output_max": high}


Lowering = Callable[[TfliteCall], ModelTensor | Sequence[ModelTensor]]

LOWERINGS = Registry[Lowering]()
lowers = LOWERINGS.register
