"""The plans that an operator's cases take in turn, so that a short run owes no size or call pattern to luck."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from ..core import MAX_RANK, Datatype
from ..ops import OPS
from .choices import Choices
from .families.weights import weight_kinds
from .plans import FEW_THREADS, MANY_THREADS, SMALL_SIZES, TILE, Long, Move, Plan, Weights
from .scope import Scope
from .sources import Seeded, Turn

#: The number of turns after which every kind of plan has come up.
ROUND = 25
#: These two turns are sweeps that make the same decisions on other data.
#: That shows a process-wide cache that is keyed on too little.
_SWEEP, _TWIN = 5, 6
#: A probe, and the opening of a timed run, take only the first turns. The costliest plans come after these.
_CHEAP_TURNS = 8
_MOST_KINDS = 8
_HUGE = 2**18 + 1
#: Their kernels see one flat run of elements, whatever the shape.
_FLAT_FAMILIES = ("unary", "binary", "reshape")
_RANKED_FAMILIES = ("binary", "movement", "reduction")
_EVERY_CALL = (
    *(Move.stay, Move.setup, Move.invoke, Move.all_dimensions),
    *(Move.invoke, Move.setup, Move.setup, Move.one_dimension),
)


def stream_number(turn: int) -> int:
    """The turn whose stream of decisions this one uses."""
    return turn - 1 if turn % ROUND == _TWIN else turn


def scheduled_plan(op: str, datatype: Datatype, turn: Turn, scope: Scope) -> Plan:
    number, place = divmod(turn.number, ROUND)
    plan = _round(op, datatype, turn.seed + number)[place]
    if "large_sizes" in scope.avoid and plan.plain_numbers and plan.long is not Long.sweep:
        plan = Plan(100, plan.threads, plan.least_aligned, weights=plan.weights)
    return plan._replace(
        threads=1 if "threads" in scope.avoid else plan.threads,
        least_aligned=plan.least_aligned and "least_alignment" not in scope.avoid,
    )


@lru_cache(maxsize=4)
def _round(op: str, datatype: Datatype, seed: int) -> list[Plan]:
    draw = Choices(Seeded(seed), Scope())
    kinds = weight_kinds(op, datatype)
    sweeps = _sweeps(draw, kinds)
    large = [*_long_layers(draw, op, kinds), *_long_inputs(draw, op, layer=bool(kinds)), *_broad(draw)]
    if OPS[op].family in _RANKED_FAMILIES:  # Kernels merge or drop dimensions of 1, and so seldom see them all.
        large += [
            Plan(800, moves=(Move.stay, Move.all_dimensions), rank=rank, side=3) for rank in (MAX_RANK - 1, MAX_RANK)
        ]
    large = [plan._replace(plain_numbers=True) for plan in large]
    small = [Plan(round(draw.along(SMALL_SIZES))) for _ in range(ROUND - 1 - len(sweeps) - len(large))]
    small.insert(1, Plan(draw.between(60, 400), moves=_EVERY_CALL))
    plans = _with_settings(draw, small, kinds, threaded=(0, 1, 0)) + _with_settings(draw, large, kinds, (1, 1, 0))
    first, *others = _with_remainders(draw, plans) + sweeps[2:]

    others = draw.sample(others, len(others))
    cheap = [plan for plan in others if max(plan.size, plan.length) < 8192][: _CHEAP_TURNS - 3]
    plans = [first, *cheap, *(plan for plan in others if not any(plan is early for early in cheap))]
    plans[_SWEEP:_SWEEP] = sweeps[:2]
    return plans


def _sweeps(draw: Choices, kinds: list[Weights]) -> list[Plan]:
    """Eight steps each, which go through every remainder of two tiles. A layer has turns to spare for only one."""
    sweep = Plan(16, long=Long.sweep, moves=(Move.stay, *[Move.increment] * 7), plain_numbers=True)
    if kinds:  # Each remainder of the rows then meets a partial tile of channels.
        sweep = sweep._replace(weights=kinds[0], remainders=(TILE - 1, TILE - 1))
    start, count = draw.between(TILE + 1, 4 * TILE), TILE if kinds else 2 * TILE
    return [sweep._replace(length=start + first) for first in range(0, count, 8)]


def _with_remainders(draw: Choices, plans: list[Plan]) -> list[Plan]:
    """A layer's channels cannot be swept, so its cases share out their remainders."""
    inputs, outputs = (draw.sample(range(TILE), TILE) * 2 for _ in range(2))
    kinds = {index: plan.weights for index, plan in enumerate(plans) if plan.weights and not plan.least_elements}

    def urgency(index: int) -> tuple[int, bool, bool]:
        """The least choice, then plain numbers, which hide nothing, then static weights, whose depth cannot change."""
        return kinds[index].depth_multiple, plans[index].plain_numbers, not kinds[index].dynamic

    dealt = list(plans)
    for index in sorted(kinds, key=urgency, reverse=True):
        depth = next((left for left in inputs if left % kinds[index].depth_multiple == 0), 0)
        if depth in inputs:
            inputs.remove(depth)
        dealt[index] = plans[index]._replace(remainders=(depth, outputs.pop()))
    return dealt


