"""`xnn-conform replay --bisect`: the exit codes that `git bisect run` understands."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..backends import Backend
from ..core.files import FileError, conform
from ..graph import load_case
from ..isolation.errors import WorkerError
from ..isolation.starting import start_worker
from ..judge import Fault
from ..reporting.plain_text import one_line
from ..triage import version1
from ..triage.checking import Checker
from ..triage.rechecking import Sighting, is_as_recorded, recheck

GOOD, BAD, CANNOT_TELL = 0, 1, 125
#: git gives up at any code above 127, where it would take our usual 2 for a bad commit.
GIVE_UP = 130


def bisect(file: str, backend: Backend) -> int:
    case = load_case(file)
    try:
        own = conform(case.shows, Sighting) if case.shows else None
    except ValueError as error:
        raise FileError(file, f"shows: {error}") from error

    def is_own(fault: Fault) -> bool:
        return is_as_recorded(fault, own, own.error) if own else version1.is_as_noted(fault, case.note)

    with start_worker(backend) as worker:
        fault, is_same, doubt = recheck(Checker(worker), case, own.effect if own else None, is_own)
    if fault and is_same:
        return _answer(BAD, f"BAD {file}  {fault.summary}")
    if fault or doubt:
        return _answer(CANNOT_TELL, f"SKIP {file}  {f'It fails in another way. {fault.summary}' if fault else doubt}")
    return _answer(GOOD, f"GOOD {file}")


def _answer(exit_code: int, line: str) -> int:
    click.echo(one_line(line))
    return exit_code


@contextmanager
def no_blame_for_trouble() -> Iterator[None]:
    """A library that is missing or will not load says nothing about the fault."""
    try:
        yield
    except (click.ClickException, FileError, WorkerError, OSError, MemoryError) as error:
        click.echo(f"Error: {error}", err=True)
        raise click.exceptions.Exit(CANNOT_TELL) from error
    except KeyboardInterrupt as error:
        raise click.exceptions.Exit(GIVE_UP) from error
