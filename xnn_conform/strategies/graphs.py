"""Cases of whole graphs: motifs and single operators, grown onto one another."""

import itertools
import math
from functools import partial

from hypothesis.strategies import SearchStrategy

from ..core import CELL_DATATYPES, Datatype, Node, Role
from ..graph import Case
from ..ops import OPS
from . import sparse_networks
from .builder import CaseBuilder, Operand, need
from .choices import Choices
from .data import Domain, extent
from .families.binary import BINARY, combine
from .finishing import expose, finish, insert_refused_step, loose_ends
from .growers import GROWERS, grow, source_for
from .motifs import MOTIFS, Motif
from .motifs.chains import GENTLE
from .motifs.identities import identity
from .motifs.table import ANY_DATATYPE, choose_op, either_way, one_of
from .plans import Long, Plan, draw_plan
from .runtimes import vary_calls
from .scope import Scope
from .sources import MOST_TRIES, DecisionSource, strategy_of
from .variants import add_variants

#: Half of the operators are elementwise, so choosing a family first gives the others their turn.
_FAMILIES = {
    family: [op.name for op in OPS.values() if op.family == family] for family in (op.family for op in OPS.values())
}
_FAMILY_WEIGHTS = {family: len(ops) ** 0.6 for family, ops in _FAMILIES.items()}
_MOTIF_WEIGHTS = {name: motif.weight for name, motif in MOTIFS.items()}

_WEIGHTS_ALONE = {name: motif.weight_alone for name, motif in MOTIFS.items()}
MAX_NODES = 16
_MOST_NODES_WITH_VARIANTS = 40


def graph_cases(*, max_nodes: int = MAX_NODES, scope: Scope = Scope()) -> SearchStrategy[Case]:  # noqa: B008
    """Valid graphs of up to `max_nodes` nodes. Their steps are valid too, but for one now and then."""
    if max_nodes < 1:
        raise ValueError(f"max_nodes must be at least 1, not {max_nodes}")
    scope.running_cells()
    return strategy_of(partial(graph_case, max_nodes, scope))


def graph_case(max_nodes: int, scope: Scope, source: DecisionSource) -> Case:
    draw = Choices(source, scope)
    if draw.chance(0.02) and max_nodes >= sparse_networks.MOST_NODES and sparse_networks.is_in_scope(draw):
        case = sparse_networks.sparse_network(draw)
    else:
        case = _grown_case(draw, max_nodes)
    vary_calls(draw, case, several=0.15, room=max_nodes - len(case.subgraph.nodes))
    return case


def lone_motif_case(scope: Scope, source: DecisionSource) -> Case:
    """One motif or operator with nothing to upset it, so that a rewrite takes it.

    It is either large enough to be cut into blocks, or small and has variants of itself beside it.
    """
    draw = Choices(source, scope)
    plan, variants = draw_plan(draw, large=0)._replace(most_steps=3), draw.pick(0, 3, 5, 5)
    if draw.feature("large_sizes", 0.5):
        plan, variants = _enlarged(draw, plan), 0
    b = CaseBuilder(draw, plan, in_graph=True, max_nodes=MAX_NODES)
    b.plain = True
    if variants and draw.chance(0.25):
        result = b.attempt(partial(_first_operator, b), MOST_TRIES)
    else:
        result = b.attempt(partial(add_motif, b, MOTIFS[draw.weighted(_WEIGHTS_ALONE)], None), MOST_TRIES)
    if result is None:  # The scope may lack its operators.
        return graph_case(MAX_NODES, scope, source)
    b.max_nodes = _MOST_NODES_WITH_VARIANTS
    add_variants(b, variants)
    for x in (result, *(end for end in loose_ends(b) if not end.abandoned)):
        expose(x)
    return finish(b)


def _enlarged(draw: Choices, plan: Plan) -> Plan:
    kind = draw.weighted({"broad": 5, "many outputs": 3, "long rows": 2})
    if kind == "long rows":
        return plan._replace(size=12, long=Long.axis, length=round(draw.log_uniform(1000, 7000)), most_steps=2)
    plan = plan._replace(size=round(draw.log_uniform(300, 2000)), even=True)
    return plan if kind == "broad" else plan._replace(long=Long.own, length=draw.between(100, 300))


