"""Persistent and input-output values, read before and after they are written."""

from ...ops import OPS
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..families.binary import BINARY, combine
from ..families.movement import domain_like
from ..families.unary import UNARY
from ..shapes import Dim, ShapeForm, replaced, steady_size
from .table import choose_op, either_way, motif, one_of

_OTHERS = ("softmax", "static_transpose", "fully_connected", "static_sum", "static_reshape", "rope")


@motif(3)
def carried_state(b: CaseBuilder, x: Operand) -> Operand:
    """Reads and writes a state in any order, so that moving or removing a copy changes which write a read sees."""
    draw, at_hand = b.draw, [x]
    if draw.allows("persistent") and not draw.feature("input_output", 0.5):
        if len(set(x.shapes)) > 1:
            x = b.input(x.datatype, b.timeline.constant(x.shapes[b.timeline.filled[0]]), Domain(-2, 2))
        state, at_hand = b.persistent(x.encoding, x.shapes[0]), [x]
    else:
        state = b.input_output(x.encoding, x.shapes, domain_like(b, x))

    def read() -> None:
        at_hand.append(b.move(choose_op(b, ("copy", "copy", "copy", "negate", "clamp"), x.datatype), state))

    def write() -> None:
        nonlocal state
        op = choose_op(b, ("copy", "copy", "abs", "negate", "add", "maximum"), x.datatype)
        others = [state] if op in ("add", "maximum") else []
        state = b.add(op, draw.choice(at_hand), *others, to=state.value)

    # A copy of the old contents that outlives every write must not become a view.
    old = b.move(choose_op(b, ["copy"], x.datatype), state) if draw.chance(0.35) else None
    actions = [read, write, *(draw.pick(read, write, write) for _ in range(draw.between(0, 2)))]
    for action in draw.sample(actions, len(actions)):
        action()
    return b.add(choose_op(b, ("add", "subtract"), x.datatype), *either_way(b, old or at_hand[-1], draw.pick(state, x)))


@motif(1)
def updated_buffer(b: CaseBuilder, x: Operand) -> Operand:
    """Any operator's result goes back into the buffer that it came from: in place, or through a copy."""
    if b.draw.scope.is_tflite:
        return _updated_variable(b, x)
    before = b.input_output(x.encoding, x.shapes, domain_like(b, x))
    if b.draw.chance(0.4):
        result = combine(b, choose_op(b, BINARY, x.datatype), *either_way(b, before, x))
    else:
        result = one_of(b, (*UNARY, *_OTHERS * 4), before)
    need(result.datatype is x.datatype)
    if not (OPS[b.nodes[-1].op].works_in_place and b.draw.chance(0.7)):
        return b.add("copy" if result.encoding == x.encoding else "convert", result, to=before.value)
    node = b.nodes[-1]
    need(node.outputs == (result.value,) and result.shapes == x.shapes)
    del b.nodes[-1], b.operands[-1]
    inputs = (next(y for y in reversed(b.operands) if y.value is value) for value in node.inputs)
    return b.add(node.op, *inputs, to=before.value, flags=node.flags, **node.params)


def _updated_variable(b: CaseBuilder, x: Operand) -> Operand:
    """The same with a variable, which starts as zeros and so is first added to."""
    if len(set(x.shapes)) > 1:
        x = b.input(x.datatype, b.timeline.constant(x.shapes[b.timeline.filled[0]]), Domain(-2, 2))
    state = b.persistent(x.encoding, x.shapes[0])
    if b.draw.chance(0.5):
        state = b.add("add", state, x, to=state.value)
    result = one_of(b, (*UNARY, *_OTHERS * 6), state)
    need(result.encoding == x.encoding)
    return b.add("add", b.add("copy", result, to=state.value), x)


@motif(1, ShapeForm((Dim(fixed=True),), fixed_rank=True))
def sliding_window(b: CaseBuilder, x: Operand) -> Operand:
    """A cache drops its oldest entries and takes in new ones, as a model that streams keeps its past."""
    draw, rank = b.draw, x.rank()
    axes = [axis for axis in range(rank) if steady_size(x.shapes, axis - rank)]
    need(axes)
    axis = draw.choice(axes)
    new, kept = x.size(axis), b.timeline.varying(lambda: draw.between(1, 5))
    shapes = [replaced(shape, axis, new + count) for shape, count in zip(x.shapes, kept, strict=True)]
    cache, zeros = b.input_output(x.encoding, shapes, domain_like(b, x)), (0,) * rank
    if draw.chance(0.5):
        parts = b.move("static_slice_v3", cache, begins=replaced(zeros, axis, new), ends=zeros), x
    else:
        parts = x, b.move("static_slice_v3", cache, begins=zeros, ends=replaced(zeros, axis, -new))
    return b.add("concatenate", *parts, to=cache.value, axis=axis)
