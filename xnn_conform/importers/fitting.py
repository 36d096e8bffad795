"""Finding sizes at which a model's windows fit, and at which it is not too large to judge."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ..core import Refusal
from .partition import partition
from .source import ImportFailure, Source

#: The search ends when the inputs have more numbers than this.
_MOST_ELEMENTS = 2**20
#: A model whose nodes compute more numbers than this takes minutes to judge, as one that makes speech from tokens does.
_MOST_RESULTS = 2**27
_SMALLEST_SIZE = 8
#: From the reason for which a convolution or a pooling is refused when its input is too short.
_TOO_SHORT = "fewer than the window's span"


class _Trial(NamedTuple):
    """What a model is like at some sizes."""

    is_too_short: bool
    #: How many nodes are left to the host, and how many numbers the others compute.
    hosted: int
    results: int


def fitting_sizes(source: Source, given: Mapping[str, int]) -> dict[str, int]:
    """Completes `given` as `Source.tested_sizes` does, and then fits the open sizes to the model.

    They are doubled until every window fits, or halved while the model is very large. The batch stays as it is.
    If no affordable size fits, the result is that of `tested_sizes`.
    """
    first = sizes = source.tested_sizes(given)
    batches = {port.dims[0] for port in source.ports if len(port.dims) > 1}
    free = set(source.symbols) - {*given, *source.sums()} - batches
    with suppress(ImportFailure, Refusal):  # The caller meets such an error itself if it has to do with `first`.
        while free and 0 < sum(map(math.prod, source.shapes(sizes).values())) <= _MOST_ELEMENTS:
            if not (trial := _try(source, sizes)).is_too_short:
                return _shrunk(source, given, free, trial) if sizes is first else sizes
            sizes = source.tested_sizes({**given, **{symbol: 2 * sizes[symbol] for symbol in free}})
    return first


def _shrunk(source: Source, given: Mapping[str, int], free: set[str], trial: _Trial) -> dict[str, int]:
    """Halves the `free` sizes while that saves much work, and leaves no more nodes to the host."""
    sizes = source.tested_sizes(given)
    with suppress(ImportFailure, Refusal):
        while trial.results > _MOST_RESULTS and all(sizes[symbol] >= 2 * _SMALLEST_SIZE for symbol in free):
            halved = source.tested_sizes({**given, **{symbol: sizes[symbol] // 2 for symbol in free}})
            smaller = _try(source, halved)
            if smaller.hosted > trial.hosted or 4 * smaller.results > 3 * trial.results:
                break
            sizes, trial = halved, smaller
    return sizes


def _try(source: Source, sizes: Mapping[str, int]) -> _Trial:
    model = partition(source, sizes, {}, has_kind=lambda _node: True)  # A delegate's layers are the fewest nodes.
    return _Trial(
        any(_TOO_SHORT in origin.host_reason for origin in model.hosted),
        len(model.hosted),
        sum(math.prod(node.outputs[0].shape or ()) for node in model.subgraph.nodes),
    )
