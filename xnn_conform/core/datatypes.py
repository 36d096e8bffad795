"""XNNPACK's datatypes and the NumPy arrays that hold them."""

from enum import StrEnum, auto
from functools import cached_property
from typing import Any, NoReturn

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .names import unknown_name

Array = NDArray[Any]


class Datatype(StrEnum):
    """The type of a tensor's elements.

    The properties are constants that each case asks for hundreds of times, so they are worked out once.
    """

    fp32 = auto()
    fp16 = auto()
    bf16 = auto()
    int32 = auto()
    qint8 = auto()
    quint8 = auto()
    # Only for weights, biases and dynamic quantization.
    qint32 = auto()
    qcint8 = auto()
    qcint32 = auto()
    qcint4 = auto()
    qbint4 = auto()
    qdint8 = auto()
    qcint2 = auto()
    qint4 = auto()
    qint2 = auto()

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        name = getattr(value, "__name__", value)  # Such as np.float32.
        for datatype in CELL_DATATYPES:
            if datatype.storage.name == str(name):
                raise ValueError(f"unknown datatype {name!r}; did you mean {str(datatype)!r}?")
        raise ValueError(unknown_name("datatype", value, list(cls)))

    @cached_property
    def storage(self) -> np.dtype[Any]:
        """The dtype of an array of this type. A packed type holds one unpacked code an element."""
        return _STORAGE[self]

    @cached_property
    def is_float(self) -> bool:
        return self in FLOATS

    @cached_property
    def bits(self) -> int:
        """How many bits an element takes in XNNPACK's memory."""
        return _PACKED_BITS.get(self) or 8 * self.storage.itemsize

    @cached_property
    def is_packed(self) -> bool:
        """Whether several elements share a byte in XNNPACK's memory."""
        return self in _PACKED_BITS

    @cached_property
    def is_4bit(self) -> bool:
        return _PACKED_BITS.get(self) == 4

    @cached_property
    def has_scale(self) -> bool:
        """Whether a value of this type is defined with a scale. qdint8 finds its own at each invoke."""
        return self in QUANTIZED or self is Datatype.qint32 or self.is_packed or self.has_many_scales

    @cached_property
    def has_many_scales(self) -> bool:
        """Whether the scale is a list: one a channel, or one a block."""
        return self in _MANY_SCALES

    @cached_property
    def code_range(self) -> tuple[int, int]:
        """The least and the greatest stored integer."""
        if self.is_packed:
            return 0, 2**self.bits - 1
        limits = np.iinfo(self.storage)
        return int(limits.min), int(limits.max)


_STORAGE: dict[Datatype, np.dtype[Any]] = {
    Datatype.fp32: np.dtype(np.float32),
    Datatype.fp16: np.dtype(np.float16),
    Datatype.bf16: np.dtype(ml_dtypes.bfloat16),
    Datatype.int32: np.dtype(np.int32),
    Datatype.qint8: np.dtype(np.int8),
    Datatype.quint8: np.dtype(np.uint8),
    Datatype.qint32: np.dtype(np.int32),
    Datatype.qcint8: np.dtype(np.int8),
    Datatype.qcint32: np.dtype(np.int32),
    Datatype.qcint4: np.dtype(np.uint8),
    Datatype.qbint4: np.dtype(np.uint8),
    Datatype.qdint8: np.dtype(np.int8),
    Datatype.qcint2: np.dtype(np.uint8),
    Datatype.qint4: np.dtype(np.uint8),
    Datatype.qint2: np.dtype(np.uint8),
}
_PACKED_BITS = {Datatype.qcint4: 4, Datatype.qbint4: 4, Datatype.qint4: 4, Datatype.qcint2: 2, Datatype.qint2: 2}
_MANY_SCALES = frozenset({Datatype.qcint8, Datatype.qcint32, Datatype.qcint4, Datatype.qbint4, Datatype.qcint2})

FLOATS = (Datatype.fp32, Datatype.fp16, Datatype.bf16)
QUANTIZED = (Datatype.qint8, Datatype.quint8)
REALS = (*FLOATS, *QUANTIZED)
#: The columns of the operator-by-datatype matrix.
CELL_DATATYPES = (*FLOATS, Datatype.int32, *QUANTIZED)


@np.errstate(all="ignore")
def round_floats(numbers: ArrayLike, datatype: Datatype) -> Array:
    """Rounds once to a float type: to nearest, ties to even, overflowing to infinity."""
    exact = np.asarray(numbers, np.float64)
    if datatype is Datatype.bf16:
        # ml_dtypes goes through fp32, which rounds twice. Round on bf16's grid first.
        _, exponent = np.frexp(exact)
        last_place = np.maximum(exponent - 8, -133)
        exact = np.asarray(np.ldexp(np.rint(np.ldexp(exact, -last_place)), last_place))
    return exact.astype(datatype.storage)


def as_array(elements: ArrayLike, datatype: Datatype) -> Array:
    """Makes a new array of `datatype`. Floats are rounded; integers must fit."""
    if elements is None:  # NumPy would make it NaN.
        raise TypeError("expected an array or numbers, not None")
    given = np.asarray(elements)
    if given.dtype == datatype.storage and not datatype.is_packed:
        return given.copy()
    if datatype.is_float:
        return round_floats(given, datatype).copy()
    least, greatest = datatype.code_range
    numbers = given.astype(np.float64)
    misfits = np.flatnonzero(~((numbers >= least) & (numbers <= greatest) & (numbers == np.floor(numbers))))
    if misfits.size:
        raise ValueError(
            f"element {misfits[0]} is {numbers.flat[misfits[0]]:.12g}, "
            f"but {datatype} stores integers from {least} to {greatest}"
        )
    return numbers.astype(datatype.storage, order="C")
