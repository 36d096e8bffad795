"""Which reverted fixes a run found:  python -m fuzz.reverted_fixes RESULTS --half HALF --library FILE --reverts DIR"""

import statistics
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import click

from xnn_conform.backends import Backend
from xnn_conform.findings.symptoms import Effect, Symptom, symptom_of
from xnn_conform.graph import Case, load_case
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.isolation.starting import start_worker
from xnn_conform.results import load_results
from xnn_conform.triage.tester import Tester

LIST = Path(__file__).with_suffix(".toml")
WITNESSES = Path(__file__).with_name("reverted")
HALVES = ("tuning", "held_out")

#: How a case fails, and in which step.
Failure = tuple[Symptom, int | None]

#: The unreverted library has bugs of its own, and some come and go. It gets this many chances to show one.
_TRIES = 5


def fixes_of(half: str) -> list[str]:
    return list(tomllib.loads(LIST.read_text())[half])


def fixes_shown(case: Case, unreverted: Tester, reverts: Mapping[str, Tester], tries: int = _TRIES) -> set[str]:
    """The fixes whose revert makes the case fail in a way that it otherwise does not."""
    expectation = unreverted.expect(case)

    def failure(tester: Tester) -> Failure | None:
        fault = tester.examine(expectation).judgement.fault
        return (symptom_of(fault), fault.step) if fault else None

    anyway = set()
    for _ in range(tries):
        if failed := failure(unreverted):
            if failed[0].effect in (Effect.memory, Effect.hang):
                return set()  # Stray accesses can end in any way, so another ending proves nothing.
            anyway.add(failed)
    return {fix for fix, tester in reverts.items() if failure(tester) not in {None, *anyway}}


def summary(fixes: Iterable[str], shown: Mapping[str, set[str]]) -> list[str]:
    """`shown` has the fixes that each finding counts for."""
    findings = {fix: [name for name in shown if fix in shown[name]] for fix in fixes}
    lines = [f"{fix} {len(names) or 'missed'} {' '.join(names)}".strip() for fix, names in findings.items()]
    shared = {name: found for name, found in shown.items() if len(found) > 1}
    lines += [f"{name} is shared by {' '.join(sorted(found))}" for name, found in shared.items()]
    counts = [len(names) for names in findings.values() if names]
    lines.append(f"Found {len(counts)} of {len(findings)} fixes, {len(counts) / len(findings):.0%}.")
    if counts:
        mean, median = statistics.mean(counts), statistics.median(counts)
        lines.append(f"Findings for each: mean {mean:.2f}, median {median:g}. Shared findings: {len(shared)}.")
    lines.append(f"Findings that count for no fix: {sum(not found for found in shown.values())} of {len(shown)}.")
    return lines


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--half", type=click.Choice(HALVES), required=True, help="The half that was reverted for the run.")
@click.option("--library", type=click.Path(exists=True, dir_okay=False), required=True, help="With nothing reverted.")
@click.option(
    "--reverts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="Holds HASH.so for each fix, with that one alone reverted.",
)
def main(results: Path, half: str, library: str, reverts: Path) -> None:
    """Replays the findings in the folder RESULTS on each library, and lists the findings of each fix."""
    findings = load_results(results / "results.json").findings
    with ExitStack() as workers:

        def tester(path: Path | str) -> Tester:
            return Tester(workers.enter_context(start_worker(Backend("xnnpack", library=str(path)))))

        unreverted = tester(library)
        singles = {fix: tester(reverts / f"{fix}.so") for fix in fixes_of(half)}
        for fix, single in singles.items():
            if not fixes_shown(load_case(WITNESSES / half / f"{fix}.json"), unreverted, {fix: single}, tries=1):
                raise click.ClickException(f"the witness of {fix} does not tell {fix}.so from {library}")
        shown = {
            finding.id: {
                fix for form in finding.forms for fix in fixes_shown(parse_case(form.case_text), unreverted, singles)
            }
            for finding in findings
        }
    click.echo("\n".join(summary(singles, shown)))


if __name__ == "__main__":
    main()
