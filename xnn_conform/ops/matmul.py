"""Matrix products."""

import math
from collections.abc import Sequence
from functools import partial

from ..core import CELL_DATATYPES, Datatype, Node, Role, Rule, Shape, refuse, require
from .checks import broadcast, check_bounds, check_not_empty, check_rank
from .definition import OUTPUT_BOUNDS, Op
from .weights import bias_of, check_rows, check_scale_count, check_weights, is_narrowed

#: The datatypes of A, B and the output with which `batch_matrix_multiply` runs.
BATCH_SCHEMES = (
    *((datatype, datatype, datatype) for datatype in CELL_DATATYPES),
    (Datatype.bf16, Datatype.bf16, Datatype.fp32),
    (Datatype.qdint8, Datatype.qcint8, Datatype.fp32),
    (Datatype.fp32, Datatype.qcint8, Datatype.fp32),
)


def _filter_size(node: Node, shape: Shape) -> tuple[int, int]:
    """A filter's output and input channels, N and K."""
    check_rank(node.inputs[1], shape, 2, 2)
    check_not_empty(node.inputs[1], shape, 2)
    return (shape[1], shape[0]) if "transpose_weights" in node.flags else (shape[0], shape[1])


def _check_bias(node: Node, shape: Shape, channels: int) -> None:
    require(
        shape == (channels,),
        f"the bias {node.inputs[2].name!r} must have the shape [{channels}], not {list(shape)}",
        Rule.weights_shape,
    )


def _check_fully_connected(node: Node, *, sparse: bool) -> None:
    weights, bias = node.inputs[1], bias_of(node)
    transposed = "transpose_weights" in node.flags
    check_bounds(node)
    if sparse:
        require(weights.is_static, f"the filter {weights.name!r} must be static", Rule.static_weights)
    if bias is not None and bias.is_static:
        check_rank(bias, bias.shape or (), 1, 1)
    if weights.is_static:
        channels, _ = _filter_size(node, weights.shape or ())
        if bias is not None and bias.is_static:
            _check_bias(node, bias.shape or (), channels)
    if transposed and weights.datatype is Datatype.qbint4:
        refuse(f"the qbint4 filter {weights.name!r} cannot be transposed", Rule.transposed_blocks)
    check_weights(node, channel_dim=int(transposed), nonbatch_dims=1, dense=not sparse)
    require(
        "fp32_static_weights" not in node.flags or is_narrowed(node, weights),
        f"fp32_static_weights needs an fp32 filter in an fp16 or bf16 layer, but {weights.name!r} "
        f"is {weights.datatype} and {node.inputs[0].name!r} is {node.inputs[0].datatype}",
        Rule.unused_flag,
    )


def _fully_connected_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    source, shape = node.inputs[0], inputs[0]
    channels, depth = _filter_size(node, inputs[1])
    if len(inputs) > 2:
        _check_bias(node, inputs[2], channels)
    check_rank(source, shape, 1)
    if "tensorflow_reshape_2d" in node.flags:
        rows, left_over = divmod(math.prod(shape), depth)
        if left_over:
            refuse(f"{source.name!r} of shape {list(shape)} is not whole rows of {depth}", Rule.whole_rows)
        return [(rows, channels)]
    if shape[-1] != depth:
        refuse(f"{source.name!r} has {shape[-1]} channels, but the filter takes {depth}", Rule.input_channels)
    return [(*shape[:-1], channels)]


def _check_batch_multiply(node: Node) -> None:
    (a, b), (output,) = node.inputs, node.outputs
    require(
        (a.datatype, b.datatype, output.datatype) in BATCH_SCHEMES,
        f"{a.name!r} of {a.datatype} times {b.name!r} of {b.datatype} cannot give {output.datatype}",
        Rule.datatype_combination,
    )
    check_rows(a, 1)
    if b.datatype is Datatype.qcint8 and b.role is not Role.internal:
        require(b.is_static, f"{b.name!r} is qcint8, so it must be static or converted", Rule.static_weights)
        shape = b.shape or ()
        if len(shape) >= 2:  # A lower rank is refused at the step.
            _check_channel_dim(node, shape)
            check_scale_count(b, math.prod(shape[:-2]) * shape[b.channel_dim])


def _check_channel_dim(node: Node, shape: Shape) -> None:
    b, columns = node.inputs[1], len(shape) - (2 if "transpose_b" in node.flags else 1)
    if b.channel_dim != columns:
        refuse(f"{b.name!r} needs channel_dim {columns}, not {b.channel_dim}", Rule.matrix_channel_dim)


def _batch_multiply_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    for value, shape in zip(node.inputs, inputs, strict=True):
        check_rank(value, shape, 2, rule=Rule.matrix_rank)
        check_not_empty(value, shape, 2)
    a, b = inputs
    if node.inputs[1].datatype is Datatype.qcint8:
        _check_channel_dim(node, b)
    rows, a_depth = (a[-1], a[-2]) if "transpose_a" in node.flags else a[-2:]
    b_depth, columns = (b[-1], b[-2]) if "transpose_b" in node.flags else b[-2:]
    require(
        a_depth == b_depth,
        f"{node.inputs[0].name!r} has K = {a_depth}, but {node.inputs[1].name!r} has K = {b_depth}",
        Rule.transposed_a_depth if "transpose_a" in node.flags else Rule.matrix_depth,
    )
    return [(*broadcast(node, a[:-2], b[:-2]), rows, columns)]


def _fully_connected(name: str, summary: str, flags: tuple[str, ...] = (), *, sparse: bool = False) -> Op:
    return Op(
        name,
        summary,
        partial(_check_fully_connected, sparse=sparse),
        _fully_connected_shapes,
        inputs=("input", "filter", "bias"),
        optional_inputs=1,
        params=OUTPUT_BOUNDS,
        flags=flags,
        is_deprecated=sparse,
        built_from="fully_connected" if sparse else None,
        example=lambda side, channels: {"filter": (channels, channels), "bias": (channels,)},
        takes_qdint8=True,
    )


OPS = (
    _fully_connected(
        "fully_connected",
        "`[..., K]` times a filter `[N, K]`, plus a bias `[N]`; both may be dynamic",
        ("transpose_weights", "tensorflow_reshape_2d", "fp32_static_weights"),
    ),
    _fully_connected("fully_connected_sparse", "`fully_connected` with a static filter of mostly zeros", sparse=True),
    Op(
        "batch_matrix_multiply",
        "`[..., M, K]` times `[..., K, N]`, broadcasting the batch dimensions",
        _check_batch_multiply,
        _batch_multiply_shapes,
        inputs=("input1", "input2"),
        flags=("transpose_a", "transpose_b", "no_broadcast"),
        is_batched=True,
        example=lambda side, channels: {"input2": (1, side, channels, channels)},
        takes_qdint8=True,
    ),
)
