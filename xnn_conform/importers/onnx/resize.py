"""ONNX's Resize and Upsample: bilinear on the two spatial axes, or nearest on any."""

import math
from collections.abc import Callable

import numpy as np

from ...core import Array
from .. import movement
from ..tensors import ModelTensor, Unsupported, demand
from .calls import OnnxCall, lowers
from .convolution import from_image, to_image

#: ONNX Runtime takes a position this near the middle between two pixels for a tie.
_TIE = 1e-6
_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "round_prefer_floor": lambda positions: np.ceil(positions - 0.5 - _TIE),
    "round_prefer_ceil": lambda positions: np.floor(positions + 0.5 + _TIE),
    "floor": np.floor,
    "ceil": np.ceil,
}
#: XNNPACK's flags, and the rule for positions that each stands for.
_BILINEAR = {(): "half_pixel", ("align_corners",): "align_corners", ("tensorflow_legacy_mode",): "asymmetric"}


@lowers("Resize", "Upsample")
def _resize(call: OnnxCall) -> ModelTensor:
    x, mode, is_old = call[0], call.get("mode", "nearest"), call.opset < 11
    demand(mode in ("nearest", "linear"), f"XNNPACK has no {mode} interpolation")
    rule = call.get("coordinate_transformation_mode", "asymmetric" if is_old else "half_pixel")
    rounding = _ROUNDINGS[call.get("nearest_mode", "floor" if is_old else "round_prefer_floor")]
    call.ignore("cubic_coeff_a", "extrapolation_value", "exclude_outside")  # For modes that are refused.
    scales, sizes = _targets(call)
    demand(min(sizes) > 0, "its output is empty")
    demand(not call.get("antialias") or min(scales) >= 1, "XNNPACK does not antialias")
    demand(not is_old or mode == "linear" or min(scales) >= 1, "opset 10 leaves open which pixels it keeps")
    if tuple(sizes) == x.shape:  # ONNX Runtime then copies, whatever the scales are.
        return x
    if mode == "nearest":
        # Where a position lies on the border between two pixels, its own rounding picks one. ONNX Runtime's is fp32's.
        for axis, (old, new, scale) in enumerate(zip(x.shape, sizes, scales, strict=True)):
            wanted = np.arange(old) if scale == 1 else _positions(rule, old, new, np.float32(scale))
            x = movement.take(call.b, x, axis, rounding(wanted).astype(np.int64))
        return x
    positions = [_positions(rule, *axis) for axis in zip(x.shape, sizes, map(np.float64, scales), strict=True)]
    is_whole = np.allclose(np.multiply(x.shape, scales), sizes)
    demand(rule != "align_corners" or is_whole, "runtimes differ on where its corners lie, as its sizes are not whole")
    demand(x.is_float and x.shape[:2] == tuple(sizes[:2]), "XNNPACK interpolates only floats, on spatial axes")
    for flags, own_rule in _BILINEAR.items():
        own = [_positions(own_rule, old, new, np.float64(new / old)) for old, new in zip(x.shape, sizes, strict=True)]
        if all(np.allclose(mine, theirs, rtol=2e-7, atol=1e-7) for mine, theirs in zip(own, positions, strict=True)):
            height, width = (1, *sizes[2:])[-2:]
            image = to_image(call, x)
            resized = call.b.node("static_resize_bilinear_2d", image, new_height=height, new_width=width, flags=flags)
            return from_image(call, resized)
    raise Unsupported(f"XNNPACK cannot sample where {rule} does for the scales {np.round(scales, 4).tolist()}")


def _targets(call: OnnxCall) -> tuple[list[float], list[int]]:
    """The scale and the output size of each axis."""
    x = call[0]
    axes = [x.axis(axis) for axis in call.get("axes", range(x.rank))]
    scales, sizes = [1.0] * x.rank, list(x.shape)
    policy = call.get("keep_aspect_ratio_policy", "stretch")
    if given := call.setting("scales", 1 if call.opset < 11 else 2):
        for axis, scale in zip(axes, given, strict=True):
            # The product is rounded as fp32, so that 0.7 of 10 is 7.
            scales[axis], sizes[axis] = scale, math.floor(np.float32(scale) * np.float32(x.shape[axis]))
        return scales, sizes
    ratios = [size / x.shape[axis] for axis, size in zip(axes, call.setting("sizes", 3), strict=True)]
    for axis, ratio in zip(axes, ratios, strict=True):
        scales[axis] = {"stretch": ratio, "not_larger": min(ratios), "not_smaller": max(ratios)}[policy]
        sizes[axis] = math.floor(scales[axis] * x.shape[axis] + 0.5)
    return scales, sizes


def _positions(rule: str, old: int, new: int, scale: np.floating) -> Array:
    """Computes where each output samples the input, in the precision of `scale` and in ONNX Runtime's order."""
    index = np.arange(new, dtype=scale.dtype)
    centres = (index + 0.5) / scale - 0.5
    offset = old / 2 * (1 - new / (old * scale))
    rules = {
        "half_pixel": centres,
        "half_pixel_symmetric": (offset + (np.arange(new) + 0.5) / scale - 0.5).astype(scale.dtype),
        "pytorch_half_pixel": centres * (new > 1),
        "align_corners": index * (old - 1) / max(new - 1, 1),
        "asymmetric": index / scale,
        "tf_half_pixel_for_nn": (index + 0.5) / scale,
    }
    demand(rule in rules, f"its coordinate_transformation_mode is {rule}")
    return np.asarray(np.clip(rules[rule], 0, old - 1), np.float64)
