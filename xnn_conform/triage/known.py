"""Known failures: a TOML file of causes that leave the gate green."""

import json
import os
import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

from ..core.files import FileError, check_format, conform, read_text, write_text
from .causes import Cause
from .findings import Finding

FORMAT = "xnn-conform/known-failures"
VERSION = 1


class KnownFailure(Struct, frozen=True, forbid_unknown_fields=True):
    reason: str
    #: A case file that shows it. In the file this is relative to the file's folder.
    case: str
    cause: Cause


class _File(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    failure: tuple[KnownFailure, ...] = ()


def load_known(path: os.PathLike[str] | str) -> tuple[KnownFailure, ...]:
    path = Path(path)
    try:
        document = tomllib.loads(read_text(path))
        check_format(document, FORMAT, VERSION)
        entries = conform(document, _File).failure
    except RecursionError as error:
        raise FileError(path, "the TOML is nested too deeply") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return tuple(msgspec.structs.replace(entry, case=str(path.parent / entry.case)) for entry in entries)


def reason_for(cause: Cause, known: tuple[KnownFailure, ...]) -> str | None:
    return next((entry.reason for entry in known if entry.cause.covers(cause)), None)


def write_known(path: Path, findings: list[Finding]) -> int:
    """Adds the findings that the file lacks, with their cases in a folder beside it. Gives how many.

    Entries are appended as text, so that the reasons and comments already there stay as they are.
    """
    known = load_known(path) if path.exists() else ()
    sections = [read_text(path) if path.exists() else f'format = "{FORMAT}"\nversion = {VERSION}\n']
    for finding in findings:
        if reason_for(finding.cause, known) is None:
            entry = KnownFailure(finding.summary, f"{path.stem}.cases/{finding.id}.json", finding.cause)
            write_text(path.parent / entry.case, finding.case_text)
            sections.append(_entry_text(entry))
    write_text(path, "\n".join(sections))
    return len(sections) - 1


def _entry_text(entry: KnownFailure) -> str:
    def assignments(fields: dict[str, object], prefix: str = "") -> str:
        # JSON's strings and lists of strings are TOML too, and keep each field to one line.
        return "".join(f"{prefix}{key} = {json.dumps(given, ensure_ascii=False)}\n" for key, given in fields.items())

    fields = msgspec.to_builtins(entry)
    cause = fields.pop("cause")
    return "[[failure]]\n" + assignments(fields) + assignments(cause, "cause.")
