"""The plans that an operator's cases take in turn, so that a short run owes no size or call pattern to luck."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from ..core import MAX_RANK, Datatype
from ..ops import OPS
from .choices import Choices
from .families.reduction import REDUCTIONS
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
    # A round has room for only so many. The others get small cases, and their turn in a later round.
    chosen = kinds if len(kinds) <= _MOST_KINDS else [kinds[0], *draw.sample(kinds[1:-1], _MOST_KINDS - 2), kinds[-1]]
    sweeps = _sweeps(draw, op, kinds)
    large = [*_long_layers(draw, op, chosen), *_long_inputs(draw, op, layer=bool(kinds)), *_broad(draw, op)]
    large += [*_banks(draw, op, chosen), *_usual_windows(draw, op, kinds)]
    large = [plan._replace(plain_numbers=True) for plan in large]
    deep = [_deep_bank(draw, op, kind) for kind in kinds[:1]]
    spare_turns = ROUND - 1 - len(sweeps) - len(large) - len(deep)
    small = [Plan(round(draw.along(SMALL_SIZES)), most_steps=5) for _ in range(spare_turns)]
    small.insert(1, Plan(draw.between(60, 400), moves=_EVERY_CALL))
    plans = _with_settings(draw, small, kinds, threaded=(0, 1, 0)) + _with_settings(draw, large, kinds, (1, 1, 0))
    first, *others = plans + deep + sweeps[2:]

    others = draw.sample(others, len(others))
    cheap = sorted(others, key=lambda plan: (max(plan.size, plan.length) >= 8192, len(plan.siblings)))[
        : _CHEAP_TURNS - 3
    ]
    plans = [first, *cheap, *(plan for plan in others if not any(plan is early for early in cheap))]
    plans[_SWEEP:_SWEEP] = sweeps[:2]
    return plans


def _sweeps(draw: Choices, op: str, kinds: list[Weights]) -> list[Plan]:
    """Eight steps each, which go through every remainder of two tiles. A layer has turns to spare for only one."""
    sweep = Plan(16, long=Long.sweep, moves=(Move.stay, *[Move.increment] * 7), plain_numbers=True)
    if kinds:  # Each remainder of the rows then meets a partial tile of channels.
        sweep = sweep._replace(weights=kinds[0], channels=(TILE - 1, TILE - 1))
    start, count = draw.between(2 * TILE + 1, 4 * TILE), TILE if kinds else 2 * TILE
    sweeps = [sweep._replace(length=start + first) for first in range(0, count, 8)]
    if op in REDUCTIONS:  # Along the swept axis and across it, there are different kernels.
        return [plan._replace(siblings=(plan._replace(axis=-2),)) for plan in sweeps]
    return sweeps


def _banks(draw: Choices, op: str, kinds: list[Weights]) -> Iterator[Plan]:
    for kind in kinds[1:]:
        yield _together(*_bank(draw, op, kind, TILE + 1, TILE + 1, *[Move.invoke, Move.setup] * kind.dynamic))
    for kind in kinds[:1]:
        yield _together(*_bank(draw, op, kind, TILE + 1, TILE + 1, *[Move.increment] * 3))


def _deep_bank(draw: Choices, op: str, kind: Weights) -> Plan:
    """Its first layer has long sums, and more than a tile of rows and of outputs. Threads would split those up."""
    lengths, side = ((1030, 1100), 3) if OPS[op].family == "convolution" else ((4100, 4400), 9)
    channels = TILE, draw.between(2 * TILE + 1, 45)
    deep = _long(draw, Long.axis, *lengths)._replace(size=8400, rank=2, side=side, channels=channels, weights=kind)
    others = _bank(draw, op, kind, 2 * TILE + 1 if op == "depthwise_convolution_2d" else 1, 2 * TILE + 1)
    return _together(deep._replace(plain_numbers=True), *others)


def _bank(draw: Choices, op: str, kind: Weights, least_inputs: int, least_outputs: int, *moves: Move) -> list[Plan]:
    """A layer's channels cannot be swept, so one case has a layer for each remainder of a tile."""
    inputs = draw.sample(range(least_inputs, least_inputs + TILE), TILE)
    layer = Plan(2, long=Long.sweep, length=draw.between(5, 12), moves=(Move.stay, *moves), weights=kind)
    layers = [layer._replace(channels=pair) for pair in zip(inputs, itertools.count(least_outputs))]
    if op in ("convolution_2d", "deconvolution_2d"):
        groups = draw.between(2, 4)
        layers.append(layer._replace(channels=(groups * draw.between(2, 9), draw.between(17, 31)), groups=groups))
    # A single row, as in decoding a token, often has kernels of its own, which take many outputs at once.
    channels = draw.between(33, 47), draw.between(130, 170)
    layers.append(Plan(300, rank=2, side=1, channels=channels, weights=kind))
    # Sums that are long enough to be cut into blocks, yet so short that the bounds show a loss of precision.
    channels = draw.between(130, 300), draw.between(9, 15)
    return [*layers, Plan(300, rank=2, side=3, channels=channels, weights=kind, even=True)]


