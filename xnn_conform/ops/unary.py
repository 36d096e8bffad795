"""Elementwise operators of one input."""

import math
from collections.abc import Sequence

from ..core import CELL_DATATYPES, REALS, Datatype, Node, Rule, Shape, Status, require
from .checks import check_bounds, check_one_datatype
from .definition import Kind, Op, Param


def _check(node: Node) -> None:
    check_one_datatype(node)
    if node.op == "clamp":
        check_bounds(node, Rule.elementwise_bounds_order)
        return
    for name, number in node.params.items():
        require(math.isfinite(number), f"{name} must be finite, not {number}", Rule.finite_parameter)


def _check_convert(node: Node) -> None:
    (source,), (target,) = node.inputs, node.outputs
    require(
        target.datatype in CELL_DATATYPES
        or (target.datatype is Datatype.qdint8 and source.datatype is not Datatype.qdint8),
        f"{source.name!r} cannot be converted from {source.datatype} to {target.datatype}",
        Rule.datatype_combination,
        status=Status.unsupported_parameter,
    )


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    output, shape = node.outputs[0], inputs[0]
    if output.datatype is Datatype.qdint8:
        require(
            output.num_nonbatch_dims <= len(shape),
            f"{output.name!r} has num_nonbatch_dims {output.num_nonbatch_dims}, but the shape {list(shape)}",
            Rule.nonbatch_dims,
        )
    return [shape]


def _unary(name: str, summary: str, datatypes: tuple[Datatype, ...] = CELL_DATATYPES, *params: Param) -> Op:
    return Op(name, "unary", summary, _check, _shapes, params=params, datatypes=datatypes)


_INT32 = (Datatype.int32,)

OPS = (
    Op(
        "convert",
        "unary",
        "The same number in the output's datatype; to qdint8, quantized row by row",
        _check_convert,
        _shapes,
        takes_qdint8=True,
    ),
    _unary(
        "clamp",
        "`x` held between `min` and `max`",
        CELL_DATATYPES,
        Param("min", Kind.real, -math.inf),
        Param("max", Kind.real, math.inf),
    ),
    _unary("abs", "`abs(x)`"),
    _unary("negate", "`-x`"),
    _unary("sign", "-1, 0 or 1"),
    _unary("square", "`x * x`"),
    _unary("bankers_rounding", "The nearest integer, ties to even"),
    _unary("ceiling", "`x` rounded up"),
    _unary("floor", "`x` rounded down"),
    _unary("elu", "`alpha * expm1(x)` where `x < 0`, else `x`", REALS, Param("alpha", Kind.real)),
    _unary(
        "leaky_relu",
        "`negative_slope * x` where `x < 0`, else `x`",
        REALS,
        Param("negative_slope", Kind.real),
    ),
    _unary("gelu", "`x/2 * (1 + erf(x / sqrt(2)))`", REALS),
    _unary("approxgelu", "`x/2 * (1 + tanh(sqrt(2/pi) * (x + 0.044715 * x^3)))`", REALS),
    _unary("hardswish", "`x * (clamp(x + 3, 0, 6) / 6)`", REALS),
    _unary("sigmoid", "`1 / (1 + exp(-x))`", REALS),
    _unary("tanh", "`tanh(x)`", REALS),
    _unary("exp", "`e^x`", REALS),
    _unary("log", "The natural logarithm", REALS),
    _unary("square_root", "`sqrt(x)`", REALS),
    _unary("reciprocal_square_root", "`1 / sqrt(x)`", REALS),
    _unary("cube_root", "The real cube root", REALS),
    _unary("sine", "`sin(x)`, in radians", REALS),
    _unary("cosine", "`cos(x)`, in radians", REALS),
    _unary("bitwise_not", "`~x`", _INT32),
    _unary("popcount", "How many bits are set", _INT32),
    _unary("count_leading_zeros", "How many zero bits precede the first one; 32 for 0", _INT32),
)
