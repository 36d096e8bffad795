"""Rules that several operator families share."""

from collections.abc import Sequence

from ..core import MAX_RANK, Node, Rule, Shape, Status, Value, refuse
from .definition import bounds_of


def check_bounds(node: Node, rule: Rule = Rule.bounds_order) -> None:
    low, high = bounds_of(node)
    if not low <= high:
        refuse(f"the bounds {low} and {high} must be numbers in order", rule)


def check_positive(node: Node, *names: str, rule: Rule) -> None:
    for name in names:
        if node.params[name] <= 0:
            refuse(f"{name} must be positive, not {node.params[name]}", rule)


def check_same_datatype(values: Sequence[Value]) -> None:
    first = values[0]
    for other in values[1:]:
        if other.datatype is not first.datatype:
            refuse(f"{first.name!r} is {first.datatype} but {other.name!r} is {other.datatype}", Rule.mixed_datatypes)


def check_one_datatype(node: Node) -> None:
    check_same_datatype(node.inputs + node.outputs)


def check_same_encoding(values: Sequence[Value]) -> None:
    """Refuses values that differ in datatype or quantization, for operators that only move stored elements."""
    check_same_datatype(values)
    first = values[0]
    for other in values[1:]:
        if (other.scale, other.zero_point) != (first.scale, first.zero_point):
            refuse(
                f"{first.name!r} has scale {first.scale} and zero point {first.zero_point} "
                f"but {other.name!r} has {other.scale} and {other.zero_point}",
                Rule.mixed_quantization,
            )


def check_rank(value: Value, shape: Shape, least: int, most: int = MAX_RANK, *, rule: Rule = Rule.operand_rank) -> None:
    if not least <= len(shape) <= most:
        wanted = least if least == most else f"{least} to {most}"
        refuse(f"{value.name!r} must have rank {wanted}, but its shape is {list(shape)}", rule)


def check_not_empty(value: Value, shape: Shape, trailing: int) -> None:
    """Refuses an empty dimension among the `trailing` ones that a layer works on. Its batch may be empty."""
    if not all(shape[-trailing:]):
        refuse(
            f"{value.name!r} of shape {list(shape)} has an empty dimension that is not a batch", Rule.empty_dimension
        )


def resolve_axis(axis: int, value: Value, shape: Shape) -> int:
    """Counts a negative axis from the end."""
    if not -len(shape) <= axis < len(shape):
        refuse(f"axis {axis} is outside {value.name!r} of shape {list(shape)}", Rule.axis_range)
    return axis % len(shape)


def broadcast(node: Node, a: Shape, b: Shape) -> Shape:
    """NumPy's broadcast of dimensions that belong to the node's first two inputs."""
    if a == b:
        return a
    rank = max(len(a), len(b))
    pairs = list(zip((1,) * (rank - len(a)) + a, (1,) * (rank - len(b)) + b, strict=True))
    if not all(m == n or 1 in (m, n) for m, n in pairs):
        refuse(
            f"{list(a)} of {node.inputs[0].name!r} does not broadcast with {list(b)} of {node.inputs[1].name!r}",
            Rule.broadcast,
        )
    return tuple(n if m == 1 else m for m, n in pairs)


def check_movement(node: Node) -> None:
    """The build rules of all data movement: one encoding throughout, and no list longer than a shape."""
    for name, entries in node.params.items():
        if isinstance(entries, tuple) and len(entries) > MAX_RANK:
            refuse(
                f"{name} has {len(entries)} entries, but the greatest rank is {MAX_RANK}",
                Rule.list_length,
                status=Status.unsupported_parameter,
            )
    check_same_encoding(node.inputs + node.outputs)


def image_shape(value: Value, shape: Shape) -> tuple[int, int, int, int]:
    """The batch, height, width and channels of a layer's input."""
    check_rank(value, shape, 4, 4)
    check_not_empty(value, shape, 3)
    return shape[0], shape[1], shape[2], shape[3]


def check_output_rank(rank: int) -> None:
    if rank > MAX_RANK:
        refuse(f"the output would have rank {rank}, above {MAX_RANK}", Rule.output_rank)
