"""Persistent values, read before and after they are written."""

from ..builder import Builder, Tensor, need
from ..data import Domain
from .table import choose_op, either_way, motif


@motif(3)
def carried_state(b: Builder, x: Tensor) -> Tensor:
    """Reads and writes in any order, so that moving or removing a copy changes which write a read sees."""
    dice = b.dice
    need(dice.allows("persistent"))
    if len(set(x.shapes)) > 1:
        x = b.input(x.datatype, b.timeline.constant(x.shapes[b.timeline.filled[0]]), Domain(-2, 2))
    state, at_hand = b.persistent(x.encoding, x.shapes[0]), [x]

    def read() -> None:
        at_hand.append(b.move(choose_op(b, ("copy", "copy", "copy", "negate", "clamp"), x.datatype), state))

    def write() -> None:
        nonlocal state
        op = choose_op(b, ("copy", "copy", "abs", "negate", "add", "maximum"), x.datatype)
        others = [state] if op in ("add", "maximum") else []
        state = b.add(op, dice.choice(at_hand), *others, to=state.value)

    actions = [read, write, *(dice.pick(read, write, write) for _ in range(dice.between(0, 2)))]
    for action in dice.sample(actions, len(actions)):
        action()
    return b.add(choose_op(b, ("add", "subtract"), x.datatype), *either_way(b, at_hand[-1], dice.pick(state, x)))
