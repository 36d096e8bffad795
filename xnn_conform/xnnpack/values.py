"""Defining values, and laying out their data as the library reads it."""

import math

import ml_dtypes
import numpy as np

from ..core import Array, Datatype, Refusal, Role, Shape, Value
from ..graph import Subgraph, validate
from ..ops import OPS
from .api import DATATYPE_CODES, EXTRA_BYTES
from .calls import NO_VALUE, Argument, Call, Constant, Data, Dialect, List, NewId, unsupported

_ROLE_FLAGS = {
    Role.input: Constant("XNN_VALUE_FLAG_EXTERNAL_INPUT", 1),
    Role.output: Constant("XNN_VALUE_FLAG_EXTERNAL_OUTPUT", 2),
    Role.persistent: Constant("XNN_VALUE_FLAG_PERSISTENT", 4),
}
#: The parameters of the convolutions whose product is the size of the filter.
_FILTER_FACTORS = (
    *("kernel_height", "kernel_width", "groups", "group_input_channels", "group_output_channels"),
    *("input_channels", "depth_multiplier"),
)
_MOST_MISREAD = 2**24
_WIDEST_ELEMENT = 4


def define_value(value: Value, shape: Shape, external_id: int | None, reach: int, dialect: Dialect) -> Call:
    """`reach` is how many elements must be readable, whatever the shape says."""
    if value.role is Role.persistent and not dialect.has_persistent_values:
        unsupported(f"{value.name!r} is persistent, and this library has no persistent values")
    kind, leading, middle = _quantization(value, shape, reach)
    arguments: dict[str, Argument] = {
        "datatype": Constant(f"xnn_datatype_{value.datatype}", DATATYPE_CODES[value.datatype]),
        **leading,
        "num_dims": len(shape),
        **middle,
        "dims": List("size_t", shape),
        "data": _data(value, reach),
        "external_id": NO_VALUE if external_id is None else external_id,
        "flags": _ROLE_FLAGS.get(value.role, 0),
        "id_out": NewId(value),
    }
    if value.datatype is Datatype.qdint8 and arguments.pop("data"):
        unsupported(f"{value.name!r} is qdint8, which cannot be given data")
    return Call(f"xnn_define_{kind}", arguments, repr(value.name))


def misread_elements(subgraph: Subgraph) -> int:
    """How many elements of any static value the library may take for granted, if the subgraph is invalid.

    It gets bare pointers, and trusts a layer's parameters and flags to say how much lies behind them.
    """
    try:
        validate(subgraph)
    except Refusal:
        sizes = [value.data.size for value in subgraph.values.values() if value.data is not None]
        for node in subgraph.nodes:
            if OPS[node.op].family == "convolution":
                sizes.append(math.prod(max(node.params.get(name) or 1, 1) for name in _FILTER_FACTORS))
        return min(max(sizes, default=0), _MOST_MISREAD)
    return 0


def _quantization(value: Value, shape: Shape, reach: int) -> tuple[str, dict[str, Argument], dict[str, Argument]]:
    """The function that defines this value, and its own arguments before and after the rank."""
    if value.datatype is Datatype.qdint8:
        return "dynamically_quantized_tensor_value", {}, {"num_nonbatch_dims": value.num_nonbatch_dims}
    if value.scales is not None:
        leading: dict[str, Argument] = {"zero_point": value.zero_point, "scale": _scales(value, shape, reach)}
        middle: dict[str, Argument] = {"channel_dim": value.channel_dim}
        if value.datatype is Datatype.qbint4:
            return "blockwise_quantized_tensor_value", leading, middle | {"block_size": value.block_size}
        return "channelwise_quantized_tensor_value_v2", leading, middle
    if value.scale is not None:
        return "quantized_tensor_value", {"zero_point": value.zero_point, "scale": value.scale}, {}
    return "tensor_value", {}, {}


def _scales(value: Value, shape: Shape, reach: int) -> Data:
    assert value.scales is not None
    # The library cannot count scales. Where there may be too few, it finds harmless ones after them.
    wanted = max(reach, math.prod(shape)) if reach else max(shape[value.channel_dim :][:1], default=0)
    scales = np.append(value.scales, np.ones(max(min(wanted, _MOST_MISREAD) - value.scales.size, 0), np.float32))
    if value.datatype is Datatype.qbint4:
        scales = scales.astype(ml_dtypes.bfloat16)
    return Data(value, "scales", scales, EXTRA_BYTES)


def _data(value: Value, reach: int) -> Data | None:
    if value.data is None:
        return None
    elements = _packed(value.data, value.zero_point) if value.datatype.is_4bit else value.data.ravel()
    return Data(value, "data", elements, EXTRA_BYTES + max(reach * _WIDEST_ELEMENT - elements.nbytes, 0))


def _packed(codes: Array, zero_point: int) -> Array:
    """Two codes a byte, low nibble first. Each row starts a new byte, so an odd one ends with a real zero."""
    codes = np.atleast_1d(codes)
    if codes.shape[-1] % 2:
        codes = np.concatenate([codes, np.full((*codes.shape[:-1], 1), zero_point & 15, np.uint8)], axis=-1)
    flat = codes.ravel()
    packed: Array = flat[0::2] | (flat[1::2] << 4)
    return packed
