"""A real XNNPACK behind the lifecycle that all runtimes share."""

import mmap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..core import Array, Shape
from ..graph import Case, Subgraph
from ..runtime import XNNPACK, Profile, Runtime, Session
from .api import EXTRA_BYTES
from .library import Library, LibraryPath, load_library
from .native import NativeRuntime, NativeSession


class XnnpackRuntime(Runtime):
    """Runs a subgraph on the shared library at `library`; by default the system's, ExecuTorch's or LiteRT's.

    Only the library validates, and it runs in this process: a graph that crashes it ends the program.
    """

    read_slack = EXTRA_BYTES

    @classmethod
    def _profile_with(cls, settings: Mapping[str, Any]) -> Profile:
        return load_library(settings.get("library")).profile if cls.conformance is XNNPACK else cls.conformance

    def __init__(
        self,
        subgraph: Subgraph,
        *,
        library: LibraryPath | None = None,
        threads: int = 1,
        flags: Iterable[str] = (),
        session: Session | None = None,
    ) -> None:
        super().__init__(subgraph, threads=threads, flags=flags)
        loaded = load_library(library)
        if session:
            self._native = NativeRuntime(session.shared(_open, session, loaded, self.threads), session.making)
        else:
            case = Case(self.subgraph, [], self.flags, self.threads)
            self._native = NativeRuntime.alone(loaded.lib, loaded.dialect, case)
        #: Pairs of a destination and a source.
        self._copies_in: list[tuple[Array, Array]] = []
        self._copies_out: list[tuple[Array, Array]] = []

    def on_reshape(self, inputs: dict[str, Shape]) -> dict[str, Shape]:
        self._native.reshape(inputs)
        return {name: self._native.shape(name) for name in self._outputs if name not in inputs}

    def on_setup(self, buffers: dict[str, Array]) -> None:
        roomy = {name: _roomy_copy(array) for name, array in buffers.items() if _ends_a_page(array)}
        self._native.setup(buffers | roomy)
        self._copies_in = [(copy, buffers[name]) for name, copy in roomy.items() if name in self._inputs]
        self._copies_out = [(buffers[name], copy) for name, copy in roomy.items() if name in self._outputs]

    def on_invoke(self) -> None:
        for destination, source in self._copies_in:
            destination[...] = source
        self._native.invoke()
        for destination, source in self._copies_out:
            destination[...] = source

    def on_profile(self) -> list[tuple[str, float]]:
        return self._native.profile()

    def on_close(self) -> None:
        self._native.close()


def _open(session: Session, library: Library, threads: int) -> NativeSession:
    native = NativeSession(library.lib, library.dialect, session.case, threads)
    session.finalizers.append(native.finalize)
    session.callback(native.close)
    return native


def _ends_a_page(array: Array) -> bool:
    """Whether the bytes that the library may read past the array are on another page, which may not be mapped."""
    return array.size > 0 and -(array.ctypes.data + array.nbytes) % mmap.PAGESIZE < EXTRA_BYTES


def _roomy_copy(array: Array) -> Array:
    padded = np.concatenate([array.ravel(), np.zeros(EXTRA_BYTES, array.dtype)])
    return padded[: array.size].reshape(array.shape)
