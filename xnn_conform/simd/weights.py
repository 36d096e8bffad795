"""Static weights in the layouts that kernels want, packed once."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from ..core import Array
from ..core.sizes import Size
from .forks import lock_owners
from .memory import ALIGNMENT
from .native import address_of, aligned_copy
from .operations import Tensor

Packed = TypeVar("Packed")

_MISSING: Any = object()
_WITH_CONTENT = (np.ndarray, Tensor)


class WeightsCache:
    """Packed weights, found by their content. Runtimes that are given the same cache share them.

    It may be used from several threads, and keeps everything for as long as it lives.
    """

    def __init__(self) -> None:
        self._entries: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        lock_owners.add(self)

    def __len__(self) -> int:
        return len(self._entries)

    def _get(self, key: Hashable, function: Callable[..., Packed], *arguments: Any) -> Packed:
        with self._lock:
            packed: Packed = self._entries.get(key, _MISSING)
            if packed is _MISSING:
                packed = self._entries[key] = _aligned(function(*arguments))
            return packed


class Packer:
    """One runtime's use of a cache. It reads each static tensor's content at most once, and only if it shares one."""

    def __init__(self, shared: WeightsCache | None) -> None:
        self._cache = WeightsCache() if shared is None else shared
        self._is_shared = shared is not None
        self._digests: dict[int, tuple[Array, Hashable]] = {}

    def pack(self, function: Callable[..., Packed], *arguments: Any) -> Packed:
        plain = [int(one) if type(one) is Size else one for one in arguments]
        key = (function, *[self._key(one) if isinstance(one, _WITH_CONTENT) else one for one in plain])
        return self._cache._get(key, function, *plain)

    def _key(self, argument: Array | Tensor) -> Hashable:
        if isinstance(argument, np.ndarray):
            return argument.dtype, argument.shape, _digest(argument)
        quantization = argument.scale, argument.zero_point, argument.channel_dim, argument.block_size
        contents = argument.data, argument.scales, argument.zero_points
        digests = [None if array is None else self._static_digest(array) for array in contents]
        return argument.datatype, argument.shape, quantization, *digests

    def _static_digest(self, array: Array) -> Hashable:
        if id(array) not in self._digests:  # Holding the array keeps its id unique.
            self._digests[id(array)] = array, _digest(array) if self._is_shared else id(array)
        return self._digests[id(array)][1]


def _digest(array: Array) -> bytes:
    return hashlib.sha256(array.ravel().view(np.uint8).data).digest()


def _aligned(packed: Any) -> Any:
    if isinstance(packed, np.ndarray):
        is_aligned = packed.flags.c_contiguous and address_of(packed) % ALIGNMENT == 0
        return packed if is_aligned else aligned_copy(packed)
    if type(packed) is tuple:
        return tuple(map(_aligned, packed))
    return packed
