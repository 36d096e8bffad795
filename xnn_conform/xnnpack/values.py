"""Defining values, and laying out their data as the library reads it."""

import math
from functools import cache

import numpy as np

from ..core import Array, Datatype, Refusal, Role, Shape, Value, round_floats
from ..graph import Subgraph, validate
from ..ops import OPS
from .api import DATATYPE_CODES, DATATYPE_WITNESSES, EXTRA_BYTES, VALUE_FLAG_BITS
from .calls import NO_VALUE, ApiCall, Argument, Constant, Data, Dialect, List, NewId, unsupported

_ROLE_FLAGS = {
    Role.input: ["external_input"],
    Role.output: ["external_output"],
    Role.input_output: ["external_input", "external_output"],
    Role.persistent: ["persistent"],
}
#: The parameters of the convolutions whose product is the size of the filter.
_FILTER_FACTORS = (
    *("kernel_height", "kernel_width", "groups", "group_input_channels", "group_output_channels"),
    *("input_channels", "depth_multiplier"),
)
_MOST_MISREAD = 2**24
_WIDEST_ELEMENT = 4


def define_value(
    value: Value, shape: Shape, external_id: int | None, reach: int, dialect: Dialect, *, multiplies_floats: bool
) -> ApiCall:
    """`reach` is how many elements must be readable, whatever the shape says."""
    _require_known(value, dialect)
    kind, leading, middle = _quantization(value, shape, reach, dialect)
    arguments: dict[str, Argument] = {
        "datatype": _datatype(Datatype.fp32 if _is_widened(value) else value.datatype),
        **leading,
        "num_dims": len(shape),
        **middle,
        "dims": List("size_t", shape),
        "data": _data(value, reach, multiplies_floats),
        "external_id": NO_VALUE if external_id is None else external_id,
        "flags": _flags(value.role, value.pack_to_fp16),
    }
    if value.datatype is Datatype.qdint8 and arguments.pop("data"):
        unsupported(f"{value.name!r} is qdint8, which cannot be given data")
    if kind == "blockwise_quantized_tensor_value_v2":
        arguments["scale_type"] = _datatype(value.scale_datatype)
    arguments["id_out"] = NewId(value)
    if kind == "channelwise_quantized_tensor_value_v3":
        arguments["channelwise_zero_point"] = _by_channel(value, "zero_points", shape, reach)
    elif value.zero_points is not None:
        unsupported(f"{value.name!r} is not channelwise, so no call gives it a zero point for each channel")
    return ApiCall(f"xnn_define_{kind}", arguments, repr(value.name))


def _require_known(value: Value, dialect: Dialect) -> None:
    if value.role is Role.persistent and not dialect.has_persistent_values:
        unsupported(f"{value.name!r} is persistent, and this library has no persistent values")
    if value.role is Role.input_output and not dialect.has_input_outputs:
        unsupported(f"{value.name!r} is both input and output, and this library has no such values")
    if value.pack_to_fp16 and not dialect.packs_to_fp16:
        unsupported(f"{value.name!r} is packed to fp16, and this library does not have that flag")
    if (witness := DATATYPE_WITNESSES.get(value.datatype)) and witness not in dialect.functions:
        unsupported(f"{value.name!r} is {value.datatype}, and this library does not have that datatype")


@cache
def _datatype(datatype: Datatype) -> Constant:
    return Constant(f"xnn_datatype_{datatype}", DATATYPE_CODES[datatype])


@cache
def _flags(role: Role, pack_to_fp16: bool) -> Constant:
    names = _ROLE_FLAGS.get(role, []) + ["pack_to_fp16"] * pack_to_fp16
    text = " | ".join(f"XNN_VALUE_FLAG_{name.upper()}" for name in names)
    return Constant(text or "0", sum({VALUE_FLAG_BITS[name] for name in names}))


def _is_widened(value: Value) -> bool:
    """Whether the library gets fp32 elements, to round to the value's own."""
    return value.pack_to_fp16 and value.is_static and value.datatype is Datatype.fp16


