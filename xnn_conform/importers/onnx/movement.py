"""ONNX's operators that rearrange elements."""

import math

import numpy as np

from .. import movement
from ..integers import recode
from ..movement import reshape, transpose
from ..tensors import ModelTensor, demand
from .calls import LOWERINGS, OnnxCall, lowers

NHWC, NCHW = (0, 2, 3, 1), (0, 3, 1, 2)

LOWERINGS.update(
    Flatten=lambda call: movement.flatten(call.b, call[0], call.get("axis", 1)),
    Squeeze=lambda call: movement.squeeze(call.b, call[0], call.setting("axes", 1)),
    Tile=lambda call: movement.tile(call.b, call[0], call.setting("repeats", 1)),
    Transpose=lambda call: transpose(call.b, call[0], call.get("perm", range(call[0].rank)[::-1])),
    Unsqueeze=lambda call: movement.expand_dims(call.b, call[0], np.ravel(call.setting("axes", 1)).tolist()),
)


@lowers("Reshape")
def _reshape(call: OnnxCall) -> ModelTensor:
    x, keeps_zeros = call[0], call.get("allowzero", 0)
    sizes = call.setting("shape", 1)
    return reshape(call.b, x, [size if size or keeps_zeros else x.shape[axis] for axis, size in enumerate(sizes)])


@lowers("Expand")
def _expand(call: OnnxCall) -> ModelTensor:
    return movement.broadcast(call.b, call[0], np.broadcast_shapes(call[0].shape, tuple(call.setting("shape", 1))))


@lowers("Concat")
def _concatenate(call: OnnxCall) -> ModelTensor:
    encoding = next((part for part in call.operands if part.value), call[0]).encoding
    parts = [recode(call.b, part, encoding) if part.is_8bit else part for part in call.operands]
    return movement.concatenate(call.b, parts, call.required("axis"))


@lowers("Split")
def _split(call: OnnxCall) -> list[ModelTensor]:
    x = call[0]
    axis, count = x.axis(call.get("axis", 0)), call.get("num_outputs", len(call.outputs))
    whole, most = x.shape[axis], math.ceil(x.shape[axis] / count)
    sizes = call.setting("split", 1) or [max(min(most, whole - part * most), 0) for part in range(count)]
    return movement.split(call.b, x, axis, sizes)


@lowers("Slice")
def _slice(call: OnnxCall) -> ModelTensor:
    x, starts, ends = call[0], call.setting("starts", 1), call.setting("ends", 2)
    axes, steps = call.setting("axes", 3, range(len(starts))), call.setting("steps", 4, [1] * len(starts))
    slices = [slice(None)] * x.rank
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        # Going backwards from before the first element, ONNX takes that element and Python none.
        slices[x.axis(axis)] = slice(max(start, -x.shape[axis]), end, step)
    return movement.select(call.b, x, slices)


@lowers("Gather")
def _gather(call: OnnxCall) -> ModelTensor:
    x, indices = call[0], call[1]
    call.b.note_lookup(indices, x.shape[x.axis(call.get("axis", 0))])
    demand(
        not x.is_constant,
        "XNNPACK has no gather" + ("" if indices.recipe else ", and these rows are picked by computed indices"),
    )
    demand(not x.recipe or not indices.recipe or not indices.recipe.sources, "XNNPACK has no gather")
    return movement.gather(call.b, x, x.axis(call.get("axis", 0)), indices)


@lowers("Pad")
def _pad(call: OnnxCall) -> ModelTensor:
    x, counts, mode = call[0], call.setting("pads", 1), call.get("mode", "constant")
    axes = call.setting("axes", 3, range(x.rank))
    before, after = [0] * x.rank, [0] * x.rank
    for axis, pre, post in zip(axes, counts[: len(axes)], counts[len(axes) :], strict=True):
        before[x.axis(axis)], after[x.axis(axis)] = pre, post
    filler = float(np.asarray(call.setting("value", 2, 0)).item())
    if mode != "constant":
        demand(mode in ("edge", "reflect", "wrap"), f"its mode is {mode!r}")
        return movement.pad_from_inside(call.b, x, before, after, mode)
    if isinstance(x.encoding.scale, float):
        filler = (filler - x.encoding.zero_point) * x.encoding.scale
    return movement.pad(call.b, x, before, after, filler)


@lowers("DepthToSpace")
def _depth_to_space(call: OnnxCall) -> ModelTensor:
    b, x, block = call.b, transpose(call.b, call[0], NHWC), call.required("blocksize")
    if call.get("mode", "DCR") == "CRD":
        x = _regroup_channels(call, x, x.shape[3] // block**2)
    return transpose(b, b.node("depth_to_space_2d", x, block_size=block) if block != 1 else x, NCHW)


@lowers("SpaceToDepth")
def _space_to_depth(call: OnnxCall) -> ModelTensor:
    b, x, block = call.b, transpose(call.b, call[0], NHWC), call.required("blocksize")
    x = b.node("space_to_depth_2d", x, block_size=block) if block != 1 else x
    if call.get("mode", "DCR") == "CRD":
        x = _regroup_channels(call, x, block**2)
    return transpose(b, x, NCHW)


def _regroup_channels(call: OnnxCall, x: ModelTensor, rows: int) -> ModelTensor:
    """Transposes the channels, seen as a matrix with so many rows."""
    matrices = reshape(call.b, x, (*x.shape[:3], rows, -1))
    return reshape(call.b, movement.swap_axes(call.b, matrices, 3, 4), x.shape)
