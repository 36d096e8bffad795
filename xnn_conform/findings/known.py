"""The known-failure file: TOML that lists the bugs which leave the gate green."""

import hashlib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomlkit
from msgspec import Struct

from ..core.file_kinds import FileKind
from ..core.files import FileError, check_format, conform, parsing, read_bytes, read_text, write_text
from ..graph import load_case
from .forms import Form
from .identity import Identity
from .symptoms import Symptom
from .version1 import StoredCause, accepted_symptoms

FORMAT = "xnn-conform/known-failures"
VERSION = 2


class KnownFailure(NamedTuple):
    reason: str
    #: A case file that shows it.
    case: Path
    #: The case must still show one of these.
    symptoms: tuple[Symptom, ...]
    #: What it excuses. If None, that is worked out from the case in each run.
    identity: Identity | None = None


class _Entry(Struct, forbid_unknown_fields=True):
    reason: str
    #: Relative to the file's folder.
    case: str
    identity: Identity | None = None
    #: What version 1 had instead.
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
        entries = enumerate(conform(document, _File).failure, start=1)
        return tuple(_known_failure(number, given, path.parent) for number, given in entries)
    except RecursionError as error:
        raise FileError(path, "the TOML is nested too deeply") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise FileError(path, f"it is not a known-failure file, which is TOML in UTF-8: {error}") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error


def _known_failure(number: int, given: object, folder: Path) -> KnownFailure:
    try:
        entry = conform(given, _Entry)
        case = folder / entry.case
        if entry.identity and not entry.cause:
            entry.identity.check_names()
            return KnownFailure(entry.reason, case, (entry.identity,), entry.identity)
        if entry.cause and not entry.identity:
            loaded = load_case(case)
            symptoms = accepted_symptoms(loaded, f"{loaded.note} {entry.reason}", entry.cause.as_symptom(loaded, None))
            return KnownFailure(entry.reason, case, symptoms)
        raise ValueError("it needs an `identity`, or else the `cause` of version 1")
    except ValueError as error:
        raise ValueError(f"failure {number}: {error}") from error


def write_known(path: Path, forms: Iterable[Form]) -> int:
    """Adds an entry for each form that the file lacks, with its case in a folder beside it. Gives how many."""
    entries = load_known(path) if path.exists() else ()
    identities = [entry.identity for entry in entries if entry.identity]
    document = tomlkit.parse(read_text(path).replace("\r\n", "\n") if path.exists() else "")
    document.update(format=FORMAT, version=VERSION)
    if not entries:  # An empty list, as in `failure = []`, could only take its entries on one line.
        document.pop("failure", None)
    before = len(identities)
    for form in sorted(forms, key=_breadth):
        if not any(identity.matches(form.identity) for identity in identities):
            identities.append(form.identity)
            digest = hashlib.sha256(form.case_text.encode()).hexdigest()[:8]
            case = f"{path.stem}.cases/{'-'.join([*form.ops[:2], form.kind, digest])}.json"
            write_text(path.parent / case, form.case_text)
            _append(document.setdefault("failure", tomlkit.aot()), form, case)
    write_text(path, tomlkit.dumps(document))
    return len(identities) - before


def _append(failures: list[Any], form: Form, case: str) -> None:
    entry, identity = {"reason": form.known or form.summary, "case": case}, msgspec.to_builtins(form.identity)
    if isinstance(failures, tomlkit.items.AoT):
        failures.append(entry)
        for key, given in identity.items():
            failures[-1].append(tomlkit.key(["identity", key]), given)
    else:  # The user wrote a list of inline tables, to which tomlkit cannot add dotted keys.
        failures.append(entry | {"identity": identity})


def _breadth(form: Form) -> tuple[list[str], int, float]:
    """Sorts by operator, and then first the form that is likeliest to match others: a small case, a large error."""
    return form.ops, form.identity.elements or 0, -(form.identity.error or 0)
