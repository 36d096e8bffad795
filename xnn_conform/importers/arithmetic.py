"""Elementwise nodes, reductions and matrix products on tensors in whichever order they are stored."""

from collections.abc import Sequence
from typing import Any

from .builder import ModelBuilder, stored_as
from .movement import order_of, squeeze, swap_axes, with_rank
from .tensors import ModelTensor, ValueType, constant


def unary(b: ModelBuilder, op: str, x: ModelTensor, **settings: Any) -> ModelTensor:
    return b.node(op, x, order=order_of(x), **settings)


def convert(b: ModelBuilder, x: ModelTensor, encoding: ValueType) -> ModelTensor:
    return x if x.encoding == encoding else unary(b, "convert", x, encoding=encoding)


def binary(
    b: ModelBuilder, op: str, first: ModelTensor | float, second: ModelTensor | float, **settings: Any
) -> ModelTensor:
    """Adds a binary node. An operand that is a plain number gets the type of the other."""
    dtype = next(operand.dtype for operand in (first, second) if isinstance(operand, ModelTensor))
    operands = [
        operand if isinstance(operand, ModelTensor) else constant(operand, dtype) for operand in (first, second)
    ]
    order = order_of(*operands)
    if order != tuple(sorted(order)):
        operands = [with_rank(b, operand, len(order)) if operand.rank else operand for operand in operands]
    return b.node(op, *operands, order=order, **settings)


def one_for_zero(b: ModelBuilder, x: ModelTensor) -> ModelTensor:
    """Replaces each 0 by 1 in a tensor that is never negative, so that it can be a divisor."""
    return binary(b, "add", x, binary(b, "subtract", 1, unary(b, "sign", x)))


def reduce(
    b: ModelBuilder,
    op: str,
    x: ModelTensor,
    axes: Sequence[int],
    *,
    keep: bool = True,
    encoding: ValueType | None = None,
) -> ModelTensor:
    reduced = {x.axis(axis) for axis in axes}
    if not reduced:
        return convert(b, x, encoding or x.encoding)
    order = order_of(x)
    stored_axes = sorted(map(order.index, reduced))
    if keep:
        return b.node(op, x, order=order, encoding=encoding, reduction_axes=stored_axes, flags=["keep_dims"])
    result = b.node(op, stored_as(b.value(x, order), x.encoding), encoding=encoding, reduction_axes=stored_axes)
    kept = [axis for axis in order if axis not in reduced]
    return stored_as(b.value(result), result.encoding, tuple(map(sorted(kept).index, kept)))


def softmax(b: ModelBuilder, x: ModelTensor, axis: int, encoding: ValueType | None = None) -> ModelTensor:
    axis = x.axis(axis)
    order = (*(other for other in order_of(x) if other != axis), axis)
    return b.node("softmax", x, order=order, encoding=encoding)


def matmul(b: ModelBuilder, left: ModelTensor, right: ModelTensor, encoding: ValueType | None = None) -> ModelTensor:
    """Adds the nodes that compute NumPy's `matmul`."""
    if right.rank == 1:
        return squeeze(b, matmul(b, left, swap_axes(b, with_rank(b, right, 2), 0, 1), encoding), [-1])
    if right.rank == 2 and right.is_constant:
        return b.node("fully_connected", left, swap_axes(b, right, 0, 1), encoding=encoding)
    if left.rank == 1:
        return squeeze(b, matmul(b, with_rank(b, left, 2), right, encoding), [-2])
    if order_of(right)[-1] == right.rank - 2:
        columns = swap_axes(b, right, -1, -2)
        return b.node("batch_matrix_multiply", left, columns, encoding=encoding, flags=["transpose_b"])
    return b.node("batch_matrix_multiply", left, right, encoding=encoding)
