"""The one list of operators, and the rules that follow from its entries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from ..core import Datatype, Node, Role, Rule, Shape, Status, Value, refuse
from ..core.names import check_names, unknown_name
from .checks import check_output_rank
from .definition import Op, Param
from .functions import Function

#: Each is a file of this package, which lists its operators in `OPS`.
FAMILIES = (
    *("binary", "unary", "reduction", "reshape", "movement"),
    *("convolution", "matmul", "pooling", "resize", "softmax", "rope", "attention"),
)

OPS: dict[str, Op] = {
    op.name: replace(op, family=family) for family in FAMILIES for op in import_module(f".{family}", __package__).OPS
}

NODE_FLAGS = sorted({flag for op in OPS.values() for flag in op.flags})


def find_op(name: str) -> Op:
    if name not in OPS:
        raise ValueError(unknown_name("operator", name, OPS))
    return OPS[name]


def function_of(op: str) -> Function:
    """What the elementwise operator of this name computes."""
    function = OPS[op].function
    assert function is not None
    return function


def is_quantizer(node: Node) -> bool:
    """Whether the node writes a qdint8 value. That cannot be an output, so the node is only tested with its readers."""
    return node.outputs[0].datatype is Datatype.qdint8


def cell_of(node: Node) -> tuple[str, Datatype]:
    """The node's place in the matrix of operators and datatypes. With a qdint8 input, its output's type decides."""
    source = node.inputs[0].datatype
    return node.op, node.outputs[0].datatype if source is Datatype.qdint8 else source


def pooling_indices(node: Node) -> set[Value]:
    """The node's operands that hold places in a pooling window, and not numbers."""
    op = OPS[node.op]
    named = *zip(op.inputs, node.inputs, strict=False), *zip(op.outputs, node.outputs, strict=False)
    return {value for name, value in named if name.endswith("_index")}


def make_node(
    op: str,
    inputs: Iterable[Value],
    outputs: Iterable[Value],
    params: Mapping[str, Any] | None = None,
    flags: Iterable[str] = (),
) -> Node:
    """Makes a node, filling in defaults. An unknown name or a mistyped parameter raises; an invalid node does not."""
    known = {param.name: param for param in find_op(op).params}
    given = params or {}
    for name in given:
        if name not in known:
            raise TypeError(unknown_name(f"{op} parameter", name, known))
    flags = frozenset(flags)
    check_names("flag", flags, NODE_FLAGS)
    inputs = tuple(inputs)
    # No XNNPACK has int32 layers, so nothing ties their bounds to fp32, which cannot name most integers.
    exact = OPS[op].is_layer and inputs and inputs[0].datatype is Datatype.int32
    filled = {name: param.normalize(given.get(name), rounded=not exact) for name, param in known.items()}
    return Node(op, inputs, tuple(outputs), filled, flags)


def check_node(node: Node) -> None:
    """Refuses a node that is invalid whatever the shapes."""
    op = OPS[node.op]
    _check_count("inputs", len(node.inputs), len(op.inputs), op.optional_inputs)
    _check_count("outputs", len(node.outputs), len(op.outputs), op.optional_outputs)
    source = node.inputs[0]
    if source.datatype not in op.datatypes and not (op.takes_qdint8 and source.datatype is Datatype.qdint8):
        refuse(
            f"{source.name!r} is {source.datatype}, but the operator takes {', '.join(op.datatypes)}",
            Rule.input_datatype,
            status=Status.unsupported_parameter,
        )
    for param in op.params:
        _check_param(param, node.params[param.name])
    for flag in sorted(node.flags):
        if flag not in op.flags:
            refuse(f"the operator does not take the flag {flag}", Rule.unknown_flag)
    for value in node.outputs:
        if value in node.inputs and value.role is Role.input_output and not op.works_in_place:
            refuse(f"the operator cannot write {value.name!r} while it reads it", Rule.overlapping_operands)
    op.check(node)


def output_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    """The shapes that a checked node gives for these input shapes, or a refusal."""
    shapes = OPS[node.op].shapes(node, inputs)
    check_output_rank(len(shapes[0]))
    return shapes


def _check_count(what: str, count: int, most: int, optional: int) -> None:
    if not most - optional <= count <= most:
        wanted = f"{most - optional} to {most}" if optional else most
        refuse(f"the number of {what} must be {wanted}, not {count}", Rule.operand_count)


def _check_param(param: Param, given: Any) -> None:
    if given is None:
        if not param.optional:
            refuse(f"{param.name} is required", Rule.missing_parameter)
    elif legal := param.integer_range:
        for number in given if param.is_list else (given,):
            if not legal.start <= number < legal.stop:
                advice = _advice(param) if number < 0 and legal.start == 0 else ""
                refuse(f"{param.name} is out of range: {number}{advice}", Rule.parameter_range)


def _advice(param: Param) -> str:
    """Explains what to write for a negative number, which NumPy would take where XNNPACK's argument is unsigned."""
    if param.name in ("new_shape", "splits", "sizes"):
        return "; write 0, not -1, for a size that follows from the input"
    return "; it cannot be negative"
