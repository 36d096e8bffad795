"""Which lines of `kernels/` the generated cases of a default run execute:  python -m fuzz.line_coverage"""

from collections import Counter
from functools import partial
from itertools import groupby

import click

from xnn_conform.graph import Case

from .support.builds import COVERAGE_FLAGS, Build, Line, without_replaced
from .support.child_process import in_child, runnable_isas
from .support.default_run import default_tasks, run_simd
from .support.options import jobs_option, seed_option

_TARGET = 0.95


def _run_all(build: Build, cases: list[Case], isa: str) -> None:
    build.activate()
    for case in cases:
        run_simd(case, isa)


def measure(build: Build, cases: list[Case], isa: str, jobs: int) -> Counter[Line]:
    units = build.units_of(isa)
    build.make(units, jobs)
    build.reset_line_counts()
    in_child(partial(_run_all, build, cases, isa))
    total: Counter[Line] = Counter()
    for counts in without_replaced(isa, build.take_line_counts(units)).values():
        total.update(counts)
    return total


@click.command()
@click.option("--isa", "isas", multiple=True, help="Repeatable.  [default: all that run here]")
@seed_option
@jobs_option
def main(isas: tuple[str, ...], seed: int, jobs: int) -> None:
    """Lists the lines that no case executed. Fails if an instruction set is below 95%."""
    build = Build("coverage", COVERAGE_FLAGS)
    cases = [case for task in default_tasks(seed) for case in task.cases()]
    shares = []
    for isa in isas or runnable_isas():
        counts = measure(build, cases, isa, jobs)
        missed = sorted(line for line, count in counts.items() if not count)
        shares.append(1 - len(missed) / len(counts))
        click.echo(f"{isa}: {len(counts) - len(missed)} of {len(counts)} lines, {shares[-1]:.1%}, {len(cases)} cases")
        for file, lines in groupby(missed, key=lambda line: line[0]):
            click.echo(f"  {file}: {' '.join(str(number) for _, number in lines)}")
    raise SystemExit(min(shares) < _TARGET)


if __name__ == "__main__":
    main()
