"""Generated cases under a sanitizer:  python -m fuzz.fuzzers.sanitize address|thread"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import click

from xnn_conform.graph import Case, save_case
from xnn_conform.judge import Expectation, judge_against
from xnn_conform.runtime import BUILT_IN, execute

from ..support.builds import WORK_FOLDER
from ..support.default_run import DEFAULT_EXAMPLES, default_tasks
from ..support.options import jobs_option, seed_option
from .sanitizer_builds import fenced_runtime, restart_under


def _input_bytes(case: Case) -> int:
    return sum(array.nbytes for step in case.steps for array in step.inputs.values())


def _cases(sanitizer: str, seed: int, examples: int) -> Iterator[Case]:
    for task in default_tasks(seed, examples):
        if sanitizer == "address":
            yield from task.cases()
        else:  # Only a large case is divided among threads.
            yield replace(max(task.cases(), key=_input_bytes), threads=3)


@click.command()
@click.argument("sanitizer", type=click.Choice(["address", "thread"]))
@click.option("--isa", "isas", multiple=True, help="Repeatable.  [default: all that run here]")
@click.option("--examples", type=click.IntRange(min=1), default=DEFAULT_EXAMPLES, show_default=True, help="A cell.")
@seed_option
@jobs_option
def main(sanitizer: str, isas: tuple[str, ...], examples: int, seed: int, jobs: int) -> None:
    """Runs and judges each case on each instruction set. `address` includes UBSan; `thread` takes a cell's largest."""
    restart_under(sanitizer, isas, jobs)
    from xnn_conform.simd import SimdRuntime, available_isas

    create = fenced_runtime() if sanitizer == "address" else SimdRuntime
    isas, count = isas or tuple(available_isas()), 0
    for case in _cases(sanitizer, seed, examples):
        expectation = Expectation(case, BUILT_IN)
        for isa in isas:
            if fault := judge_against(expectation, execute(case, partial(create, isa=isa))).fault:
                save_case(case, path := WORK_FOLDER / f"{sanitizer}.json")
                raise click.ClickException(f"{path} on {isa}: {fault.summary}")
        count += 1
    click.echo(f"{sanitizer}: {count} cases on {', '.join(isas)} with no report")


if __name__ == "__main__":
    main()
