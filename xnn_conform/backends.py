"""Naming a backend, and making its runtimes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from .core.names import unknown_name
from .graph import Subgraph
from .runtime import Profile, Runtime

#: Another package adds a backend by naming its `Runtime` subclass in this entry point group.
ENTRY_POINT_GROUP = "xnn_conform.backends"

_BUILT_IN = {"golden": "GoldenRuntime", "simd": "SimdRuntime", "xnnpack": "XnnpackRuntime"}


def backend_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


@cache
def runtime_class(name: str) -> type[Runtime]:
    """Imports a backend, and only that one."""
    found: object
    if name in _BUILT_IN:
        found = getattr(import_module(f".{name}", __package__), _BUILT_IN[name])
    elif name in backend_names():
        found = entry_points(group=ENTRY_POINT_GROUP)[name].load()
    else:
        raise ValueError(unknown_name("backend", name, backend_names()))
    if not (isinstance(found, type) and issubclass(found, Runtime)):
        raise ValueError(f"the entry point of the backend {name} is not a subclass of xnn_conform.Runtime")
    if not isinstance(found.conformance, Profile):
        raise ValueError(f"the conformance of the backend {name} is not an xnn_conform.Profile")
    return found


@dataclass(frozen=True)
class Backend:
    """A backend and its settings, as plain data that a worker can be sent."""

    name: str = "simd"
    library: str | None = None
    #: A command put before the worker's: an emulator, valgrind, another loader.
    launcher: str | None = None
    isa: str | None = None
    #: Overrides the thread count of every case.
    threads: int | None = None

    @property
    def may_damage_heap(self) -> bool:
        """Whether one case may harm later ones in its process. This decides isolation, never a verdict."""
        return self.name not in ("golden", "simd")

    def create(self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = ()) -> Runtime:
        settings: dict[str, Any] = {key: given for key in ("library", "isa") if (given := getattr(self, key))}
        return runtime_class(self.name)(subgraph, threads=self.threads or threads, flags=flags, **settings)

    def load(self) -> dict[str, str]:
        """Loads the backend's code into this process, and says what it is. `variant` tells builds apart."""
        runtime_class(self.name)
        if self.name == "xnnpack":
            from .xnnpack.library import load_library

            identity = load_library(self.library).identity
            return {"variant": f"{identity['api']} {identity['sha256'][:8]}", **identity}
        if self.name == "simd":
            from .simd.native import select_isa

            return {"variant": select_isa(self.isa).name}
        return {"variant": self.isa or ""}


def choose_backend(
    name: str | None, library: str | None, launcher: str | None, isa: str | None, threads: int | None
) -> Backend:
    """The backend that a user's settings mean. A ValueError starts with the name of the setting at fault."""
    name = name or ("xnnpack" if library else "simd")
    if library and name in ("golden", "simd"):
        raise ValueError(f"library does not apply to the {name} backend")
    if isa and name in ("golden", "xnnpack"):
        raise ValueError(f"isa does not apply to the {name} backend")
    return Backend(name, library, launcher, isa, threads)
