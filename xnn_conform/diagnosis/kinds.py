"""Telling a kind of node that a backend lacks from one layer that it refuses.

A delegate leaves the first to the host. It hands the second over, and the model then does not load.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..core import QUANTIZED, Datatype, Node, Role, Shape, Value
from ..golden.encoding import accumulator_unit
from ..graph import Case, Step, Subgraph
from ..isolation.worker import Worker
from ..ops import OPS, make_node
from .excerpts import is_quantizer

_CHANNELS = 32
_IMAGE = (1, 4, 4, _CHANNELS)
_KERNEL = {"kernel_height": 3, "kernel_width": 3}
_DENSE = _KERNEL | {"group_input_channels": _CHANNELS, "group_output_channels": _CHANNELS}
#: For each layer: the shape of an ordinary filter, the axis of its output channels, and the parameters that go with it.
_LAYERS: dict[str, tuple[Shape, int, dict[str, Any]]] = {
    "convolution_2d": ((_CHANNELS, 3, 3, _CHANNELS), 0, _DENSE),
    "deconvolution_2d": ((_CHANNELS, 3, 3, _CHANNELS), 0, _DENSE),
    "depthwise_convolution_2d": ((1, 3, 3, _CHANNELS), 3, _KERNEL | {"input_channels": _CHANNELS}),
    "fully_connected": ((_CHANNELS, _CHANNELS), 0, {}),
    "batch_matrix_multiply": ((1, 1, _CHANNELS, _CHANNELS), 3, {}),
}
#: For the other operators, by name. Each suits an image.
_PARAMS = {
    "alpha": 1,
    "negative_slope": 0.5,
    "reduction_axes": [1, 2],
    "axis": 3,
    "block_size": 2,
    "new_shape": _IMAGE,
    "new_axes": [0],
    "perm": [0, 2, 1, 3],
    "offsets": [0, 1, 0, 0],
    "sizes": [1, 2, 2, 2],
    "pre_paddings": [0, 1, 1, 0],
    "post_paddings": [0, 1, 1, 0],
    "new_height": 6,
    "new_width": 6,
    "pooling_height": 2,
    "pooling_width": 2,
}


class Kinds:
    """A kind is an operator with its datatypes. The backend has it if it runs an ordinary small node of that kind."""

    def __init__(self, worker: Worker, flags: frozenset[str] = frozenset()) -> None:
        self._worker, self._flags = worker, flags
        self._known: dict[object, bool] = {}

    def has(self, node: Node) -> bool:
        if self._worker.profile.complete or is_quantizer(node):
            return True
        # A layer may need its weights to be static.
        is_layer, operands = node.op in _LAYERS, (*node.inputs, *node.outputs)
        values = [(value.datatype, value.scale_datatype, value.is_static and is_layer) for value in operands]
        if (kind := (node.op, *values)) not in self._known:
            self._known[kind] = self._accepts(_ordinary(node, self._flags))
        return self._known[kind]

    def why_refused(self, case: Case) -> str:
        """XNNPACK gives only a status. This finds what it is about the case's last node that makes the difference."""
        node = case.subgraph.nodes[-1]
        if node.inputs[0].datatype in QUANTIZED and self._accepts(_with_plain_scales(case)):
            return f"{_scales_text(node)}; with scales of 1 the same layer runs"
        shapes = " and ".join(str(list(value.shape or ())) for value in node.inputs)
        defaults = {param.name: param.default for param in OPS[node.op].params}
        given = [f"{name}={setting}" for name, setting in node.params.items() if setting != defaults[name]]
        settings = ", ".join([*given, *sorted(node.flags)])
        return f"it takes operands of {shapes}{settings and ', with '}{settings}"

    def _accepts(self, case: Case) -> bool:
        """A crash is no refusal: the model's own node will show it."""
        outcome = self._worker.run(case)
        return not outcome.status and not any(step.status for step in outcome.steps)


def _ordinary(node: Node, flags: frozenset[str]) -> Case:
    subgraph, inputs = Subgraph(), {}

    def like(value: Value, shape: Shape | None, role: Role, channel_dim: int = 0) -> Value:
        name = f"v{len(subgraph.values)}"
        twin = replace(_plain(value), name=name, role=role, shape=shape, data=None, channel_dim=channel_dim)
        if value.scales is not None:
            twin.scales, twin.block_size = np.ones(_CHANNELS, np.float32), value.block_size and _CHANNELS
        if role is Role.static:
            twin.data = np.ones(shape or (), value.datatype.storage)
        elif role is Role.input:
            inputs[name] = np.ones(shape or (), value.datatype.storage)
        subgraph.values[name] = twin
        return twin

    if node.op in _LAYERS:
        filter_shape, channel_dim, params = _LAYERS[node.op]
        layouts = [(_IMAGE, 0), (filter_shape, channel_dim), ((_CHANNELS,), 0)]
        roles = [Role.input, *(Role.static if value.is_static else Role.input for value in node.inputs[1:])]
    else:
        params = {param.name: _PARAMS[param.name] for param in OPS[node.op].params if param.name in _PARAMS}
        layouts, roles = [(_IMAGE, 0)] * len(node.inputs), [Role.input] * len(node.inputs)
    operands = []
    for value, (shape, axis), role in zip(node.inputs, layouts, roles, strict=False):
        if value.datatype is Datatype.qdint8:
            floats = like(node.outputs[0], shape, Role.input)
            operands.append(like(value, shape, Role.internal))
            subgraph.nodes.append(make_node("convert", [floats], operands[-1:], {}, ()))
        else:
            operands.append(like(value, shape, role, axis))
    results = [like(value, None, Role.output) for value in node.outputs]
    subgraph.nodes.append(make_node(node.op, operands, results, params, ()))
    return Case(subgraph, [Step(inputs)], flags)


def _plain(value: Value) -> Value:
    if value.scales is not None:
        return replace(value, scales=np.ones_like(value.scales))
    return replace(value, scale=value.scale and 1.0, zero_point=0)


def _with_plain_scales(case: Case) -> Case:
    subgraph = Subgraph()
    subgraph.values = {name: _plain(value) for name, value in case.subgraph.values.items()}
    for node in case.subgraph.nodes:
        inputs, outputs = (tuple(subgraph.values[one.name] for one in side) for side in (node.inputs, node.outputs))
        params = {name: setting for name, setting in node.params.items() if not name.startswith("output_m")}
        subgraph.nodes.append(make_node(node.op, inputs, outputs, params, node.flags))
    return replace(case, subgraph=subgraph)


def _scales_text(node: Node) -> str:
    unit = node.outputs[0].scale or 1
    if node.op in _LAYERS:
        ratios = accumulator_unit(node) / unit
        extreme = np.max(ratios) if np.max(ratios) > 1 else np.min(ratios)
        return f"its input's scale times its filter's is {extreme:.4g} times its output's"
    scales = " and ".join(f"{value.scale or 1:.4g} (zero point {value.zero_point})" for value in node.inputs)
    return f"its operands have the scales {scales}, and its output {unit:.4g} (zero point {node.outputs[0].zero_point})"
