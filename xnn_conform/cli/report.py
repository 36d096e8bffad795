"""`xnn-conform report`."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import reporting
from ..core.files import FileError
from ..findings import FaultClass
from ..output_folder import PREVIOUS_RESULTS, RESULTS
from ..reporting.entries import entries_of
from ..reporting.facets import FACETS, GRAVITY, MOST_CASES, Selection
from ..reporting.wording import subjects
from ..results import load_results, results_file
from .excuses import Excuses, baseline_option
from .options import CannotRun, all_option, fail_on_option, limit_option, out_option


def _facet_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for facet in reversed(FACETS):
        choices = f": {', '.join(facet.choices)}" if 0 < len(facet.choices) <= 3 else ""
        explanation = f"List only the findings with this {facet.noun}{choices}. Repeatable."
        command = click.option(f"--{facet.name}", multiple=True, metavar=facet.noun.upper(), help=explanation)(command)
    return command


@click.command()
@click.argument("paths", metavar="RESULTS...", nargs=-1, required=True, type=click.Path(path_type=Path))
@all_option
@baseline_option
@_facet_options
@click.option("--search", default="", metavar="WORDS", help="List only the findings that mention all of these words.")
@click.option(
    "--sort",
    type=click.Choice([GRAVITY, MOST_CASES, *(facet.name for facet in FACETS)]),
    help="The order of the findings.  [default: those that are not listed, then those that a model can reach]",
)
@fail_on_option
@out_option
@limit_option
def report(
    paths: tuple[Path, ...],
    in_full: bool,
    baseline: Path | None,
    search: str,
    sort: str | None,
    fail_on: tuple[FaultClass, ...],
    out: Path,
    **wanted: tuple[str, ...],
) -> None:
    """Merges and compares saved results, and writes their reports.

    RESULTS are results.json files, or the folders that hold them.

    It prints what fits a screen, unless you give --all, a filter or --sort. Filters choose which findings are printed.
    The files and the exit code always cover all of them.
    """
    destination = (out / RESULTS).resolve()
    files, unread = [], []
    for path in paths:
        try:
            files.append((path, load_results(path)))
        except FileError as error:
            if error.path.resolve() == destination:  # It may be newer than this version: do not write over it.
                raise
            CannotRun(str(error)).show()
            unread.append(f"{path} could not be read.")
    if not files:
        click.get_current_context().exit(2)
    results = reporting.gather(files)
    results.missing += unread
    results.fail_on = fail_on
    selection = Selection(wanted, search, sort)
    try:
        selection.check_names(entries_of(results), subjects(results))
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    comparison = Excuses(out, baseline).compare(results)
    read = {results_file(path).resolve() for path in paths}
    if files[1:] and destination in read and (out / PREVIOUS_RESULTS).resolve() not in read:
        shutil.copy(destination, out / PREVIOUS_RESULTS)  # The merged results take the place of this input.
    reporting.publish(results, out, click.echo, comparison, selection if in_full or sort or selection.narrows else None)
    exit_code = 2 if unread else (comparison or results).exit_code
    if exit_code == 2:
        raise CannotRun(" ".join(results.missing) or "the results are incomplete")
    click.get_current_context().exit(exit_code)
