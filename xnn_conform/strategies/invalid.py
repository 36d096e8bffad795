"""Cases that must be refused."""

from hypothesis.strategies import SearchStrategy

from ..graph import Case
from ..ops import OPS
from .dice import Dice, Outline, outlines
from .finishing import finish, insert_refused_step
from .operators import lone_operator
from .scope import Scope


def invalid_cases(*, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Cases that are refused at build, or at one of their steps."""
    return outlines().map(lambda outline: invalid_case(outline, scope))


def invalid_case(outline: Outline, scope: Scope) -> Case:
    dice = Dice(outline, scope)
    cells = sorted(scope.cells or [(op, datatype) for op in OPS for datatype in OPS[op].datatypes])
    case = finish(lone_operator(Dice(outline, Scope()), *dice.choice(cells), outline), threaded=0)
    insert_refused_step(dice, case)
    return case
