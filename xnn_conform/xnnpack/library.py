"""Finding a build of XNNPACK, and loading it."""

import ctypes.util
import os
import platform
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..core import Refusal
from ..runtime import Profile
from .api import DEFAULT_CREATORS, ESSENTIAL_FUNCTIONS, LOOKED_UP, ffi, pointer_type
from .calls import Dialect
from .native import check_status
from .probing import NativeTrials, probe
from .symbols import Symbols

LibraryPath = str | os.PathLike[str]

#: The Python packages that hold an XNNPACK, each with the name that it is imported by and its file.
_PACKAGED = {
    "ExecuTorch": ("executorch", "lib/libexecutorch_backend_xnnpack.*"),
    "LiteRT": ("ai_edge_litert", "libpywrap_litert_common.so"),
}
_LINK_MAP = 2  # RTLD_DI_LINKMAP


class LibraryError(Exception):
    """There is no library to test, or the file is not a usable XNNPACK."""


@dataclass(frozen=True)
class Library:
    #: It has an attribute for each function that the library has.
    lib: Any
    dialect: Dialect
    profile: Profile


def installed_libraries() -> dict[str, str]:
    """The files that hold an XNNPACK, by where they come from. No package is imported."""
    found = {"system": system} if (system := ctypes.util.find_library("XNNPACK")) else {}
    for title, (name, pattern) in _PACKAGED.items():
        package = find_spec(name)
        folders = (package and package.submodule_search_locations) or ()
        if paths := [path for folder in folders for path in sorted(Path(folder).glob(pattern))]:
            found[title] = str(paths[0])
    return found


def find_library() -> str | None:
    """The system's XNNPACK, or else the one in an installed ExecuTorch, or else LiteRT's."""
    return next(iter(installed_libraries().values()), None)


def default_library() -> str:
    if found := find_library():
        return found
    raise LibraryError(
        "found no XNNPACK library: name one with --library, or get one with `pip install --no-deps executorch`"
        " or `pip install ai-edge-litert`"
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


def check_symbol_table(name: str, symbols: Symbols, read_file: Callable[[], bytes]) -> None:
    """Raises LibraryError unless a file that does not export XNNPACK names one in its symbol table."""
    if "xnn_initialize" in symbols.repeated:
        raise LibraryError(f"{name} holds several copies of XNNPACK, whose functions cannot be told apart")
    if symbols.addresses(["xnn_initialize"], 0):
        return
    advice = "`xnn-conform list backends` names the installed files that can be tested"
    if not symbols.is_stripped:
        raise LibraryError(f"{name} is not XNNPACK: its symbol table has no xnn_initialize; {advice}")
    if re.search(rb"xnn_|XNNPACK", read_file()):
        problem = "seems to hold XNNPACK, but is stripped"
    else:
        problem = "is not XNNPACK, or is stripped"
    raise LibraryError(
        f"{name} {problem}: it does not export xnn_initialize, and has no symbol table to find that in."
        f" Give the file as it was before it was stripped; {advice}"
    )


def check_functions(name: str, functions: Collection[str], *, is_hidden: bool) -> None:
    """`is_hidden` says that they come from the symbol table."""
    if "xnn_initialize" not in functions:
        raise LibraryError(f"{name} is not XNNPACK: it does not export xnn_initialize")
    missing = [function for function in ESSENTIAL_FUNCTIONS if function not in functions]
    if not any(function in functions for function in DEFAULT_CREATORS):
        missing.append(DEFAULT_CREATORS[-1])
    if missing:
        advice = ", from which the linker has not dropped or inlined them" * is_hidden
        raise LibraryError(f"{name} lacks {', '.join(missing)}: a build of November 2024 or later is needed{advice}")


def check_answers(name: str, dialect: Dialect) -> None:
    """Raises LibraryError if the functions that a symbol table names did not run one operator for the probes."""
    if not dialect.codes:
        raise LibraryError(
            f"the functions that {name} does not export cannot be called: none of the simplest graphs ran."
            " Link-time optimization may have changed their arguments, so build it without that, or export them"
        )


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
        loaded = ctypes.CDLL(name)
    except OSError as error:
        raise cannot_load(name, str(error)) from None
    exported = (function for function in LOOKED_UP if hasattr(loaded, function))
    addresses = {function: ctypes.cast(loaded[function], ctypes.c_void_p).value or 0 for function in exported}
    if is_hidden := "xnn_initialize" not in addresses:
        if platform.system() != "Linux":
            raise LibraryError(f"{name} does not export xnn_initialize, and a symbol table is read only on Linux")
        base, file = _place_of(loaded)
        symbols = Symbols(file.read_bytes())
        check_symbol_table(name, symbols, file.read_bytes)
        addresses |= symbols.addresses(LOOKED_UP, base)
    check_functions(name, addresses, is_hidden=is_hidden)
    lib = SimpleNamespace(**{function: ffi.cast(pointer_type(function), at) for function, at in addresses.items()})
    check_initialized(name, lib.xnn_initialize(ffi.NULL))
    probed = probe(NativeTrials(lib))
    if is_hidden:
        check_answers(name, probed.dialect)
    return Library(lib, probed.dialect, probed.profile)


class _LinkMap(ctypes.Structure):
    """The start of the loader's `struct link_map`."""

    _fields_ = (("base", ctypes.c_size_t), ("path", ctypes.c_char_p))


def _place_of(loaded: ctypes.CDLL) -> tuple[int, Path]:
    """Gives what the loader added to the addresses in a library's file, and that file."""
    found = ctypes.POINTER(_LinkMap)()
    ctypes.CDLL(None).dlinfo(ctypes.c_void_p(loaded._handle), _LINK_MAP, ctypes.byref(found))
    return found.contents.base, Path(os.fsdecode(found.contents.path))
