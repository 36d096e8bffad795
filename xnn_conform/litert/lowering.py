"""Turning each node into TFLite's operators. A node that they cannot express is refused as unsupported."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core import QUANTIZED, Datatype, Node, Role, Shape, Value
from ..core.registry import Registry
from ..golden.encoding import accumulator_unit
from ..graph import Subgraph, infer_shapes, live_nodes, validate
from ..graph.entry_points import TfliteSpelling
from ..ops.definition import bounds_of
from ..ops.movement import slice_ranges
from ..ops.reduction import GLOBAL_POOLINGS
from ..ops.windows import SAME_PADDING, declared_axes
from .model import ACTIVATIONS, Model, Tensor, cannot, integers
from .names import BINARY, BLOCKS, CONVOLUTIONS, ON_CODES, POOLINGS, REDUCTIONS, TFLITE_NAMES, UNARY

#: Adds a node's operators, given the tensor of its first operand. Gives the tensors of its results.
Lowering = Callable[[Model, Node, Tensor], Tensor | Sequence[Tensor]]
LOWERINGS = Registry[Lowering]()
lowers = LOWERINGS.register


def model_of(
    subgraph: Subgraph, inputs: Mapping[str, Shape], spellings: Iterable[str] = (), flags: Iterable[str] = ()
) -> Model:
    """Gives the model for these input shapes. Nodes on which nothing depends are left out, as a converter does."""
    validate(subgraph)
    m = Model(infer_shapes(subgraph, inputs), frozenset(spellings), frozenset(flags))
    m.inputs = {value.name: m.read(value) for value in subgraph.inputs}
    for node in live_nodes(subgraph):
        if node.op not in LOWERINGS:
            cannot(f"it has no operator for {node.op}")
        results = LOWERINGS[node.op](m, node, m.read(node.inputs[0]))
        for value, tensor in zip(node.outputs, [results] if isinstance(results, Tensor) else results, strict=True):
            m.write(value, tensor)
    m.outputs = {value.name: m.read(value) for value in subgraph.outputs}
    for name, tensor in m.outputs.items():
        tensor.name = name
    for operator in m.operators:
        encodings = {
            (*one.scales, one.zero_point) for one in (*operator.inputs, *operator.outputs) if one and one.scales
        }
        if operator.name in ON_CODES and len(encodings) > 1:
            cannot(f"{operator.name} works on the stored codes, so it cannot change a scale or a zero point")
    return m


def resized(model: Model, subgraph: Subgraph, inputs: Mapping[str, Shape]) -> Model:
    """Gives the model for other input shapes. Refuses unless resizing `model` computes the same."""
    if all(shape == model.inputs[name].shape for name, shape in inputs.items()):
        return model
    if any(len(shape) != len(model.inputs[name].shape) for name, shape in inputs.items()):
        cannot("its inputs keep their ranks")
    other = model_of(subgraph, inputs, model.spellings, model.flags)
    if [one.meaning for one in other.operators] != [one.meaning for one in model.operators]:
        cannot("one of its operators fixes a size that this step changes")
    return other


# Elementwise operators and reductions


@lowers(*UNARY.values())
def _unary(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add(TFLITE_NAMES[node.op], [x], m.result(node))


@lowers("gelu", "approxgelu")
def _gelu(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("GELU", [x], m.result(node), approximate=node.op == "approxgelu")


@lowers("elu")
def _elu(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("ELU", [x], m.result(node)) if node.params["alpha"] == 1 else cannot("the alpha of its ELU is 1")


@lowers("leaky_relu")
def _leaky_relu(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("LEAKY_RELU", [x], m.result(node), alpha=node.params["negative_slope"])


@lowers("clamp")
def _clamp(m: Model, node: Node, x: Tensor) -> Tensor:
    activation, result = ACTIVATIONS.get(bounds_of(node)), m.result(node)
    if activation == "NONE":
        return m.add("MAXIMUM", [x, m.scalar(node.outputs[0], -math.inf)], result)
    if activation and x.type != "INT32":
        return m.add(activation, [x], result)
    is_encoded_alike = (x.scales, x.zero_point) == (result.scales, result.zero_point)
    return m.bounded(node, x if is_encoded_alike else m.add("QUANTIZE", [x], result))


@lowers("convert")
def _convert(m: Model, node: Node, x: Tensor) -> Tensor:
    source, target = node.inputs[0].datatype, node.outputs[0].datatype
    if target is Datatype.qdint8 and source.is_float:  # A layer with quantized weights quantizes its own input.
        return x
    if source.is_float and target.is_float:
        return m.add("CAST", [x], m.result(node))
    if target in QUANTIZED and (source is Datatype.fp32 or source in QUANTIZED):
        return m.add("QUANTIZE", [x], m.result(node))
    if source not in QUANTIZED or target is not Datatype.fp32:
        cannot(f"it has no such conversion from {source} to {target}")
    return m.add("DEQUANTIZE", [x], m.result(node))


@lowers(*BINARY.values())
def _binary(m: Model, node: Node, x: Tensor) -> Tensor:
    name, operands = TFLITE_NAMES[node.op], [x, m.read(node.inputs[1])]
    if name in ("DIV", "POW") and x.type == "INT32":
        cannot(f"its {name} of integers rounds in another way")
    if name in ("ADD", "DIV", "MUL", "SUB"):
        return m.add_bounded(node, name, operands)
    return m.bounded(node, m.add(name, operands, m.result(node)))


@lowers(*REDUCTIONS.values(), *GLOBAL_POOLINGS)
def _reduction(m: Model, node: Node, x: Tensor) -> Tensor:
    if node.op in GLOBAL_POOLINGS:
        name, axes = "MEAN" if "average" in node.op else "SUM", [-3, -2] if node.op.endswith("2d") else [-2]
    else:
        name, axes = TFLITE_NAMES[node.op], node.params["reduction_axes"]
    return m.bounded(node, m.add(name, [x, integers(axes)], m.result(node), keepDims="keep_dims" in node.flags))


@lowers("softmax")
def _softmax(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("SOFTMAX", [x], m.result(node), beta=1.0)


# Operators that move elements


@lowers("copy", "static_reshape", "static_expand_dims", "fuse_dims", "split_dim")
def _reshape(m: Model, node: Node, x: Tensor) -> Tensor:
    source, target = node.inputs[0], node.outputs[0]
    if node.op == "copy" and (target.role is Role.persistent or (source.role, target.role) == _READ_OF_A_VARIABLE):
        return x
    sizes = list(m.shapes[target])
    # One size is left open, so that the model can be resized.
    if node.op == "static_reshape":
        free = [axis for axis, size in enumerate(node.params["new_shape"]) if not size]
    else:
        free = [axis for axis in range(len(sizes)) if axis not in node.params.get("new_axes", ())]
    if free and len(sizes) > 1 and all(size for axis, size in enumerate(sizes) if axis != free[0]):
        sizes[free[0]] = -1
    if m.spells(TfliteSpelling.shape_as_option) and sizes and 0 not in sizes:
        return m.add("RESHAPE", [x], m.result(node), newShape=sizes)
    return m.add("RESHAPE", [x, integers(sizes)], m.result(node))


_READ_OF_A_VARIABLE = (Role.persistent, Role.internal)


@lowers("concatenate")
def _concatenate(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("CONCATENATION", list(map(m.read, node.inputs)), m.result(node), axis=node.params["axis"])


@lowers("even_split")
def _split(m: Model, node: Node, x: Tensor) -> list[Tensor]:
    parts = list(map(m.tensor_of, node.outputs))
    m.add("SPLIT", [integers(node.params["split_dim"]), x], *parts, numSplits=len(parts))
    return parts


@lowers("static_broadcast")
def _broadcast(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add("BROADCAST_TO", [x, integers(m.shapes[node.outputs[0]])], m.result(node))


@lowers("static_slice")
def _slice(m: Model, node: Node, x: Tensor) -> Tensor:
    result, type = m.result(node), "INT64" if m.spells(TfliteSpelling.int64_indices) else "INT32"
    begins = [offset + size * (offset < 0) for offset, size in zip(node.params["offsets"], x.shape, strict=True)]
    return m.add("SLICE", [x, integers(begins, type), integers(result.shape, type)], result)


@lowers("static_slice_v3")
def _strided_slice(m: Model, node: Node, x: Tensor) -> Tensor:
    begins, ends, options = node.params["begins"], node.params["ends"], {}
    if m.spells(TfliteSpelling.slice_by_numbers):
        ranges = [(first if count else 0, count) for first, count in slice_ranges(node, x.shape)]
        begins, ends = [first for first, _ in ranges], [first + count for first, count in ranges]
    elif m.spells(TfliteSpelling.slice_by_lengths):
        ranges = slice_ranges(node, x.shape)
        begins, ends, options = [first for first, _ in ranges], [count for _, count in ranges], {"offset": 1}
    else:
        options = {"beginMask": _mask_of_zeros(begins), "endMask": _mask_of_zeros(ends)}
    bounds = map(integers, (begins, ends, [1] * len(begins)))
    return m.add("STRIDED_SLICE", [x, *bounds], m.result(node), **options)


def _mask_of_zeros(numbers: Sequence[int]) -> int:
    return sum(1 << axis for axis, number in enumerate(numbers) if not number)


@lowers("static_transpose")
def _transpose(m: Model, node: Node, x: Tensor) -> Tensor:
    perm = np.array(node.params["perm"]) - len(x.shape) * m.spells(TfliteSpelling.negative_axes)
    return m.add("TRANSPOSE", [x, integers(perm)], m.result(node))


@lowers("static_constant_pad")
def _pad(m: Model, node: Node, x: Tensor) -> Tensor:
    paddings = integers(np.transpose([node.params["pre_paddings"], node.params["post_paddings"]]))
    filler = node.params["padding_value"]
    if filler == 0 and math.copysign(1, filler) > 0:
        return m.add("PAD", [x, paddings], m.result(node))
    return m.add("PADV2", [x, paddings, m.scalar(node.outputs[0], filler)], m.result(node))


@lowers(*BLOCKS.values())
def _blocks(m: Model, node: Node, x: Tensor) -> Tensor:
    return m.add(TFLITE_NAMES[node.op], [x], m.result(node), blockSize=node.params["block_size"])


# Layers


@lowers("static_resize_bilinear_2d")
def _resize(m: Model, node: Node, x: Tensor) -> Tensor:
    size, aligned = integers([node.params["new_height"], node.params["new_width"]]), "align_corners" in node.flags
    centred = not aligned and "tensorflow_legacy_mode" not in node.flags
    return m.add("RESIZE_BILINEAR", [x, size], m.result(node), alignCorners=aligned, halfPixelCenters=centred)


def _padding(node: Node, x: Tensor) -> str | None:
    """Gives the name of the padding that a window has on this image, if TFLite has one."""
    axes = declared_axes(node)
    if SAME_PADDING not in node.flags and not any(axis.before or axis.after for axis in axes):
        return "VALID"
    is_same = all(axis == axis.with_same_padding(size) for axis, size in zip(axes, x.shape[1:3], strict=True))
    return "SAME" if is_same or SAME_PADDING in node.flags else None


@lowers(*POOLINGS.values())
def _pooling(m: Model, node: Node, x: Tensor) -> Tensor:
    (rows, columns), padding = declared_axes(node), _padding(node, x)
    if not padding or rows.dilation * columns.dilation > 1:
        cannot("its poolings have no dilation, and no padding but SAME")
    window = {"filterHeight": rows.kernel, "filterWidth": columns.kernel, "strideH": rows.stride}
    return m.add_bounded(node, TFLITE_NAMES[node.op], [x], padding=padding, strideW=columns.stride, **window)


def _weights(m: Model, node: Node, x: Tensor, value: Value) -> Tensor:
    """Gives a layer's filter or bias, as floats if the layer computes with floats."""
    tensor = m.read(value)
    if value.is_static and value is node.inputs[1] and "hint_sparse_inference" in m.flags:
        tensor = m.densified(tensor) if tensor.type in ("FLOAT32", "FLOAT16", "INT8") else tensor
    if node.inputs[0].datatype is Datatype.fp32 and value.datatype is not Datatype.fp32:
        return m.dequantized(tensor)
    if x.type.endswith("16") and value.datatype.is_float and tensor.type != x.type:
        cannot(f"a layer of {x.type} takes no weights of {tensor.type}")
    return tensor


