"""How many seeded bugs in the kernels and the planner a default run catches:  python -m fuzz.mutation"""

import filecmp
import gc
import mmap
import os
import pickle
import random
import resource
import signal
import statistics
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from xnn_conform.judge import judge
from xnn_conform.runtime import BUILT_IN

from ..support.builds import Build
from ..support.child_process import ChildDiedError, in_child, runnable_isas
from ..support.default_run import run_simd
from ..support.options import jobs_option
from .mutants import Mutant, mutants_of
from .survey import Survey, Trial, digest_of, take_survey

_TARGET = 0.95
#: That of the published figure, whose survivors `survivors.toml` lists.
_SEED = 7
_CASE_PROCESSOR_SECONDS, _CASE_CLOCK_SECONDS, _ADDRESS_SPACE = 10, 90, 2**33


class Fate(StrEnum):
    caught = "caught"
    #: Some output differs, but stays within the judge's bounds.
    tolerated = "tolerated"
    #: Every output is the same, bit for bit.
    silent = "silent"
    same_code = "same object code"
    #: It does not compile, or simd cannot be imported.
    stillborn = "stillborn"


class Result(NamedTuple):
    fate: Fate
    #: How many cases ran, and the place of the last among the examples of its task.
    cases: int = 0
    example: int = 0
    detail: str = ""


class Survivor(msgspec.Struct, forbid_unknown_fields=True):
    """An entry of `survivors.toml`."""

    file: str
    before: str
    after: str
    equivalent: bool
    reason: str


def load_survivors() -> dict[tuple[str, str, str], Survivor]:
    document = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))
    entries = msgspec.convert(document.get("survivor", []), list[Survivor])
    return {(entry.file, entry.before, entry.after): entry for entry in entries}


class MutantTester:
    """Tries mutants, one at a time, in a copy of the sources."""

    def __init__(self, build: Build, isa: str, survey: Survey, jobs: int) -> None:
        self.build, self.isa, self.survey = build, isa, survey
        self.units = build.units_of(isa)
        build.make(self.units, jobs)
        #: How many cases the child has begun, which outlives its crash.
        self.begun = memoryview(mmap.mmap(-1, 8)).cast("q")

    def mutants(self) -> list[Mutant]:
        """All that change a line for which this instruction set has code, whether or not any case executes it."""
        return [
            mutant
            for file in sorted({file for file, _ in self.survey.groups})
            for mutant in mutants_of(file, (self.build.sources / file).read_text(encoding="utf-8"))
            if (file, mutant.line) in self.survey.groups
        ]

    def test(self, mutant: Mutant) -> Result:
        line = mutant.file, mutant.line
        objects = {unit.output: unit.output for unit in self.units}
        with self._applied(mutant):
            for unit in self.units:
                if unit.output in self.survey.objects.get(line, ()):
                    objects[unit.output] += ".mutant.o"
                    if not self.build.compile(unit, objects[unit.output]):
                        return Result(Fate.stillborn)
            folder = self.build.folder
            filecmp.clear_cache()
            if line in self.survey.objects and all(
                filecmp.cmp(folder / old, folder / new, shallow=False) for old, new in objects.items()
            ):
                return Result(Fate.same_code)
            self.build.link(objects.values())
            return self.run(self.survey.trials_of(line))

    def run(self, trials: list[Trial]) -> Result:
        """Runs the library that was linked last, until the first fault."""
        self.begun[0] = 0
        try:
            fate, detail = in_child(partial(self._run_here, trials))
        except ChildDiedError as death:
            fate, detail = Fate.caught if self.begun[0] else Fate.stillborn, str(death)
        if fate is not Fate.caught:
            return Result(fate, self.begun[0])
        last = trials[self.begun[0] - 1]
        return Result(fate, self.begun[0], last.example, f"{last.task} example {last.example}: {detail}")

    def _run_here(self, trials: list[Trial]) -> tuple[Fate, str]:
        resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        sys.dont_write_bytecode = True  # Cached bytecode would outlive an edit of the same size in the same second.
        self.build.activate()
        fate = Fate.silent
        for trial in trials:
            self.begun[0] += 1
            signal.setitimer(signal.ITIMER_PROF, _CASE_PROCESSOR_SECONDS)
            signal.alarm(_CASE_CLOCK_SECONDS)
            outcome = run_simd(trial.case, self.isa)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if digest_of(outcome) != trial.digest:  # Judging is the costly part, and only a change can be a catch.
                fate = Fate.tolerated
                if fault := judge(trial.case, outcome, BUILT_IN).fault:
                    return Fate.caught, fault.kind
        return fate, ""

    @contextmanager
    def _applied(self, mutant: Mutant) -> Iterator[None]:
        path = self.build.sources / mutant.file
        original = path.rename(path.with_name(f"{path.name}.original"))
        try:
            path.write_text(mutant.applied_to(original.read_text(encoding="utf-8")), encoding="utf-8")
            yield
        finally:
            original.replace(path)


