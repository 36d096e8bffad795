"""Counts the microkernels that a run executed:  python -m fuzz.microkernels RESULTS LIBRARY

LIBRARY is the x86 source build, with -fsanitize-coverage and its symbols, that the run tested. Needs `nm`.
A microkernel counts as selectable if XNNPACK puts it in one of its configs under a set that this processor can run.
"""

import re
import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import click

from xnn_conform.backends import Backend
from xnn_conform.isolation.runner.loading import each_isa, start

from .support.saved_coverage import load_coverage

_MICROKERNEL = re.compile(r"xnn_\w+_ukernel\w*")


def selected(backend: Backend) -> set[str]:
    """Has the library fill in every config, and looks in them for the addresses of microkernels."""
    listing = subprocess.run(["nm", "-S", str(backend.library)], capture_output=True, text=True, check=True).stdout
    symbols = [line.split() for line in listing.splitlines() if len(line.split()) == 4]
    client, _, module = start(backend)
    with closing(client):
        kernels = {module.base + int(at, 16): name for at, _, _, name in symbols if _MICROKERNEL.fullmatch(name)}
        for at, _, kind, name in symbols:
            if kind in "tT" and re.fullmatch(r"xnn_init_\w+_config", name):
                client.call(module.base + int(at, 16))
        configs = [
            client.read(module.base + int(at, 16), int(size, 16) // 8 * 8)
            for at, size, kind, name in symbols
            if kind in "bBdD" and "config" in name
        ]
    return {kernels[word] for word in memoryview(b"".join(configs)).cast("Q") if word in kernels}


@click.command()
@click.argument("results", type=click.Path(exists=True, path_type=Path))
@click.argument("library", type=click.Path(exists=True, dir_okay=False))
def main(results: Path, library: str) -> None:
    """Prints how many of the microkernels that LIBRARY can select were executed by the run that saved RESULTS."""
    coverage = load_coverage(results)
    never_reached = {function for file in coverage.by_file() for function in file.never_reached}
    executed = {function for functions in coverage.blocks.values() for function in functions} - never_reached
    selectable = set().union(*map(selected, each_isa(Backend("xnnpack", library, isa="all"))))
    if not selectable:
        raise click.UsageError(f"{library} selects no microkernel that has a symbol")
    missed = defaultdict(list)
    for name in sorted(selectable - executed):
        missed[name.partition("_ukernel")[0]].append(name)
    click.echo("Missed: " + ", ".join(f"{family} ({len(names)})" for family, names in missed.items()))
    count = len(selectable & executed)
    click.echo(f"Executed {count} of {len(selectable)} selectable microkernels: {count / len(selectable):.1%}.")


if __name__ == "__main__":
    main()
