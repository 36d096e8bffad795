"""Where in a tensor the wrong elements lie: its last axis across, and all the others down."""

import math
from dataclasses import dataclass

from ..findings import BadOutput

_MOST_ACROSS, _MOST_DOWN = 48, 24


@dataclass(frozen=True)
class ErrorMap:
    #: In squares.
    columns: int
    rows: int
    #: The rows and columns of the tensor that one square stands for.
    block: tuple[int, int]
    #: The (column, row) of each square with a wrong element.
    wrong: list[tuple[int, int]]
    #: A finding keeps only its first wrong positions. From this row of squares on, the map does not know.
    unknown_from: int | None


def error_map(output: BadOutput) -> ErrorMap | None:
    height, width = math.prod(output.shape[:-1]), math.prod(output.shape[-1:])
    positions = [position for position in output.wrong if 0 <= position < height * width]
    if not positions or width < 0:
        return None
    down, across = math.ceil(height / _MOST_DOWN), math.ceil(width / _MOST_ACROSS)
    squares = sorted({(position % width // across, position // width // down) for position in positions})
    unknown_from = max(positions) // width // down if len(positions) < output.wrong_count else None
    return ErrorMap(math.ceil(width / across), math.ceil(height / down), (down, across), squares, unknown_from)
