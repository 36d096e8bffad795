"""Line coverage in the LCOV format, and what reports say of it and of the code that a run was aimed at."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from ..output_folder import LCOV, LCOV_MARK
from ..results import Results
from .plain_text import count, percent


def lcov_text(results: Results) -> str:
    """Gives the file, which is empty without line tables. A line's count is 1 if it ran, however often."""
    records = []
    for library, coverage in results.coverage.items():
        root = _source_root(coverage.lines)
        for file in coverage.lines:
            lines = coverage.lines_of(file)
            records += [f"{LCOV_MARK}{library}", f"SF:{file.removeprefix(root)}"]
            records += (f"DA:{number},{has_run:d}" for number, has_run in lines.items())
            records += [f"LF:{len(lines)}", f"LH:{sum(lines.values())}", "end_of_record"]
    return "".join(f"{record}\n" for record in records)


def _source_root(files: Collection[str]) -> str:
    """Gives the folder of the build's sources that stands for the checkout which we are in, or else nothing.

    The library may have been built elsewhere, so it is the folder from which the most paths lead to files here.
    """
    here = Path.cwd()
    checkout = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    roots = ((file[: at + 1], file[at + 1 :]) for file in files for at, letter in enumerate(file) if letter == "/")
    votes = Counter(root for root, rest in roots if os.access(checkout / rest, os.F_OK))
    return max(votes, key=votes.__getitem__, default="")


def coverage_notices(results: Results) -> Iterator[str]:
    """Says how much of each name of `--aim` ran, and why there is no LCOV file."""
    for library, coverage in results.coverage.items():
        if coverage.no_lines:
            lack = f"{LCOV} lacks some runs of" if coverage.lines else f"There is no {LCOV} for"
            yield f"{lack} the library {library}, because {coverage.no_lines}."
        for name, aim in coverage.aims.items():
            if run := aim.lines_run:
                share = f"{run:,} of {count(aim.lines, 'line')} ran ({percent(run / aim.lines)})"
                yield f"Aimed at {name}: {share}" + (f", in {count(aim.cases, 'judged case')}." if aim.cases else ".")
            elif aim.lines:
                yield f"Aimed at {name}: it was NEVER REACHED, so this run says nothing about it."
        if absent := [name for name, aim in coverage.aims.items() if not aim.lines]:
            yield f"Aimed at, but NOT TESTED, since the library has no code with coverage for it: {', '.join(absent)}."
