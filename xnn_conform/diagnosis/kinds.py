"""Telling a kind of node that a backend lacks from one layer that it refuses.

A delegate leaves the first to the host. It hands the second over, and the model then does not load.
"""

from dataclasses import replace

import numpy as np

from ..core import QUANTIZED, Node, Role
from ..golden.encoding import accumulator_unit
from ..graph import Case
from ..graph.examples import example_like
from ..isolation.worker import Worker
from ..ops import OPS, is_quantizer
from ..ops.definition import OUTPUT_BOUNDS
from ..shrinking.edits import clone
from ..triage.refusals import LACKING


class Kinds:
    """Finds out which kinds of node a backend has, by running an ordinary small node of each.

    A kind is an operator with its datatypes.
    """

    def __init__(self, worker: Worker, flags: frozenset[str] = frozenset()) -> None:
        self._worker, self._flags = worker, flags
        self._known: dict[object, bool] = {}

    def has(self, node: Node) -> bool:
        if self._worker.profile.complete or is_quantizer(node):
            return True
        if not OPS[node.op].multiplies:  # Only a product may need its weights to be static.
            node = replace(node, inputs=tuple(replace(value, role=Role.input) for value in node.inputs))
        values = [(value.datatype, value.scale_datatype, value.is_static) for value in (*node.inputs, *node.outputs)]
        if (kind := (node.op, *values)) not in self._known:
            self._known[kind] = self._accepts(replace(example_like(node), flags=self._flags))
        return self._known[kind]

    def why_refused(self, case: Case) -> str:
        """Describes what the backend may object to in the case's last node, since XNNPACK gives only a status."""
        node = case.subgraph.nodes[-1]
        if node.inputs[0].datatype in QUANTIZED and self._accepts(_with_plain_scales(case)):
            return f"{_scales_text(node)}; with scales of 1 the same layer runs"
        shapes = " and ".join(str(list(value.shape or ())) for value in node.inputs)
        defaults = {param.name: param.default for param in OPS[node.op].params}
        given = [f"{name}={setting}" for name, setting in node.params.items() if setting != defaults[name]]
        settings = ", ".join([*given, *sorted(node.flags)])
        return f"it takes operands of {shapes}{settings and ', with '}{settings}"

    def _accepts(self, case: Case) -> bool:
        """Says whether the backend takes the case. A crash is no refusal, as the model's own node will show it."""
        outcome = self._worker.run(case)
        refused = (step for step in outcome.steps if step.refused_in != "invoke" or step.status in LACKING)
        return not outcome.status and not any(step.status for step in refused)


def _with_plain_scales(case: Case) -> Case:
    """A copy with scales of 1, and without the zero points of single scales or the bounds that go with them."""
    plain = clone(case)
    for value in plain.subgraph.values.values():
        if value.scales is not None:
            value.scales = np.ones_like(value.scales)
        else:
            value.scale, value.zero_point = value.scale and 1.0, 0
    for node in plain.subgraph.nodes:
        node.params |= {bound.name: bound.default for bound in OUTPUT_BOUNDS if bound.name in node.params}
    return plain


def _scales_text(node: Node) -> str:
    unit = node.outputs[0].scale or 1
    if OPS[node.op].multiplies:
        ratios = accumulator_unit(node) / unit
        extreme = np.max(ratios) if np.max(ratios) > 1 else np.min(ratios)
        return f"its input's scale times its filter's is {extreme:.4g} times its output's"
    scales = " and ".join(f"{value.scale or 1:.4g} (zero point {value.zero_point})" for value in node.inputs)
    return f"its operands have the scales {scales}, and its output {unit:.4g} (zero point {node.outputs[0].zero_point})"
