"""What an imported model records about each NPUMultiHeadAttention node."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from .tensors import Unsupported, demand

if TYPE_CHECKING:
    import onnx


@dataclasses.dataclass(frozen=True)
class AttentionParameters:
    """The six attributes of an NPUMultiHeadAttention node."""

    attn_head_num: int
    attn_dim_per_head: int
    src_len: int
    tgt_len: int
    dropout_prob: float
    softmax_use_float: bool

    @property
    def keep_prob(self) -> float:
        return 1 - self.dropout_prob

    @classmethod
    def from_node(cls, node: "onnx.NodeProto") -> Self:
        """Raises ValueError, naming every attribute that is missing, of the wrong type or out of range."""
        from onnx.helper import get_attribute_value  # The package is optional.

        try:
            return cls.parse({entry.name: get_attribute_value(entry) for entry in node.attribute})
        except Unsupported as error:
            raise ValueError(str(error)) from None

    @classmethod
    def parse(cls, attributes: Mapping[str, Any]) -> Self:
        faults = []
        for field in dataclasses.fields(cls):
            name, given = field.name, attributes.get(field.name)
            if given is None:
                faults.append(f"its attribute {name} is missing")
            elif type(given) is not (float if field.type is float else int):
                faults.append(f"its attribute {name} must be {'a FLOAT' if field.type is float else 'an INT'}")
            elif field.type is int and given < 1:
                faults.append(f"its attribute {name} must be positive, not {given}")
            elif field.type is float and not 0 <= given <= 1:
                faults.append(f"its attribute {name} must be from 0 to 1, not {given:g}")
        demand(not faults, "; ".join(faults))
        given = {field.name: attributes[field.name] for field in dataclasses.fields(cls)}
        return cls(**given | {"softmax_use_float": given["softmax_use_float"] != 0})
