"""Cases of one operator."""

from functools import partial

from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, Datatype
from ..graph import Case
from ..ops import find_op
from . import families  # noqa: F401 - fills in the growers
from .builder import Builder
from .dice import Dice, Outline, outlines
from .finishing import expose, finish, insert_refused_step, loose_ends
from .growers import start_with
from .scope import Scope

#: The share of cases that are large enough to be cut into blocks and shared among threads, and their sizes.
#: Layers have more ways to be cut up than the rest, and reach them with fewer elements.
_LARGE = 0.04, (20_000, 60_000)
_LARGE_LAYERS = 0.16, (5000, 15_000)


def operator_cases(op: str, datatype: str, *, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Cases of `op` whose first input has `datatype`. A layer may get that input through a convert to qdint8.

    Where the operator does not take the datatype, the cases are well formed but for that.
    """
    find_op(op)
    first = Datatype(datatype)
    if first not in CELL_DATATYPES:
        raise ValueError(f"a first input is one of {', '.join(CELL_DATATYPES)}, not {first}")
    return outlines().map(lambda outline: operator_case(op, first, outline, scope))


def operator_case(op: str, datatype: Datatype, outline: Outline, scope: Scope) -> Case:
    dice = Dice((op, str(datatype), outline), Scope(avoid=scope.avoid))
    share, sizes = _LARGE_LAYERS if find_op(op).family in ("convolution", "matmul", "attention") else _LARGE
    large = outline.size > 30 and dice.chance(share)
    if large:
        outline = outline._replace(size=dice.choice(sizes), steps=min(outline.steps, 2))
    case = finish(lone_operator(dice, op, datatype, outline), threaded=0.7 if large else 0.12, half_precision=0.1)
    if datatype in find_op(op).datatypes and outline.steps > 1 and dice.feature("refused_steps", 0.12):
        insert_refused_step(dice, case)
    return case


def lone_operator(dice: Dice, op: str, datatype: Datatype, outline: Outline) -> Builder:
    while True:
        b = Builder(dice, outline.steps, outline.size, tame=False)
        if b.attempt(partial(start_with, b, op, datatype), tries=3):
            break
    results = loose_ends(b)
    if len(results) > 1 and dice.feature("dead_nodes", 0.25):
        results.remove(dice.choice(results))
    for result in results:
        expose(result)
    return b
