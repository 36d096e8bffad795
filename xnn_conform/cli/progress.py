"""The progress bar and the remarks that a long command shows on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[float, int], None]]:
    """Gives a function to call with the share that is done, and how many units that is."""
    columns = BarColumn(), TaskProgressColumn(), TextColumn(f"{{task.fields[count]:,}} {unit}"), TimeElapsedColumn()
    # Refreshed by hand, since a thread must not be running when the workers are forked.
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    line = bar.add_task("", total=1.0, count=0)

    with bar:
        yield lambda share, count: bar.update(line, completed=share, count=count, refresh=True)


def remark(line: str) -> None:
    click.echo(" ".join(line.split()), err=True)
