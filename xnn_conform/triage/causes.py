"""Causes: what a failure needs in order to show, so that one bug is one finding."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec import Struct

from ..core import Node, Refusal, Role
from ..graph import Case, infer_shapes, live_nodes, validate
from ..judge import Fault
from ..ops import OPS
from ..ops.definition import OUTPUT_BOUNDS
from ..runtime import FaultKind

#: Kinds of fault that one bug moves between as its case changes. Reports list them in this order, the gravest first.
Effect = Literal["wrong", "memory", "abort", "hang", "status", "exception", "unchecked"]

_EFFECTS: dict[FaultKind, Effect] = {
    FaultKind.wrong_result: "wrong",
    FaultKind.wrong_shape: "wrong",
    FaultKind.garbage_shape: "wrong",
    FaultKind.wrong_status: "status",
    FaultKind.accepts_invalid: "unchecked",
    FaultKind.overrun: "memory",
    FaultKind.input_modified: "memory",
    FaultKind.crash: "memory",
    FaultKind.heap_corruption: "memory",
    FaultKind.runaway_memory: "memory",
    FaultKind.abort: "abort",
    FaultKind.hang: "hang",
    FaultKind.exception: "exception",
}

#: Conditions found by experiment. Two failures that differ in one are different bugs.
NEEDS = ("fusion", "history", "threads")

#: The condition of a case with at least `_MANY` nodes.
MANY_NODES, _MANY = "many nodes", 7
REFUSED_STEP = "refused step"
#: The condition of a heap found damaged before there is a runtime.
IN_CREATE = "in create"

#: The signature of a wrong or garbage shape.
WRONG_SHAPE: tuple[Effect, str] = "wrong", "shape"


class Cause(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A pattern over shrunk cases. What it leaves out does not matter to the fault."""

    effect: Effect
    #: Operator names, or "any FAMILY" where others of that family do as well. Repeats count.
    ops: tuple[str, ...] = ()
    #: Datatype names; "quantized" stands for qint8 and quint8.
    datatypes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    #: The failed assertion, the status given, or the rule that went unchecked.
    symptom: str = ""

    @property
    def specificity(self) -> tuple[int, int, int]:
        """Sorts a cause before any that it covers."""
        named = sum(op in OPS for op in self.ops) + sum(name != "quantized" for name in self.datatypes)
        return len(self.ops), len(self.datatypes) + len(self.conditions), named

    def covers(self, other: "Cause") -> bool:
        """Whether a failure with the cause `other` is this one, with something more around it."""
        if self.ops and any((need in self.conditions) != (need in other.conditions) for need in NEEDS):
            return False
        return self.fits(other)

    def fits(self, other: "Cause") -> bool:
        """Whether `other` has all that this cause has, leaving aside what only an experiment can tell."""
        if (self.effect, self.symptom) != (other.effect, other.symptom):
            return False
        datatypes = {*other.datatypes, *("quantized" for name in other.datatypes if name in ("qint8", "quint8"))}
        ops = Counter(other.ops) + Counter(any_of_family(op) for op in other.ops if op in OPS)
        return (
            Counter(self.ops) <= ops
            and set(self.datatypes) <= datatypes
            and set(self.conditions).difference(NEEDS) <= set(other.conditions)
        )


def any_of_family(op: str) -> str:
    return f"any {OPS[op].family}"


def broken_rule(case: Case, step: int | None) -> Refusal | None:
    """Our refusal of the case's graph, or else of that step."""
    try:
        validate(case.subgraph)
        if step is not None:
            infer_shapes(case.subgraph, case.steps[step].shapes)
    except Refusal as refusal:
        return refusal
    return None


