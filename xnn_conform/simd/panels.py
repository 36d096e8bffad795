"""The operands of a matrix product, and static weights packed as panels of them (see kernels/matmul.h)."""

from collections.abc import Callable
from enum import Enum

import numpy as np

from ..core import Array, Datatype
from .native import Isa, lib
from .operations import Tensor
from .planner import divide_up, round_up

#: Views a filter's elements as `[matrices, columns, segments, depth]`. It is hashed as part of a cache key.
Arrangement = Callable[[Array], Array]


class Operands(Enum):
    """`enum xc_operands`."""

    floats = lib.XC_FLOATS, np.float32, 1
    halves = lib.XC_HALVES, np.float16, 1
    words = lib.XC_WORDS, np.int32, 1
    pairs = lib.XC_PAIRS, np.int16, 2
    narrow_pairs = lib.XC_NARROW_PAIRS, np.int8, 2
    bytes = lib.XC_BYTES, np.int8, 4
    nibbles = lib.XC_NIBBLES, np.int8, 4

    def __init__(self, code: int, dtype: type[np.generic], per_word: int) -> None:
        self.code, self.dtype, self.per_word = code, dtype, per_word

    @property
    def is_quantized(self) -> bool:
        return self.per_word > 1

    def words_in(self, depth: int) -> int:
        """How many words a row of A takes. A vector of nibbles goes with two."""
        return round_up(divide_up(depth, self.per_word), 2 if self is Operands.nibbles else 1)


def choose_operands(isa: Isa, a: Tensor, b: Tensor) -> Operands:
    if a.datatype is Datatype.int32:
        return Operands.words
    if a.datatype.is_float:
        is_fp16 = b.is_static and Datatype.fp16 in (a.datatype, b.datatype)
        return Operands.halves if is_fp16 and isa.name != "portable" else Operands.floats
    if b.datatype.is_packed:
        return Operands.nibbles
    fits_int8 = b.is_static and b.zero_point == (128 if b.datatype is Datatype.quint8 else 0)
    if fits_int8 and isa.constant("has_byte_dot"):
        return Operands.bytes
    # Such layers often have a single row, for which reading the weights takes the most time.
    return Operands.narrow_pairs if fits_int8 and a.datatype is Datatype.qdint8 else Operands.pairs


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
    weights: Tensor, arrange: Arrangement, operands: Operands, width: int, narrowed: Datatype | None, nibble_bias: int
) -> tuple[Array, Array | None]:
    """Packs panels `width` columns wide, `[matrices, panels, ...]`, and gives the sums of `struct xc_right` too."""
    assert weights.data is not None
    numbers = arrange(weights.data)
    matrices, columns, segments, depth = numbers.shape
    sums = None
    with np.errstate(all="ignore"):
        if narrowed:
            numbers = numbers.astype(narrowed.storage)
        elif weights.datatype.has_scale:
            numbers = _steps(weights, numbers)
            scales = scales_of(weights, matrices, columns)
            if not operands.is_quantized:
                if weights.zero_points is not None:
                    numbers = numbers - weights.zero_points.reshape(matrices, columns, 1, 1)
                numbers = numbers * np.repeat(scales, weights.block_size or 1, axis=2)[:, :, None]
            elif weights.block_size:
                sums = _real_sums(numbers.reshape(*scales.shape[1:], -1).sum(axis=2) * scales[0].astype(float), width)
            elif operands.per_word == 4:
                sums = numbers.sum(axis=(2, 3), dtype=np.int32)

    panels, words = divide_up(columns, width), operands.words_in(depth)
    padded = np.zeros((matrices, panels * width, segments, words * operands.per_word), operands.dtype)
    padded[:, :columns, :, :depth] = numbers
    packed = padded.reshape(matrices, panels, width, segments * words, operands.per_word).swapaxes(2, 3)
    if operands is Operands.nibbles:
        if weights.datatype.bits == 4:
            packed = packed + nibble_bias
        packed = packed[:, :, 0::2] & 15 | packed[:, :, 1::2] << 4
        if weights.datatype.bits == 2:
            packed = _as_crumbs(packed)
    return packed, sums


def _real_sums(blocks: Array, width: int) -> Array:
    """Sums the blocks, rounding after each like the kernel, so that the sums for a row of zeros cancel exactly."""
    sums = np.zeros(round_up(len(blocks), width), np.float32)
    for block in blocks.T:
        sums[: len(block)] += block
    return sums


def pack_block_scales(weights: Tensor, width: int, datatype: Datatype) -> Array:
    """Packs the scales as `[panels, blocks, width]`, in the 16-bit type that they were rounded to."""
    columns = weights.shape[0]
    scales = np.pad(scales_of(weights, 1, columns)[0], [(0, -columns % width), (0, 0)])
    return scales.astype(datatype.storage).view(np.uint16).reshape(-1, width, scales.shape[1]).swapaxes(1, 2)


def _as_crumbs(nibbles: Array) -> Array:
    """Packs 2-bit codes: each nibble keeps its low two bits, and takes those of the next row as its high two."""
    packed: Array = nibbles[:, :, 0::2] & 0x33
    packed[:, :, : nibbles.shape[2] // 2] |= (nibbles[:, :, 1::2] & 0x33) << 2
    return packed


def offsets_of(weights: Tensor) -> Array:
    """What each column's real zero point adds to a result, for each unit of the sum of A's row."""
    assert weights.zero_points is not None and weights.scales is not None
    with np.errstate(over="ignore"):
        return np.asarray(-weights.zero_points * weights.scales)


def _steps(weights: Tensor, codes: Array) -> Array:
    """The codes' distances from real zero."""
    codes = codes.astype(np.int16)
    if weights.datatype.is_packed and weights.zero_point == 0:  # Two's complement
        sign = 1 << (weights.datatype.bits - 1)
        return (codes ^ sign) - sign
    return codes - weights.zero_point
