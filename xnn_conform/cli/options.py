"""Options and error handling that the commands share."""

import functools
import os
import shlex
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import click

from ..backends import X86_ISAS, Backend, backend_names, choose_backend
from ..core.limits import FACTOR_VARIABLE
from ..core.names import unknown_name
from ..isolation.runner.loading import each_isa
from ..output_folder import DEFAULT_FOLDER
from ..reporting.wording import left_out
from ..runtime.lifecycle import MAX_THREADS
from ..triage.classes import FaultClass, chosen_classes


class CannotRun(click.ClickException):
    """Ends a command with one line and the exit code for "could not run"."""

    exit_code = 2


class Name(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """One of some known names. A mistyped one gets a suggestion."""

    def __init__(self, kind: str, known: Callable[[], Collection[str]]) -> None:
        self.name = kind
        self.known = known

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value not in self.known():
            self.fail(unknown_name(self.name, value, self.known()), param, ctx)
        return str(value)


BACKEND_NAME = Name("backend", backend_names)

library_option = click.option(
    "--library",
    metavar="FILE",
    help="The XNNPACK shared library to test. With --runner, this is a path on the runner's machine. "
    "Without it, the xnnpack backend uses the system's library, or the one in an installed executorch.",
)
launcher_option = click.option(
    "--launcher",
    metavar="COMMAND",
    help="Start the backend's process under this command, such as an emulator, valgrind or another loader.",
)
runner_option = click.option(
    "--runner",
    metavar="COMMAND",
    help="Run XNNPACK on another machine. This is the command that starts the runner there, such as "
    "'ssh board ./runner'. `xnn-conform runner` builds that program.",
)
isa_option = click.option(
    "--isa",
    help=f"Use the kernels of this instruction set. An x86 build of XNNPACK takes {', '.join(X86_ISAS)} or all. "
    "`xnn-conform list isas` shows those of simd.  [default: the newest that the processor has]",
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The folder for the reports.",
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(list(map(str, FaultClass))),
    multiple=True,
    callback=lambda _context, _option, names: chosen_classes(names),
    help="Exit with 1 only for findings of this class. A bug shows on ordinary values, an edge case needs extreme "
    "ones or a deprecated feature, and hardening needs an invalid call. Repeatable.  [default: all]",
)
limit_option = click.option(
    "--limit-factor",
    type=click.IntRange(min=1),
    metavar="N",
    expose_value=False,
    callback=lambda _context, _option, factor: factor and os.environ.update({FACTOR_VARIABLE: str(factor)}),
    help="Allow files, graphs and tensors that are N times as large as the usual limits.",
)
dim_option = click.option(
    "--dim",
    "dims",
    multiple=True,
    metavar="NAME=SIZE",
    help="Give a size to a dimension that the model only names. Repeat a name to test several sizes in turn. "
    "By default the size is that of the input, or else 1 on a first axis and 32 on the others.",
)


def parse_dims(given: Sequence[str]) -> dict[str, list[int]]:
    dims: dict[str, list[int]] = {}
    for entry in given:
        symbol, _, size = entry.rpartition("=")
        if not symbol or not size.isdecimal():
            raise click.BadParameter(f"{entry!r} is not NAME=SIZE", param_hint="--dim")
        dims.setdefault(symbol, []).append(int(size))
    return dims


def backend_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """As `backends_options`, for a command that takes one `backend`. It runs for each, and the worst exit counts."""

    @backends_options
    @functools.wraps(command)
    def for_each(backends: list[Backend], **others: Any) -> Any:
        if lacking := lacking_isas(backends):
            click.echo(left_out(lacking))
        if len(backends) == 1:
            return command(backend=backends[0], **others)
        if others.get("record"):
            raise click.UsageError("--record keeps one outcome of a case, so it needs one --isa")
        codes = [0]
        for backend in backends:
            click.echo(f"== {backend.isa}")
            try:
                command(backend=backend, **others)
            except click.exceptions.Exit as ending:
                codes.append(ending.exit_code)
            except SystemExit as ending:
                codes.append(int(ending.code or 0))
        raise click.exceptions.Exit(max(codes))

    return for_each


def backends_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that choose a backend, and passes them on as `backends`: one, or several for `--isa all`."""

    @click.option(
        "--backend",
        type=BACKEND_NAME,
        help="What to test: xnnpack, golden (the NumPy reference), simd (this project's fast runtime), or the name of "
        "a plug-in.  [default: simd, or xnnpack with --library or --runner]",
    )
    @library_option
    @launcher_option
    @runner_option
    @isa_option
    @click.option(
        "--threads",
        type=click.IntRange(1, MAX_THREADS),
        metavar="N",
        help="Run every case on this many threads, in place of the number that it asks for.",
    )
    @functools.wraps(command)
    def with_backend(
        backend: str | None,
        library: str | None,
        launcher: str | None,
        runner: str | None,
        isa: str | None,
        threads: int | None,
        **others: Any,
    ) -> Any:
        try:
            chosen = choose_backend(backend, library, launcher, isa, threads, runner)
        except ValueError as error:
            raise click.UsageError(f"--{error}") from error
        return command(backends=each_isa(chosen), **others)

    return with_backend


def lacking_isas(backends: Sequence[Backend]) -> list[str]:
    """What `--isa all` asked for, and the processor cannot run."""
    held = {backend.isa for backend in backends if backend.name == "xnnpack"}
    wants_all = held and click.get_current_context().params["isa"] == "all"
    return [isa for isa in X86_ISAS if isa not in held] if wants_all else []


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def command_line(context: click.Context) -> str:
    """The command line that repeats this run."""
    words = ["xnn-conform", context.command.name or ""]
    for option in context.command.params:
        given: Any = context.params.get(option.name or "")
        chosen = context.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE
        if isinstance(option, click.Argument):
            words += given if option.nargs == -1 else [str(given)]
        elif given is True:
            words.append(option.opts[0])
        elif option.name == "seed" or (chosen and given and option.name not in ("out", "jobs", "write_known")):
            for one in ["/".join(map(str, given))] if option.name == "shard" else given if option.multiple else [given]:
                words += [option.opts[0], f"{one:g}" if isinstance(one, float) else str(one)]
    return shlex.join(words)
