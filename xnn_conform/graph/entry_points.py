"""What a case may ask for in place of the usual: other functions of XNNPACK, and other spellings in a TFLite file."""

from enum import StrEnum

from .subgraph import Subgraph

_OWN_FUNCTION = (
    *("abs", "bankers_rounding", "ceiling", "clamp", "convert", "elu", "exp", "floor", "gelu", "hardswish"),
    *("leaky_relu", "log", "negate", "reciprocal_square_root", "sigmoid", "square", "square_root", "tanh"),
    *("copysign", "divide", "prelu", "squared_difference", "subtract", "static_slice", "static_constant_pad"),
)

#: By operator, the older functions that can define some of its nodes.
OLDER_DEFINITIONS: dict[str, tuple[str, ...]] = {
    **{op: (f"xnn_define_{op}",) for op in _OWN_FUNCTION},
    **{op: (f"xnn_define_{op}2",) for op in ("add", "multiply", "maximum", "minimum")},
    **dict.fromkeys(("static_sum", "static_max", "static_min"), ("xnn_define_static_reduce",)),
    "static_mean": ("xnn_define_static_mean", "xnn_define_static_reduce"),
    "concatenate": tuple(f"xnn_define_concatenate{count}" for count in (2, 3, 4, 5)),
    "even_split": tuple(f"xnn_define_even_split{count}" for count in (2, 3, 4)),
    "depth_to_space_2d": ("xnn_define_depth_to_space",),
}
OLDER_CHANNELWISE = "xnn_define_channelwise_quantized_tensor_value"

#: In place of xnn_create_runtime_v2. Of several that a case asks for, the first that can make its runtimes does.
CREATORS = (
    "xnn_create_runtime_with_threadpool",
    "xnn_create_runtime",
    "xnn_create_runtime_v3",
    "xnn_create_runtime_v4",
)
OTHER_CALLS = (
    "xnn_create_weights_cache_with_size",
    "xnn_update_runtime_with_threadpool",
    "xnn_setup_runtime",
    "xnn_check_fingerprint",
)


class TfliteSpelling(StrEnum):
    """Another way in which a TFLite file can say the same. `docs/reference/litert.md` explains each."""

    slice_by_numbers = "tflite_slice_by_numbers"
    slice_by_lengths = "tflite_slice_by_lengths"
    int64_indices = "tflite_int64_indices"
    negative_axes = "tflite_negative_axes"
    shape_as_option = "tflite_shape_as_option"
    flattening = "tflite_flattening"


ENTRY_POINTS = frozenset([*CREATORS, *OTHER_CALLS, OLDER_CHANNELWISE, *TfliteSpelling]).union(
    *OLDER_DEFINITIONS.values()
)


def older_definitions(subgraph: Subgraph) -> list[str]:
    """The older functions that might define some value or node of the subgraph."""
    names = [name for node in subgraph.nodes for name in OLDER_DEFINITIONS.get(node.op, ())]
    if any(value.scales is not None for value in subgraph.values.values()):
        names.append(OLDER_CHANNELWISE)
    return list(dict.fromkeys(names))
