"""The operands of a matrix product, and static weights packed as panels of them (see kernels/matmul.h)."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..core import CELL_DATATYPES, Array, Datatype
from .native import Isa, address_of, aligned_zeros, ffi, lib
from .operations import Tensor
from .planner import divide_up, round_up

#: Views a filter's elements as `[matrices, columns, segments, depth]`. It is hashed as part of a cache key.
Arrangement = Callable[[Array], Array]
#: Fewer products than this in a row do not repay summing the row, which weights that are off centre need as int8.
_ROW_SUM_PRODUCTS = 2048
#: The zero point of crumbs.
_CRUMB_BIAS = 2
_FORMATS = {np.dtype(datatype.storage): getattr(lib, f"XC_{datatype.upper()}") for datatype in CELL_DATATYPES}


class Operands(Enum):
    """`enum xc_operands`, with how many of them a word of A holds, and the bits that each takes in B."""

    floats = lib.XC_FLOATS, 1, 32
    halves = lib.XC_HALVES, 1, 16
    brain_halves = lib.XC_BRAIN_HALVES, 1, 16
    scaled_bytes = lib.XC_SCALED_BYTES, 1, 8
    words = lib.XC_WORDS, 1, 32
    pairs = lib.XC_PAIRS, 2, 16
    narrow_pairs = lib.XC_NARROW_PAIRS, 2, 8
    bytes = lib.XC_BYTES, 4, 8
    nibbles = lib.XC_NIBBLES, 4, 4
    crumbs = lib.XC_CRUMBS, 4, 2

    def __init__(self, code: int, per_word: int, bits: int) -> None:
        self.code, self.per_word, self.bits = code, per_word, bits

    @property
    def is_quantized(self) -> bool:
        return self.per_word > 1

    def words_in(self, depth: int) -> int:
        """How many words a row of A takes. A vector of nibbles goes with two, and one of crumbs with four."""
        return round_up(divide_up(depth, self.per_word), max(8 // self.bits, 1))

    def zero_point(self, weights: Tensor) -> int:
        """The zero point that is left in these operands of the weights."""
        if self in (Operands.bytes, Operands.narrow_pairs):
            return _off_centre(weights)
        return _CRUMB_BIAS if self is Operands.crumbs else 0


class Folding(NamedTuple):
    operands: Operands
    #: How many lanes each column has.
    fold: int = 1

    def words_in(self, depth: int) -> int:
        return round_up(self.operands.words_in(depth), self.fold)


def _off_centre(weights: Tensor) -> int:
    if weights.datatype.is_packed:  # Their zero point is taken out when they are unpacked.
        return 0
    return weights.zero_point - (128 if weights.datatype is Datatype.quint8 else 0)


def choose_operands(isa: Isa, a: Tensor, b: Tensor, rows: int, depth: int, columns: int) -> Operands:
    """Chooses the fastest operands. For a single tile of rows those are the smallest, since reading takes longest."""

    def has_one_tile() -> bool:
        return rows <= isa.constant("tile_rows")

    def has_full_panels() -> bool:
        return panel_columns(isa, columns) == isa.constant("tile_vectors") * isa.lanes

    if a.datatype is Datatype.int32:
        return Operands.words
    if a.datatype.is_float:
        if not b.is_static:
            return Operands.floats
        if Datatype.fp16 in (a.datatype, b.datatype):
            return Operands.floats if isa.name == "portable" else Operands.halves
        is_narrow = a.datatype is Datatype.bf16 or (b.datatype.has_scale and not b.block_size and b.zero_points is None)
        if is_narrow and has_full_panels() and has_one_tile():
            return Operands.scaled_bytes if b.datatype.has_scale else Operands.brain_halves
        return Operands.floats
    if b.datatype.is_packed:
        return Operands.crumbs if b.datatype.bits == 2 and has_full_panels() else Operands.nibbles
    if (not b.is_static and rows == 1) or (_off_centre(b) and depth * columns < _ROW_SUM_PRODUCTS):
        return Operands.pairs
    if isa.constant("has_byte_dot"):
        return Operands.bytes
    # A language model's layers take many rows and then one, and should not be packed twice for that.
    return (
        Operands.narrow_pairs if b.is_static and (a.datatype is Datatype.qdint8 or has_one_tile()) else Operands.pairs
    )


def may_fold(isa: Isa, columns: int) -> bool:
    return 2 * columns <= isa.lanes


def choose_folding(isa: Isa, a: Tensor, b: Tensor, rows: int, segment_depth: int, columns: int) -> Folding | None:
    """Chooses how to fold the panel, if the product has few enough columns (see kernels/folding.h)."""
    if not may_fold(isa, columns) or a.datatype is Datatype.int32 or b.block_size or rows == 1:
        return None
    if a.datatype.is_float:  # What follows a row may be infinite, so no zeros can pad its weights.
        operands, folds = Operands.floats, [fold for fold in (4, 2) if segment_depth % fold == 0]
    else:
        operands = Operands.bytes if isa.constant("has_byte_dot") else Operands.pairs
        folds = [fold for fold in (4, 2) if 2 * operands.words_in(segment_depth) > fold]
    return next((Folding(operands, fold) for fold in folds if fold * columns <= isa.lanes), None)


def panel_columns(isa: Isa, columns: int) -> int:
    """Chooses a panel's width: as wide as a tile allows, but so that the last panel is not much narrower."""
    vectors = divide_up(columns, isa.lanes)
    return divide_up(vectors, divide_up(vectors, isa.constant("tile_vectors"))) * isa.lanes


