import shutil

import pytest

from xnn_conform import FileError
from xnn_conform.graph import case_text, save_case
from xnn_conform.results import Coverage, Results, load_results, merge
from xnn_conform.scheduling.corpus import Corpus
from xnn_conform.scheduling.tasks import GRAPHS, Task, select_cells
from xnn_conform.strategies import Scope

GRAPH_TASK = Task(GRAPHS, seed=3, examples=6, scope=Scope(avoid=frozenset(["large_sizes"])))


def filled(folder):
    corpus = Corpus(folder, select_cells())
    for index, points in enumerate([0b0011, 0b0001, 0b0110]):
        corpus.offer(case_text(GRAPH_TASK.case(index)), points)
    return corpus


def test_a_later_run_gets_the_cases_that_reached_new_points(tmp_path):
    first = filled(tmp_path)
    assert (first.covered, first.arrivals()) == (0b0111, [])
    later = Corpus(tmp_path, select_cells())
    (task,) = later.arrivals()
    assert sorted(map(case_text, task.cases())) == sorted(case_text(GRAPH_TASK.case(index)) for index in (0, 2))
    assert later.arrivals() == []


def test_a_narrowed_run_leaves_out_graphs_of_other_operators(tmp_path):
    filled(tmp_path)
    assert Corpus(tmp_path, select_cells(["rope"])).arrivals() == []


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "xnn-conform/case", "version": 1}')
    with pytest.raises(FileError, match=r"cut\.json.*values"):
        Corpus(tmp_path, select_cells()).arrivals()


def test_the_coverage_of_shards_adds_up():
    points = [("b.c", "g"), ("a.c", "f"), ("b.c", "h"), ("a.c", "f"), ("b.c", "g")]
    shards = [Results(coverage={"lib": Coverage.of(points, reached)}) for reached in (0b00010, 0b10010)]
    assert list(merge(shards).coverage["lib"].by_file()) == [("a.c", 1, 2, []), ("b.c", 1, 3, ["h"])]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="gcc cannot make a table of coverage points")
def test_a_run_keeps_a_corpus_and_reports_what_it_never_reached(command, compile_toy, tmp_path):
    library = compile_toy("-shared", "-g1", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    run = ("run", "--library", library, "--op", "square", "--datatype", "fp32", "--examples", 4, "--jobs", 1)
    run += ("--corpus", "kept")
    command(*run, "--seed", 0)
    first = load_results(tmp_path / "xnn-conform-out" / "results.json")
    assert not first.incomplete
    (coverage,) = first.coverage.values()
    (toy,) = (one for one in coverage.by_file() if one.file.endswith("toy_library.c"))
    assert 0 < toy.reached < toy.blocks
    assert "xnn_invoke_runtime" not in toy.never_reached
    assert toy.never_reached[0] in (tmp_path / "xnn-conform-out" / "report.html").read_text()

    kept = len(list((tmp_path / "kept").iterdir()))
    assert kept
    command(*run, "--seed", 0)
    second = load_results(tmp_path / "xnn-conform-out" / "results.json")
    assert sum(one.examples for one in second.tallies) >= sum(one.examples for one in first.tallies) + kept
    assert len(list((tmp_path / "kept").iterdir())) == kept


@pytest.mark.slow
def test_shards_test_every_cell_although_the_corpus_grows_between_them(command, tmp_path):
    options = ("--backend", "golden", "--op", "abs", "--datatype", "fp32", "--datatype", "fp16", "--examples", 1)
    options += ("--jobs", 1, "--corpus", "kept")
    command("run", *options, "--shard", "2/2", "--out", "second")
    save_case(Task(("abs", "fp32"), seed=0, examples=1).case(0), tmp_path / "kept" / "new.json")
    command("run", *options, "--shard", "1/2", "--out", "first")
    merged = merge(load_results(tmp_path / shard / "results.json") for shard in ("first", "second"))
    assert {tally.label for tally in merged.tallies} == {"abs.fp32", "abs.fp16", "graphs", "invalid", "corpus"}
