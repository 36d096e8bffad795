"""Cases of one operator."""

import itertools
from dataclasses import replace
from functools import partial

from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, Datatype
from ..graph import Case
from ..ops import OPS, find_op
from . import families  # noqa: F401 - fills in the growers
from .builder import CaseBuilder, Operand
from .choices import Choices
from .finishing import expose, finish, insert_refused_step, loose_ends
from .growers import start_with
from .plans import Numbers, Plan, draw_plan
from .runtimes import vary_calls
from .schedules import scheduled_plan
from .scope import Scope
from .sources import DecisionSource, strategy_of

_SUMMING = ("convolution", "matmul", "reduction")
#: What `Plan.plain_numbers` leaves out.
_FLATTENING = frozenset({"extreme_scales", "extreme_values", "force_fp16", "non_finite", "refused_steps"})
#: What a crossed case leaves out too. A runtime might get only some of its nodes, and a refusal would cost them all.
_COSTING_NODES = frozenset({"pack_to_fp16", "several_runtimes"})
#: After this many tries that miss the plan's length or number of elements, half as much will do.
_PATIENCE = 40


def operator_cases(op: str, datatype: str, *, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Cases of `op` whose first input has `datatype`. A layer may get that input through a convert to qdint8.

    Where the operator does not take the datatype, the cases are well formed but for that.
    """
    find_op(op)
    first = Datatype(datatype)
    if first not in CELL_DATATYPES:
        raise ValueError(f"a first input is one of {', '.join(CELL_DATATYPES)}, not {first}")
    return strategy_of(partial(operator_case, op, first, scope))


def operator_case(op: str, datatype: Datatype, scope: Scope, source: DecisionSource) -> Case:
    draw, runs = Choices(source, Scope(avoid=scope.avoid)), datatype in OPS[op].datatypes
    if source.turn and runs:
        plan = scheduled_plan(op, datatype, source.turn, scope)
    else:
        # Products have more ways to be cut up than the rest, and reach them with fewer elements.
        has_products = OPS[op].family in ("convolution", "matmul", "attention")
        plan = draw_plan(
            draw, large=runs * (0.12 if has_products else 0.03), most_size=15_000 if has_products else 40_000
        )
    if plan.plain_numbers:
        wanted = {"extreme_values", "non_finite"} if plan.numbers is Numbers.extreme else set()
        spared = _FLATTENING - wanted | (_COSTING_NODES if plan.rows else set())
        draw = Choices(source, replace(draw.scope, avoid=scope.avoid | spared))
    case = finish(lone_operator(draw, op, datatype, plan), half_precision=0.25 if OPS[op].multiplies else 0.12)
    insert_refused_step(draw, case, 0.15 * runs)
    if runs:
        vary_calls(draw, case, several=0.03, consistent=plan.consistent)
    return case


def lone_operator(draw: Choices, op: str, datatype: Datatype, plan: Plan) -> CaseBuilder:
    tries = itertools.count()
    # A result that is many times its input lands in the range of a large plan only about once in twelve tries.
    patience = 2 * _PATIENCE if plan.least_elements else _PATIENCE

    def build(draw: Choices) -> CaseBuilder | None:
        b = CaseBuilder(draw, _eased(draw, plan, next(tries) // patience), in_graph=False)
        return b if b.attempt(partial(_add_node, b, op, datatype)) else None

    b = draw.first_fit(build)
    first = b.plan
    for sibling in plan.siblings:
        b.follow(sibling._replace(moves=plan.moves))
        b.max_nodes = len(b.nodes) + 3
        b.attempt(partial(_add_node, b, op, datatype), _PATIENCE)
    b.follow(first)
    results = loose_ends(b)
    if len(results) > 1 and draw.feature("dead_nodes", 0.25 * (not plan.plain_numbers)):
        results.remove(draw.choice(results))
    for result in results:
        expose(result)
    return b


def _add_node(b: CaseBuilder, op: str, datatype: Datatype) -> Operand:
    plan, is_summing = b.plan, OPS[op].family in _SUMMING
    if plan.numbers or plan.even:
        b.exact = plan.numbers is Numbers.whole
    elif plan.length > 256 and datatype.is_float and is_summing:
        # The rounding of thousands of terms would excuse a lost one, and in 16 bits any result.
        b.exact |= datatype is not Datatype.fp32 or b.draw.chance(0.5)
    elif plan.plain_numbers and not is_summing:
        b.exact = False  # Among a few whole numbers, a wrong element is often right by chance.
    return start_with(b, op, datatype)


def _eased(draw: Choices, plan: Plan, halvings: int) -> Plan:
    """The plan for one try. A result may be many times larger or smaller than the input, so that size varies."""
    plan = plan._replace(length=max(plan.length >> halvings, 1), least_elements=plan.least_elements >> halvings)
    if not plan.least_elements:
        return plan
    return plan._replace(size=round(plan.least_elements * draw.pick(1.1, draw.log_uniform(0.02, 1.5))))
