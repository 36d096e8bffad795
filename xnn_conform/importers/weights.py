"""Quantized weights, from whatever form a file gives them to one that XNNPACK's layers take."""

from dataclasses import dataclass, replace

import numpy as np

from ..core import Array, Datatype, round_floats
from .builder import ModelBuilder
from .tensors import ModelTensor, ValueType, constant, demand

_BLOCK_MULTIPLE = 32
_ZERO_OF_4_BITS = 8
_BY_CHANNEL = {8: Datatype.qcint8, 4: Datatype.qcint4, 2: Datatype.qcint2}
#: What XNNPACK takes the scales of blocks in. Every build has the first.
_SCALE_DATATYPES = (Datatype.bf16, Datatype.fp16)


@dataclass(frozen=True)
class QuantizedWeights:
    #: Less their zero points, with the output channels first.
    codes: Array
    #: A row for each output channel, and a column for each block of its codes.
    scales: Array
    bits: int = 8
    name: str = ""

    @property
    def is_blockwise(self) -> bool:
        return bool(self.scales.shape[1] > 1)

    def real(self) -> Array:
        return np.asarray(self._blocks() * self.scales[..., None], np.float32).reshape(self.codes.shape)

    def filter(self, b: ModelBuilder, *, may_pack: bool) -> ModelTensor:
        """Makes the filter of a layer. Only a fully connected one `may_pack` codes into fewer than 8 bits."""
        depth = self.codes[0].size
        packs = may_pack and self.bits <= 4 and depth % 2 == 0
        block_size = depth // self.scales.shape[1] if self.is_blockwise else 0
        demand(packs or not self.is_blockwise, "XNNPACK has blocks only for the 4-bit weights of a matrix product")
        demand(block_size % _BLOCK_MULTIPLE == 0, f"XNNPACK has no blocks of {block_size} weights")
        bits = 8 if not packs else 2 if self.bits == 2 and not block_size and depth % 4 == 0 else 4
        codes, scales = self._symmetric(b, bits)
        if bits != self.bits:
            b.substitute(f"its {self.bits}-bit weights are tested as {bits}-bit ones of the same values")
        exact = [one for one in _SCALE_DATATYPES if block_size and (round_floats(scales, one) == scales).all()]
        if block_size and not exact:
            b.substitute("the scales of its blocks are rounded to bf16")
        datatype = Datatype.qbint4 if block_size else _BY_CHANNEL[bits]
        zero_point = _ZERO_OF_4_BITS if bits == 4 else 0
        encoding = ValueType(datatype, tuple(scales.ravel().tolist()), zero_point, block_size=block_size)
        encoding = replace(encoding, scale_datatype=exact[0]) if exact else encoding
        stored = ((codes + zero_point) % 2**bits if packs else codes).reshape(self.codes.shape)
        return replace(constant(stored, datatype.storage, encoding), name=self.name)

    def _blocks(self) -> Array:
        return self.codes.reshape(*self.scales.shape, -1)

    def _symmetric(self, b: ModelBuilder, bits: int) -> tuple[Array, Array]:
        """Rewrites the weights as codes that fit `bits` about 0, with positive scales."""
        codes, scales, most = self._blocks(), self.scales.astype(np.float32), 2 ** (bits - 1) - 1
        if (scales <= 0).any():
            codes, scales = codes * np.sign(scales).astype(np.int16)[..., None], np.where(scales, abs(scales), 1)
        if -most - 1 <= codes.min() and codes.max() <= most:
            return codes, scales
        demand(b.approximates, f"its weights do not fit {bits} bits about a zero point of 0, with positive scales")
        b.substitute("its weights are quantized anew, since XNNPACK's have no zero point and no negative scale")
        factors = np.maximum(abs(codes.astype(np.float32)).max(-1) / most, 1)
        return np.rint(codes / factors[..., None]).astype(np.int8), scales * factors


def quantize_rows(b: ModelBuilder, x: ModelTensor, row_rank: int = 1) -> ModelTensor:
    """Converts a layer's input to qdint8, which gives each row, or each image, a scale of its own at each invoke."""
    return b.node("convert", x, encoding=ValueType(Datatype.qdint8, num_nonbatch_dims=row_rank))
