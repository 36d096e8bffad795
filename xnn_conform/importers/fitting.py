"""Finding sizes at which a model's windows fit, as those of an audio model need hundreds of samples."""

import math
from collections.abc import Mapping
from contextlib import suppress

from ..core import Refusal
from .partition import partition
from .source import ImportFailure, Source

#: The search ends when the inputs have more numbers than this.
_MOST_ELEMENTS = 2**20
#: From the reason for which a convolution or a pooling is refused when its input is too short.
_TOO_SHORT = "fewer than the window's span"


def fitting_sizes(source: Source, given: Mapping[str, int]) -> dict[str, int]:
    """Completes `given` as `Source.tested_sizes` does, and doubles the open sizes until every window fits.

    The batch stays as it is. If no affordable size fits, the result is that of `tested_sizes`.
    """
    first = sizes = source.tested_sizes(given)
    batches = {port.dims[0] for port in source.ports if len(port.dims) > 1}
    growing = set(source.symbols) - {*given, *source.sums()} - batches
    with suppress(ImportFailure, Refusal):  # The caller meets such an error itself if it has to do with `first`.
        while growing and 0 < sum(map(math.prod, source.shapes(sizes).values())) <= _MOST_ELEMENTS:
            model = partition(source, sizes, {}, has_kind=lambda _node: True)  # A delegate's layers are fewest.
            if not any(_TOO_SHORT in origin.host_reason for origin in model.hosted):
                return sizes
            sizes = source.tested_sizes({**given, **{symbol: 2 * sizes[symbol] for symbol in growing}})
    return first
