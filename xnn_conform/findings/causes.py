"""The loose relation between forms. A cause is some operators and some facts, and it covers whatever has them all.

`description_of` gives all that is known of a form. Each of `RULES` then takes away details that its bug cannot need.
A rule stays only while it improves `python -m fuzz.grouping_score`, which counts on labelled forms the bugs that are
split and those that are joined.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from msgspec import Struct

from ..core import QUANTIZED, Datatype, Rule
from ..graph import RUNTIME_FLAGS
from ..graph.entry_points import ENTRY_POINTS
from ..ops import OPS
from .classes import FaultClass
from .conditions import Condition, Trait
from .forms import Clues
from .identity import QUANTIZED_CODES, Identity
from .symptoms import Effect

_MISBEHAVIOUR = "misbehaviour"
_ANY_UNARY, _ANY_BINARY, _ANY_ON_IMAGES = "any unary", "any binary", "any on images"
_MOVING = ("any reshape", "any movement")
#: A size or a pointer that is off shows in any of these ways.
_MISBEHAVIOURS = (Effect.wrong_result, Effect.memory, Effect.abort, Effect.wrong_status, Effect.hang)
#: For some facts, a wider one that it implies.
WIDER_FACTS: dict[str, str] = {
    **dict.fromkeys(_MISBEHAVIOURS, _MISBEHAVIOUR),
    **dict.fromkeys(QUANTIZED, QUANTIZED_CODES),
    **dict.fromkeys((Datatype.fp16, Datatype.bf16), "16-bit float"),
}
#: The facts that say how a fault shows and how grave it is, and nothing of where it lies.
_SYMPTOMS = frozenset([*Effect, _MISBEHAVIOUR, FaultClass.edge, FaultClass.hardening])
_DATATYPES = frozenset([*Datatype, QUANTIZED_CODES, "16-bit float"])
_OF_VALUES = frozenset(
    [
        Condition.input_output_value,
        Condition.persistent_value,
        Condition.shared_workspace,
        Condition.early_deletion,
        Condition.dead_node,
    ]
)
#: What a caller asks of the runtime, as against the parameters of a node.
_FEATURES = frozenset(
    [
        *(Condition.input_output_value, Condition.persistent_value, Condition.shared_workspace, Condition.pack_to_fp16),
        *(Condition.weights_cache, Condition.refused_step, Condition.empty_tensor, *RUNTIME_FLAGS),
    ]
)
#: These depend on the luck of shrinking, unless a particular fault is known to need them.
_ONLY_FOR_SIGNS = (
    Trait.in_create,
    Trait.same_channels,
    Trait.rank_changes,
    Trait.odd_channels,
    Trait.empty_within_batch,
)
_TOPICS = {
    "rank": (Rule.operand_rank, Rule.matrix_rank),
    "count of axes": (Rule.list_length, Rule.output_rank, Rule.axis_reach, Rule.entry_count, Rule.fused_axis_count),
    "axes": (Rule.axis_range, Rule.axis_order),
    "datatypes": (Rule.input_datatype, Rule.mixed_datatypes, Rule.datatype_combination, Rule.index_datatype),
    "size of the weights": (Rule.weights_shape, Rule.input_channels, Rule.whole_rows, Rule.rope_tokens),
}
_TOPIC_OF: dict[str, str] = {rule: topic for topic, rules in _TOPICS.items() for rule in rules}


class Cause(Struct, frozen=True, forbid_unknown_fields=True):
    #: One for each node: an operator, or one of its `wider_names`.
    ops: tuple[str, ...] = ()
    #: Effects, classes, datatypes, conditions, traits and the like, by name.
    facts: frozenset[str] = frozenset()

    def covers(self, other: "Cause") -> bool:
        """Says whether `other` is this cause, with or without more around it."""
        facts, names = _implied(other)
        return self.facts <= facts and len(self.ops) <= len(other.ops) and Counter(self.ops) <= names

    @property
    def size(self) -> tuple[int, int, int]:
        """Sorts a cause before those that it covers."""
        return len(self.ops), len(self.facts), sum(op in OPS for op in self.ops)


@cache
def _implied(cause: Cause) -> tuple[set[str], Counter[str]]:
    facts = {*cause.facts, *(WIDER_FACTS.get(fact, fact) for fact in cause.facts)}
    return facts, Counter(name for op in cause.ops for name in wider_names(op))


def wider_names(op: str) -> set[str]:
    """Gives the names that stand for an operator, its own among them."""
    if op not in OPS:
        return {op, "any"}
    kinds = {"any clamp": op in ("clamp", "minimum", "maximum"), "any layer": OPS[op].is_layer}
    kinds[_ANY_ON_IMAGES] = op.endswith("_2d") and OPS[op].family != "reduction"
    return {op, "any", OPS[op].built_from or op, f"any {OPS[op].family}", *filter(kinds.get, kinds)}


def description_of(identity: Identity, clues: Clues) -> Cause:
    named = (identity.effect, identity.kind, identity.fault_class, identity.rule, identity.assertion, identity.status)
    facts = [*named, identity.signal, identity.exception, *clues.datatypes, *identity.conditions, *clues.traits]
    return Cause(clues.ops, frozenset(filter(None, facts)))


def _with(cause: Cause, ops: Iterable[str], facts: Iterable[str]) -> Cause:
    """Gives a cause with the same symptoms, and otherwise only these operators and facts."""
    return Cause(tuple(sorted(ops)), cause.facts & _SYMPTOMS | frozenset(facts))


def _is(op: str, *names: str) -> bool:
    return not wider_names(op).isdisjoint(names)


def _culprits(cause: Cause) -> set[str]:
    """Leaves out the elementwise nodes around another, which only give it an internal value to read or to write."""
    others = {op for op in cause.ops if not _is(op, _ANY_UNARY, _ANY_BINARY)}
    return others or {_ANY_BINARY if any(_is(op, _ANY_BINARY) for op in cause.ops) else _ANY_UNARY}


def _is_on_images(cause: Cause) -> bool:
    return len(cause.ops) == 1 and _is(cause.ops[0], _ANY_ON_IMAGES)


def one_misbehaviour(cause: Cause) -> Cause:
    """A wrong result, a crash, an assertion, a refusal and a hang are all one symptom."""
    return Cause(cause.ops, frozenset(_MISBEHAVIOUR if fact in _MISBEHAVIOURS else fact for fact in cause.facts))


def shared_datatypes(cause: Cause) -> Cause:
    """The two 8-bit codes share their code, as do the two 16-bit floats. fp32 and a bias's type come with any other."""
    facts = cause.facts - {Datatype.fp32, Datatype.qint32, Datatype.qcint32}
    return Cause(cause.ops, frozenset(WIDER_FACTS.get(fact, fact) if fact in _DATATYPES else fact for fact in facts))


