"""`xnn-conform replay` and `xnn-conform check`: judging case files."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from ..backends import Backend
from ..core.files import FileError
from ..graph import Case, load_case, save_case
from ..isolation.worker import Worker
from ..judge import Judgement, Verdict, judge
from ..reporting.terminal import judgement_text
from ..runtime import XNNPACK, recorded_outcome, with_outcome
from ..triage.checking import Checker
from .options import CannotRun, backend_options, limit_option

_files_argument = click.argument("files", metavar="CASE...", nargs=-1, required=True)


@click.command()
@_files_argument
@click.option(
    "--record",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each case here, under its own file name, with this backend's outputs and statuses.",
)
@backend_options
@limit_option
def replay(files: Sequence[str], record: Path | None, backend: Backend) -> None:
    """Runs case files on a backend and judges them."""
    names = Counter(Path(file).name for file in set(files))
    if record and (clashes := [name for name, count in names.items() if count > 1]):
        raise CannotRun(f"several cases are named {clashes[0]}, so --record would keep only one")

    with Worker(backend) as worker:

        def run_and_judge(file: str, case: Case) -> Judgement:
            outcome, judgement = Checker(worker).examine(case)
            if record:
                save_case(with_outcome(case, outcome), record / Path(file).name)
            return judgement

        sys.exit(_judge_files(files, run_and_judge))


@click.command()
@_files_argument
@limit_option
def check(files: Sequence[str]) -> None:
    """Judges the outputs recorded in case files, made on any device, by the rules for a foreign backend."""
    has_record = False

    def judge_record(_file: str, case: Case) -> Judgement:
        nonlocal has_record
        has_record |= bool(case.status) or any(step.status or step.outputs is not None for step in case.steps)
        return judge(case, recorded_outcome(case), XNNPACK)

    exit_code = _judge_files(files, judge_record)
    if not exit_code and not has_record:
        raise CannotRun("nothing was judged: no file records outputs or a status, as `replay --record` writes them")
    sys.exit(exit_code)


def _judge_files(files: Sequence[str], judge_one: Callable[[str, Case], Judgement]) -> int:
    """Prints one line a file and gives the exit code. A bad file does not stop the others, but it decides the code."""
    exit_code = 0
    for file in files:
        try:
            judgement = judge_one(file, load_case(file))
        except (FileError, MemoryError) as error:
            CannotRun(str(error) if isinstance(error, FileError) else f"{file}: ran out of memory").show()
            exit_code = 2
            continue
        if judgement.past_limit and not judgement.fault:
            CannotRun(f"{file}: {judgement.reason}").show()
            exit_code = 2
            continue
        click.echo(judgement_text(file, judgement))
        exit_code = max(exit_code, judgement.verdict is Verdict.FAIL)
    return int(exit_code)
