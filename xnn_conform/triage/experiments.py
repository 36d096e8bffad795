"""Learning what a shrunk case's fault depends on, by changing one thing at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..core import CELL_DATATYPES, FLOATS, QUANTIZED, Datatype
from ..graph import Case, live_nodes
from ..graph.timetable import may_find_cache_closed
from ..judge import Fault
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from ..runtime import FaultKind
from ..shrinking import edits
from .causes import Cause
from .classes import FaultClass, class_of
from .clues import Clue, clues_to_misbehaviour, clues_to_missing_check
from .conditions import Condition, broken_rule, conditions_of, has_fork, largest_tensor, running_conditions_of
from .identity import Identity, rough_error
from .patterns import ANY_FLOAT, QUANTIZED_CODES, any_of_family
from .symptoms import Effect, Symptom, symptom_of

#: If a fault stays when its node is replaced by two of these in turn, it belongs to the family.
_STAND_INS = {
    "binary": ("subtract", "maximum", "minimum"),
    "unary": ("negate", "abs", "square"),
    "reduction": ("static_sum", "static_mean"),
    "reshape": ("copy",),
}
#: Operators that implementations build from another, or rewrite alike, whose name then does for both.
_TWINS = {
    "divide": "multiply",
    "minimum": "maximum",
    "static_min": "static_max",
    "static_sum_squared": "static_sum",
} | {name: reduction for name, (reduction, _) in GLOBAL_POOLINGS.items()}
#: A library runs an operator that it lacks in 16 bits between two converts, and seldom has this one in 16 bits.
_WIDENED = "cube_root"
#: A fault that will not shrink below this many nodes is about the length of a graph, not its operators.
_MANY_NODES = 7


@dataclass(frozen=True)
class Experiments:
    case: Case
    fault: Fault
    #: Tells whether an edited case has the same symptom. None if not even this case will show it again.
    oracle: Callable[[Case], bool] | None

    @cached_property
    def apparent_identity(self) -> Identity:
        """What the case shows by itself. It costs no run."""
        culprits = self.case.earlier or [self.case]
        nodes = [node for case in culprits for node in case.subgraph.nodes]
        values = [value for case in culprits for value in case.subgraph.values.values()]
        # Otherwise the case is only partly shrunk, or its size and settings follow from whatever it began as.
        is_minimal = self._always_fails_alone and self._symptom.effect is not Effect.unchecked
        return Identity(
            **self._symptom.symptom_fields(),
            kind=self.fault.kind,
            fault_class=self._class,
            ops=tuple(sorted(node.op for node in nodes)),
            datatypes=tuple(sorted({str(value.datatype) for value in values})),
            conditions=tuple(sorted(conditions_of(self.case) if is_minimal else running_conditions_of(self.case))),
            error=rough_error(self.fault.error),
            elements=largest_tensor(self.case) if is_minimal and len(nodes) == 1 else None,
        )

    @cached_property
    def identity(self) -> Identity:
        apparent = self.apparent_identity
        if self.case.earlier:  # The experiments would change the victim, and not what does the damage.
            return apparent
        if apparent.effect is Effect.unchecked:  # The rule says what is wrong with the case, datatypes included.
            return apparent.with_changes(ops=self._ops if self._is_an_operators_rule else (), datatypes=())
        conditions = tuple(sorted({*apparent.conditions, *self.needs}))
        return apparent.with_changes(ops=self._ops, datatypes=self._datatypes, conditions=conditions)

    @cached_property
    def cause(self) -> Cause:
        identity, general = self.identity, Cause(**self._symptom.symptom_fields())
        if identity.assertion:  # It names its cause, whatever else the case has.
            return general
        if self.case.earlier:
            return general.with_changes(ops=identity.ops, conditions=(Condition.earlier_cases,))
        if identity.effect is Effect.unchecked:
            return general.with_changes(ops=tuple(map(_by_shared_validation, identity.ops)))
        if condition := self._condition_that_says_it_all():
            return general.with_changes(conditions=(condition,))
        return self._needed

    def clues(self, stray: Sequence[str]) -> list[Clue]:
        """`stray` is the stack of the case's first stray access, if that is known."""
        if self.case.earlier:  # The case and its stack are the victim's.
            return []
        if self.fault.rule:
            return list(clues_to_missing_check(self.case, self.fault))
        if self._condition_that_says_it_all():
            return []
        needed = self._needed.with_changes(ops=self._ops_at_fault())
        return list(clues_to_misbehaviour(needed, self.identity.fault_class, has_fork(self.case), stray))

    def _ops_at_fault(self) -> tuple[str, ...]:
        """Without the converts that quantize a layer's input, and with stand-ins for nodes that need only be there."""
        nodes = self.case.subgraph.nodes
        if len(nodes) == 1:
            return tuple(self._names)
        places = (index for index, node in enumerate(nodes) if node.outputs[0].datatype is not Datatype.qdint8)
        return tuple(map(self._stand_in_or_name, places))

    def _stand_in_or_name(self, index: int) -> str:
        name, result = self._names[index], self.case.subgraph.nodes[index].outputs[0]
        if name in ("any unary", "any binary"):
            return name
        if self._fails_with_stand_in(index, "negate"):
            return "any unary"
        is_narrow = result.datatype in (Datatype.fp16, Datatype.bf16)
        return _WIDENED if is_narrow and self._fails_with_stand_in(index, _WIDENED) else name

    def _fails_with_stand_in(self, index: int, op: str) -> bool:
        edited = edits.with_stand_in(self.case, index, op)
        return edited is not None and self._fails_with_some_numbers(edited)

    @cached_property
    def _needed(self) -> Cause:
        ops, conditions = self.identity.ops, self.identity.conditions
        return Cause(
            **self._symptom.symptom_fields(), ops=ops, conditions=conditions, datatypes=self._needed_datatypes()
        )

    @cached_property
    def needs(self) -> list[Condition]:
        if self.oracle is None or self.case.earlier:
            return []
        return [need for need, edited in self.controls.items() if not self._still_fails(edited)]

    @cached_property
    def controls(self) -> dict[Condition, Case]:
        """For each need that the case may have, a case that computes the same without it."""
        case, step = self.case, self.fault.step
        without = {}
        if any(map(edits.can_expose, case.subgraph.values.values())):
            without[Condition.fusion] = edits.exposed(case)
        if edits.has_history(case):
            without[Condition.history] = edits.step_alone(case, len(case.steps) - 1 if step is None else step)
        if case.threads > 1:
            without[Condition.threads] = replace(case, threads=1)
        return without

    def _still_fails(self, edited: Case) -> bool:
        return self.oracle is not None and self.oracle(edited)

    @cached_property
    def _symptom(self) -> Symptom:
        return symptom_of(self.fault)

    @property
    def _class(self) -> FaultClass:
        if self.oracle is None and not self.fault.rule:  # It could not be shrunk, so nothing shows what it needs.
            return FaultClass.bug
        return class_of(self.case, self.fault.step)

    @property
    def _always_fails_alone(self) -> bool:
        return self.case.attempts == 1 and not self.case.earlier

    @property
    def _is_an_operators_rule(self) -> bool:
        """Otherwise it is about values, or about how the nodes are joined."""
        count = len(self.case.subgraph.nodes)
        parts = (edits.with_nodes(self.case, {index}) for index in range(count))
        valid_apart = count > 1 and all(part and not broken_rule(part, self.fault.step) for part in parts)
        return self.fault.node is not None and not valid_apart

    def _condition_that_says_it_all(self) -> Condition | None:
        subgraph, incident = self.case.subgraph, self.fault.incident
        if self.fault.kind is FaultKind.heap_corruption and incident and incident.call == "create":
            return Condition.in_create  # It comes of giving up on a graph, whatever the reason for that.
        if len(subgraph.nodes) >= _MANY_NODES:
            return Condition.many_nodes
        if self._symptom.effect is Effect.memory and Condition.refused_step in self.identity.conditions:
            return Condition.refused_step  # A plan was left half made.
        if Condition.shared_subgraph in self.identity.conditions:
            return Condition.shared_subgraph  # Making the first runtime changed it, whichever rewrite did that.
        if self.fault.step is not None and may_find_cache_closed(self.case, self.case.steps[self.fault.step].runtime):
            return Condition.late_runtime  # The cache's refusal went unheeded, whatever the layer.
        no_operator_runs = len(subgraph.nodes) > 1 and not live_nodes(subgraph)
        return Condition.dead_node if no_operator_runs else None

    @property
    def _ops(self) -> tuple[str, ...]:
        return tuple(sorted(self._names))

    @cached_property
    def _names(self) -> list[str]:
        """For each node in order, its operator, or its family if others of that fail as well."""
        return list(map(self._operator_or_family, range(len(self.case.subgraph.nodes))))

    def _operator_or_family(self, index: int) -> str:
        nodes = self.case.subgraph.nodes
        op = nodes[index].op
        if op in _TWINS and self._fails_with_operator(index, _TWINS[op]):
            op = _TWINS[op]
        if op == "copy":  # It is its family's only stand-in.
            return any_of_family(op)
        stand_ins = [other for other in _STAND_INS.get(OPS[op].family, ()) if other != op]
        if len(nodes) > 2:  # Most nodes only need to be there, and few operators let the fault reach an output.
            shared = any(self._fails_with_operator(index, other) for other in stand_ins)
        else:
            shared = bool(stand_ins) and all(self._fails_with_operator(index, other) for other in stand_ins[:2])
        return any_of_family(op) if shared else op

    def _fails_with_operator(self, index: int, op: str) -> bool:
        return self._fails_with_some_numbers(edits.with_operator(self.case, index, op))

    def _fails_with_some_numbers(self, edited: Case) -> bool:
        if self._still_fails(edited):
            return True
        # Shrinking leaves inputs of 0 and 1, on which many operators agree, so other numbers are tried too.
        return self.fault.kind is FaultKind.wrong_result and self._still_fails(edits.with_varied_inputs(edited))

    @cached_property
    def _datatypes(self) -> tuple[str, ...]:
        """A float stands only for floats, and a code only for codes: they never share a kernel."""
        names = {value.datatype: str(value.datatype) for value in self.case.subgraph.values.values()}
        floats, codes = names.keys() & FLOATS, names.keys() & QUANTIZED
        if len(floats) == 1:
            (only,) = floats
            other = Datatype.fp16 if only is Datatype.fp32 else Datatype.fp32
            if self._still_fails(edits.as_floats(self.case, other, only=only)):
                names[only] = ANY_FLOAT
        if codes and self._still_fails(edits.with_other_signedness(self.case)):
            names |= dict.fromkeys(codes, QUANTIZED_CODES)
        return tuple(sorted(set(names.values())))

    def _needed_datatypes(self) -> tuple[str, ...]:
        """Those of the identity that cannot be exchanged for a float."""
        case, names = self.case, set(self._datatypes)
        present = {value.datatype for value in case.subgraph.values.values()}
        if not present <= {Datatype.fp32} and self._still_fails(edits.as_floats(case, Datatype.fp32)):
            return ()
        spare = next((datatype for datatype in FLOATS if datatype not in present), None)
        if spare and len(present) > 1:
            exchangeable = (datatype for datatype in CELL_DATATYPES if datatype in names)
            names -= {one for one in exchangeable if self._still_fails(edits.as_floats(case, spare, only=one))}
        return tuple(sorted(names - {ANY_FLOAT}))


def _by_shared_validation(op: str) -> str:
    """The elementwise operators of a family are checked by one function."""
    return any_of_family(op) if op in OPS and OPS[op].is_elementwise and op != "convert" else op
