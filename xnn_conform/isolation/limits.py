"""How much time and memory a case may take before the backend is at fault."""

import contextlib
import math
from typing import NamedTuple

from ..core import Refusal
from ..graph import Case, infer_shapes, validate
from ..ops.work import multiply_adds

#: A deadlock uses no processor time, so the clock has a limit too. The machine may be busy, so it is this many times
#: as high.
CLOCK_FACTOR = 20
#: The short limit of a small case on a backend in Python, and on each thread of any backend, which may spin.
USUAL_SECONDS = 0.25
#: A short limit allows for this many threads that spin.
_SPINNING_THREADS = 4
#: This many take about as long as all that is done for one element.
_MULTIPLY_ADDS = 16


class Limits(NamedTuple):
    #: Of processor time at native speed, in all threads together.
    seconds: float
    memory: int


def short_limits(least_seconds: float, threads: int, elements: int) -> Limits:
    """Enough for nearly every case. `least_seconds` is for the smallest, on one thread."""
    return _limits(least_seconds if threads == 1 else USUAL_SECONDS * min(threads, _SPINNING_THREADS), elements)


def full_limits(case: Case, threads: int) -> Limits:
    return _limits(1.5 + 0.5 * threads, all_elements(case))


def given_elements(case: Case) -> int:
    """The size of the static data and the inputs, which is cheap to find."""
    statics = sum(value.data.size for value in case.subgraph.values.values() if value.data is not None)
    return statics + sum(array.size for step in case.steps for array in step.inputs.values())


def all_elements(case: Case) -> int:
    """Also counts those that the valid steps compute, and their products."""
    total = given_elements(case)
    for step in case.steps:
        with contextlib.suppress(Refusal):
            validate(part := case.part(step.runtime))
            shapes = infer_shapes(part, step.shapes)
            total += sum(map(math.prod, shapes.values()))
            total += sum(multiply_adds(node, shapes) for node in part.nodes) // _MULTIPLY_ADDS
    return total


def _limits(base_seconds: float, elements: int) -> Limits:
    return Limits(base_seconds * (1 + elements / 100_000), 2**29 + 256 * elements)
