"""What a long command shows on standard error: its progress, and its remarks."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import click

from ..reporting.plain_text import one_line
from ..reporting.screen import height

#: Where there is no terminal, as in a CI log, progress is a line at most so often.
SECONDS_BETWEEN_LINES = 20
#: The lines of remarks that are shown. With a command's summary, they fit a screen.
_MOST_REMARK_LINES = 6


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[float, int], None]]:
    """Gives a function to call with the share that is done, and how many units that is."""
    if not sys.stderr.isatty():
        yield partial(_log_progress, unit)
        return
    from rich.console import Console  # It is slow to import.
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn(f"{{task.fields[count]:,}} {unit}"), TimeElapsedColumn()
    # Refreshed by hand, since a thread must not be running when the workers are forked.
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    line = bar.add_task("", total=1.0, count=0)

    with bar:
        yield lambda share, count: bar.update(line, completed=share, count=count, refresh=True)


def _log_progress(unit: str, share: float, count: int) -> None:
    """Prints a line if one is due. The clock is the command's, so that many short stages are not silent either."""
    clock, now = click.get_current_context().meta, time.monotonic()
    started = clock.setdefault("started", now)
    if now - clock.get("last progress", started) >= SECONDS_BETWEEN_LINES:
        clock["last progress"] = now
        minutes, seconds = divmod(int(now - started), 60)
        click.echo(f"[{minutes}:{seconds:02}] {min(share, 1):.0%} done, {count:,} {unit}", err=True)


@contextmanager
def remarks(*, in_full: bool = False, advice: str = "") -> Iterator[Callable[[str], None]]:
    """Gives a function that prints the first few remarks. The others are counted at the end, with the advice."""
    room, left_out = _MOST_REMARK_LINES, 0

    def remark(line: str) -> None:
        nonlocal room, left_out
        text = one_line(line)
        if in_full or height(text) <= room:
            room -= height(text)
            click.echo(text, err=True)
        else:
            left_out += 1

    try:
        yield remark
    finally:
        if left_out:
            click.echo(f"... and {left_out:,} more. {advice}".rstrip(), err=True)
