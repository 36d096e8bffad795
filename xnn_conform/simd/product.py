"""Lowers a matrix product, whichever operator it stands for, and divides it into tasks."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core import Array, Datatype
from ..core.sizes import if_less, larger, smaller
from ..ops.weights import is_narrowed
from .cells import Cells, Layout, Taps
from .memory import ALIGNMENT, aligned
from .native import lib
from .operations import Operation, Tensor
from .panels import (
    Arrangement,
    Folding,
    Operands,
    choose_folding,
    choose_operands,
    offsets_of,
    pack_block_scales,
    pack_weights,
    panel_columns,
    scales_of,
)
from .planner import Planner, divide_up, round_up
from .rescaling import FP32_MAX, rescaling

#: A task's rows of A are read once for each panel, so they should stay in the second-level cache.
_TASK_A_BYTES = 384 * 1024
_TASK_ROWS = 512
#: So should the part of a panel that passes over those rows.
_BLOCK_B_BYTES = 256 * 1024

_TASKS_PER_THREAD = 4
#: Fewer multiplications than this are not worth handing to another thread.
_TASK_PRODUCTS = 64 * 1024
#: Reading B takes as long as multiplying it by this many rows.
_READING_ROWS = 3

#: Rows that share pixels are tiled line by line, which for shorter lines wastes more than copying windows does.
_SHORTEST_LINE = 12
#: From this many rows on, widening nibbles or crumbs once for a task costs less than doing it in each tile.
_WIDENING_ROWS = 32
#: The sums of a single row with a matrix that is not packed stay in the first-level cache.
_PLAIN_ROW_COLUMNS = 2048
_BOUNDS = frozenset({"low", "high", "int_low", "int_high"})


class BatchAxis(NamedTuple):
    """`struct xc_batch_axis`."""

    size: int
    a_stride: int
    y_stride: int
    bias_stride: int
    b_stride: int


@dataclass
class Product:
    """For each index of the batch, `columns` results for each window of A. The node has B, the bias and Y."""

    node: Operation
    a: Tensor
    images: int
    vertical: Taps
    horizontal: Taps
    channels: int
    pixel_stride: int
    columns: int
    #: For static weights. Others are `[..., columns, depth]` if `columns_first`, else `[..., depth, columns]`.
    arrange: Arrangement
    y_layout: Layout
    #: From the innermost.
    batch: list[BatchAxis]
    y_offset: int = 0
    columns_first: bool = False
    #: Whether this is the only product that writes Y.
    is_whole: bool = True

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.images, self.vertical.outputs, self.horizontal.outputs

    @property
    def rows(self) -> int:
        return self.images * self.vertical.outputs * self.horizontal.outputs

    @property
    def depth(self) -> int:
        return self.vertical.taps * self.horizontal.taps * self.channels

    @property
    def repeats(self) -> int:
        return math.prod([axis.size for axis in self.batch])


def lower_product(plan: Planner, product: Product) -> None:
    _MatmulCall(plan, product).add()
    *factors, addend = product.node.inputs
    (y,) = product.node.outputs
    if "addend" in product.node.params and addend.shape == y.shape and addend not in factors and product.is_whole:
        plan.allow_in_place(y, addend)


class _MatmulCall:
    """Works out one `struct xc_matmul`."""

    def __init__(self, plan: Planner, product: Product) -> None:
        self.plan, self.product, self.node = plan, product, product.node
        self.a, self.b, self.y = product.a, product.node.inputs[1], product.node.outputs[0]
        self.is_dynamic = self.a.datatype is Datatype.qdint8
        segment_depth = product.horizontal.taps * product.channels
        folding = choose_folding(plan.isa, self.a, self.b, product.rows, segment_depth, product.columns)
        self.folding = folding or Folding(
            choose_operands(plan.isa, self.a, self.b, product.rows, product.depth, product.columns)
        )
        self.operands, self.fold = self.folding
        self.operand_bytes = 4 // self.operands.per_word
        self.is_blockwise = self.is_dynamic and self.b.datatype is Datatype.qbint4
        self.full_width = plan.isa.constant("tile_vectors") * plan.isa.lanes
        self.width = self.full_width if self.is_blockwise else panel_columns(plan.isa, product.columns)
        self.tile_rows = plan.isa.constant("tile_rows")
        self.segments = product.vertical.taps
        self.segment_words = self.folding.words_in(segment_depth)
        self.words = self.segments * self.segment_words
        self.row_columns = self.single_row_columns()

    def add(self) -> None:
        product = self.product
        cells, in_place, task_rows, task_columns = self.choose_cells()
        b = self.right(task_rows)
        staged = 0 if in_place else cells.task_elements(product.shape, task_rows) * self.operand_bytes
        panel_offset = aligned(staged) + ALIGNMENT
        packs = b["packing"] != lib.XC_PACKED and not self.row_columns
        partials_offset = panel_offset + (aligned(4 * self.words * self.width) if packs else 0)
        row_sums_offset = partials_offset + 4 * (self.row_columns or task_rows * self.width)
        row_tasks, column_tasks = divide_up(product.rows, task_rows), divide_up(product.columns, task_columns)
        self.plan.call(
            "matmul",
            "xc_matmul",
            label=f"matmul_{self.operands.name}",
            tasks=product.repeats * row_tasks * column_tasks,
            scratch=row_sums_offset + (4 * task_rows if b.get("zero_point") or "offsets" in b else 0),
            operands=self.operands.code,
            rows=product.rows,
            columns=product.columns,
            depth=product.depth,
            **self.lines(cells),
            segments=self.segments,
            segment_words=self.segment_words,
            vertical=product.vertical,
            width=product.horizontal.outputs,
            a=self.left(cells, in_place),
            b=b,
            y=self.result(),
            batch=product.batch,
            task_rows=task_rows,
            task_columns=task_columns,
            row_tasks=row_tasks,
            column_tasks=column_tasks,
            block_words=self.b.block_size // 4 if self.is_blockwise else self.block_words(task_rows),
            row_columns=self.row_columns,
            panel_offset=panel_offset,
            partials_offset=partials_offset,
            row_sums_offset=row_sums_offset,
        )

    def single_row_columns(self) -> int:
        """How many columns go at once if the product suits the kernels for a single row, else 0."""
        if self.product.rows != 1 or self.segments != 1 or self.operands is Operands.words:
            return 0
        if not self.b.is_static:
            return _PLAIN_ROW_COLUMNS if self.b.datatype.is_float or self.operands.is_quantized else 0
        has_kernel = self.operands is not Operands.pairs and self.width == self.full_width
        return self.plan.isa.constant("row_columns") if has_kernel else 0

    def choose_cells(self) -> tuple[Cells, bool, int, int]:
        """Gives the cells that take the least copying, whether that is none, and the rows and columns of a task."""
        product = self.product
        axes = vertical, horizontal = product.vertical, product.horizontal
        if product.depth and (horizontal.taps == 1 or horizontal.dilation == 1):
            has_runs = horizontal.taps == 1 or product.channels == product.pixel_stride
            in_place = self.a.itemsize == 4 and has_runs and vertical.is_unpadded and horizontal.is_unpadded
            pixels = Cells.pixels(*axes, product.pixel_stride if in_place else product.channels, in_place=in_place)
            is_even = pixels.layout.is_even(*product.shape[1:])
            if is_even or horizontal.outputs >= _SHORTEST_LINE:
                row_elements = smaller(product.channels * vertical.stride * horizontal.stride, product.depth)
                rows, columns = self.task_size(row_elements, 1 if is_even else horizontal.outputs)
                if in_place or pixels.task_elements(product.shape, rows) < rows * product.depth:
                    return pixels, in_place, rows, columns
        return Cells.windows(*axes, product.channels), False, *self.task_size(product.depth, 1)

    def task_size(self, row_elements: int, line_rows: int) -> tuple[int, int]:
        """The rows and columns of a task, if each further row takes this many elements of A."""
        product, threads = self.product, self.plan.threads
        most_rows = smaller(_TASK_A_BYTES // larger(row_elements * self.operand_bytes, 1), _TASK_ROWS)
        row_tasks, column_tasks = divide_up(product.rows, larger(most_rows, 8 * self.tile_rows)), 1
        width = self.plan.isa.constant("row_columns") if self.row_columns else self.width
        panels = divide_up(product.columns, width)
        if threads > 1:
            products = product.repeats * larger(product.rows, _READING_ROWS) * product.columns * self.words
            worthwhile = smaller(products // _TASK_PRODUCTS, threads * _TASKS_PER_THREAD)
            # Each thread gets as many tasks, if there are enough.
            tasks = if_less(worthwhile, threads, larger(worthwhile, 1), worthwhile // threads * threads)
            wanted = divide_up(tasks, product.repeats)
            # Each thread reads only its share of the larger operand.
            column_tasks = if_less(product.rows, product.columns, smaller(divide_up(wanted, row_tasks), panels), 1)
            row_tasks = larger(row_tasks, divide_up(wanted, column_tasks))
        rows = divide_up(product.rows, row_tasks)
        unit = if_less(rows, line_rows, self.tile_rows, larger(line_rows, self.tile_rows))
        return smaller(round_up(rows, unit), product.rows), divide_up(panels, column_tasks) * width

    def block_words(self, task_rows: int) -> int:
        """Chooses how many words go at once: all, unless several tiles would each read a panel too big to cache."""
        if self.fold > 1:  # Its lanes are added up at the end of a block.
            return self.words
        blocks = if_less(self.tile_rows, task_rows, divide_up(4 * self.words * self.width, _BLOCK_B_BYTES), 1)
        segment_blocks = larger(divide_up(blocks, max(self.segments, 1)), 1)
        return if_less(1, blocks, round_up(divide_up(self.segment_words, segment_blocks), ALIGNMENT // 4), self.words)

    def lines(self, cells: Cells) -> dict[str, int]:
        """Cuts the rows into lines, as long as they can be, since tiles do not cross them."""
        images, height, width = self.product.shape
        if not (cells.layout.is_even(height, width) and self.product.y_layout.is_even(height, width)):
            return {"line_rows": width, "image_lines": height}
        is_per_image = self.is_dynamic and height * width > 1
        return {"line_rows": height * width * (1 if is_per_image else images), "image_lines": 1}

    def left(self, cells: Cells, in_place: bool) -> dict[str, Any]:
        a = self.a
        fields = {
            "data": a,
            "size": a.size,
            "vertical": cells.vertical,
            "horizontal": cells.horizontal,
            "channels": self.product.channels,
            "pixel_stride": self.product.pixel_stride,
            "in_place": in_place,
            "cell_bytes": cells.size * self.operand_bytes,
            "layout": cells.layout,
            "row_cells": cells.row_cells,
            "segment_stride": cells.segment_stride * self.operand_bytes,
        }
        if not self.is_dynamic:
            return fields | {"format": a.format}
        return fields | {
            "format": {"datatype": lib.XC_QINT8},
            "quantization": a.row_quantization,
            "quantization_span": a.size // a.rows,
            "quantization_stride": int(self.product.rows == self.product.images),
        }

    def right(self, task_rows: int) -> dict[str, Any]:
        b, operands = self.b, self.operands
        fields: dict[str, Any] = {"panel_columns": self.width, "fold": self.fold, "zero_point": operands.zero_point(b)}
        if b.is_static:
            narrowed = self.y.datatype if is_narrowed(self.node, b) else None
            panels, sums = self.plan.pack(
                pack_weights, self.plan.isa, b, self.product.arrange, self.folding, self.width, narrowed
            )
            packing = lib.XC_TO_WIDEN if operands.bits < 8 and task_rows >= _WIDENING_ROWS else lib.XC_PACKED
            fields |= {"data": panels, "packing": packing, "panel_bytes": panels.shape[2]}
            fields["real_sums" if self.is_blockwise else "sums"] = sums
        else:
            packing = lib.XC_COLUMNS_FIRST if self.product.columns_first else lib.XC_DEPTH_FIRST
            fields |= {"data": b, "packing": packing, "format": b.format, "size": b.size}
        if self.is_blockwise:
            fields["block_scales"] = self.plan.pack(pack_block_scales, b, self.width, b.scale_datatype)
            fields["block_scale_type"] = lib.XC_BF16 if b.scale_datatype is Datatype.bf16 else lib.XC_FP16
        elif operands.is_quantized or operands is Operands.scaled_bytes:
            fields["scales"] = self.scales()
            if b.zero_points is not None:
                fields["offsets"] = self.plan.pack(offsets_of, b)
        return fields

    def scales(self) -> Array:
        matrices = math.prod(axis.size for axis in self.product.batch if axis.b_stride)
        if self.y.datatype.is_float:
            return self.plan.pack(scales_of, self.b, matrices, self.product.columns)
        assert self.a.scale and self.y.scale
        ratios = scales_of(self.b, matrices, self.product.columns).astype(np.float64) * (self.a.scale / self.y.scale)
        return np.minimum(ratios, FP32_MAX).astype(np.float32)

    def result(self) -> dict[str, Any]:
        node, y = self.node, self.y
        start = self.product.y_offset * y.itemsize
        fields = {
            "data": y.at(start),
            "format": y.format,
            "layout": self.product.y_layout,
            "bounds": {name: bound for name, bound in rescaling(node).items() if name in _BOUNDS},
            "gelu": "gelu" in node.params,
        }
        extras = list(node.inputs[2:])
        if "addend" in node.params:
            addend = extras.pop()
            is_row = addend.shape != y.shape
            fields |= {"addend": addend.at(0 if is_row else start), "addend_is_row": is_row}
        return fields | self.bias(*extras) if extras else fields

    def bias(self, bias: Tensor) -> dict[str, Any]:
        if is_narrowed(self.node, bias):
            return {"bias": self.plan.pack(_narrow, bias, self.y.datatype), "bias_format": self.y.format}
        return {"bias": bias, "bias_format": bias.format if bias.datatype.is_float else {"datatype": lib.XC_INT32}}


def _narrow(bias: Tensor, datatype: Datatype) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(bias.data).astype(datatype.storage)
