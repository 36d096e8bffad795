"""Bilinear resizing."""

from ..builder import Builder, Tensor
from ..growers import grower, summable
from ..shapes import Dim, image
from .windows import image_sides


@grower("static_resize_bilinear_2d", image(Dim(weight=1.3), bulk=1.5), summable)
def _resize(b: Builder, op: str, x: Tensor) -> Tensor:
    dice = b.dice
    height, width = (
        dice.pick(1, side, 2 * side, dice.size(side), dice.size(2 * side + 4), dice.size(3 * side))
        for side in image_sides(x)
    )
    mode = dice.pick([], ["align_corners"], ["tensorflow_legacy_mode"])
    return b.move(op, x, flags=mode + dice.some(transient_indirection_buffer=0.2), new_height=height, new_width=width)
