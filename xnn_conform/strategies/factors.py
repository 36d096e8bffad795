"""What a default run's cases of a cell reach: for each family of operators, a table of factors and a list of sizes.

The factors are what kernels branch on, and `covering.py` crosses them. The sizes cost too much for that, so each comes
once. tools/factor_tables.py puts both into docs/reference/generators.md.
"""

from typing import Any, NamedTuple

from ..core import CELL_DATATYPES, MAX_RANK
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from .covering import Factor, Level, Settings
from .plans import EACH_CHANNEL, FEW_THREADS, MANY_THREADS, Bounds, Long, Move, Numbers, Padding, Partner


class SizedCase(NamedTuple):
    """A case of some nodes side by side. The first node's settings say which steps and threads it has."""

    name: str
    nodes: tuple[Settings, ...]
    #: For how many of a layer's kinds of weights it comes, from the plainest on. With 0 it comes once, with any kind.
    kinds: int = 0


class FactorTable(NamedTuple):
    title: str
    ops: tuple[str, ...]
    #: What its crossed nodes have, unless a level says otherwise.
    settings: Settings
    factors: tuple[Factor, ...]
    sizes: tuple[SizedCase, ...]


def _level(name: str, *, repeats: int = 0, voids: tuple[str, ...] = (), **settings: Any) -> Level:
    return Level(name, settings, repeats, voids)


def _factor(name: str, *levels: Level, per_case: bool = False, telling: bool = False) -> Factor:
    return Factor(name, levels, per_case, telling)


def _counts(name: str, field: str, *ranges: range | list[int], repeats: int = 0, telling: bool = True) -> Factor:
    """A factor whose levels are ranges of one size. The first level has the repeats."""

    def label(counts: range | list[int]) -> str:
        return ", ".join(map(str, counts)) if len(counts) < 4 else f"{counts[0]} to {counts[-1]}"

    levels = [Level(label(counts), {field: counts}, repeats * (counts is ranges[0])) for counts in ranges]
    return Factor(name, tuple(levels), telling=telling)


def _flag(name: str, flag: str) -> Factor:
    return _factor(name, _level("no", flags=()), _level("yes", flags=(flag,)))


def _tails(after: int) -> list[int]:
    """Whole tiles, and then each remainder of 32 that is not a whole vector of 16."""
    return [after + tail for tail in range(1, 32) if tail != 16]


def _ops(*families: str, but: tuple[str, ...] = ()) -> tuple[str, ...]:
    return tuple(op.name for op in OPS.values() if op.family in families and op.name not in but)


# Factors. Nodes whose last dimension may change take four steps, in which it grows by one, so their sizes are 4 apart.

_GROWING = {"moves": (Move.stay, Move.increment, Move.increment, Move.increment)}
_ONE_STEP = {"moves": (Move.stay,)}
#: Every table has these too.
CALLER = (
    _factor("threads", _level("1", threads=1), _level("2 to 16", threads=[*FEW_THREADS, *MANY_THREADS]), per_case=True),
    _factor("alignment", _level("usual", least_aligned=False), _level("least", least_aligned=True), per_case=True),
)
_ARITHMETIC = _factor(
    "arithmetic", _level("fast", consistent=False), _level("consistent", consistent=True), per_case=True
)
_BOUNDS = _factor(
    "bounds",
    _level("both bite", bounds=Bounds.both),
    _level("none", bounds=Bounds.none),
    _level("only the lower", bounds=Bounds.only_lower),
    telling=True,
)
_FRACTIONS, _EXTREME = _level("ordinary", numbers=Numbers.ordinary), _level("extreme", numbers=Numbers.extreme)
_RANGE = _factor("numbers", _FRACTIONS, _level("of many magnitudes", numbers=Numbers.spread), _EXTREME, per_case=True)
_ORDINARY_OR_EXTREME = _factor("numbers", _FRACTIONS, _EXTREME, per_case=True)
_TERMS = _factor("numbers", _FRACTIONS, _level("whole", numbers=Numbers.whole))
_BATCH = _counts("batch", "batch", [1], [2, 3], telling=False)
#: After 128, 64 and 32 elements, so that every loop of a kernel runs.
_ELEMENTS = _counts("elements in a row", "channels", range(225, 257, 4), range(1, 16), repeats=8)
_CHANNELS = _counts("channels", "channels", range(97, 129, 4), range(4, 16), repeats=8)
_FIXED_CHANNELS = _counts("channels", "channels", _tails(32), [32, 48, 64], range(4, 16), repeats=30)
#: Reductions across rows take 7 in a pass. From 65 on, narrow rows are read several at a time, and in blocks.
_PASSES = _counts("rows", "rows", range(8, 22), range(1, 8), range(65, 100))
_ROWS = _counts("rows", "rows", range(2, 6), [1])
_KEEP_DIMS = _flag("keep_dims", "keep_dims")

