"""Learning what a shrunk case's fault depends on, by changing one thing at a time."""

from collections.abc import Callable
from dataclasses import replace

import msgspec

from ..core import CELL_DATATYPES, FLOATS, QUANTIZED, Datatype
from ..findings import Clues, Effect, Identity, sighting_of
from ..findings.classes import class_of
from ..findings.conditions import Condition, broken_rule, traits_of
from ..findings.identity import ANY_FLOAT, QUANTIZED_CODES, any_of_family, apparent_identity
from ..graph import Case
from ..judge import Fault
from ..ops import OPS, is_quantizer
from ..runtime import FaultKind
from ..shrinking import edits

#: If a fault stays when its node is replaced by two of these in turn, it belongs to the family.
_STAND_INS = {
    "binary": ("subtract", "maximum", "minimum"),
    "unary": ("negate", "abs", "square"),
    "reduction": ("static_sum", "static_mean"),
    "reshape": ("copy",),
}


class Experiments:
    """Those on one case. `still_fails` runs an edited case, and says whether it has the same symptom."""

    def __init__(self, case: Case, fault: Fault, still_fails: Callable[[Case], bool]) -> None:
        self.case, self.fault, self._still_fails = case, fault, still_fails
        self.apparent = apparent_identity(case, sighting_of(fault), fault.kind, class_of(case, fault.step))
        self._names: list[str] = []
        self._identity: Identity | None = None

    def find_identity(self) -> Identity:
        """Runs the experiments that make the apparent identity more general, unless they have been run."""
        self._identity = self._identity or self._generalize()
        return self._identity

    def find_clues(self) -> Clues:
        """Runs the further experiments that only grouping needs."""
        identity, nodes = self.find_identity(), self.case.subgraph.nodes
        clues = Clues(ops=identity.ops, traits=traits_of(self.case, self.fault))
        if self.case.earlier or not identity.ops:
            return clues
        # A convert that quantizes a layer's input is a part of that layer.
        places = [index for index, node in enumerate(nodes) if not is_quantizer(node)] or range(len(nodes))
        ops = map(self._stand_in_or_name if len(places) > 1 else self._names.__getitem__, places)
        datatypes = () if identity.effect is Effect.unchecked else self._needed_datatypes(identity)
        return msgspec.structs.replace(clues, ops=tuple(sorted(ops)), datatypes=datatypes)

    def controls(self) -> dict[Condition, Case]:
        """Gives, for each need that the case may have, a case that computes the same without it."""
        case, step = self.case, self.fault.step
        without = {}
        if any(map(edits.can_expose, case.subgraph.values.values())):
            without[Condition.fusion] = edits.exposed(case)
        if edits.has_history(case):
            without[Condition.history] = edits.step_alone(case, len(case.steps) - 1 if step is None else step)
        if case.threads > 1:
            without[Condition.threads] = replace(case, threads=1)
        return without

    def _generalize(self) -> Identity:
        apparent = self.apparent
        if self.case.earlier:  # The experiments would change the victim, and not what does the damage.
            return apparent
        if apparent.effect is Effect.unchecked and not self._is_an_operators_rule():
            return apparent.with_changes(ops=(), datatypes=())
        self._names = [self._operator_or_family(index) for index in range(len(self.case.subgraph.nodes))]
        ops = tuple(sorted(self._names))
        if apparent.effect is Effect.unchecked:  # The rule says what is wrong with the case, datatypes included.
            return apparent.with_changes(ops=ops, datatypes=())
        needs = [need for need, control in self.controls().items() if not self._still_fails(control)]
        conditions = tuple(sorted({*apparent.conditions, *needs}))
        return apparent.with_changes(ops=ops, datatypes=self._datatypes(), conditions=conditions)

    def _is_an_operators_rule(self) -> bool:
        """Says whether the broken rule is about one node, and not about values or how the nodes are joined."""
        count = len(self.case.subgraph.nodes)
        parts = (edits.with_nodes(self.case, {index}) for index in range(count))
        valid_apart = count > 1 and all(part and not broken_rule(part, self.fault.step) for part in parts)
        return self.fault.node is not None and not valid_apart

    def _operator_or_family(self, index: int) -> str:
        """Gives a node's operator, or its family if others of that fail as well."""
        nodes = self.case.subgraph.nodes
        op = nodes[index].op
        if (twin := OPS[op].twin) and self._fails_with_operator(index, twin):
            op = twin
        if op == "copy":  # It is its family's only stand-in.
            return any_of_family(op)
        stand_ins = [other for other in _STAND_INS.get(OPS[op].family, ()) if other != op]
        if len(nodes) > 2:  # Most nodes only need to be there, and few operators let the fault reach an output.
            shared = any(self._fails_with_operator(index, other) for other in stand_ins)
        else:
            shared = bool(stand_ins) and all(self._fails_with_operator(index, other) for other in stand_ins[:2])
        return any_of_family(op) if shared else op

    def _stand_in_or_name(self, index: int) -> str:
        """Gives "any unary" for a node that only has to be there."""
        name = self._names[index]
        if name in ("any unary", "any binary"):
            return name
        edited = edits.with_stand_in(self.case, index, "negate")
        if edited and self._fails_with_some_numbers(edited):
            return "any unary"
        return name

    def _fails_with_operator(self, index: int, op: str) -> bool:
        return self._fails_with_some_numbers(edits.with_operator(self.case, index, op))

    def _fails_with_some_numbers(self, edited: Case) -> bool:
        if self._still_fails(edited):
            return True
        # Shrinking leaves inputs of 0 and 1, on which many operators agree, so other numbers are tried too.
        return self.fault.kind is FaultKind.wrong_result and self._still_fails(edits.with_varied_inputs(edited))

    def _datatypes(self) -> tuple[str, ...]:
        """Gives the case's datatypes. A float stands only for floats, and a code for codes: they share no kernel."""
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

    def _needed_datatypes(self, identity: Identity) -> tuple[str, ...]:
        """Gives those of the identity that cannot be exchanged for a float."""
        case, names = self.case, set(identity.datatypes)
        present = {value.datatype for value in case.subgraph.values.values()}
        if not present <= {Datatype.fp32} and self._still_fails(edits.as_floats(case, Datatype.fp32)):
            return ()
        spare = next((datatype for datatype in FLOATS if datatype not in present), None)
        if spare and len(present) > 1:
            exchangeable = (datatype for datatype in CELL_DATATYPES if datatype in names)
            names -= {one for one in exchangeable if self._still_fails(edits.as_floats(case, spare, only=one))}
        return tuple(sorted(names - {ANY_FLOAT}))
