"""Sums over the last axis as part of an elementwise program, and the layer normalization made of them."""

from ..core import Datatype, Role, Shape
from ..ops import bounds_of
from .elementwise import UNBOUNDED, StepProgram, emitter, lower_program
from .operations import Dataflow, Operation, Tensor
from .planner import Planner, lowering

_SUMS = ("static_sum", "static_mean", "static_sum_squared", "static_mean_squared")
_OWN_OPS = ("row_variance", "normalize", "normalize_affine")

#: The operations that need a tile to hold whole rows. They range over the shape of their first input.
ROW_OPS = _SUMS + _OWN_OPS

#: Shorter rows do not fill a vector, and longer ones do not stay in cache.
_SHORTEST_ROW, _LONGEST_ROW = 8, 16384


def column_of(shape: Shape) -> Shape:
    return (*shape[:-1], 1)


def fits_program(node: Operation) -> bool:
    """Whether one of `ROW_OPS` can be a step."""
    if node.op in _OWN_OPS:
        return True
    (x,), (y,) = node.inputs, node.outputs
    sums_last_axis = "keep_dims" in node.flags and y.shape == column_of(x.shape)
    return sums_last_axis and x.datatype.is_float and _SHORTEST_ROW <= x.shape[-1] <= _LONGEST_ROW


def fuse_layer_normalization(node: Operation, flow: Dataflow) -> None:
    """Absorbs an fp32 `x - centre` into its readers, if they only sum it in squares and scale it, row by row."""
    if not _centres_rows(node) or len(readers := flow.consumers[node.outputs[0]]) != 2:
        return
    total, scaling = readers
    factor = _row_factor(scaling, node.outputs[0])
    if factor and total.op in ("static_sum_squared", "static_mean_squared") and fits_program(total):
        total.op, total.inputs, total.params = "row_variance", node.inputs, {"divisor": _divisor(total)}
        scaling.op, scaling.inputs = "normalize", (*node.inputs, factor)
        flow.absorbed.add(node)
        _merge_into_affine(scaling, flow)


def _centres_rows(node: Operation) -> bool:
    y = node.outputs[0]
    if node.op != "subtract" or y.datatype is not Datatype.fp32 or y.role is not Role.internal:
        return False
    return bounds_of(node) == UNBOUNDED and [x.shape for x in node.inputs] == [y.shape, column_of(y.shape)]


def _row_factor(node: Operation, x: Tensor) -> Tensor | None:
    """The other operand, if the node multiplies `x` by one number for each row."""
    if node.op != "multiply":
        return None
    factor = node.inputs[1] if node.inputs[0] is x else node.inputs[0]
    return factor if factor.shape == column_of(x.shape) else None


def _merge_into_affine(normalize: Operation, flow: Dataflow) -> None:
    """Hands its work to the multiply-add that alone reads it, if that has a gain and an offset for each column."""
    (y,) = normalize.outputs
    if not flow.private_producer(y) or bounds_of(normalize) != UNBOUNDED:
        return
    (affine,) = flow.consumers[y]
    if affine.op != "multiply_add" or y is affine.inputs[2] or affine.outputs[0].shape != y.shape:
        return
    coefficients = [x for x in affine.inputs if x is not y]
    if all(x.shape[-1:] == y.shape[-1:] for x in coefficients):
        affine.op, affine.inputs = "normalize_affine", (*normalize.inputs, *coefficients)
        flow.absorbed.add(normalize)


def _divisor(node: Operation) -> int:
    return node.inputs[0].shape[-1] if node.op.startswith("static_mean") else 1


@lowering(*_OWN_OPS)
def _lower(plan: Planner, node: Operation) -> None:
    lower_program(plan, [node], node.inputs[0].shape, whole_rows=True)


@emitter(*_SUMS)
def _emit_sum(program: StepProgram, node: Operation) -> None:
    name = "row_sum_squared" if node.op.endswith("squared") else "row_sum"
    program.compute(name, node, reduces=True, parameter=_divisor(node))


@emitter("row_variance")
def _emit_variance(program: StepProgram, node: Operation) -> None:
    program.compute(node.op, node, reduces=True, parameter=node.params["divisor"])
