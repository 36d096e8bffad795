"""Finding a build of XNNPACK, and loading it."""

import ctypes.util
import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core import Refusal
from ..runtime import Profile
from .api import ESSENTIAL_FUNCTIONS, ffi
from .calls import Dialect
from .native import check_status
from .probing import NativeTrials, probe

LibraryPath = str | os.PathLike[str]


class LibraryError(Exception):
    """There is no library to test, or the file is not a usable XNNPACK."""


@dataclass(frozen=True)
class Library:
    lib: Any
    dialect: Dialect
    profile: Profile


def find_library() -> str | None:
    """The system's XNNPACK, or else the one in an installed executorch, which is not imported."""
    if system := ctypes.util.find_library("XNNPACK"):
        return system
    package = find_spec("executorch")
    for folder in (package and package.submodule_search_locations) or ():
        for path in sorted(Path(folder, "lib").glob("libexecutorch_backend_xnnpack.*")):
            return str(path)
    return None


def default_library() -> str:
    if found := find_library():
        return found
    raise LibraryError(
        "found no XNNPACK library: name one with --library, or get one with `pip install --no-deps executorch`"
    )


def load_library(path: LibraryPath | None = None) -> Library:
    """Loads and probes a library in this process, once. With no path, the one that `find_library` finds."""
    return _load(None if path is None else str(Path(path).resolve()))


def cannot_load(name: str, complaint: str) -> LibraryError:
    """`complaint` is the loader's."""
    needs_more = "GLIBC" in complaint or ("No such file" in complaint and not complaint.startswith(name))
    hint = "; a --launcher can supply the libraries that it needs" if needs_more else ""
    if complaint.endswith(("invalid ELF header", "file too short")):
        hint = "; it is not a shared library, or it is truncated"
    return LibraryError(f"cannot load {name}: {complaint.removeprefix(f'{name}: ')}{hint}")


def check_functions(name: str, functions: Collection[str]) -> None:
    if "xnn_initialize" not in functions:
        raise LibraryError(f"{name} is not XNNPACK, or hides its symbols: it does not export xnn_initialize")
    if missing := [function for function in ESSENTIAL_FUNCTIONS if function not in functions]:
        raise LibraryError(f"{name} lacks {', '.join(missing)}: a build of November 2024 or later is needed")


def check_initialized(name: str, status: int) -> None:
    try:
        check_status(status, "xnn_initialize")
    except (Refusal, RuntimeError) as error:
        raise LibraryError(f"{name} cannot run here: {error}") from None


@cache
def _load(path: str | None) -> Library:
    name = path or default_library()
    try:
        # ctypes gives the loader's own words, and never unloads: a runtime may be collected after its library.
        handle: Any = ffi.cast("void*", ctypes.CDLL(name)._handle)
    except OSError as error:
        raise cannot_load(name, str(error)) from None
    lib: Any = ffi.dlopen(handle)
    trials = NativeTrials(lib)
    check_functions(name, trials.functions)
    check_initialized(name, lib.xnn_initialize(ffi.NULL))
    probed = probe(trials)
    return Library(lib, probed.dialect, probed.profile)
