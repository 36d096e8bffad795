"""From a subgraph to the calls that define it. What is invalid is passed on, for the library to refuse."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core import MAX_RANK, Datatype, Node, Refusal, Shape, Value
from ..graph import Case, Subgraph, infer_shapes, validate
from ..ops import check_node, output_shapes
from ..ops.reduction import reduced_axes
from .calls import Definition, Dialect, unsupported
from .nodes import define_node
from .older import older_call
from .values import define_value, misread_elements


def define(
    subgraph: Subgraph, dialect: Dialect, externals: list[Value] | None = None, older: Collection[str] = ()
) -> Definition:
    """Refuses, with `unsupported_parameter`, what this library cannot be asked.

    `externals` may have more than the subgraph's own. `older` names functions to call wherever they can do the job.
    """
    externals = externals or [value for value in subgraph.values.values() if value.is_external]
    if "xnn_define_static_constant_pad" in older:  # It needs other declared shapes, so it is no mere restatement.
        dialect = replace(dialect, functions=dialect.functions - {"xnn_define_static_constant_pad_v2"})
    ids = {value: number for number, value in enumerate(externals)}
    shapes, reach = declared_shapes(subgraph, dialect), misread_elements(subgraph)
    with_floats = {node.inputs[1] for node in subgraph.nodes if node.inputs[1:] and node.inputs[0].datatype.is_float}
    calls = [
        define_value(value, shapes[value], ids.get(value), reach, dialect, multiplies_floats=value in with_floats)
        for value in subgraph.values.values()
    ]
    calls += [define_node(node, f"node {index} ({node.op})", dialect) for index, node in enumerate(subgraph.nodes)]
    if older:
        calls = [older_call(call, older) for call in calls]
    for call in calls:
        if call.function not in dialect.functions:
            unsupported(f"{call.subject}: this library has no {call.function}")
    return Definition(externals, calls)


def declared_shapes(subgraph: Subgraph, dialect: Dialect) -> dict[Value, Shape]:
    """A shape for every value: its own, or else the one that follows from the inputs' declared shapes."""
    inferred = {value: value.declared_shape or () for value in subgraph.values.values()}
    for node in subgraph.nodes:
        inferred.update(zip(node.outputs, _likely_shapes(node, [inferred[v] for v in node.inputs]), strict=True))
    shapes = {value: shape if (own := value.declared_shape) is None else own for value, shape in inferred.items()}
    for value, shape in shapes.items():
        if value.datatype is Datatype.qdint8 and value.declared_shape is None and value.num_nonbatch_dims <= MAX_RANK:
            shapes[value] = _with_rank(shape, max(len(shape), value.num_nonbatch_dims))
    if "xnn_define_static_constant_pad_v2" not in dialect.functions:
        # The older call has no count: it reads as many paddings as its input was declared with dimensions.
        for node in subgraph.nodes:
            paddings = node.params.get("pre_paddings")
            if paddings is not None and node.inputs and node.inputs[0].data is None:
                shapes[node.inputs[0]] = _with_rank(shapes[node.inputs[0]], len(paddings))
    return shapes


def repeats_an_axis(case: Case) -> bool:
    """Says whether a valid reduction names one axis twice, with the declared shapes or with those of a step."""
    reductions = [node for node in case.subgraph.nodes if node.params.get("reduction_axes")]
    for inputs in ({}, *(step.shapes for step in case.steps)) if reductions else ():
        with suppress(Refusal):
            validate(case.subgraph)
            shapes = infer_shapes(case.subgraph, inputs)
            if any(len(reduced_axes(n, shapes[n.inputs[0]])) < len(n.params["reduction_axes"]) for n in reductions):
                return True
    return False


def _likely_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    """Declared shapes need not fit a node. Where they do not, most operators at least keep the highest rank."""
    try:
        check_node(node)
        return output_shapes(node, inputs)
    except Refusal:
        return [max(inputs, key=len, default=())[:MAX_RANK]] * len(node.outputs)


def _with_rank(shape: Shape, rank: int) -> Shape:
    return (1,) * (rank - len(shape)) + shape[max(len(shape) - rank, 0) :]
