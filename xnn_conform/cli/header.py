"""`xnn-conform header`."""

import sys
from pathlib import Path

import click
from tabulate import tabulate

from ..core.file_kinds import FileKind
from ..core.files import check_kind
from ..xnnpack.header import Gap, declarations, gaps
from ..xnnpack.unexercised import OPERATOR_API


def _table(listed: list[Gap]) -> str:
    return tabulate([[gap.kind, gap.name, gap.reason] for gap in listed], tablefmt="plain")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--all", "in_full", is_flag=True, help="Name each function of the operator API too.")
def header(files: tuple[Path, ...], in_full: bool) -> None:
    """Lists the parts of an xnnpack.h that xnn-conform does not test.

    Each such function, enum value and flag comes with the reason. The exit code is 1 if one is left out for no known
    reason, or if the header gives a constant another number than xnn-conform uses.
    """
    declared = []
    for path in files:
        check_kind(path, FileKind.header)
        if not (own := declarations(path.read_text(encoding="utf-8", errors="replace"))):
            raise click.UsageError(f"{path} declares no function, enum or flag of XNNPACK")
        declared += own
    missed = list(gaps(declared))
    operators = [] if in_full else [gap for gap in missed if gap.reason == OPERATOR_API]
    deliberate = [gap for gap in missed if gap.is_deliberate and gap not in operators]
    unexplained = [gap for gap in missed if not gap.is_deliberate]
    if deliberate:
        click.echo(f"Left out on purpose:\n{_table(deliberate)}\n")
    if operators:
        click.echo(f"{len(operators)} functions are {OPERATOR_API}. --all names them.\n")
    if unexplained:
        click.echo(f"Not exercised, for no known reason:\n{_table(unexplained)}\n")
    click.echo(
        f"Of {len(declared)} functions, enum values and flags: {len(declared) - len(missed)} exercised, "
        f"{len(missed) - len(unexplained)} left out on purpose, {len(unexplained)} unexplained."
    )
    sys.exit(bool(unexplained))
