"""Learning what a shrunk case's fault depends on, by changing one thing at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from ..core import CELL_DATATYPES, QUANTIZED, Datatype
from ..graph import Case, live_nodes
from ..judge import Fault
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from ..runtime import FaultKind
from ..shrinking import edits
from .causes import IN_CREATE, MANY_NODES, REFUSED_STEP, Cause, any_of_family, apparent_cause, broken_rule, is_assertion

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


@dataclass(frozen=True)
class Experiments:
    case: Case
    fault: Fault
    #: Gives another case's fault if it is of the same kind, and else None.
    fault_of: Callable[[Case], Fault | None]

    def needs(self) -> list[str]:
        case, step = self.case, self.fault.step
        without = {}
        if any(map(edits.can_expose, case.subgraph.values.values())):
            without["fusion"] = edits.exposed(case)
        if case.steps:
            without["history"] = edits.step_alone(case, len(case.steps) - 1 if step is None else step)
        if case.threads > 1:
            without["threads"] = replace(case, threads=1)
        return [need for need, edited in without.items() if not self.fault_of(edited)]

    def cause(self, needs: list[str]) -> Cause:
        case, apparent = self.case, apparent_cause(self.case, self.fault)
        general = Cause(effect=apparent.effect, symptom=apparent.symptom)
        if is_assertion(apparent.effect, apparent.symptom):
            return general
        if IN_CREATE in apparent.conditions:  # It comes of giving up on a graph, whatever the reason for that.
            return Cause(effect="memory", conditions=(IN_CREATE,))
        if condition := self._condition_that_says_it_all(apparent):
            return msgspec.structs.replace(general, conditions=(condition,))
        rule = broken_rule(case, self.fault.step) if apparent.effect == "unchecked" else None
        if rule and (not rule.message.startswith("node ") or self._nodes_are_valid_apart()):  # No operator's rule.
            return general
        ops = tuple(sorted(self._operator_pattern(index, apparent) for index in range(len(case.subgraph.nodes))))
        if apparent.effect == "unchecked":
            return msgspec.structs.replace(general, ops=ops)
        conditions = tuple(sorted({*apparent.conditions, *needs}))
        return msgspec.structs.replace(apparent, ops=ops, datatypes=self._datatypes(), conditions=conditions)

    def _nodes_are_valid_apart(self) -> bool:
        count = len(self.case.subgraph.nodes)
        parts = (edits.with_nodes(self.case, {index}) for index in range(count))
        return count > 1 and all(part and not broken_rule(part, self.fault.step) for part in parts)

    def _condition_that_says_it_all(self, apparent: Cause) -> str | None:
        subgraph = self.case.subgraph
        if MANY_NODES in apparent.conditions:  # What will not shrink below that is about length, not operators.
            return MANY_NODES
        if REFUSED_STEP in apparent.conditions and apparent.effect == "memory":  # A plan that was left half made.
            return REFUSED_STEP
        no_operator_runs = len(subgraph.nodes) > 1 and not live_nodes(subgraph)
        return "dead node" if no_operator_runs else None

    def _stays(self, edited: Case) -> bool:
        """Shrinking leaves inputs of 0 and 1, on which many operators agree, so other numbers are tried too."""
        if self.fault_of(edited):
            return True
        return self.fault.kind is FaultKind.wrong_result and bool(self.fault_of(edits.with_varied_inputs(edited)))

    def _operator_pattern(self, index: int, apparent: Cause) -> str:
        op = self.case.subgraph.nodes[index].op
        family = OPS[op].family
        if apparent.effect == "unchecked" and family in ("unary", "binary") and op != "convert":
            return any_of_family(op)  # They share their validation.
        if op in _TWINS and self.fault_of(edits.with_operator(self.case, index, _TWINS[op])):
            op = _TWINS[op]
        stand_ins = [other for other in _STAND_INS.get(family, ()) if other != op]
        # In a larger graph most nodes only need to be there, and few operators let the fault reach an output.
        agree, count = (any, 3) if len(self.case.subgraph.nodes) > 2 else (all, 2)
        same = agree(self._stays(edits.with_operator(self.case, index, other)) for other in stand_ins[:count])
        return any_of_family(op) if same and (stand_ins or op == "copy") else op

    def _datatypes(self) -> tuple[str, ...]:
        case = self.case
        datatypes = {value.datatype for value in case.subgraph.values.values()}
        only_fp32 = Datatype.fp32 in datatypes and datatypes <= {Datatype.fp32, Datatype.int32}
        if self.fault_of(edits.as_floats(case, Datatype.fp16 if only_fp32 else Datatype.fp32)):
            return ()
        spare = next((t for t in (Datatype.fp32, Datatype.fp16, Datatype.bf16) if t not in datatypes), None)
        if spare and len(datatypes) > 1:
            plain = datatypes.intersection(CELL_DATATYPES)
            datatypes -= {t for t in plain if self.fault_of(edits.as_floats(case, spare, only=t))}
        either_sign = not datatypes.isdisjoint(QUANTIZED) and self.fault_of(edits.with_other_signedness(case))
        return tuple(sorted({"quantized" if either_sign and t in QUANTIZED else str(t) for t in datatypes}))
