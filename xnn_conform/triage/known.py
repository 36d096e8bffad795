"""The known-failure file: TOML that lists the bugs which leave the gate green."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..core.file_kinds import FileKind
from ..core.files import FileError, check_format, conform, parsing, read_bytes, read_text, write_text
from .findings import Finding, Variant
from .identity import Identity
from .version1 import StoredCause

FORMAT = "xnn-conform/known-failures"
VERSION = 2


class KnownFailure(Struct, frozen=True, forbid_unknown_fields=True):
    reason: str
    #: A case file that shows it. In the file this is relative to the file's folder.
    case: str
    identity: Identity | None = None
    #: What version 1 had instead. The identity then follows from the case.
    cause: StoredCause | None = None


class _File(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    #: Entries are checked one by one, so that an error can say which is wrong.
    failure: tuple[Any, ...] = ()


def load_known(path: os.PathLike[str] | str) -> tuple[KnownFailure, ...]:
    path = Path(path)
    data = read_bytes(path)
    try:
        with parsing(path, data, FileKind.known_failures):
            document = tomllib.loads(data.decode("utf-8-sig"))
            check_format(document, FORMAT, VERSION)
        entries = [_entry(number, given) for number, given in enumerate(conform(document, _File).failure, start=1)]
    except RecursionError as error:
        raise FileError(path, "the TOML is nested too deeply") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise FileError(path, f"it is not a known-failure file, which is TOML in UTF-8: {error}") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return tuple(msgspec.structs.replace(entry, case=str(path.parent / entry.case)) for entry in entries)


def _entry(number: int, given: object) -> KnownFailure:
    try:
        entry = conform(given, KnownFailure)
        pattern = entry.identity or entry.cause
        if pattern is None or (entry.identity and entry.cause):
            raise ValueError("it needs an `identity`, or else the `cause` of version 1")
        pattern.check_names()
    except ValueError as error:
        raise ValueError(f"failure {number}: {error}") from error
    return entry


def write_known(path: Path, findings: Iterable[Finding]) -> int:
    """Adds an entry for each bug that the file lacks, with its case in a folder beside it. Gives how many.

    Entries are appended as text, so that the reasons and comments already there stay as they are.
    """
    entries = load_known(path) if path.exists() else ()
    identities = [entry.identity for entry in entries if entry.identity]
    sections = [_upgraded(read_text(path)) if path.exists() else f'format = "{FORMAT}"\nversion = {VERSION}\n']
    for finding in findings:
        for variant in sorted(finding.variants, key=_breadth):
            if not any(identity.matches(variant.identity) for identity in identities):
                identities.append(variant.identity)
                digest = hashlib.sha256(variant.case_text.encode()).hexdigest()[:8]
                case = f"{path.stem}.cases/{'-'.join([*finding.ops[:2], variant.identity.kind, digest])}.json"
                write_text(path.parent / case, variant.case_text)
                sections.append(_entry_text(finding.known or variant.summary, case, variant.identity))
    write_text(path, "\n".join(sections))
    return len(sections) - 1


def _breadth(variant: Variant) -> tuple[int, float]:
    """Sorts first the variant that is most likely to match the others: the smallest case with the largest error."""
    return variant.identity.elements or 0, -(variant.identity.error or 0)


def _upgraded(text: str) -> str:
    return re.sub(r"""(?m)^(\s*["']?version["']?\s*=\s*)1\b""", rf"\g<1>{VERSION}", text, count=1)


def _entry_text(reason: str, case: str, identity: Identity) -> str:
    fields = {"reason": reason, "case": case}
    fields |= {f"identity.{key}": given for key, given in msgspec.to_builtins(identity).items()}
    # JSON's strings, numbers and lists are TOML too, and keep each field to one line.
    return "[[failure]]\n" + "".join(
        f"{key} = {json.dumps(given, ensure_ascii=False)}\n" for key, given in fields.items()
    )
