"""What XNNPACK's headers declare and no run exercises, each with its reason."""

import re

from .api import SIGNATURES

_PACKED = "an internal layout, which the library chooses for its own values"
_INVALID = "it marks an unset field, and is no argument"
_IDENTIFIER = "it describes the build, and computes nothing"
_VALIDATION = "the function that defines such a value calls it"
_OPERATOR_FLAG = "for the operator API only"
_BY_RUNTIME = "the library calls it itself when a runtime packs weights"

#: By the name of a function, an enum value or a flag.
REASONS = {
    **dict.fromkeys(
        ("xnn_define_unary_elementwise_lut_in_place", "xnn_define_concatenate_n", "xnn_define_even_split_n"),
        "it is exported, but is in no public header",
    ),
    "xnn_deinitialize": "it does nothing, as the header says",
    "xnn_is_f16_native_supported": "it describes the processor, and computes nothing",
    "xnn_experimental_get_build_identifier_data": _IDENTIFIER,
    "xnn_experimental_get_build_identifier_size": _IDENTIFIER,
    "xnn_experimental_check_build_identifier": _IDENTIFIER,
    "xnn_validate_quantized_tensor": _VALIDATION,
    "xnn_validate_channelwise_quantized_tensor": _VALIDATION,
    "xnn_weights_cache_is_finalized": "it only forwards to the cache's own function",
    "xnn_fingerprint_id_to_string_u32": "it gives a name for logs",
    "xnn_get_fingerprint": _BY_RUNTIME,
    "xnn_set_fingerprint": _BY_RUNTIME,
    **{f"xnn_fingerprint_{layer}": _BY_RUNTIME for layer in ("fully_connected_nc", "deconvolution2d_nhwc")},
    **{f"xnn_fingerprint_convolution2d_{layout}": _BY_RUNTIME for layout in ("nchw", "nhwc")},
    **{f"xnn_{enum}_invalid": _INVALID for enum in ("datatype", "unary", "binary", "reduce")},
    **{f"xnn_datatype_{name}": _PACKED for name in ("qpint8", "pfp32", "pfp16", "pqint8", "qduint8")},
    "XNN_FLAG_DEPTHWISE_CONVOLUTION": _OPERATOR_FLAG,
    "XNN_FLAG_INPUT_NHWC": _OPERATOR_FLAG,
    "XNN_FLAG_FP32_STATIC_BIASES": "a node sets it itself, for an fp16 filter with an fp32 bias",
    "XNN_FLAG_YIELD_WORKERS": "the old name of XNN_FLAG_DONT_SPIN_WORKERS",
    "XNN_FLAG_RUNTIME_OWNS_THREADPOOL": "the library sets it itself",
}

OPERATOR_API = "the operator API, which is tested only as the nodes of a subgraph call it"
_OPERATOR_FUNCTION = re.compile(
    r"xnn_(create|reshape|setup|run)_\w+_(nc|nd|nwc|ncw|nhwc|nchw|nchw2nhwc|nthc|nhtc)(_\w+)?"
)


def public_names(image: bytes) -> list[str]:
    """The functions of the subgraph API that a library's file may export: those that we know, and any new definer."""
    named = {name.decode() for name in re.findall(rb"xnn_(?:define|create_runtime)\w*", image)}
    return sorted(name for name in named.union(SIGNATURES, REASONS) if name.startswith("xnn_"))


def reason_for(name: str) -> str | None:
    """Why this is left out on purpose, if it is."""
    if _OPERATOR_FUNCTION.fullmatch(name) or name in ("xnn_run_operator", "xnn_delete_operator"):
        return OPERATOR_API
    return REASONS.get(name)
