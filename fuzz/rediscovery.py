"""Which known faults a run found by itself:  python -m fuzz.rediscovery RESULTS --library FILE"""

from pathlib import Path

import click

from xnn_conform.backends import Backend
from xnn_conform.cli.options import backend_options
from xnn_conform.graph import load_case
from xnn_conform.isolation.worker import Worker
from xnn_conform.results import Results, load_results, merge
from xnn_conform.triage.causes import Cause
from xnn_conform.triage.checking import Checker
from xnn_conform.triage.investigation import investigate

from .builds import REPOSITORY

_TARGET = 0.7


def known_causes(backend: Backend) -> dict[Cause, str]:
    """The distinct causes of the files that this backend fails, each with one of its files."""
    findings, names = [], {}
    with Worker(backend) as worker:
        checker = Checker(worker)
        for path in sorted((REPOSITORY / "tests/cases/faults").glob("*.json")):
            case = load_case(path)
            if fault := checker.check(case).fault:
                findings.append(investigate(checker, case, fault))
                names[findings[-1].cause] = path.stem
    return {finding.cause: names[finding.cause] for finding in merge([Results(findings=findings)]).findings}


@click.command()
@click.argument("results", type=click.Path(path_type=Path))
@backend_options
def main(results: Path, backend: Backend) -> None:
    """A cause counts as found if it covers one of the run's, or is covered by one. Fails below 70%."""
    found = [finding.cause for finding in load_results(results).findings]
    causes = known_causes(backend)
    missed = [cause for cause in causes if not any(cause.covers(one) or one.covers(cause) for one in found)]
    for cause in missed:
        click.echo(f"missed {causes[cause]}: {cause}")
    share = 1 - len(missed) / len(causes)
    click.echo(f"{len(causes) - len(missed)} of {len(causes)} causes, {share:.0%}")
    raise SystemExit(share < _TARGET)


if __name__ == "__main__":
    main()
