"""Copies of a pattern that differ from it in one thing, and stand beside it in one graph.

A copy is a near miss for a rewrite that takes the pattern, whatever that rewrite's conditions are. It is also a trap
for a backend that does its work once for layers that repeat, and takes the copy for a repetition.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Datatype, Node, Role, Shape, Value
from ..ops import OPS
from .builder import CaseBuilder, Operand, need
from .choices import Choices
from .data import Domain
from .finishing import expose
from .motifs.table import choose_op, either_way, one_of
from .plans import Bounds
from .shapes import replaced

#: Those of a group take the same operands and parameters.
_EXCHANGEABLE = (
    ("add", "subtract", "multiply", "divide", "minimum", "maximum"),
    ("static_sum", "static_mean", "static_sum_squared", "static_mean_squared"),
    ("square", "abs", "negate", "gelu", "sigmoid", "tanh", "square_root", "reciprocal_square_root", "exp"),
)
#: For the shape of a result, the shapes that an operand may have. The last adds a dimension to the result.
_BROADCASTS: tuple[Callable[[Shape], Shape], ...] = (
    lambda shape: shape,
    lambda shape: (),
    lambda shape: shape[-1:],
    lambda shape: (*shape[:-1], 1),
    lambda shape: (*shape[:-2], 1, *shape[-1:]),
    lambda shape: (2, *(1 for _ in shape[1:]), *shape[-1:]),
)
_SWITCHES = ("keep_dims", "transpose_b", "transpose_weights")
_BOUNDS = ("output_min", "output_max")
#: Parameters with these words in their names must agree with the shape of a filter.
_TIED_TO_FILTER = ("channels", "groups", "kernel", "multiplier")


class _Draft(NamedTuple):
    """The copy of a node, before it is added."""

    op: str
    inputs: tuple[Operand, ...]
    targets: list[Any]
    flags: frozenset[str]
    params: dict[str, Any]

    def add(self, b: CaseBuilder) -> list[Operand]:
        return b.add_many(*self)


#: Adds a draft with one thing changed, and gives what stands for its results.
_Change = Callable[[CaseBuilder, _Draft], list[Operand]]


def add_variants(b: CaseBuilder, count: int) -> None:
    """Adds up to `count` copies of the graph so far, each with another change, while there is room.

    They read the same inputs. Most of their static values hold the same numbers in other places.
    """
    nodes = list(b.nodes)
    if any(x.value.is_state for x in b.operands):
        return
    options = [(node, change) for node in nodes for change in _changes(node)]
    for node, change in b.draw.sample(options, min(2 * count, len(options))):
        if count and b.room >= len(nodes) + 1 and b.attempt(partial(_add_copy, b, nodes, node, change)):
            count -= 1


def _add_copy(b: CaseBuilder, nodes: list[Node], changed: Node, change: _Change) -> bool:
    """Copies the nodes, as far as they still fit after the changed one."""
    operands = {x.value: x for x in b.operands}
    for value in dict.fromkeys(value for node in nodes for value in node.inputs):
        if value.is_static and b.draw.chance(0.8):
            operands[value] = _rearranged(b, value)
    is_changed = False
    for node in nodes:
        inputs, targets = tuple(operands[x] for x in node.inputs), [replace(y) for y in node.outputs]
        # The flag is a promise about shapes, which the change may break.
        draft = _Draft(node.op, inputs, targets, node.flags - {"no_broadcast"}, dict(node.params))
        if is_changed:
            results = b.attempt(partial(draft.add, b))
        else:
            results = change(b, draft) if node is changed else draft.add(b)
        if results is None:
            break
        is_changed |= node is changed
        operands.update(zip(node.outputs, results, strict=True))
    read = {value for node in b.nodes for value in node.inputs}
    b.operands = [x for x in b.operands if x.value in read or not x.value.is_static]
    # An unread result is to become an output, which these datatypes cannot be.
    need(all(x.value in read or x.datatype in CELL_DATATYPES for x in b.operands))
    return True


def _rearranged(b: CaseBuilder, value: Value) -> Operand:
    assert value.data is not None
    return b.constant(replace(value), np.roll(value.data, b.draw.between(1, 7)))


def _changes(node: Node) -> Iterator[_Change]:
    """Lists the changes that may suit a node. One that does not is a misfit when it is tried."""
    op = OPS[node.op]
    if any(value.is_static for value in node.inputs):
        yield lambda b, draft: draft.add(b)
    if node.outputs[0].datatype in CELL_DATATYPES:
        yield _followed
    if node.outputs[0].datatype in QUANTIZED:
        yield _requantized
    if "output_min" in node.params:
        yield _bounded
    if op.family == "binary":
        yield lambda b, draft: draft._replace(inputs=draft.inputs[::-1]).add(b)
        yield from (partial(_with_operand, shape_for) for shape_for in _BROADCASTS)
    yield from (partial(_with_operator, group) for group in _EXCHANGEABLE if node.op in group)
    yield from (partial(_with_flag, flag) for flag in _SWITCHES if flag in op.flags)
    names = [name for name, given in node.params.items() if given not in (None, ()) and name not in _BOUNDS]
    names = [name for name in names if not any(word in name for word in _TIED_TO_FILTER)]
    yield from [partial(_with_parameter, names)] * min(len(names), 4)


def _followed(b: CaseBuilder, draft: _Draft) -> list[Operand]:
    """Makes the node's result an output, or puts another node between it and its readers."""
    y, *others = draft.add(b)
    kind = b.draw.pick("output", "clamp", "residual", "residual")
    if kind == "output":
        expose(y)
    elif kind == "clamp":
        y = one_of(b, ["clamp"], y)
    else:
        addend = b.operand(y.datatype, y.shapes, Domain(0.5, 2))
        y = b.add(choose_op(b, ["add"], y.datatype), *either_way(b, y, addend))
    return [y, *others]


