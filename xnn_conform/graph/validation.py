"""What makes a subgraph valid at build, and the shapes that it takes at a step."""

from collections.abc import Mapping

import numpy as np

from ..core import MAX_RANK, Array, Datatype, Node, Refusal, Role, Rule, Shape, Status, Value, require
from ..core.limits import NODES, check_tensor_size
from ..core.rules import GRAPH_RULES
from ..ops import check_node, output_shapes
from .subgraph import Subgraph

_SMALLEST_NORMAL = 2.0**-126


def validate(subgraph: Subgraph) -> None:
    """Refuses a subgraph that no runtime may be created from. Declared shapes are not checked against nodes."""
    NODES.check(len(subgraph.nodes), "the subgraph")
    for value in subgraph.values.values():
        _check_value(value)
    written = {value for value in subgraph.values.values() if value.role not in (Role.internal, Role.output)}
    for node in subgraph.nodes:
        try:
            check_node(node)
            _check_dataflow(node, written)
        except Refusal as refusal:
            raise _blame(subgraph, node, refusal) from None
    results = {value for node in subgraph.nodes for value in node.outputs}
    for value in subgraph.outputs:
        require(value in results, f"no node writes the output {value.name!r}", Rule.output_unwritten)


def infer_shapes(subgraph: Subgraph, inputs: Mapping[str, Shape]) -> dict[Value, Shape]:
    """The shape of every value in use in a valid subgraph, or the refusal of this step.

    An input that `inputs` leaves out has its declared shape.
    """
    shapes: dict[Value, Shape] = {}
    for value in subgraph.values.values():
        if value.is_input:
            shapes[value] = inputs.get(value.name, value.shape or ())
            _check_extent(value, shapes[value])
        elif value.role in (Role.static, Role.persistent):
            shapes[value] = value.shape or ()
    for node in subgraph.nodes:
        try:
            results = output_shapes(node, [shapes[value] for value in node.inputs])
            for value, shape in zip(node.outputs, results, strict=True):
                check_tensor_size(value.name, shape, value.datatype)
                if value.role is Role.persistent:
                    require(
                        shape == value.shape,
                        f"the persistent {value.name!r} cannot change from {list(shapes[value])} to {list(shape)}",
                        Rule.persistent_shape,
                    )
                elif value.role is Role.input_output and shape != shapes[value]:
                    # A library may allow it, but we could not say how large the caller's buffer must be.
                    message = f"a write cannot change {value.name!r} from {list(shapes[value])} to {list(shape)}"
                    raise Refusal(Status.unsupported_parameter, message, rule=Rule.limit)
                shapes[value] = shape
        except Refusal as refusal:
            raise _blame(subgraph, node, refusal) from None
    return shapes


def live_nodes(subgraph: Subgraph) -> list[Node]:
    """The nodes on which an output or a persistent value depends."""
    needed = {value for value in subgraph.values.values() if value.is_output or value.is_state}
    live = []
    for node in reversed(subgraph.nodes):
        if not needed.isdisjoint(node.outputs):
            needed.update(node.inputs)
            live.append(node)
    return live[::-1]


def _blame(subgraph: Subgraph, node: Node, refusal: Refusal) -> Refusal:
    """Names the node. A backend may drop an unused node before it looks at it."""
    index = subgraph.nodes.index(node)
    return Refusal(
        refusal.status,
        f"node {index} ({node.op}): {refusal.message}",
        rule=refusal.rule,
        node=None if refusal.rule in GRAPH_RULES else index,
        lenient=node not in live_nodes(subgraph),
    )


def _check_dataflow(node: Node, written: set[Value]) -> None:
    for value in node.inputs:
        require(value in written, f"{value.name!r} is read before any node writes it", Rule.read_before_write)
    for slot, value in enumerate(node.outputs):
        require(value.role not in (Role.input, Role.static), f"{value!r} cannot be written", Rule.read_only)
        first_write = value not in written or (value.is_state and value not in node.outputs[:slot])
        require(first_write, f"{value.name!r} is written twice", Rule.written_twice)
        written.add(value)


def _check_extent(value: Value, shape: Shape) -> None:
    if len(shape) > MAX_RANK:
        raise Refusal(
            Status.unsupported_parameter, f"{value.name!r} has rank {len(shape)}, above {MAX_RANK}", rule=Rule.max_rank
        )
    check_tensor_size(value.name, shape, value.datatype)


def _check_value(value: Value) -> None:
    name, datatype = value.name, value.datatype
    if value.shape is not None:
        _check_extent(value, value.shape)
    require(
        not value.pack_to_fp16 or (value.is_static and datatype is Datatype.fp16),
        f"{name!r} is packed to fp16, so it must be a static fp16 value",
        Rule.packed_to_fp16,
    )
    if value.zero_points is not None:
        _check_zero_points(value, value.zero_points)
    if datatype.has_scale:
        _check_quantization(value)
        return
    require(
        value.scale is None and value.zero_point == 0,
        f"{name!r} is {datatype}, which takes no scale or zero point",
        Rule.needless_quantization,
        status=Status.unsupported_parameter,
    )
    if datatype is Datatype.qdint8:
        require(
            value.role is Role.internal,
            f"{name!r} is qdint8, so it must be internal",
            Rule.external_qdint8 if value.is_external else Rule.stored_qdint8,
            status=Status.unsupported_parameter,
        )
        rank = MAX_RANK if value.shape is None else len(value.shape)
        require(
            0 <= value.num_nonbatch_dims <= rank,
            f"{name!r} has num_nonbatch_dims {value.num_nonbatch_dims}, but a rank of at most {rank}",
            Rule.nonbatch_dims,
        )


def _check_zero_points(value: Value, zero_points: Array) -> None:
    require(
        value.datatype is Datatype.qcint2,
        f"{value.name!r} is {value.datatype}, but only qcint2 has a zero point for each channel",
        Rule.channel_zero_points,
        status=Status.unsupported_parameter,
    )
    require(
        zero_points.size == (0 if value.scales is None else value.scales.size) and np.isfinite(zero_points).all(),
        f"{value.name!r} needs one finite zero point for each scale",
        Rule.channel_zero_points,
    )


def _check_quantization(value: Value) -> None:
    name, datatype = value.name, value.datatype
    given = value.scales if datatype.has_many_scales else value.scale
    require(given is not None, f"{name!r} is {datatype}, so it needs a scale", Rule.missing_scale)
    scales = np.array(given, np.float64, ndmin=1)
    bad = scales[~((scales >= _SMALLEST_NORMAL) & (scales < np.inf))]
    if bad.size:
        raise Refusal(
            Status.invalid_parameter,
            f"{name!r} needs a positive, finite, normal scale, not {bad[0]}",
            rule=Rule.scale_range,
        )

    symmetric = datatype in (Datatype.qint32, Datatype.qcint32, Datatype.qcint8, Datatype.qcint2, Datatype.qint2)
    least, greatest = (0, 0) if symmetric else datatype.code_range
    require(
        least <= value.zero_point <= greatest,
        f"{name!r} has zero point {value.zero_point}, outside {least} to {greatest} for {datatype}",
        Rule.symmetric_zero_point if symmetric else Rule.zero_point_range,
    )
    if datatype.has_many_scales:
        rank = MAX_RANK if value.shape is None else len(value.shape)
        require(
            0 <= value.channel_dim < rank,
            f"{name!r} has channel_dim {value.channel_dim}, but rank {rank}",
            Rule.channel_dim_range,
        )
