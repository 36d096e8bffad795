"""The coverage that a run saved with its results."""

from pathlib import Path

import click

from xnn_conform.core.files import FileError
from xnn_conform.results import load_results
from xnn_conform.results.coverage import Coverage


def load_coverage(results: Path) -> Coverage:
    """Reads the coverage of the one library that the run tested, from a results file or its folder."""
    try:
        coverages = list(load_results(results).coverage.values())
    except FileError as error:
        raise click.UsageError(str(error)) from error
    if len(coverages) != 1:
        raise click.UsageError("the results must be those of one library that was built with -fsanitize-coverage")
    return coverages[0]
