"""The options that choose what is tested."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from ..backends import X86_ISAS, Backend, backend_names, choose_backend
from ..isolation.machine import usable_cores
from ..isolation.runner.loading import cores_of, each_isa
from ..reporting.wording import left_out
from ..runtime.lifecycle import MAX_THREADS
from .options import Name

BACKEND_NAME = Name("backend", backend_names)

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


#: It goes above `backend_options`, which takes its value.
against_option = click.option(
    "--against",
    metavar="FILE",
    help="Compare with this reference build, such as that of the main branch. Only a regression is then a finding.",
)


def backend_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that choose a backend, and passes them on as `backends`: one, or several for `--isa all`."""

    @click.option(
        "--backend",
        type=BACKEND_NAME,
        help="What to test: xnnpack, litert (the installed LiteRT with its XNNPACK delegate, through .tflite files), "
        "golden (the NumPy reference), simd (this project's fast runtime), or the name of a plug-in.  "
        "[default: xnnpack with --library or --runner, litert for `model` on a .tflite file, and otherwise simd]",
    )
    @click.option(
        "--library",
        metavar="FILE",
        help="The shared library or Python extension module to test. It must export XNNPACK, or name it in its symbol "
        "table. With --runner, this is a path on the runner's machine, where the default is libXNNPACK.so. Otherwise "
        "the default is the system's library, or the one in an installed ExecuTorch or LiteRT.",
    )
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
        against: str | None = None,
        **others: Any,
    ) -> Any:
        try:
            chosen = choose_backend(backend, library, launcher, isa, threads, runner, against)
        except ValueError as error:
            raise click.UsageError(f"--{error}") from error
        return command(backends=each_isa(chosen), **others)

    return with_backend


def for_each_backend(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the same options to a command that takes one `backend`, runs it for each, and keeps the worst exit code."""

    @backend_options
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


def default_jobs(backend: Backend) -> int:
    """A job needs a core here to generate and judge, and one where the backend runs."""
    return min(usable_cores(), cores_of(backend))


def lacking_isas(backends: Sequence[Backend]) -> list[str]:
    """Lists the instruction sets that `--isa all` asked for and that the processor cannot run."""
    held = {backend.isa for backend in backends if backend.name == "xnnpack"}
    wants_all = held and click.get_current_context().params["isa"] == "all"
    return [isa for isa in X86_ISAS if isa not in held] if wants_all else []
