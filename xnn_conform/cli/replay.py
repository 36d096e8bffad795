"""`xnn-conform replay` and `xnn-conform check`: judging case files."""

import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..backends import Backend
from ..core.files import FileError
from ..findings import Effect, FaultClass
from ..findings.classes import class_of_record
from ..graph import Case, load_case
from ..judge import Fault, Judgement, Verdict, judge
from ..reporting.terminal import judgement_text
from ..runtime import XNNPACK, recorded_outcome, with_outcome
from ..triage.starting import start_tester
from ..triage.tester import STAND_IN_DOUBT
from ..triage.triage import class_by_experiment
from .backend_options import against_option, for_each_backend
from .bisecting import bisect, no_blame_for_trouble
from .options import CannotRun, fail_on_option, limit_option
from .recordings import Recordings

_files_argument = click.argument("files", metavar="CASE...", nargs=-1, required=True)


#: Judges a file's case. Also gives a way to find the class of its fault, which may take experiments.
_Judge = Callable[[str, Case], tuple[Judgement, Callable[[Fault], FaultClass]]]


class _Replay(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        with no_blame_for_trouble() if ctx.params["bisecting"] else nullcontext():
            return super().invoke(ctx)


@click.command(cls=_Replay)
@_files_argument
@click.option(
    "--record",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Save a copy of each case in this folder, with the outputs and statuses that the backend gave.",
)
@click.option(
    "--bisect",
    "bisecting",
    is_flag=True,
    help="Give the exit codes for `git bisect run`: 0 if the case passes, 1 if it shows the fault that it was saved "
    "with, and 125 otherwise.",
)
@fail_on_option
@against_option
@for_each_backend
@limit_option
def replay(
    files: Sequence[str], record: Path | None, bisecting: bool, fail_on: Collection[FaultClass], backend: Backend
) -> None:
    """Runs case files on a backend and judges them."""
    if bisecting:
        if record or files[1:]:
            raise click.UsageError("--bisect takes one case, and no --record")
        sys.exit(bisect(files[0], backend))
    with start_tester(backend, sets_threads=True) as tester:
        click.echo(f"Testing {tester.subject.subject}.", err=True)
        recordings = record and Recordings(record, files, f"{backend.options()} on {tester.worker.identity.get('cpu')}")

        def run_and_judge(file: str, case: Case) -> tuple[Judgement, Callable[[Fault], FaultClass]]:
            _, outcome, judgement, _ = tester.examine(tester.expect(case))
            if recordings:
                recordings.save(with_outcome(case, outcome), file)
            if judgement.verdict is Verdict.PASS and (doubt := _why_unproven(case, backend)):
                judgement = replace(judgement, verdict=Verdict.INCONCLUSIVE, reason=doubt)
            return judgement, partial(class_by_experiment, tester, case)

        sys.exit(_judge_files(files, run_and_judge, fail_on))


def _why_unproven(case: Case, backend: Backend) -> str:
    """Says why a right result shows nothing about the fault that a case was saved with. Empty if it does."""
    shows = case.shows or {}
    if shows.get("effect") == Effect.slower and not backend.against:
        return "Only --against can show a slowdown."
    return STAND_IN_DOUBT if shows.get("private") else ""


@click.command()
@_files_argument
@fail_on_option
@limit_option
def check(files: Sequence[str], fail_on: Collection[FaultClass]) -> None:
    """Judges the outputs that are recorded in case files.

    Nothing is run, so the outputs may come from any device. They are held to the same standard as XNNPACK's.
    `xnn-conform replay --record` writes such files.
    """
    has_record = False

    def judge_record(_file: str, case: Case) -> tuple[Judgement, Callable[[Fault], FaultClass]]:
        nonlocal has_record
        has_record |= bool(case.status) or any(step.status or step.outputs is not None for step in case.steps)
        return judge(case, recorded_outcome(case), XNNPACK), partial(class_of_record, case)

    exit_code = _judge_files(files, judge_record, fail_on)
    if not exit_code and not has_record:
        raise CannotRun("nothing was judged: no file records outputs or a status, as `replay --record` writes them")
    sys.exit(exit_code)


def _judge_files(files: Sequence[str], judge_one: _Judge, fail_on: Collection[FaultClass]) -> int:
    """Prints one line a file and gives the exit code. A bad file does not stop the others, but it decides the code."""
    exit_code = 0
    for file in files:
        try:
            judgement, classify = judge_one(file, load_case(file))
        except (FileError, MemoryError) as error:
            CannotRun(str(error) if isinstance(error, FileError) else f"{file}: ran out of memory").show()
            exit_code = 2
            continue
        if judgement.past_limit and not judgement.fault:
            CannotRun(f"{file}: {judgement.reason}").show()
            exit_code = 2
            continue
        click.echo(judgement_text(file, judgement))
        if judgement.fault is None:
            continue
        if len(fail_on) == len(FaultClass) or (its_class := classify(judgement.fault)) in fail_on:
            exit_code = max(exit_code, 1)
        else:
            click.echo(f"    Its class is {its_class}, which --fail-on leaves out.")
    return exit_code
