"""Operators that keep every element in its place, and change at most the shape."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ..core import MAX_RANK, Node, Rule, Shape, Status, refuse, require
from .checks import check_movement, check_output_rank
from .definition import Op, Param, ParamKind


def _same_shape(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    return [inputs[0]]


def _factorize(count: int, factors: Shape, subject: str) -> Shape:
    """Fills in the 0 entry of `factors`, if any, so that their product is `count`."""
    if factors.count(0) > 1:
        refuse(f"only one entry of {list(factors)} may be 0, to be inferred", Rule.inferred_dimensions)
    known = math.prod(filter(None, factors))
    filled = tuple(factor or count // known for factor in factors)
    if math.prod(filled) != count:
        refuse(f"{list(factors)} does not fit the {count} elements of {subject}", Rule.element_count)
    return filled


def _reshape_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    return [_factorize(math.prod(inputs[0]), node.params["new_shape"], repr(node.inputs[0].name))]


def _expand_dims_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    axes = node.params["new_axes"]
    rank = len(inputs[0]) + len(axes)
    if max(axes, default=-1) >= rank:
        refuse(f"new_axes {list(axes)} must stay below the output's rank, {rank}", Rule.axis_range)
    require(all(a < b for a, b in pairwise(axes)), f"new_axes {list(axes)} must increase", Rule.axis_order)
    sizes = iter(inputs[0])
    return [tuple(1 if axis in axes else next(sizes) for axis in range(rank))]


def _check_reach(axis: int, count: int) -> None:
    require(
        axis + count <= MAX_RANK,
        f"{count} dimensions from axis {axis} on pass the greatest rank, {MAX_RANK}",
        Rule.axis_reach,
        status=Status.unsupported_parameter,
    )


def _check_fuse_dims(node: Node) -> None:
    check_movement(node)
    require(node.params["axes_count"] > 0, "axes_count must be positive, not 0", Rule.fused_axis_count)
    _check_reach(node.params["axis"], node.params["axes_count"])


def _fuse_dims_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    shape, start = inputs[0], node.params["axis"]
    end = start + node.params["axes_count"]
    if end > len(shape):
        refuse(f"axes {start} to {end - 1} are outside {node.inputs[0].name!r} of shape {list(shape)}", Rule.axis_range)
    return [(*shape[:start], math.prod(shape[start:end]), *shape[end:])]


def _check_split_dim(node: Node) -> None:
    check_movement(node)
    splits = node.params["splits"]
    require(splits, "splits must not be empty", Rule.no_splits)
    _check_reach(node.params["axis"], len(splits))
    require(splits.count(0) <= 1, f"only one entry of splits {list(splits)} may be 0", Rule.inferred_splits)


def _split_dim_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    shape, axis, name = inputs[0], node.params["axis"], node.inputs[0].name
    require(axis < len(shape), f"axis {axis} is outside {name!r} of shape {list(shape)}", Rule.axis_range)
    # Before the sizes: those of a declared shape are placeholders, but its rank is not.
    check_output_rank(len(shape) - 1 + len(node.params["splits"]))
    splits = _factorize(shape[axis], node.params["splits"], f"axis {axis} of {name!r}")
    return [(*shape[:axis], *splits, *shape[axis + 1 :])]


OPS = (
    Op("copy", "The input", check_movement, _same_shape),
    Op(
        "pack_lh",
        "The input. XNNPACK may repack it as the left operand of a matrix product",
        check_movement,
        _same_shape,
    ),
    Op(
        "static_reshape",
        "The same elements in `new_shape`, where one 0 entry is inferred",
        check_movement,
        _reshape_shapes,
        params=(Param("new_shape", ParamKind.unsigned_list),),
        example=lambda side, channels: {"new_shape": (side * side, channels)},
    ),
    Op(
        "static_expand_dims",
        "Inserts dimensions of size 1, so that they are the output's `new_axes`",
        check_movement,
        _expand_dims_shapes,
        params=(Param("new_axes", ParamKind.unsigned_list),),
        example=lambda side, channels: {"new_axes": (0,)},
    ),
    Op(
        "fuse_dims",
        "Merges `axes_count` dimensions, starting at `axis`",
        _check_fuse_dims,
        _fuse_dims_shapes,
        params=(Param("axis", ParamKind.size), Param("axes_count", ParamKind.size)),
        example=lambda side, channels: {"axis": 1, "axes_count": 2},
    ),
    Op(
        "split_dim",
        "Replaces dimension `axis` by `splits`, where one 0 entry is inferred",
        _check_split_dim,
        _split_dim_shapes,
        params=(Param("axis", ParamKind.size), Param("splits", ParamKind.unsigned_list)),
        example=lambda side, channels: {"input": (1, side * side, channels), "axis": 1, "splits": (side, side)},
    ),
)