def _requantized(b: CaseBuilder, draft: _Draft) -> list[Operand]:
    result = draft.targets[0]
    if b.draw.chance(0.5):
        result.scale *= 2
    else:
        result.zero_point += -3 if result.zero_point > 100 else 3
    return draft.add(b)


def _bounded(b: CaseBuilder, draft: _Draft) -> list[Operand]:
    plan, plain = b.plan, b.plain
    b.plan, b.plain = plan._replace(bounds=Bounds.both), False
    try:
        return draft._replace(params={name: x for name, x in draft.params.items() if name not in _BOUNDS}).add(b)
    finally:
        b.plan, b.plain = plan, plain


def _with_operand(shape_for: Callable[[Shape], Shape], b: CaseBuilder, draft: _Draft) -> list[Operand]:
    """Replaces an operand of a binary node by a new one. It keeps one that the pattern computes, if there is any."""
    first, second = draft.inputs
    slot = int(first.value.role is Role.internal or second.value.role is not Role.internal)
    kept = draft.inputs[1 - slot]
    domain = Domain(1, 3, whole=True) if b.exact or kept.datatype is Datatype.int32 else Domain(0.5, 2)
    other = b.operand(draft.inputs[slot].datatype, [shape_for(shape) for shape in kept.shapes], domain, static=0.7)
    return draft._replace(inputs=(kept, other) if slot else (other, kept)).add(b)


def _with_operator(group: tuple[str, ...], b: CaseBuilder, draft: _Draft) -> list[Operand]:
    op = choose_op(b, (op for op in group if op != draft.op), draft.inputs[0].datatype)
    return draft._replace(op=op).add(b)


def _with_flag(flag: str, b: CaseBuilder, draft: _Draft) -> list[Operand]:
    return draft._replace(flags=draft.flags ^ {flag}).add(b)


def _with_parameter(names: list[str], b: CaseBuilder, draft: _Draft) -> list[Operand]:
    name = b.draw.choice(names)
    return draft._replace(params=draft.params | {name: _nudged(b.draw, draft.params[name])}).add(b)


def _nudged(draw: Choices, given: Any) -> Any:
    """Gives a parameter that is near this one: a number moves a little, or two in a list change places."""
    if isinstance(given, float):
        return given + 0.25
    if isinstance(given, int):
        return given + (1 if given <= 1 else draw.pick(-1, 1))
    first, second = (draw.between(0, len(given) - 1) for _ in range(2))
    if given[first] != given[second]:
        return replaced(replaced(given, first, given[second]), second, given[first])
    return replaced(given, first, given[first] + (-1 if given[first] < 0 else 1))
