"""Defining nodes. Most calls are the operator's parameters in the table's order, then its values and its flags."""

import math
from collections.abc import Callable

from ..core import MAX_RANK, Node
from ..ops import OPS, Op, bounds_of
from .api import BINARY_OPERATORS, CODED_OPERATORS, FLAG_BITS
from .calls import NO_VALUE, ApiCall, Argument, Constant, Dialect, List, Struct, flag_set, unsupported

Arguments = dict[str, Argument]
#: The name after `xnn_define_`, and the arguments between the subgraph and the flags.
Form = tuple[str, Arguments]


def define_node(node: Node, subject: str, dialect: Dialect) -> ApiCall:
    op = OPS[node.op]
    if problem := _inexpressible(node, op, dialect):
        unsupported(f"{subject}: {problem}")
    form = _IRREGULAR.get(node.op) or _IRREGULAR.get(op.family, _regular)
    name, arguments = form(node, dialect)
    return ApiCall(f"xnn_define_{name}", arguments | {"flags": flag_set(frozenset(node.flags))}, subject)


def _inexpressible(node: Node, op: Op, dialect: Dialect) -> str | None:
    """Why no call to this library means what the node does, if none does."""
    if op.name in CODED_OPERATORS and op.name not in dialect.codes and op.name not in BINARY_OPERATORS:
        return "this library does not have the operator"
    if not 0 <= len(op.inputs) - len(node.inputs) <= op.optional_inputs:
        return f"no call takes {len(node.inputs)} inputs"
    if not 0 <= len(op.outputs) - len(node.outputs) <= op.optional_outputs:
        return f"no call takes {len(node.outputs)} outputs"
    for param in op.params:
        if node.params[param.name] is None and not param.optional:
            return f"a call cannot leave out {param.name}"
    if len({len(given) for given in node.params.values() if isinstance(given, tuple)}) > 1:
        return "a call cannot pass lists of unequal lengths"
    if "tensorflow_reshape_2d" in node.flags and not dialect.has_reshape_2d:
        return "this library does not have the flag tensorflow_reshape_2d"
    for flag in sorted(node.flags.difference(op.flags)):
        # An operator that does not check its flags hands them on, to code where the bit may mean anything.
        if not op.strict_flags or any(FLAG_BITS[flag] == FLAG_BITS[own] for own in op.flags):
            return f"the bit of the flag {flag} does not mean that here"
    return None


def _operands(node: Node) -> Arguments:
    op = OPS[node.op]
    names = op.inputs if op.inputs[-1] == "bias" else op.inputs[: len(node.inputs)]
    values: list[Argument] = [*node.inputs, NO_VALUE]
    inputs = zip(names, values, strict=False)
    return {f"{name}_id": value for name, value in (*inputs, *zip(op.outputs, node.outputs, strict=False))}


def _parameters(node: Node) -> Arguments:
    """One length goes before all of a node's lists."""
    arguments: Arguments = {}
    for param in OPS[node.op].params:
        given = node.params[param.name]
        if param.is_list and given is not None:
            arguments.setdefault("count", len(given))
            arguments[param.name] = List(param.kind.value.removesuffix("*"), given)
        else:
            arguments[param.name] = given
    return arguments


def _regular(node: Node, dialect: Dialect) -> Form:
    return node.op, _parameters(node) | _operands(node)


def _unary(node: Node, dialect: Dialect) -> Form:
    operator = Constant(f"xnn_unary_{node.op}", dialect.codes[node.op])
    params = Struct("union xnn_unary_params", {node.op: node.params}) if node.params else None
    return "unary", {"type": operator, "params": params, **_operands(node)}


def _binary(node: Node, dialect: Dialect) -> Form:
    operator = Constant(f"xnn_binary_{node.op}", BINARY_OPERATORS.index(node.op))
    params = None if bounds_of(node) == (-math.inf, math.inf) else Struct("struct xnn_binary_params", node.params)
    return "binary", {"type": operator, "params": params, **_operands(node)}


def _reduction(node: Node, dialect: Dialect) -> Form:
    if node.op not in CODED_OPERATORS:
        return _regular(node, dialect)
    operator = Constant(node.op.replace("static", "xnn_reduce"), dialect.codes[node.op])
    return "static_reduce_v2", {"type": operator, **_parameters(node), **_operands(node)}


def _concatenate(node: Node, dialect: Dialect) -> Form:
    if "xnn_define_concatenate" not in dialect.functions:
        return f"concatenate{len(node.inputs)}", _parameters(node) | _operands(node)
    inputs: Arguments = {"count": len(node.inputs), "inputs": List("uint32_t", node.inputs)}
    return "concatenate", {**_parameters(node), **inputs, "output_id": node.outputs[0]}


def _even_split(node: Node, dialect: Dialect) -> Form:
    if "xnn_define_even_split" not in dialect.functions:
        return f"even_split{len(node.outputs)}", _parameters(node) | _operands(node)
    outputs: Arguments = {"count": len(node.outputs), "outputs": List("uint32_t", node.outputs)}
    return "even_split", {**_parameters(node), "input_id": node.inputs[0], **outputs}


def _slice(node: Node, dialect: Dialect) -> Form:
    _, arguments = _regular(node, dialect)
    if "xnn_define_static_slice_v2" in dialect.functions:
        return "static_slice_v2", arguments
    if "xnn_define_static_slice_v3" in dialect.functions:  # The linker dropped _v2, which would make just this call.
        offsets, sizes = node.params["offsets"], node.params["sizes"]
        bounds = {"begins": offsets, "ends": tuple(map(sum, zip(offsets, sizes, strict=True)))}
        lists: Arguments = {name: List("int64_t", items) for name, items in bounds.items()}
        return "static_slice_v3", {"count": len(offsets), **lists, "strides": None, **_operands(node)}
    return "static_slice", arguments | {"offsets": List("size_t", node.params["offsets"])}


def _pad(node: Node, dialect: Dialect) -> Form:
    _, arguments = _regular(node, dialect)
    if "xnn_define_static_constant_pad_v2" in dialect.functions:
        return "static_constant_pad_v2", arguments
    del arguments["count"]
    for name in ("pre_paddings", "post_paddings"):  # Long enough for an input of any rank.
        arguments[name] = List("size_t", node.params[name] + (0,) * (MAX_RANK - len(node.params[name])))
    return "static_constant_pad", arguments


def _attention(node: Node, dialect: Dialect) -> Form:
    capped = node.params["cap"] is not None
    cap_type = Constant(f"xnn_attention_logits_cap_type_{'tanh' if capped else 'none'}", int(capped))
    cap = Struct("struct xnn_attention_logits_cap_tanh_params", node.params) if capped else None
    return node.op, {"cap_type": cap_type, "cap_params": cap, **_operands(node)}


#: By operator, or else by family.
_IRREGULAR: dict[str, Callable[[Node, Dialect], Form]] = {
    "unary": _unary,
    "binary": _binary,
    "reduction": _reduction,
    "attention": _attention,
    "concatenate": _concatenate,
    "even_split": _even_split,
    "static_slice": _slice,
    "static_constant_pad": _pad,
}
