"""The operations of a subgraph."""

from dataclasses import dataclass, field
from typing import Any

from .values import Value


@dataclass(eq=False, slots=True)
class Node:
    """One use of an operator. Make it with `ops.make_node`, which fills in `params`."""

    op: str
    #: In the order of XNNPACK's arguments. An absent bias is left off.
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    #: Every parameter of the operator: an int, a tuple of ints, a float, or None if absent.
    #: Floats are rounded to fp32, except the bounds of an int32 convolution, matrix product or pooling.
    params: dict[str, Any] = field(default_factory=dict)
    flags: frozenset[str] = frozenset()
