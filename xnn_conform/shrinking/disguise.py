"""Copies of a case that may be shared although it was cut from a private model.

A stand-in keeps the model's structure: operators, parameters such as bounds and padding values, shapes, datatypes and
per-tensor zero points. Its numbers are drawn from a fixed seed, and depend on the model's only through these facts:

- the `_Outline` of each array, and which arrays are equal;
- the power of two of each per-tensor scale, and the order of those scales;
- in the later stand-ins, where the infinities and NaNs are.

So no number can be recovered. A drawn one may equal the model's by chance, as one in 256 codes of 8 bits does. To avoid
that would tell what the model's is.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..core import Array, Datatype, Value, round_floats
from ..golden.encoding import accumulator_unit, filter_steps
from ..graph import Case, Subgraph
from ..graph.subgraph import named_by_role
from ..judge.precision import FORMATS
from ..ops import OPS
from ..ops.table import pooling_indices
from .edits import clone
from .tensors import arrays_of, put_array

#: The scales that quantizers give these operators' results in every model. Some builds take no other.
_FIXED_SCALES = {("sigmoid", 2**-8), ("softmax", 2**-8), ("tanh", 2**-7)}


class _Style(Enum):
    #: One number throughout an array.
    constant = auto()
    #: Numbers of three bits, near the usual magnitude.
    short = auto()
    #: Numbers of full precision, near the usual magnitude.
    usual = auto()
    #: Numbers of full precision, from the least magnitude to the greatest.
    wide = auto()


#: The style of each stand-in, and whether it keeps infinities and NaNs.
_STAND_INS = (
    (_Style.constant, False),
    (_Style.short, False),
    (_Style.short, True),
    (_Style.usual, True),
    (_Style.wide, False),
    (_Style.wide, True),
)


class _Outline(NamedTuple):
    """All that a stand-in takes from the finite numbers of an array."""

    #: The least, the median and the greatest magnitude other than 0, each rounded down to a power of two.
    least: float
    usual: float
    greatest: float
    #: The share of zeros, and that of negative numbers among the others, in eighths.
    zeros: float
    negatives: float


def with_neutral_names(case: Case) -> Case:
    """A copy without its note, in which each value is named after its role and its place, such as `x0` or `c2`."""
    subgraph = copy.copy(case.subgraph)
    subgraph.values = named_by_role(subgraph.values.values())
    names = dict(zip(case.subgraph.values, subgraph.values, strict=True))

    def renamed(arrays: dict[str, Array]) -> dict[str, Array]:
        return {new: arrays[old] for old, new in names.items() if old in arrays}

    steps = [
        replace(one, inputs=renamed(one.inputs), outputs=one.outputs and renamed(one.outputs)) for one in case.steps
    ]
    runtimes = tuple(
        replace(one, results=frozenset(map(names.__getitem__, one.results & names.keys()))) for one in case.runtimes
    )
    earlier = tuple(map(with_neutral_names, case.earlier))
    return replace(case, subgraph=subgraph, steps=steps, runtimes=runtimes, earlier=earlier, note="")


def stand_ins(case: Case) -> Iterator[Case]:
    """Copies with made-up numbers in place of all elements and scales, the plainest first. The names stay.

    They have no note and no recorded outputs, since those come from the real numbers.
    """
    for seed, (style, keeps_specials) in enumerate(_STAND_INS):
        yield _stand_in(case, style, keeps_specials, np.random.default_rng(seed))


def _stand_in(case: Case, style: _Style, keeps_specials: bool, random: np.random.Generator) -> Case:
    edited = replace(clone(case), note="")
    edited.earlier = tuple(_stand_in(earlier, style, keeps_specials, random) for earlier in case.earlier)
    made: dict[object, Array] = {}

    def made_up(value: Value, array: Array, window: int = 0) -> Array:
        """Equal arrays stay equal, since a fault of a weights cache may need that."""
        key = value.datatype, value.zero_point, window, array.shape, array.tobytes()
        if key not in made:
            if window:
                made[key] = random.integers(0, window, array.shape, array.dtype)
            elif value.datatype.is_float:
                greatest = FORMATS[value.datatype].largest
                numbers = np.clip(_numbers_like(array, style, random), -greatest, greatest)
                made[key] = round_floats(
                    np.where(np.isfinite(array) | (not keeps_specials), numbers, array), value.datatype
                )
            else:
                made[key] = _codes_like(value, array, style, random)
        return made[key]

    windows = _index_windows(edited.subgraph)
    for value, step, array in list(arrays_of(edited)):
        put_array(edited, value.name, step, made_up(value, array, windows.get(value, 0)))

    scales = _made_up_scales(edited.subgraph)
    for value in edited.subgraph.values.values():
        floats = Value("", value.scale_datatype if value.datatype is Datatype.qbint4 else Datatype.fp32)
        if value.zero_points is not None:
            value.zero_points = made_up(floats, value.zero_points)
        if (scale := _only_scale(value)) is not None and value.scales is None:
            value.scale = scales[scale]
        elif scale is not None and value.scales is not None:
            value.scales = round_floats(np.full(value.scales.size, scales[scale]), floats.datatype).astype(np.float32)
        elif value.scales is not None:
            value.scales = made_up(floats, value.scales.astype(floats.datatype.storage)).astype(np.float32)
    _scale_biases(edited.subgraph)
    return edited


def _outline(array: Array) -> _Outline:
    finite = array[np.isfinite(array)].astype(np.float64)
    others = finite[finite != 0]
    if not others.size:
        return _Outline(1, 1, 1, zeros=1, negatives=0)
    least, usual, greatest = (_power_of_two(size) for size in np.quantile(abs(others), (0, 0.5, 1), method="lower"))
    zeros, negatives = 1 - others.size / finite.size, float(np.mean(others < 0))
    # Both signs stay if there are both, and so do some numbers other than 0.
    eighths = negatives if negatives in (0, 1) else min(max(round(8 * negatives), 1), 7) / 8
    return _Outline(least, usual, greatest, math.floor(8 * zeros) / 8, eighths)


def _power_of_two(size: float) -> float:
    return math.ldexp(0.5, math.frexp(size)[1])


def _numbers_like(array: Array, style: _Style, random: np.random.Generator) -> Array:
    """Finite numbers with about the outline of the array."""
    least, usual, greatest, zeros, negatives = _outline(array)
    if style is _Style.constant:
        return np.full(array.shape, 0 if zeros == 1 else -usual if negatives > 0.5 else usual)
    if style is _Style.wide:
        powers = random.integers(0, round(math.log2(greatest / least)), array.size, endpoint=True)
        sizes = least * 2.0**powers
        sizes[:1] = greatest
    else:
        sizes = np.clip(usual * 2.0 ** random.integers(-1, 2, array.size), least, greatest)
    sizes *= 1 + (random.integers(0, 4, array.size) / 4 if style is _Style.short else random.random(array.size))
    # Ranks, and not chances, so that a small array has its share of each kind too.
    sizes[random.permutation(array.size) + 0.5 < negatives * array.size] *= -1
    sizes[random.permutation(array.size) + 0.5 < zeros * array.size] = 0
    return sizes.reshape(array.shape)


def _codes_like(value: Value, codes: Array, style: _Style, random: np.random.Generator) -> Array:
    """Stored integers whose distances from the zero point have about the outline of these."""
    datatype = value.datatype
    least, greatest = datatype.code_range
    if datatype.is_packed and not value.zero_point:  # These are in two's complement.
        least, greatest = -(greatest + 1) // 2, greatest // 2
    steps = filter_steps(value, codes.astype(np.int64))
    drawn = np.trunc(_numbers_like(steps, style, random)) + value.zero_point
    # XNNPACK does not test some operators with the least code, so it appears only if the model has it.
    if not (steps + value.zero_point == least).any():
        least += 1
    elif style is _Style.wide:
        drawn = np.where(random.random(codes.shape) < 1 / 8, least, drawn)
    drawn = np.clip(drawn, least, greatest)
    return np.asarray(drawn % 2**datatype.bits if datatype.is_packed else drawn).astype(codes.dtype)


def _index_windows(subgraph: Subgraph) -> dict[Value, int]:
    """For each value whose elements an unpooling takes as indices, how many places its window has."""
    windows: dict[Value, int] = {}
    for node in reversed(subgraph.nodes):
        for value in pooling_indices(node).intersection(node.inputs):
            size = (node.params["pooling_height"] or 1) * (node.params["pooling_width"] or 1)
            windows[value] = min(size, windows.get(value, size))
        if OPS[node.op].only_moves and (sizes := [windows[value] for value in node.outputs if value in windows]):
            windows |= dict.fromkeys(node.inputs, min(sizes))
    return windows


def _only_scale(value: Value) -> float | None:
    """The scale of a value that has the same valid one throughout."""
    scales = {value.scale} if value.scales is None else set(value.scales.tolist())
    scale = scales.pop() if len(scales) == 1 else None
    return scale if scale and 0 < scale < math.inf else None


def _made_up_scales(subgraph: Subgraph) -> dict[float, float]:
    """A new scale for each, with the same power of two. Equal ones stay equal, and the others keep their order."""
    results = {(node.op, value.scale) for node in subgraph.nodes for value in node.outputs}
    fixed = {1.0, *(scale for _, scale in _FIXED_SCALES & results)}
    scales = sorted(set(filter(None, map(_only_scale, subgraph.values.values()))) - fixed)
    made = {scale: scale for scale in fixed}
    for power, group in groupby(scales, _power_of_two):
        alike = list(group)
        for place, scale in enumerate(alike):
            made[scale] = float(np.float32(power * (1 + (place + 7 / 16) / len(alike))))
    return made


def _scale_biases(subgraph: Subgraph) -> None:
    """Gives each quantized bias the product of its layer's other scales, as quantizers do."""
    for node in subgraph.nodes:
        if OPS[node.op].multiplies and len(node.inputs) == 3 and node.inputs[0].scale:
            bias, units = node.inputs[2], accumulator_unit(node).astype(np.float32).ravel()
            if not ((units >= np.finfo(np.float32).tiny) & (units < np.inf)).all():
                continue
            if bias.scales is not None:
                bias.scales = np.resize(units, bias.scales.size)
            elif bias.scale and units.size:
                bias.scale = float(units[0])
