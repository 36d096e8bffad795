"""Rearranging tensors with the nodes that a subgraph has. One that is known already is rearranged at once."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import Array, Shape
from .builder import ModelBuilder
from .tensors import ModelTensor, Order, computed, constant, demand, rearranged

_CONCATENATED_INPUTS = 5
_MOST_SLICES = 256


def order_of(*tensors: ModelTensor) -> Order:
    """Picks the order of axes for a node: that of its first computed operand of full rank, which then need not move."""
    rank = max(tensor.rank for tensor in tensors)
    stored = [tensor for tensor in tensors if tensor.value and tensor.rank == rank]
    return stored[0].order if stored else tuple(range(rank))


def transpose(b: ModelBuilder, x: ModelTensor, perm: Sequence[int]) -> ModelTensor:
    perm = [x.axis(axis) for axis in perm]
    demand(sorted(perm) == list(range(x.rank)), f"{perm} is not a permutation of {x.rank} axes")
    if x.is_known:
        return rearranged(lambda array: array.transpose(perm), x)
    stored = order_of(x)
    shape, order = tuple(x.shape[axis] for axis in perm), tuple(perm.index(axis) for axis in stored)
    return ModelTensor(shape, x.dtype, value=b.value(x, stored), order=order, quantization=x.quantization)


def swap_axes(b: ModelBuilder, x: ModelTensor, first: int, second: int) -> ModelTensor:
    perm = list(range(x.rank))
    perm[first], perm[second] = perm[second], perm[first]
    return transpose(b, x, perm)


def reshape(b: ModelBuilder, x: ModelTensor, sizes: Sequence[int]) -> ModelTensor:
    """Reshapes as NumPy does, so one of `sizes` may be -1."""
    shape = np.broadcast_to(0, x.shape).reshape(sizes).shape
    if shape == x.shape:
        return x
    if x.is_known:
        return rearranged(lambda array: array.reshape(shape), x)
    if not all(shape):
        return _empty(x, shape)
    if not b.open_sizes or not shape:
        return b.node("static_reshape", x, new_shape=shape)
    # Open dimensions, such as batch and sequence, tend to lead. Say as little about those as a node allows.
    if min(x.rank, len(shape)) > 2 and x.shape[-1] != shape[-1] and not b.partitions:  # No delegate uses these two.
        if len(shape) > x.rank and x.shape[:-1] == shape[: x.rank - 1]:
            return b.node("split_dim", x, axis=x.rank - 1, splits=shape[x.rank - 1 :])
        if len(shape) < x.rank and shape[:-1] == x.shape[: len(shape) - 1]:
            return b.node("fuse_dims", x, axis=len(shape) - 1, axes_count=x.rank - len(shape) + 1)
    return b.node("static_reshape", x, new_shape=(0, *shape[1:]))


def expand_dims(b: ModelBuilder, x: ModelTensor, axes: Sequence[int]) -> ModelTensor:
    """Inserts dimensions of size 1, which become the result's `axes`."""
    if not axes:
        return x
    if x.is_known:
        return rearranged(lambda array: np.expand_dims(array, axes), x)
    rank = x.rank + len(axes)
    demand(all(-rank <= axis < rank for axis in axes), f"the axes {list(axes)} are outside a rank of {rank}")
    return b.node("static_expand_dims", x, new_axes=sorted(axis % rank for axis in axes))


def with_rank(b: ModelBuilder, x: ModelTensor, rank: int) -> ModelTensor:
    return expand_dims(b, x, list(range(rank - x.rank)))


def squeeze(b: ModelBuilder, x: ModelTensor, axes: Sequence[int] | None) -> ModelTensor:
    """Drops `axes`, or every dimension of size 1."""
    return reshape(b, x, np.broadcast_to(0, x.shape).squeeze(None if axes is None else tuple(axes)).shape)


def broadcast(b: ModelBuilder, x: ModelTensor, shape: Shape) -> ModelTensor:
    if not all(shape):
        return _empty(x, shape)
    return x if shape == x.shape else b.node("static_broadcast", x, new_shape=shape)


