"""Clues: what the failures of one bug have in common, even where their causes differ.

A cause has all that one shrunk case needs. A clue leaves out what the code at fault cannot depend on.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from ..core import QUANTIZED, Datatype, Rule
from ..graph import Case
from ..judge import Fault
from ..judge.caveats import DEPRECATED_FLAGS
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from ..shrinking.tensors import with_other_ranks
from .causes import Cause
from .classes import FaultClass
from .conditions import NEEDS, Condition, broken_rule
from .identity import Identity
from .patterns import QUANTIZED_CODES, any_of_family
from .symptoms import Effect


class Evidence(StrEnum):
    #: The operators that are at fault, and the circumstances that they need.
    graph = auto()
    #: What an operator fails to check.
    check = auto()
    #: The function in which the backend died.
    stack = auto()
    #: A basic block that the failing cases reach, and few others do.
    block = auto()


class Clue(Struct, frozen=True, order=True, omit_defaults=True):
    evidence: Evidence
    detail: str
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    #: An edge case may be a form of a bug, but never stands for one.
    is_bug: bool = False

    @property
    def is_place(self) -> bool:
        """Whether it names a place in the backend's code. One such clue in common makes two findings one."""
        return self.evidence in (Evidence.stack, Evidence.block)

    def covers(self, other: "Clue") -> bool:
        """Whether `other` is this one, with something more around it."""
        if self.detail != other.detail or self.evidence is not other.evidence or self.is_bug < other.is_bug:
            return False
        return self == other or (
            set(self.conditions) <= set(other.conditions)
            and set(self.datatypes) <= set(other.datatypes)
            and Counter(self.ops) <= Counter(other.ops)
            and (Condition.fusion in self.conditions) == (Condition.fusion in other.conditions)
            and self._is_particular
        )

    @property
    def _is_particular(self) -> bool:
        """An operator's name alone would cover all of its bugs."""
        conditions = set(self.conditions) - {Condition.fusion}
        return len(self.ops) > 1 or bool(conditions)


# Operators and datatypes

#: Operators that implementations build from another.
_BUILT_FROM = {
    "depthwise_convolution_2d": "convolution_2d",
    "fully_connected_sparse": "fully_connected",
    "static_slice_v3": "static_slice",
} | dict.fromkeys(GLOBAL_POOLINGS, "global pooling")
#: Rewrites turn these into a clamp.
_CLAMPS = ("clamp", "minimum", "maximum")
_ANY_UNARY, _ANY_BINARY, _ANY_ON_IMAGES = "any unary", "any binary", "any on images"
_LAYER_FAMILIES, _MOVING_FAMILIES = ("convolution", "matmul", "pooling"), ("movement", "reshape")
#: Shrinking puts in a negate where any node will do.
_PASSERS_BY = (_ANY_UNARY, _ANY_BINARY, "negate")
#: Types that share their code, or the rewrite that stands in for it. A bias only follows its layer's type.
_TYPE_GROUPS: dict[str, str | None] = {
    **dict.fromkeys((Datatype.fp16, Datatype.bf16), "16-bit float"),
    **dict.fromkeys(QUANTIZED, QUANTIZED_CODES),
    **dict.fromkeys((Datatype.qint32, Datatype.qcint32)),
}


def _family(op: str) -> str:
    return OPS[op].family if op in OPS else op.removeprefix("any ")


def _is_elementwise(op: str) -> bool:
    return _family(op) in ("unary", "binary")


def _takes_images(op: str) -> bool:
    return op.endswith("_2d") and op not in GLOBAL_POOLINGS


def _grouped(datatypes: Iterable[str]) -> tuple[str, ...]:
    groups = {_TYPE_GROUPS.get(name, name) for name in datatypes}
    return tuple(sorted(filter(None, groups)))


# Valid cases

#: The runtime and the rewrites see to these, whatever the operators.
_OF_THE_RUNTIME = frozenset(
    {
        Condition.input_output_value,
        Condition.persistent_value,
        Condition.shared_workspace,
        Condition.early_deletion,
        Condition.dead_node,
        Condition.pack_to_fp16,
    }
)
#: Each operator sees to these in its own way.
_OF_OPERATORS = frozenset(
    {
        Condition.weights_cache,
        Condition.cache_provider,
        Condition.repeated_setup,
        Condition.repeated_invoke,
        "hint_sparse_inference",
        *DEPRECATED_FLAGS,
    }
)
_CIRCUMSTANCES = {*_OF_THE_RUNTIME, *_OF_OPERATORS, *NEEDS, Condition.empty_tensor, Condition.several_runtimes}
#: The conditions that are about a window's geometry. Operators have several names for a stride.
_GEOMETRY = {
    **{name: name for name in ("padding", "tensorflow_same_padding", "dilation", "stride", "adjustment")},
    "subsampling": "stride",
    "upsampling": "stride",
}
#: These come and go with the luck of shrinking, or with how the fault shows.
_INCIDENTAL = {Condition.intermittent, Condition.extreme_scales, Condition.huge_values, Condition.non_finite_values}
_CONVERSION = re.compile("cvt|convert", re.IGNORECASE)
#: A size or a pointer that is off shows in any of these ways.
_LIKE_A_CRASH = {Effect.wrong_result, Effect.memory, Effect.abort, Effect.wrong_status, Effect.hang}