def shared_code(cause: Cause) -> Cause:
    """An operator that is built from another has that one's faults."""
    return Cause(tuple(sorted((op in OPS and OPS[op].built_from) or op for op in cause.ops)), cause.facts)


def one_check(cause: Cause) -> Cause:
    """One check stands for all the rules of a topic, and for all operators of a family that shares its code."""
    if Effect.unchecked not in cause.facts:
        return cause
    families = (_ANY_UNARY, _ANY_BINARY, "any reduction")
    ops = (next((name for name in families if _is(op, name) and op != "convert"), op) for op in cause.ops)
    return Cause(tuple(sorted(ops)), frozenset(_TOPIC_OF.get(fact, fact) for fact in cause.facts))


def any_graph(cause: Cause) -> Cause:
    """Some circumstances put the fault in the runtime, whatever the graph. So does a leak."""
    if Effect.leftover in cause.facts:
        return _with(cause, (), cause.facts & {*RUNTIME_FLAGS, *ENTRY_POINTS})
    telling = (Trait.many_nodes, Trait.closed_cache, Condition.shared_subgraph, Trait.nothing_runs)
    fact = next((fact for fact in telling if fact in cause.facts), None)
    return _with(cause, (), [fact]) if fact and Effect.unchecked not in cause.facts else cause


def stale_plan(cause: Cause) -> Cause:
    """A step that is right on a new runtime has sound arithmetic, so something was not planned again."""
    if Condition.history not in cause.facts:
        return cause
    return _with(cause, _culprits(cause), cause.facts & {Condition.history, *_FEATURES, *_DATATYPES})


