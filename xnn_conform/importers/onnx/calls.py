"""One use of an ONNX operator, and the table of functions that lower one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.registry import Registry
from ..builder import ModelBuilder
from ..tensors import ModelTensor, Unsupported


@dataclass
class Call:
    b: ModelBuilder
    op: str
    opset: int
    inputs: Sequence[ModelTensor | None]
    #: The outputs' names; one that is not wanted has none.
    outputs: Sequence[str]
    attributes: dict[str, Any]
    ignore_dropout: bool = False
    #: An attribute that no lowering has looked at may change the result, so the node is then refused.
    read: set[str] = field(default_factory=set)

    def __getitem__(self, slot: int) -> ModelTensor:
        tensor = self.optional(slot)
        if tensor is None:
            raise Unsupported(f"its input {slot} is missing")
        return tensor

    def optional(self, slot: int) -> ModelTensor | None:
        return self.inputs[slot] if slot < len(self.inputs) else None

    @property
    def operands(self) -> list[ModelTensor]:
        return [tensor for tensor in self.inputs if tensor]

    def get(self, name: str, default: Any = None) -> Any:
        self.read.add(name)
        return self.attributes.get(name, default)

    def required(self, name: str) -> Any:
        if name not in self.attributes:
            raise Unsupported(f"its attribute {name} is missing")
        return self.get(name)

    def ignore(self, *names: str) -> None:
        self.read.update(names)

    def setting(self, name: str, slot: int, default: Any = None) -> Any:
        """What older opsets hold in an attribute, and newer ones in an input."""
        tensor = self.optional(slot)
        return self.b.known(tensor, name).tolist() if tensor else self.get(name, default)


Lowering = Callable[[Call], ModelTensor | Sequence[ModelTensor | None]]

#: An operator outside the default domain is named `domain.Operator`.
LOWERINGS = Registry[Lowering]()
lowers = LOWERINGS.register


def domain_of(name: str) -> str:
    return "" if name == "ai.onnx" else name