_PARTNER = _factor(
    "other operand",
    _level("same shape", partner=Partner.same, repeats=8),
    _level("one element", partner=Partner.scalar, repeats=4),
    _level("one element, first", partner=Partner.scalar_first, repeats=4),
    _level("a row", partner=Partner.row, rows=3),
    _level("a row, for many", partner=Partner.row, rows=range(33, 40)),
    _level("a column", partner=Partner.column, rows=3),
)
_AXES = _factor(
    "axes",
    _level("the last", axes=(-1,), repeats=8),
    _level("the rows", axes=(-2,), repeats=8),
    _level("both", axes=(-2, -1)),
    _level("the last and one apart", axes=(-3, -1), height=2),
    _level("the rows and one apart", axes=(-4, -2), batch=2, height=2),
)
_TARGET = _factor("to", *(_level(datatype, target=datatype) for datatype in CELL_DATATYPES), per_case=True)
#: What moves as one is a kernel's element, and those of 1, 2, 3, 4 and 8 bytes have their own kernels.
_UNIT = _factor(
    "elements that stay together",
    _level("1", channels=1, repeats=15),
    *(_level(str(count), channels=count) for count in (2, 3, 4)),
    _level("5 to 9", channels=range(5, 10)),
)
_MODES = ("align_corners", "tensorflow_legacy_mode")

_WINDOWS = (
    _level("3 taps", kernel=[(1, 3), (3, 1)]),
    *(_level(f"{side}x{side}", kernel=(side, side)) for side in (2, 3, 5)),
    _level("oblong", kernel=[(2, 3), (4, 2), (2, 5), (3, 4), (3, 7), (7, 4)]),
)
_WINDOW = _factor("window", *_WINDOWS)
_FILTER = _factor("window", *_WINDOWS, _level("1x1", kernel=(1, 1), voids=("stride", "dilation", "padding")))
_STRIDE = _factor(
    "stride",
    _level("1", strides=(1, 1)),
    _level("2", strides=(2, 2)),
    _level("unequal", strides=[(1, 2), (3, 1), (2, 3)]),
)
_DILATION = _factor("dilation", _level("1", dilations=(1, 1)), _level("more", dilations=[(2, 2), (2, 3), (3, 2)]))
_EXPLICIT_PADDING = _factor(
    "padding",
    _level("none", padding=Padding.none),
    _level("all round", padding=Padding.even),
    _level("uneven", padding=Padding.uneven),
)
_PADDING = _factor("padding", *_EXPLICIT_PADDING.levels, _level("SAME", padding=Padding.same))
#: The result's, or in a deconvolution and an unpooling the input's.
_PIXELS = _factor(
    "pixels", _level("3 rows of 5 to 11", height=3, rows=range(5, 12)), _level("1", height=1, rows=1), telling=False
)

