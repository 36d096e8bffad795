"""Sizes past which input is refused at once, before it can exhaust the machine."""

import math
import os
from dataclasses import dataclass

from .datatypes import Datatype
from .rules import Rule
from .status import Refusal, Status, require
from .values import Shape

#: Multiplies every limit. It is a variable so that worker processes inherit it.
FACTOR_VARIABLE = "XNN_CONFORM_LIMIT_FACTOR"


def _factor() -> int:
    text = os.environ.get(FACTOR_VARIABLE) or "1"
    require(text.isdecimal() and int(text) > 0, f"{FACTOR_VARIABLE} must be a positive integer, not {text!r}")
    return int(text)


@dataclass(frozen=True)
class Limit:
    unit: str
    default: int

    def check(self, amount: int, subject: object) -> None:
        if amount <= self.default:
            return
        limit = self.default * _factor()
        if amount > limit:
            raise Refusal(
                Status.out_of_memory,
                f"{subject} has {amount:,} {self.unit}, past the limit of {limit:,} "
                f"(raise it with --limit-factor or {FACTOR_VARIABLE})",
                rule=Rule.limit,
            )


FILE_BYTES = Limit("bytes", 2**30)
TENSOR_BYTES = Limit("bytes", 2**31)
NODES = Limit("nodes", 100_000)


def extent_bytes(shape: Shape, datatype: Datatype) -> int:
    """A tensor's size, counting an empty dimension as 1: its strides must be addressable too."""
    return math.prod(filter(None, shape)) * datatype.storage.itemsize


def check_tensor_size(name: str, shape: Shape, datatype: Datatype) -> None:
    size = extent_bytes(shape, datatype)
    if size > TENSOR_BYTES.default:
        TENSOR_BYTES.check(size, f"{name!r} of shape {list(shape)}")
