"""The share of XNNPACK's graph and operator code that a run reached, and what kinds of code the rest is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xnn_conform.results.coverage import Coverage

FILES = re.compile(r"(^|/)src/(subgraph|operator|(runtime|memory-planner|tensor|cache|indirection)\.c$)")


class Function(NamedTuple):
    file: str
    name: str
    reached: int
    blocks: int


def functions_of(coverage: Coverage) -> Iterator[Function]:
    bits = int.from_bytes(coverage.reached, "little")
    for file, functions in coverage.blocks.items():
        for name, count in functions.items():
            if FILES.search(file):
                yield Function(file, name, (bits & (1 << count) - 1).bit_count(), count)
            bits >>= count
