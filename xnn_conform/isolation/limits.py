"""How much time and memory a case may take before the backend is at fault."""

import contextlib
import math
from typing import NamedTuple

from ..core import Refusal
from ..graph import Case, infer_shapes, validate

#: A deadlock uses no processor time, so the clock has a limit too. The machine may be busy, so it is this many times
#: as high. runner.c has the same number.
CLOCK_FACTOR = 20
#: Each thread may spin while it waits. A short wait allows for this many.
_SPINNING_THREADS = 4


class Limits(NamedTuple):
    #: Of processor time at native speed, in all threads together.
    seconds: float
    memory: int


def short_limits(case: Case, threads: int) -> Limits:
    """Enough for nearly every case, and cheap to find."""
    return _limits(0.25 * min(threads, _SPINNING_THREADS), _given_elements(case))


def full_limits(case: Case, threads: int) -> Limits:
    return _limits(1.5 + 0.5 * threads, _given_elements(case) + _computed_elements(case))


def _limits(base_seconds: float, elements: int) -> Limits:
    return Limits(base_seconds * (1 + elements / 100_000), 2**29 + 256 * elements)


def _given_elements(case: Case) -> int:
    statics = sum(value.data.size for value in case.subgraph.values.values() if value.data is not None)
    return statics + sum(array.size for step in case.steps for array in step.inputs.values())


def _computed_elements(case: Case) -> int:
    total = 0
    for step in case.steps:
        with contextlib.suppress(Refusal):
            validate(case.subgraph)
            total += sum(map(math.prod, infer_shapes(case.subgraph, step.shapes).values()))
    return total
