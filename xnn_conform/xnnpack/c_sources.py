"""C that is kept in several files: joining it into one, and building it where it was not installed."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

_LOCAL_INCLUDE = re.compile(r'^#include "(.+)".*\n', re.MULTILINE)


def joined(text: str, folder: Path) -> str:
    """Replaces the first `#include "file"` of each file with that file's text, and drops the later ones."""
    seen: set[Path] = set()

    def expand(text: str, folder: Path) -> str:
        return _LOCAL_INCLUDE.sub(lambda found: read((folder / found[1]).resolve()), text)

    def read(path: Path) -> str:
        if path in seen:
            return ""
        seen.add(path)
        return f"\n{expand(path.read_text(encoding='utf-8'), path.parent)}\n"

    return re.sub(r"\n{3,}", "\n\n", expand(text, folder))


def joined_file(path: Path) -> str:
    return joined(path.read_text(encoding="utf-8"), path.parent)


def installed_or_built(installed: Path, source: Path, build: Callable[[Path], object]) -> Path:
    """The file that came with the install. A checkout has none, so there it is built once and cached."""
    if installed.exists():
        return installed
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "xnn-conform")
    built = cache / hashlib.sha256(joined_file(source).encode()).hexdigest()[:16] / installed.name
    if not built.exists():
        built.parent.mkdir(parents=True, exist_ok=True)
        unfinished = built.with_suffix(f".{os.getpid()}")  # Several jobs may build it at once.
        build(unfinished)
        unfinished.replace(built)
    return built
