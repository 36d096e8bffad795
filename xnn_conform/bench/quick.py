"""A few seconds of timing against golden, to go with a conformance run."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from ..backends import Backend
from ..core import Datatype
from ..graph import example_case
from ..ops import OPS
from ..results import Timing
from .session import BenchSession
from .suite import load_workload, shipped
from .workload import Workload

_SECONDS = 2.0
_SECONDS_EACH = 0.03
#: An early layer of an image model.
_SIDE, _CHANNELS = 56, 64
#: Of the shipped workloads, those that golden runs in a fraction of a second.
_QUICK_NAMES = ("conv.1x1", "conv.depthwise", "matmul.batched", "move", "pool", "reduce")


def quick_timings(
    backend: Backend,
    cells: Iterable[tuple[str, str]],
    remark: Callable[[str], None] = lambda line: None,
    peers: Sequence[Backend] = (),
) -> list[Timing]:
    """Times as many of these cells, each an operator and a datatype, as fit in about two seconds.

    They are timed against `peers`, or else against golden.
    """
    workloads = _workloads(list(cells))
    if backend.name == "golden" or not (first := next(workloads, None)):
        return []
    if not peers and not backend.runner:  # Golden runs here, so it is no measure for a runner that may be elsewhere.
        peers = [Backend("golden", launcher=backend.launcher)]
    with BenchSession([replace(one, threads=None) for one in (backend, *peers)], "", remark) as session:
        deadline = time.monotonic() + _SECONDS
        for workload in chain([first], workloads):
            session.measure(workload, [backend.threads or 1], _SECONDS_EACH)
            if time.monotonic() > deadline:
                break
    return session.results.timings


def _workloads(cells: list[tuple[str, str]]) -> Iterator[Workload]:
    """Gives workloads for the cells, in an order that varies the kind of work early, since time may run out."""
    cells = sorted(cells, key=lambda cell: list(Datatype).index(Datatype(cell[1])))
    kinds = _elementwise(cells, "binary"), _elementwise(cells, "unary"), _shipped(cells)
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _shipped(cells: list[tuple[str, str]]) -> Iterator[Workload]:
    for name, path in shipped().items():
        if name.startswith(_QUICK_NAMES):
            workload = load_workload(path)
            if all((node.op, node.inputs[0].datatype) in cells for node in workload.case.subgraph.nodes):
                yield workload


def _elementwise(cells: list[tuple[str, str]], family: str) -> Iterator[Workload]:
    for op, datatype in cells:
        if OPS[op].family == family:
            yield Workload(f"{family}.{op}.{datatype}", example_case(op, datatype, _CHANNELS, _SIDE))
