"""What a backend does only once is in no timing, and a build that only the runner can load is timed there."""

import shutil
from types import SimpleNamespace

import pytest

from xnn_conform.backends import Backend
from xnn_conform.bench import quick_timings
from xnn_conform.bench.timer import time_in_turns


def test_the_first_build_is_not_counted():
    builds = iter([(18.0, 2.0, 3.0), (1.0, 1.0, 1.0)])
    (samples,) = time_in_turns([SimpleNamespace(build=lambda: next(builds), turn=lambda: 1.0)], 0)
    assert (samples.create, samples.reshape, samples.first_result) == ([1], [1], [3])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="gcc cannot make a table of coverage points")
def test_a_coverage_build_is_timed(compile_toy):
    library = compile_toy("-shared", "-fsanitize-coverage=inline-8bit-counters,pc-table", compiler="clang")
    timings = quick_timings(Backend("xnnpack", library), [("abs", "fp32")])
    assert [timing.backend for timing in timings] == ["xnnpack", "golden"]