def state(cause: Cause) -> Cause:
    """The runtime decides where values live, whichever elementwise nodes use them. A clamp may be removed."""
    if not (found := cause.facts & _OF_VALUES):
        return cause
    others = {op for op in cause.ops if op == "clamp" or not _is(op, _ANY_UNARY, _ANY_BINARY)}
    return _with(cause, others, found | cause.facts & {Condition.fusion, *_DATATYPES})


def cache_key(cause: Cause) -> Cause:
    """All layers make the keys of their weights alike."""
    if Condition.cache_provider not in cause.facts:
        return cause
    return _with(cause, ["any layer"], cause.facts & {Condition.cache_provider, *_DATATYPES})


def empty_tensor(cause: Cause) -> Cause:
    """No arithmetic is done on an empty tensor. The operators on images all treat an empty batch alike."""
    if Condition.empty_tensor not in cause.facts:
        return cause
    return _with(cause, [_ANY_ON_IMAGES] if _is_on_images(cause) else _culprits(cause), [Condition.empty_tensor])


def rewrite(cause: Cause) -> Cause:
    """A rewrite looks for certain operators and a certain wiring. Parameters and other nodes do not tell it apart."""
    if Condition.fusion in cause.facts and Effect.unchecked not in cause.facts:
        wiring = {Condition.fusion, Condition.history, Condition.repeated_operand, Trait.fork}
        cause = _with(cause, cause.ops, cause.facts & {*wiring, *_FEATURES, *_DATATYPES})
    if len(cause.ops) < 2:
        return cause
    sought = ["any clamp" if _is(op, "any clamp") else op for op in cause.ops if op not in (_ANY_UNARY, _ANY_BINARY)]
    return Cause(tuple(sorted(sought)) or (_ANY_UNARY,), cause.facts | {Condition.fusion})


def any_movement(cause: Cause) -> Cause:
    """Beside a binary node, any node that moves elements will do to end a chain of elementwise ones."""
    binary, moving = ([op for op in cause.ops if _is(op, *names)] for names in ([_ANY_BINARY], _MOVING))
    if Condition.fusion in cause.facts and len(cause.ops) == 2 and binary and moving:
        return Cause((_ANY_BINARY, "any movement"), cause.facts)
    return cause


def dilation(cause: Cause) -> Cause:
    """A fault that needs a dilation is about that, whatever padding it takes to show."""
    return _with(cause, cause.ops, ["dilation"]) if "dilation" in cause.facts and _is_on_images(cause) else cause


def too_little(cause: Cause) -> Cause:
    """A family, or an operator that merely misbehaves, would cover other bugs. Such a cause covers only its like."""
    is_family = cause.ops and cause.ops[0] not in OPS and cause.facts <= {*_SYMPTOMS, *_DATATYPES, Condition.fusion}
    is_little = len(cause.ops) == 1 and (is_family or cause.facts == {_MISBEHAVIOUR})
    return Cause(cause.ops, cause.facts | {"and no more"}) if is_little else cause


GroupingRule = Callable[[Cause], Cause]
RULES: tuple[GroupingRule, ...] = (
    one_misbehaviour,
    shared_datatypes,
    shared_code,
    one_check,
    any_graph,
    stale_plan,
    state,
    cache_key,
    empty_tensor,
    rewrite,
    any_movement,
    dilation,
    too_little,
)


@cache
def cause_of(identity: Identity, clues: Clues, rules: tuple[GroupingRule, ...] = RULES) -> Cause:
    """Gives the cause that a form is taken to have. An edge case may be a form of a bug, but never stands for one."""
    left_out = {*_ONLY_FOR_SIGNS, FaultClass.bug, identity.kind, identity.assertion, identity.status}
    if identity.effect is Effect.slower:  # It is not shrunk, so its conditions tell nothing.
        return Cause(clues.ops, frozenset([identity.effect]))
    cause = Cause(clues.ops, description_of(identity, clues).facts - left_out | {identity.effect})
    for rule in rules:
        cause = rule(cause)
    return cause