def crop(b: ModelBuilder, x: ModelTensor, offsets: Sequence[int], sizes: Sequence[int]) -> ModelTensor:
    if tuple(sizes) == x.shape and not any(offsets):
        return x
    if not all(sizes):
        return _empty(x, tuple(sizes))
    if x.is_known:
        window = tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True))
        return rearranged(lambda array: array[window], x)
    order = order_of(x)
    if b.open_sizes:
        sizes = [0 if size == whole else size for size, whole in zip(sizes, x.shape, strict=True)]
    return b.node("static_slice", x, order=order, offsets=_stored(offsets, order), sizes=_stored(sizes, order))


def crop_axis(b: ModelBuilder, x: ModelTensor, axis: int, offset: int, size: int) -> ModelTensor:
    return crop(b, x, _along((0,) * x.rank, axis, offset), _along(x.shape, axis, size))


def split(b: ModelBuilder, x: ModelTensor, axis: int, sizes: Sequence[int]) -> list[ModelTensor]:
    demand(sum(sizes) == x.shape[axis], f"parts of {list(sizes)} do not add up to {x.shape[axis]}")
    return [crop_axis(b, x, axis, sum(sizes[:part]), size) for part, size in enumerate(sizes)]


def select(b: ModelBuilder, x: ModelTensor, slices: Sequence[slice]) -> ModelTensor:
    """Computes `x[slices]`, with one crop, and more nodes for each axis that has a step."""
    ranges = [range(size)[part] for size, part in zip(x.shape, slices, strict=True)]
    spans = [part if part.step == 1 else range(size) for size, part in zip(x.shape, ranges, strict=True)]
    x = crop(b, x, [span.start for span in spans], [len(span) for span in spans])
    for axis, part in enumerate(ranges):
        if part.step != 1:
            b.substitute("its strides are tested as other nodes that pick the same elements")
            x = take(b, x, axis, np.array(part, np.int64))
    return x


