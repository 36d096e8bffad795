"""Carrying intervals through a graph, step after step."""

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Array, Datatype, Node, Role, Value
from ..golden.encoding import accumulator_unit, decode_operand
from ..golden.formulas import only_moves
from ..golden.runtime import initial_contents
from ..graph import Case, Step, live_nodes
from ..ops import OPS
from ..ops.weights import is_narrowed
from ..runtime import Exemption, Profile
from .caveats import has_unaligned_rows
from .intervals import Interval
from .nodes import computed, moved
from .precision import FP32, Precision
from .storage import Contents, store


class Propagation:
    """Follows one runtime of a valid case, so it must be given the valid steps in order."""

    def __init__(self, case: Case, profile: Profile, runtime: int = 0) -> None:
        self.subgraph, self.profile = case.part(runtime), profile
        takes_hint = "hint_fp16_inference" in case.flags and not profile.computes_in_fp32
        self.halved = "force_fp16_inference" in case.flags or takes_hint
        self.nodes = live_nodes(self.subgraph)
        self.given = initial_contents(self.subgraph)
        self.written: dict[Value, Contents] = {}

    @np.errstate(all="ignore")
    def run(self, step: Step) -> dict[str, Contents]:
        """Carries a step's inputs through the graph, and gives what each output may hold."""
        self.given |= {value: step.inputs[value.name] for value in self.subgraph.inputs}
        self.written = {value: held for value, held in self.written.items() if not value.is_input}
        for node in self.nodes:
            precision = Precision.of(node, self.profile, halved=self.halved)
            inputs = [self._read(node, slot, precision) for slot in range(len(node.inputs))]
            if only_moves(node):
                results = moved(node, precision, inputs)
            else:
                results = computed(node, precision, [contents.carried for contents in inputs])
            if _has_open_weights(node, self.profile):
                anything = Interval.anything(results[0].stored.shape)
                results = [Contents(anything, anything)]
            self.written.update(zip(node.outputs, results, strict=True))
        outputs = {value.name: self.written[value] for value in self.subgraph.outputs}
        for node in self.nodes if Exemption.private_packing in self.profile.exemptions else ():
            if node.op == "pack_lh" and (name := node.outputs[0].name) in outputs:
                outputs[name] = outputs[name]._replace(stored=Interval.anything(outputs[name].stored.shape), signs=None)
        return outputs

    def _read(self, node: Node, slot: int, precision: Precision) -> Contents:
        value = node.inputs[slot]
        if value in self.written:
            return self.written[value]
        elements: Array = self.given[value]
        numbers = Interval.point(decode_operand(node, slot, elements))
        other = None if self.profile.defines_special_values else _other_reading(node, value, elements)
        if other is not None:
            numbers = numbers.hull(Interval.point(other))
        if self.halved and value.datatype is Datatype.fp32:
            # A bf16 layer narrows its fp32 weights, which by then may have been through fp16.
            halves = store(Interval.point(elements.astype(np.float64)), value, precision, code_slack=0).stored
            stored = halves.map(lambda ends: decode_operand(node, slot, ends))
            return Contents(stored, stored if other is None else stored.hull(numbers).hull(halves))
        if value.datatype in QUANTIZED or value.datatype not in CELL_DATATYPES:
            return Contents(Interval.point(elements), numbers)
        return Contents(numbers, numbers, numbers.low)

    @property
    def has_state(self) -> bool:
        return any(value.role is Role.persistent for value in self.subgraph.values.values())


def _other_reading(node: Node, value: Value, elements: Array) -> Array | None:
    """Reads a layer's filter or bias as it is declared, if we follow XNNPACK in reading it otherwise."""
    if not OPS[node.op].multiplies:
        return None
    if is_narrowed(node, value):  # The header says only that these are given in fp32 (xnnpack.h:82).
        return elements.astype(np.float64)
    if value.datatype in (Datatype.qint32, Datatype.qcint32):
        # The header gives a bias its own scale (xnnpack.h:359). The tests make that the accumulator's unit.
        declared = np.asarray(value.scale if value.scales is None else value.scales, np.float64)
        if not np.allclose(declared, accumulator_unit(node), rtol=FP32.epsilon, atol=0):
            return np.asarray(elements * declared)
    return None


def _has_open_weights(node: Node, profile: Profile) -> bool:
    """Whether the backend may read a packed filter in another way than we do."""
    if len(node.inputs) < 2 or not node.inputs[1].datatype.is_packed:
        return False
    source, weights = node.inputs[:2]
    if has_unaligned_rows(node) and Exemption.unaligned_4bit_rows in profile.exemptions:
        return True
    signed = source.datatype is Datatype.fp32 and weights.zero_point == 0
    return signed and Exemption.unsigned_4bit_codes in profile.exemptions
