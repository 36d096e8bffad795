"""Sums, means and extremes over axes. The global poolings are reductions over fixed ones."""

from collections.abc import Sequence

from ..core import MAX_RANK, Node, Rule, Shape, refuse
from .checks import check_bounds, check_one_datatype, check_rank, resolve_axis
from .definition import OUTPUT_BOUNDS, Op, Param, ParamKind

#: Each global pooling, as the reduction that it is and its axes.
GLOBAL_POOLINGS = {
    "global_average_pooling_1d": ("static_mean", (-2,)),
    "global_average_pooling_2d": ("static_mean", (-3, -2)),
    "global_sum_pooling_1d": ("static_sum", (-2,)),
    "global_sum_pooling_2d": ("static_sum", (-3, -2)),
}


def reduction_of(node: Node) -> str:
    """The name of the `static_*` reduction that a node of this family computes."""
    return GLOBAL_POOLINGS[node.op][0] if node.op in GLOBAL_POOLINGS else node.op


def reduced_axes(node: Node, shape: Shape) -> tuple[int, ...]:
    """The axes that the node reduces in an input of this shape, ascending. One that is named twice counts once."""
    if node.op in GLOBAL_POOLINGS:
        given = GLOBAL_POOLINGS[node.op][1]
        check_rank(node.inputs[0], shape, len(given) + 1)
    else:
        given = node.params["reduction_axes"]
    return tuple(sorted({resolve_axis(axis, node.inputs[0], shape) for axis in given}))


def _check_reduction(node: Node) -> None:
    check_one_datatype(node)
    count = len(node.params["reduction_axes"])
    if not 1 <= count <= MAX_RANK:
        refuse(f"reduction_axes must have 1 to {MAX_RANK} entries, not {count}", Rule.reduction_axis_count)


def _check_global_pooling(node: Node) -> None:
    check_one_datatype(node)
    check_bounds(node, Rule.elementwise_bounds_order)


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    axes = reduced_axes(node, inputs[0])
    if "keep_dims" in node.flags:
        return [tuple(1 if axis in axes else size for axis, size in enumerate(inputs[0]))]
    return [tuple(size for axis, size in enumerate(inputs[0]) if axis not in axes)]


def _reduction(name: str, summary: str, twin: str | None = None) -> Op:
    return Op(
        name,
        summary,
        _check_reduction,
        _shapes,
        params=(Param("reduction_axes", ParamKind.signed_list),),
        flags=("keep_dims",),
        twin=twin,
        example=lambda side, channels: {"reduction_axes": (1, 2)},
    )


def _global_pooling(name: str) -> Op:
    reduction, axes = GLOBAL_POOLINGS[name]
    summary = f"`{reduction}` over the axes {list(axes)}"
    return Op(
        name,
        summary,
        _check_global_pooling,
        _shapes,
        params=OUTPUT_BOUNDS,
        flags=("keep_dims",),
        twin=reduction,
        built_from=reduction,
    )


OPS = (
    _reduction("static_sum", "The sum over the axes"),
    _reduction("static_mean", "The mean over the axes; int32 truncates it"),
    _reduction("static_max", "The greatest element along the axes"),
    _reduction("static_min", "The least element along the axes", twin="static_max"),
    _reduction("static_sum_squared", "The sum of squares over the axes", twin="static_sum"),
    _reduction("static_mean_squared", "The mean of squares over the axes"),
    *map(_global_pooling, GLOBAL_POOLINGS),
)