def _with_settings(draw: Choices, plans: list[Plan], kinds: list[Weights], threaded: tuple[int, ...]) -> list[Plan]:
    """Deals out thread counts, alignments and the kinds of weights that are still open."""
    few, many = (draw.sample(counts, len(counts)) for counts in (FEW_THREADS, MANY_THREADS))
    counts, aligned = itertools.cycle(itertools.chain(*zip(many, few, strict=False))), draw.between(0, 3)
    weights = itertools.cycle(draw.sample(kinds, len(kinds)))
    return [
        plan._replace(
            threads=next(counts) if is_threaded or plan.least_elements else 1,
            least_aligned=number % 4 == aligned,
            weights=plan.weights or next(weights, None),
        )
        for number, (plan, is_threaded) in enumerate(zip(plans, itertools.cycle(threaded)))
    ]


def _long(draw: Choices, long: Long, least: int, greatest: int, *moves: Move) -> Plan:
    length = round(draw.log_uniform(least, greatest))
    return Plan(6, long=long, length=length, moves=(Move.stay, *moves))


def _long_layers(draw: Choices, op: str, kinds: list[Weights]) -> Iterator[Plan]:
    """Each kind of weights with many input channels and a second setup, and with many outputs and a second invoke."""
    # A window multiplies the work, and the depth of the sums.
    long, longer = (
        ((1030, 2600), (4100, 6000)) if OPS[op].family == "convolution" else ((4100, 9000), (2**15 + 1, 40_000))
    )
    again = kinds if len(kinds) < 3 else kinds[:1]
    # A round has room for only so many. The others get small cases, and their turn in a later round.
    kinds = kinds if len(kinds) <= _MOST_KINDS else [kinds[0], *draw.sample(kinds[1:], _MOST_KINDS - 1)]
    for kind, lengths in [*((kind, long) for kind in kinds), *((kind, longer) for kind in again)]:
        yield _long(draw, Long.axis, *lengths, Move.setup)._replace(weights=kind)
        yield _long(draw, Long.own, *lengths, Move.invoke)._replace(weights=kind)


def _long_inputs(draw: Choices, op: str, *, layer: bool) -> Iterator[Plan]:
    family = OPS[op].family
    tour = (Move.next_axis, Move.next_axis)
    if family in _FLAT_FAMILIES:
        yield _long(draw, Long.each_axis, 1030, 3000, *tour)._replace(rank=3, size=3)
        yield _long(draw, Long.axis, 4100, 20_000)._replace(size=3)
        return
    lengths = (8300, 9000) if family == "convolution" else (2**14 + 1, 18_000)
    yield _long(draw, Long.each_axis, *lengths, *tour)._replace(rank=3, size=4)
    if family in ("convolution", "pooling"):
        yield _long(draw, Long.window, 260, 1100, Move.invoke, Move.setup)
    if layer:
        return
    rank = draw.between(4, 6)
    yield _long(draw, Long.each_axis, 1030, 2200, *[Move.next_axis] * (rank - 1))._replace(rank=rank)
    yield _long(draw, Long.axis, 2**16 + 1, 70_000)._replace(size=2)
    yield _long(draw, Long.axis, 4100, 12_000, Move.setup)
    yield _long(draw, Long.axis, 4100, 12_000)._replace(axis=-2)
    yield _long(draw, Long.own, 4100, 12_000, Move.invoke)
    yield _long(draw, Long.own, 4100, 12_000)._replace(axis=-2)


def _broad(draw: Choices) -> Iterator[Plan]:
    """Tensors that are cut into blocks along several dimensions at once."""
    yield Plan(round(draw.log_uniform(3000, 12_000)), moves=(Move.stay, Move.one_dimension))
    yield Plan(_HUGE, moves=(Move.stay,), least_elements=_HUGE)
