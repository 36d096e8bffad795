"""Elementwise nodes, reductions and matrix products on tensors in whichever order they are stored."""

from collections.abc import Sequence
from typing import Any

from .builder import Builder, stored_as
from .movement import order_of, squeeze, swap_axes, with_rank
from .tensors import Encoding, Tensor, constant


def unary(b: Builder, op: str, x: Tensor, **settings: Any) -> Tensor:
    return b.node(op, x, order=order_of(x), **settings)


def convert(b: Builder, x: Tensor, encoding: Encoding) -> Tensor:
    return x if x.encoding == encoding else unary(b, "convert", x, encoding=encoding)


def binary(b: Builder, op: str, first: Tensor | float, second: Tensor | float, **settings: Any) -> Tensor:
    """A number takes the other operand's type."""
    dtype = next(operand.dtype for operand in (first, second) if isinstance(operand, Tensor))
    operands = [operand if isinstance(operand, Tensor) else constant(operand, dtype) for operand in (first, second)]
    order = order_of(*operands)
    if order != tuple(sorted(order)):
        operands = [with_rank(b, operand, len(order)) if operand.rank else operand for operand in operands]
    return b.node(op, *operands, order=order, **settings)


def one_for_zero(b: Builder, x: Tensor) -> Tensor:
    """Makes a divisor of a tensor that is never negative."""
    return binary(b, "add", x, binary(b, "subtract", 1, unary(b, "sign", x)))


def reduce(
    b: Builder, op: str, x: Tensor, axes: Sequence[int], *, keep: bool = True, encoding: Encoding | None = None
) -> Tensor:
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


def softmax(b: Builder, x: Tensor, axis: int, encoding: Encoding | None = None) -> Tensor:
    axis = x.axis(axis)
    order = (*(other for other in order_of(x) if other != axis), axis)
    return b.node("softmax", x, order=order, encoding=encoding)


def matmul(b: Builder, left: Tensor, right: Tensor, encoding: Encoding | None = None) -> Tensor:
    """NumPy's `matmul`."""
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
