"""A library with coverage gives an LCOV file, and a run can be aimed at its files and functions."""

import random
import shutil
from pathlib import Path

import pytest

from xnn_conform.backends import Backend
from xnn_conform.graph import case_text
from xnn_conform.reporting.lcov import lcov_text
from xnn_conform.results import Coverage, Results, load_results, merge
from xnn_conform.scheduling.aiming import Aiming
from xnn_conform.scheduling.batch import Hit
from xnn_conform.scheduling.steering import Steering
from xnn_conform.scheduling.tasks import Task, select_cells
from xnn_conform.strategies import Scope
from xnn_conform.triage.starting import start_tester

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["clang", "llvm-objdump", "llvm-dwarfdump", "llvm-symbolizer"])), reason="it takes LLVM"
)

COVERAGE = "-fsanitize-coverage=inline-8bit-counters,pc-table"
SOURCE = Path(__file__).with_name("toy_library.c")
RUN = ("run", "--datatype", "fp32", "--examples", 2, "--jobs", 1, "--seed", 0, "--op", "square")
OUT = Path("xnn-conform-out")
NEGATE_KERNEL = "static void toy_negate_ukernel"


def line_of(text):
    (number,) = (number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)
    return number


def toy_lines(lcov):
    """Gives the toy's path in an LCOV text, and the count of each of its lines."""
    (record,) = (one.split() for one in lcov.split("end_of_record") if "toy_library.c" in one)
    return record[1], dict(map(int, one[3:].split(",")) for one in record if one.startswith("DA:"))


def points_of(tester, case):
    return sum(1 << point for point in tester.run(case).coverage.tolist())


def hit(op, points):
    return Hit(Task((op, "fp32"), seed=0, examples=30, batch=1), 0, points, failed=False)


@pytest.fixture(scope="module")
def library(compile_toy):
    return compile_toy("-shared", "-g1", COVERAGE, compiler="clang")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_lines_count_as_run_only_if_they_did(level, compile_toy, unary):
    with start_tester(
        Backend("xnnpack", library=compile_toy("-shared", "-g1", level, COVERAGE, compiler="clang"))
    ) as t:
        aiming = Aiming((), t.worker.code_map())
        coverages = [aiming.coverage(points_of(t, unary(op, 1, 2))) for op in ("square", "abs")]
    square, absolute = (toy_lines(lcov_text(Results(coverage={"toy": one})))[1] for one in coverages)
    # These come after the first line of a block, or stand in blocks to which clang gives no point.
    for text in ("return dimensions[0] += graph->padding", "graph->old_y = graph->y", "if (count > 2 &&"):
        assert square[line_of(text)] == absolute[line_of(text)] == 1, text
    # With -O2 the first two are in inlined functions, and the third is the call of one.
    for text in ("if (x[0] == BORROW)", "if (x[0] == SLEEP)", "  toy_misbehave(graph->x"):
        assert (square[line_of(text)], absolute[line_of(text)]) == (0, 1), text
    for text in ("graph->y[2] = 12345", "malloc(1 << 20)", "free(block)", "return graph->padding = *before"):
        assert square[line_of(text)] == absolute[line_of(text)] == 0, text


def test_paths_start_at_the_checkout_wherever_the_library_was_built(tmp_path, monkeypatch):
    for name in (".git", "src/init.c", "src/runtime.c", "build/cache"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "build")
    files = ["/deps/cpuinfo/src/init.c", "/ci/xnn/src/init.c", "/ci/xnn/src/runtime.c"]
    coverage = Coverage({}, b"", dict.fromkeys(files, (b"\x06", b"\x04")))
    records = lcov_text(Results(coverage={"lib": coverage})).split()
    assert records[:7] == ["TN:xnn_conform_lib", f"SF:{files[0]}", "DA:1,0", "DA:2,1", "LF:2", "LH:1", "end_of_record"]
    assert records[8::7] == ["SF:src/init.c", "SF:src/runtime.c"]