def circumstances_in(conditions: Iterable[str]) -> tuple[str, ...]:
    """Those of a fault's conditions that show the arithmetic to be sound, since it is right without them."""
    return tuple(sorted(_CIRCUMSTANCES.intersection(conditions)))


def clues_to_blocks(blocks: Iterable[str], identity: Identity) -> list[Clue]:
    """Two bugs may lie behind one branch. They seldom also agree in their class, circumstances and kind of symptom."""
    conditions = tuple(one for one in circumstances_in(identity.conditions) if one != Condition.fusion)
    kind = f"{identity.fault_class} {_rough_effect(identity.effect)}"
    return [Clue(Evidence.block, f"{kind} at {block}", conditions=conditions) for block in blocks]


def _rough_effect(effect: Effect) -> str:
    return "misbehaviour" if effect in _LIKE_A_CRASH else effect


def clues_to_misbehaviour(needed: Cause, fault_class: FaultClass, forks: bool, stray: Sequence[str]) -> Iterator[Clue]:
    """`needed` has the operators, datatypes and conditions that a shrunk case needs, and `forks` is its `has_fork`."""
    yield replace(_of_graph(needed, forks), is_bug=fault_class is FaultClass.bug)
    if not stray:
        return
    if not circumstances_in(needed.conditions):  # Otherwise that function was only handed a stale size or pointer.
        yield Clue(Evidence.stack, stray[0])
    elif Condition.history in needed.conditions and _CONVERSION.search(stray[0]):
        # A library puts converts around the operators that it lacks in a datatype, and those are then not to blame.
        yield Clue(Evidence.stack, "a conversion", conditions=(Condition.history,))


def _of_graph(needed: Cause, forks: bool) -> Clue:
    ops = [_BUILT_FROM.get(op, op) for op in needed.ops]
    conditions, datatypes = set(needed.conditions), _grouped(needed.datatypes)
    detail = _rough_effect(needed.effect)

    def clue(ops: Iterable[str], conditions: Iterable[str], datatypes: tuple[str, ...] = ()) -> Clue:
        return Clue(Evidence.graph, detail, tuple(sorted(ops)), datatypes, tuple(sorted(conditions)))

    if Condition.history in conditions:
        # The same step is right on a new runtime, so the arithmetic is sound and something was not planned again.
        return clue(_culprits(ops), [Condition.history])
    if of_runtime := conditions & _OF_THE_RUNTIME:
        others = {op for op in ops if op == "clamp" or not _is_elementwise(op)}  # Rewrites remove clamps.
        return clue(others, of_runtime | conditions & {Condition.fusion}, datatypes)
    if of_operators := conditions & _OF_OPERATORS:
        return clue(_culprits(ops), of_operators, datatypes)
    on_images = len(ops) == 1 and _takes_images(ops[0])
    if Condition.empty_tensor in conditions:
        return clue([_ANY_ON_IMAGES] if on_images else _culprits(ops), [Condition.empty_tensor])
    if len(ops) > 1 or Condition.fusion in conditions:
        return _of_rewrite(ops, needed, forks)
    geometry = {_GEOMETRY[name] for name in conditions if name in _GEOMETRY}
    if on_images and "dilation" in geometry:
        return clue([_ANY_ON_IMAGES] if needed.effect is Effect.wrong_shape else ops, ["dilation"], datatypes)
    if on_images and len(geometry) > 1 and not datatypes:
        # Convolutions and poolings work out their sizes and paddings alike.
        return clue([_ANY_ON_IMAGES], geometry)
    return clue(ops, geometry or conditions - _INCIDENTAL, datatypes)


def _culprits(ops: list[str]) -> set[str]:
    """Elementwise nodes around another only give it an internal value to read or to write."""
    others = {op for op in ops if not _is_elementwise(op)}
    return others or {_ANY_BINARY if "binary" in map(_family, ops) else _ANY_UNARY}


