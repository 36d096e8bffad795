"""The options that name earlier failures: `--known`, `--write-known` and `--baseline`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import reporting
from ..core.files import FileError
from ..destinations import check_replaceable, check_writable
from ..findings.known import load_known, write_known
from ..output_folder import PREVIOUS_RESULTS, RESULTS
from ..results import Results, load_results, results_file

_known_option = click.option(
    "--known",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Accept the failures that this file lists, so that they do not give the exit code 1.",
)
_write_known_option = click.option(
    "--write-known",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Add this run's findings to a file for --known. The file is made if it does not exist.",
)
baseline_option = click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="RESULTS",
    help="Compare with an earlier run, given as its folder or its results.json. A command that runs cases also replays "
    "its findings. Only a regression then gives the exit code 1.",
)


def excuse_options(command: Callable[..., Any]) -> Callable[..., Any]:
    return _known_option(_write_known_option(baseline_option(command)))


class Excuses:
    """Reads and checks the files of those options before a run starts. `out` is the folder of its reports."""

    def __init__(
        self, out: Path, baseline: Path | None, known: Path | None = None, to_write: Path | None = None
    ) -> None:
        self._baseline_path, self._to_write, self._added = baseline, to_write, 0
        self.known = load_known(known) if known else ()
        if to_write:
            check_replaceable(to_write, lambda _: True)  # Loading it tells, and says more.
            check_writable(to_write.with_name(f"{to_write.stem}.cases"))
            if to_write.exists():
                load_known(to_write)
        replaced = [(out / name).resolve() for name in (RESULTS, PREVIOUS_RESULTS)]
        if baseline and results_file(baseline).resolve() in replaced:
            raise click.UsageError(
                f"the report would replace the baseline {baseline}; choose another folder with --out"
            )
        self.baseline = load_results(baseline) if baseline else None

    def check_backend(self, name: str) -> None:
        if self._baseline_path and self.baseline and all(run.backend != name for run in self.baseline.runs):
            raise FileError(self._baseline_path, f"it has no run of the backend {name}")

    def write_known(self, results: Results) -> None:
        if self._to_write:
            self._added = write_known(self._to_write, results.forms)

    def say_what_was_written(self) -> None:
        if self._to_write and self._to_write.exists():
            click.echo(f"Added {self._added} known failures to {self._to_write}.")

    def compare(self, results: Results) -> reporting.Comparison | None:
        if not (self._baseline_path and self.baseline):
            return None
        try:
            return reporting.Comparison(results, self.baseline, str(self._baseline_path))
        except ValueError as error:
            raise FileError(results_file(self._baseline_path), str(error)) from error
