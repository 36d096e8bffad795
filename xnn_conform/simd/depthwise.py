"""Depthwise convolution. Its kernels take one datatype and one output for each channel; the rest is converted."""

import math

import numpy as np

from ..core import QUANTIZED, Array, Datatype, round_floats
from ..core.sizes import larger
from ..ops.weights import is_narrowed
from ..ops.windows import declared_axes
from .movement import gather
from .native import lib
from .operations import Operation, Tensor
from .pixels import image_fields
from .planner import TASK_BYTES, Planner, divide_up, lowering, round_up
from .rescaling import FP32_MAX, rescaling, scale_of

#: The part of a quantized bias beyond this is added as a float, so that the int32 sums do not wrap.
_INTEGER_BIAS = 2**30
#: With more outputs for each group, a matrix product wastes less than repeating the input does.
_MOST_GROUP_OUTPUTS = 4
#: With a greater dilation, few rows are long enough to fill tiles whose outputs are that far apart.
_MOST_INTERLEAVED = 8
_TURNED = {"height": "width", "width": "height", "top": "left", "left": "top", "bottom": "right", "right": "bottom"}


def is_depthwise(node: Operation) -> bool:
    """Whether the node is a depthwise convolution, or a grouped one that runs as such."""
    if node.op != "convolution_2d":
        return node.op == "depthwise_convolution_2d"
    return bool(
        node.params["group_input_channels"] == 1 and node.params["group_output_channels"] <= _MOST_GROUP_OUTPUTS
    )


@lowering("depthwise_convolution_2d")
def lower_depthwise(plan: Planner, node: Operation) -> None:
    x, (y,), packed = node.inputs[0], node.outputs, pack_filter(plan, node)
    result = y
    if x.datatype is not y.datatype:
        x, source = plan.temporary(x.shape), x
        plan.lower(Operation("convert", (source,), (x,)))
        result = y if y.datatype is x.datatype else plan.temporary(y.shape)
    if (multiplier := node.params.get("depth_multiplier") or node.params["group_output_channels"]) > 1:
        x, source = x.sibling(shape=(*x.shape[:3], y.shape[3])), x
        gather(plan, x, source.at(0), (source.size, multiplier), (source.itemsize, 0))

    plain = Operation(node.op, (x,), (result,), node.params, node.flags)
    if node.params["kernel_width"] == 1 and larger(x.shape[2], y.shape[2]) == 1:
        plain = _turned(plain)
    fields, width = image_fields(plain), plain.outputs[0].shape[2]
    tile_pixels = lib.XC_DEPTHWISE_TILE * _interleaving(plain)
    task_pixels = divide_up(TASK_BYTES * math.prod(y.shape[:3]), 2 * (x.size + y.size))
    task_columns = round_up(divide_up(width, divide_up(width, task_pixels)), tile_pixels)
    plan.call(
        choose_kernel(plan, plain),
        "xc_depthwise",
        tasks=fields["tasks"] * divide_up(width, task_columns),
        images=fields["images"] | {"x": x, "y": result},
        task_columns=task_columns,
        filter=packed,
        output=rescaling(plain),
    )
    if result is not y:
        plan.lower(Operation("convert", (result,), (y,)))


def _turned(node: Operation) -> Operation:
    """Exchanges the height and the width. An image one pixel wide becomes a row, along which the tiles lie."""
    x, y = (t.sibling(shape=(t.shape[0], t.shape[2], t.shape[1], t.shape[3])) for t in (*node.inputs, *node.outputs))
    params = {"_".join(_TURNED.get(word, word) for word in name.split("_")): node.params[name] for name in node.params}
    return Operation(node.op, (x,), (y,), params, node.flags)


