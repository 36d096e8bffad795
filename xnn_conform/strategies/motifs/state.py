"""Persistent values, read before and after they are written."""

from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from .table import choose_op, either_way, motif


@motif(3)
def carried_state(b: CaseBuilder, x: Operand) -> Operand:
    """Reads and writes in any order, so that moving or removing a copy changes which write a read sees."""
    draw = b.draw
    need(draw.allows("persistent"))
    if len(set(x.shapes)) > 1:
        x = b.input(x.datatype, b.timeline.constant(x.shapes[b.timeline.filled[0]]), Domain(-2, 2))
    state, at_hand = b.persistent(x.encoding, x.shapes[0]), [x]

    def read() -> None:
        at_hand.append(b.move(choose_op(b, ("copy", "copy", "copy", "negate", "clamp"), x.datatype), state))

    def write() -> None:
        nonlocal state
        op = choose_op(b, ("copy", "copy", "abs", "negate", "add", "maximum"), x.datatype)
        others = [state] if op in ("add", "maximum") else []
        state = b.add(op, draw.choice(at_hand), *others, to=state.value)

    actions = [read, write, *(draw.pick(read, write, write) for _ in range(draw.between(0, 2)))]
    for action in draw.sample(actions, len(actions)):
        action()
    return b.add(choose_op(b, ("add", "subtract"), x.datatype), *either_way(b, at_hand[-1], draw.pick(state, x)))
