import random
import shutil

import pytest

from xnn_conform import FileError
from xnn_conform.graph import case_text
from xnn_conform.results import Coverage, Results, load_results, merge
from xnn_conform.scheduling.corpus import Corpus, entry_of
from xnn_conform.scheduling.tasks import GRAPHS, Task, select_cells
from xnn_conform.strategies import Scope

GRAPH_TASK = Task(GRAPHS, seed=3, examples=6, scope=Scope(avoid=frozenset(["large_sizes"])))


def filled(folder):
    corpus = Corpus(folder, select_cells())
    for index, points in enumerate([0b0011, 0b0001, 0b0110]):
        corpus.offer(entry_of(GRAPH_TASK, index), points)
    return corpus


def test_a_later_run_gets_the_very_cases_that_reached_new_points(tmp_path):
    assert filled(tmp_path).covered == 0b0111
    later = Corpus(tmp_path, select_cells())
    (task,) = later.arrivals(seed=9, examples=25)
    assert sorted(map(case_text, task.cases())) == sorted(case_text(GRAPH_TASK.case(index)) for index in (0, 2))
    assert list(later.arrivals(seed=9, examples=25)) == []


def test_mutants_are_new_cases_that_their_own_entries_give_again():
    task = filled(None).mutations(GRAPH_TASK, random.Random(0))
    texts = [case_text(case) for case in task.cases()]
    assert len(set(texts) - {case_text(GRAPH_TASK.case(index)) for index in (0, 2)}) >= 3
    assert [case_text(entry_of(task, index).generate()[0]) for index in range(6)] == texts


def test_a_narrowed_run_leaves_out_graphs_of_other_operators(tmp_path):
    filled(tmp_path)
    assert list(Corpus(tmp_path, select_cells(["abs"])).arrivals(seed=0, examples=25)) == []


def test_a_damaged_entry_is_named(tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "xnn-conform/corpus", "version": 1, "target": "graphs"}')
    with pytest.raises(FileError, match=r"cut\.json.*scope"):
        list(Corpus(tmp_path, select_cells()).arrivals(seed=0, examples=25))


def test_the_coverage_of_shards_adds_up():
    points = [("b.c", "g"), ("a.c", "f"), ("b.c", "h"), ("a.c", "f"), ("b.c", "g")]
    shards = [Results(coverage={"lib": Coverage.of(points, reached)}) for reached in (0b00010, 0b10010)]
    assert list(merge(shards).coverage["lib"].by_file()) == [("a.c", 1, 2, []), ("b.c", 1, 3, ["h"])]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="gcc cannot make a table of coverage points")
def test_a_run_keeps_a_corpus_and_reports_what_it_never_reached(command, compile_toy, tmp_path):
    library = compile_toy("-shared", "-g1", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    run = ("run", "--library", library, "--op", "square", "--datatype", "fp32", "--examples", 4, "--corpus", "kept")
    assert command(*run, "--seed", 0).returncode == 0
    first = load_results(tmp_path / "xnn-conform-out" / "results.json")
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
