"""A finding's title: what was computed, what went wrong, and what it takes. "sigmoid(1.7e38) gives NaN in fp32"."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ..core import Array, Node, Value
from ..graph import Case
from ..judge import Fault
from ..ops import OPS
from ..runtime import FaultKind
from .conditions import Condition, broken_rule

#: A graph with more nodes is not spelled out.
_MOST_NODES = 4
_LONGEST_QUOTE = 90

_EFFECTS = {
    FaultKind.wrong_result: "gives a wrong result",
    FaultKind.garbage_shape: "gives an absurd shape",
    FaultKind.overrun: "writes outside its output",
    FaultKind.overread: "reads outside its input",
    FaultKind.input_modified: "changes its input",
    FaultKind.leaked_memory: "leaks memory",
    FaultKind.leaked_thread: "leaks a thread",
    FaultKind.leaked_descriptor: "leaks a file descriptor",
    FaultKind.float_state: "leaves the floating-point mode changed",
    FaultKind.heap_corruption: "damages the heap",
    FaultKind.hang: "never returns",
    FaultKind.runaway_memory: "allocates without end",
    FaultKind.biased: "does not round to nearest",
    FaultKind.inconsistent: "gives other numbers on another code path",
    FaultKind.accepts_invalid: "is accepted",
    FaultKind.slower: "is slower than on the reference",
    FaultKind.abort: "aborts",
    FaultKind.crash: "crashes",
}
#: A title ends with these words for its conditions. Those in `_THINGS` come before them, after "with".
_CIRCUMSTANCES: dict[str, str] = {
    Condition.fusion: "when fused",
    Condition.history: "after other shapes",
    Condition.threads: "on several threads",
    Condition.earlier_cases: "after other runtimes in its process",
    Condition.intermittent: "now and then",
    Condition.several_runtimes: "in several runtimes",
    Condition.shared_subgraph: "made from one subgraph object",
    Condition.reshapes_first: "all reshaped before any is set up",
    Condition.late_runtime: "one made after another has run",
    Condition.early_deletion: "one deleted before the end",
    Condition.least_alignment: "in unaligned buffers",
    Condition.repeated_setup: "when set up again without a reshape",
    Condition.repeated_invoke: "when invoked again without a setup",
    Condition.refused_step: "after a refused reshape",
}
_SHOWN_ELSEWHERE = (Condition.repeated_operand, Condition.huge_values, Condition.non_finite_values)
_THINGS: dict[str, str] = {
    Condition.bounds: "output bounds",
    Condition.shared_workspace: "a shared workspace",
    Condition.weights_cache: "a weights cache",
    Condition.hard_finalization: "hard finalization",
    Condition.cache_provider: "the caller's own provider",
    Condition.bias: "a bias",
    Condition.dead_node: "an unused node",
    Condition.empty_tensor: "an empty tensor",
    Condition.persistent_value: "a persistent value",
    Condition.input_output_value: "a value that is both input and output",
    Condition.pack_to_fp16: "a constant packed to fp16",
    Condition.fp16_scales: "fp16 scales",
    Condition.channel_zero_points: "a zero point for each channel",
    Condition.dynamic_weights: "weights that are not static",
    Condition.extreme_scales: "scales far apart",
}


def title_of(case: Case, fault: Fault, conditions: Sequence[str]) -> str:
    datatypes = _listed(dict.fromkeys(str(value.datatype) for value in case.subgraph.values.values()))
    claim = f"{_expression(case, fault)} {_effect(fault)}" + (f" in {datatypes}" if datatypes else "")
    if refusal := fault.rule and broken_rule(case, fault.step):
        return f"{claim}, and is invalid: {_cut(refusal.message)}"
    things = [_THINGS.get(one, one) for one in conditions if one not in (*_CIRCUMSTANCES, *_SHOWN_ELSEWHERE)]
    needs = [f"with {_listed(things)}"] if things else []
    return ", ".join([claim, *needs, *(words for one, words in _CIRCUMSTANCES.items() if one in conditions)])


def _effect(fault: Fault) -> str:
    incident = fault.incident
    if fault.kind is FaultKind.wrong_result and fault.element:
        got, right = _told_apart(fault.element.got, fault.element.expected)
        return f"gives {got} instead of {right}"
    if fault.shapes:
        return f"gives the shape {list(fault.shapes[0])} instead of {list(fault.shapes[1])}"
    if fault.status:
        return f"is refused with {fault.status}"
    if incident and incident.assertion:
        return f"fails the assertion `{_cut(incident.assertion)}`"
    if incident and incident.exception:
        return f"raises {incident.exception}"
    if incident and fault.kind is FaultKind.crash and incident.signal:
        return f"crashes with {incident.signal}"
    return _EFFECTS.get(fault.kind, "fails")


def _expression(case: Case, fault: Fault) -> str:
    """Writes the graph as nested calls. An intermediate value that is read twice keeps its name, and is given after."""
    nodes = case.subgraph.nodes
    if not 0 < len(nodes) <= _MOST_NODES:
        return f"A graph of {len(nodes)} nodes"
    reads = Counter(value for node in nodes for value in node.inputs)
    given = case.steps[fault.step or 0].inputs if case.steps else {}
    spelled: dict[Value, str] = {}
    results: list[str] = []
    shared: list[str] = []
    for node in nodes:
        operands = (spelled.get(value) or _operand(value, given.get(value.name), node, fault) for value in node.inputs)
        call = f"{node.op}({', '.join(operands)})"
        read = [value for value in node.outputs if reads[value] and not value.is_state]
        if not read:
            results.append(call)
        elif sum(reads[value] for value in read) == 1:
            spelled[read[0]] = call
        else:
            names = {value: "tuvwxyz"[min(len(shared), 6)] + "'" * place for place, value in enumerate(read)}
            spelled |= names
            shared.append(f"{', '.join(names.values())} = {call}")
    return " beside ".join(results) + (f", where {_listed(shared)}," if shared else "")


def _operand(value: Value, fed: Array | None, node: Node, fault: Fault) -> str:
    """Gives an operand's one number, if it has one and the numbers matter, or else its shape."""
    array = value.data if fed is None else fed
    shape = list(value.shape or () if array is None else array.shape)
    numbers_matter = fault.kind in (FaultKind.wrong_result, FaultKind.hang, FaultKind.crash)
    if array is not None and array.size == 1 and numbers_matter and OPS[node.op].is_elementwise:
        return _number(float(array.ravel()[0]), 4)
    return f"{'constant' if value.is_static else 'x'}{shape}"


def _told_apart(got: float, right: float) -> tuple[str, str]:
    """Writes two numbers with as few digits as show their difference."""
    pairs = ((_number(got, digits), _number(right, digits)) for digits in (3, 5, 7))
    return next((pair for pair in pairs if pair[0] != pair[1]), (_number(got, 10), _number(right, 10)))


def _number(number: float, digits: int) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "infinity" if number > 0 else "-infinity"
    if number.is_integer() and abs(number) <= 2**31:
        return f"{number:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.{digits}g}")


def _listed(names: Iterable[str]) -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
