"""The plans that a cell's cases take in turn: its crossed factors, its sizes, and small cases in the other turns."""

import itertools
from functools import lru_cache

from ..core import Datatype
from .choices import Choices
from .covering import Factor, Level, Settings, cover, deck
from .factors import CALLER, TABLE_OF, WEIGHTS, SizedCase
from .families.weights import weight_kinds
from .plans import FEW_THREADS, MANY_THREADS, SMALL_SIZES, TILE, Bounds, Long, Move, Plan, Weights
from .scope import Scope
from .sources import Seeded, Turn

#: The number of turns after which every kind of plan has come up.
ROUND = 25
#: This turn makes the same decisions as the one before, on other data. In a layer, that shows a process-wide cache
#: that is keyed on too little.
_TWIN = 6
#: A probe, and the opening of a timed run, take only the first turns. The costliest plans come after these.
_CHEAP_TURNS = 8
#: Small cases have most of the reshapes and special values. A layer's sizes make room for this many, if they can.
_SMALL_TURNS = 7
_EVERY_CALL = (
    *(Move.stay, Move.setup, Move.invoke, Move.all_dimensions),
    *(Move.invoke, Move.setup, Move.setup, Move.one_dimension),
)


def stream_number(turn: int) -> int:
    """The turn whose stream of decisions this one uses."""
    return turn - 1 if turn % ROUND == _TWIN else turn


def scheduled_plan(op: str, datatype: Datatype, turn: Turn, scope: Scope) -> Plan:
    number, place = divmod(turn.number, ROUND)
    plan = _round(op, datatype, turn.seed + number, "large_sizes" not in scope.avoid)[place]
    return plan._replace(
        threads=1 if "threads" in scope.avoid else plan.threads,
        least_aligned=plan.least_aligned and "least_alignment" not in scope.avoid,
    )


def factors_of(op: str, datatype: Datatype) -> list[Factor]:
    """The factors of the operator's table, with the cell's kinds of weights."""
    levels = tuple(
        # Libraries seldom take weights of a few bits transposed, and a refusal would cost all nodes of the case.
        Level(str(kind), {"weights": kind}, 16 if place else 30, ("transposed weights",) * kind.filter.is_packed)
        for place, kind in enumerate(weight_kinds(op, datatype))
    )
    factors = *TABLE_OF[op].factors, *CALLER
    return [factor._replace(levels=levels) if factor is WEIGHTS else factor for factor in factors]


@lru_cache(maxsize=4)
def _round(op: str, datatype: Datatype, seed: int, with_sizes: bool) -> list[Plan]:
    draw, table, kinds = Choices(Seeded(seed), Scope()), TABLE_OF[op], weight_kinds(op, datatype)
    base = {"size": 60, "plain_numbers": True, **table.settings}
    crossed = [_together(*(Plan(**base | node) for node in nodes)) for nodes in cover(factors_of(op, datatype), draw)]
    # Libraries lack many rows of datatypes, so the cases with one kind of weights do not all have the same.
    seen = [plan.weights for plan in crossed]
    crossed = [plan._replace(datatypes=seen[:at].count(plan.weights)) for at, plan in enumerate(crossed)]
    sized = _sized(draw, table.sizes * with_sizes, kinds)
    twins = _row_sweeps(draw, kinds)
    while len(crossed) + len(sized) + len(twins) + _SMALL_TURNS >= ROUND and _fold(draw, sized, crossed):
        pass

    spare = ROUND - 1 - len(crossed) - len(sized) - len(twins)
    if spare < 0:  # The array has come out with more cases than it needs, which is rare.
        return _round(op, datatype, int(draw.fraction() * 2**52), with_sizes)
    small = [Plan(round(draw.along(SMALL_SIZES)), most_steps=5) for _ in range(spare)]
    small.insert(1, Plan(draw.between(60, 400), moves=_EVERY_CALL))
    first, *small = _with_settings(draw, small, kinds, threaded=(0, 1, 0))
    # Crossed nodes never have weights of a few bits transposed, so these do.
    small = [
        plan._replace(flags=("transpose_weights",)) if plan.weights and plan.weights.filter.is_packed else plan
        for plan in small
    ]
    others = [*small, *crossed, *_with_settings(draw, sized, kinds, threaded=(1, 1, 0))]
    others = draw.sample(others, len(others))
    # Without a layer's twins, a crossed plan takes the second of their turns: two small ones would be much the same.
    twins = twins or [others.pop(next(at for at, plan in enumerate(others) if plan is crossed[0]))]
    by_cost = sorted(range(len(others)), key=lambda at: _is_costly(others[at]))
    early = by_cost[: _CHEAP_TURNS - 1 - len(twins)]
    plans = [first, *(others[at] for at in early), *(plan for at, plan in enumerate(others) if at not in early)]
    plans[_TWIN + 1 - len(twins) : _TWIN + 1 - len(twins)] = twins
    assert len(plans) == ROUND
    return plans


