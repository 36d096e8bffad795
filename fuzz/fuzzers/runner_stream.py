"""Fuzzes the runner's reader of the stream under sanitizers:  python -m fuzz.fuzzers.runner_stream SECONDS

Needs clang with libFuzzer. It starts from real requests. An input that breaks the runner is left in the current folder.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from xnn_conform.graph import Case, FirstCall, Step, Subgraph
from xnn_conform.isolation.runner.connection import RunnerRequest, frame
from xnn_conform.isolation.runner.encoding import CaseProgram, Target
from xnn_conform.isolation.runner.program import CLOCK, COVERAGE, REPEAT, Clock, RunnerProgram, RunPlace
from xnn_conform.xnnpack.api import SIGNATURES
from xnn_conform.xnnpack.calls import Dialect

_MEND_CHECKSUMS = b"\1"


def seeds() -> Iterator[bytes]:
    yield from (b"".join(frame(request, b"xnn_initialize\0")) for request in RunnerRequest)
    graph = Subgraph()
    x = graph.clamp(graph.input("x", "fp32", [2]), min=0, max=1)
    graph.output("y", graph.concatenate(x, graph.constant([1.0]), axis=0))
    target = Target(dict.fromkeys(SIGNATURES, 0), 8, Dialect(frozenset(SIGNATURES), {"clamp": 0}))
    for first_call in FirstCall:
        case = Case(graph, [Step({"x": np.ones(2, np.float32)}, first_call=first_call)] * 2)
        program = CaseProgram(target, case, 1, 4096)
        program.emit(COVERAGE, 1)
        program.add(program.operations)
        yield b"".join(frame(RunnerRequest.RUN, program.encode(RunPlace.IN_RUNNER)) + frame(RunnerRequest.RENEW, b""))
    timing = RunnerProgram()
    timing.emit(CLOCK, 1, Clock.WALL, REPEAT, 0, 5)
    yield b"".join(frame(RunnerRequest.RUN, timing.encode(RunPlace.IN_RUNNER)))


def main(seconds: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        target, corpus = Path(folder, "target"), Path(folder, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(seeds()):
            (corpus / str(number)).write_bytes(_MEND_CHECKSUMS + seed)
        options = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
        subprocess.run(["clang", *options, Path(__file__).with_suffix(".c"), "-o", target], check=True)
        return subprocess.run([target, corpus, f"-max_total_time={seconds}", "-print_final_stats=1"]).returncode


@click.command()
@click.argument("seconds", type=click.IntRange(min=1))
def command(seconds: int) -> None:
    """Fuzzes for SECONDS, and fails if an input breaks the runner."""
    sys.exit(main(seconds))


if __name__ == "__main__":
    command()
