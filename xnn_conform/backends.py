"""Naming a backend, and making its runtimes."""

import platform
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from .core.file_kinds import FileKind
from .core.files import check_kind
from .core.names import unknown_name
from .graph import Subgraph
from .runtime import Profile, Runtime, Session
from .runtime.execution import make_runtime

#: Another package adds a backend by naming its `Runtime` subclass in this entry point group.
ENTRY_POINT_GROUP = "xnn_conform.backends"

#: The instruction sets that an x86 XNNPACK can be held to, oldest first.
X86_ISAS = ("sse2", "sse41", "avx", "avx2", "avx512")

#: Completes a sentence about XNNPACK or its library, where there is no runner for the host.
NEEDS_RUNNER = (
    "cannot be tested on this machine, since the runner that calls it works only on Linux and Android."
    " Use --runner for a phone, a board or a container, or --backend litert"
)

_BUILT_IN = {
    "golden": ("golden", "GoldenRuntime"),
    "simd": ("simd", "SimdRuntime"),
    "xnnpack": ("xnnpack", "XnnpackRuntime"),
    "litert": ("litert.runtime", "LitertRuntime"),
}


def has_host_runner() -> bool:
    """Whether XNNPACK can be tested on this machine. The top of runner.c says why that takes Linux."""
    return platform.system() == "Linux"


def backend_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


@cache
def runtime_class(name: str) -> type[Runtime]:
    """Imports a backend, and only that one."""
    found: object
    if name in _BUILT_IN:
        if name == "litert":
            import_module(".litert", __package__).require_litert()
        module, attribute = _BUILT_IN[name]
        found = getattr(import_module(f".{module}", __package__), attribute)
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
    #: The command that starts XNNPACK's runner, in place of the installed one. `library` is a path on its machine.
    runner: str | None = None
    #: The library of a reference build. Only what is worse than there is then a fault.
    against: str | None = None

    def options(self) -> list[str]:
        """The words that choose this backend on a command line. A case holds its own thread count."""
        settings = {key: getattr(self, key) for key in ("library", "against", "launcher", "runner", "isa")}
        return [
            "--backend",
            self.name,
            *(word for key, given in settings.items() if given for word in (f"--{key}", given)),
        ]

    @property
    def may_damage_heap(self) -> bool:
        """Whether one case may harm later ones in its process. This decides isolation, never a verdict."""
        return self.name not in ("golden", "simd")

    def create(
        self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = (), session: Session | None = None
    ) -> Runtime:
        settings: dict[str, Any] = {key: given for key in ("library", "isa") if (given := getattr(self, key))}
        create = partial(runtime_class(self.name), **settings)
        return make_runtime(create, subgraph, self.threads or threads, flags, session)

    def load(self) -> dict[str, str]:
        """Loads the backend's code into this process, and says what it is. `variant` tells builds apart."""
        identity = runtime_class(self.name).backend_identity()
        if self.name == "simd":
            from .simd.native import select_isa

            return {"variant": select_isa(self.isa).name}
        return {"variant": self.isa or ""} | identity


def choose_backend(
    name: str | None,
    library: str | None,
    launcher: str | None,
    isa: str | None,
    threads: int | None,
    runner: str | None = None,
    against: str | None = None,
) -> Backend:
    """The backend that a user's settings mean. A ValueError starts with the name of the setting at fault."""
    name = name or ("xnnpack" if library or runner else "simd")
    if name == "xnnpack" and not runner and not has_host_runner():
        raise ValueError(f"{f'library {library}' if library else 'backend xnnpack'} {NEEDS_RUNNER}")
    if against and not library:
        raise ValueError("against needs a library to compare with it")
    for setting, file in {"library": library, "against": against}.items():
        if file and name in ("golden", "simd", "litert"):
            raise ValueError(f"{setting} does not apply to the {name} backend")
        if file and not runner and not Path(file).is_file():
            raise ValueError(f"{setting} {file} is not a file")
        if file and not runner and name == "xnnpack":
            check_kind(Path(file), FileKind.shared_library)
    if runner and name != "xnnpack":
        raise ValueError(f"runner does not apply to the {name} backend")
    if isa and name in ("golden", "litert"):
        raise ValueError(f"isa does not apply to the {name} backend")
    if isa and name == "xnnpack" and isa not in (*X86_ISAS, "all"):
        raise ValueError(f"isa for the xnnpack backend is one of {', '.join(X86_ISAS)} and all, not {isa}")
    return Backend(name, library, launcher, isa, threads, runner, against)
