"""What decides which cases a run has."""

import hashlib
from pathlib import Path

from msgspec import Struct

from ..core.files import read_bytes


class CasePlan(Struct, frozen=True, omit_defaults=True):
    """Equal for the shards of one run. Files are known by their SHA-256, as paths differ between machines."""

    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    examples: int | None = None
    seconds: float | None = None
    threads: int | None = None
    source: str | None = None
    models: tuple[str, ...] = ()
    #: Each named dimension of the models, with its sizes in turn.
    dims: tuple[tuple[str, tuple[int, ...]], ...] = ()
    #: Only whether there is one, since a corpus grows between the shards of a run.
    has_corpus: bool = False
    #: The shards divide among them the cases of the known failures, and those of the baseline's findings.
    known: str | None = None
    baseline: str | None = None
    aims: tuple[str, ...] = ()


def digest_of(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()