#: Its levels are the kinds of weights that a cell has. The plainest is repeated 30 times, and each other 16 times.
WEIGHTS = Factor("kind of weights", (), per_case=True)
_CALLS = _factor(
    "later steps",
    _level("one more row", moves=(Move.stay, Move.increment)),
    _level("invoke, then setup", moves=(Move.stay, Move.invoke, Move.setup)),
    per_case=True,
)
_BIAS = _factor("bias", _level("yes", bias=True), _level("no", bias=False))
_LAYER = (WEIGHTS, _CALLS, _BOUNDS, _TERMS)
_PRODUCT = (
    _counts("input channels", "channels", _tails(32), [16, 32, 64], range(1, 16)),
    _counts("output channels", "outputs", _tails(96), [32, 64, 128], range(4, 32)),
    _counts("rows", "rows", range(17, 33), range(2, 17), [1], telling=False),
)
_IMAGE_LAYER = (*_LAYER, _BIAS, _FILTER, _STRIDE, _DILATION, _PIXELS, _BATCH)
_GROUPED = (
    _counts("input channels in a group", "channels", range(17, 32), [8, 16, 32], range(1, 8)),
    _counts("output channels in a group", "outputs", _tails(32), [32, 48, 64], range(4, 16)),
)
_GROUPS = (_level("1", groups=1), _level("2 or 3", groups=[2, 3]))
_DEPTHWISE = _level("one for each channel", groups=EACH_CHANNEL, voids=(_GROUPED[1].name,))

# Sizes.

ALL_KINDS = 99
_TOUR = (Move.stay, Move.next_axis, Move.next_axis)
_HUGE = 2**18 + 1


def _size(name: str, *nodes: Settings, kinds: int = 0) -> SizedCase:
    return SizedCase(name, nodes, kinds)


def _long(long: Long, least: int, greatest: int, **settings: Any) -> Settings:
    return {"size": 6, "long": long, "length": range(least, greatest + 1), **_ONE_STEP, **settings}


def _long_layers(name: str, least: int, greatest: int, kinds: int, **settings: Any) -> SizedCase:
    settings["moves"] = [(Move.stay, Move.setup), (Move.stay, Move.invoke)]
    nodes = (_long(long, least, greatest, **settings) for long in (Long.axis, Long.own))
    return _size(
        f"One layer with over {least // 1024 * 1024:,} inputs and one with as many outputs, {name}", *nodes, kinds=kinds
    )


