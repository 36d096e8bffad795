"""`xnn-conform replay --bisect`: the exit codes that `git bisect run` understands."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..backends import Backend
from ..core.files import FileError, conform
from ..findings import Sighting
from ..findings.version1 import accepted_symptoms
from ..graph import load_case
from ..isolation.errors import WorkerError
from ..reporting.plain_text import one_line
from ..triage.starting import start_tester

GOOD, BAD, CANNOT_TELL = 0, 1, 125
_WORDS = {GOOD: "GOOD", BAD: "BAD", CANNOT_TELL: "SKIP"}
#: git gives up at any code above 127, where it would take our usual 2 for a bad commit.
GIVE_UP = 130


def bisect(file: str, backend: Backend) -> int:
    case = load_case(file)
    try:
        recorded = (conform(case.shows, Sighting),) if case.shows else accepted_symptoms(case, case.note)
    except ValueError as error:
        raise FileError(file, f"shows: {error}") from error
    with start_tester(backend, sets_threads=True) as tester:
        fault, is_same, doubt = tester.recheck(case, recorded)
    exit_code = BAD if is_same else CANNOT_TELL if fault or doubt else GOOD
    remark = f"{'' if is_same else 'It fails in another way. '}{fault.summary}" if fault else doubt
    click.echo(one_line(f"{_WORDS[exit_code]} {file} {remark}"))
    return exit_code


@contextmanager
def no_blame_for_trouble() -> Iterator[None]:
    """Turns errors into git's exit codes. A library that is missing or will not load says nothing about the fault."""
    try:
        yield
    except (click.ClickException, FileError, WorkerError, OSError, MemoryError) as error:
        click.echo(f"Error: {error}", err=True)
        raise click.exceptions.Exit(CANNOT_TELL) from error
    except KeyboardInterrupt as error:
        raise click.exceptions.Exit(GIVE_UP) from error
