"""The `xnn-conform` command. Each subcommand is imported only once its output folder has been claimed."""

import importlib
import os
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import click

from .. import __version__
from ..destinations import DestinationError
from ..output_folder import DEFAULT_FOLDER, Claim
from ..stops import interrupt_on_stops, stops_put_off
from .streams import output_failure, shield_streams

#: The first sentence of each command's help. It is repeated here so that listing the commands imports none of them.
_COMMANDS = {
    "bench": "Times backends side by side, after judging their results.",
    "check": "Judges the outputs that are recorded in case files.",
    "header": "Lists the parts of an xnnpack.h that xnn-conform does not test.",
    "list": "Lists the operators, the backends and the instruction sets.",
    "model": "Finds the first node of a model that a backend gets wrong.",
    "replay": "Runs case files on a backend and judges them.",
    "report": "Merges and compares saved results, and writes their reports.",
    "run": "Tests a backend on generated cases, and writes reports.",
    "runner": "Builds the program that runs XNNPACK on another machine.",
}
#: A command is a function of its own name in a module of that name. These have another module and function.
_ELSEWHERE = {"check": ("replay", "check"), "list": ("listing", "listing")}
_WRITE_REPORTS = ("bench", "model", "report", "run")
_HELP = ["-h", "--help"]


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:
        """Runs the command, and ends with 2 after any failure of our own, since 1 means a finding."""
        shield_streams()
        interrupt_on_stops()
        # `git bisect` would take 2 for a bad commit. It skips a commit at 125.
        trouble = 125 if "--bisect" in (sys.argv if args is None else args) else 2
        try:
            return super().main(args, *others, **settings)
        except SystemExit:
            if not (failure := output_failure()):
                raise
            _cannot_run(f"cannot write to standard output: {failure.strerror}", trouble)
        except MemoryError:
            _cannot_run("ran out of memory", trouble)
        except Exception as error:
            if _is_foreseen(error):
                _cannot_run(str(error), trouble)
            traceback.print_exc()
            _cannot_run("xnn-conform itself failed, as shown above. This says nothing about the backend.", trouble)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _ELSEWHERE.get(cmd_name, (cmd_name, cmd_name))
        with stops_put_off():  # An extension module that is interrupted while it loads may raise anything.
            command: click.Command = getattr(importlib.import_module(f".{module}", __name__), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "run":  # Each job has one core, and idle BLAS threads spin. NumPy reads this as it is imported.
            os.environ["OPENBLAS_NUM_THREADS"] = "1"
        if not ctx.resilient_parsing:  # As in shell completion.
            ctx.obj = _claim_folder(args[0], args[1:])
        if ctx.obj:
            ctx.call_on_close(ctx.obj.release)
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _warn_of_repeats(click.Context(command, ctx, name), words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        ctx.meta["started"] = time.monotonic()  # The command's imports count towards `--time`.
        try:
            super().invoke(ctx)
        except click.UsageError:
            _put_back(ctx.obj)
            raise
        except KeyboardInterrupt:  # Click would exit with 1 for this and the next.
            _cannot_run("interrupted")
        except (EOFError, BrokenPipeError) as error:
            raise RuntimeError("a pipe or file ended early") from error
        _put_back(ctx.obj)


@click.group(cls=_Commands, context_settings={"help_option_names": _HELP, "max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Tests an implementation of XNNPACK's subgraph API against a NumPy reference.

    What is tested is called the backend. A case is one test: a subgraph and its inputs. A finding is a fault of the
    backend, with the smallest case that shows it. To test your own build of XNNPACK, start with this command:

    \b
        xnn-conform run --library build/libXNNPACK.so

    The exit code is 0 if there is no new finding, 1 if there is one, and 2 if the command could not finish.
    """


def _claim_folder(command: str, words: list[str]) -> Claim | None:
    """Reads just enough of the command line to know the folder, and whether the command reads the results in it."""
    options = [click.Option(["--out"], default=DEFAULT_FOLDER), click.Option(["--baseline"], default="")]
    parser = click.Command(command, params=[*options, click.Option(_HELP, is_flag=True)], add_help_option=False)
    given = parser.make_context(command, words, ignore_unknown_options=True, resilient_parsing=True)
    folder = Path(given.params["out"] or DEFAULT_FOLDER)
    if given.params["help"] or command not in _WRITE_REPORTS:
        return None
    inputs = [given.params["baseline"], *(given.args if command == "report" else [])]
    return Claim(folder, map(Path, filter(None, inputs)))


def _warn_of_repeats(context: click.Context, words: list[str]) -> None:
    """Warns of each option that takes one value and is given twice, since Click keeps the last in silence."""
    _, _, given = context.command.make_parser(context).parse_args(list(words))
    for option in dict.fromkeys(given):
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and given.count(option) > 1:
            click.echo(f"Warning: {option.opts[0]} is given twice, and the last one counts.", err=True)


def _put_back(claim: Claim | None) -> None:
    if claim:
        claim.put_back()


def _is_foreseen(error: Exception) -> bool:
    """Whether the error's message explains it without a traceback. That includes an OSError, such as a full disk."""
    from ..core import Refusal
    from ..core.files import FileError
    from ..isolation.errors import WorkerError

    return isinstance(error, FileError | DestinationError | WorkerError | Refusal | OSError)


def _cannot_run(problem: str, exit_code: int = 2) -> NoReturn:
    click.echo(f"Error: {problem}", err=True)
    sys.exit(exit_code)
