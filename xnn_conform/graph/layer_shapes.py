"""The shapes that layers have in real networks, as changes to the example in each operator's record."""

from collections.abc import Callable
from random import Random
from typing import Any

#: By their names, the shapes of inputs and the parameters that replace an example's. `flags` are the node's.
Changes = dict[str, Any]
Shaper = Callable[["Sizes"], Changes]


class Sizes:
    """Draws sizes within a fifth of the usual ones, so that no kernel can be tuned to a workload."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed)

    def near(self, usual: int, multiple: int = 1) -> int:
        return max(round(usual * self._random.uniform(0.8, 1.2) / multiple), 1) * multiple

    def channels(self, usual: int) -> int:
        """Draws a multiple of 8, as most networks have, but one time in four any number."""
        return self.near(usual, 8 if self._random.random() < 0.75 else 1)

    def image(self, side: int, channels: int) -> tuple[int, int, int, int]:
        return 1, self.near(side), self.near(side), self.channels(channels)


def _both(name: str, height: int, width: int) -> Changes:
    return {f"{name}_height": height, f"{name}_width": width}


def padding(height: int, width: int, name: str = "input_padding") -> Changes:
    return {f"{name}_top": height, f"{name}_bottom": height, f"{name}_left": width, f"{name}_right": width}


def _window(kernel: tuple[int, int], stride: int, dilation: int) -> Changes:
    """Gives a padded window. Along a side on which the kernel is 1 and the other is not, it takes every pixel."""
    strides, dilations = ([step if side == max(kernel) else 1 for side in kernel] for step in (stride, dilation))
    steps = _both("subsampling", *strides) | _both("dilation", *dilations)
    above, beside = ((side - 1) // 2 * dilation for side in kernel)
    return _both("kernel", *kernel) | steps | padding(above, beside)


def _filters(image: tuple[int, ...], outputs: int, kernel: tuple[int, int], groups: int = 1) -> Changes:
    """Gives the operands of a convolution. The image's channels and `outputs` are those of one group."""
    *pixels, inputs = image
    channels = {"groups": groups, "group_input_channels": inputs, "group_output_channels": outputs}
    filters = {"filter": (groups * outputs, *kernel, inputs), "bias": (groups * outputs,)}
    return {"input": (*pixels, groups * inputs)} | filters | channels


def _convolution(
    image: tuple[int, ...], outputs: int, kernel: tuple[int, int], stride: int = 1, dilation: int = 1, groups: int = 1
) -> Changes:
    return _filters(image, outputs, kernel, groups) | _window(kernel, stride, dilation)


def _depthwise(
    image: tuple[int, ...], kernel: tuple[int, int], stride: int = 1, dilation: int = 1, multiplier: int = 1
) -> Changes:
    outputs = image[3] * multiplier
    operands = {"input": image, "filter": (1, *kernel, outputs), "bias": (outputs,)}
    return operands | {"input_channels": image[3], "depth_multiplier": multiplier} | _window(kernel, stride, dilation)


