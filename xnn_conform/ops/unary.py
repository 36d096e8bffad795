"""Elementwise operators of one input."""

import math
from collections.abc import Sequence

import numpy as np

from ..core import CELL_DATATYPES, REALS, Array, Datatype, Node, Role, Rule, Shape, Status, require
from .checks import check_bounds, check_one_datatype
from .definition import Op, Param, ParamKind
from .functions import Accuracy, Formula, Function


def _check(node: Node) -> None:
    check_one_datatype(node)
    for name, number in node.params.items():
        require(math.isfinite(number), f"{name} must be finite, not {number}", Rule.finite_parameter)


def _check_clamp(node: Node) -> None:
    check_one_datatype(node)
    check_bounds(node, Rule.elementwise_bounds_order)


def relabels(node: Node) -> bool:
    """Whether it is a convert from qint8 to qcint8, which keeps the codes. That feeds a matrix product."""
    operands = node.inputs + node.outputs
    return node.op == "convert" and [value.datatype for value in operands] == [Datatype.qint8, Datatype.qcint8]


def _check_convert(node: Node) -> None:
    (source,), (target,) = node.inputs, node.outputs
    if relabels(node):
        # XNNPACK copies the codes, and gives every channel the input's scale, whatever the output declares.
        scales = () if target.scales is None else target.scales.tolist()
        require(
            target.role is Role.internal and source.zero_point == 0 and set(scales) == {source.scale},
            f"{target.name!r} is qcint8, so it must be internal and stand for what {source.name!r} does",
            Rule.converted_scales,
            status=Status.unsupported_parameter,
        )
        return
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


def _unary(
    name: str, summary: str, function: Function, datatypes: tuple[Datatype, ...] = REALS, **example: float
) -> Op:
    """Makes the record. Each keyword names a real parameter, and gives it an ordinary value."""
    params = tuple(Param(param, ParamKind.real) for param in example)
    return Op(
        name,
        summary,
        _check,
        _shapes,
        params=params,
        datatypes=datatypes,
        function=function,
        example=lambda side, channels: example,
    )


def _same(x: Array, **bounds: float) -> Array:
    return x


def _erfc(x: Array) -> Array:
    return np.fromiter(map(math.erfc, x.ravel().tolist()), np.float64, x.size).reshape(x.shape)


def _rounding(formula: np.ufunc) -> Function:
    return Function(formula, _same, follows_ieee=True, is_stepped=True)


def _gelu(formula: Formula, turning_point: float) -> Function:
    return Function(
        formula,
        tight=Accuracy(5, 5),
        upstream=Accuracy(10, 5.5),
        tested=(-10, 10),
        turning_point=turning_point,
        vanishes_below=True,
    )


def _wave(formula: np.ufunc) -> Function:
    return Function(
        formula,
        tight=Accuracy(2, 2),
        upstream=Accuracy(10, 10.5),
        upstream_fp16=Accuracy(35, 35.5),
        tested=(-100, 100),
        specified=(-1e4, 1e4),  # A hundred times what is tested (test/unary-ops.h:401).
    )


_ALL, _INT32 = CELL_DATATYPES, (Datatype.int32,)
_FP32 = np.finfo(np.float32)
_ROOTS_TESTED = float(_FP32.eps), float(_FP32.max) / 4
_POSITIVE = math.ulp(0), math.inf
#: Upstream's, which softmax and attention inherit.
EXP_ACCURACY, TANH_ACCURACY = Accuracy(2, 6.5), Accuracy(1, 4.5)

