"""`xnn-conform model`: finding the first node of a model where a backend goes wrong."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from ..backends import Backend
from ..core import Array
from ..core.files import FileError, check_writable, read_bytes
from ..diagnosis.examination import diagnose
from ..importers import Model, read_model
from ..isolation.worker import Worker
from ..reporting import write_findings
from ..reporting.diagnosis import conclusion_text, diagnosis_text
from ..reporting.terminal import finding_text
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
        names = [port.name for port in source.ports]
        given = {name: array for entry in input_files for name, array in _read_inputs(entry, names).items()}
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
            check_writable(out)
            finding = investigate(checker, culprit.case, culprit.fault)
            write_findings([finding], out)
            click.echo(finding_text(finding, out))
            click.get_current_context().exit(1)


def _read_inputs(entry: str, names: Sequence[str]) -> dict[str, Array]:
    name, _, rest = entry.partition("=")
    name, path = ("", Path(entry)) if not rest or Path(entry).exists() else (name, Path(rest))
    try:
        loaded = np.load(io.BytesIO(read_bytes(path)), allow_pickle=False)
        if not isinstance(loaded, np.ndarray):
            if name:
                raise FileError(path, "a .npz file names its own arrays, so it takes no NAME=")
            return dict(loaded)
    except (EOFError, MemoryError, ValueError, zipfile.BadZipFile) as error:
        raise FileError(path, "it is not a .npy or .npz file of numbers, or it is truncated") from error
    if not name and len(names) != 1:
        raise FileError(path, f"say which input it is, as NAME={path}; the model has {', '.join(names)}")
    return {name or names[0]: loaded}
