"""A kernel with its argument struct."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core import Array
from ..core.sizes import Size
from .native import Isa, address_of, ffi, lib
from .operations import Address, Tensor

_Path = tuple[str | int, ...]


class Field(NamedTuple):
    """Where a member of a struct lies, and as which `enum xc_field_type` a tape can write it, if any."""

    offset: int
    type: int | None


class KernelCall:
    """Fills a struct from nested dicts and lists. A pointer is None, an array, a `Tensor` or an `Address`.

    Where a tensor lives is not known yet, so those pointers are left in `pointers` for the plan to set. Members that
    change with the shapes are in `sizes`. Both lists give the member's address first.
    """

    def __init__(self, isa: Isa, kernel: str, struct: str, fields: Mapping[str, Any], tasks: int, scratch: int) -> None:
        self.name, self.function = isa.kernel(kernel)
        self.tasks = tasks
        self.scratch = scratch
        self._struct = struct
        self._arrays: list[Array] = []
        self._places: list[tuple[Field, Address | Size]] = []
        self.args = ffi.new(f"struct {struct} *", self._initializer(dict(fields), ()))
        start = int(ffi.cast("uintptr_t", self.args))
        self.pointers = [(start + field.offset, item) for field, item in self._places if isinstance(item, Address)]
        self.sizes = [(start + field.offset, item, field.type) for field, item in self._places if type(item) is Size]

    def _initializer(self, item: Any, path: _Path) -> Any:
        if isinstance(item, dict):
            return {
                name: part if type(part) in _NUMBERS else self._initializer(part, (*path, name))
                for name, part in item.items()
            }
        if isinstance(item, list | tuple):
            return [
                part if type(part) in _NUMBERS else self._initializer(part, (*path, index))
                for index, part in enumerate(item)
            ]
        if isinstance(item, Size):
            field = field_of(self._struct, *path)
            if field.type is None:
                return int(item)
            self._places.append((field, item))
            return item.value
        if isinstance(item, Tensor | Address):
            self._places.append((field_of(self._struct, *path), item.at(0) if isinstance(item, Tensor) else item))
            return ffi.NULL
        if isinstance(item, np.ndarray):
            assert item.flags.c_contiguous, path
            self._arrays.append(item)
            return ffi.cast("void *", address_of(item))
        return ffi.NULL if item is None else item


_NUMBERS = {int, float, bool}
_FIELD_TYPES = {
    **dict.fromkeys(("size_t", "ptrdiff_t", "int64_t", "uint64_t"), lib.XC_FIELD_64_BITS),
    **dict.fromkeys(("int32_t", "uint32_t"), lib.XC_FIELD_32_BITS),
    "float": lib.XC_FIELD_FLOAT,
}


@functools.cache
def field_of(struct: str, *path: str | int) -> Field:
    """Locates a member of a struct. A step of the path is a member's name, or a position in a struct or an array."""
    ctype: Any = ffi.typeof(f"struct {struct}")
    offset = 0
    for step in path:
        if ctype.kind == "array":
            assert isinstance(step, int)
            ctype = ctype.item
            offset += step * ffi.sizeof(ctype)
        else:
            member = ctype.fields[step][1] if isinstance(step, int) else dict(ctype.fields)[step]
            offset, ctype = offset + member.offset, member.type
    return Field(offset, _FIELD_TYPES.get(ctype.cname))
