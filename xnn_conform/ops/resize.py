"""Bilinear resizing of `[N, H, W, C]` images."""

from collections.abc import Sequence

from ..core import REALS, Node, Rule, Shape, Status, refuse, require
from .checks import check_positive, check_same_encoding, image_shape
from .definition import Op, Param, ParamKind


def _check_size(subject: str, height: int, width: int) -> None:
    require(
        max(height, width) < 2**24,  # Positions are fp32 in XNNPACK.
        f"{subject} is {height}x{width}, but a side must be below 2^24",
        Rule.resize_size,
        status=Status.unsupported_parameter,
    )


def _check(node: Node) -> None:
    check_positive(node, "new_height", "new_width", rule=Rule.empty_dimension)
    _check_size("the new size", node.params["new_height"], node.params["new_width"])
    if {"align_corners", "tensorflow_legacy_mode"} <= node.flags:
        refuse("align_corners and tensorflow_legacy_mode exclude each other", Rule.exclusive_flags)
    check_same_encoding(node.inputs + node.outputs)


def _shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    batch, height, width, channels = image_shape(node.inputs[0], inputs[0])
    _check_size(repr(node.inputs[0].name), height, width)
    return [(batch, node.params["new_height"], node.params["new_width"], channels)]


OPS = (
    Op(
        "static_resize_bilinear_2d",
        "Bilinear interpolation, between half-pixel centres unless a flag says otherwise",
        _check,
        _shapes,
        params=(Param("new_height", ParamKind.size), Param("new_width", ParamKind.size)),
        flags=("align_corners", "tensorflow_legacy_mode", "transient_indirection_buffer"),
        strict_flags=True,
        datatypes=REALS,
        example=lambda side, channels: {"new_height": 2 * side, "new_width": 2 * side},
    ),
)
