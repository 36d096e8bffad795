"""What all builds agree on: the signatures of their entry points, and the numbers that never changed."""

import re

from cffi import FFI

from ..core import Datatype
from ..graph.entry_points import OLDER_DEFINITIONS
from ..ops import OPS, Op

#: How far a kernel may read past the end of a tensor: XNN_EXTRA_BYTES.
EXTRA_BYTES = 16
INVALID_VALUE_ID = 0xFFFF_FFFF

DATATYPE_CODES = {
    Datatype.fp32: 1,
    Datatype.fp16: 2,
    Datatype.qint8: 3,
    Datatype.quint8: 4,
    Datatype.qint32: 5,
    Datatype.qcint8: 6,
    Datatype.qcint32: 7,
    Datatype.qcint4: 8,
    Datatype.qdint8: 9,
    Datatype.int32: 11,
    Datatype.qbint4: 12,
    Datatype.bf16: 14,
    Datatype.qcint2: 18,
    Datatype.qint4: 19,
    Datatype.qint2: 20,
}
#: A build that logs has undefined behaviour on a code that it does not know, so the latest are sent only to a library
#: that has a function which came after them.
DATATYPE_WITNESSES = {
    Datatype.qcint2: "xnn_define_channelwise_quantized_tensor_value_v3",
    Datatype.qint4: "xnn_create_batch_matrix_multiply_nc_f32_qc8w",
    Datatype.qint2: "xnn_create_batch_matrix_multiply_nc_f32_qc8w",
}

#: Without their prefix, XNN_VALUE_FLAG_. The last bit meant "persistent" until June 2025.
VALUE_FLAG_BITS = {"external_input": 1, "external_output": 2, "persistent": 4, "pack_to_fp16": 4}

#: The operators of known builds, in the order of their codes.
UNARY_ORDERS = {
    "2024": (
        *("convert", "clamp", "abs", "bankers_rounding", "ceiling", "elu", "exp", "floor", "gelu", "hardswish"),
        *("leaky_relu", "log", "negate", "sigmoid", "square", "square_root", "reciprocal_square_root", "tanh"),
        *("cube_root", "cosine", "sine", "count_leading_zeros", "bitwise_not", "popcount", "sign"),
    ),
    "2026": (
        *("abs", "approxgelu", "bankers_rounding", "ceiling", "clamp", "convert", "cosine", "elu", "exp", "floor"),
        *("gelu", "hardswish", "leaky_relu", "log", "negate", "reciprocal_square_root", "sigmoid", "sine"),
        *("square_root", "square", "tanh", "bitwise_not", "count_leading_zeros", "cube_root", "popcount", "sign"),
    ),
}
#: A code past the end of its enum is undefined behaviour, so an order's codes are sent only to a library that has one
#: of the functions here, which came after the last of them. LiteRT's linker drops xnn_define_fuse_dims.
UNARY_ORDER_WITNESSES = {
    "2024": ("xnn_define_unary",),
    "2026": ("xnn_define_fuse_dims", "xnn_define_blockwise_quantized_tensor_value_v2"),
}
REDUCTION_ORDERS = {
    "2024": ("static_sum", "static_mean"),
    "2026": ("static_sum", "static_sum_squared", "static_mean", "static_mean_squared", "static_max", "static_min"),
}