def _of_rewrite(ops: list[str], needed: Cause, forks: bool) -> Clue:
    """A rewrite looks for certain operators or a certain wiring, and when it is wrong, anything may follow."""
    sought = ["clamp" if op in _CLAMPS else op for op in ops if op not in _PASSERS_BY]
    datatypes = _grouped(needed.datatypes)
    has_wrong_codes = datatypes == (QUANTIZED_CODES,) and needed.effect is Effect.wrong_result
    sought = sorted(_as_neighbour(op, sought, has_wrong_codes) for op in sought)
    wiring = {Condition.repeated_operand}.intersection(needed.conditions) | ({"fork"} if forks else set())
    # If any graph will do, only the symptom is left to tell one rewrite from another. Operands have numbers.
    symptom = re.sub(r"\d", "", f"{needed.effect} {needed.assertion or needed.status or ''}")
    detail = "rewrite" if sought or forks else f"rewrite {symptom.strip()}"
    conditions = tuple(sorted({Condition.fusion, *wiring}))
    return Clue(Evidence.graph, detail, tuple(sought or [_ANY_UNARY]), datatypes, conditions)


def _as_neighbour(op: str, sought: list[str], has_wrong_codes: bool) -> str:
    """Which operator stands next to a rewritten one often matters only in its kind."""
    if "clamp" in sought and _family(op) in _LAYER_FAMILIES:  # One piece of code folds a clamp into any of them.
        return "any layer"
    # A negate cannot stand in for a quantized neighbour, since it would be merged into a look-up table.
    if has_wrong_codes and _family(op) in _MOVING_FAMILIES and any(map(_is_elementwise, sought)):
        return "any movement"
    return op


# Invalid cases

_RANK_RULES = (Rule.operand_rank, Rule.matrix_rank)
#: One check in an operator's code stands for all the rules of a topic. Any other rule is a topic by itself.
_TOPICS = {
    "rank": _RANK_RULES,
    "too many axes": (Rule.list_length, Rule.output_rank, Rule.axis_reach, Rule.entry_count, Rule.fused_axis_count),
    "axes": (Rule.axis_range, Rule.axis_order),
    "datatypes": (Rule.input_datatype, Rule.mixed_datatypes, Rule.datatype_combination, Rule.index_datatype),
    "size of the weights": (Rule.weights_shape, Rule.input_channels, Rule.whole_rows, Rule.rope_tokens),
    "scales of the weights": (Rule.filter_channel_dim, Rule.matrix_channel_dim, Rule.scale_count),
    "depth of the matrices": (Rule.matrix_depth, Rule.transposed_a_depth),
    "room for the window": (Rule.window_fits, Rule.cropped_output, Rule.empty_dimension),
    "range of the slice": (Rule.slice_range, Rule.open_slice_offset),
}
_TOPIC_OF = {rule: topic for topic, rules in _TOPICS.items() for rule in rules}


def clues_to_missing_check(case: Case, fault: Fault) -> Iterator[Clue]:
    if fault.rule is None or fault.node is None:  # A rule about values or the graph has one cause anyway.
        return
    rule, op = fault.rule, case.subgraph.nodes[fault.node].op
    if rule in _RANK_RULES:
        case, rule = _behind_the_rank(case, fault, rule)
    # An operator has one function that checks its definition, and another that checks each step's shapes.
    stage = "definition" if broken_rule(case, None) else "step"
    checked_by = _checked_by(op, rule)
    yield Clue(Evidence.check, f"{_TOPIC_OF.get(rule, rule)} of a {stage}", checked_by)
    if fault.incident and fault.incident.assertion:  # Often it stands where the check should.
        yield Clue(Evidence.stack, fault.incident.assertion, checked_by)


def _checked_by(op: str, rule: Rule) -> tuple[str, ...]:
    """The operators for which one and the same check would do. Empty for all."""
    if rule is Rule.bounds_order:
        return ()
    if rule is Rule.operand_rank and _takes_images(op):
        return (_ANY_ON_IMAGES,)
    is_shared = OPS[op].family in ("unary", "binary", "reduction") and op != "convert"
    return (any_of_family(op) if is_shared else _BUILT_FROM.get(op, op),)


def _behind_the_rank(case: Case, fault: Fault, rule: Rule) -> tuple[Case, Rule]:
    """A backend may not mind a spare axis of length 1. What it misses then is the rule that is broken without that."""
    assert fault.node is not None
    for value in case.subgraph.nodes[fault.node].inputs:
        for edited in with_other_ranks(case, value.name, fault.step):
            refusal = broken_rule(edited, fault.step)
            if refusal is None:
                return case, rule
            if refusal.rule and refusal.rule not in _RANK_RULES and refusal.node == fault.node:
                return edited, refusal.rule
    return case, rule