def _deconvolution(image: tuple[int, ...], outputs: int, kernel: tuple[int, int], stride: tuple[int, int]) -> Changes:
    margins = padding((kernel[0] - stride[0]) // 2, (kernel[1] - stride[1]) // 2, "padding")
    return _filters(image, outputs, kernel) | _both("kernel", *kernel) | _both("upsampling", *stride) | margins


def _dense(s: Sizes, rows: int, depth: int, outputs: int) -> Changes:
    """The depth is a multiple of 32, which every kind of weights allows."""
    depth, outputs = s.near(depth, 32), s.channels(outputs)
    return {"input": (s.near(rows), depth), "filter": (outputs, depth), "bias": (outputs,)}


def _matrices(batch: int, rows: int, depth: int, columns: int, *, transposed: bool = False) -> Changes:
    second = (columns, depth) if transposed else (depth, columns)
    return {"input1": (batch, rows, depth), "input2": (batch, *second), "flags": ["transpose_b"] * transposed}


def _pooling(image: tuple[int, ...], window: tuple[int, int], stride: tuple[int, int], margin: int = 0) -> Changes:
    return {"input": image} | _both("pooling", *window) | _both("stride", *stride) | padding(margin, margin)


def _broadcast(first: tuple[int, ...], *kept: int) -> Changes:
    """Gives a second operand that has only the `kept` axes of the first."""
    return {"input1": first, "input2": tuple(size if axis in kept else 1 for axis, size in enumerate(first))}


def _joined(shape: tuple[int, ...], axis: int, more: int) -> Changes:
    return {"input1": shape, "input2": (*shape[:axis], more, *shape[axis + 1 :]), "axis": axis}


def _sliced(shape: tuple[int, ...], start: int, size: int) -> Changes:
    """Gives a slice of the last axis."""
    return {"input": shape, "offsets": (*[0] * len(shape[1:]), start), "sizes": (*shape[:-1], size)}


def _padded(image: tuple[int, ...], before: tuple[int, ...], after: tuple[int, ...]) -> Changes:
    return {"input": image, "pre_paddings": before, "post_paddings": after}


def _resized(image: tuple[int, ...], factor: float) -> Changes:
    return {"input": image} | _both("new", round(image[1] * factor), round(image[2] * factor))


#: By operator, what replaces its example at the small and the large size, since the example would be unlike real ones.
USUAL: dict[str, dict[str, Shaper]] = {
    "convolution_2d": {"large": lambda s: _convolution(s.image(28, 64), s.channels(64), (3, 3))},
    "deconvolution_2d": {"large": lambda s: _deconvolution(s.image(20, 64), s.channels(32), (4, 4), (2, 2))},
    **{
        op: {"small": lambda s: _dense(s, 16, 128, 128), "large": lambda s: _dense(s, 96, 384, 384)}
        for op in ("fully_connected", "fully_connected_sparse")
    },
    "batch_matrix_multiply": {"large": lambda s: _matrices(6, s.near(112), s.channels(64), s.near(112))},
    "static_resize_bilinear_2d": {"large": lambda s: _resized(s.image(24, 64), 2)},
    "unpooling_2d": {"large": lambda s: dict.fromkeys(("input_value", "input_index"), s.image(24, 64))},
}

#: A product with one row is bound by reading its weights, so it is timed with every kind of them.
ONE_ROW: Shaper = lambda s: _dense(s, 1, 640, 640)  # noqa: E731

_BROADCASTS: dict[str, Shaper] = {
    "by_channel": lambda s: _broadcast(s.image(40, 48), 3),
    "by_pixel": lambda s: _broadcast(s.image(40, 48), 1, 2),
    "three_channels": lambda s: _broadcast((1, s.near(128), s.near(128), 3), 3),
}
_REDUCTIONS: dict[str, Shaper] = {
    "rows": lambda s: {"input": (s.near(128), s.channels(512)), "reduction_axes": (1,)},
    "short_rows": lambda s: {"input": (s.near(4096), s.near(12)), "reduction_axes": (1,)},
    "three_channels": lambda s: {"input": (1, s.near(128), s.near(128), 3), "reduction_axes": (1, 2)},
    "everything": lambda s: {"input": s.image(32, 64), "reduction_axes": (0, 1, 2, 3)},
}
_POOLINGS: dict[str, Shaper] = {
    "2x2_strided": lambda s: _pooling(s.image(48, 48), (2, 2), (2, 2)),
    "3x3_strided": lambda s: _pooling(s.image(48, 48), (3, 3), (2, 2), 1),
    "5x5": lambda s: _pooling(s.image(20, 96), (5, 5), (1, 1), 2),
    "global": lambda s: _pooling((1, 7, 7, s.channels(1024)), (7, 7), (1, 1)),
    "1d": lambda s: _pooling((1, s.near(1024), 1, s.channels(64)), (4, 1), (4, 1)),
}

#: By operator or family and then by name, the shapes for which a runtime may need another kernel or loop.
#: ExecuTorch gives a 1-D convolution as `[1, T, 1, C]`, and LiteRT as `[1, 1, T, C]`.
AWKWARD: dict[str, dict[str, Shaper]] = {
    "binary": {"scalar": lambda s: {"input1": s.image(32, 48), "input2": ()}},
    "add": _BROADCASTS,
    "multiply": _BROADCASTS | {"outer": lambda s: {"input1": (s.near(48), 1, 9, 1), "input2": (1, s.near(48), 1, 3)}},
    "prelu": {"by_channel": _BROADCASTS["by_channel"]},
    "static_mean": _REDUCTIONS,
    "static_max": _REDUCTIONS,
    "static_sum": {"rows": _REDUCTIONS["rows"]},
    "static_min": {"rows": _REDUCTIONS["rows"]},
    "static_mean_squared": {"rows": _REDUCTIONS["rows"]},
    "global_average_pooling_1d": {"sequence": lambda s: {"input": (1, s.near(400), s.channels(128))}},
    "global_average_pooling_2d": {"head": lambda s: {"input": s.image(7, 1280)}},
    "concatenate": {
        "few_channels": lambda s: _joined((1, s.near(96), s.near(96), 3), 3, 1),
        "one_more_token": lambda s: _joined((1, 8, s.near(128), 64), 2, 1),
    },
    "even_split": {"pairs": lambda s: {"input": (s.near(16384), 2), "split_dim": 1}},
    "static_slice": {
        "half_a_head": lambda s: _sliced((1, s.near(128), 8, 64), 32, 32),
        "few_channels": lambda s: _sliced((1, s.near(96), s.near(96), 4), 0, 3),
    },
    "static_transpose": {
        "to_channels_first": lambda s: {"input": s.image(40, 48), "perm": (0, 3, 1, 2)},
        "to_channels_last": lambda s: {"input": (1, s.channels(48), s.near(40), s.near(40)), "perm": (0, 2, 3, 1)},
        "three_channels_first": lambda s: {"input": (1, s.near(160), s.near(160), 3), "perm": (0, 3, 1, 2)},
        "three_channels_last": lambda s: {"input": (1, 3, s.near(160), s.near(160)), "perm": (0, 2, 3, 1)},
        "shuffle_2": lambda s: {"input": (1, s.near(28), s.near(28), 2, s.near(58)), "perm": (0, 1, 2, 4, 3)},
        "shuffle_4": lambda s: {"input": (1, s.near(28), s.near(28), 4, s.near(34)), "perm": (0, 1, 2, 4, 3)},
        "heads": lambda s: {"input": (1, s.near(128), 8, s.near(64, 8)), "perm": (0, 2, 3, 1)},
    },
    "static_constant_pad": {
        "three_channels": lambda s: _padded((1, s.near(160), s.near(160), 3), (0, 3, 3, 0), (0, 3, 3, 0)),
        "channels": lambda s: _padded(s.image(48, 24), (0, 0, 0, 0), (0, 0, 0, 4)),
    },
    "depth_to_space_2d": {"three_channels": lambda s: {"input": (1, s.near(80), s.near(80), 12)}},
    "space_to_depth_2d": {"three_channels": lambda s: {"input": (1, s.near(160, 2), s.near(160, 2), 3)}},
    "convolution_2d": {
        "1x1": lambda s: _convolution(s.image(28, 64), s.channels(128), (1, 1)),
        "1x1_strided": lambda s: _convolution(s.image(28, 64), s.channels(128), (1, 1), stride=2),
        "1x1_narrow": lambda s: _convolution(s.image(56, 32), s.channels(16), (1, 1)),
        "one_pixel": lambda s: _convolution(s.image(1, 480), s.channels(120), (1, 1)),
        "3x3_strided": lambda s: _convolution(s.image(32, 48), s.channels(96), (3, 3), stride=2),
        "3x3_deep": lambda s: _convolution(s.image(7, 160), s.channels(160), (3, 3)),
        "3x3_dilated": lambda s: _convolution(s.image(24, 48), s.channels(48), (3, 3), dilation=4),
        "3x3_stem": lambda s: _convolution((1, s.near(112), s.near(112), 3), s.channels(24), (3, 3), stride=2),
        "7x7_stem": lambda s: _convolution((1, s.near(72), s.near(72), 3), s.channels(64), (7, 7), stride=2),
        "three_outputs": lambda s: _convolution(s.image(48, 32), 3, (3, 3)),
        "5x5": lambda s: _convolution(s.image(20, 32), s.channels(48), (5, 5)),
        "1x7": lambda s: _convolution(s.image(17, 96), s.channels(96), (1, 7)),
        "patches": lambda s: _convolution((1, s.near(128), s.near(128), 3), s.channels(192), (16, 16), stride=16),
        "grouped": lambda s: _convolution(s.image(20, 24), s.channels(24), (3, 3), groups=4),
        "many_groups": lambda s: _convolution((1, s.near(20), s.near(20), 4), 4, (3, 3), groups=s.near(32)),
        "1d": lambda s: _convolution((1, s.near(400), 1, s.channels(64)), s.channels(96), (5, 1)),
        "1d_wide": lambda s: _convolution((1, 1, s.near(400), s.channels(64)), s.channels(96), (1, 3), dilation=2),
        "1d_audio": lambda s: _convolution((1, s.near(6000), 1, 1), s.channels(64), (10, 1), stride=5),
    },
    "depthwise_convolution_2d": {
        "3x3_strided": lambda s: _depthwise(s.image(48, 64), (3, 3), stride=2),
        "3x3_deep": lambda s: _depthwise(s.image(7, 768), (3, 3)),
        "3x3_dilated": lambda s: _depthwise(s.image(28, 64), (3, 3), dilation=2),
        "few_channels": lambda s: _depthwise(s.image(64, 8), (3, 3)),
        "5x5_strided": lambda s: _depthwise(s.image(28, 96), (5, 5), stride=2),
        "7x7": lambda s: _depthwise(s.image(14, 128), (7, 7)),
        "multiplier": lambda s: _depthwise(s.image(28, 24), (3, 3), multiplier=2),
        "1d": lambda s: _depthwise((1, s.near(400), 1, s.channels(128)), (5, 1)),
        "1d_long": lambda s: _depthwise((1, s.near(160), 1, s.channels(144)), (31, 1)),
        "1d_wide": lambda s: _depthwise((1, 1, s.near(400), s.channels(128)), (1, 9)),
    },
    "deconvolution_2d": {
        "2x2": lambda s: _deconvolution(s.image(24, 64), s.channels(32), (2, 2), (2, 2)),
        "three_outputs": lambda s: _deconvolution(s.image(32, 32), 3, (4, 4), (2, 2)),
        "1d": lambda s: _deconvolution((1, s.near(128), 1, s.channels(64)), s.channels(32), (8, 1), (4, 1)),
    },
    "fully_connected": {
        "few_rows": lambda s: _dense(s, 4, 512, 512),
        "few_outputs": lambda s: _dense(s, 256, 256, 8),
        "shallow": lambda s: _dense(s, 768, 32, 96),
    },
    "batch_matrix_multiply": {
        "scores": lambda s: _matrices(6, s.near(112), s.channels(64), s.near(112), transposed=True),
        "one_row_scores": lambda s: _matrices(8, 1, s.channels(64), s.near(256), transposed=True),
        "one_row": lambda s: _matrices(8, 1, s.near(256), s.channels(64)),
        "many_small": lambda s: _matrices(s.near(96), s.near(16), s.channels(16), s.near(16)),
    },
    "average_pooling_2d": _POOLINGS,
    "max_pooling_2d": _POOLINGS,
    "static_resize_bilinear_2d": {"three_channels": lambda s: _resized((1, s.near(192), s.near(192), 3), 0.7)},
    "softmax": {
        "one_row": lambda s: {"input": (1, s.near(32000))},
        "long_rows": lambda s: {"input": (s.near(128), s.near(512))},
        "short_rows": lambda s: {"input": (s.near(4096), s.near(4))},
    },
}
