"""The `xnn-conform` command. Each subcommand is imported only once its output folder has been claimed."""

import importlib
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from .. import __version__
from ..output_folder import DEFAULT_FOLDER, PREVIOUS_RESULTS, RESULTS, Claim, FolderError

#: Each command's module, and its name there.
_COMMANDS = {
    "bench": ("bench", "bench"),
    "check": ("replay", "check"),
    "header": ("header", "header"),
    "list": ("listing", "listing"),
    "model": ("model", "model"),
    "replay": ("replay", "replay"),
    "report": ("report", "report"),
    "run": ("run", "run"),
    "runner": ("runner", "runner"),
}
_WRITE_REPORTS = ("bench", "model", "report", "run")
#: Scripts put these after their defaults, which has always worked. None of them chooses what is tested.
_OVERRIDABLE = ("--examples", "--time", "--seed", "--jobs", "--out", "--limit-factor")
_HELP = ["-h", "--help"]
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name]
        with _stops_held_back():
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
            _refuse_repeats(click.Context(command, ctx, name), words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        for stop in _STOPS:
            # A shell starts its background jobs with SIGINT ignored, but one who ignores SIGHUP, as nohup, means it.
            if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:
                signal.signal(stop, signal.default_int_handler)
        try:
            super().invoke(ctx)
        except click.UsageError:
            _put_back(ctx.obj)
            raise
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise  # After `| head`, click ends quietly.
        except KeyboardInterrupt:
            _cannot_run(ctx, "interrupted")
        except MemoryError:
            _cannot_run(ctx, "ran out of memory")
        except Exception as error:
            if not _is_foreseen(error):
                raise
            _cannot_run(ctx, str(error))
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
    held = {path.resolve() for path in (folder, folder / RESULTS, folder / PREVIOUS_RESULTS)}
    return Claim(folder, keep_results=any(Path(path).resolve() in held for path in inputs if path))


def _refuse_repeats(context: click.Context, words: list[str]) -> None:
    """Click would keep the last value of an option that takes one, and drop the others in silence."""
    _, _, given = context.command.make_parser(context).parse_args(list(words))
    for option in dict.fromkeys(given):
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag) and given.count(option) > 1:
            if option.opts[0] not in _OVERRIDABLE:
                problem = f"{option.opts[0]} is given twice, but {context.info_name} takes only one"
                raise click.UsageError(problem, context)
            click.echo(f"Warning: {option.opts[0]} is given twice, and the last one counts.", err=True)


def _put_back(claim: Claim | None) -> None:
    if claim:
        claim.put_back()


@contextmanager
def _stops_held_back() -> Iterator[None]:
    """An extension module that is interrupted while it loads may raise anything."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _is_foreseen(error: Exception) -> bool:
    """Whether one line says all. An OSError is such as a full disk under standard output or the temporary folder."""
    from ..core import Refusal
    from ..core.files import FileError
    from ..isolation.errors import WorkerError

    return isinstance(error, FileError | FolderError | WorkerError | Refusal | OSError)


def _cannot_run(context: click.Context, problem: str) -> NoReturn:
    with suppress(OSError):  # The terminal may be gone.
        click.echo(f"Error: {problem}", err=True)
    context.exit(2)