def pack_filter(plan: Planner, node: Operation) -> Array:
    (x, weights, *rest), (y,) = node.inputs, node.outputs
    stored = weights, rest[0] if rest else None, 0 if node.op == "convolution_2d" else 3
    if x.datatype in QUANTIZED:
        return plan.pack(_pack_codes, *stored, x.zero_point, scale_of(x) / scale_of(y), plan.isa.lanes)
    narrowed = tuple(y.datatype if is_narrowed(node, tensor) else None for tensor in node.inputs[1:])
    return plan.pack(_pack_numbers, *stored, narrowed, plan.isa.lanes)


def choose_kernel(plan: Planner, node: Operation) -> str:
    x, (_, across) = node.inputs[0], declared_axes(node)
    general = f"depthwise_{x.datatype}"
    special = f"{general}_{across.kernel}_by_{across.stride}"
    return (
        special
        if across.dilation == _interleaving(node) and x.shape[3] >= plan.isa.lanes and plan.isa.has(special)
        else general
    )


def _interleaving(node: Operation) -> int:
    """How far apart the outputs of a tile with a constant window would lie."""
    _, across = declared_axes(node)
    return across.dilation if across.stride == 1 and across.dilation <= _MOST_INTERLEAVED else 1


def _stored(weights: Tensor, bias: Tensor | None, channel_axis: int) -> tuple[Array, Array]:
    """The filter with a row for each tap, and the bias as one such row."""
    assert weights.data is not None
    channels = weights.shape[channel_axis]
    biases = np.zeros(channels) if bias is None or bias.data is None else bias.data
    return weights.data.swapaxes(channel_axis, 3).reshape(-1, channels), biases.reshape(1, channels)


def _pack_numbers(
    weights: Tensor, bias: Tensor | None, channel_axis: int, narrowed: tuple[Datatype | None, ...], lanes: int
) -> Array:
    """Packs a filter and a bias that are not codes. `narrowed` has the type that each is first rounded to, if any."""
    parts = list(_stored(weights, bias, channel_axis))
    for index, datatype in enumerate(narrowed):
        if datatype:
            parts[index] = round_floats(parts[index], datatype)
    storage = np.int32 if weights.datatype is Datatype.int32 else np.float32
    taps, biases = parts[0].astype(storage), parts[1].astype(storage)
    if weights.scales is not None:
        with np.errstate(over="ignore"):
            taps *= weights.scales
    return _in_blocks([biases, taps], lanes)


def _pack_codes(
    weights: Tensor, bias: Tensor | None, channel_axis: int, input_zero_point: int, unit: float, lanes: int
) -> Array:
    """Packs a quantized filter and its bias. `unit` is the input's scale over the output's."""
    taps, biases = (part.astype(np.int64) for part in _stored(weights, bias, channel_axis))
    taps -= weights.zero_point
    scales = np.full(biases.size, weights.scale) if weights.scales is None else weights.scales.astype(np.float64)
    # Beyond this limit every sum but 0 saturates anyway, and within it no product overflows.
    multipliers = np.minimum(scales * unit, FP32_MAX / 2**32).reshape(biases.shape)
    integer_biases = np.minimum(np.maximum(biases, -_INTEGER_BIAS), _INTEGER_BIAS)
    starts = integer_biases - input_zero_point * taps.sum(axis=0)
    offsets = (biases - integer_biases) * multipliers
    rows = [starts.astype(np.int32), multipliers.astype(np.float32), offsets.astype(np.float32), taps.astype(np.int32)]
    return _in_blocks(rows, lanes)


def _in_blocks(rows: list[Array], lanes: int) -> Array:
    """Arranges rows of 32-bit numbers, one for each channel, in the order that kernels/depthwise.h describes."""
    table = np.concatenate([row.view(np.int32) for row in rows])
    height, channels = table.shape
    if channels < lanes:
        table = table[:, np.arange(lanes) % channels]
    elif channels % lanes:  # The last block overlaps the one before it.
        table = np.concatenate([table[:, : channels // lanes * lanes], table[:, -lanes:]], axis=1)
    return table.reshape(height, -1, lanes).swapaxes(0, 1)