def _layer_operands(m: Model, node: Node, x: Tensor, row_dims: int) -> list[Tensor | None]:
    """Gives the filter and the bias. A dynamically quantized input must have a scale for each `row_dims` axes."""
    source, filter = node.inputs[:2]
    if source.datatype is Datatype.qdint8 and source.num_nonbatch_dims != row_dims:
        cannot(f"its layers quantize {row_dims} axes together, not {source.num_nonbatch_dims}")
    if source.datatype is Datatype.fp32 and filter.datatype.is_packed:
        cannot(f"it has no {filter.datatype} weights for arithmetic in floats")
    weights = _weights(m, node, x, filter)
    bias = _weights(m, node, x, node.inputs[2]) if node.inputs[2:] else None
    return [weights, _in_accumulator_units(node, bias) if bias and bias.scales else bias]


def _in_accumulator_units(node: Node, bias: Tensor) -> Tensor:
    """XNNPACK ignores the scale that a bias declares, but LiteRT checks it."""
    scales = np.ravel(accumulator_unit(node)).astype(np.float32).tolist()
    if bias.data is not None:
        return replace(bias, scales=scales, channel_dim=0)
    bias.scales = scales
    return bias


def _zero_bias(node: Node, result: Tensor) -> Tensor:
    """The delegate takes no convolution without a bias."""
    datatype = Datatype.int32 if result.scales else node.outputs[0].datatype
    zeros = np.zeros(result.shape[-1], datatype.storage)
    bias = Tensor(f"{result.name}/bias", "INT32" if result.scales else result.type, zeros.shape, zeros)
    return _in_accumulator_units(node, bias) if result.scales else bias


