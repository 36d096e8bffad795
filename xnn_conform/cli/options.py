"""Options and error handling that the commands share."""

import os
import shlex
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import click

from ..core.limits import FACTOR_VARIABLE
from ..core.names import unknown_name
from ..findings import FaultClass, chosen_classes
from ..output_folder import DEFAULT_FOLDER

#: These change nothing about what is tested.
_NOT_REPEATED = ("out", "jobs", "write_known", "in_full")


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


out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="The folder for the reports.",
)
all_option = click.option("--all", "in_full", is_flag=True, help="Print everything, and not only what fits a screen.")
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


def command_line(context: click.Context) -> str:
    """The command line that repeats this run."""
    words = ["xnn-conform", context.command.name or ""]
    for option in context.command.params:
        name = option.name or ""
        given: Any = context.params.get(name)
        was_typed = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if isinstance(option, click.Argument):
            words += given if option.nargs == -1 else [str(given)]
        elif name in _NOT_REPEATED:
            continue
        elif given is True:
            words.append(option.opts[0])
        elif name == "seed" or (was_typed and given):
            for one in given if option.multiple else [given]:
                words += [option.opts[0], _as_typed(name, one)]
    return shlex.join(words)


def _as_typed(option: str, given: Any) -> str:
    if option == "shard":
        return "/".join(map(str, given))
    return f"{given:g}" if isinstance(given, float) else str(given)
