"""One use of an ONNX operator, and the table of functions that lower one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.registry import Registry
from ..builder import FileNode
from ..tensors import ModelTensor, demand

_SINGLE_NUMBERS = ("max", "min", "ratio", "training_mode", "value")


@dataclass
class OnnxCall(FileNode):
    opset: int
    #: The outputs' names; one that is not wanted has none.
    outputs: Sequence[str]
    attributes: dict[str, Any]
    ignore_dropout: bool = False
    #: An attribute that no lowering has looked at may change the result, so the node is then refused.
    read: set[str] = field(default_factory=set)

    def get(self, name: str, default: Any = None) -> Any:
        self.read.add(name)
        return self.attributes.get(name, default)

    def required(self, name: str) -> Any:
        demand(name in self.attributes, f"its attribute {name} is missing")
        return self.get(name)

    def ignore(self, *names: str) -> None:
        self.read.update(names)

    def setting(self, name: str, slot: int, default: Any = None) -> Any:
        """Reads what older opsets hold in an attribute, and newer ones in an input."""
        if not (tensor := self.optional(slot)):
            return self.get(name, default)
        # ONNX's checker does not look at this. Exporters give Unsqueeze a single axis, too.
        must_be_list = name not in _SINGLE_NUMBERS and self.op != "Unsqueeze"
        demand(tensor.rank == 1 or not must_be_list, f"its {name} must be a list, not of shape {list(tensor.shape)}")
        return self.b.known(tensor, name).tolist()


Lowering = Callable[[OnnxCall], ModelTensor | Sequence[ModelTensor | None]]

#: An operator outside the default domain is named `domain.Operator`.
LOWERINGS = Registry[Lowering]()
lowers = LOWERINGS.register


def domain_of(name: str) -> str:
    return "" if name == "ai.onnx" else name
