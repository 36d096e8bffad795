"""Keeping a model's intermediate tensors in a temporary file, since all of them together dwarf its weights."""

import tempfile
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike

from ..core import Array, Shape

#: A spool leaves this many bytes in memory, so that a small model needs no file.
_IN_MEMORY = 2**25
#: Reading a tensor of fewer bytes would cost more than it saves.
_SMALLEST = 2**12


class Spool:
    """Holds arrays that are seldom read. Its file has no name, and goes when the last of them does."""

    def __init__(self) -> None:
        self._room, self._end = _IN_MEMORY, 0

    def keep(self, array: Array) -> "Kept":
        """Gives what to hold in place of the array. `np.asarray` turns that back into its elements."""
        if array.nbytes < _SMALLEST or array.dtype.hasobject:
            return array
        if array.nbytes <= self._room:
            self._room -= array.nbytes
            return array
        spooled = Spooled(array.shape, array.dtype, self, self._end)
        self._file.seek(self._end)
        self._end += self._file.write(np.ravel(array).view(np.uint8).data)
        return spooled

    def read_into(self, array: Array, offset: int) -> None:
        self._file.seek(offset)
        self._file.readinto(array.reshape(-1).view(np.uint8).data)  # type: ignore[attr-defined]

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile(prefix="xnn-conform-")  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file


@dataclass(frozen=True)
class Spooled:
    """An array in a spool's file."""

    shape: Shape
    dtype: np.dtype[Any]
    spool: Spool
    offset: int

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        array = np.empty(self.shape, self.dtype)
        self.spool.read_into(array, self.offset)
        return np.asarray(array, dtype)


Kept = Array | Spooled
