"""Rotary position embedding."""

from collections.abc import Sequence
from typing import Any

from ..core import Node, Rule, Shape, Status, refuse, require
from .checks import check_not_empty, check_rank, check_same_datatype
from .definition import Op, Param, ParamKind


def _check(node: Node) -> None:
    check_same_datatype((node.inputs[0], node.outputs[0], node.inputs[1]))


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    (source, weights), (shape, table) = node.inputs, inputs
    check_rank(source, shape, 3)
    check_not_empty(source, shape, 3)
    tokens, _, channels = shape[-3:]
    require(
        channels % 2 == 0,
        f"{source.name!r} needs an even number of channels, not {channels}",
        Rule.rope_channels,
        status=Status.unsupported_parameter,
    )
    require(
        len(table) == 2 and table[1] == channels,
        f"the weights {weights.name!r} must have the shape [rows, {channels}], not {list(table)}",
        Rule.weights_shape,
    )
    if table[0] < tokens:
        refuse(f"the weights {weights.name!r} have {table[0]} rows, for {tokens} tokens", Rule.rope_tokens)
    return [shape]


def _example(side: int, channels: int) -> dict[str, Any]:
    even = channels + channels % 2
    return {"input": (1, side, side, even), "weights": (side, even), "max_sequence_size": side}


OPS = (
    Op(
        "rope",
        "Multiplies token `t` of `[..., T, heads, C]` by weight row `t`; the halves of C are real and imaginary",
        _check,
        _shapes,
        inputs=("input", "weights"),
        params=(Param("max_sequence_size", ParamKind.size, default=0),),
        example=_example,
    ),
)
