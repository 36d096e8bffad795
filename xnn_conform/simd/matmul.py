"""Fully connected layers and batched matrix products."""

import math

from ..core import Array, Datatype, Shape
from .cells import Layout, Taps
from .operations import Operation, Tensor
from .planner import Planner, lowering
from .product import BatchAxis, Product, lower_product


def _columns_first(weights: Array) -> Array:
    return weights.reshape(-1, weights.shape[-2], 1, weights.shape[-1])


def _depth_first(weights: Array) -> Array:
    return _columns_first(weights).swapaxes(1, 3)


@lowering("fully_connected", "fully_connected_sparse")
def _lower_fully_connected(plan: Planner, node: Operation) -> None:
    a, (y,) = node.inputs[0], node.outputs
    rows = y.size // y.shape[-1]
    columns_first = "transpose_weights" not in node.flags
    if a.datatype is Datatype.qdint8 and a.rows != rows:
        a = _dequantized(plan, a)
    _lower(plan, node, a, rows, node.inputs[1].shape[-1 if columns_first else -2], columns_first, [])


@lowering("batch_matrix_multiply")
def _lower_batch_multiply(plan: Planner, node: Operation) -> None:
    (a, b), (y,) = node.inputs[:2], node.outputs
    if "transpose_a" in node.flags:
        a = _transposed(plan, _dequantized(plan, a) if a.datatype is Datatype.qdint8 else a)
    (rows, depth), rank = a.shape[-2:], len(y.shape)
    axes = zip(y.shape[:-2], _strides(a.shape, rank), _strides(y.shape, rank), _strides(b.shape, rank), strict=True)
    batch = [
        BatchAxis(size, a_stride, y_stride, 0, b_stride // math.prod(b.shape[-2:]))
        for size, a_stride, y_stride, b_stride in axes
        if size > 1
    ]
    while batch and not batch[-1].b_stride:  # Matrices of A that share their B are one tall matrix.
        rows *= batch.pop().size
    _lower(plan, node, a, rows, depth, "transpose_b" in node.flags, batch[::-1])


def _lower(
    plan: Planner, node: Operation, a: Tensor, rows: int, depth: int, columns_first: bool, batch: list[BatchAxis]
) -> None:
    columns = node.outputs[0].shape[-1]
    images = rows if a.datatype is Datatype.qdint8 else 1  # Only an image can have a quantization of its own.
    product = Product(
        node,
        a,
        images,
        vertical=Taps(),
        horizontal=Taps(rows // images, rows // images),
        channels=depth,
        pixel_stride=depth,
        columns=columns,
        arrange=_columns_first if columns_first else _depth_first,
        y_layout=Layout.dense(1, rows // images, columns),
        batch=batch,
        columns_first=columns_first,
    )
    lower_product(plan, product)


def _strides(shape: Shape, rank: int) -> list[int]:
    """The stride of each batch dimension of a result of this rank: 0 where the shape is broadcast."""
    shape = (1,) * (rank - len(shape)) + shape
    return [math.prod(shape[axis + 1 :]) if shape[axis] > 1 else 0 for axis in range(rank - 2)]


def _dequantized(plan: Planner, a: Tensor) -> Tensor:
    """Converts a qdint8 tensor to fp32, for a product within whose sums its scale would change."""
    reals = plan.temporary(a.shape)
    plan.lower(Operation("convert", (a,), (reals,)))
    return reals


def _transposed(plan: Planner, a: Tensor) -> Tensor:
    *batch, depth, rows = range(len(a.shape))
    result = a.sibling(shape=(*a.shape[:-2], a.shape[rows], a.shape[depth]))
    plan.lower(Operation("static_transpose", (a,), (result,), {"perm": (*batch, rows, depth)}))
    return result
