"""The filters and biases that convolutions and fully connected layers take."""

from typing import NamedTuple

from ..core import Datatype, Node, Rule, Status, Value, refuse, require

T = Datatype


class Scheme(NamedTuple):
    """One combination of datatypes that runs."""

    input: Datatype
    filters: tuple[Datatype, ...]
    biases: tuple[Datatype, ...]
    outputs: tuple[Datatype, ...]
    #: Whether it is for `fully_connected` alone.
    dense_only: bool = False


SCHEMES = (
    Scheme(T.fp32, (T.fp32,), (T.fp32,), (T.fp32,)),
    Scheme(T.fp32, (T.fp16,), (T.fp16, T.fp32), (T.fp32,)),
    Scheme(T.fp32, (T.qcint8,), (T.fp32,), (T.fp32,)),
    Scheme(T.fp16, (T.fp32,), (T.fp32,), (T.fp16,)),
    Scheme(T.fp16, (T.fp16,), (T.fp16, T.fp32), (T.fp16,)),
    Scheme(T.bf16, (T.bf16, T.fp32), (T.bf16, T.fp32), (T.bf16,)),
    Scheme(T.bf16, (T.bf16,), (T.fp32,), (T.fp32,)),
    Scheme(T.int32, (T.int32,), (T.int32,), (T.int32,)),
    Scheme(T.qint8, (T.qint8,), (T.qint32,), (T.qint8,)),
    Scheme(T.qint8, (T.qcint8,), (T.qcint32,), (T.qint8,)),
    Scheme(T.quint8, (T.quint8,), (T.qint32,), (T.quint8,)),
    Scheme(T.qdint8, (T.qcint8,), (T.fp32,), (T.fp32, T.fp16)),
    Scheme(T.fp32, (T.qcint4,), (T.fp32,), (T.fp32,), dense_only=True),
    Scheme(T.qint8, (T.qcint8,), (T.qint32,), (T.qint8,), dense_only=True),
    Scheme(T.qint8, (T.qcint4, T.qcint2), (T.qcint32, T.qint32), (T.qint8,), dense_only=True),
    Scheme(T.qint8, (T.qint4, T.qint2), (T.qint32,), (T.qint8,), dense_only=True),
    Scheme(T.qdint8, (T.qcint4, T.qcint2), (T.fp32,), (T.fp32, T.fp16), dense_only=True),
    Scheme(T.qdint8, (T.qbint4,), (T.fp32,), (T.fp32, T.fp16, T.bf16), dense_only=True),
)


def bias_of(node: Node) -> Value | None:
    return node.inputs[2] if len(node.inputs) > 2 else None


def is_narrowed(node: Node, weights: Value) -> bool:
    """Whether `weights` is the fp32 filter or bias of an fp16 or bf16 layer, and so is rounded to that first."""
    layer = node.outputs[0].datatype
    return weights.datatype is T.fp32 and layer in (T.fp16, T.bf16) and node.inputs[0].datatype is layer


def check_weights(node: Node, *, channel_dim: int, nonbatch_dims: int, dense: bool = False) -> None:
    """Checks datatypes and quantization. The caller has checked the shapes of static weights."""
    source, weights, bias = node.inputs[0], node.inputs[1], bias_of(node)
    _check_scheme(node, dense)
    for value in node.inputs[1:]:
        if not value.is_static and is_narrowed(node, value):
            refuse(f"{value.name!r} is fp32 in a {source.datatype} layer, so it must be static", Rule.static_weights)
    if not weights.is_static and weights.datatype is not source.datatype:
        refuse(
            f"the filter {weights.name!r} is not static, so it must be {source.datatype}, not {weights.datatype}",
            Rule.static_weights,
        )
    if weights.datatype is T.qint8 and weights.zero_point != 0:
        refuse(f"the filter {weights.name!r} needs zero point 0, not {weights.zero_point}", Rule.filter_zero_point)
    if weights.datatype.is_4bit and weights.zero_point not in (0, 8):
        refuse(f"the filter {weights.name!r} needs zero point 0 or 8, not {weights.zero_point}", Rule.nibble_zero_point)
    if weights.zero_points is not None and source.datatype is not T.qdint8:
        refuse(
            f"the filter {weights.name!r} has a zero point for each channel, so {source.name!r} must be qdint8",
            Rule.channel_zero_points,
            status=Status.unsupported_parameter,
        )
    if weights.datatype.has_many_scales:
        _check_filter_scales(weights, channel_dim)
    if bias is not None and bias.is_static and bias.datatype is T.qcint32 and bias.shape:
        check_scale_count(bias, bias.shape[0])
    check_rows(source, nonbatch_dims)


def check_rows(source: Value, nonbatch_dims: int) -> None:
    if source.datatype is T.qdint8:
        require(
            source.num_nonbatch_dims == nonbatch_dims,
            f"{source.name!r} needs num_nonbatch_dims {nonbatch_dims}, not {source.num_nonbatch_dims}",
            Rule.quantized_rows,
        )


def check_scale_count(value: Value, wanted: int) -> None:
    assert value.scales is not None
    # XNNPACK is given only a pointer, so it cannot count them.
    if value.scales.size != wanted:
        refuse(f"{value.name!r} needs {wanted} scales, not {value.scales.size}", Rule.scale_count)


def _check_scheme(node: Node, dense: bool) -> None:
    source, weights, bias, output = node.inputs[0], node.inputs[1], bias_of(node), node.outputs[0]
    runs = any(
        source.datatype is scheme.input
        and weights.datatype in scheme.filters
        and (bias is None or bias.datatype in scheme.biases)
        and output.datatype in scheme.outputs
        for scheme in SCHEMES
        if dense or not scheme.dense_only
    )
    if not runs:
        refuse(
            "these datatypes do not go together: "
            + ", ".join(f"{value.name!r} is {value.datatype}" for value in node.inputs + node.outputs),
            Rule.datatype_combination,
        )


def _check_filter_scales(weights: Value, channel_dim: int) -> None:
    assert weights.shape is not None
    require(
        weights.channel_dim == channel_dim,
        f"the filter {weights.name!r} needs channel_dim {channel_dim}, not {weights.channel_dim}",
        Rule.filter_channel_dim,
    )
    scales = weights.shape[channel_dim]
    if weights.datatype is T.qbint4:
        depth, block = weights.shape[1], weights.block_size
        require(
            block > 0 and block % 32 == 0 and depth % block == 0,
            f"the block_size of {weights.name!r} must be a multiple of 32 that divides {depth}, not {block}",
            Rule.weight_blocks,
        )
        scales *= depth // block
    check_scale_count(weights, scales)
