"""What a backend does only once is in no timing, and a build that only the runner can load is timed there."""

import shutil
from types import SimpleNamespace

import pytest

import xnn_conform as xc
from xnn_conform.bench.timer import time_in_turns
from xnn_conform.graph import example_case
from xnn_conform.results import load_results


def test_the_first_build_is_not_counted():
    builds = iter([(18.0, 2.0, 3.0), (1.0, 1.0, 1.0)])
    (samples,) = time_in_turns([SimpleNamespace(build=lambda: next(builds), turn=lambda seconds: 1.0)], 0)
    assert (samples.create, samples.reshape, samples.first_result) == ([1], [1], [3])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="gcc cannot make a table of coverage points")
@pytest.mark.parametrize(
    ("words", "timed"),
    [
        ("run --op abs --datatype fp32 --examples 1 --jobs 1", ["xnnpack", "golden"]),
        ("bench abs.json --threads 1 --time 0.01", ["simd", "xnnpack"]),
    ],
)
def test_a_coverage_build_is_timed(compile_toy, command, tmp_path, words, timed):
    library = compile_toy("-shared", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    xc.save_case(example_case("abs", "fp32", 8, 4), tmp_path / "abs.json")
    done = command(*words.split(), "--library", library, "--out", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [timing.backend for timing in load_results(tmp_path / "out/results.json").timings] == timed
