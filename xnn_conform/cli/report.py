"""`xnn-conform report`."""

from pathlib import Path

import click

from ..core.files import FileError
from .options import CannotRun, limit_option, out_option


@click.command()
@click.argument("paths", metavar="RESULTS...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="RESULTS",
    help="Say what changed since these results. Only a regression then gives the exit code 1.",
)
@out_option
@limit_option
def report(paths: tuple[Path, ...], baseline: Path | None, out: Path) -> None:
    """Merges, compares and renders saved results: results.json files, or the folders that hold them."""
    from .. import reporting

    destination = (out / "results.json").resolve()
    files, unread = [], []
    for path in paths:
        try:
            files.append((path, reporting.load_saved(path)))
        except FileError as error:
            if error.path.resolve() == destination:  # It may be newer than this version: do not write over it.
                raise
            CannotRun(str(error)).show()
            unread.append(f"{path} could not be read.")
    if not files:
        click.get_current_context().exit(2)
    results, comparison = reporting.gather(files), None
    results.missing += unread
    if baseline:
        baseline = reporting.results_file(baseline)
        if baseline.resolve() == destination:
            raise click.UsageError(
                f"the report would replace the baseline {baseline}; choose another folder with --out"
            )
        try:
            comparison = reporting.Comparison(results, reporting.load_saved(baseline))
        except ValueError as error:
            raise FileError(baseline, str(error)) from error
    reporting.publish(results, out, click.echo, comparison)
    exit_code = 2 if unread else (comparison or results).exit_code
    if exit_code == 2:
        raise CannotRun(" ".join(results.missing) or "the results are incomplete")
    click.get_current_context().exit(exit_code)
