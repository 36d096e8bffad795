"""Scaled dot-product attention, multi-head or multi-query."""

import math
from collections.abc import Sequence

from ..core import REALS, Node, Rule, Shape, Value, require
from .checks import check_not_empty, check_one_datatype, check_rank
from .definition import Op, Param, ParamKind


def _check(node: Node) -> None:
    cap = node.params["cap"]
    require(cap is None or 0 < cap < math.inf, f"cap must be finite and above 0, not {cap}", Rule.attention_cap)
    check_one_datatype(node)


def _agree(role: str, value: Value, what: str, found: object, source: str, wanted: object) -> None:
    require(
        found == wanted,
        f"the {role} {value.name!r} has {found} for its {what}, but the {source} has {wanted}",
        Rule.attention_shapes,
    )


def _check_batch_and_heads(role: str, value: Value, shape: Shape, query: Shape) -> None:
    batch = query[:-3]
    _agree(role, value, "batch dimensions", list(shape[: len(batch)]), "query", list(batch))
    if len(shape) == len(query):
        _agree(role, value, "heads", shape[-3], "query", query[-3])


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    query, key, value, scale, mask = node.inputs
    query_shape, key_shape, value_shape, scale_shape, mask_shape = inputs

    check_rank(query, query_shape, 3, rule=Rule.matrix_rank)
    tokens, channels = query_shape[-2:]

    check_rank(key, key_shape, 2, rule=Rule.matrix_rank)
    rank = len(query_shape)
    require(
        len(key_shape) in (rank, rank - 1),
        f"the key {key.name!r} has rank {len(key_shape)}, but needs the query's, {rank}, or one less",
        Rule.attention_shapes,
    )
    _check_batch_and_heads("key", key, key_shape, query_shape)
    _agree("key", key, "channels", key_shape[-1], "query", channels)

    check_rank(value, value_shape, len(key_shape), len(key_shape))
    _check_batch_and_heads("value", value, value_shape, query_shape)
    _agree("value", value, "tokens", value_shape[-2], "key", key_shape[-2])

    check_rank(scale, scale_shape, 1, 1)
    _agree("scale", scale, "channels", scale_shape[0], "query", channels)
    check_rank(mask, mask_shape, 2, 2)
    _agree("mask", mask, "query tokens (rows)", mask_shape[0], "query", tokens)
    _agree("mask", mask, "key tokens (columns)", mask_shape[1], "key", key_shape[-2])

    check_not_empty(query, query_shape, 3)
    check_not_empty(value, value_shape, 2)
    return [(*query_shape[:-1], value_shape[-1])]


OPS = (
    Op(
        "scaled_dot_product_attention",
        "`softmax(capped(query * scale @ key^T) + mask) @ value`; a key without the head axis serves all heads",
        _check,
        _shapes,
        inputs=("query", "key", "value", "scale", "mask"),
        params=(Param("cap", ParamKind.real, optional=True),),
        datatypes=REALS,
        example=lambda side, channels: {"scale": (channels,), "mask": (side, side)},
    ),
)