OPS = (
    Op(
        "convert",
        "The same number in the output's datatype; to qdint8, quantized row by row; qint8 to qcint8 keeps the codes",
        _check_convert,
        _shapes,
        takes_qdint8=True,
        function=Function(_same, follows_ieee=True),
    ),
    Op(
        "clamp",
        "`x` held between `min` and `max`",
        _check_clamp,
        _shapes,
        params=(Param("min", ParamKind.real, -math.inf), Param("max", ParamKind.real, math.inf)),
        function=Function(_same),  # Bounds are applied to every node's result.
        example=lambda side, channels: {"min": 0, "max": 1},
    ),
    _unary("abs", "`abs(x)`", Function(np.abs, turning_point=0.0, follows_ieee=True, signs_zeros=True), _ALL),
    _unary("negate", "`-x`", Function(np.negative, follows_ieee=True), _ALL),
    _unary("sign", "-1, 0 or 1", Function(lambda x: np.sign(x) + 0, is_stepped=True), _ALL),
    _unary("square", "`x * x`", Function(np.square, turning_point=0.0, follows_ieee=True), _ALL),
    _unary("bankers_rounding", "The nearest integer, ties to even", _rounding(np.rint), _ALL),
    _unary("ceiling", "`x` rounded up", _rounding(np.ceil), _ALL),
    _unary("floor", "`x` rounded down", _rounding(np.floor), _ALL),
    _unary(
        "elu",
        "`alpha * expm1(x)` where `x < 0`, else `x`",
        Function(
            lambda x, alpha: np.where(x < 0, alpha * np.expm1(x), x),
            tight=Accuracy(0, 3),
            upstream=Accuracy(42, 84.5),
            upstream_16_bits=Accuracy(1.3, 7),
            tested=(-20, 20),
            turning_point=0.0,
        ),
        alpha=1,
    ),
    _unary(
        "leaky_relu",
        "`negative_slope * x` where `x < 0`, else `x`",
        Function(
            lambda x, negative_slope: np.where(x < 0, negative_slope * x, x),
            upstream=Accuracy(1, 5.5),
            turning_point=0.0,
        ),
        negative_slope=0.5,
    ),
    _unary(
        "gelu",
        "`x/2 * (1 + erf(x / sqrt(2)))`",
        _gelu(lambda x: x / 2 * _erfc(-x / math.sqrt(2)), -0.7517915246935644),  # 1 + erf(t) would cancel.
    ),
    _unary(
        "approxgelu",
        "`x/2 * (1 + tanh(sqrt(2/pi) * (x + 0.044715 * x^3)))`",
        _gelu(lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))), -0.7524614220710163),
    ),
    _unary(
        "hardswish",
        "`x * (clamp(x + 3, 0, 6) / 6)`",
        Function(
            lambda x: x * (np.clip(x + 3, 0, 6) / 6),
            tight=Accuracy(1, 2),
            upstream=Accuracy(42, 84.5),
            upstream_16_bits=Accuracy(1.3, 11),
            tested=(-4, 4),
            turning_point=-1.5,
            vanishes_below=True,
        ),
    ),
    _unary(
        "sigmoid",
        "`1 / (1 + exp(-x))`",
        Function(lambda x: 1 / (1 + np.exp(-x)), tight=Accuracy(0, 3), upstream=Accuracy(1.5, 1.5), tested=(-125, 125)),
    ),
    _unary("tanh", "`tanh(x)`", Function(np.tanh, tight=Accuracy(0, 4), upstream=TANH_ACCURACY, tested=(-10, 10))),
    _unary("exp", "`e^x`", Function(np.exp, tight=Accuracy(0, 3), upstream=EXP_ACCURACY, tested=(-10, 10))),
    _unary(
        "log",
        "The natural logarithm",
        Function(
            np.log,
            tight=Accuracy(0, 3),
            upstream=Accuracy(2, 6.5),
            tested=(float(_FP32.eps), 1000),
            specified=_POSITIVE,  # test/unary-ops.h:561
        ),
    ),
    _unary(
        "square_root",
        "`sqrt(x)`",
        Function(
            np.sqrt,
            upstream=Accuracy(0, 2.5),
            upstream_16_bits=Accuracy(0, 3.5),
            tested=_ROOTS_TESTED,
            specified=(0, math.inf),  # test/unary-ops.h:463
        ),
    ),
    _unary(
        "reciprocal_square_root",
        "`1 / sqrt(x)`",
        Function(
            lambda x: 1 / np.sqrt(x),
            tight=Accuracy(0, 1),
            upstream=Accuracy(0, 2.5),
            upstream_16_bits=Accuracy(0.1, 5.5),
            tested=_ROOTS_TESTED,
            specified=_POSITIVE,  # test/unary-ops.h:536
        ),
    ),
    _unary("cube_root", "The real cube root", Function(np.cbrt, tight=Accuracy(0, 2.5), upstream=Accuracy(0, 3))),
    _unary("sine", "`sin(x)`, in radians", _wave(np.sin)),
    _unary("cosine", "`cos(x)`, in radians", _wave(np.cos)),
    _unary("bitwise_not", "`~x`", Function(np.invert), _INT32),
    _unary(
        "popcount",
        "How many bits are set",
        Function(lambda x: np.bitwise_count(x & 0xFFFFFFFF).astype(np.int64)),
        _INT32,
    ),
    _unary(
        "count_leading_zeros",
        "How many zero bits precede the first one; 32 for 0",
        Function(lambda x: 32 - np.frexp(x & 0xFFFFFFFF)[1].astype(np.int64)),
        _INT32,
    ),
)