@lowers(*CONVOLUTIONS.values())
def _convolution(m: Model, node: Node, x: Tensor) -> Tensor:
    (rows, columns), padding = declared_axes(node), _padding(node, x)
    filter, bias = _layer_operands(m, node, x, 3)
    if not padding:
        paddings = np.array([(0, 0), (rows.before, rows.after), (columns.before, columns.after), (0, 0)])
        x = m.add("PAD", [x, integers(paddings)], x.like("padded", shape=tuple((x.shape + paddings.sum(1)).tolist())))
    options = {"strideH": rows.stride, "strideW": columns.stride}
    options |= {"dilationHFactor": rows.dilation, "dilationWFactor": columns.dilation}
    if "depth_multiplier" in node.params:
        options["depthMultiplier"] = node.params["depth_multiplier"]
    operands = [x, filter, bias or _zero_bias(node, m.result(node))]
    return m.add_bounded(node, TFLITE_NAMES[node.op], operands, padding=padding or "VALID", **options)


@lowers("deconvolution_2d")
def _deconvolution(m: Model, node: Node, x: Tensor) -> Tensor:
    """Its padding must be that of a convolution which would turn the output back into the input."""
    axes, shape = declared_axes(node), m.shapes[node.outputs[0]]
    is_padded = any(axis.before or axis.after for axis in axes)
    for axis, given, made in zip(axes, x.shape[1:3], shape[1:3], strict=True):
        back = axis.with_same_padding(made) if is_padded else axis
        if back != axis or back.output_size(made) != given or axis.dilation * node.params["groups"] > 1:
            cannot("its transposed convolution has no groups, no dilation, and no padding but SAME")
    filter, bias = _layer_operands(m, node, x, 3)
    operands, strides = [integers(shape), filter, x, *([bias] if bias else [])], [axis.stride for axis in axes]
    padding = "SAME" if is_padded else "VALID"
    return m.add_bounded(node, "TRANSPOSE_CONV", operands, padding=padding, strideH=strides[0], strideW=strides[1])


