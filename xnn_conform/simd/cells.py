"""How a matrix product reads the windows that are its rows (see `struct xc_left` in kernels/matmul.h)."""

from typing import NamedTuple

from ..core.sizes import larger, smaller


class Taps(NamedTuple):
    """`struct xc_taps`."""

    inputs: int = 1
    outputs: int = 1
    taps: int = 1
    origin: int = 0
    stride: int = 1
    dilation: int = 1

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def extent(self) -> int:
        """From the first position that is read to the last, padding included."""
        return (self.outputs - 1) * self.stride + self.span

    @property
    def is_unpadded(self) -> bool:
        return self.origin == 0 and self.extent <= self.inputs


class Layout(NamedTuple):
    """`struct xc_layout`."""

    row_stride: int
    line_stride: int
    image_stride: int

    @classmethod
    def dense(cls, height: int, width: int, unit: int = 1) -> "Layout":
        return cls(unit, width * unit, height * width * unit)

    def is_even(self, height: int, width: int) -> bool:
        """Whether all rows are equally far apart, across lines and images."""
        row, line, image = self
        return line == width * row and image == height * width * row


class Cells(NamedTuple):
    """The fields of `struct xc_left` that say what the cells are, and how rows are made of them."""

    vertical: Taps
    horizontal: Taps
    layout: Layout
    #: In elements, like `segment_stride`.
    size: int
    segment_stride: int
    row_cells: int = 1

    @classmethod
    def windows(cls, vertical: Taps, horizontal: Taps, channels: int) -> "Cells":
        """Makes cells for which each row is copied by itself."""
        line = horizontal.taps * channels
        return cls(vertical, horizontal, Layout.dense(vertical.outputs, horizontal.outputs), vertical.taps * line, line)

    @classmethod
    def pixels(cls, vertical: Taps, horizontal: Taps, channels: int, *, in_place: bool) -> "Cells":
        """Makes cells that are pixels, so that rows overlap. The image is padded, unless it is read in place."""
        height, width = (axis.inputs if in_place else axis.extent for axis in (vertical, horizontal))
        return cls(
            Taps(vertical.inputs, height, origin=vertical.origin),
            Taps(horizontal.inputs, width, origin=horizontal.origin),
            Layout(horizontal.stride, vertical.stride * width, height * width),
            size=channels,
            segment_stride=vertical.dilation * width * channels,
            row_cells=(vertical.span - 1) * width + horizontal.span,
        )

    def task_elements(self, shape: tuple[int, int, int], task_rows: int) -> int:
        """Bounds how many elements a task stages. `shape` has the images, the lines, and the rows of a line."""
        (images, height, width), (row, line, image) = shape, self.layout
        steps = task_rows - 1
        # A step to the next line or image may skip cells. Tasks of whole lines or images start with no such step.
        new_lines = smaller(_boundaries(task_rows, width), images * height - 1)
        new_images = smaller(_boundaries(task_rows, height * width), images - 1)
        skipped = new_lines * larger(line - width * row, 0) + new_images * larger(image - height * line, 0)
        return (steps * row + skipped + self.row_cells) * self.size


def _boundaries(task_rows: int, period: int) -> int:
    """The most multiples of `period` that lie between two rows of one task."""
    is_ragged = smaller(task_rows % period, 1)
    return (task_rows - 1 + is_ragged * (period - 1)) // period