def _usual_windows(draw: Choices, op: str, kinds: list[Weights]) -> Iterator[Plan]:
    """The windows of real models have kernels of their own, for whole vectors of channels and several pixels."""
    if OPS[op].family in ("convolution", "pooling") and op not in ("deconvolution_2d", "unpooling_2d"):
        image = Plan(900, long=Long.axis, axis=-2, moves=(Move.stay,), weights=next(iter(kinds), None), even=True)
        plans = (
            image._replace(window=window, length=draw.between(19, 26), channels=(draw.between(17, 36), TILE + 3))
            for window in ((2, 2), (3, 1), (3, 2), (5, 1), (5, 2))
        )
        yield _together(*plans)


def _together(first: Plan, *others: Plan) -> Plan:
    return first._replace(siblings=others)


def _with_settings(draw: Choices, plans: list[Plan], kinds: list[Weights], threaded: tuple[int, ...]) -> list[Plan]:
    """Deals out thread counts, alignments and the kinds of weights that are still open."""
    few, many = (draw.sample(counts, len(counts)) for counts in (FEW_THREADS, MANY_THREADS))
    counts, aligned = itertools.cycle(itertools.chain(*zip(many, few, strict=False))), draw.between(0, 3)
    weights = itertools.cycle(draw.sample(kinds, len(kinds)))
    return [
        plan._replace(
            threads=plan.threads if plan.even else next(counts) if is_threaded or plan.least_elements else 1,
            least_aligned=number % 4 == aligned,
            weights=plan.weights or next(weights, None),
        )
        for number, (plan, is_threaded) in enumerate(zip(plans, itertools.cycle(threaded)))
    ]


def _long(draw: Choices, long: Long, least: int, greatest: int, *moves: Move) -> Plan:
    length = round(draw.log_uniform(least, greatest))
    return Plan(6, long=long, length=length, moves=(Move.stay, *moves))


def _long_layers(draw: Choices, op: str, kinds: list[Weights]) -> Iterator[Plan]:
    """For each kind of weights, a layer with many input channels beside one with many outputs."""
    # A window multiplies the work, and the depth of the sums.
    has_window = OPS[op].family == "convolution"
    long, longer = ((1030, 2600), (4100, 6000)) if has_window else ((4100, 9000), (2**15 + 1, 40_000))

    def pair(kind: Weights, lengths: tuple[int, int], *moves: Move) -> list[Plan]:
        return [_long(draw, long, *lengths, *moves)._replace(weights=kind) for long in (Long.axis, Long.own)]

    for kind in kinds[:1]:  # The other dimensions fill a tile too.
        side = 3 if has_window else 9
        yield _together(*(plan._replace(side=side, rank=2, channels=(13, 13)) for plan in pair(kind, long)))
    for kind in kinds[1:]:
        yield _together(*pair(kind, long, draw.pick(Move.setup, Move.invoke)))
    for kind in kinds if len(kinds) < 3 else kinds[:1]:
        yield _together(*pair(kind, longer, draw.pick(Move.setup, Move.invoke)))


def _long_inputs(draw: Choices, op: str, *, layer: bool) -> Iterator[Plan]:
    family = OPS[op].family
    tour = (Move.next_axis, Move.next_axis)
    if family in _FLAT_FAMILIES:
        yield _long(draw, Long.each_axis, 1030, 3000, *tour)._replace(rank=3, size=3)
        yield _long(draw, Long.axis, 4100, 20_000)._replace(size=3)
        return
    lengths = (8300, 9000) if family == "convolution" else (2**14 + 1, 18_000)
    channels = (5, 3) if layer else None  # With only one, a wrong row is often right by chance.
    yield _long(draw, Long.each_axis, *lengths, *tour)._replace(rank=3, size=4, channels=channels)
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


def _broad(draw: Choices, op: str) -> Iterator[Plan]:
    """Tensors that are cut into blocks along several dimensions at once."""
    size, threads = round(draw.log_uniform(5000, 10_000)), draw.choice(MANY_THREADS[1:])
    yield Plan(size, threads, moves=(Move.stay, Move.one_dimension), rank=2, even=True)
    yield Plan(_HUGE, moves=(Move.stay,), least_elements=_HUGE)
    if OPS[op].family == "attention":  # Several blocks of keys, for several vectors of queries.
        yield _long(draw, Long.own, 200, 400)._replace(size=8000, rank=3, side=20, axis=-2)
    if OPS[op].family in _RANKED_FAMILIES:  # Kernels merge or drop dimensions of 1, and so seldom see them all.
        for rank in (MAX_RANK - 1, MAX_RANK):
            yield Plan(800, moves=(Move.stay,), rank=rank, side=3)
