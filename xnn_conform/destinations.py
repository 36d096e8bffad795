"""Checking, before any work, that a path can be written and that writing it destroys nothing of the user's.

This imports nothing else of the package, so that the checks can come before the slow imports.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path


class DestinationError(Exception):
    """A path must not or cannot be written. The message is one line, naming the path."""


def check_writable(folder: Path) -> None:
    """Raises DestinationError unless files can be made in the folder. It need not exist yet, and is not made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise DestinationError(f"{folder}: cannot write: {error.strerror}") from error


def check_replaceable(path: Path, is_ours: Callable[[bytes], object], inputs: Iterable[Path | str] = ()) -> None:
    """Raises DestinationError unless the file can be written, and is absent, empty or has content that `is_ours`.

    It must also be none of the command's `inputs`, under any name.
    """
    check_writable(Path(os.path.realpath(path)).parent)
    if not path.exists():
        return
    if any(Path(one).exists() and path.samefile(one) for one in inputs):
        raise DestinationError(f"{path}: it is an input of this command; choose another place to write")
    if not os.access(path, os.R_OK | os.W_OK):
        raise DestinationError(f"{path}: cannot write: Permission denied")
    if not path.is_file() or ((content := path.read_bytes()) and not is_ours(content)):
        raise DestinationError(
            f"{path}: it would be replaced, but is not an earlier output of such a command; "
            "move it, or choose another place to write"
        )


def has_format(name: str) -> Callable[[bytes], object]:
    """A test of whether a JSON file says that it has the format `xnn-conform/NAME`."""
    return re.compile(rb'"format"\s*:\s*"xnn-conform/%s"' % name.encode()).search
