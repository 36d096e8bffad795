"""A kernel with its argument struct."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core import Array
from ..core.sizes import Size
from .native import ffi, lib
from .operations import Address, Tensor

#: Each struct is padded to a multiple of this, so that a plan can lay them end to end.
_STRUCT_ALIGNMENT = 16


@dataclass(slots=True)
class KernelCall:
    """One call of a kernel. Its pointers are NULL in `struct`, and a plan sets them in its own copy of that."""

    name: str
    function: Any
    tasks: int
    scratch: int
    struct: bytes
    #: Each entry of these starts with a member's offset. It goes on with a tensor and an offset into that,
    pointers: list[tuple[int, Tensor, int]]
    #: with an array,
    arrays: list[tuple[int, Array]]
    #: or with the register of a size and an `enum xc_field_type`.
    sizes: list[tuple[int, int, int]]

    def fill(self, struct: str, fields: Mapping[str, Any]) -> None:
        """Fills the struct from nested dicts and lists. A pointer is None, an array, a `Tensor` or an `Address`."""
        pointer_type, layout = _struct_named(struct)
        filled = ffi.buffer(ffi.new(pointer_type, self._initializer(fields, layout, 0)))
        self.struct = filled[:] + bytes(-len(filled) % _STRUCT_ALIGNMENT)

    def _initializer(self, parts: Any, layout: "_Layout", start: int) -> Any:
        """Gives what cffi takes for a struct or an array at the offset `start`, and notes what the plan must set."""
        if type(parts) is dict:
            plain, entries = parts.copy(), parts.items()
        else:
            plain, entries = list(parts), enumerate(parts)  # type: ignore[assignment]
        for key, part in entries:
            kind = type(part)
            if kind in _NUMBERS:
                continue
            offset, inner, field_type = layout[key]
            offset += start
            if kind is Size:
                if field_type is None:
                    plain[key] = int(part)
                else:
                    plain[key] = part.value
                    self.sizes.append((offset, part.register, field_type))
            elif kind is dict or isinstance(part, _SEQUENCES):
                plain[key] = self._initializer(part, inner, offset)
            elif isinstance(part, Tensor):
                plain[key] = _NULL
                self.pointers.append((offset, part, 0))
            elif kind is Address:
                plain[key] = _NULL
                self.pointers.append((offset, part.tensor, part.offset))
            elif isinstance(part, np.ndarray):
                assert part.flags.c_contiguous, key
                plain[key] = _NULL
                self.arrays.append((offset, part))
            elif part is None:
                plain[key] = _NULL
        return plain


_NULL = ffi.NULL
_NUMBERS = frozenset({int, float, bool})
_SEQUENCES = (list, tuple)
_FIELD_TYPES = {
    **dict.fromkeys(("size_t", "ptrdiff_t", "int64_t", "uint64_t"), lib.XC_FIELD_64_BITS),
    **dict.fromkeys(("int32_t", "uint32_t"), lib.XC_FIELD_32_BITS),
    "float": lib.XC_FIELD_FLOAT,
}


class _Member(NamedTuple):
    offset: int
    layout: "_Layout"
    #: As which `enum xc_field_type` a tape can write it, if any.
    field_type: int | None


class _Layout(dict[str | int, _Member]):
    """Where the members of a struct or an array lie, by name or position. Each is looked up when first needed."""

    def __init__(self, ctype: Any) -> None:
        self._ctype = ctype

    def __missing__(self, key: str | int) -> _Member:
        if self._ctype.kind == "array":
            assert isinstance(key, int)
            ctype = self._ctype.item
            offset = key * ffi.sizeof(ctype)
        else:
            member = self._ctype.fields[key][1] if isinstance(key, int) else dict(self._ctype.fields)[key]
            offset, ctype = member.offset, member.type
        self[key] = _Member(offset, _layout_of(ctype), _FIELD_TYPES.get(ctype.cname))
        return self[key]


_layout_of = functools.cache(_Layout)


@functools.cache
def _struct_named(name: str) -> tuple[Any, _Layout]:
    """Gives the type of a pointer to the struct, and its layout."""
    pointer_type = ffi.typeof(f"struct {name} *")
    return pointer_type, _layout_of(pointer_type.item)
