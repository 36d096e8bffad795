"""The layers that slide a window, on NHWC tensors, with their geometry in one place."""

from dataclasses import dataclass
from typing import Any

from .builder import ModelBuilder
from .tensors import ModelTensor, demand

Pair = tuple[int, int]


@dataclass(frozen=True)
class Window:
    """Each pair is for the height, then the width."""

    kernel: Pair
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    before: Pair = (0, 0)
    after: Pair = (0, 0)
    #: TensorFlow's SAME padding, in place of `before` and `after`.
    same: bool = False

    @property
    def span(self) -> Pair:
        height, width = ((size - 1) * step + 1 for size, step in zip(self.kernel, self.dilation, strict=True))
        return height, width

    def params(self, padding: str, kernel: str, stride: str, *, dilated: bool = True) -> dict[str, Any]:
        """The node's parameters, given the prefixes under which the operator knows them."""
        sides = zip(("top", "left", "bottom", "right"), (*self.before, *self.after), strict=True)
        params: dict[str, Any] = {f"{padding}_{side}": count for side, count in sides}
        pairs = {kernel: self.kernel, stride: self.stride} | ({"dilation": self.dilation} if dilated else {})
        for prefix, (height, width) in pairs.items():
            params |= {f"{prefix}_height": height, f"{prefix}_width": width}
        return params | {"flags": ["tensorflow_same_padding"] * self.same}


def convolution(
    b: ModelBuilder, x: ModelTensor, filter: ModelTensor, bias: ModelTensor | None, window: Window, **settings: Any
) -> ModelTensor:
    """Adds a convolution with an OHWI filter. The number of groups follows from the channels."""
    groups = x.shape[3] // filter.shape[3]
    params = window.params("input_padding", "kernel", "subsampling") | _channels(filter, groups)
    return b.node("convolution_2d", x, filter, bias, **params, **settings)


def depthwise(
    b: ModelBuilder, x: ModelTensor, filter: ModelTensor, bias: ModelTensor | None, window: Window, **settings: Any
) -> ModelTensor:
    """Adds a depthwise convolution with a 1HWO filter."""
    params = window.params("input_padding", "kernel", "subsampling")
    params |= {"input_channels": x.shape[3], "depth_multiplier": filter.shape[3] // x.shape[3]}
    return b.node("depthwise_convolution_2d", x, filter, bias, **params, **settings)


def deconvolution(
    b: ModelBuilder,
    x: ModelTensor,
    filter: ModelTensor,
    bias: ModelTensor | None,
    window: Window,
    adjustment: Pair,
    **settings: Any,
) -> ModelTensor:
    """Adds a deconvolution with an OHWI filter."""
    params = window.params("padding", "kernel", "upsampling") | _channels(filter, x.shape[3] // filter.shape[3])
    params |= {"adjustment_height": adjustment[0], "adjustment_width": adjustment[1]}
    return b.node("deconvolution_2d", x, filter, bias, **params, **settings)


def max_pooling(b: ModelBuilder, x: ModelTensor, window: Window, **settings: Any) -> ModelTensor:
    if window == Window((1, 1), same=window.same):  # XNNPACK refuses that, and LiteRT makes it a clamp.
        return b.node("clamp", x, min=settings.get("output_min"), max=settings.get("output_max"))
    return b.node("max_pooling_2d", x, **window.params("input_padding", "pooling", "stride"), **settings)


def average_pooling(b: ModelBuilder, x: ModelTensor, window: Window, **settings: Any) -> ModelTensor:
    demand(window.dilation == (1, 1), "XNNPACK's average pooling has no dilation")
    if window == Window((1, 1), same=window.same):
        return max_pooling(b, x, window, **settings)
    params = window.params("input_padding", "pooling", "stride", dilated=False)
    return b.node("average_pooling_2d", x, **params, **settings)


def _channels(filter: ModelTensor, groups: int) -> dict[str, Any]:
    demand(groups, f"the input has fewer channels than the filter's {filter.shape[3]}")
    return {
        "groups": groups,
        "group_input_channels": filter.shape[3],
        "group_output_channels": filter.shape[0] // groups,
    }