def test_lines_and_aims_add_up_and_a_timed_run_favours_what_reaches_its_aim(library, unary):
    with start_tester(Backend("xnnpack", library=library)) as tester:
        code = tester.worker.code_map()
        points = {op: points_of(tester, unary(op, 1, 2)) for op in ("abs", "negate")}
    parts = []
    for op, reached in points.items():
        aiming = Aiming(["toy_negate_ukernel", "toy_misbehave", "library.c"], code)
        aiming.learn([hit(op, reached)])
        parts.append(Results(coverage={"toy": aiming.coverage(reached)}))
    assert [part.never_reached for part in parts] == [["toy_negate_ukernel"], ["toy_misbehave"]]
    both = merge(parts)
    assert not both.never_reached
    assert [aim.cases for aim in both.coverage["toy"].aims.values()] == [1, 1, 0]
    assert both.coverage["toy"].aims["library.c"].lines == 0  # Only whole parts of a path match.
    lines = toy_lines(lcov_text(both))[1]
    assert lines[line_of(NEGATE_KERNEL)] == lines[line_of("if (x[0] == SLEEP)")] == 1

    aiming = Aiming(["toy_negate_ukernel"], code)
    assert aiming.next_task(1, 1, random.Random(0)) is None
    aiming.learn([hit("abs", points["abs"])])  # That reaches other code in its folder.
    tasks = (aiming.next_task(1, 1, random.Random(seed)) for seed in range(30))
    assert {task and task.label for task in tasks} == {"abs.fp32", None}
    aiming.learn([hit("negate", points["negate"])])
    steering = Steering(select_cells(datatypes=["fp32"]), Scope(), seed=0, examples=1, shard=1)
    steering.aim(aiming)
    assert [steering.next_task().label for _ in range(300)].count("negate.fp32") > 150


def test_aimed_cases_differ_but_are_like_the_one_that_reached_the_code(library):
    def window(case):
        return case.subgraph.nodes[-1].inputs[1].shape[1:3]

    with start_tester(Backend("xnnpack", library=library)) as tester:
        aiming = Aiming(["toy_library.c"], tester.worker.code_map())
    fresh = hit("depthwise_convolution_2d", aiming.all_points).task
    aiming.learn([Hit(fresh, 0, aiming.all_points, failed=False)])
    varied = aiming.next_task(2, fresh.examples, random.Random(0)).cases()
    assert len(set(map(case_text, varied))) == len(varied)
    like, by_chance = (list(map(window, cases)).count(window(fresh.case(0))) for cases in (varied, fresh.cases()))
    assert like > 2 * by_chance


def test_an_aimed_run_says_what_it_reached_and_what_it_did_not(invoke, library):
    names = "tests/runner/toy_library.c\nREADME.md toy_negate_ukernel"
    ran = invoke(*RUN, "--library", library, "--aim", names)
    assert "Aimed at toy_negate_ukernel: it was NEVER REACHED" in ran.output
    assert "NOT TESTED, since the library has no code with coverage for it: README.md." in ran.output
    results = load_results(OUT)
    assert results.incomplete and results.never_reached == ["toy_negate_ukernel"]
    (coverage,) = results.coverage.values()
    aim, (path, lines) = coverage.aims["tests/runner/toy_library.c"], toy_lines((OUT / "coverage.lcov").read_text())
    assert (path, aim.lines, aim.lines_run) == (f"SF:{SOURCE}", len(lines), sum(lines.values()))
    assert f"toy_library.c: {aim.lines_run} of {aim.lines} lines ran" in ran.output
    assert aim.cases > 8  # The plan alone has fewer.

    invoke("report", OUT, "--out", "again")
    assert Path("again/coverage.lcov").read_text() == (OUT / "coverage.lcov").read_text()


def test_without_line_tables_the_old_file_goes_and_the_reason_is_given(invoke, compile_toy):
    OUT.mkdir()
    (OUT / "coverage.lcov").write_text("TN:xnn_conform_0123abcd\n")
    bare = compile_toy("-shared", "-g0", COVERAGE, compiler="clang")
    assert "because the library has no line tables" in invoke(*RUN, "--library", bare).output
    assert not (OUT / "coverage.lcov").exists()
    ran = invoke(*RUN, "--library", bare, "--aim", "toy_rewrite")
    assert ran.exit_code == 2 and "--aim needs line coverage, but the library has no line tables" in ran.output


def test_aiming_needs_coverage(invoke):
    ran = invoke(*RUN, "--backend", "golden", "--aim", "src/runtime.c")
    assert ran.exit_code == 2 and "--aim needs a library that was built with" in ran.output


def test_the_file_of_another_tool_is_not_replaced(command, tmp_path):
    (tmp_path / "coverage.lcov").write_text("TN:\nSF:mine.c\n")
    ran = command(*RUN, "--backend", "golden", "--out", tmp_path)
    assert ran.returncode == 2 and "coverage.lcov: it would be replaced" in ran.stderr
    assert (tmp_path / "coverage.lcov").read_text() == "TN:\nSF:mine.c\n"
