"""What the unmutated simd runtime does with a default run: its outputs, and which cases execute which lines."""

import ast
import hashlib
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

from xnn_conform.graph import Case
from xnn_conform.runtime import Outcome

from ..support.builds import COVERAGE_FLAGS, Build, Line, without_replaced
from ..support.child_process import in_child
from ..support.default_run import default_tasks, run_simd

PLANNER = "xnn_conform/simd"


class Trial(NamedTuple):
    #: Its place among the examples of its task, from 1.
    example: int
    task: str
    #: Coverage is known for each group of cases: an operator, or one task of a suite.
    group: str
    case: Case
    #: Of the unmutated runtime's outcome.
    digest: bytes


@dataclass
class Survey:
    #: The first example of every task, then the second, and so on.
    trials: list[Trial] = field(default_factory=list)
    #: The groups that execute each line for which code is made.
    groups: defaultdict[Line, set[str]] = field(default_factory=lambda: defaultdict(set))
    #: The object files that have code for each line of C.
    objects: defaultdict[Line, set[str]] = field(default_factory=lambda: defaultdict(set))

    def trials_of(self, line: Line) -> list[Trial]:
        """The cases that may execute a line. gcov misses a few lines, so one without any gets those of its file."""
        groups = self.groups[line] or {
            one for (file, _), some in self.groups.items() if file == line[0] for one in some
        }
        return [trial for trial in self.trials if trial.group in groups]


def digest_of(outcome: Outcome) -> bytes:
    digest = hashlib.sha256(repr((outcome.status, outcome.incident)).encode())
    for step in outcome.steps:
        digest.update(repr(step.status).encode())
        for name, array in (step.outputs or {}).items():
            digest.update(repr((name, array.shape)).encode() + array.tobytes())
    return digest.digest()


def take_survey(seed: int, isa: str, jobs: int) -> Survey:
    build = Build("coverage", COVERAGE_FLAGS)
    units = build.units_of(isa)
    build.make(units, jobs)
    build.reset_line_counts()
    members: defaultdict[str, list[tuple[int, str, Case]]] = defaultdict(list)
    for task in default_tasks(seed):
        group = f"{task.target} {task.batch}" if isinstance(task.target, str) else task.target[0]
        members[group] += [(example, task.label, case) for example, case in enumerate(task.cases(), start=1)]

    survey, totals = Survey(), {unit: Counter[Line]() for unit in units}
    for group, entries in members.items():
        digests, lines = in_child(partial(_trace, build, [case for *_, case in entries], isa))
        for unit, counts in build.take_line_counts(units).items():
            totals[unit].update(counts)
            lines.update(+counts)
        for line in lines:
            survey.groups[line].add(group)
        survey.trials += [
            Trial(example, task, group, case, digest)
            for (example, task, case), digest in zip(entries, digests, strict=True)
        ]
    for unit, counts in without_replaced(isa, totals).items():
        for line in counts:
            survey.objects[line].add(unit.output)
            survey.groups.setdefault(line, set())
    survey.trials.sort(key=lambda trial: trial.example)
    _spread_over_statements(survey, build)
    return survey


def _trace(build: Build, cases: list[Case], isa: str) -> tuple[list[bytes], set[Line]]:
    """Each case's digest, and the lines of the planner that ran."""
    folder, lines = str(build.sources / PLANNER), set[Line]()

    def note(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "call" and not frame.f_code.co_filename.startswith(folder):
            return None
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return note

    sys.settrace(note)
    build.activate()
    outcomes = [run_simd(case, isa) for case in cases]
    sys.settrace(None)
    if incident := next((outcome.incident for outcome in outcomes if outcome.incident), None):
        raise RuntimeError(f"the unmutated runtime {incident.detail}")
    return list(map(digest_of, outcomes)), {(PLANNER + file.removeprefix(folder), number) for file, number in lines}


def _spread_over_statements(survey: Survey, build: Build) -> None:
    """Adds the lines that the tracers say nothing of."""
    for path in (build.sources / PLANNER).glob("*.py"):
        for statement in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(statement, ast.stmt):
                body = getattr(statement, "body", None)
                end = max(body[0].lineno, statement.lineno + 1) if body else (statement.end_lineno or 0) + 1
                lines = [(f"{PLANNER}/{path.name}", number) for number in range(statement.lineno, end)]
                groups = set().union(*(survey.groups[line] for line in lines))
                survey.groups.update(dict.fromkeys(lines, groups))
    # gcov counts a macro's arguments, and the rest of a wrapped statement, where the statement starts.
    for file in {file for file, _ in survey.objects}:
        for number, text in enumerate((build.sources / file).read_text(encoding="utf-8").split("\n"), start=1):
            line, above = (file, number), (file, number - 1)
            if text.startswith(" ") and line not in survey.objects and above in survey.objects:
                survey.objects[line], survey.groups[line] = survey.objects[above], survey.groups[above]