def take(b: ModelBuilder, x: ModelTensor, axis: int, indices: Array) -> ModelTensor:
    """Picks the elements at a list of non-negative `indices` along an axis."""
    size, count = x.shape[axis], len(indices)
    if not count:
        return _empty(x, _along(x.shape, axis, 0))
    demand(indices.min() >= 0 and indices.max() < size, f"an index is outside an axis of size {size}")
    steps = np.diff(indices)
    if count > 2 and steps[0] > 1 and np.all(steps == steps[0]):
        return _stride(b, x, axis, int(indices[0]), int(steps[0]), count)
    if count > size and np.array_equal(indices, np.arange(size).repeat(count // size)):
        return repeat(b, x, axis, count // size)
    runs = np.split(indices, np.flatnonzero(steps != 1) + 1)
    demand(len(runs) <= _MOST_SLICES, f"XNNPACK has no gather, and this one is {len(runs)} slices")
    return concatenate(b, [crop_axis(b, x, axis, int(run[0]), len(run)) for run in runs], axis)


def gather(b: ModelBuilder, x: ModelTensor, axis: int, indices: ModelTensor) -> ModelTensor:
    """Computes NumPy's `take`, for constant indices."""
    picks = b.known(indices, "indices").ravel().astype(np.int64)
    taken = take(b, x, axis, np.where(picks < 0, picks + x.shape[axis], picks))
    return reshape(b, taken, (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))


def tile(b: ModelBuilder, x: ModelTensor, counts: Sequence[int]) -> ModelTensor:
    demand(len(counts) == x.rank and min(counts, default=1) > 0, f"it needs a positive count an axis, not {counts}")
    for axis, count in enumerate(counts):
        x = repeat(b, x, axis, count, whole=True)
    return x


def repeat(b: ModelBuilder, x: ModelTensor, axis: int, count: int, *, whole: bool = False) -> ModelTensor:
    """Repeats each element along an axis, or the `whole` axis."""
    if count == 1:
        return x
    # In the stored order, so that nothing is transposed.
    order = order_of(x)
    x, axis = transpose(b, x, order), order.index(axis)
    rows = flatten(b, x, axis + (not whole))
    repeated = reshape(b, concatenate(b, [rows] * count, 1), _along(x.shape, axis, x.shape[axis] * count))
    return transpose(b, repeated, np.argsort(order).tolist())


def _stride(b: ModelBuilder, x: ModelTensor, axis: int, start: int, step: int, count: int) -> ModelTensor:
    """Folds the axis into rows of `step` elements, and keeps the first of each."""
    nothing = (0,) * x.rank
    rows = pad(b, x, _along(nothing, axis, -start), _along(nothing, axis, start + count * step - x.shape[axis]))
    rows = reshape(b, rows, (*x.shape[:axis], count, step, *x.shape[axis + 1 :]))
    return reshape(b, crop_axis(b, rows, axis + 1, 0, 1), _along(x.shape, axis, count))


def concatenate(b: ModelBuilder, parts: Sequence[ModelTensor], axis: int) -> ModelTensor:
    axis = parts[0].axis(axis)
    parts = [part for part in parts if part.shape[axis]] or parts[:1]
    if all(part.is_known for part in parts):
        joined = computed(lambda *arrays: np.concatenate(arrays, axis), parts)
        return replace(joined, quantization=parts[0].quantization)
    while len(parts) > _CONCATENATED_INPUTS:
        starts = range(0, len(parts), _CONCATENATED_INPUTS)
        parts = [concatenate(b, parts[start : start + _CONCATENATED_INPUTS], axis) for start in starts]
    if len(parts) == 1:
        return parts[0]
    order = order_of(*parts)
    return b.node("concatenate", *parts, order=order, axis=order.index(axis))


def pad(
    b: ModelBuilder, x: ModelTensor, before: Sequence[int], after: Sequence[int], filler: float = 0.0
) -> ModelTensor:
    """Surrounds `x` with the real number `filler`. A negative padding crops."""
    sizes = [size + min(pre, 0) + min(post, 0) for size, pre, post in zip(x.shape, before, after, strict=True)]
    demand(min(sizes, default=0) >= 0, "it crops more elements than there are")
    x = crop(b, x, [max(-pre, 0) for pre in before], sizes)
    if max((*before, *after), default=0) <= 0:
        return x
    demand(x.dtype != np.int32 or float(np.float32(filler)) == filler, f"fp32 cannot hold the filler {filler:.0f}")
    order = order_of(x)
    pre, post = ([max(count, 0) for count in _stored(counts, order)] for counts in (before, after))
    return b.node("static_constant_pad", x, order=order, pre_paddings=pre, post_paddings=post, padding_value=filler)


def pad_from_inside(
    b: ModelBuilder, x: ModelTensor, before: Sequence[int], after: Sequence[int], mode: Any
) -> ModelTensor:
    """Pads with the tensor's own elements, in one of NumPy's modes. A negative padding crops first."""
    x = pad(b, x, np.minimum(before, 0).tolist(), np.minimum(after, 0).tolist())
    for axis, counts in enumerate(zip(before, after, strict=True)):
        x = take(b, x, axis, np.pad(np.arange(x.shape[axis]), np.maximum(counts, 0), mode))
    return x


def flatten(b: ModelBuilder, x: ModelTensor, axis: int) -> ModelTensor:
    """Reshapes to a matrix whose columns are the axes from `axis` on."""
    return reshape(b, x, (math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


def _empty(like: ModelTensor, shape: Shape) -> ModelTensor:
    return replace(constant(np.empty(shape, like.dtype)), quantization=like.quantization)


def _along(entries: Sequence[int], axis: int, entry: int) -> Shape:
    return (*entries[:axis], entry, *entries[axis + 1 :])


def _stored(entries: Sequence[int], order: Order) -> list[int]:
    return [int(entries[axis]) for axis in order]
