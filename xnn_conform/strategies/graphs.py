"""Cases of whole graphs: motifs and single operators, grown onto one another."""

from functools import partial

from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, Datatype, Node, Role
from ..graph import Case
from ..ops import OPS
from .builder import Builder, Tensor, need
from .data import Domain
from .dice import Dice, Outline, outlines
from .families.binary import BINARY, combine
from .finishing import expose, finish, insert_refused_step, loose_ends
from .growers import GROWERS, grow, source_for
from .motifs import MOTIFS, Motif
from .motifs.identities import identity
from .motifs.table import ANY_DATATYPE, choose_op, either_way
from .scope import Scope

#: Half of the operators are elementwise, so choosing a family first gives the others their turn.
_FAMILIES = {
    family: [op.name for op in OPS.values() if op.family == family] for family in (op.family for op in OPS.values())
}
_FAMILY_WEIGHTS = {family: len(ops) ** 0.6 for family, ops in _FAMILIES.items()}
_MOTIF_WEIGHTS = {name: motif.weight for name, motif in MOTIFS.items()}

_LARGE_CHANCE, _LARGE_SIZE = 0.015, 40_000


def graph_cases(*, max_nodes: int = 16, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Valid graphs of up to `max_nodes` nodes. Their steps are valid too, but for one now and then."""
    if max_nodes < 1:
        raise ValueError(f"max_nodes must be at least 1, not {max_nodes}")
    scope.running_cells()
    return outlines(max_nodes).map(lambda outline: graph_case(outline, max_nodes, scope))


def graph_case(outline: Outline, max_nodes: int, scope: Scope) -> Case:
    dice = Dice(outline, scope)
    large = outline.size > 30 and dice.chance(_LARGE_CHANCE)
    if large:
        outline = Outline(outline.seed, min(outline.steps, 2), _LARGE_SIZE, min(outline.nodes, 6))
    elif outline.size > 500:
        outline = outline._replace(size=outline.size // 4)
    b = grown_graph(dice, outline, max_nodes)
    case = finish(b, threaded=0.8 if large else 0.15, half_precision=0.25)
    if outline.steps > 1 and dice.feature("refused_steps", 0.2):
        insert_refused_step(dice, case)
    return case


def grown_graph(dice: Dice, outline: Outline, max_nodes: int) -> Builder:
    # A fault in one motif shows most clearly, and is least often hidden by another, in a small graph.
    wanted = outline.nodes if dice.chance(0.45) else 1 + outline.nodes // 5
    while True:
        b = Builder(dice, outline.steps, outline.size, tame=True, max_nodes=max_nodes)
        if dice.chance(0.25):
            b.detour = partial(_detour, b, dice.pick(0.15, 0.5))
        last = None
        for _ in range(wanted + 8):
            if len(b.nodes) < wanted:
                last = b.attempt(partial(_extend, b, last)) or last
        if last and _choose_outputs(b, last):
            if dice.feature("dead_nodes", 0.03):  # An input that nothing reads.
                source_for(b, "copy", dice.choice(CELL_DATATYPES))
            _shuffle(b)
            return b


def _detour(b: Builder, probability: float, x: Tensor) -> Tensor:
    rerouted = b.attempt(partial(identity, b, x)) if b.dice.chance(probability) else None
    return rerouted or x


def _extend(b: Builder, last: Tensor | None) -> Tensor:
    dice = b.dice
    kind = dice.weighted({"motif": 6 if last else 14, "operator": 5, "join": 1.5 if last else 0})
    b.plain = kind == "motif" and dice.chance(0.5)
    if kind == "motif":
        return add_motif(b, MOTIFS[dice.weighted(_MOTIF_WEIGHTS)], last)
    if last is None:
        op, datatype = dice.choice(dice.scope.running_cells())
        if dice.chance(0.7):
            datatype = dice.weighted(ANY_DATATYPE)
            op = _any_operator(b, datatype)
        return grow(b, op, source_for(b, op, datatype))
    x = _any_tensor(b, last)
    if kind == "join":
        others = [y for y in b.tensors if y.datatype is x.datatype and y is not x]
        need(others)
        op = choose_op(b, ("add", "subtract", "multiply") if dice.chance(0.6) else BINARY, x.datatype)
        return b.insist(lambda: combine(b, op, *either_way(b, x, dice.choice(others))))
    return b.insist(lambda: grow(b, _any_operator(b, x.datatype), x), tries=3)


def add_motif(b: Builder, motif: Motif, last: Tensor | None) -> Tensor:
    dice = b.dice
    if last:
        x = _any_tensor(b, last)
        result = b.attempt(partial(motif.grow, b, x), tries=2) if x.datatype in motif.datatypes else None
        if result:
            return result
        need(dice.chance(0.2))

    def on_new_input() -> Tensor:
        datatype = dice.weighted(motif.datatypes)
        reach = dice.pick(5, 100, 2**26) if datatype is Datatype.int32 and not b.exact else dice.pick(1, 2, 4)
        return motif.grow(b, b.source(datatype, motif.form(dice), Domain(-reach, reach, whole=b.exact)))

    return b.insist(on_new_input, tries=3)


def _any_operator(b: Builder, datatype: Datatype) -> str:
    favoured = sorted(b.dice.scope.favour & GROWERS.keys())
    ops = favoured if favoured and b.dice.chance(0.3) else _FAMILIES[b.dice.weighted(_FAMILY_WEIGHTS)]
    return choose_op(b, ops, datatype)


def _any_tensor(b: Builder, last: Tensor) -> Tensor:
    """Usually the last result; else one that another node may be reading already."""
    if b.dice.chance(0.7):
        return last
    usable = [x for x in b.tensors if x.datatype in CELL_DATATYPES and not x.abandoned]
    return b.dice.choice([x for x in usable if not x.value.is_static or b.dice.chance(0.2)] or [last])


def _choose_outputs(b: Builder, last: Tensor) -> bool:
    """Exposes the last result, most loose ends, and in some graphs intermediates, which rewrites must then keep."""
    dice = b.dice
    ends = [x for x in loose_ends(b) if not x.abandoned and not dice.feature("dead_nodes", 0.06)]
    inner = [x for x in b.tensors if x.value.role is Role.internal and not x.abandoned]
    count = dice.weighted({0: 62, 1: 24, len(inner) // 3: 9, len(inner): 5} if len(inner) > 5 else {0: 68, 1: 32})
    for tensor in (last, *ends, *dice.sample(inner, min(count, len(inner)))):
        expose(tensor)
    return any(x.value.role is Role.output for x in b.tensors)


def _shuffle(b: Builder) -> None:
    """Rewrites and memory plans go by the order of values and of nodes, so neither is always that of creation."""
    dice, nodes = b.dice, b.nodes
    if dice.chance(0.25):
        b.tensors = dice.sample(b.tensors, len(b.tensors))
    for _ in range(3 * (len(nodes) - 1) * dice.chance(0.3)):
        place = dice.between(1, len(nodes) - 1)
        if not _ordered(nodes[place - 1], nodes[place]):
            nodes[place - 1], nodes[place] = nodes[place], nodes[place - 1]


def _ordered(first: Node, second: Node) -> bool:
    return bool({*first.outputs} & {*second.inputs, *second.outputs} or {*first.inputs} & {*second.outputs})