def _grown_case(draw: Choices, max_nodes: int) -> Case:
    plan = draw_plan(draw, large=0.02, most_size=40_000)
    is_large = plan.size > 2000 or plan.length > 500
    if not is_large:
        plan = plan._replace(size=min(plan.size, 200 + plan.size // 3))
    case = finish(grown_graph(draw, plan, min(max_nodes, 6) if is_large else max_nodes), half_precision=0.25)
    insert_refused_step(draw, case, 0.2)
    return case


def grown_graph(draw: Choices, plan: Plan, max_nodes: int) -> CaseBuilder:
    return draw.first_fit(partial(_try_graph, plan=plan, max_nodes=max_nodes))


def _try_graph(draw: Choices, plan: Plan, max_nodes: int) -> CaseBuilder | None:
    shares, side = draw.feature("repeated_operands", 0.22), draw.pick(None, 1, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5)
    b = CaseBuilder(draw, plan._replace(side=side) if shares else plan, in_graph=True, max_nodes=max_nodes)
    b.sharing = 0.5 * shares
    if detours := draw.weighted({0.0: 6, 0.15: 1, 0.5: 1}):
        b.detour = partial(_detour, b, detours)
    ends: list[Operand] = []
    unwanted: list[Node] = []
    parts = itertools.count(1)

    def add_part() -> bool:
        start = len(b.nodes)
        if end := b.attempt(partial(_extend, b, ends[-1] if ends else None), MOST_TRIES):
            ends.append(end)
            if b.sharing and draw.chance(0.3):
                b.attempt(partial(add_reader, b, b.nodes[start:]))
        unwanted.extend(node for node in b.nodes[start:] if not draw.chance(0.99))
        return b.room > 0 and next(parts) < max_nodes

    # A fault in one motif shows most clearly, and is least often hidden by another, in a small graph.
    draw.repeat(draw.weighted({0.3: 55, 0.82: 45}), add_part)
    _cut(b, unwanted)
    if not _choose_outputs(b, ends[-1:]):
        return None
    if draw.feature("dead_nodes", 0.03):  # An input that nothing reads.
        b.attempt(lambda: source_for(b, "copy", draw.choice(CELL_DATATYPES)))
    _shuffle(b)
    return b


def add_reader(b: CaseBuilder, nodes: list[Node]) -> Operand:
    """One more reader of a value that these nodes read, which a rewrite of them must then keep."""
    read = {value for node in nodes for value in node.inputs}
    shared = [x for x in b.operands if x.value in read and x.datatype in CELL_DATATYPES]
    need(shared)
    return one_of(b, ("copy", *GENTLE), b.draw.choice(shared))


def _cut(b: CaseBuilder, unwanted: list[Node]) -> None:
    """Takes nodes out again; what they gave to others becomes an input. Unused values go too.

    This breaks up a motif without changing any other decision, which lets a graph shrink to the nodes that matter.
    """
    for node in reversed(unwanted):
        read = {value for other in b.nodes if other is not node for value in other.inputs}
        results = [x for x in b.operands if x.value in node.outputs and x.value in read]
        if len(b.nodes) > 1 and all(x.value.role is Role.internal and x.datatype in CELL_DATATYPES for x in results):
            b.nodes.remove(node)
            for x in results:
                domain = Domain(*extent(x.sample), whole=b.exact)
                b.feed(x.value, x.shapes, domain, b.draw.stream(b.operands.index(x)))
    used = {value for node in b.nodes for value in node.inputs + node.outputs}
    b.operands = [x for x in b.operands if x.value in used]


def _detour(b: CaseBuilder, probability: float, x: Operand) -> Operand:
    rerouted = b.attempt(partial(identity, b, x)) if b.draw.chance(probability) else None
    return rerouted or x


def _extend(b: CaseBuilder, last: Operand | None) -> Operand:
    draw = b.draw
    kind = draw.weighted({"operator": 5, "motif": 6 if last else 14, "join": 1.5 if last else 0})
    b.plain = kind == "motif" and draw.chance(0.5)
    if kind == "motif":
        return add_motif(b, MOTIFS[draw.weighted(_MOTIF_WEIGHTS)], last)
    if last is None:
        return _first_operator(b)
    x = _any_tensor(b, last)
    if kind == "join":
        others = [y for y in b.operands if y.datatype is x.datatype and y is not x]
        need(others)
        op = choose_op(b, ("add", "subtract", "multiply") if draw.chance(0.6) else BINARY, x.datatype)
        return b.retry(lambda: combine(b, op, *either_way(b, x, draw.choice(others))))
    return b.retry(lambda: grow(b, _any_operator(b, x.datatype), x))


def _first_operator(b: CaseBuilder) -> Operand:
    if b.draw.chance(0.3):
        op, datatype = b.draw.choice(b.draw.scope.running_cells())
    else:
        datatype = b.draw.weighted(ANY_DATATYPE)
        op = _any_operator(b, datatype)
    return grow(b, op, source_for(b, op, datatype))


def add_motif(b: CaseBuilder, motif: Motif, last: Operand | None) -> Operand:
    draw = b.draw
    if last:
        x = _any_tensor(b, last)
        result = b.attempt(partial(motif.grow, b, x), tries=2) if x.datatype in motif.datatypes else None
        if result:
            return result
        need(draw.chance(0.2))

    def on_new_input() -> Operand:
        datatype = draw.weighted(motif.datatypes)
        reach = draw.pick(5, 100, 2**26) if datatype is Datatype.int32 and not b.exact else draw.pick(1, 2, 4)
        return motif.grow(b, b.source(datatype, motif.form(b), Domain(-reach, reach, whole=b.exact)))

    return b.retry(on_new_input)


def _any_operator(b: CaseBuilder, datatype: Datatype) -> str:
    favoured = sorted(b.draw.scope.favour & GROWERS.keys())
    ops = favoured if favoured and b.draw.chance(0.3) else _FAMILIES[b.draw.weighted(_FAMILY_WEIGHTS)]
    return choose_op(b, ops, datatype)


def _any_tensor(b: CaseBuilder, last: Operand) -> Operand:
    """Picks a tensor to grow from: usually the last result, else one that another node may be reading already."""
    if not b.draw.chance(0.3):
        return last
    usable = [x for x in b.operands if x.datatype in CELL_DATATYPES and not x.abandoned]
    return b.draw.weighted({x: 0.2 if x.value.is_static else 1 for x in usable}) if usable else last


def _choose_outputs(b: CaseBuilder, last: list[Operand]) -> bool:
    """Exposes the last result, most loose ends, and in some graphs intermediates, which rewrites must then keep."""
    share, drops_one = b.draw.weighted({0.0: 64, 0.01: 25, 0.33: 7, 1.0: 4}), b.draw.feature("dead_nodes", 0.1)
    details = b.draw.details()
    ends = [x for x in loose_ends(b) if not x.abandoned]
    if drops_one and ends:
        ends.remove(details.choice(ends))
    inner = [x for x in b.operands if x.value.role is Role.internal and not x.abandoned]
    for x in (*last, *ends, *details.sample(inner, math.ceil(share * len(inner)))):
        expose(x)
    return any(x.value.is_output for x in b.operands)


def _shuffle(b: CaseBuilder) -> None:
    """Perhaps reorders the values and the nodes, since rewrites and memory plans go by their order."""
    of_values, of_nodes, details, nodes = b.draw.chance(0.25), b.draw.chance(0.3), b.draw.details(), b.nodes
    if of_values:
        b.operands = details.sample(b.operands, len(b.operands))
    for _ in range(3 * (len(nodes) - 1) * of_nodes):
        place = details.between(1, len(nodes) - 1)
        if not _ordered(nodes[place - 1], nodes[place]):
            nodes[place - 1], nodes[place] = nodes[place], nodes[place - 1]


def _ordered(first: Node, second: Node) -> bool:
    return bool({*first.outputs} & {*second.inputs, *second.outputs} or {*first.inputs} & {*second.outputs})
