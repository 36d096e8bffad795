"""Some seconds of timing against golden, to go with a conformance run."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..backends import Backend
from ..core import Datatype
from ..graph.layers import layers_of
from ..results import Timing
from .session import BenchSession
from .workload import Workload

#: Every cell takes about half of this, on a machine that is not busy.
_SECONDS = 20.0
#: Golden is so much slower that a few rounds are enough.
_SECONDS_EACH = 0.002


def quick_timings(
    backend: Backend,
    cells: Iterable[tuple[str, str]],
    remark: Callable[[str], None] = lambda line: None,
    peers: Sequence[Backend] = (),
) -> list[Timing]:
    """Times the small layer of each of these cells, against `peers` or else against golden.

    The sizes are the same in every run, so that a baseline can be compared. If time runs out, the last datatypes go.
    """
    cells = sorted(cells, key=lambda cell: list(Datatype).index(Datatype(cell[1])))
    if backend.name == "golden" or not cells:
        return []
    if not peers and not backend.runner:  # Golden runs here, so it is no measure for a runner that may be elsewhere.
        peers = [Backend("golden", launcher=backend.launcher)]
    with BenchSession([replace(one, threads=None) for one in (backend, *peers)], "", remark) as session:
        deadline = time.monotonic() + _SECONDS
        for done, (op, datatype) in enumerate(cells):
            if time.monotonic() > deadline:
                remark(f"The time for timing ran out after {done} of {len(cells)} layers. `bench` times them all.")
                break
            small = next(layers_of(op, Datatype(datatype)))
            session.measure(Workload.of_layer(small, seed=0), [backend.threads or 1], _SECONDS_EACH)
    return session.results.timings
