"""The plans that an operator's cases take in turn, so that a short run owes no size or call pattern to luck."""

import itertools
import random
from collections.abc import Iterator
from functools import lru_cache

from ..core import Datatype
from ..ops import OPS
from .choices import Choices
from .families.weights import weight_kinds
from .plans import SMALL_SIZES, THREAD_COUNTS, TILE, Long, Move, Plan, Weights
from .scope import Scope
from .sources import Seeded, Turn

#: The number of turns after which every kind of plan has come up.
ROUND = 25
#: These two turns sweep a dimension through all remainders of a tile, half each. They also make the same decisions
#: on other data, which shows a process-wide cache that is keyed on too little.
_SWEEP, _TWIN = 5, 6
_HUGE = 2**18 + 1
#: Their kernels see one flat run of elements, whatever the shape.
_FLAT_FAMILIES = ("unary", "binary", "reshape")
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
    large = [*_long_layers(draw, op, kinds), *_long_inputs(draw, op, layer=bool(kinds)), *_broad(draw, op)]
    large = [plan._replace(plain_numbers=True) for plan in large]
    small = [Plan(round(draw.along(SMALL_SIZES))) for _ in range(ROUND - 3 - len(large))]
    small.insert(1, Plan(draw.between(60, 400), moves=_EVERY_CALL))
    large, small = _with_settings(draw, large, kinds, threaded=(1, 1, 0)), _with_settings(draw, small, kinds, (0, 1, 0))
    plans = large + small
    if kinds:
        remainders = zip(draw.sample(range(TILE), TILE), draw.sample(range(TILE), TILE), strict=True)
        plans = [plan if plan.least_elements else plan._replace(remainders=next(remainders, None)) for plan in plans]

    # A run of fewer cases gets a sample of everything, and a small one to start with.
    first = plans.pop(len(large))
    random.Random(seed).shuffle(plans)
    plans.insert(0, first)
    start = draw.between(TILE + 1, 4 * TILE)
    sweep = Plan(16, long=Long.sweep, moves=(Move.stay, *[Move.increment] * 7), plain_numbers=True)
    sweep = sweep._replace(weights=kinds[0] if kinds else None)
    plans[_SWEEP:_SWEEP] = [sweep._replace(length=start), sweep._replace(length=start + TILE // 2)]
    return plans


def _with_settings(draw: Choices, plans: list[Plan], kinds: list[Weights], threaded: tuple[int, ...]) -> list[Plan]:
    """Deals out thread counts, alignments and the kinds of weights that are still open."""
    counts, aligned = itertools.cycle(THREAD_COUNTS), draw.between(0, 3)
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
    lengths = (1030, 2600) if OPS[op].family == "convolution" else (4100, 10_000)
    for kind in kinds * (2 if len(kinds) < 3 else 1):
        yield _long(draw, Long.axis, *lengths, Move.setup)._replace(weights=kind)
        yield _long(draw, Long.own, *lengths, Move.invoke)._replace(weights=kind)


def _long_inputs(draw: Choices, op: str, *, layer: bool) -> Iterator[Plan]:
    family = OPS[op].family
    tour = (Move.next_axis, Move.next_axis)
    if family in _FLAT_FAMILIES:
        yield _long(draw, Long.each_axis, 1030, 3000, *tour)._replace(rank=3, size=3)
        yield _long(draw, Long.axis, 4100, 20_000)._replace(size=3)
        return
    yield _long(draw, Long.each_axis, *((1030, 2600) if layer else (4100, 6000)), *tour)._replace(rank=3)
    if family in ("convolution", "pooling"):
        yield _long(draw, Long.window, 260, 1100)
    if layer:
        if family == "matmul":
            yield _long(draw, Long.axis, 2**15 + 1, 70_000)._replace(size=2)
        return
    yield _long(draw, Long.each_axis, 1030, 3000, *tour)._replace(rank=draw.between(4, 6))
    yield _long(draw, Long.axis, 2**16 + 1, 70_000)._replace(size=2)
    yield _long(draw, Long.axis, 4100, 12_000, Move.setup)
    yield _long(draw, Long.axis, 4100, 12_000)._replace(axis=-2)
    yield _long(draw, Long.own, 1030, 5000, Move.invoke)
    yield _long(draw, Long.own, 4100, 12_000)


def _broad(draw: Choices, op: str) -> Iterator[Plan]:
    """Tensors that are cut into blocks along several dimensions at once."""
    yield Plan(round(draw.log_uniform(3000, 12_000)), moves=(Move.stay, Move.one_dimension))
    yield Plan(_HUGE, moves=(Move.stay,), least_elements=_HUGE)
