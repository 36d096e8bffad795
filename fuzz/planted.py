"""How many default runs of one operator catch a bug that is planted in its kernel."""

import click

from tests.plugins import more_bugs, untuned_bugs
from tests.plugins import planted_backends as planted
from xnn_conform import check
from xnn_conform.core import CELL_DATATYPES
from xnn_conform.scheduling.tasks import SourceName, plan, runs, select_cells
from xnn_conform.strategies import Scope

from .trials import DEFAULT_EXAMPLES

Bug = type[planted.Clean]


def bugs_in(module: object) -> list[Bug]:
    return [bug for bug in planted.Clean.__subclasses__() if bug in vars(module).values()]


def is_caught(bug: Bug, seed: int, source: SourceName = "stream") -> bool:
    """Judges the cases of `run --op OP --seed SEED` in this process, up to the first that fails."""
    cells = select_cells([bug.op])
    scope = Scope(cells=frozenset(filter(runs, cells)))
    for task in plan(cells, scope, seed=seed, examples=DEFAULT_EXAMPLES, source=source):
        if not isinstance(task.target, str) and task.target[1] not in (bug.datatypes or CELL_DATATYPES):
            continue
        planted.SharedPacking.packed.clear()  # A run gives each task a new process.
        if any(check(task.case(index), bug).fault for index in range(task.examples)):
            return True
    return False


@click.command()
@click.option("--seeds", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--first-seed", type=int, default=0, show_default=True)
@click.option("--source", type=click.Choice(["stream", "hypothesis"]), default="stream", show_default=True)
@click.argument("names", nargs=-1)
def main(seeds: int, first_seed: int, source: SourceName, names: tuple[str, ...]) -> None:
    """Prints the seeds that miss each bug, or each of those in NAMES."""
    for title, listed in (("tuned", bugs_in(planted) + bugs_in(more_bugs)), ("untuned", bugs_in(untuned_bugs))):
        bugs, caught = [bug for bug in listed if not names or bug.__name__ in names], 0
        if not bugs:
            continue
        for bug in bugs:
            missed = [seed for seed in range(first_seed, first_seed + seeds) if not is_caught(bug, seed, source)]
            caught += seeds - len(missed)
            click.echo(f"{bug.__name__}: {seeds - len(missed)} of {seeds}" + f", missed by {missed}" * bool(missed))
        click.echo(f"{title}: {caught} of {seeds * len(bugs)} runs\n")


if __name__ == "__main__":
    main()