def summarize(results: dict[Mutant, Result]) -> float:
    """Prints the score and gives it. A survivor is a miss unless `survivors.toml` says why it is equivalent."""
    survivors, tally = load_survivors(), Counter[str]()
    for mutant, result in results.items():
        if result.fate in (Fate.silent, Fate.tolerated):
            entry = survivors.get((mutant.file, mutant.before, mutant.after))
            tally["equivalent" if entry and entry.equivalent else "missed"] += 1
            if not entry:
                click.echo(
                    f"Not listed, {result.fate}: {mutant.file}:{mutant.line}\n- {mutant.before}\n+ {mutant.after}"
                )
        else:
            tally[result.fate] += 1
    catches = [result for result in results.values() if result.fate is Fate.caught]
    score = len(catches) / max(len(catches) + tally["missed"], 1)
    click.echo(f"{', '.join(f'{count} {fate}' for fate, count in tally.most_common())}. Score: {score:.1%}.")
    if catches:
        cases, example = (statistics.median(column) for column in zip(*(one[1:3] for one in catches), strict=True))
        click.echo(f"The median catch took {cases:g} cases, and came at example {example:g} of its task.")
    return score


@click.command()
@click.option("--mutants", "count", type=click.IntRange(min=1), default=200, show_default=True, help="That compile.")
@click.option("--isa", help="[default: the fastest that runs here]")
@click.option(
    "--resume", is_flag=True, help="Keep the last run's cases, coverage and results; the sources must be the same."
)
@click.option("--seed", type=int, default=_SEED, show_default=True)
@jobs_option
def main(count: int, isa: str | None, resume: bool, seed: int, jobs: int) -> None:
    """The seed picks both the mutants and the cases. Fails below 95%."""
    build = Build("mutation", "-Og")
    isa = isa or runnable_isas()[-1]
    survey_file, results_file = (build.folder / f"{isa}.{seed}.{part}.pickle" for part in ("survey", "results"))
    if not (resume and survey_file.exists()):
        results_file.write_bytes(pickle.dumps({}))
        survey_file.write_bytes(pickle.dumps(take_survey(seed, isa, jobs)))
    tester = MutantTester(build, isa, pickle.loads(survey_file.read_bytes()), jobs)
    results: dict[Mutant, Result] = pickle.loads(results_file.read_bytes())
    gc.freeze()  # The children then neither scan nor copy the cases.
    if not results and (control := tester.run(tester.survey.trials)).fate is not Fate.silent:
        raise click.ClickException(f"the unmutated build does not repeat its outputs: {control.fate} {control.detail}")

    mutants = tester.mutants()
    # Each mutant has its own lot, so an edit elsewhere leaves the sample as it was.
    mutants.sort(key=lambda mutant: random.Random(f"{seed} {mutant.file} {mutant.before} {mutant.after}").random())
    click.echo(f"{isa}: {len(mutants)} possible mutants, {len(tester.survey.trials)} cases")
    for mutant in mutants:
        if sum(result.fate is not Fate.stillborn for result in results.values()) >= count:
            break
        if mutant not in results:
            result = results[mutant] = tester.test(mutant)
            results_file.write_bytes(pickle.dumps(results))
            click.echo(f"{result.fate:16} {mutant.file}:{mutant.line} {mutant.kind}  {result.detail}".rstrip())
    raise SystemExit(summarize(results) < _TARGET)


if __name__ == "__main__":
    main()