_BROAD = (
    _size(
        "All dimensions sizeable at once, about 80 in a matrix, on 9 threads or more",
        {"size": range(5000, 9000), "threads": list(MANY_THREADS[1:]), "rank": 2, "even": True}
        | {"moves": (Move.stay, Move.one_dimension)},
    ),
    _size(
        "Over 262,144 elements, shared among threads",
        {"size": _HUGE, "least_elements": _HUGE, "threads": [*FEW_THREADS, *MANY_THREADS], **_ONE_STEP},
    ),
)
_FLAT = (
    _size("Each of 3 axes over 1,024 in turn", _long(Long.each_axis, 1030, 2800, moves=_TOUR, rank=3, size=3)),
    _size("The last axis over 4,096", _long(Long.axis, 4100, 16_000, size=3)),
    *_BROAD,
)
#: Kernels merge or drop dimensions of 1, and so seldom see them all.
_FULL_RANKS = tuple(
    _size(f"No dimension of 1 at rank {rank}", {"size": 800, "rank": rank, "side": 3, **_ONE_STEP})
    for rank in (MAX_RANK - 1, MAX_RANK)
)
_LONG = (
    _size("Each of 3 axes over 16,384 in turn", _long(Long.each_axis, 2**14 + 1, 18_000, moves=_TOUR, rank=3, size=4)),
    _size(
        "Each of 4 to 6 axes over 1,024 in turn",
        _long(Long.each_axis, 1030, 2000, moves=(Move.stay, *[Move.next_axis] * 5), rank=[4, 5, 6]),
    ),
    _size("The last axis over 65,536", _long(Long.axis, 2**16 + 1, 70_000, size=2)),
    _size("The last axis over 4,096, set up twice", _long(Long.axis, 4100, 10_500, moves=(Move.stay, Move.setup))),
    _size("The axis before it over 4,096", _long(Long.axis, 4100, 10_500, axis=-2)),
    _size(
        "A size that the operator brings in, such as a padding, over 4,096, invoked twice",
        _long(Long.own, 4100, 10_500, moves=(Move.stay, Move.invoke)),
    ),
    _size("The operator's other such size over 4,096", _long(Long.own, 4100, 10_500, axis=-2)),
    *_BROAD,
)
_WIDE_WINDOW = _size(
    "A window of over 256 pixels", _long(Long.window, 260, 900, moves=(Move.stay, Move.invoke, Move.setup))
)
_USUAL_WINDOWS = _size(
    "The windows of real models, on over 16 channels and over 18 pixels in a row",
    *(
        {"size": 60, "height": 3, "rows": range(19, 27), "channels": range(17, 37), "outputs": 19, **_ONE_STEP}
        | {"kernel": (side, side), "strides": (stride, stride), "padding": Padding.even if side % 2 else Padding.none}
        for side, stride in ((2, 2), (3, 1), (3, 2), (5, 1), (5, 2))
    ),
    kinds=1,
)
_WIDE_GROUPS = _size(
    "Groups with over 16 output channels in each",
    {"size": 60, "height": 2, "rows": 5, "channels": range(2, 10), "outputs": range(17, 32), "groups": [2, 3, 4]}
    | _ONE_STEP,
    kinds=ALL_KINDS,
)
_NARROW_LAYERS = _size(
    "A single row with over 128 outputs, and sums of 130 to 300 terms, in which a loss of precision shows",
    {
        "size": 300,
        "rank": 2,
        "side": 1,
        "channels": range(33, 48),
        "outputs": range(130, 171),
        "threads": 1,
        **_ONE_STEP,
    },
    {"size": 300, "rank": 2, "side": 3, "channels": range(130, 301), "outputs": range(9, 16), "even": True},
    kinds=ALL_KINDS,
)

#: For vectors of 4, 8 and 16 lanes, each of these fills a quarter or a half.
_FEW_OUTPUTS = (1, 2, [3, 4], range(5, 9))
_THIN_PRODUCTS = _size(
    "Products with 1 to 8 outputs, with a single tile of rows for whole panels, and with one row in either layout",
    *(
        {"size": 60, "rows": range(9, 24), "channels": channels, "outputs": outputs, **_ONE_STEP}
        for outputs in _FEW_OUTPUTS
        for channels in ([20, 24, 44], range(5, 40))
    ),
    *({"size": 60, "rows": rows, "channels": range(65, 80), "outputs": range(49, 65)} for rows in (1, range(2, 6))),
    *(
        {"size": 60, "rows": 1, "channels": range(33, 48), "outputs": range(161, 176), "flags": flags}
        for flags in ((), ("transpose_weights", "transpose_b"))
    ),
    kinds=ALL_KINDS,
)
_THIN_IMAGE = {"size": 60, "height": 3, "rows": range(6, 10), "kernel": (3, 3), "padding": Padding.even, **_ONE_STEP}
_THIN_IMAGES = _size(
    "Padded images with over 4,096 terms in a sum, or with 1 to 8 output channels, and a strided one with few channels",
    _THIN_IMAGE | {"channels": range(460, 480), "outputs": 16, "numbers": Numbers.whole, "threads": 1},
    *(_THIN_IMAGE | {"channels": [2, 4, 5, 8, 12], "outputs": outputs, "batch": [1, 2]} for outputs in _FEW_OUTPUTS),
    _THIN_IMAGE | {"channels": [2, 3, 4], "outputs": 9, "kernel": (1, 1), "strides": (2, 2), "groups": 2},
    kinds=1,
)
_LONG_GROUPS = _size(
    "Groups on rows of over 12 pixels, with and without padding",
    *(
        _THIN_IMAGE
        | {"rows": range(13, 24), "channels": range(2, 8), "outputs": 9, "groups": [2, 3], "padding": padding}
        for padding in (Padding.none, Padding.even)
    ),
    kinds=1,
)
_COLUMN = {"size": 60, "rows": 1, "kernel": [(3, 1), (4, 1), (5, 1), (8, 1)], "outputs": range(9, 20), **_ONE_STEP}
_COLUMNS = _size(
    "Images one pixel wide, as in a 1-D convolution",
    _COLUMN | {"height": range(20, 40), "channels": range(17, 37), "padding": Padding.even, "batch": 2},
    _COLUMN | {"height": range(20, 40), "channels": range(1, 4), "padding": Padding.uneven, "strides": (2, 1)},
    _COLUMN | {"height": range(20, 40), "channels": range(4, 16), "padding": Padding.even, "dilations": (2, 1)},
    kinds=1,
)
_LONG_ROW = {"size": 60, "height": 2, "padding": Padding.even, **_ONE_STEP}
_LONG_ROWS = _size(
    "Long rows with few channels, with a wide or a dilated window, and with several tasks for each",
    _LONG_ROW | {"rows": range(135, 160), "channels": range(1, 4), "kernel": [(2, 3), (3, 4)]},
    *(_LONG_ROW | {"rows": range(30, 50), "channels": few, "kernel": (3, 3), "strides": (1, 2)} for few in (1, [2, 3])),
    _LONG_ROW | {"rows": range(17, 30), "channels": range(65, 80), "kernel": (2, 7)},
    _LONG_ROW | {"rows": range(33, 50), "channels": range(17, 32), "kernel": (3, 3), "dilations": [(1, 2), (2, 3)]},
    _LONG_ROW | {"height": 1, "rows": range(260, 300), "channels": range(129, 136), "kernel": [(1, 2), (1, 3)]},
    kinds=1,
)


