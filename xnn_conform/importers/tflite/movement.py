"""TFLite's operators that rearrange elements."""

from dataclasses import replace

import numpy as np

from ...litert.names import BLOCKS
from .. import movement
from ..arithmetic import convert
from ..tensors import ModelTensor, computed, demand
from .calls import LOWERINGS, TfliteCall, lowers
from .elementwise import dequantized

LOWERINGS.update(
    BROADCAST_TO=lambda call: movement.broadcast(call.b, call[0], tuple(call.integers(1, "shape"))),
    EXPAND_DIMS=lambda call: movement.expand_dims(call.b, call[0], call.integers(1, "axis")),
    SHAPE=lambda call: call.b.sizes_of(call[0], np.array(call[0].shape, call.declared[0].dtype)),
    TILE=lambda call: movement.tile(call.b, call[0], call.integers(1, "multiples")),
    TRANSPOSE=lambda call: movement.transpose(call.b, call[0], call.integers(1, "permutation")),
)


@lowers("RESHAPE")
def _reshape(call: TfliteCall) -> ModelTensor:
    sizes = call.optional(1)
    given = call.integers(1, "shape") if sizes and sizes.rank == 1 else call.option("newShape", None)
    return movement.reshape(call.b, call[0], call.declared[0].shape if given is None else list(given))


@lowers("SQUEEZE")
def _squeeze(call: TfliteCall) -> ModelTensor:
    axes = call.option("squeezeDims", None)
    return movement.squeeze(call.b, call[0], None if axes is None or not len(axes) else axes.tolist())


@lowers("CONCATENATION", "PACK")
def _concatenate(call: TfliteCall) -> ModelTensor:
    demand(not call.option("fusedActivationFunction"), "it fuses an activation")
    parts, axis = call.operands, call.option("axis")
    if call[0].is_8bit:
        parts = [convert(call.b, part, call.encoding) for part in parts]
    if call.op == "PACK":
        parts = [movement.expand_dims(call.b, part, [axis]) for part in parts]
    return movement.concatenate(call.b, parts, axis)


@lowers("SPLIT")
def _split(call: TfliteCall) -> list[ModelTensor]:
    x, count = call[1], len(call.declared)
    axis = x.axis(call.integer(0, "axis"))
    return movement.split(call.b, x, axis, [x.shape[axis] // count] * count)


@lowers("SPLIT_V")
def _split_unevenly(call: TfliteCall) -> list[ModelTensor]:
    x, sizes = call[0], call.integers(1, "sizes")
    axis = x.axis(call.integer(2, "axis"))
    rest = x.shape[axis] - sum(size for size in sizes if size > 0)
    return movement.split(call.b, x, axis, [rest if size < 0 else size for size in sizes])


@lowers("UNPACK")
def _unpack(call: TfliteCall) -> list[ModelTensor]:
    x = call[0]
    axis = x.axis(call.option("axis"))
    return [movement.squeeze(call.b, part, [axis]) for part in movement.split(call.b, x, axis, [1] * x.shape[axis])]


@lowers("SLICE")
def _slice(call: TfliteCall) -> ModelTensor:
    offsets, sizes = call.integers(1, "begin"), call.integers(2, "size")
    axes = zip(call[0].shape, offsets, sizes, strict=True)
    return movement.crop(call.b, call[0], offsets, [whole - start if size < 0 else size for whole, start, size in axes])


@lowers("STRIDED_SLICE")
def _strided_slice(call: TfliteCall) -> ModelTensor:
    slices, dropped = slices_of(call)
    return movement.squeeze(call.b, movement.select(call.b, call[0], slices), dropped)


def slices_of(call: TfliteCall) -> tuple[list[slice], list[int]]:
    """Reads what a strided slice takes of each axis, and which axes it then drops."""
    for name in ("ellipsisMask", "newAxisMask"):
        demand(not call.option(name), f"its option {name} is set")
    x, slices, dropped = call[0], [slice(None)] * call[0].rank, []
    bounds = zip(call.integers(1, "begin"), call.integers(2, "end"), call.integers(3, "strides"), strict=True)
    for axis, (begin, end, step) in enumerate(bounds):
        from_start, to_end, shrinks = (
            call.option(f"{name}Mask") >> axis & 1 for name in ("begin", "end", "shrinkAxis")
        )
        if call.option("offset"):  # The end counts from the first element that is taken.
            end += slice(None if from_start else begin, None, step).indices(x.shape[axis])[0]
        slices[axis] = slice(None if from_start else begin, None if to_end else end, step)
        if shrinks:
            index = range(x.shape[axis])[0 if from_start else begin]
            slices[axis] = slice(index, index + 1)
            dropped.append(axis)
    return slices, dropped


@lowers("GATHER", "EMBEDDING_LOOKUP")
def _gather(call: TfliteCall) -> ModelTensor:
    demand(not call.option("batchDims"), "it has batch dimensions")
    table, indices = (call[0], call[1]) if call.op == "GATHER" else (call[1], call[0])
    axis = table.axis(call.option("axis"))
    if not table.is_constant:
        demand(table.dtype == call.declared[0].dtype, "it dequantizes a table that is not constant")
        return movement.gather(call.b, table, axis, indices)
    if table.is_8bit and call.declared[0].is_float:
        table = dequantized(table)
    demand(not table.is_8bit or not table.encoding.datatype.has_many_scales, "its rows have scales of their own")
    demand(indices.recipe, "XNNPACK has no gather, so a table's rows must be picked by the model's inputs")
    call.b.note_lookup(indices, table.shape[axis])
    rows = computed(lambda array, picks: array.take(picks, axis), [table, indices])
    return replace(rows, quantization=table.quantization)


@lowers("PAD", "PADV2", "MIRROR_PAD")
def _pad(call: TfliteCall) -> ModelTensor:
    counts = call.integers(1, "paddings")
    before, after, filler = counts[::2], counts[1::2], call.optional(2)
    if call.op == "MIRROR_PAD":
        return movement.pad_from_inside(call.b, call[0], before, after, ("reflect", "symmetric")[call.option("mode")])
    if filler and filler.is_8bit:
        filler = dequantized(filler)
    return movement.pad(call.b, call[0], before, after, float(call.b.known(filler, "filler").item()) if filler else 0.0)


@lowers(*BLOCKS)
def _blocks(call: TfliteCall) -> ModelTensor:
    return call.b.node(BLOCKS[call.op], call[0], block_size=call.option("blockSize"))


@lowers("RESIZE_BILINEAR")
def _resize_bilinear(call: TfliteCall) -> ModelTensor:
    height, width = call.integers(1, "size")
    flag = "align_corners" if call.option("alignCorners") else "tensorflow_legacy_mode"
    flags = [] if call.option("halfPixelCenters") else [flag]
    return call.b.node("static_resize_bilinear_2d", call[0], new_height=height, new_width=width, flags=flags)


@lowers("RESIZE_NEAREST_NEIGHBOR")
def _resize_nearest(call: TfliteCall) -> ModelTensor:
    x, aligned = call[0], int(call.option("alignCorners"))
    for axis, new in enumerate(call.integers(1, "size"), 1):
        old = x.shape[axis]
        # In fp32, as LiteRT has it: which pixel is nearest may hang on the last bit.
        scale = np.float32(old - aligned) / np.float32(new - aligned) if new > 1 else np.float32(old)
        positions = (np.arange(new, dtype=np.float32) + 0.5 * call.option("halfPixelCenters")) * scale
        nearest = np.floor(positions.astype(np.float64) + 0.5 * aligned).astype(np.int64)
        x = movement.take(call.b, x, axis, nearest.clip(0, old - 1))
    return x
