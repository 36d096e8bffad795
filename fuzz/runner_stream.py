"""Fuzzes the runner's reader of the stream under AddressSanitizer and UBSan:  python -m fuzz.runner_stream SECONDS

Needs clang with libFuzzer. It starts from real requests. An input that breaks the runner is left in the current folder.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from xnn_conform.graph import Case, FirstCall, Step, Subgraph
from xnn_conform.isolation.runner.calling import Target
from xnn_conform.isolation.runner.connection import Request, frame
from xnn_conform.isolation.runner.program import CLOCK, REPEAT, Clock, Place, Program
from xnn_conform.isolation.runner.script import Script
from xnn_conform.xnnpack.api import SIGNATURES
from xnn_conform.xnnpack.calls import Dialect

_MEND_CHECKSUMS = b"\1"


def seeds() -> Iterator[bytes]:
    yield from (b"".join(frame(request, b"xnn_initialize\0")) for request in Request)
    graph = Subgraph()
    x = graph.clamp(graph.input("x", "fp32", [2]), min=0, max=1)
    graph.output("y", graph.concatenate(x, graph.constant([1.0]), axis=0))
    target = Target(dict.fromkeys(SIGNATURES, 0), 8, Dialect(frozenset(SIGNATURES), {"clamp": 0}))
    for first_call in FirstCall:
        case = Case(graph, [Step({"x": np.ones(2, np.float32)}, first_call=first_call)] * 2)
        script = Script(target, case, 1, 4096, coverage=True)
        yield b"".join(frame(Request.RUN, script.encode(Place.IN_RUNNER)) + frame(Request.RENEW, b""))
    timing = Program()
    timing.emit(CLOCK, 1, Clock.WALL, REPEAT, 0, 5)
    yield b"".join(frame(Request.RUN, timing.encode(Place.IN_RUNNER)))


def main(seconds: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        target, corpus = Path(folder, "target"), Path(folder, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(seeds()):
            (corpus / str(number)).write_bytes(_MEND_CHECKSUMS + seed)
        options = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
        subprocess.run(["clang", *options, Path(__file__).with_suffix(".c"), "-o", target], check=True)
        return subprocess.run([target, corpus, f"-max_total_time={seconds}", "-print_final_stats=1"]).returncode


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