def _layer_sizes(long: tuple[int, int], longer: tuple[int, int], toured: int, side: int) -> tuple[SizedCase, ...]:
    tour = _long(Long.each_axis, toured + 1, toured + 900, moves=_TOUR, rank=3, size=4, channels=5, outputs=3)
    deep = _long(Long.axis, long[0], long[0] * 15 // 14, size=8400, rank=2, side=side, outputs=range(33, 46), threads=1)
    return (
        _NARROW_LAYERS,
        _long_layers("on few rows", *long, ALL_KINDS),
        _long_layers("on a tile of rows", *long, 1, side=side, rank=2, channels=13, outputs=13),
        _size(f"Over {long[0] // 1024 * 1024:,} inputs for over 32 outputs, on one thread", deep, kinds=1),
        _long_layers("on few rows", *longer, 2),
        _size(f"Each axis but the channels over {toured:,} in turn", tour),
        *_BROAD,
    )


_PRODUCT_SIZES = (*_layer_sizes((4100, 8400), (2**15 + 1, 40_000), 2**14, 9), _THIN_PRODUCTS)
#: A window multiplies the work, and the depth of the sums.
_IMAGE_SIZES = (*_layer_sizes((1030, 2400), (4100, 6000), 2**13, 3), _WIDE_WINDOW, _COLUMNS)
_POOLING_SIZES = (*_LONG, _WIDE_WINDOW)
_LONG_WINDOW = _size(
    "A window with a side of over 64 pixels",
    {"size": 60, "height": 2, "rows": 2, "channels": range(17, 32), "kernel": [(2, 70), (67, 3)], **_ONE_STEP},
)
_WIDE_ROW = {"size": 60, "height": 2, "rows": range(100, 130), "channels": range(65, 80), **_ONE_STEP}
_PIECES = _size(
    "Padded rows of over 6,000 elements, with and without a stride",
    _WIDE_ROW | {"kernel": [(2, 5), (3, 4)], "padding": Padding.even},
    _WIDE_ROW | {"kernel": (3, 3), "strides": (2, 2), "padding": Padding.even},
)
_MANY_RESULTS = _size(
    "Over 1,024 results, each of a few short rows",
    {"size": 60, "height": range(260, 400), "rows": [2, 3], "channels": range(5, 8), "axes": (-2,), **_ONE_STEP},
)
_COLLIDING_ROWS = _size(
    "A side of 256, whose rows collide in a cache, in the input and in the result",
    *(
        {"size": 60, "axes": (0, 2, 1, 3), "batch": 1, "height": height, "rows": rows, "channels": 1, **_ONE_STEP}
        for height, rows in ((256, range(65, 80)), (range(65, 80), 256), (256, 256))
    ),
)
_KEYS = _size("Over 200 keys for 20 queries", _long(Long.own, 200, 400, size=8000, rank=3, side=20, axis=-2))

_POOLING = (_FIXED_CHANNELS, _WINDOW, _PIXELS, _BATCH)
_SPECIAL_MOVES = ("static_transpose", "static_constant_pad")

TABLES = (
    FactorTable(
        "Unary operators",
        _ops("unary", but=("convert",)),
        {"rows": 1, **_GROWING},
        (_ARITHMETIC, _RANGE, _ELEMENTS),
        _FLAT,
    ),
    FactorTable(
        "Convert",
        ("convert",),
        {"rows": 1, **_GROWING},
        (_TARGET, _ORDINARY_OR_EXTREME, _ELEMENTS),
        _FLAT,
    ),
    FactorTable(
        "Binary operators",
        _ops("binary"),
        {"rows": 1, **_GROWING},
        (
            _RANGE,
            _PARTNER,
            _BOUNDS._replace(levels=_BOUNDS.levels[:2]),
            _counts("elements in a row", "channels", range(97, 129, 4), range(4, 16)),
        ),
        (*_FLAT, *_FULL_RANKS),
    ),
    FactorTable(
        "Reductions",
        _ops("reduction", but=tuple(GLOBAL_POOLINGS)),
        _GROWING,
        (
            _ARITHMETIC,
            _TERMS,
            _AXES,
            _KEEP_DIMS,
            _PASSES,
            _counts("channels", "channels", range(97, 129, 4), range(4, 16), range(289, 321, 4)),
        ),
        (*_LONG, *_FULL_RANKS, _MANY_RESULTS),
    ),
    FactorTable(
        "Global poolings",
        tuple(GLOBAL_POOLINGS),
        {"batch": 1, "height": 2, **_GROWING},
        (_TERMS, _KEEP_DIMS, _BOUNDS, _PASSES, _CHANNELS),
        (*_LONG, *_FULL_RANKS),
    ),
    FactorTable(
        "Reshapes",
        _ops("reshape"),
        {"rows": 2, **_GROWING},
        (_counts("channels", "channels", range(33, 65), range(1, 8)),),
        _FLAT,
    ),
    FactorTable(
        "Transpose",
        ("static_transpose",),
        {"axes": (0, 2, 1, 3), "batch": 1, **_ONE_STEP},
        (
            _UNIT,
            _counts("rows", "height", _tails(32), [16, 32], range(5, 16), [2, 3, 4], _tails(64)),
            _counts("columns", "rows", _tails(32), [16, 32], range(5, 16), [2, 3, 4], _tails(64)),
        ),
        (*_LONG, *_FULL_RANKS, _COLLIDING_ROWS),
    ),
    FactorTable(
        "Pad",
        ("static_constant_pad",),
        _GROWING,
        (
            _CHANNELS,
            _ROWS,
            _counts("padding of a row, on each side", "outputs", range(65, 192), range(1, 16)),
        ),
        (*_LONG, *_FULL_RANKS),
    ),
    FactorTable(
        "Other movements",
        _ops("movement", but=_SPECIAL_MOVES),
        _GROWING,
        (_CHANNELS, _ROWS),
        (*_LONG, *_FULL_RANKS),
    ),
    FactorTable(
        "Convolution",
        ("convolution_2d",),
        {},
        (*_IMAGE_LAYER, _PADDING, *_GROUPED, _factor("groups", *_GROUPS, _DEPTHWISE, telling=True)),
        (_WIDE_GROUPS, *_IMAGE_SIZES, _USUAL_WINDOWS, _THIN_IMAGES, _LONG_GROUPS),
    ),
    FactorTable(
        "Depthwise convolution",
        ("depthwise_convolution_2d",),
        {},
        (
            *_IMAGE_LAYER,
            _PADDING,
            _counts("channels", "channels", _tails(32), [32, 48, 64], range(4, 16)),
            _counts("depth multiplier", "multiplier", [1], [2, 3]),
        ),
        (*_IMAGE_SIZES, _USUAL_WINDOWS, _LONG_ROWS),
    ),
    FactorTable(
        "Deconvolution",
        ("deconvolution_2d",),
        {},
        (*_IMAGE_LAYER, _EXPLICIT_PADDING, *_GROUPED, _factor("groups", *_GROUPS, telling=True)),
        (_WIDE_GROUPS, *_IMAGE_SIZES),
    ),
    FactorTable(
        "Fully connected",
        ("fully_connected",),
        {},
        (*_LAYER, _BIAS, *_PRODUCT, _flag("transposed weights", "transpose_weights")),
        _PRODUCT_SIZES,
    ),
    FactorTable("Sparse fully connected", ("fully_connected_sparse",), {}, (*_LAYER, _BIAS, *_PRODUCT), _PRODUCT_SIZES),
    FactorTable(
        "Batch matrix product",
        ("batch_matrix_multiply",),
        {},
        (WEIGHTS, _CALLS, _TERMS, *_PRODUCT, _BATCH, _flag("transposed B", "transpose_b")),
        _PRODUCT_SIZES,
    ),
    FactorTable(
        "Average pooling",
        ("average_pooling_2d",),
        _ONE_STEP,
        (*_POOLING, _STRIDE, _PADDING, _BOUNDS, _TERMS),
        (*_POOLING_SIZES, _USUAL_WINDOWS, _LONG_WINDOW, _PIECES),
    ),
    FactorTable(
        "Max pooling",
        ("max_pooling_2d",),
        _ONE_STEP,
        (*_POOLING, _STRIDE, _PADDING, _BOUNDS, _DILATION._replace(per_case=True), _ORDINARY_OR_EXTREME),
        (*_POOLING_SIZES, _USUAL_WINDOWS, _PIECES),
    ),
    FactorTable(
        "Argmax pooling", ("argmax_pooling_2d",), _ONE_STEP, (*_POOLING, _PADDING), (*_POOLING_SIZES, _USUAL_WINDOWS)
    ),
    FactorTable("Unpooling", ("unpooling_2d",), _ONE_STEP, (*_POOLING, _EXPLICIT_PADDING), _POOLING_SIZES),
    FactorTable(
        "Resize",
        _ops("resize"),
        {"height": 3, "numbers": Numbers.ordinary, **_ONE_STEP},
        (
            _FIXED_CHANNELS,
            _ROWS,
            _BATCH,
            _factor("mode", _level("half pixel", flags=()), *(_level(flag, flags=(flag,)) for flag in _MODES)),
        ),
        _LONG,
    ),
    FactorTable("Softmax", _ops("softmax"), _GROWING, (_ARITHMETIC, _RANGE, _ELEMENTS, _ROWS), _LONG),
    FactorTable(
        "RoPE",
        _ops("rope"),
        {"height": 2, **_GROWING},
        (_TERMS, _ROWS, _counts("channels", "channels", range(98, 162, 8), range(2, 32, 2), repeats=8)),
        _LONG,
    ),
    FactorTable(
        "Attention",
        _ops("attention"),
        {"height": 2, **_GROWING},
        (
            _counts("channels", "channels", range(33, 65, 4), range(1, 16), repeats=8),
            _counts("queries", "rows", range(5, 20), [1]),
            _counts("keys", "outputs", range(17, 48), range(1, 16)),
        ),
        (*_LONG, _KEYS),
    ),
)
TABLE_OF = {op: table for table in TABLES for op in table.ops}
