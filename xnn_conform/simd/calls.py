"""A kernel with its argument struct."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core import Array
from .native import Isa, address_of, ffi
from .operations import Address, Tensor

_Path = tuple[str | int, ...]


class Call:
    """Fills a struct from nested dicts and lists. A pointer is None, an array, a `Tensor` or an `Address`.

    Where a tensor lives is not known yet, so those pointers are left in `slots` for the plan to patch.
    """

    def __init__(self, isa: Isa, kernel: str, struct: str, fields: Mapping[str, Any], tasks: int, scratch: int) -> None:
        self.name, self.function = isa.kernel(kernel)
        self.tasks = tasks
        self.scratch = scratch
        self._arrays: list[Array] = []
        self._addresses: list[tuple[_Path, Address]] = []
        self.args = ffi.new(f"struct {struct} *", self._initializer(dict(fields), ()))
        start = ffi.cast("char *", self.args)
        self.slots = [
            (ffi.cast("uintptr_t *", start + _offset(struct, path)), address) for path, address in self._addresses
        ]

    def _initializer(self, field: Any, path: _Path) -> Any:
        if isinstance(field, int | float):
            return field
        if isinstance(field, dict):
            return {name: self._initializer(item, (*path, name)) for name, item in field.items()}
        if isinstance(field, list | tuple):
            return [self._initializer(item, (*path, index)) for index, item in enumerate(field)]
        if isinstance(field, Tensor | Address):
            self._addresses.append((path, field.at(0) if isinstance(field, Tensor) else field))
            return ffi.NULL
        if isinstance(field, np.ndarray):
            assert field.flags.c_contiguous, path
            self._arrays.append(field)
            return ffi.cast("void *", address_of(field))
        return ffi.NULL if field is None else field


@functools.cache
def _offset(struct: str, path: _Path) -> int:
    return int(ffi.offsetof(f"struct {struct}", *path))
