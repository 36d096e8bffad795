"""A case's plan: what is large in it, and which calls its steps make. It is drawn, or comes from a schedule."""

from enum import StrEnum, auto
from typing import NamedTuple

from ..core import Datatype
from .choices import Choices


class Move(StrEnum):
    """How a step follows from the one before."""

    #: A reshape to the same shapes.
    stay = auto()
    #: No reshape and no setup.
    invoke = auto()
    #: No reshape.
    setup = auto()
    one_dimension = auto()
    all_dimensions = auto()
    rank = auto()
    #: Back to the shapes of an earlier step.
    back = auto()
    empty = auto()
    #: The last dimension that may change grows by one.
    increment = auto()
    #: Another dimension becomes the long one.
    next_axis = auto()
    #: One dimension, always the same, goes to a size that may be special: 1, or that of another dimension.
    #: A plan or a rewrite that was made for earlier sizes is then tempting to keep, and wrong.
    wander = auto()


class Long(StrEnum):
    """What has the plan's `length`, while the other dimensions stay small."""

    #: The input's dimension at the plan's `axis`.
    axis = auto()
    #: A dimension that the operator brings in: its output channels or keys, a part, a padding, a target size.
    #: Where it has two, the plan's `axis` is -2 for the first and -1 for the last.
    own = auto()
    #: Each of the input's dimensions that may change, one a step.
    each_axis = auto()
    #: The number of pixels in a sliding window.
    window = auto()


class Bounds(StrEnum):
    """Which of a node's bounds cut into its results."""

    none = auto()
    only_lower = auto()
    both = auto()


class Numbers(StrEnum):
    """What a node's operands hold."""

    #: Spread evenly over a modest range.
    ordinary = auto()
    #: Small whole numbers, whose sums have no rounding error to hide a lost term in.
    whole = auto()
    #: From a wide range, at ten binary magnitudes.
    spread = auto()
    #: Also the ends of the datatype's range, subnormals, and often an infinity or a NaN.
    extreme = auto()


class Padding(StrEnum):
    none = auto()
    #: Half of the window on every side.
    even = auto()
    #: At the top and on the right only.
    uneven = auto()
    same = auto()


class Partner(StrEnum):
    """A binary operator's other operand."""

    same = auto()
    scalar = auto()
    scalar_first = auto()
    row = auto()
    column = auto()


class Weights(NamedTuple):
    """A kind of layer, which usually has kernels of its own."""

    input: Datatype
    filter: Datatype
    dynamic: bool = False

    @property
    def depth_multiple(self) -> int:
        """Weights of a few bits come in blocks, or usually in whole bytes."""
        return 32 if self.filter is Datatype.qbint4 else 8 // min(self.filter.bits, 8)


class Plan(NamedTuple):
    """What is None or 0 here is left to the draws."""

    #: Roughly the most elements that an input has, apart from a long dimension.
    size: int
    threads: int = 1
    least_aligned: bool = False
    moves: tuple[Move, ...] | None = None
    most_steps: int = 8
    long: Long | None = None
    length: int = 0
    axis: int = -1
    #: The input's rank, as far as the operator allows.
    rank: int | None = None
    #: The least number of elements in the result.
    least_elements: int = 0
    #: The input's dimensions, or as little more as the operator needs. With `rows`, it has only those that are given.
    #: A sliding window makes `height` and `rows` the result's. A convolution has `channels` in each group.
    batch: int = 0
    height: int = 0
    rows: int = 0
    channels: int = 0
    #: The dimension that the operator brings in: the output channels in each group, the keys, a padding.
    outputs: int = 0
    groups: int = 1
    multiplier: int = 1
    #: A window's height and width. If it is given, so are the three that follow.
    kernel: tuple[int, int] | None = None
    strides: tuple[int, int] = (1, 1)
    dilations: tuple[int, int] = (1, 1)
    padding: Padding = Padding.none
    #: Those to reduce, or a permutation.
    axes: tuple[int, ...] | None = None
    partner: Partner | None = None
    #: What a convert gives.
    target: Datatype | None = None
    #: The node's flags, apart from those that choose no other kernel.
    flags: tuple[str, ...] | None = None
    bias: bool | None = None
    bounds: Bounds | None = None
    numbers: Numbers | None = None
    #: Whether the runtime is asked for consistent arithmetic.
    consistent: bool | None = None
    weights: Weights | None = None
    #: Which of the rows of datatypes with such weights a layer has, counting from the commonest and going round.
    datatypes: int | None = None
    #: The size of every dimension, so that any value fits in the place of any other.
    side: int | None = None
    #: Whether to leave out the numbers that can flatten a whole result, as no other case would make up for this one.
    plain_numbers: bool = False
    #: Whether all dimensions get their full share of the elements, so that none is small. Its numbers are not whole.
    even: bool = False
    #: Plans for more nodes of the operator, on inputs of their own. They take this plan's steps.
    siblings: tuple["Plan", ...] = ()

    @property
    def most_elements(self) -> int:
        """The limit on any one tensor."""
        if self.least_elements:
            return self.least_elements * 3 // 2
        if self.rows:
            return 400_000
        return max(min(24 * self.size, 200_000), min(60 * self.length, 200_000), 3 * self.length) + 8000


TILE = 16
#: As a number of groups: as many as there are channels, each with one output.
EACH_CHANNEL = 0
FEW_THREADS, MANY_THREADS = (2, 3, 4, 5, 7), (8, 9, 12, 16)
#: Small sizes, by the share of cases that are smaller.
SMALL_SIZES = {0: 2, 0.1: 15, 0.25: 45, 0.5: 120, 0.75: 280, 0.92: 700, 1: 2000}
_WANDERING = (Move.stay, *[Move.wander] * 5)


def draw_plan(draw: Choices, *, large: float, most_size: int = 60_000) -> Plan:
    """`large` is the chance of a long dimension, and half of it that of tensors with up to `most_size` elements."""
    large *= draw.allows("large_sizes")
    kind = draw.weighted({"small": 1 - 1.5 * large, "long": large, "broad": large / 2})
    if kind == "small":
        plan = Plan(round(draw.along(SMALL_SIZES)), moves=_WANDERING if draw.feature("reshapes", 0.04) else None)
    elif kind == "broad":
        plan = Plan(round(draw.along({0: 2, 0.1: 2000, 0.7: most_size / 4, 1: most_size})), most_steps=2)
    else:
        length = round(draw.log_uniform(1, 150) ** 2)
        long, axis = draw.pick(*((Long.axis, axis) for axis in (-1, -1, -2, -3, -4)), (Long.own, -1), (Long.own, -2))
        plan = Plan(8, most_steps=2, long=long, length=length, axis=axis)
    threaded = draw.feature("threads", 0.15 if kind == "small" else 0.7)
    threads = draw.choice(sorted(FEW_THREADS * 2 + MANY_THREADS))
    return plan._replace(threads=threads if threaded else 1, least_aligned=draw.feature("least_alignment", 0.2))
