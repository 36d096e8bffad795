"""The compiled kernels, and the instruction sets that they were built for."""

import ctypes
import functools
from pathlib import Path
from typing import Any

import cffi
import numpy as np
import xnn_conform_kernels

from ..core import Array, Refusal, Status
from ..core.names import unknown_name
from .memory import ALIGNMENT

_LIBRARY = str(Path(xnn_conform_kernels.__file__).with_name("libkernels.so"))

ffi: cffi.FFI = xnn_conform_kernels.ffi
lib: Any = ffi.dlopen(_LIBRARY)
_ADDRESS = ffi.typeof("uintptr_t")
# cffi finds only what a header declares, and no header lists the kernels of every instruction set.
_symbols = ctypes.CDLL(_LIBRARY)

#: Each instruction set, from the slowest, with the one whose kernels it borrows where it has none.
ISA_BASES = {
    "portable": "portable",
    "avx2": "avx2",
    "avx512": "avx512",
    "avx512vnni": "avx512",
    "neon": "neon",
    "neondot": "neon",
}


def available_isas() -> list[str]:
    """The instruction sets that this processor runs. The last is the fastest, and the default."""
    return [name for name in ISA_BASES if lib.xc_isa_available(name.encode())]


class Isa:
    """The kernels and constants of one instruction set."""

    def __init__(self, name: str) -> None:
        self.name = name
        #: How many 32-bit lanes a vector has.
        self.lanes = self.constant("lanes")
        #: How many vectors fit in registers.
        self.registers = self.constant("registers")

    def kernel(self, name: str) -> tuple[str, Any]:
        """The full name of `KERNEL(name, ...)`, and its function pointer."""
        return _find_kernel(self.name, name)

    def has(self, name: str) -> bool:
        return _has_symbol(self.name, name) or _has_symbol(ISA_BASES[self.name], name)

    def constant(self, name: str) -> int:
        """The value of `CONSTANT(name, ...)`."""
        return _find_constant(self.name, name)


@functools.cache
def _has_symbol(isa: str, name: str) -> bool:
    return hasattr(_symbols, f"xc_{isa}_{name}")


@functools.cache
def _find_kernel(isa: str, name: str) -> tuple[str, Any]:
    isa, address = _find_symbol(isa, name)
    return f"{name}.{isa}", ffi.cast("xc_kernel", address)


@functools.cache
def _find_constant(isa: str, name: str) -> int:
    return int(ffi.cast("int32_t *", _find_symbol(isa, name)[1])[0])


def _find_symbol(isa: str, name: str) -> tuple[str, int]:
    if not _has_symbol(isa, name):
        isa = ISA_BASES[isa]
    return isa, ctypes.addressof(ctypes.c_char.in_dll(_symbols, f"xc_{isa}_{name}"))


@functools.cache
def select_isa(name: str | None) -> Isa:
    available = available_isas()
    if name is None:
        return select_isa(available[-1])
    if name not in ISA_BASES:
        raise Refusal(Status.invalid_parameter, unknown_name("instruction set", name, ISA_BASES))
    if name not in available:
        message = f"this processor cannot run {name}; it has {', '.join(available)}"
        raise Refusal(Status.unsupported_hardware, message)
    return Isa(name)


def address_of(array: Array) -> int:
    if array.flags.c_contiguous:  # cffi takes only these, but is three times as fast.
        return int(ffi.cast(_ADDRESS, ffi.from_buffer(array)))  # type: ignore[call-overload]
    return array.ctypes.data


def aligned_zeros(size: int) -> Array:
    """`size` bytes that start on a cache line."""
    raw = np.zeros(size + ALIGNMENT, np.uint8)
    start = -address_of(raw) % ALIGNMENT
    return raw[start : start + size]


def aligned_copy(array: Array) -> Array:
    """A dense copy that starts on a cache line."""
    copy = aligned_zeros(array.nbytes).view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
