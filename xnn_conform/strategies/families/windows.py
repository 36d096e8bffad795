"""Sliding windows: strides above the kernel, outputs narrower than the stride, paddings wider than the window."""

import math
from typing import Any

from ...ops.windows import SAME_PADDING, Axis
from ..builder import CaseBuilder, Operand, need
from ..plans import Long, Padding, Plan
from ..shapes import ShapeForm

Window = tuple[Axis, Axis]


def image_sides(x: Operand) -> tuple[int, int]:
    """The least height and width of a tensor that is an image at every step."""
    need(x.rank() == 4 and all(all(shape[1:]) for shape in x.shapes))
    return min(x.sizes(1)), min(x.sizes(2))


def draw_window(b: CaseBuilder, *, dilated: bool = True, tiled: bool = False) -> Window:
    """A window that has yet to be fitted to an image. A `tiled` one steps by its own size."""
    return b.draw.group(lambda: _window(b, dilated=dilated, tiled=tiled))


def _window(b: CaseBuilder, *, dilated: bool, tiled: bool) -> Window:
    draw = b.draw
    padded, spread = draw.chance(0.55), dilated and draw.chance(0.3)

    def padding(kernel: int) -> int:
        return padded * draw.pick(0, 1, 1, kernel // 2, kernel - 1, draw.between(0, kernel + 1))

    def axis() -> Axis:
        kernel = draw.weighted({1: 3, 2: 3, 3: 5, 4: 1, 5: 1.2, 7: 0.4})
        stride = kernel if tiled else draw.pick(*[1] * 6, 2, 2, 2, 3, kernel, kernel + draw.between(1, 3))
        before, after = padding(kernel), padding(kernel)
        return Axis(kernel, stride, draw.pick(1, 2, 2, 3) if spread else 1, before, after)

    style = draw.weighted({"any": 11, "square": 6, "usual": 3})
    if style == "usual":  # The windows of real models, which have kernels of their own.
        kernel = draw.pick(1, 1, 2, 3, 3, 5)
        return _usual(kernel, kernel if tiled or kernel == 2 else draw.pick(1, 1, 2))
    rows = axis()
    return rows, rows if style == "square" else axis()


def _planned(plan: Plan, *, tiled: bool) -> Window:
    assert plan.kernel

    def axis(kernel: int, stride: int, dilation: int, ends: tuple[int, int]) -> Axis:
        bare = Axis(kernel, kernel if tiled else stride, dilation, 0, 0)
        before, after = {Padding.even: (1, 1), Padding.uneven: ends}.get(plan.padding, (0, 0))
        return bare._replace(before=before * (bare.span // 2), after=after * (bare.span // 2))

    rows, columns = map(axis, plan.kernel, plan.strides, plan.dilations, ((1, 0), (0, 1)))
    return rows, columns


def sized_for_window(b: CaseBuilder, form: ShapeForm, *, tiled: bool = False) -> ShapeForm:
    """The form of an image, with the sides from which a planned window gives the planned result."""
    plan, (height, width, channels) = b.plan, form.trailing
    if not plan.kernel:
        return form

    def side(axis: Axis, outputs: int) -> int:
        reach = 1 if plan.padding is Padding.same else axis.span - axis.before - axis.after
        return max((outputs - 1) * axis.stride + reach + b.draw.between(0, axis.stride - 1), 1)

    sides = list(map(side, _planned(plan, tiled=tiled), (plan.height, plan.rows)))
    return form._replace(trailing=(height._replace(size=sides[0]), width._replace(size=sides[1]), channels))


def _usual(kernel: int, stride: int) -> Window:
    axis = Axis(kernel, stride, 1, *[(kernel - 1) // 2] * 2)
    return axis, axis


def _atrous(b: CaseBuilder, axis: Axis) -> Axis:
    """Taps that are further apart than most images are wide, so that whole windows may lie in the padding."""
    kernel, dilation = b.draw.pick(2, 2, 3), b.draw.pick(6, 12, 24, 36)
    before = b.draw.pick(dilation, b.draw.between(0, dilation))
    return Axis(kernel, axis.stride, dilation, before, (kernel - 1) * dilation - before)


def sliding_window(
    b: CaseBuilder, x: Operand, *, dilated: bool = True, tiled: bool = False
) -> tuple[Window, list[str]]:
    """A window that fits `x` at every step, and the flags that go with it."""
    if b.plan.kernel:
        return _planned(b.plan, tiled=tiled), [SAME_PADDING] * (b.plan.padding is Padding.same)
    sides, (rows, columns) = image_sides(x), draw_window(b, dilated=dilated, tiled=tiled)
    if b.plan.long is Long.window:
        kernel = math.isqrt(b.plan.length) + 1
        wide = {"kernel": kernel, "dilation": 1} | ({"stride": kernel} if tiled else {})
        return (rows._replace(**wide), columns._replace(**wide)), []
    is_toured = b.plan.long is Long.each_axis  # The output's sides are then to be long too.
    need(not is_toured or tiled or max(rows.stride, columns.stride) <= 2)
    # The judge lays every window out in memory.
    need(x.largest * rows.kernel * columns.kernel <= 6 * b.plan.most_elements * rows.stride * columns.stride)

    def unpadded(axis: Axis) -> Axis:
        # The padding that SAME asks for may come out negative if a window skips pixels.
        skips = not tiled and not is_toured and b.draw.chance(0.25)
        return axis._replace(before=0, after=0, stride=axis.span + b.draw.between(1, 3) if skips else axis.stride)

    if dilated and not b.plan.long and b.draw.chance(0.08):
        rows, columns = (_atrous(b, rows), columns) if b.draw.chance(0.7) else (rows, _atrous(b, columns))
    if b.draw.chance(0.28):
        return (unpadded(rows), unpadded(columns)), [SAME_PADDING]

    def fitted(axis: Axis, side: int) -> Axis:
        lack = max(axis.span - side - axis.before - axis.after, 0)
        if b.draw.chance(0.5) and lack:
            kernel = (side + axis.before + axis.after - 1) // axis.dilation + 1
            return axis._replace(kernel=kernel, stride=kernel if tiled else axis.stride)
        return axis._replace(before=axis.before + lack // 2, after=axis.after + lack - lack // 2)

    return (fitted(rows, sides[0]), fitted(columns, sides[1])), []


def upsampling_window(b: CaseBuilder, x: Operand, *, tiled: bool) -> Window:
    """A window whose paddings crop, but leave something at every step."""

    def fitted(axis: Axis, side: int) -> Axis:
        spare = (side - 1) * axis.stride + axis.span - 1
        most = axis.span - 1 if b.draw.chance(0.85) else spare  # Beyond this, whole windows are cropped away.
        before = min(axis.before, most)
        return axis._replace(before=before, after=min(axis.after, most, spare - before))

    window = _planned(b.plan, tiled=tiled) if b.plan.kernel else draw_window(b, dilated=not tiled, tiled=tiled)
    sides, (rows, columns) = image_sides(x), window
    return fitted(rows, sides[0]), fitted(columns, sides[1])


def window_params(window: Window, padding: str, **names: str) -> dict[str, Any]:
    """An operator's parameters for a window. `names` gives its word for each field of `Axis` that it has."""
    rows, columns = window
    sides = {"top": rows.before, "bottom": rows.after, "left": columns.before, "right": columns.after}
    params = {f"{padding}_{side}": amount for side, amount in sides.items()}
    for field, name in names.items():
        params |= {f"{name}_height": getattr(rows, field), f"{name}_width": getattr(columns, field)}
    return params