@lowers("fully_connected")
def _fully_connected(m: Model, node: Node, x: Tensor) -> Tensor:
    if "transpose_weights" in node.flags:
        cannot("the filter of its fully connected layer is never transposed")
    flattens = "tensorflow_reshape_2d" in node.flags or (len(x.shape) == 2 and m.spells(TfliteSpelling.flattening))
    operands, is_hybrid = [x, *_layer_operands(m, node, x, 1)], node.inputs[0].datatype is Datatype.qdint8
    return m.add_bounded(
        node, "FULLY_CONNECTED", operands, keepNumDims=not flattens, asymmetricQuantizeInputs=is_hybrid
    )


@lowers("batch_matrix_multiply")
def _batch_multiply(m: Model, node: Node, x: Tensor) -> Tensor:
    right, is_hybrid = node.inputs[1], node.inputs[0].datatype is Datatype.qdint8
    if right.scales is not None and right.scales.size != m.shapes[right][right.channel_dim]:
        cannot("the matrices of a batch share their scales")
    if is_hybrid and "transpose_a" in node.flags:
        cannot("it would quantize the other axis of a transposed operand")
    options = {"adjX": "transpose_a" in node.flags, "adjY": "transpose_b" in node.flags}
    operands = [x, _layer_operands(m, node, x, 1)[0]]
    return m.add("BATCH_MATMUL", operands, m.result(node), asymmetricQuantizeInputs=is_hybrid, **options)
