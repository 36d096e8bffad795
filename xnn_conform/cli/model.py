"""`xnn-conform model`: finding the first node of a model where a backend goes wrong."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..backends import Backend
from ..diagnosis.examination import diagnose
from ..importers import Model, read_model
from ..importers.arrays import read_arrays
from ..isolation.worker import Worker
from ..reporting import save_finding
from ..reporting.diagnosis import conclusion_text, diagnosis_text
from ..triage.checking import Checker
from ..triage.investigation import investigate
from .options import CannotRun, backend_options, limit_option, out_option
from .progress import progress_bar


def _parse_dims(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> dict[str, int]:
    dims = {}
    for entry in given:
        symbol, _, size = entry.rpartition("=")
        if not symbol or not size.isdecimal():
            raise click.BadParameter(f"{entry!r} is not NAME=SIZE")
        dims[symbol] = int(size)
    return dims


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--input",
    "input_files",
    multiple=True,
    metavar="[NAME=]FILE",
    help="A .npy file for one input, or a .npz file of arrays named as the inputs. The others are seeded.",
)
@click.option(
    "--dim",
    "dims",
    multiple=True,
    metavar="NAME=SIZE",
    callback=_parse_dims,
    help="The size of a symbolic dimension. Default: from the inputs; else 1 on a first axis and 32 on others.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For the inputs not given.")
@click.option("--ignore-dropout", is_flag=True, help="Run NPUMultiHeadAttention for inference, without its dropout.")
@out_option
@backend_options
@limit_option
def model(
    file: Path,
    input_files: Sequence[str],
    dims: dict[str, int],
    seed: int,
    ignore_dropout: bool,
    out: Path,
    backend: Backend,
) -> None:
    """Imports an ONNX or TFLite model, and finds the first node where a backend goes wrong."""
    try:
        source = read_model(file, ignore_dropout=ignore_dropout)
        given = read_arrays(input_files, [port.name for port in source.ports])
        imported = Model(source, dims, given, fix_sizes=True)
        inputs = imported.prepare(imported.random_inputs(seed))
    except ValueError as error:
        raise CannotRun(f"{file}: {error}") from error

    with Worker(backend) as worker:
        checker = Checker(worker)
        with progress_bar("nodes") as progress:
            diagnosis = diagnose(checker, imported.subgraph, inputs, progress)
        click.echo(diagnosis_text(imported, diagnosis) + "\n")
        click.echo(conclusion_text(imported, diagnosis))
        if culprit := diagnosis.culprit:
            finding = investigate(checker, culprit.case, culprit.fault)
            click.echo(save_finding(finding, out))
            click.get_current_context().exit(1)
