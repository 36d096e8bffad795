"""Reading and writing the files that users keep: cases, results and known failures."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from .file_kinds import HEAD_BYTES, FileKind, wrong_kind
from .limits import FILE_BYTES
from .status import Refusal

T = TypeVar("T")


class FileError(Exception):
    """A file cannot be read or written. The message is one line, naming the file and the place."""

    def __init__(self, path: os.PathLike[str] | str, problem: str) -> None:
        super().__init__(path, problem)
        self.path = Path(path)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.path}: {self.problem}"


def read_bytes(path: Path) -> bytes:
    try:
        FILE_BYTES.check(size := path.stat().st_size, "the file")
        chunks: list[bytes] = []
        with path.open("rb") as file:
            while chunk := file.read(2**20 if chunks else size + 1):  # A pipe tells its size only by being read.
                chunks.append(chunk)
                FILE_BYTES.check(sum(map(len, chunks)), "what was read of the file")
        return b"".join(chunks)
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
    except Refusal as error:
        raise FileError(path, error.message) from error


def read_text(path: Path) -> str:
    """Reads a text file. Raises ValueError if it is not UTF-8."""
    return read_bytes(path).decode("utf-8-sig")


def read_head(path: Path) -> bytes | None:
    """Reads enough of a regular file to tell its kind. Anything else gives None, as reading a pipe would use it up."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD_BYTES)
    return None


def check_kind(path: Path, *wanted: FileKind) -> None:
    """Refuses a file that is plainly of another kind, before a tool that would be less clear about it gets it."""
    if (head := read_head(path)) is not None and (other := wrong_kind(head, wanted)):
        raise FileError(path, other)


@contextmanager
def parsing(path: Path, head: bytes, *wanted: FileKind) -> Iterator[None]:
    """If parsing fails on a file of another kind, the error names that kind in place of the parser's complaint."""
    try:
        yield
    except (FileError, ValueError) as error:
        if other := wrong_kind(head, wanted):
            raise FileError(path, other) from error
        raise


def read_json(path: Path, kind: FileKind, format_name: str, newest_version: int) -> dict[str, Any]:
    """Reads a JSON document, and checks that it has the format and a version that we know."""
    data = read_bytes(path)
    try:
        with parsing(path, data, kind):
            document = json.loads(data, object_pairs_hook=_without_repeats)
            check_format(document, format_name, newest_version)
    except RecursionError as error:
        raise FileError(path, "the JSON is nested too deeply") from error
    except UnicodeDecodeError as error:
        raise FileError(path, f"it is not {kind}, or not in UTF-8: byte {error.start} is no text") from error
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno}, column {error.colno}: {error.msg}"
        raise FileError(path, problem if error.pos else f"it is not {kind}, which is JSON: {problem}") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return dict(document)


def check_format(document: object, format_name: str, newest_version: int) -> None:
    if not isinstance(document, dict):
        raise ValueError(f"the top level must be an object, not {type(document).__name__}")
    if document.get("format") != format_name:
        raise ValueError(f"format: expected {format_name!r}, got {document.get('format')!r}")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"version: expected a positive integer, got {version!r}")
    if version > newest_version:
        raise ValueError(f"version: {version} is newer than this xnn-conform reads ({newest_version}); upgrade it")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, entry in pairs:
        if key in entries:
            raise ValueError(f"the key {key!r} appears twice in one object")
        entries[key] = entry
    return entries


def conform(document: object, schema: type[T]) -> T:
    """Checks parsed data against a msgspec schema. Raises ValueError."""
    try:
        return msgspec.convert(document, schema)
    except msgspec.ValidationError as error:
        raise ValueError(" ".join(str(error).replace("`$.", "`").splitlines())) from error


def json_text(document: object) -> str:
    """Encodes a struct as JSON. Bytes of a path or message that were not UTF-8 are spelt out, as `\\udcff`."""
    return msgspec.json.format(msgspec.json.encode(spelt_out(msgspec.to_builtins(document))), indent=1).decode() + "\n"


def spelt_out(entry: Any) -> Any:
    """Escapes each character that UTF-8 cannot hold, in a text or in lists and dicts of texts."""
    if isinstance(entry, dict):
        return {spelt_out(key): spelt_out(one) for key, one in entry.items()}
    if isinstance(entry, list | tuple):
        return list(map(spelt_out, entry))
    return entry.encode(errors="backslashreplace").decode() if isinstance(entry, str) else entry


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, data: bytes) -> None:
    """Writes the whole file or leaves what was there. A file that is replaced keeps its permissions."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    draft = target.with_name(f".{uuid.uuid4()}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if target.is_file():
                draft.touch(0o600)
                shutil.copymode(target, draft)
            elif target.exists():
                raise FileError(path, "cannot write: it is not a regular file")
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot write: {error.strerror}") from error