def _is_costly(plan: Plan) -> tuple[bool, bool]:
    return max(plan.size, plan.length) >= 8192, len(plan.siblings) > 4


def _together(first: Plan, *others: Plan) -> Plan:
    return first._replace(siblings=(*first.siblings, *others))


def _sized(draw: Choices, sizes: tuple[SizedCase, ...], kinds: list[Weights]) -> list[Plan]:
    """A plan for each size. Its `threads` are 0 if the size leaves them open."""

    def plan(settings: Settings, kind: Weights | None) -> Plan:
        drawn = {name: next(deck(value, draw)) for name, value in {"threads": 0, **settings}.items()}
        # A layer's widest tiles may come up only here, so their clamps are to show too.
        return Plan(**drawn, weights=kind, plain_numbers=True, bounds=Bounds.both if kind else None)

    any_kind: list[Weights | None] = [None]
    return [
        _together(*(plan(settings, kind) for settings in size.nodes))
        for size in sizes
        for kind in kinds[: size.kinds] or any_kind
    ]


def _fold(draw: Choices, sized: list[Plan], crossed: list[Plan]) -> bool:
    """Frees a turn, if it can: the nodes of a size join a crossed case with the same kind of weights."""
    for place, plan in enumerate(sized):
        if plan.weights:
            hosts = [at for at, host in enumerate(crossed) if host.weights == plan.weights]
            at = draw.choice([at for at in hosts if plan.threads in (0, crossed[at].threads)])
            crossed[at] = _together(crossed[at], sized.pop(place)._replace(siblings=()), *plan.siblings)
            return True
    return False


def _row_sweeps(draw: Choices, kinds: list[Weights]) -> list[Plan]:
    """A layer's twins: eight steps each, in which each remainder of a tile of rows meets a partial tile of channels."""
    start = draw.between(2 * TILE + 1, 4 * TILE)
    sweep = Plan(16, moves=(Move.stay, *[Move.increment] * 7), long=Long.axis, axis=-2, plain_numbers=True, side=1)
    return [
        sweep._replace(length=start + first, channels=TILE - 1, outputs=TILE - 1, weights=kind)
        for kind in kinds[:1]
        for first in (0, TILE // 2)
    ]


def _with_settings(draw: Choices, plans: list[Plan], kinds: list[Weights], threaded: tuple[int, ...]) -> list[Plan]:
    """Deals out the thread counts, alignments and kinds of weights that are still open."""
    counts, weights = deck([*FEW_THREADS, *MANY_THREADS], draw), deck(kinds or None, draw)
    aligned, pattern = draw.between(0, 3), itertools.cycle(threaded)
    return [
        plan._replace(
            threads=plan.threads if plan.threads and plan.plain_numbers else next(counts) if next(pattern) else 1,
            least_aligned=number % 4 == aligned,
            weights=plan.weights or next(weights),
        )
        for number, plan in enumerate(plans)
    ]
