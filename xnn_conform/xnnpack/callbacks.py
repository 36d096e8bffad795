"""A caller's own weights cache and scheduler, for a library in this process. runner.c has the same in C."""

import threading
from collections.abc import Callable
from itertools import count, takewhile
from typing import Any

import numpy as np

from ..core import Array
from .api import EXTRA_BYTES, ffi

_ALIGNMENT = 128
_NOT_FOUND = int(ffi.cast("size_t", -1))
_FREED = 0xA5


class Caller:
    """Each method is the function of runner.c that has its name after `caller_`."""

    def __init__(self) -> None:
        self._callbacks: list[object] = []
        self._threads: list[threading.Thread] = []
        self._has_fingerprints = False
        #: An entry's offset is its place in the list.
        self._entries: list[Array] = []
        self._offsets: dict[tuple[int, ...], int] = {}
        self._originals: dict[int, int] = {}
        #: Kept, so that the library reads poison and not some other memory if it holds on to one.
        self._abandoned: list[Array] = []
        self._is_finalized = False

    def create_cache(self, has_fingerprints: bool, out: Any) -> int:
        self._has_fingerprints = has_fingerprints
        methods: dict[str, Callable[..., object]] = {
            "look_up": lambda _, key: self._offsets.get(self._key(key), _NOT_FOUND),
            "reserve_space": lambda _, size: self._reserve(size),
            "look_up_or_insert": lambda _, key, packed, size: self._insert(self._key(key), packed, size),
            "is_finalized": lambda _: self._is_finalized,
            "offset_to_addr": lambda _, offset: _pointer(self._entries[offset]),
            "alias_data": lambda _, alias, original: self._alias(alias, original),
        }
        out[0] = self._provider = self._struct("struct caller_provider", methods)
        return 0

    def finalize_cache(self, cache: Any) -> int:
        old, self._entries = self._entries, [_aligned(entry) for entry in self._entries]
        for entry in old:
            entry.fill(_FREED)
        self._abandoned += old
        self._is_finalized = True
        return 0

    def delete_cache(self, cache: Any) -> int:
        self._entries, self._abandoned = [], []
        return 0

    def check_fingerprints(self, get: Any, clear: Any, check: Any) -> int:
        taken = [{"id": one.id, "value": one.value} for one in takewhile(bool, map(get, count()))]
        clear()
        return next(filter(None, map(check, taken)), 0)

    def create_threadpool(self, create: Any, scheduler: int, threads: int, out: Any) -> int:
        methods: dict[str, Callable[..., object]] = {
            "num_threads": lambda _: threads,
            "schedule": lambda _, argument, task: self._start(task, argument),
        }
        context = ffi.cast("void*", 1 + scheduler)  # The library tells schedulers apart by it.
        return int(create(self._struct("struct caller_scheduler", methods)[0], context, 0, out))

    def join_threads(self) -> int:
        while self._threads:
            self._threads.pop().join()
        return 0

    def _struct(self, ctype: str, methods: dict[str, Callable[..., object]]) -> Any:
        fields = dict(ffi.typeof(ctype).fields or ())
        callbacks = {name: ffi.callback(fields[name].type, method) for name, method in methods.items()}
        self._callbacks += callbacks.values()
        return ffi.new(f"{ctype}*", callbacks)

    def _start(self, task: Any, argument: Any) -> None:
        thread = threading.Thread(target=task, args=[argument], daemon=True)
        thread.start()
        self._threads.append(thread)

    def _key(self, key: Any) -> tuple[int, ...]:
        addresses = (self._originals.get(address, address) for address in map(_address, (key.kernel, key.bias)))
        return key.seed, key.fingerprint_id if self._has_fingerprints else 0, *addresses

    def _alias(self, alias: Any, original: Any) -> int:
        self._originals[_address(alias)] = _address(original)
        return 0

    def _reserve(self, size: int) -> Any:
        self._abandoned.append(_aligned(np.zeros(size, np.uint8)))
        return _pointer(self._abandoned[-1])

    def _insert(self, key: tuple[int, ...], packed: Any, size: int) -> int:
        if key not in self._offsets:
            self._offsets[key] = len(self._entries)
            self._entries.append(_aligned(np.frombuffer(ffi.buffer(packed, size)[:], np.uint8)))
        return self._offsets[key]


def _aligned(contents: Array) -> Array:
    memory = np.zeros(contents.size + _ALIGNMENT + EXTRA_BYTES, np.uint8)
    copy = memory[-memory.ctypes.data % _ALIGNMENT :][: contents.size]
    copy[:] = contents
    return copy


def _pointer(array: Array) -> Any:
    return ffi.cast("void*", array.ctypes.data)


def _address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))