def signature(case: Case, fault: Fault) -> tuple[Effect, str]:
    """The effect and the symptom, which shrinking must keep."""
    if fault.kind not in (FaultKind.wrong_status, FaultKind.exception) and (rule := broken_rule(case, fault.step)):
        # Accepting, overrunning and crashing on an invalid case all come from the one missing check.
        return "unchecked", _without_particulars(re.sub(r"^node \d+ \(\w+\): ", "", rule.message))
    effect = _EFFECTS[fault.kind]
    if effect == "abort" and (assertion := re.search(r"Assertion .*failed", fault.summary)):
        return effect, assertion[0]
    if effect == "exception" and (raised := re.search(r"raised \w+ in \S+(?=:)", fault.summary)):
        return effect, raised[0]
    if effect == "memory" and "SIGFPE" in fault.summary:
        return effect, "SIGFPE"
    if fault.kind in (FaultKind.wrong_shape, FaultKind.garbage_shape):
        return WRONG_SHAPE
    return effect, str(fault.status) if effect == "status" else ""


def is_assertion(effect: Effect, symptom: str) -> bool:
    """A failed assertion names its cause, whatever else the case has."""
    return effect == "abort" and bool(symptom)


def apparent_cause(case: Case, fault: Fault) -> Cause:
    """Everything that the case has, taken as needed. The smaller the case, the truer that is."""
    effect, symptom = signature(case, fault)
    conditions = set() if effect == "unchecked" else set(_conditions(case))
    if fault.kind is FaultKind.heap_corruption and "(in create)" in fault.summary and MANY_NODES not in conditions:
        conditions.add(IN_CREATE)
    return Cause(
        effect=effect,
        ops=tuple(sorted(node.op for node in case.subgraph.nodes)),
        datatypes=tuple(sorted({str(value.datatype) for value in case.subgraph.values.values()})),
        conditions=tuple(sorted(conditions)),
        symptom=symptom,
    )


def _without_particulars(message: str) -> str:
    message = re.sub(r"(?<!\w)'.*?'(?!\w)|\[.*?\]", "_", message)
    message = re.sub(r"\b(q[a-z]*int\d+|fp\d\d|bf16|int32|nan|None)\b|-?\binf\b|-?\d[\d.e+-]*", "_", message)
    return re.sub(
        r"(, _ is _)+", "", re.sub(r"_(height|width|top|right|bottom|left)\b|\b(height|width)\b", "", message)
    )


def _conditions(case: Case) -> Iterator[str]:
    subgraph = case.subgraph
    values = subgraph.values.values()
    yield from case.flags
    for node in subgraph.nodes:
        yield from _node_conditions(node)
    if len(subgraph.nodes) >= _MANY:
        yield MANY_NODES
    if len(live_nodes(subgraph)) < len(subgraph.nodes):
        yield "dead node"
    if any(value.role is Role.persistent for value in values):
        yield "persistent value"
    scales = [value.scale for value in values if value.scale]
    if scales and max(scales) > 100 * min(scales):
        yield "extreme scales"
    for index, step in enumerate(case.steps):
        if broken_rule(case, index):
            yield REFUSED_STEP
        elif any(0 in shape for shape in infer_shapes(subgraph, step.shapes).values()):
            yield "empty tensor"
    arrays = [array for step in case.steps for array in step.inputs.values()]
    arrays += [value.data for value in values if value.data is not None]
    for array in arrays:
        magnitudes = np.abs(array.astype(np.float64))
        if not np.isfinite(magnitudes).all():
            yield "non-finite values"
        if (magnitudes[np.isfinite(magnitudes)] >= 2**24).any():
            yield "huge values"


def _node_conditions(node: Node) -> Iterator[str]:
    yield from node.flags
    if len(set(node.inputs)) < len(node.inputs):
        yield "repeated operand"
    if node.op.startswith("fully_connected") and not all(value.is_static for value in node.inputs[1:]):
        yield "dynamic weights"
    if OPS[node.op].inputs[-1] == "bias" and len(node.inputs) == 3:
        yield "bias"
    for param in OPS[node.op].params:
        if param.default is not None and node.params[param.name] != param.default and node.op != "clamp":
            sideless = re.sub(r"^input_|_(height|width|top|right|bottom|left)$", "", param.name)
            yield "bounds" if param in OUTPUT_BOUNDS else sideless