def scales_of(weights: Tensor, matrices: int, columns: int) -> Array:
    """Gives the weights' scales in the shape `[matrices, columns, blocks]`."""
    if weights.scales is None:
        return np.full((matrices, columns, 1), weights.scale, np.float32)
    return weights.scales.reshape(matrices, columns, -1)


def pack_weights(
    isa: Isa, weights: Tensor, arrange: Arrangement, folding: Folding, width: int, narrowed: Datatype | None
) -> tuple[Array, Array | None]:
    """Packs panels `width` columns wide, `[matrices, panels, bytes]`, and gives the sums of `struct xc_right` too."""
    assert weights.data is not None
    operands = folding.operands
    numbers, zero_point = _numbers(weights, arrange(weights.data), operands, narrowed)
    matrices, columns, segments, depth = numbers.shape
    depth_first = numbers.transpose(0, 2, 3, 1)
    columns_first = not depth_first.flags.c_contiguous
    numbers = np.ascontiguousarray(numbers) if columns_first else depth_first

    segment_words = folding.words_in(depth)
    count, words = divide_up(columns, width), segments * segment_words
    panel_bytes = words * operands.per_word * width * operands.bits // 8
    panels = aligned_zeros(matrices * count * panel_bytes).reshape(matrices, count, panel_bytes)
    block_words = weights.block_size // 4 or max(words, 1)
    has_sums = operands.per_word == 4
    sums = np.zeros((matrices, count, max(words // block_words, 1) * has_sums, width), np.int32)
    fields = {
        "operands": operands.code,
        "data": ffi.cast("void *", address_of(numbers)),
        "format": (_FORMATS[numbers.dtype], 1, zero_point),
        "columns_first": columns_first,
        "columns": columns,
        "segments": segments,
        "depth": depth,
        "panels": ffi.from_buffer(panels.data),
        "panel_columns": width,
        "panel_bytes": panel_bytes,
        "segment_words": segment_words,
        "fold": folding.fold,
        "sums": ffi.from_buffer("int32_t[]", sums.data) if has_sums else ffi.NULL,
        "block_words": block_words,
    }
    args, scratch = ffi.new("struct xc_static_panels *", fields), ffi.from_buffer(aligned_zeros(4 * words * width).data)
    for matrix in range(matrices):
        isa.kernel("static_panels")[1](args, matrix, scratch)

    if not has_sums:
        return panels, None
    by_block = sums.swapaxes(1, 2).reshape(matrices, -1, count * width)[..., :columns]
    if weights.block_size:
        return panels, _real_sums(by_block[0] * scales_of(weights, 1, columns)[0].T.astype(float), count * width)
    return panels, by_block[:, 0]


def _numbers(weights: Tensor, elements: Array, operands: Operands, narrowed: Datatype | None) -> tuple[Array, int]:
    """Gives the arranged elements in a datatype that the kernels read, and the zero point to take out of them."""
    if narrowed:  # The kernel rounds to fp16 by itself.
        with np.errstate(all="ignore"):
            return elements if operands is Operands.halves else elements.astype(narrowed.storage), 0
    if weights.datatype.is_packed:
        elements = _steps(weights, elements, operands.zero_point(weights))
    elif operands.is_quantized:
        return elements, weights.zero_point - operands.zero_point(weights)
    if weights.datatype.has_scale and operands is Operands.floats:
        matrices, columns = elements.shape[:2]
        scales = np.repeat(scales_of(weights, matrices, columns), weights.block_size or 1, axis=2)
        with np.errstate(all="ignore"):
            if weights.zero_points is not None:
                elements = elements - weights.zero_points.reshape(matrices, columns, 1, 1)
            elements = elements * scales[:, :, None]
    return elements, 0


def _steps(weights: Tensor, codes: Array, bias: int) -> Array:
    """Gives the distances of codes of a few bits from real zero, plus the bias, as int8."""
    sign = 0 if weights.zero_point else 1 << (weights.datatype.bits - 1)  # Two's complement
    steps: Array = codes.view(np.int8) ^ sign
    steps += bias - sign - weights.zero_point
    return steps


def _real_sums(blocks: Array, columns: int) -> Array:
    """Sums the blocks, rounding after each like the kernel, so that the sums for a row of zeros cancel exactly."""
    sums = np.zeros(columns, np.float32)
    with np.errstate(all="ignore"):
        for block in blocks:
            sums[: len(block)] += block
    return sums


def pack_block_scales(weights: Tensor, width: int, datatype: Datatype) -> Array:
    """Packs the scales as `[panels, blocks, width]`, in the 16-bit type that they were rounded to."""
    columns = weights.shape[0]
    scales = np.pad(scales_of(weights, 1, columns)[0], [(0, -columns % width), (0, 0)])
    return scales.astype(datatype.storage).view(np.uint16).reshape(-1, width, scales.shape[1]).swapaxes(1, 2)


def offsets_of(weights: Tensor) -> Array:
    """What each column's real zero point adds to a result, for each unit of the sum of A's row."""
    assert weights.zero_points is not None and weights.scales is not None
    with np.errstate(over="ignore"):
        return np.asarray(-weights.zero_points * weights.scales)
