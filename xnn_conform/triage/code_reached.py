"""Naming the microkernels and rewrites that a case runs, in a library that was built with coverage counters."""

import re

import numpy as np

from ..core import Datatype
from ..graph import Case
from ..graph.examples import example_case
from ..isolation.runner.worker import RunnerWorker
from ..shrinking.edits import exposed
from .tester import Tester

_MICROKERNEL = re.compile("_ukernel")
_REWRITE = re.compile("optimi[sz]e|rewrite|fus(e|ion)|fallback", re.IGNORECASE)


def kernels_and_rewrites(tester: Tester, case: Case) -> tuple[str, ...]:
    """Gives the names of both, the microkernels first. Empty if the library cannot tell.

    Every rewrite looks at every graph. So one counts only if the case reaches code in it that is reached neither by a
    lone `abs` nor by the same nodes when they cannot be fused.
    """
    worker = tester.worker
    if not isinstance(worker, RunnerWorker) or not worker.can_name_points:
        return ()

    def points(one: Case) -> set[int]:
        reached = tester.run(one, patient=False).coverage
        return set(np.asarray([] if reached is None else reached).tolist())

    def functions(numbers: set[int], pattern: re.Pattern[str]) -> list[str]:
        names = {plain_name(worker.coverage_points[number].function) for number in numbers}
        return sorted(filter(pattern.search, names))

    own, usual = points(case), points(example_case("abs", Datatype.fp32))
    if len(case.subgraph.nodes) > 1:
        usual |= points(exposed(case))
    return (*functions(own, _MICROKERNEL), *functions(own - usual, _REWRITE))


def plain_name(symbol: str) -> str:
    """Gives a C++ function's name with its namespaces, and without its types. Any other symbol stays as it is."""
    start = re.match(r"_Z(N?)(?=L?\d)", symbol)
    if not start:
        return symbol
    parts, rest = [], symbol[start.end() :]
    while length := re.match(r"L?(\d+)", rest):  # Each part of the name follows its length.
        end = length.end() + int(length[1])
        parts.append(rest[length.end() : end])
        rest = rest[end:] if start[1] else ""
    return "::".join(part for part in parts if not part.startswith("_GLOBAL__N"))
