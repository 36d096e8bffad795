"""The geometry of the sliding windows of convolutions and poolings."""

from functools import cache
from typing import NamedTuple

from ..core import Node, Rule, refuse
from ..core.sizes import larger
from .checks import check_positive
from .definition import Param

SAME_PADDING = "tensorflow_same_padding"

_SIDES = ("top", "right", "bottom", "left")
#: What each field of an axis is if no parameter gives it.
_ABSENT = (1,) * 5


class Axis(NamedTuple):
    """A window along the height or the width. Tap `t` of output `o` is at `o*stride + t*dilation - before`."""

    kernel: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def span(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    def with_same_padding(self, size: int) -> "Axis":
        last_step = 1 if self.stride == 1 else (size - 1) % self.stride + 1  # The pixels from the last window's start.
        total = larger(self.span - last_step, 0)
        return Axis(self.kernel, self.stride, self.dilation, total // 2, total - total // 2)

    def output_size(self, size: int) -> int:
        # Grouped so, a window that keeps the size gives back the very same `Size`, and a planner can tell that it does.
        return (size + (self.before + self.after - self.span + self.stride)) // self.stride


def paddings(prefix: str) -> tuple[Param, ...]:
    return tuple(Param(f"{prefix}_{side}", default=0) for side in _SIDES)


def height_and_width(prefix: str, default: int | None = None) -> tuple[Param, ...]:
    return Param(f"{prefix}_height", default=default), Param(f"{prefix}_width", default=default)


def declared_axes(node: Node) -> tuple[Axis, Axis]:
    """The height and width axes as the parameters give them, whatever each operator calls those."""
    (down, across), get = _axis_names(tuple(node.params)), node.params.get
    return Axis._make(map(get, down, _ABSENT)), Axis._make(map(get, across, _ABSENT))


@cache
def _axis_names(params: tuple[str, ...]) -> list[list[str]]:
    """For the height and the width, which of these parameters gives each field of `Axis`. It is "" if none does."""

    def first(*names: str) -> str:
        return next((name for name in names if name in params), "")

    return [
        [
            first(f"kernel_{name}", f"pooling_{name}"),
            # Argmax pooling and unpooling step by a whole window.
            first(f"subsampling_{name}", f"upsampling_{name}", f"stride_{name}", f"pooling_{name}"),
            first(f"dilation_{name}"),
            first(f"input_padding_{start}", f"padding_{start}"),
            first(f"input_padding_{end}", f"padding_{end}"),
        ]
        for name, start, end in (("height", "top", "bottom"), ("width", "left", "right"))
    ]


def window_axes(node: Node, height: int, width: int) -> tuple[Axis, Axis]:
    """The axes for an image of this size, with SAME padding worked out."""
    rows, columns = declared_axes(node)
    if SAME_PADDING in node.flags:
        return rows.with_same_padding(height), columns.with_same_padding(width)
    return rows, columns


@cache
def _size_names(params: tuple[str, ...]) -> list[str]:
    sizes = ("kernel_", "pooling_", "subsampling_", "upsampling_", "stride_", "dilation_")
    return [name for name in params if name.startswith(sizes)]


def check_window(node: Node) -> None:
    check_positive(node, *_size_names(tuple(node.params)), rule=Rule.positive_parameter)
    if SAME_PADDING in node.flags:
        for name, amount in node.params.items():
            if "padding" in name and amount != 0:
                refuse(f"{SAME_PADDING} cannot go with {name} {amount}", Rule.same_and_explicit_padding)


def windowed_size(node: Node, height: int, width: int) -> tuple[int, int]:
    """The output's height and width."""
    rows, columns = window_axes(node, height, width)
    size = rows.output_size(height), columns.output_size(width)
    if size[0] <= 0 or size[1] <= 0:
        refuse(
            f"the {height}x{width} pixels of {node.inputs[0].name!r}, with their padding, "
            f"are fewer than the window's span of {rows.span}x{columns.span}",
            Rule.window_fits,
        )
    return size


def upsampled_size(node: Node, height: int, width: int) -> tuple[int, int]:
    """The output's height and width where each input pixel writes a window, and padding crops."""
    sizes = []
    for name, axis, size in zip(("height", "width"), declared_axes(node), (height, width), strict=True):
        adjustment = node.params.get(f"adjustment_{name}", 0)
        if adjustment >= axis.stride:
            refuse(f"adjustment_{name} {adjustment} must be below the stride, {axis.stride}", Rule.adjustment)
        full = (size - 1) * axis.stride + axis.span + adjustment
        cropped = axis.before + axis.after
        if full <= cropped:
            refuse(f"padding of {cropped} crops away the whole {name}, {full}, of the output", Rule.cropped_output)
        sizes.append(full - cropped)
    return sizes[0], sizes[1]