#: In the order of `enum xnn_binary_operator`.
BINARY_OPERATORS = (
    *("add", "subtract", "multiply", "divide", "maximum", "minimum", "copysign", "squared_difference", "prelu"),
    *("modulus", "atan2", "pow", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("shift_left", "shift_right_logical", "shift_right_arithmetic"),
)

#: A bit means different things to different operators.
FLAG_BITS = {
    "transpose_weights": 0x1,
    "transpose_b": 0x1,
    "transpose_a": 0x2,
    "tensorflow_same_padding": 0x4,
    "tensorflow_reshape_2d": 0x4,
    "tensorflow_legacy_mode": 0x4,
    "fp32_static_weights": 0x8,
    "align_corners": 0x8,
    "transient_indirection_buffer": 0x20,
    "keep_dims": 0x40,
    "no_broadcast": 0x1000,
    # Of runtimes.
    "hint_sparse_inference": 0x1,
    "hint_fp16_inference": 0x2,
    "force_fp16_inference": 0x4,
    "basic_profiling": 0x8,
    "dont_spin_workers": 0x10,
    "slow_consistent_arithmetic": 0x2000,
    "no_operator_fusion": 0x8000_0000,
}

#: A library without one of these is not XNNPACK, or is older than November 2024.
ESSENTIAL_FUNCTIONS = (
    "xnn_initialize",
    "xnn_create_subgraph",
    "xnn_define_tensor_value",
    "xnn_define_unary",
    "xnn_define_binary",
    "xnn_reshape_external_value",
    "xnn_reshape_runtime",
    "xnn_get_external_value_shape",
    "xnn_setup_runtime_v2",
    "xnn_invoke_runtime",
    "xnn_delete_runtime",
    "xnn_delete_subgraph",
)
#: It needs one of these too. The first that it has, and that takes what a case needs, makes the runtimes.
DEFAULT_CREATORS = ("xnn_create_runtime_v2", "xnn_create_runtime_v3", "xnn_create_runtime_v4")
#: It came with the fingerprint in the key of a weights cache. The library calls it itself, so no linker drops it.
FINGERPRINT_WITNESS = "xnn_get_fingerprint"

_TYPES = """
struct xnn_external_value { uint32_t id; void* data; };
struct xnn_fingerprint { uint32_t id, value; };
struct caller_scheduler { int (*num_threads)(void*); void (*schedule)(void*, void*, void (*)(void*)); };
struct xnn_binary_params { double output_min, output_max; };
struct xnn_attention_logits_cap_tanh_params { float cap; };
union xnn_unary_params {
    struct { float min, max; } clamp;
    struct { float alpha; } elu;
    struct { float negative_slope; } leaky_relu;
};
"""

_LIFECYCLE = {
    "xnn_initialize": ["void*"],
    "xnn_create_subgraph": ["uint32_t", "uint32_t", "void**"],
    "xnn_delete_subgraph": ["void*"],
    "xnn_create_runtime": ["void*", "void**"],
    "xnn_create_runtime_v2": ["void*", "void*", "uint32_t", "void**"],
    "xnn_create_runtime_v3": ["void*", "void*", "void*", "uint32_t", "void**"],
    "xnn_create_runtime_v4": ["void*", "void*", "void*", "void*", "uint32_t", "void**"],
    "xnn_create_runtime_with_threadpool": ["void*", "void*", "void*", "uint32_t", "void**"],
    "xnn_update_runtime_with_threadpool": ["void*", "void*"],
    "xnn_create_threadpool_v2": ["struct caller_scheduler", "void*", "uint32_t", "void**"],
    "xnn_delete_threadpool": ["void*"],
    "xnn_create_workspace": ["void**"],
    "xnn_release_workspace": ["void*"],
    "xnn_create_weights_cache": ["void**"],
    "xnn_create_weights_cache_with_size": ["size_t", "void**"],
    "xnn_finalize_weights_cache": ["void*", "int"],
    "xnn_delete_weights_cache": ["void*"],
    "xnn_get_fingerprint_by_idx": ["uint32_t"],
    "xnn_check_fingerprint": ["struct xnn_fingerprint"],
    "xnn_clear_fingerprints": [],
    "xnn_reshape_external_value": ["void*", "uint32_t", "size_t", "size_t*"],
    "xnn_reshape_runtime": ["void*"],
    "xnn_get_external_value_shape": ["void*", "uint32_t", "size_t*", "size_t*"],
    "xnn_setup_runtime": ["void*", "size_t", "struct xnn_external_value*"],
    "xnn_setup_runtime_v2": ["void*", "size_t", "struct xnn_external_value*"],
    "xnn_invoke_runtime": ["void*"],
    "xnn_get_runtime_profiling_info": ["void*", "int", "size_t", "void*", "size_t*"],
    "xnn_delete_runtime": ["void*"],
    "pthreadpool_create": ["size_t"],
    "pthreadpool_destroy": ["void*"],
}
#: In the order of `enum xnn_profile_info`.
PROFILE_TOPICS = ("num_operators", "operator_name", "operator_timing")
#: Every other function returns a status.
RESULTS = {
    "pthreadpool_create": "void*",
    "pthreadpool_destroy": "void",
    "xnn_get_fingerprint_by_idx": "struct xnn_fingerprint*",
    "xnn_clear_fingerprints": "void",
}
#: The functions in `caller/`, which play a caller who has a weights cache and a scheduler.
CALLER_SIGNATURES = {
    "caller_create_cache": ["int", "void**"],
    "caller_finalize_cache": ["void*"],
    "caller_delete_cache": ["void*"],
    "caller_check_fingerprints": ["void*", "void*", "void*"],
    "caller_create_threadpool": ["void*", "int", "int", "void**"],
    "caller_join_threads": [],
}

_SIZES = ["size_t", "size_t*"]
_STORAGE = ["void*", "uint32_t", "uint32_t", "uint32_t*"]
_CHANNELS = ["int", "int32_t", "float*", "size_t", *_SIZES]
_BLOCKS = ["int", "int32_t", "uint16_t*", "size_t", "size_t", *_SIZES]
#: The id of a value, and a node's flags.
_ID = _FLAGS = "uint32_t"


def _parameters(op: Op) -> list[str]:
    """One length goes before all of an operator's lists."""
    types = [param.kind.value for param in op.params]
    lists = [position for position, param in enumerate(op.params) if param.is_list]
    return [*types[: lists[0]], "size_t", *types[lists[0] :]] if lists else types


def operand_types(op: Op, count: int | None = None) -> list[str]:
    """How a node's call ends: with the ids of `count` values, by default all that it can have, and the flags."""
    return [*[_ID] * (count or len(op.inputs) + len(op.outputs)), _FLAGS]


def node_types(op: Op, count: int | None = None) -> list[str]:
    """The parameters of a regular call, after the subgraph."""
    return _parameters(op) + operand_types(op, count)


def _own_function_types(op: Op) -> list[str]:
    """Of the older function of one elementwise operator. Those that take bounds take them as floats."""
    has_parameters = op.family == "unary" or op.name in BOUNDED_OLDER_OPERATORS
    return ["float"] * len(op.params) * has_parameters + operand_types(op)


#: The binary operators whose older functions take output bounds.
BOUNDED_OLDER_OPERATORS = ("add", "subtract", "multiply", "divide")
#: The operators that share a function, which takes a code.
CODED_OPERATORS = frozenset(op.name for op in OPS.values() if op.is_elementwise).union(*REDUCTION_ORDERS.values())

#: The parameters of each `xnn_define_*` after the subgraph.
_DEFINITIONS = {
    "tensor_value": ["int", *_SIZES, *_STORAGE],
    "quantized_tensor_value": ["int", "int32_t", "float", *_SIZES, *_STORAGE],
    "channelwise_quantized_tensor_value_v2": [*_CHANNELS, *_STORAGE],
    "channelwise_quantized_tensor_value_v3": [*_CHANNELS, *_STORAGE, "float*"],
    "blockwise_quantized_tensor_value": [*_BLOCKS, *_STORAGE],
    "blockwise_quantized_tensor_value_v2": [*_BLOCKS, *_STORAGE[:-1], "int", _STORAGE[-1]],
    "dynamically_quantized_tensor_value": ["int", "size_t", *_SIZES, *_STORAGE[1:]],
    **{name: node_types(op) for name, op in OPS.items() if name not in CODED_OPERATORS},
    # The calls that do not follow from the table.
    "unary": ["int", "union xnn_unary_params*", *operand_types(OPS["abs"])],
    "binary": ["int", "struct xnn_binary_params*", *operand_types(OPS["add"])],
    "static_reduce_v2": ["int", *node_types(OPS["static_sum"])],
    "concatenate": ["int32_t", "size_t", "uint32_t*", _ID, _FLAGS],
    **{f"concatenate{count}": node_types(OPS["concatenate"], count + 1) for count in (2, 3, 4, 5)},
    "even_split": ["int32_t", _ID, "size_t", "uint32_t*", _FLAGS],
    **{f"even_split{count}": node_types(OPS["even_split"], count + 1) for count in (2, 3, 4)},
    "static_slice": [*_SIZES, "size_t*", *operand_types(OPS["static_slice"])],
    "static_slice_v2": node_types(OPS["static_slice"]),
    "static_constant_pad": node_types(OPS["static_constant_pad"])[1:],
    "static_constant_pad_v2": node_types(OPS["static_constant_pad"]),
    "scaled_dot_product_attention": ["int", "void*", *operand_types(OPS["scaled_dot_product_attention"])],
    # Older functions, which are called only where a case asks for them.
    **{
        names[0].removeprefix("xnn_define_"): _own_function_types(OPS[op])
        for op, names in OLDER_DEFINITIONS.items()
        if OPS[op].is_elementwise
    },
    "static_mean": [*_SIZES, *operand_types(OPS["static_mean"])],
    "static_reduce": ["int", *_SIZES, *operand_types(OPS["static_sum"])],
    "depth_to_space": [_ID, _ID, "uint32_t", _FLAGS],
    "channelwise_quantized_tensor_value": ["int", "float*", "size_t", *_SIZES, *_STORAGE],
}

#: The parameters of every function that is called.
SIGNATURES = _LIFECYCLE | {f"xnn_define_{name}": ["void*", *types] for name, types in _DEFINITIONS.items()}
#: These have no status, or they only free something, which goes on whatever they return.
UNJUDGED = frozenset(
    [*RESULTS, *(name for name in (*_LIFECYCLE, *CALLER_SIGNATURES) if re.search("delete|release|join", name))]
)
CALLED = SIGNATURES | CALLER_SIGNATURES
#: The functions whose presence in a library matters.
LOOKED_UP = tuple(dict.fromkeys([*SIGNATURES, *DATATYPE_WITNESSES.values(), FINGERPRINT_WITNESS]))

ffi = FFI()
ffi.cdef(_TYPES + "".join(f"{RESULTS.get(name, 'int')} {name}({', '.join(types)});" for name, types in CALLED.items()))


def pointer_type(function: str) -> str:
    """The C type of a pointer to one of `LOOKED_UP`."""
    return f"{RESULTS.get(function, 'int')} (*)({', '.join(SIGNATURES.get(function) or ['void'])})"
