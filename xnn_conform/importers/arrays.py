"""Reading the files that hold a model's inputs and outputs: `.npy`, `.npz`, raw bytes, and ONNX's test data."""

import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core import Array
from ..core.file_kinds import FileKind, kind_of
from ..core.files import FileError, parsing, read_bytes
from .packages import require

#: The dtype of a raw file's bytes, whose type and shape only the model can tell.
RAW = np.dtype("V1")
#: The name of a file in a folder of ONNX's test data.
TEST_DATA = re.compile(r"(input|output)_(\d+)\.pb")
_RAW_SUFFIXES = (".bin", ".raw")


def read_arrays(entries: Sequence[str], names: Sequence[str]) -> dict[str, Array]:
    """Reads the arrays of entries of the form `[NAME=]FILE`. A lone array needs no name if `names` has only one.

    Arrays that are known only by their position keep a key such as `arr_1` or `input_1.pb`. The module `signatures`
    gives those their names, and raw bytes their type.
    """
    arrays: dict[str, Array] = {}
    for entry in entries:
        name, _, rest = entry.partition("=")
        name, path = ("", Path(entry)) if not rest or Path(entry).exists() else (name, Path(rest))
        loaded = _read_folder(path, names) if path.is_dir() else _read_file(path, names)
        if not isinstance(loaded, dict):
            if not name and len(names) != 1:
                raise FileError(path, f"say which array it is, as NAME={path}; the model has {', '.join(names)}")
            loaded = {name or names[0]: loaded}
        elif name and len(loaded) == 1:
            loaded = dict.fromkeys([name], *loaded.values())
        elif name:
            raise FileError(path, f"it holds {len(loaded)} arrays, so it takes no NAME=")
        if repeated := arrays.keys() & loaded.keys():
            raise FileError(path, f"{min(repeated)!r} is given twice")
        arrays |= loaded
    return arrays


def _read_file(path: Path, names: Sequence[str]) -> Array | dict[str, Array]:
    data, suffix = read_bytes(path), path.suffix.lower()
    if suffix in _RAW_SUFFIXES and kind_of(data) not in (FileKind.npy, FileKind.npz, FileKind.empty):
        return np.frombuffer(data, RAW)
    with parsing(path, data, FileKind.npy, FileKind.npz):
        if suffix != ".pb":
            loaded = _load(path, data)
            is_lone = isinstance(loaded, dict) and list(loaded) == ["arr_0"] and "arr_0" not in names
            return loaded["arr_0"] if is_lone else loaded
        require(path, "onnx", "onnxruntime")
        from .onnx import parse_tensor

        name, array = parse_tensor(path, data)
    return {name: array} if name in names else array


def _read_folder(folder: Path, names: Sequence[str]) -> dict[str, Array]:
    """Reads a folder of ONNX's test data. A tensor that has none of the names gets that of its file."""
    arrays: dict[str, Array] = {}
    for path in sorted(folder.glob("*.pb")):
        if TEST_DATA.fullmatch(path.name):
            loaded = _read_file(path, names)
            arrays |= loaded if isinstance(loaded, dict) else {path.name: loaded}
    if not arrays:
        raise FileError(folder, "it is a folder without ONNX's test data, such as input_0.pb or output_0.pb")
    return arrays


def _load(path: Path, data: bytes) -> Array | dict[str, Array]:
    content = io.BytesIO(data)
    damaged = FileError(
        path, "it is not a .npy or .npz file of numbers, or it is damaged; a file of raw bytes must end in .bin or .raw"
    )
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
