"""How many default runs of one operator catch a bug that is planted in its kernel."""

import click

from xnn_conform.scheduling.tasks import SourceName

from . import bugs, more_bugs, untuned_bugs
from .catching import bugs_in, is_caught


@click.command()
@click.option("--seeds", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--first-seed", type=int, default=0, show_default=True)
@click.option("--source", type=click.Choice(["stream", "hypothesis"]), default="stream", show_default=True)
@click.argument("names", nargs=-1)
def main(seeds: int, first_seed: int, source: SourceName, names: tuple[str, ...]) -> None:
    """Prints the seeds that miss each bug, or each of those in NAMES."""
    for title, listed in (("tuned", bugs_in(bugs) + bugs_in(more_bugs)), ("untuned", bugs_in(untuned_bugs))):
        chosen, caught = [bug for bug in listed if not names or bug.__name__ in names], 0
        if not chosen:
            continue
        for bug in chosen:
            missed = [seed for seed in range(first_seed, first_seed + seeds) if not is_caught(bug, seed, source)]
            caught += seeds - len(missed)
            click.echo(f"{bug.__name__}: {seeds - len(missed)} of {seeds}" + f", missed by {missed}" * bool(missed))
        click.echo(f"{title}: {caught} of {seeds * len(chosen)} runs\n")


if __name__ == "__main__":
    main()
