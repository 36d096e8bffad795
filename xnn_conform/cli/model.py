"""`xnn-conform model`: testing a backend on a model, and telling rounding from a bug."""

import glob
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import click

from .. import reporting
from ..backends import Backend
from ..core.allocation import keep_freed_memory
from ..core.file_kinds import FileKind
from ..destinations import check_replaceable, check_writable, has_format
from ..diagnosis.callers import examination_of, note_ruined_outputs
from ..diagnosis.expected import differences_by_source
from ..diagnosis.invokes import Request, requests_of
from ..diagnosis.kinds import Kinds
from ..diagnosis.records import Diagnosis
from ..diagnosis.rounding import OtherShapeError
from ..diagnosis.summary import results_of, without_names
from ..findings import FaultClass
from ..graph import RUNTIME_FLAGS, Case, Subgraph, save_case
from ..importers import Source, read_signatures
from ..isolation.errors import WorkerError, why_stopped
from ..reporting.diagnosis import Examined, model_text
from ..reporting.entries import entries_of
from ..reporting.plain_text import count, printable
from ..results import Difference, Results, Run, describe_run, merge
from ..runtime import FaultKind
from ..triage.replays import forms_to_replay, replay, review_known
from ..triage.starting import start_tester
from ..triage.triage import Triage
from .backend_options import backend_options, lacking_isas
from .excuses import Excuses, excuse_options
from .options import (
    CannotRun,
    Name,
    all_option,
    command_line,
    dim_option,
    fail_on_option,
    limit_option,
    out_option,
    parse_dims,
)
from .progress import progress_bar

#: Without any of these, a TFLite file is tested in LiteRT.
_BACKEND_OPTIONS = ("backend", "library", "runner", "isa")


@dataclass
class _Signature:
    request: Request
    differences: list[Difference]


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--input",
    "input_files",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Read inputs from a .npy, .npz, .pb, .bin or .raw file, or a folder of ONNX test data. Others are random. "
    "Repeat it for the inputs of further invokes.",
)
@click.option(
    "--expected",
    "expected_files",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Ask whether rounding explains these outputs, which you got for those inputs. If not, the exit code is 1. "
    "Repeat it to judge the outputs of several runtimes.",
)
@dim_option
@click.option(
    "--signature",
    "signature_names",
    multiple=True,
    metavar="NAME",
    help="Test only this TFLite signature or ExecuTorch method. Repeatable.  [default: all]",
)
@click.option(
    "--flag",
    "flag_names",
    type=Name("flag", lambda: RUNTIME_FLAGS),
    multiple=True,
    help=f"Set a flag on every runtime: {', '.join(RUNTIME_FLAGS)}. Repeatable.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The seed of the random inputs.")
@click.option("--ignore-dropout", is_flag=True, help="Run NPUMultiHeadAttention for inference, without its dropout.")
@click.option(
    "--save-parts",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save each subgraph that the backend gets in this folder, as a case file.",
)
@excuse_options
@fail_on_option
@all_option
@out_option
@backend_options
@limit_option
@click.pass_context
def model(
    context: click.Context,
    file: Path,
    input_files: Sequence[str],
    expected_files: Sequence[str],
    dims: Sequence[str],
    signature_names: Sequence[str],
    flag_names: Sequence[str],
    seed: int,
    ignore_dropout: bool,
    save_parts: Path | None,
    known: Path | None,
    write_known: Path | None,
    baseline: Path | None,
    fail_on: tuple[FaultClass, ...],
    in_full: bool,
    out: Path,
    backends: list[Backend],
) -> None:
    """Finds the first node of a model that a backend gets wrong.

    FILE is an ONNX, TFLite or ExecuTorch model. Each node is judged alone, and then together with its neighbours.
    A TFLite file runs in the installed LiteRT, unless you choose a backend.
    """
    keep_freed_memory()
    flags, turns = frozenset(flag_names), parse_dims(dims)
    excuses = Excuses(out, baseline, known, write_known)
    if save_parts:
        check_writable(save_parts)
        for part in save_parts.glob(f"{glob.escape(file.stem)}*.part[0-9]*.json"):
            check_replaceable(part, _is_part)
    with _errors_naming(file):
        sources = read_signatures(file, signature_names, ignore_dropout=ignore_dropout)
        requests = requests_of(sources, input_files, turns, seed)
        signatures, other_shape = _compare(requests, expected_files, flags)
    if sources[0].kind is FileKind.tflite and not any(context.params[name] for name in _BACKEND_OPTIONS):
        backends = [replace(backends[0], name="litert")]
    excuses.check_backend(backends[0].name)

    tests = _ModelTests(file, signatures, flags, seed, save_parts, excuses, several_backends=len(backends) > 1)
    try:
        for backend in backends:
            tests.run_on(backend, command_line(context))
    except (KeyboardInterrupt, WorkerError) as error:
        if not tests.examined:
            raise
        tests.runs[-1].partial = why_stopped(error)
    if other_shape and not tests.found(FaultKind.wrong_shape):
        raise CannotRun(printable(f"{file}: {other_shape}"))
    results = merge([Results(runs=tests.runs), *tests.results])
    results.fail_on = fail_on
    for run in results.runs:
        run.lacking_isas = lacking_isas(backends)
    shared, comparison = without_names(results), None
    try:
        try:
            excuses.write_known(shared)
            comparison = excuses.compare(shared)
        finally:
            reporting.write_reports(shared, out, comparison)
    except Exception:
        for finding in shared.new_findings:
            click.echo(reporting.save_finding(finding, out) + "\n")
        raise
    if save_parts:
        click.echo(printable(f"Saved {count(tests.saved_parts, 'part')} in {save_parts}."))
    excuses.say_what_was_written()
    entries = [entry for entry in entries_of(shared, comparison) if not entry.is_known]
    click.echo(model_text(results, tests.examined, entries, comparison, out, in_full=in_full))
    context.exit((comparison or results).exit_code)


