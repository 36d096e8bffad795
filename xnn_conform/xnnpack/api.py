"""What all builds agree on: the signatures of their entry points, and the numbers that never changed."""

from cffi import FFI

from ..core import Datatype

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
    "no_operator_fusion": 0x8000_0000,
}

#: A library without one of these is not XNNPACK, or is older than November 2024.
ESSENTIAL_FUNCTIONS = (
    "xnn_initialize",
    "xnn_create_subgraph",
    "xnn_define_tensor_value",
    "xnn_define_unary",
    "xnn_define_binary",
    "xnn_create_runtime_v2",
    "xnn_reshape_external_value",
    "xnn_reshape_runtime",
    "xnn_get_external_value_shape",
    "xnn_setup_runtime_v2",
    "xnn_invoke_runtime",
    "xnn_delete_runtime",
    "xnn_delete_subgraph",
)

_TYPES = """
struct xnn_external_value { uint32_t id; void* data; };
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
    "xnn_create_runtime_v2": ["void*", "void*", "uint32_t", "void**"],
    "xnn_reshape_external_value": ["void*", "uint32_t", "size_t", "size_t*"],
    "xnn_reshape_runtime": ["void*"],
    "xnn_get_external_value_shape": ["void*", "uint32_t", "size_t*", "size_t*"],
    "xnn_setup_runtime_v2": ["void*", "size_t", "struct xnn_external_value*"],
    "xnn_invoke_runtime": ["void*"],
    "xnn_get_runtime_profiling_info": ["void*", "int", "size_t", "void*", "size_t*"],
    "xnn_delete_runtime": ["void*"],
    "pthreadpool_create": ["size_t"],
    "pthreadpool_destroy": ["void*"],
}
#: Every other function returns a status.
_RESULTS = {"pthreadpool_create": "void*", "pthreadpool_destroy": "void"}

_BOUNDS = ["float"] * 2
_SIZES = ["size_t", "size_t*"]
_STORAGE = ["void*", "uint32_t", "uint32_t", "uint32_t*"]


def _words(count: int) -> list[str]:
    return ["uint32_t"] * count


#: The parameters of each `xnn_define_*` after the subgraph. A node's end with its values' ids and its flags.
_DEFINITIONS = {
    "tensor_value": ["int", *_SIZES, *_STORAGE],
    "quantized_tensor_value": ["int", "int32_t", "float", *_SIZES, *_STORAGE],
    "channelwise_quantized_tensor_value_v2": ["int", "int32_t", "float*", "size_t", *_SIZES, *_STORAGE],
    "blockwise_quantized_tensor_value": ["int", "int32_t", "uint16_t*", "size_t", "size_t", *_SIZES, *_STORAGE],
    "dynamically_quantized_tensor_value": ["int", "size_t", *_SIZES, *_STORAGE[1:]],
    "unary": ["int", "union xnn_unary_params*", *_words(3)],
    "binary": ["int", "struct xnn_binary_params*", *_words(4)],
    "static_reduce_v2": ["int", "size_t", "int64_t*", *_words(3)],
    **{f"global_{kind}_pooling_{rank}d": [*_BOUNDS, *_words(3)] for kind in ("sum", "average") for rank in (1, 2)},
    "copy": _words(3),
    "pack_lh": _words(3),
    "static_reshape": [*_SIZES, *_words(3)],
    "static_expand_dims": [*_SIZES, *_words(3)],
    "fuse_dims": ["size_t", "size_t", *_words(3)],
    "split_dim": ["size_t", *_SIZES, *_words(3)],
    "concatenate": ["int32_t", "size_t", "uint32_t*", *_words(2)],
    **{f"concatenate{count}": ["int32_t", *_words(count + 2)] for count in (2, 3, 4, 5)},
    "even_split": ["int32_t", "uint32_t", "size_t", "uint32_t*", "uint32_t"],
    **{f"even_split{count}": ["int32_t", *_words(count + 2)] for count in (2, 3, 4)},
    "static_broadcast": [*_SIZES, *_words(3)],
    "static_slice": [*_SIZES, "size_t*", *_words(3)],
    "static_slice_v2": ["size_t", "int64_t*", "size_t*", *_words(3)],
    "static_transpose": [*_SIZES, *_words(3)],
    "static_constant_pad": ["size_t*", "size_t*", "float", *_words(3)],
    "static_constant_pad_v2": [*_SIZES, "size_t*", "float", *_words(3)],
    "depth_to_space_2d": _words(1 + 3),
    "space_to_depth_2d": _words(1 + 3),
    "convolution_2d": [*_words(11), "size_t", "size_t", *_BOUNDS, *_words(5)],
    "depthwise_convolution_2d": [*_words(11), "size_t", *_BOUNDS, *_words(5)],
    "deconvolution_2d": [*_words(13), "size_t", "size_t", *_BOUNDS, *_words(5)],
    "fully_connected": [*_BOUNDS, *_words(5)],
    "fully_connected_sparse": [*_BOUNDS, *_words(5)],
    "batch_matrix_multiply": _words(4),
    "average_pooling_2d": [*_words(8), *_BOUNDS, *_words(3)],
    "max_pooling_2d": [*_words(10), *_BOUNDS, *_words(3)],
    "argmax_pooling_2d": _words(6 + 4),
    "unpooling_2d": _words(6 + 4),
    "static_resize_bilinear_2d": ["size_t", "size_t", *_words(3)],
    "softmax": _words(3),
    "rope": ["size_t", *_words(4)],
    "scaled_dot_product_attention": ["int", "void*", *_words(7)],
}

#: The parameters of every function that is called.
SIGNATURES = _LIFECYCLE | {f"xnn_define_{name}": ["void*", *types] for name, types in _DEFINITIONS.items()}

ffi = FFI()
ffi.cdef(
    _TYPES + "".join(f"{_RESULTS.get(name, 'int')} {name}({', '.join(types)});" for name, types in SIGNATURES.items())
)
