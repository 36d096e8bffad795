"""Operators that rearrange elements. They work on arrays of any dtype, and never look at an element."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core import Array, Node, Shape
from .reshape import RESHAPES


def _broadcast(x: Array, new_shape: Shape) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(size or 1 for size in new_shape)))


def _slice(x: Array, offsets: Shape, sizes: Shape) -> Array:
    from_offsets = x[tuple(slice(offset, None) for offset in offsets)]
    return from_offsets[tuple(slice(size or None) for size in sizes)]


def _slice_v3(x: Array, begins: Shape, ends: Shape, strides: Shape | None) -> Array:
    return x[tuple(slice(begin, end or None) for begin, end in zip(begins, ends, strict=True))]


def _pad(x: Array, before: Shape, after: Shape, filler: Array) -> Array:
    padded = np.full([sum(parts) for parts in zip(before, x.shape, after, strict=True)], filler, x.dtype)
    padded[tuple(slice(start, start + size) for start, size in zip(before, x.shape, strict=True))] = x
    return padded


def _depth_to_space(x: Array, block_size: int) -> Array:
    batch, height, width, channels = x.shape
    depth = channels // block_size**2
    blocks = x.reshape(batch, height, width, block_size, block_size, depth)
    return blocks.swapaxes(2, 3).reshape(batch, height * block_size, width * block_size, depth)


def _space_to_depth(x: Array, block_size: int) -> Array:
    batch, height, width, depth = x.shape
    rows, columns = height // block_size, width // block_size
    blocks = x.reshape(batch, rows, block_size, columns, block_size, depth)
    return blocks.swapaxes(2, 3).reshape(batch, rows, columns, depth * block_size**2)


_ONE_TO_ONE: dict[str, Callable[..., Array]] = RESHAPES | {
    "static_broadcast": _broadcast,
    "convert": lambda x: x,  # One that keeps the codes.
    "static_slice": _slice,
    "static_slice_v3": _slice_v3,
    "static_transpose": lambda x, perm: x.transpose(perm),
    "depth_to_space_2d": _depth_to_space,
    "space_to_depth_2d": _space_to_depth,
}


def move(node: Node, inputs: Sequence[Array], filler: Array) -> list[Array]:
    """Gives the results of a node that only moves elements. `filler` is the element that padding adds."""
    params = node.params
    match node.op:
        case "concatenate":
            return [np.concatenate(inputs, params["axis"])]
        case "even_split":
            return np.split(inputs[0], len(node.outputs), params["split_dim"])
        case "static_constant_pad":
            return [_pad(inputs[0], params["pre_paddings"], params["post_paddings"], filler)]
    return [_ONE_TO_ONE[node.op](inputs[0], **params)]
