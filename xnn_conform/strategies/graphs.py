"""Cases of whole graphs."""

from functools import partial

from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES
from ..graph import Case
from ..ops import OPS
from .builder import Builder
from .dice import Dice, Outline, outlines
from .finishing import expose, finish, loose_ends
from .growers import grow, start_with
from .scope import Scope


def graph_cases(*, max_nodes: int = 16, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Valid graphs of up to `max_nodes` nodes, with their steps."""
    return outlines(max_nodes).map(lambda outline: graph_case(outline, scope))


def graph_case(outline: Outline, scope: Scope) -> Case:
    dice = Dice(outline, scope)
    cells = sorted(scope.cells or [(op, datatype) for op in OPS for datatype in CELL_DATATYPES])
    while True:
        b = Builder(dice, outline.steps, min(outline.size, 500), tame=True)
        if b.attempt(partial(start_with, b, *dice.choice(cells))):
            break
    for _ in range(outline.nodes - 3):
        b.attempt(lambda: grow(b, dice.choice(cells)[0], b.tensors[-1]))
    for result in loose_ends(b):
        expose(result)
    return finish(b, threaded=0.2)
