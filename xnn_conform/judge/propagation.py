"""Carrying intervals through a graph, step after step."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Array, Datatype, Node, Refusal, Role, Shape, Value
from ..golden.encoding import decode_operand
from ..golden.formulas import only_moves
from ..golden.runtime import initial_contents
from ..graph import Case, Step, infer_shapes, live_nodes
from ..ops.reduction import GLOBAL_POOLINGS
from .intervals import Interval
from .nodes import computed, moved
from .precision import Precision
from .storage import Contents, store


class Propagation:
    """Follows one runtime of a valid case, so it must be given the valid steps in order."""

    def __init__(self, case: Case, *, foreign: bool) -> None:
        self.subgraph, self.foreign = case.subgraph, foreign
        self.halved = "force_fp16_inference" in case.flags or (foreign and "hint_fp16_inference" in case.flags)
        self.nodes = live_nodes(case.subgraph)
        self.given = initial_contents(case.subgraph)
        self.written: dict[Value, Contents] = {}

    @np.errstate(all="ignore")
    def run(self, step: Step) -> dict[str, Contents]:
        """What each output may hold."""
        self.given |= {value: step.inputs[value.name] for value in self.subgraph.inputs}
        for node in self.nodes:
            precision = Precision.of(node, foreign=self.foreign, halved=self.halved)
            inputs = [self._read(node, slot, precision) for slot in range(len(node.inputs))]
            if only_moves(node):
                results = moved(node, precision, inputs)
            else:
                results = computed(node, precision, [contents.carried for contents in inputs])
            if self.foreign and _has_open_values(node, [contents.carried.shape for contents in inputs]):
                anything = Interval.anything(results[0].stored.shape)
                results = [Contents(anything, anything)]
            self.written.update(zip(node.outputs, results, strict=True))
        outputs = {value.name: self.written[value] for value in self.subgraph.outputs}
        for node in self.nodes if self.foreign else ():
            if node.op == "pack_lh" and (name := node.outputs[0].name) in outputs:  # Its layout is private.
                outputs[name] = outputs[name]._replace(stored=Interval.anything(outputs[name].stored.shape), signs=None)
        return outputs

    def _read(self, node: Node, slot: int, precision: Precision) -> Contents:
        value = node.inputs[slot]
        if value in self.written:
            return self.written[value]
        elements: Array = self.given[value]
        numbers = Interval.point(decode_operand(node, slot, elements))
        if self.halved and value.datatype is Datatype.fp32:
            # A bf16 layer narrows its fp32 weights, which by then may have been through fp16.
            halves = store(Interval.point(elements.astype(np.float64)), value, precision, code_slack=0).stored
            stored = halves.map(lambda ends: decode_operand(node, slot, ends))
            return Contents(stored, stored)
        if value.datatype in QUANTIZED or value.datatype not in CELL_DATATYPES:
            return Contents(Interval.point(elements), numbers)
        return Contents(numbers, numbers, numbers.low)

    def has_open_shapes(self, shapes: Mapping[Value, Shape] | None) -> bool:
        """Whether a foreign backend may see other shapes in this step than we do. An invalid step has no `shapes`."""
        for node in self.subgraph.nodes if self.foreign else ():
            if "transpose_a" in node.flags:
                return True
            # XNNPACK fixes the axes of a global pooling from the declared rank.
            if node.op in GLOBAL_POOLINGS and shapes and len(shapes[node.inputs[0]]) != self._declared_rank(node):
                return True
        return False

    def _declared_rank(self, node: Node) -> int | None:
        source = node.inputs[0]
        if source.shape is not None:
            return len(source.shape)
        with suppress(Refusal):
            return len(infer_shapes(self.subgraph, {})[source])
        return None

    @property
    def has_state(self) -> bool:
        return any(value.role is Role.persistent for value in self.subgraph.values.values())


def _has_open_values(node: Node, shapes: list[Shape]) -> bool:
    """The ways of packing 4-bit weights on which XNNPACK's builds do not agree with each other or with us."""
    if len(node.inputs) < 2 or not node.inputs[1].datatype.is_4bit:
        return False
    source, weights = node.inputs[:2]
    rows, columns = shapes[1]
    odd = columns % 2 or ("transpose_weights" in node.flags and rows % 2)
    return bool(odd or (source.datatype is Datatype.fp32 and weights.zero_point == 0))
