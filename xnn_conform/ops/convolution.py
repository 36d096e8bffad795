"""Convolutions of `[N, H, W, C]` images with static filters."""

from collections.abc import Sequence
from typing import Any

from ..core import Node, Rule, Shape, refuse
from .checks import check_bounds, check_positive, image_shape
from .definition import OUTPUT_BOUNDS, Op, Param, ParamKind
from .weights import check_weights
from .windows import SAME_PADDING, check_window, height_and_width, paddings, upsampled_size, windowed_size

_GROUPS = (
    Param("groups", default=1),
    Param("group_input_channels", ParamKind.size),
    Param("group_output_channels", ParamKind.size),
)
_DEPTH = (Param("depth_multiplier", default=1), Param("input_channels", ParamKind.size))
_EXAMPLE_WINDOW = {"kernel_height": 3, "kernel_width": 3}


def channels_of(node: Node) -> tuple[int, int]:
    """The input's channels and the output's."""
    params = node.params
    if "depth_multiplier" in params:
        return params["input_channels"], params["input_channels"] * params["depth_multiplier"]
    return params["groups"] * params["group_input_channels"], params["groups"] * params["group_output_channels"]


def _check(node: Node) -> None:
    depthwise = "depth_multiplier" in node.params
    check_window(node)
    check_positive(node, *(param.name for param in (_DEPTH if depthwise else _GROUPS)), rule=Rule.empty_dimension)
    check_bounds(node)

    _, channels = channels_of(node)
    kernel = node.params["kernel_height"], node.params["kernel_width"]
    filter_shape = (1, *kernel, channels) if depthwise else (channels, *kernel, node.params["group_input_channels"])
    for value, wanted in zip(node.inputs[1:], (filter_shape, (channels,)), strict=False):
        if not value.is_static:
            refuse(f"{value.name!r} must be static", Rule.static_weights)
        if value.shape != wanted:
            refuse(
                f"the parameters ask for {value.name!r} of shape {list(wanted)}, not {list(value.shape or ())}",
                Rule.weights_shape,
            )
    check_weights(node, channel_dim=3 if depthwise else 0, nonbatch_dims=3)


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    batch, height, width, channels = image_shape(node.inputs[0], inputs[0])
    input_channels, output_channels = channels_of(node)
    if channels != input_channels:
        refuse(
            f"{node.inputs[0].name!r} has {channels} channels, but the filter takes {input_channels}",
            Rule.input_channels,
        )
    size_rule = upsampled_size if "upsampling_height" in node.params else windowed_size
    return [(batch, *size_rule(node, height, width), output_channels)]


def _example(side: int, channels: int) -> dict[str, Any]:
    groups = {"group_input_channels": channels, "group_output_channels": channels}
    return {"filter": (channels, 3, 3, channels), "bias": (channels,)} | groups | _EXAMPLE_WINDOW


def _depthwise_example(side: int, channels: int) -> dict[str, Any]:
    return {"filter": (1, 3, 3, channels), "bias": (channels,), "input_channels": channels} | _EXAMPLE_WINDOW


def _convolution(name: str, summary: str, params: tuple[Param, ...], flags: tuple[str, ...] = (), **facts: Any) -> Op:
    return Op(
        name,
        summary,
        _check,
        _shapes,
        inputs=("input", "filter", "bias"),
        optional_inputs=1,
        params=(*params, *OUTPUT_BOUNDS),
        flags=flags,
        strict_flags=bool(flags),
        takes_qdint8=True,
        **facts,
    )


_WINDOW = (
    *paddings("input_padding"),
    *height_and_width("kernel"),
    *height_and_width("subsampling", 1),
    *height_and_width("dilation", 1),
)
_FLAGS = (SAME_PADDING, "transient_indirection_buffer")

OPS = (
    _convolution(
        "convolution_2d",
        "Grouped convolution with a filter `[groups * group_output_channels, KH, KW, group_input_channels]`",
        (*_WINDOW, *_GROUPS),
        _FLAGS,
        example=_example,
    ),
    _convolution(
        "depthwise_convolution_2d",
        "Convolves each channel alone, with a filter `[1, KH, KW, input_channels * depth_multiplier]`",
        (*_WINDOW, *_DEPTH),
        _FLAGS,
        built_from="convolution_2d",
        example=_depthwise_example,
    ),
    _convolution(
        "deconvolution_2d",
        "Transposed convolution: each input pixel adds the unflipped filter to the output",
        (
            *paddings("padding"),
            *height_and_width("adjustment", 0),
            *height_and_width("kernel"),
            *height_and_width("upsampling", 1),
            *height_and_width("dilation", 1),
            *_GROUPS,
        ),
        example=_example,
    ),
)