def _is_part(content: bytes) -> bool:
    """Says whether a file is a case without recorded outputs. A recording with a part's name must not be replaced."""
    return bool(has_format("case")(content)) and not re.search(rb'"outputs":\s*\{|"status":\s*"', content)


def _compare(
    requests: Sequence[Request], files: Sequence[str], flags: frozenset[str]
) -> tuple[list[_Signature], OtherShapeError | None]:
    """Judges the expected outputs. One of another shape is an error only if the backend does not give a wrong one."""
    if files and requests[0].inputs[1:]:
        raise ValueError("--expected needs the inputs of one invoke, but an input is given twice")
    sources, inputs, dims = zip(*((one.source, one.inputs[0], one.dims) for one in requests), strict=True)

    def compared(sources: Sequence[Source]) -> list[list[Difference]]:
        return differences_by_source(
            sources, inputs, dims, files, flags, requests[0].seed, partial(progress_bar, "runs")
        )

    try:
        found = compared(sources)
    except OtherShapeError as error:
        return [_Signature(request, []) for request in requests], error
    is_unexplained = any(not one.is_rounding for some in found for one in some)
    divided = [one.handed_to_xnnpack() for one in sources if is_unexplained]
    if any(one.keeps_nodes for one in divided):
        # LiteRT's own kernels need not be near golden, and they compute what the delegate does not take.
        found = list(map(_either, found, compared(divided)))
    return list(map(_Signature, requests, found)), None


def _either(first: list[Difference], second: list[Difference]) -> list[Difference]:
    """Takes a second comparison of an output where only that explains it."""
    explained = {(one.file, one.output): one for one in second if one.is_rounding}
    return [one if one.is_rounding else explained.get((one.file, one.output), one) for one in first]


@contextmanager
def _errors_naming(file: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise CannotRun(printable(f"{file}: {error}")) from error


@dataclass
class _ModelTests:
    """Tests every signature on one backend after another, and records each as it ends or is interrupted."""

    file: Path
    signatures: Sequence[_Signature]
    flags: frozenset[str]
    seed: int
    parts_folder: Path | None
    excuses: Excuses
    several_backends: bool
    runs: list[Run] = field(default_factory=list)
    results: list[Results] = field(default_factory=list)
    examined: list[Examined] = field(default_factory=list)
    saved_parts: int = 0

    def run_on(self, backend: Backend, command: str) -> None:
        started = time.monotonic()
        with start_tester(backend) as tester:
            self.runs.append(run := describe_run(backend.name, tester.worker.identity, command))
            run.seed, kinds = self.seed, Kinds(tester.worker, self.flags)
            triage, baseline = Triage(tester, self.excuses.known, private=True), self.excuses.baseline
            try:
                for number, one in enumerate(self.signatures, 1):
                    self._test_signature(number, one, triage, kinds, backend.threads or 1)
                self.results += (review_known(triage, entry) for entry in self.excuses.known)
                self.results += (replay(triage, old) for old in (forms_to_replay(baseline, run) if baseline else ()))
            finally:
                run.seconds = time.monotonic() - started

    def found(self, kind: FaultKind) -> bool:
        return any(culprit.fault.kind is kind for one in self.examined for culprit in one.diagnosis.culprits)

    def _test_signature(self, number: int, one: _Signature, triage: Triage, kinds: Kinds, threads: int) -> None:
        several_signatures = len(self.signatures) > 1
        signature = f"the signature {one.request.source.signature!r}" if several_signatures else ""
        name = " on ".join(filter(None, [signature, triage.tester.backend.isa if self.several_backends else ""]))
        where = name and f", {'in' if several_signatures else 'on'} {name}"
        with ExitStack() as after, progress_bar("nodes") as progress:
            with _errors_naming(self.file):
                examination = examination_of(
                    one.request, triage, kinds, Case(Subgraph(), [], self.flags, threads), progress
                )
            diagnosis = examination.diagnosis
            after.callback(self._record, name, where, diagnosis, one.differences)
            examination.run()
            if one.request.has_all_inputs:
                note_ruined_outputs(diagnosis)
        if self.parts_folder and len(self.runs) == 1:
            stem = f"{self.file.stem}-signature{number}" if several_signatures else self.file.stem
            self._save(examination.part_cases(), self.parts_folder, stem)

    def _record(self, name: str, where: str, diagnosis: Diagnosis, differences: list[Difference]) -> None:
        self.results.append(results := results_of(diagnosis, self.file.name, self.runs[-1]))
        results.models[0].differences = differences
        self.examined.append(Examined(name, where, diagnosis, results.models[0]))

    def _save(self, parts: Iterator[Case], folder: Path, stem: str) -> None:
        for number, case in enumerate(parts, 1):
            save_case(case, folder / f"{stem}.part{number}.json")
            self.saved_parts += 1
