"""Finding a build of XNNPACK, and loading it."""

import ctypes.util
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..core import Refusal
from .api import ESSENTIAL_FUNCTIONS, ffi
from .calls import Dialect
from .native import check
from .probing import probe

LibraryPath = str | os.PathLike[str]


class LibraryError(Exception):
    """There is no library to test, or the file is not a usable XNNPACK."""


@dataclass(frozen=True)
class Library:
    lib: Any
    dialect: Dialect
    #: The file's name, its SHA-256, and the known API that it has: "2024", "2026" or "other".
    identity: dict[str, str]


def find_library() -> str | None:
    """The system's XNNPACK, or else the one in an installed executorch, which is not imported."""
    if system := ctypes.util.find_library("XNNPACK"):
        return system
    package = find_spec("executorch")
    for folder in (package and package.submodule_search_locations) or ():
        for path in sorted(Path(folder, "lib").glob("libexecutorch_backend_xnnpack.*")):
            return str(path)
    return None


def load_library(path: LibraryPath | None = None) -> Library:
    """Loads and probes a library, once in a process. With no path, the one that `find_library` finds."""
    return _default_library() if path is None else _load(str(Path(path).resolve()))


def dialect_of(path: LibraryPath | None) -> Dialect:
    """For a process that must not load the library itself to ask of a worker."""
    return load_library(path).dialect


@cache
def _default_library() -> Library:
    if found := find_library():
        return _load(found)
    raise LibraryError(
        "found no XNNPACK library: name one with --library, or get one with `pip install --no-deps executorch`"
    )


@cache
def _load(name: str) -> Library:
    """`name` is an absolute path, or one for the loader to look up."""
    lib = _open(name)
    if not hasattr(lib, "xnn_initialize"):
        raise LibraryError(f"{name} is not XNNPACK, or hides its symbols: it does not export xnn_initialize")
    if missing := [function for function in ESSENTIAL_FUNCTIONS if not hasattr(lib, function)]:
        raise LibraryError(f"{name} lacks {', '.join(missing)}: a build of November 2024 or later is needed")
    try:
        check(lib.xnn_initialize(ffi.NULL), "xnn_initialize")
    except Refusal as refusal:
        raise LibraryError(f"{name} cannot run here: {refusal}") from None
    api, dialect = probe(lib)
    file = _file_of(lib.xnn_initialize).resolve()
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return Library(lib, dialect, {"file": file.name, "sha256": digest, "api": api})


def _open(name: str) -> Any:
    try:
        # ctypes gives the loader's own words, and never unloads: a runtime may be collected after its library.
        handle: Any = ffi.cast("void*", ctypes.CDLL(name)._handle)
        return ffi.dlopen(handle)
    except OSError as error:
        needs_more = "GLIBC" in str(error) or (Path(name).exists() and "No such file" in str(error))
        hint = "; a --launcher can run the worker with the libraries that it needs" if needs_more else ""
        raise LibraryError(f"cannot load {name}: {str(error).removeprefix(f'{name}: ')}{hint}") from None


def _file_of(function: Any) -> Path:
    """The file that holds a function, which the loader may have found by name or as a dependency."""
    info = (ctypes.c_char_p * 4)()  # A Dl_info, whose first member is the path.
    ctypes.CDLL(None).dladdr(ctypes.c_void_p(int(ffi.cast("uintptr_t", function))), info)
    return Path(os.fsdecode(info[0] or b""))
