"""Huawei CANN's NPUMultiHeadAttention: four projections around scaled dot-product attention."""

import dataclasses
import math

import numpy as np

from ..arithmetic import binary, convert, matmul, softmax
from ..attention import AttentionParameters
from ..integers import FP32, cast
from ..movement import reshape, swap_axes
from ..tensors import ModelTensor, constant, demand
from .calls import OnnxCall, lowers

_DEFAULT_DOMAIN_OPSETS = range(11, 19)
_NAMES = ("query", "key", "value", "query_weight", "key_weight", "value_weight", "attn_mask", "out_proj_weight")
_NAMES_OF_BIASES = ("query_bias", "key_bias", "value_bias", "out_proj_bias")


@lowers("NPUMultiHeadAttention", "npu.NPUMultiHeadAttention")
def _attention(call: OnnxCall) -> tuple[ModelTensor, ...]:
    b = call.b
    if call.op.startswith("npu."):
        demand(call.opset == 1, f"the domain npu must be imported at version 1, not {call.opset or 'left out'}")
    else:
        demand(call.opset in _DEFAULT_DOMAIN_OPSETS, f"the default domain has it at opsets 11 to 18, not {call.opset}")
    parameters = AttentionParameters.parse(call.attributes)
    call.ignore(*(field.name for field in dataclasses.fields(parameters)))
    demand(
        parameters.dropout_prob == 0 or call.ignore_dropout,
        f"its dropout_prob is {parameters.dropout_prob:g}, and dropout cannot be reproduced; "
        "ask for inference without it by ignore_dropout (--ignore-dropout)",
    )
    scores_shape = _check_shapes(call, parameters)
    batch, heads, depth = *scores_shape[:2], parameters.attn_dim_per_head

    def split_heads(rows: ModelTensor, length: int) -> ModelTensor:
        return swap_axes(b, reshape(b, rows, (batch, length, heads, depth)), 1, 2)

    scaled = binary(b, "multiply", _project(call, call[0], 3, 8), 1 / math.sqrt(depth))
    query = split_heads(scaled, parameters.tgt_len)
    key = split_heads(_project(call, call[1], 4, 9), parameters.src_len)
    value = split_heads(_project(call, call[2], 5, 10), parameters.src_len)
    logits = binary(b, "add", matmul(b, query, swap_axes(b, key, 2, 3)), cast(b, call[6], query.encoding))
    scores = softmax(b, convert(b, logits, FP32) if parameters.softmax_use_float else logits, -1)
    weights = convert(b, scores, query.encoding)
    context = reshape(b, swap_axes(b, matmul(b, weights, value), 1, 2), call[0].shape)
    nothing_dropped = constant(np.full(math.prod(scores_shape) // 8, 0xFF, np.uint8))
    b.attention.append(parameters)
    return _project(call, context, 7, 11), nothing_dropped, query, key, value, scores, weights, context


def _bias(call: OnnxCall, slot: int) -> ModelTensor | None:
    """Gives a bias, or None if it is absent, which torch_npu writes as a tensor of no elements."""
    bias = call.optional(slot)
    return bias if bias and all(bias.shape) else None


def _project(call: OnnxCall, rows: ModelTensor, weight_slot: int, bias_slot: int) -> ModelTensor:
    weights, bias = call[weight_slot], _bias(call, bias_slot)
    return call.b.node("fully_connected", rows, weights, bias and cast(call.b, bias, rows.encoding))


def _check_shapes(call: OnnxCall, parameters: AttentionParameters) -> tuple[int, int, int, int]:
    """Checks the shapes and types of the inputs, and gives the shape of the scores."""
    for slot, name in enumerate(_NAMES):
        demand(call.optional(slot), f"its input {name} is missing")
    query, width = call[0], parameters.attn_head_num * parameters.attn_dim_per_head
    demand(query.is_float and call[6].is_float, "its query and attn_mask must be floats")
    batch = query.shape[0] // parameters.tgt_len if query.rank else 0
    targets, sources = (max(batch, 1) * parameters.tgt_len, width), (max(batch, 1) * parameters.src_len, width)
    wanted = dict(enumerate([targets, sources, sources])) | dict.fromkeys((3, 4, 5, 7), (width, width))
    for slot, shape in wanted.items():
        given = call[slot]
        demand(given.shape == shape, f"its {_NAMES[slot]} must have the shape {list(shape)}, not {list(given.shape)}")
        demand(given.dtype == query.dtype, f"its {_NAMES[slot]} is {given.dtype}, but its query is {query.dtype}")
    for slot, name in enumerate(_NAMES_OF_BIASES, len(_NAMES)):
        if bias := _bias(call, slot):
            demand(bias.shape == (width,), f"its {name} must have the shape [{width}], not {list(bias.shape)}")
    scores, mask = (batch, parameters.attn_head_num, parameters.tgt_len, parameters.src_len), call[6].shape
    fits = len(mask) <= 4 and all(size in (1, whole) for size, whole in zip(mask[::-1], scores[::-1], strict=False))
    demand(fits, f"its attn_mask of shape {list(mask)} does not broadcast to {list(scores)}")
    return scores
