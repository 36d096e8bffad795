"""Lowers a matrix product, whichever operator it stands for, and divides it into tasks."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core import Array, Datatype
from ..ops.weights import is_narrowed
from .memory import ALIGNMENT, aligned
from .native import lib
from .operations import Operation, Tensor
from .panels import Arrangement, Operands, choose_operands, pack_weights, panel_columns, scales_of
from .planner import Planner, divide_up, round_up
from .rescaling import FP32_MAX, rescaling

#: A task's rows of A are read once for each panel, so they should stay in the second-level cache.
_TASK_A_BYTES = 384 * 1024
_TASK_ROWS = 192
#: So should the part of a panel that passes over those rows.
_BLOCK_B_BYTES = 128 * 1024
#: Weights smaller than this are cheap to read again, so their tasks take few rows, which stay in the first level.
_SMALL_B_BYTES = 256 * 1024
_SMALL_A_BYTES = 16 * 1024

_TASKS_PER_THREAD = 4
#: Fewer multiplications than this are not worth handing to another thread.
_TASK_PRODUCTS = 64 * 1024


class Taps(NamedTuple):
    """`struct xc_taps`."""

    inputs: int = 1
    outputs: int = 1
    taps: int = 1
    origin: int = 0
    stride: int = 1
    dilation: int = 1

    @property
    def is_identity(self) -> bool:
        return (self.outputs, self.taps, self.origin) == (self.inputs, 1, 0) and 1 in (self.stride, self.outputs)


class BatchAxis(NamedTuple):
    """`struct xc_batch_axis`."""

    size: int
    a_stride: int
    y_stride: int
    bias_stride: int
    b_stride: int


class Lines(NamedTuple):
    """Where the rows of Y lie: the strides of `struct xc_result`, from element `offset` on."""

    line_rows: int
    row_stride: int
    image_lines: int = 1
    line_stride: int = 0
    image_stride: int = 0
    offset: int = 0


@dataclass
class Product:
    """`rows` by `columns` results for each index of the batch. The node has the bias, the bounds and Y."""

    node: Operation
    a: Tensor
    rows: int
    columns: int
    channels: int
    pixel_stride: int
    #: For static weights. Others are `[..., columns, depth]` if `b_transposed`, else `[..., depth, columns]`.
    arrange: Arrangement
    lines: Lines
    b_transposed: bool = False
    vertical: Taps = field(default_factory=Taps)
    horizontal: Taps = field(default_factory=Taps)
    #: From the innermost.
    batch: list[BatchAxis] = field(default_factory=list)

    @property
    def depth(self) -> int:
        return self.vertical.taps * self.horizontal.taps * self.channels

    @property
    def repeats(self) -> int:
        return math.prod(axis.size for axis in self.batch)


def lower_product(plan: Planner, product: Product) -> None:
    operands = choose_operands(plan.isa, product.a, product.node.inputs[1])
    words = operands.words_in(product.depth)
    a, b = _left(product), _right(plan, product, operands)
    width = b["panel_columns"]

    staged_stride = 0 if a["in_place"] else _staged_stride(words)
    task_rows, task_columns = _task_size(plan, product, words, width)
    if product.a.datatype is Datatype.qdint8:
        block_words = words // b["scale_blocks"]
    else:
        blocks = divide_up(4 * words * width, _BLOCK_B_BYTES) if task_rows > plan.isa.constant("tile_rows") else 1
        block_words = round_up(divide_up(words, max(blocks, 1)), ALIGNMENT // 4)

    panel_offset = aligned(task_rows * staged_stride) + ALIGNMENT
    sums_offset = panel_offset + (0 if b["is_packed"] else aligned(4 * words * width))
    sums_bytes = aligned(4 * task_rows * width)
    plan.call(
        "matmul",
        "xc_matmul",
        label=f"matmul_{operands.name}",
        tasks=product.repeats * divide_up(product.rows, task_rows) * divide_up(product.columns, task_columns),
        scratch=sums_offset + 2 * sums_bytes,
        operands=operands.code,
        rows=product.rows,
        columns=product.columns,
        depth=product.depth,
        words=words,
        a=a,
        b=b,
        y=_result(plan, product),
        batch=product.batch,
        task_rows=task_rows,
        task_columns=task_columns,
        block_words=block_words,
        staged_stride=staged_stride,
        panel_offset=panel_offset,
        sums_offset=sums_offset,
        reals_offset=sums_offset + sums_bytes,
    )
    *factors, addend = product.node.inputs
    (y,) = product.node.outputs
    if (
        "addend" in product.node.params
        and addend.shape == y.shape
        and addend not in (*factors, product.a)
        and product.node.op != "deconvolution_2d"
    ):
        plan.allow_in_place(y, addend)


def _staged_stride(words: int) -> int:
    """Long rows start on a cache line, and an odd number of lines apart, so that they fall in different sets."""
    size = 4 * words
    return round_up(size, 16) if size <= ALIGNMENT else (divide_up(size, ALIGNMENT) | 1) * ALIGNMENT


def _task_size(plan: Planner, product: Product, words: int, width: int) -> tuple[int, int]:
    """The rows and columns of a task."""
    tile_rows, row_bytes = plan.isa.constant("tile_rows"), 4 * max(words, 1)
    is_small = product.node.inputs[1].is_static and row_bytes * product.columns <= _SMALL_B_BYTES
    most_rows = min(max((_SMALL_A_BYTES if is_small else _TASK_A_BYTES) // row_bytes, 4 * tile_rows), _TASK_ROWS)
    row_tasks, column_tasks = divide_up(product.rows, most_rows), 1
    panels = divide_up(product.columns, width)

    if plan.threads > 1:
        worthwhile = product.repeats * product.rows * product.columns * words // _TASK_PRODUCTS
        wanted = divide_up(min(plan.threads * _TASKS_PER_THREAD, max(worthwhile, 1)), product.repeats)
        if product.columns > product.rows:  # Each thread reads only its share of the larger operand.
            column_tasks = min(divide_up(wanted, row_tasks), panels)
        row_tasks = max(row_tasks, divide_up(wanted, column_tasks))
    task_rows = min(round_up(divide_up(product.rows, row_tasks), tile_rows), product.rows)
    return task_rows, divide_up(panels, column_tasks) * width


def _left(product: Product) -> dict[str, Any]:
    a = product.a
    is_pointwise = product.vertical.is_identity and product.horizontal.is_identity
    fields = {
        "data": a,
        "size": a.size,
        "vertical": product.vertical,
        "horizontal": product.horizontal,
        "channels": product.channels,
        "pixel_stride": product.pixel_stride,
        "in_place": is_pointwise and a.itemsize == 4,
    }
    if a.datatype is not Datatype.qdint8:
        return fields | {"format": a.format}
    quantization = {"quantization": a.row_quantization, "quantization_span": a.size // a.rows}
    return fields | quantization | {"format": {"datatype": lib.XC_QINT8}}


def _right(plan: Planner, product: Product, operands: Operands) -> dict[str, Any]:
    node, b = product.node, product.node.inputs[1]
    width = panel_columns(plan.isa, product.columns)
    fields: dict[str, Any] = {"is_packed": b.is_static, "panel_columns": width}
    if b.is_static:
        narrowed = node.outputs[0].datatype if is_narrowed(node, b) else None
        panels, sums = plan.pack(pack_weights, b, product.arrange, operands, width, narrowed)
        fields |= {"data": panels, "panel_bytes": panels[0, 0].nbytes, "sums": sums}
    else:
        fields |= {"data": b, "format": b.format, "is_transposed": product.b_transposed}
    if operands.is_quantized:
        matrices = math.prod(axis.size for axis in product.batch if axis.b_stride)
        scales = _output_scales(plan, product, matrices)
        fields |= {"scales": scales, "scale_blocks": scales.shape[1]}
    return fields


def _output_scales(plan: Planner, product: Product, matrices: int) -> Array:
    a, b, y = product.a, product.node.inputs[1], product.node.outputs[0]
    if a.datatype is Datatype.qdint8:
        return plan.pack(scales_of, b, matrices, product.columns)
    assert a.scale and y.scale
    ratios = scales_of(b, matrices, product.columns).astype(np.float64) * (a.scale / y.scale)
    return np.minimum(ratios, FP32_MAX).astype(np.float32)


def _result(plan: Planner, product: Product) -> dict[str, Any]:
    node, y = product.node, product.node.outputs[0]
    fields: dict[str, Any] = product.lines._asdict()
    start = fields.pop("offset") * y.itemsize
    fields |= {"data": y.at(start), "format": y.format, "gelu": "gelu" in node.params}
    fields |= _bounds(node)
    extras = list(node.inputs[2:])
    if "addend" in node.params:
        addend = extras.pop()
        is_row = addend.shape != y.shape
        fields |= {"addend": addend.at(0 if is_row else start), "addend_is_row": is_row}
    for bias in extras:
        if is_narrowed(node, bias):
            fields |= {"bias": plan.pack(_narrow, bias, y.datatype), "bias_format": y.format}
        else:
            fields |= {
                "bias": bias,
                "bias_format": bias.format if bias.datatype.is_float else {"datatype": lib.XC_INT32},
            }
    return fields


def _bounds(node: Operation) -> dict[str, Any]:
    return {name: bound for name, bound in rescaling(node).items() if name.endswith(("low", "high"))}


def _narrow(bias: Tensor, datatype: Datatype) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(bias.data).astype(datatype.storage)
