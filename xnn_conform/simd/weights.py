"""Static weights in the layouts that kernels want, packed once."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np

from ..core import Array
from ..core.sizes import Size
from .forks import lock_owners
from .memory import ALIGNMENT
from .native import address_of, aligned_copy
from .operations import Tensor

Packed = TypeVar("Packed")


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

    def _get(self, key: Hashable, pack: Callable[[], Packed]) -> Packed:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = _aligned(pack())
            return cast(Packed, self._entries[key])


class Packer:
    """One runtime's use of a cache. It reads each static tensor's content at most once, and only if it shares one."""

    def __init__(self, shared: WeightsCache | None) -> None:
        self._cache = WeightsCache() if shared is None else shared
        self._is_shared = shared is not None
        self._digests: dict[int, tuple[Array, Hashable]] = {}

    def pack(self, function: Callable[..., Packed], *arguments: Any) -> Packed:
        arguments = tuple(int(argument) if isinstance(argument, Size) else argument for argument in arguments)
        key = (function, *map(self._key, arguments))
        return self._cache._get(key, lambda: function(*arguments))

    def _key(self, argument: Any) -> Hashable:
        if isinstance(argument, np.ndarray):
            return argument.dtype, argument.shape, _digest(argument)
        if not isinstance(argument, Tensor):
            return cast(Hashable, argument)
        quantization = argument.scale, argument.zero_point, argument.channel_dim, argument.block_size
        contents = tuple(map(self._static_digest, (argument.data, argument.scales, argument.zero_points)))
        return argument.datatype, argument.shape, quantization, contents

    def _static_digest(self, array: Array | None) -> Hashable:
        if array is None:
            return None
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
