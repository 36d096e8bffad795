"""The option `--baseline`, which `run` and `report` share."""

from pathlib import Path

import click

from .. import reporting
from ..core.files import FileError
from ..output_folder import PREVIOUS_RESULTS, RESULTS
from ..results import Results


def load_baseline(path: Path, out: Path) -> Results:
    if reporting.results_file(path).resolve() in ((out / RESULTS).resolve(), (out / PREVIOUS_RESULTS).resolve()):
        raise click.UsageError(f"the report would replace the baseline {path}; choose another folder with --out")
    return reporting.load_saved(path)


def compare(results: Results, baseline: Results, path: Path) -> reporting.Comparison:
    try:
        return reporting.Comparison(results, baseline, str(path))
    except ValueError as error:
        raise FileError(reporting.results_file(path), str(error)) from error
