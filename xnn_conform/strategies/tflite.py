"""Keeping to what a TFLite file can hold and LiteRT allows, and drawing TFLite's own options."""

import math
from contextlib import suppress

from ..core import QUANTIZED, Datatype, Node, Refusal
from ..graph import Case
from ..graph.entry_points import TfliteSpelling
from ..litert.lowering import model_of, resized
from ..litert.names import DELEGATE_FLAGS
from ..ops import OPS
from ..ops.windows import SAME_PADDING, declared_axes
from .choices import Choices
from .data import Encoding

_ACTIVATIONS = ((0.0, math.inf), (0.0, 6.0), (-1.0, 1.0))
#: The operators that fuse an activation. Any other's bounds are operators that the delegate takes only for floats.
_FUSING = ("add", "subtract", "multiply", "divide", "fully_connected")
#: LiteRT's kernels fix the scale of these operators' results, and the code of zero counted from the least.
_FIXED_ENCODINGS = {"sigmoid": (1 / 256, 0), "softmax": (1 / 256, 0), "tanh": (1 / 128, 128)}
_SPELLINGS = {
    "static_slice_v3": (TfliteSpelling.slice_by_numbers, TfliteSpelling.slice_by_lengths),
    "static_slice": (TfliteSpelling.int64_indices,),
    "static_transpose": (TfliteSpelling.negative_axes,),
    "static_reshape": (TfliteSpelling.shape_as_option,),
    "fully_connected": (TfliteSpelling.flattening,),
}
#: Those that the delegate cannot be asked for.
_LOST_FLAGS = frozenset({"basic_profiling", "no_operator_fusion"})


def restrict(draw: Choices, node: Node) -> None:
    """Changes the parameters of a new node to the nearest that TFLite has. Its result's shape is not yet known."""
    params, source, result = node.params, node.inputs[0], node.outputs[0]
    paddings = [name for name, amount in params.items() if "padding_" in name and name != "padding_value" and amount]
    if OPS[node.op].family == "pooling":
        params.update({name: 1 for name in params if name.startswith("dilation")} | dict.fromkeys(paddings, 0))
        node.flags |= {SAME_PADDING} if paddings else set()
    elif node.op == "deconvolution_2d":
        params.update(dilation_height=1, dilation_width=1)
        if paddings:
            rows, columns = (axis.with_same_padding(axis.stride) for axis in declared_axes(node))
            params.update(padding_top=rows.before, padding_bottom=rows.after, adjustment_height=0)
            params.update(padding_left=columns.before, padding_right=columns.after, adjustment_width=0)
    elif node.op == "elu":
        params["alpha"] = 1.0
    elif node.op == "static_constant_pad":
        params["padding_value"] = 0.0
    elif node.op == "clamp" and draw.chance(0.4):
        params["min"], params["max"] = draw.choice(_ACTIVATIONS)
    if result.datatype in QUANTIZED and result.scale is None and (encoding := _encoding(node.op, Encoding.of(source))):
        _, result.scale, result.zero_point = encoding


def _encoding(op: str, source: Encoding) -> Encoding | None:
    if op in _FIXED_ENCODINGS:
        scale, zero = _FIXED_ENCODINGS[op]
        return Encoding(source.datatype, scale, zero - 128 * (source.datatype is Datatype.qint8))
    return source if op in ("static_max", "static_min") or OPS[op].family == "pooling" else None


def bounds(draw: Choices, node: Node, drawn: tuple[float, float]) -> tuple[float, float]:
    """Gives the bounds of an activation in place of those that were drawn. Floats often keep theirs."""
    if node.outputs[0].datatype.is_float and draw.chance(0.4):
        return drawn
    fuses = node.op in _FUSING or OPS[node.op].family in ("convolution", "pooling")
    return draw.choice(_ACTIVATIONS) if fuses else (-math.inf, math.inf)


def vary_options(draw: Choices, case: Case) -> None:
    """Draws how the file is to spell its operators, and the delegate's flags."""
    options = [draw.choice(_SPELLINGS[op]) for op in case.ops if op in _SPELLINGS]
    case.entry_points = frozenset(option for option in options if draw.chance(0.4))
    rare = draw.some(transient_indirection_buffer=0.04, slow_consistent_arithmetic=0.02)
    has_layers = any(OPS[op].multiplies for op in case.ops)
    case.flags = case.flags.union(rare, draw.some(hint_sparse_inference=0.08 * has_layers)) - _LOST_FLAGS
    with suppress(Refusal):  # The backend will say that it is unsupported.
        _keep_steps_of_one_file(case)


def _keep_steps_of_one_file(case: Case) -> None:
    """Leaves out the steps that resizing the model cannot make, and what `CompiledModel` cannot do in the others."""
    graph, declared = case.subgraph, model_of(case.subgraph, {}, case.entry_points)
    models = {}
    for step in case.steps:
        with suppress(Refusal):
            models[step] = resized(declared, graph, step.shapes)
    if not models:
        for value in graph.inputs:
            value.shape = case.steps[0].shapes[value.name]
        declared = models[case.steps[0]] = model_of(graph, {})
    case.steps = list(models)
    if any(model.has_empty_tensor for model in (declared, *models.values())):
        case.flags, case.weights_cache = case.flags.difference(DELEGATE_FLAGS), None