def misread_elements(subgraph: Subgraph) -> int:
    """How many elements of any static value the library may take for granted, if the subgraph is invalid.

    It gets bare pointers, and trusts a layer's parameters and flags to say how much lies behind them.
    """
    if all(value.data is None and value.scales is None for value in subgraph.values.values()):
        return 0
    try:
        validate(subgraph)
    except Refusal:
        sizes = [value.data.size for value in subgraph.values.values() if value.data is not None]
        for node in subgraph.nodes:
            if OPS[node.op].family == "convolution":
                sizes.append(math.prod(max(node.params.get(name) or 1, 1) for name in _FILTER_FACTORS))
        return min(max(sizes, default=0), _MOST_MISREAD)
    return 0


def _quantization(
    value: Value, shape: Shape, reach: int, dialect: Dialect
) -> tuple[str, dict[str, Argument], dict[str, Argument]]:
    """The function that defines this value, and its own arguments before and after the rank."""
    if value.datatype is Datatype.qdint8:
        return "dynamically_quantized_tensor_value", {}, {"num_nonbatch_dims": value.num_nonbatch_dims}
    if value.scales is not None:
        scales = _by_channel(value, "scales", shape, reach)
        leading: dict[str, Argument] = {"zero_point": value.zero_point, "scale": scales}
        middle: dict[str, Argument] = {"channel_dim": value.channel_dim}
        if value.datatype is Datatype.qbint4:
            has_first = "xnn_define_blockwise_quantized_tensor_value" in dialect.functions
            version = "" if value.scale_datatype is Datatype.bf16 and has_first else "_v2"
            return f"blockwise_quantized_tensor_value{version}", leading, middle | {"block_size": value.block_size}
        version = "_v3" if value.datatype is Datatype.qcint2 or value.zero_points is not None else "_v2"
        return f"channelwise_quantized_tensor_value{version}", leading, middle
    if value.scale is not None:
        return "quantized_tensor_value", {"zero_point": value.zero_point, "scale": value.scale}, {}
    return "tensor_value", {}, {}


def _by_channel(value: Value, kind: str, shape: Shape, reach: int) -> Data | None:
    """The value's "scales" or "zero_points"."""
    if (given := getattr(value, kind)) is None:
        return None
    # The library cannot count them. Where there may be too few, it finds harmless ones after them.
    wanted = max(reach, math.prod(shape)) if reach else max(shape[value.channel_dim :][:1], default=0)
    numbers = given
    if not value.is_static and given.size:
        # A converted matrix has one scale throughout. A library may read it for each channel of each batch.
        wanted = max(wanted, math.prod(shape[:-2]) * math.prod(shape[value.channel_dim :][:1]))
    elif wanted > given.size:
        numbers = np.append(given, np.float32(1))
    if value.datatype is Datatype.qbint4:
        numbers = round_floats(numbers, value.scale_datatype)
    return Data(value, kind, numbers, max(min(wanted, _MOST_MISREAD) - numbers.size, 0), EXTRA_BYTES)


def _data(value: Value, reach: int, multiplies_floats: bool) -> Data | None:
    if value.data is None:
        return None
    # Kernels for a float input need spare bits to be clear (test/gemm-microkernel-tester.cc:4717). The others may
    # multiply by them, so there they are a real zero.
    spare_code = 0 if multiplies_floats else value.zero_point
    elements = _packed(value, value.data, spare_code) if value.datatype.is_packed else value.data.ravel()
    if _is_widened(value):
        elements = elements.astype(np.float32)
    return Data(value, "data", elements, 0, EXTRA_BYTES + max(reach * _WIDEST_ELEMENT - elements.nbytes, 0))


def _packed(value: Value, codes: Array, spare_code: int) -> Array:
    """The first code has a byte's lowest bits. Each row starts a new byte, so it may end with spare codes."""
    bits, codes = value.datatype.bits, np.atleast_1d(codes)
    spare = np.full((*codes.shape[:-1], -codes.shape[-1] % (8 // bits)), spare_code % 2**bits, dtype=np.uint8)
    groups = np.concatenate([codes, spare], axis=-1).reshape(-1, 8 // bits)
    return np.asarray(np.bitwise_or.reduce(groups << np.arange(0, 8, bits, dtype=np.uint8), axis=1))
