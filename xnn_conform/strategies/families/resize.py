"""Bilinear resizing."""

from ..builder import CaseBuilder, Operand
from ..growers import grower, summable
from ..plans import Long
from ..shapes import Dim, image
from .windows import image_sides


@grower("static_resize_bilinear_2d", image(Dim(weight=1.3), bulk=1.5), summable)
def _resize(b: CaseBuilder, op: str, x: Operand) -> Operand:
    draw = b.draw
    height, width = (
        draw.pick(1, side, 2 * side, draw.size(side), draw.size(2 * side + 4), draw.size(3 * side))
        for side in image_sides(x)
    )
    if b.plan.long is Long.own:
        height, width = (height, b.plan.length) if b.plan.axis == -1 else (b.plan.length, width)
    mode = draw.pick([], ["align_corners"], ["tensorflow_legacy_mode"]) if b.plan.flags is None else [*b.plan.flags]
    return b.move(op, x, flags=mode + draw.some(transient_indirection_buffer=0.2), new_height=height, new_width=width)
