"""What makes a subgraph valid at build, and the shapes that it takes at a step."""

from collections.abc import Mapping

from ..core import Node, Refusal, Role, Rule, Shape, Status, Value, refuse, require
from ..core.limits import NODES, check_tensor_size
from ..core.rules import GRAPH_RULES
from ..ops import check_node, output_shapes
from .cutting import nodes_behind
from .subgraph import Subgraph
from .value_checks import check_extent, check_value

_WRITTEN_BY_NODES, _READ_ONLY = (Role.internal, Role.output), (Role.input, Role.static)


def validate(subgraph: Subgraph) -> None:
    """Refuses a subgraph that no runtime may be created from. Declared shapes are not checked against nodes."""
    NODES.check(len(subgraph.nodes), "the subgraph")
    for value in subgraph.values.values():
        check_value(value)
    written = {value for value in subgraph.values.values() if value.role not in _WRITTEN_BY_NODES}
    for node in subgraph.nodes:
        try:
            check_node(node)
            _check_dataflow(node, written)
        except Refusal as refusal:
            raise _blame(subgraph, node, refusal) from None
    results = {value for node in subgraph.nodes for value in node.outputs}
    for value in subgraph.outputs:
        if value not in results:
            refuse(f"no node writes the output {value.name!r}", Rule.output_unwritten)


def infer_shapes(subgraph: Subgraph, inputs: Mapping[str, Shape]) -> dict[Value, Shape]:
    """The shape of every value in use in a valid subgraph, or the refusal of this step.

    An input that `inputs` leaves out has its declared shape.
    """
    shapes: dict[Value, Shape] = {}
    for value in subgraph.values.values():
        if value.is_input:
            shapes[value] = inputs.get(value.name, value.shape or ())
            check_extent(value, shapes[value])
        elif value.role in (Role.static, Role.persistent):
            shapes[value] = value.shape or ()
    checked: tuple[object, object] = None, None  # Most nodes give the shape of the one before them.
    for node in subgraph.nodes:
        try:
            results = output_shapes(node, [shapes[value] for value in node.inputs])
            for value, shape in zip(node.outputs, results, strict=True):
                if shape is not checked[0] or value.datatype is not checked[1]:
                    check_tensor_size(value.name, shape, value.datatype)
                    checked = shape, value.datatype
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
    return nodes_behind(
        subgraph.nodes, (value for value in subgraph.values.values() if value.is_output or value.is_state)
    )


def _blame(subgraph: Subgraph, node: Node, refusal: Refusal) -> Refusal:
    """Makes a refusal that names the node. It is lenient if the node is unused, as a backend may drop that unseen."""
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
        if value not in written:
            refuse(f"{value.name!r} is read before any node writes it", Rule.read_before_write)
    for slot, value in enumerate(node.outputs):
        if value.role in _READ_ONLY:
            refuse(f"{value!r} cannot be written", Rule.read_only)
        if value in written and (not value.is_state or value in node.outputs[:slot]):
            refuse(f"{value.name!r} is written twice", Rule.written_twice)
        written.add(value)
