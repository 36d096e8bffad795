"""Reading the `.npy` and `.npz` files that hold a model's inputs and outputs."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core import Array
from ..core.file_kinds import FileKind
from ..core.files import FileError, parsing, read_bytes


def read_arrays(entries: Sequence[str], names: Sequence[str]) -> dict[str, Array]:
    """Reads the arrays of entries of the form `[NAME=]FILE`. A lone array needs no name if `names` has only one."""
    arrays: dict[str, Array] = {}
    for entry in entries:
        name, _, rest = entry.partition("=")
        name, path = ("", Path(entry)) if not rest or Path(entry).exists() else (name, Path(rest))
        data = read_bytes(path)
        with parsing(path, data, FileKind.npy, FileKind.npz):
            loaded = _load(path, data)
        if isinstance(loaded, np.ndarray):
            if not name and len(names) != 1:
                raise FileError(path, f"say which array it is, as NAME={path}; the model has {', '.join(names)}")
            loaded = {name or names[0]: loaded}
        elif name:
            raise FileError(path, "a .npz file names its own arrays, so it takes no NAME=")
        if repeated := arrays.keys() & loaded.keys():
            raise FileError(path, f"{min(repeated)!r} is given twice")
        arrays |= loaded
    return arrays


def _load(path: Path, data: bytes) -> Array | dict[str, Array]:
    content = io.BytesIO(data)
    damaged = FileError(path, "it is not a .npy or .npz file of numbers, or it is damaged")
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy parses the header as Python, which warns of its syntax.
            loaded = np.load(content, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                if content.read(1):  # The header promises fewer elements than there are.
                    raise damaged
                return loaded
            # NumPy reads a member only as far as its header says, and so may never reach the checksum.
            if loaded.zip.testzip():
                raise damaged
            members = dict(loaded)
    except Exception as error:  # zipfile, each decompressor and the header's parser all have exceptions of their own.
        raise damaged from error
    if not members or not all(isinstance(member, np.ndarray) for member in members.values()):
        raise damaged
    return members
