"""The `xnn-conform` command."""

import signal
from typing import Any

import click

from ..core import Refusal
from ..core.files import FileError
from ..isolation.worker import WorkerError
from .bench import bench
from .listing import listing
from .model import model
from .options import CannotRun
from .replay import check, replay
from .report import report
from .run import run


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (FileError, WorkerError, Refusal) as error:
            raise CannotRun(str(error)) from error
        except BrokenPipeError:
            raise  # As after `| head`: click ends quietly.
        except OSError as error:  # Such as a full disk under standard output or the temporary folder.
            raise CannotRun(str(error)) from error
        except MemoryError as error:
            raise CannotRun("ran out of memory") from error
        except KeyboardInterrupt as error:
            raise CannotRun("interrupted") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="xnn-conform")
def main() -> None:
    """Tests an implementation of XNNPACK's subgraph API against a NumPy reference.

    Exit codes: 0 no finding, 1 findings, 2 could not run.
    """
    for stop in (signal.SIGINT, signal.SIGTERM):  # A shell starts its background jobs with SIGINT ignored.
        signal.signal(stop, signal.default_int_handler)


main.add_command(run)
main.add_command(replay)
main.add_command(check)
main.add_command(bench)
main.add_command(model)
main.add_command(report)
main.add_command(listing)
