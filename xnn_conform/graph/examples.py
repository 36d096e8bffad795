"""Ordinary cases of one node, made from the example in each operator's record."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node, Role, Shape, Value
from ..ops import OPS, find_op, make_node
from .case import Case, Step
from .subgraph import Subgraph

#: Of quantized inputs and results, and of quantized filters.
_SCALE, _FILTER_SCALE = 2**-5, 2**-10
_BLOCK_SIZE = 32


def example_case(op: str, datatype: str, channels: int = 32, side: int = 4) -> Case:
    """A valid case of one node, on an image of `side` by `side` pixels, with ordinary numbers and static weights.

    `side` is at least 3. An operator that needs a multiple of 2 or 4 gets the next such size.
    """
    return example_like(example_node(op, datatype), channels, side)


def example_node(op: str, datatype: str) -> Node:
    """A node whose operands have the datatypes and roles that are usual in this cell, but no shapes."""
    record, datatype = find_op(op), Datatype(datatype)
    if datatype not in record.datatypes:
        raise ValueError(f"{op} takes {', '.join(record.datatypes)}, not {datatype}")
    others = {"input_index": Datatype.int32, "output_index": Datatype.int32}
    if datatype in QUANTIZED:
        others["bias"] = Datatype.qint32
    if datatype is Datatype.fp16 and record.family == "convolution":  # Older builds take no others.
        others |= {"filter": Datatype.fp32, "bias": Datatype.fp32}
    if op == "convert":
        others["output"] = Datatype.fp16 if datatype is Datatype.fp32 else Datatype.fp32

    def operand(name: str) -> Value:
        role = Role.static if name in ("filter", "bias", "weights") else Role.input
        return Value(name, others.get(name, datatype), role)

    inputs = record.inputs if record.multiplies else record.inputs[: len(record.inputs) - record.optional_inputs]
    return make_node(op, map(operand, inputs), map(operand, record.outputs))


def example_like(node: Node, channels: int = 32, side: int = 4, changes: Mapping[str, Any] | None = None) -> Case:
    """As `example_case`, but each operand has the datatype of this node's, and is static if that is.

    A qdint8 input comes with the node that quantizes it. `changes` replace the example's shapes, parameters
    and `flags`.
    """
    if side < 3 or channels < 1:
        raise ValueError(f"an example needs a side of at least 3 and a channel, not {side} and {channels}")
    op, subgraph, random = OPS[node.op], Subgraph(), np.random.default_rng(0)
    example, arrays = {**op.example(side, channels), **(changes or {})}, {}

    def define(name: str, model: Value, role: Role, shape: Shape | None = None) -> Value:
        value = subgraph.values[name] = Value(name, model.datatype, role, shape, scale_datatype=model.scale_datatype)
        value.num_nonbatch_dims = model.num_nonbatch_dims
        is_weight = op.multiplies and name in op.inputs[1:]
        if value.datatype.has_scale:
            _quantize(value, model, (_FILTER_SCALE * (_SCALE if name == "bias" else 1)) if is_weight else _SCALE)
        if role is Role.static:
            value.data = _elements(value, is_weight, random)
        elif role is Role.input:
            arrays[name] = _elements(value, is_weight, random)
        return value

    inputs = []
    for name, model in zip(op.inputs, node.inputs, strict=False):
        shape = example.get(name, (1, side, side, channels))
        if model.datatype is Datatype.qdint8:
            floats = define("floats", node.outputs[0], Role.input, shape)
            inputs.append(define(name, model, Role.internal, shape))
            subgraph.nodes.append(make_node("convert", [floats], inputs[-1:]))
        else:
            inputs.append(define(name, model, Role.static if model.is_static else Role.input, shape))
    names = op.outputs[: len(op.outputs) - op.optional_outputs]
    outputs = [define(name, model, Role.output) for name, model in zip(names, node.outputs, strict=False)]
    flags = example.pop("flags", ())
    params = {name: given for name, given in example.items() if name not in op.inputs}
    subgraph.nodes.append(make_node(op.name, inputs, outputs, params, flags))
    return Case(subgraph, [Step(arrays)])


def _quantize(value: Value, model: Value, scale: float) -> None:
    """Gives a value one scale throughout, in the form that its datatype asks for."""
    value.zero_point = model.zero_point if value.datatype.is_packed else 128 * (value.datatype is Datatype.quint8)
    if not value.datatype.has_many_scales:
        value.scale = scale
        return
    shape = value.shape or (1,)
    # The output channels come first, except in a depthwise filter and in a stack of matrices.
    is_stack = value.name == "input2"
    value.channel_dim = len(shape) - 1 if is_stack or shape[0] == 1 else 0
    count = shape[value.channel_dim] * (math.prod(shape[:-2]) if is_stack else 1)
    if value.datatype is Datatype.qbint4:
        value.block_size, count = _BLOCK_SIZE, math.prod(shape) // _BLOCK_SIZE
    value.scales = np.full(count, scale, np.float32)
    value.zero_points = None if model.zero_points is None else np.zeros(count, np.float32)


def _elements(value: Value, is_weight: bool, random: np.random.Generator) -> Array:
    """Small weights of both signs, and otherwise positive numbers, which are in the domain of every operator."""
    datatype, shape = value.datatype, value.shape or ()
    if datatype.is_float:
        numbers = random.integers(-63, 64, shape) * _FILTER_SCALE if is_weight else random.uniform(0.25, 2, shape)
        return numbers.astype(datatype.storage)
    if datatype.is_packed:
        return random.integers(0, 2**datatype.bits, shape, datatype.storage)
    # An int32 may be an exponent, a shift, or a place in a window of 2 by 2.
    least, greatest = (-63, 64) if is_weight else (1, 4) if datatype is Datatype.int32 else (8, 64)
    return (random.integers(least, greatest, shape) + value.zero_point).astype(datatype.storage)
