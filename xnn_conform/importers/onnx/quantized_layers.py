"""The ways in which ONNX files spell a quantized layer, each lowered to the one node that XNNPACK has for it."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import onnx

from ...core import Array
from .. import arithmetic, movement
from ..arithmetic import binary, convert, unary
from ..builder import ModelBuilder
from ..integers import recode
from ..tensors import ModelTensor, Unsupported, ValueType, bias_encoding, constant, demand
from ..weights import QuantizedWeights, quantize_rows
from .calls import LOWERINGS, OnnxCall, lowers
from .convolution import convolve, deconvolve
from .matching import GraphIndex, Pattern, Resolver, either_way, is_a
from .patterns import product_and_bias
from .quantization import as_signed, encoding_of, quantized_dtype

_LAYERS = ("Conv", "ConvTranspose", "Gemm", "MatMul")
_BINARY = {"Add": "add", "Mul": "multiply", "Sub": "subtract"}
_UNARY = {"HardSwish": "hardswish", "Sigmoid": "sigmoid", "Tanh": "tanh"}
_ON_CODES = ("Flatten", "MaxPool", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze", "DepthToSpace")
_IN_FLOATS = "it is tested on floats, between a dequantization and a quantization"


def statically_quantized(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches an operator between DequantizeLinear and QuantizeLinear, with its bias and activation, if any."""
    if not is_a(last, "QuantizeLinear") or not (main := graph.private(last.input[0])):
        return None
    nodes, activation, bias = [main, last], None, None
    if main.op_type in ("Clip", "Relu") and (before := graph.private(main.input[0], *_LAYERS, *_BINARY)):
        nodes, activation, main = [before, *nodes], main, before
    if found := product_and_bias(graph, main):
        (main, bias), nodes = found, [found[0], *nodes]
    sources = [graph.producer(name, "DequantizeLinear") for name in main.input]
    if not sources[0]:
        return None

    def lower(resolve: Resolver) -> ModelTensor:
        call, quantizer = resolve(main), resolve(last)
        result = encoding_of(quantizer, quantizer[1], quantizer.optional(2), quantized_dtype(quantizer))
        demand(not result.datatype.has_many_scales, "its output has a scale for each channel")
        bounds = _bounds(resolve(activation)) if activation else {}
        dequantizers = [source and resolve(source) for source in sources]
        if call.op in _LAYERS and call[1].is_constant:
            return _static_layer(call, dequantizers, bias or call.optional(2), result, bounds)
        return _static_operator(call, dequantizers, result, bounds)

    return Pattern(main, nodes, lower, _IN_FLOATS)


def weights_only(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches a matrix product of floats with weights that come from DequantizeLinear."""
    main, bias = product_and_bias(graph, last) or (last, None)
    if not (is_a(main, "MatMul") or is_a(main, "Gemm")) or len(main.input) < 2 or not graph.constant(main.input[1]):
        return None
    if not (source := graph.producer(main.input[1], "DequantizeLinear")):
        return None

    def lower(resolve: Resolver) -> ModelTensor:
        call = resolve(main)
        weights = _dequantized_weights(resolve(source), _channel_axis(call))
        return _float_product(call.b, call[0], weights, _bias(call.b, bias or call.optional(2), weights))

    return Pattern(main, [main, last] if bias else [main], lower, "it is tested with its weights as floats")


def dynamically_quantized(graph: GraphIndex, last: onnx.NodeProto) -> Pattern | None:
    """Matches DynamicQuantizeLinear, an integer product, a cast, a multiplication by both scales, and any bias."""
    for name, bias_name in either_way(last) if is_a(last, "Add") else ():
        scaling, bias = graph.private(name, "Mul"), graph.constant(bias_name)
        if scaling and bias and bias.rank == 1 and (pattern := _rescaled_product(graph, scaling, bias)):
            return replace(pattern, nodes=[*pattern.nodes, last])
    return _rescaled_product(graph, last, None)


def _rescaled_product(graph: GraphIndex, scaling: onnx.NodeProto, bias: ModelTensor | None) -> Pattern | None:
    for sums, factor in either_way(scaling) if is_a(scaling, "Mul") else ():
        cast, scales = graph.private(sums, "Cast"), graph.producer(factor, "Mul")
        if not (cast and scales):
            continue
        counted = None if bias else _counted_bias(graph, cast.input[0], factor)
        products = counted.products if counted else cast.input[0]
        main = graph.private(products, "MatMulInteger", *(() if bias else ["ConvInteger"]))
        quantizer = main and graph.producer(main.input[0], "DynamicQuantizeLinear")
        if not (main and quantizer) or main.input[2:3] != quantizer.output[2:3]:
            continue
        for own, other in either_way(scales):
            if [own] == quantizer.output[1:2] and (scale := graph.constant(other)):
                nodes = [main, *(counted.nodes if counted else ()), cast, scaling]
                lower = partial(_dynamic_layer, main, quantizer, scale, counted or bias)
                return Pattern(main, nodes, lower, "it is tested as a product of integers")
    return None


class _CountedBias(NamedTuple):
    """A bias that the model divides by the unit of a layer's integer sums, rounds down, and adds to those."""

    #: The name of the sums before that.
    products: str
    reals: ModelTensor
    #: What it is reshaped to, in order to broadcast.
    shape: list[int]
    nodes: list[onnx.NodeProto]


def _counted_bias(graph: GraphIndex, sums: str, unit: str) -> _CountedBias | None:
    addition = graph.private(sums, "Add")
    for products, name in either_way(addition) if addition else ():
        reshape = graph.private(name, "Reshape")
        cast = reshape and graph.private(reshape.input[0], "Cast")
        floor = cast and graph.private(cast.input[0], "Floor")
        division = floor and graph.private(floor.input[0], "Div")
        if addition and reshape and cast and floor and division and division.input[1] == unit:
            reals, shape = graph.constant(division.input[0]), graph.constant(reshape.input[-1])
            if reals and shape and shape.recipe:
                nodes = [division, floor, cast, reshape, addition]
                return _CountedBias(products, reals, shape.recipe.sample.ravel().tolist(), nodes)
    return None


def _dynamic_layer(
    main: onnx.NodeProto,
    quantizer: onnx.NodeProto,
    scale: ModelTensor,
    bias: ModelTensor | _CountedBias | None,
    resolve: Resolver,
) -> ModelTensor:
    call, x = resolve(main), resolve(quantizer)[0]
    b, is_product = call.b, call.op == "MatMulInteger"
    weights = _weights(b, call[1], scale, call.optional(3), channel_axis=int(is_product))
    if isinstance(bias, _CountedBias):
        shape, trailing = bias.shape, 0 if is_product else x.rank - 2
        fits = trailing < len(shape) <= x.rank and shape.count(1) - (shape[-1 - trailing] == 1) == len(shape) - 1
        demand(fits, "its bias does not run along its channels")
        b.substitute("its bias is added as floats, not rounded down to the unit of its sums")
        bias = bias.reals
    b.substitute(f"its input is quantized {'row by row' if is_product else 'image by image'}, not as one tensor")
    if is_product:
        demand(call[1].rank == 2, "its weights are not a matrix")
        return _dynamic_product(b, x, weights, _bias(b, bias, weights))
    return convolve(
        call, x, weights.filter(b, may_pack=False), _bias(b, bias, weights), quantizes=True, encoding=x.encoding
    )


@lowers("com.microsoft.DynamicQuantizeMatMul")
def _fused_dynamic_product(call: OnnxCall) -> ModelTensor:
    demand(call.b.approximates and call[1].rank == 2, "XNNPACK quantizes each row by itself, and not the whole tensor")
    weights = _weights(call.b, call[1], call[2], call.optional(3), channel_axis=1)
    call.b.substitute("its input is quantized row by row, not as one tensor")
    return _dynamic_product(call.b, call[0], weights, _bias(call.b, call.optional(4), weights))


@lowers("com.microsoft.MatMulNBits")
def _packed_product(call: OnnxCall) -> ModelTensor:
    b, bits, zero_point = call.b, call.get("bits", 4), call.optional(3)
    channels, depth, block_size = call.required("N"), call.required("K"), call.required("block_size")
    demand(all(type(one) is int for one in (bits, channels, depth, block_size)), "its sizes are not of type INT")
    demand(bits in (2, 4, 8) and not call.optional(4), "its codes are of an odd width, or in another order")
    demand(depth % block_size == 0, f"its blocks of {block_size} do not divide {depth}")
    demand(not zero_point or zero_point.dtype == np.uint8, "its zero points are not integers")

    def unpacked(tensor: ModelTensor, count: int) -> Array:
        fields = b.known(tensor, "weights").reshape(channels, -1, 1) >> np.arange(0, 8, bits, dtype=np.uint8)
        return np.asarray((fields & (2**bits - 1)).reshape(channels, -1)[:, :count], np.int16)

    zeros = unpacked(zero_point, depth // block_size).repeat(block_size, 1) if zero_point else 2 ** (bits - 1)
    scales = b.known(call[2], "scales").astype(np.float32).reshape(channels, -1)
    weights = QuantizedWeights(unpacked(call[1], depth) - zeros, scales, bits, call[1].name)
    bias, quantizes_input = _bias(b, call.optional(5), weights), call.get("accuracy_level") == 4
    try:
        return _float_product(b, call[0], weights, bias)
    except Unsupported as error:
        b.substitute(f"it is tested with its weights as floats: {error}")
    x = convert(b, quantize_rows(b, call[0]), call[0].encoding) if quantizes_input and not b.approximates else call[0]
    return b.node("fully_connected", x, constant(weights.real(), x.dtype), bias)


@lowers("com.microsoft.QLinearAdd", "com.microsoft.QLinearMul")
def _quantized_binary(call: OnnxCall) -> ModelTensor:
    first, second, result = (encoding_of(call, call[at], call.optional(at + 1), call[0].dtype) for at in (1, 4, 6))
    operands = recode(call.b, call[0], first), recode(call.b, call[3], second)
    return binary(call.b, _BINARY[call.op[-3:]], *operands, encoding=result)


def _float_product(b: ModelBuilder, x: ModelTensor, weights: QuantizedWeights, bias: ModelTensor | None) -> ModelTensor:
    if not weights.is_blockwise:
        return b.node("fully_connected", x, weights.filter(b, may_pack=True), bias)
    demand(b.approximates, "XNNPACK has blocks of weights only for inputs that are quantized too")
    result = _dynamic_product(b, x, weights, bias)
    b.substitute("its input is quantized row by row, as XNNPACK's blocks of weights need")
    return result


def _dynamic_product(
    b: ModelBuilder, x: ModelTensor, weights: QuantizedWeights, bias: ModelTensor | None
) -> ModelTensor:
    return b.node("fully_connected", quantize_rows(b, x), weights.filter(b, may_pack=True), bias, encoding=x.encoding)


def _static_layer(
    call: OnnxCall,
    dequantizers: list[OnnxCall | None],
    bias: ModelTensor | None,
    result: ValueType,
    bounds: dict[str, Any],
) -> ModelTensor:
    b, x, source = call.b, _codes(dequantizers[0]), dequantizers[1]
    if source is None:
        raise Unsupported("its weights are floats")
    weights = _dequantized_weights(source, _channel_axis(call))
    demand(not weights.is_blockwise, "XNNPACK has blocks of weights only for inputs of floats")
    if call.op == "ConvTranspose":
        demand(call.get("group", 1) == 1, "it has groups")
    if x.dtype == source[0].dtype == result.datatype.storage == np.uint8 and source[1].scalar is not None:
        stored = np.moveaxis(b.known(source[0], "filter"), _channel_axis(call), 0)
        filter, computed_as = constant(stored, None, _codes(source).encoding), result
    else:
        filter, computed_as = weights.filter(b, may_pack=call[1].rank == 2), as_signed(b, result)
        x = convert(b, x, as_signed(b, x.encoding))
    if bias := _bias(b, bias, weights):
        units = bias_encoding(x.encoding, filter.encoding)
        counts = np.rint(b.known(bias, "bias") / np.array(units.scale, np.float64))
        demand((abs(counts) < 2**31).all(), "its bias does not fit 32 bits at the scale of its products")
        bias = constant(counts, np.int32, units)
    layer = {"Conv": partial(convolve, call), "ConvTranspose": partial(deconvolve, call)}.get(call.op)
    y = (layer or partial(b.node, "fully_connected"))(x, filter, bias, encoding=computed_as, **bounds)
    return convert(b, y, result)


def _static_operator(
    call: OnnxCall, dequantizers: list[OnnxCall | None], result: ValueType, bounds: dict[str, Any]
) -> ModelTensor:
    b, x = call.b, _codes(dequantizers[0])
    if call.op in _BINARY:
        return binary(b, _BINARY[call.op], x, _codes(dequantizers[1]), encoding=result, **bounds)
    demand(not bounds, "XNNPACK cannot fuse its activation")
    if call.op in _UNARY:
        return unary(b, _UNARY[call.op], x, encoding=result)
    if call.op in ("Clip", "Relu"):
        return unary(b, "clamp", x, encoding=result, **{name[-3:]: bound for name, bound in _bounds(call).items()})
    if call.op == "LeakyRelu":
        return unary(b, "leaky_relu", x, negative_slope=call.get("alpha", 0.01), encoding=result)
    if call.op == "GlobalAveragePool":
        return arithmetic.reduce(b, "static_mean", x, range(2, x.rank), encoding=result)
    if call.op == "MatMul":
        return arithmetic.matmul(b, x, _codes(dequantizers[1]), result)
    if call.op == "Concat":
        parts = [convert(b, _codes(dequantizer), result) for dequantizer in dequantizers]
        return movement.concatenate(b, parts, call.required("axis"))
    demand(call.op in _ON_CODES, "XNNPACK has no such 8-bit node")
    moved = LOWERINGS[call.op](replace(call, inputs=[x, *call.inputs[1:]]))
    assert isinstance(moved, ModelTensor)
    return convert(b, moved, result)


def _codes(dequantizer: OnnxCall | None) -> ModelTensor:
    """Gives the input of a DequantizeLinear, with that node's scale and zero point."""
    if dequantizer is None:
        raise Unsupported("one of its operands is not quantized")
    encoding = encoding_of(dequantizer, dequantizer[1], dequantizer.optional(2), dequantizer[0].dtype)
    demand(not encoding.datatype.has_many_scales, "one of its operands has a scale for each channel")
    return recode(dequantizer.b, dequantizer[0], encoding)


def _bounds(activation: OnnxCall) -> dict[str, Any]:
    if activation.op == "Relu":
        return {"output_min": 0}
    demand(not any(bound and bound.rank for bound in activation.inputs[1:]), "its bounds are not single numbers")
    return {"output_min": activation.setting("min", 1), "output_max": activation.setting("max", 2)}


def _channel_axis(layer: OnnxCall) -> int:
    """The axis of a layer's weights that its output channels run along."""
    if layer.op == "Gemm":
        is_plain = not layer.get("transA") and layer.get("alpha", 1) == layer.get("beta", 1) == 1
        demand(is_plain, "it transposes its input or scales its terms")
    demand(layer.op.startswith("Conv") or layer[1].rank == 2, "its weights are not a matrix")
    return 0 if layer.op == "Conv" or layer.get("transB") else 1


def _bias(b: ModelBuilder, bias: ModelTensor | None, weights: QuantizedWeights) -> ModelTensor | None:
    demand(not bias or bias.shape == weights.codes.shape[:1], "its bias is not one number for each channel")
    return bias and constant(b.known(bias, "bias"))


def _dequantized_weights(source: OnnxCall, channel_axis: int) -> QuantizedWeights:
    if source[1].scalar is None:
        axis, block_size = source[0].axis(source.get("axis", 1)), source.get("block_size", 0)
        wanted = 1 - channel_axis if block_size else channel_axis
        demand(axis == wanted and (not block_size or source[0].rank == 2), "its weights' scales run along another axis")
        demand(not block_size or source[0].shape[axis] % block_size == 0, "its weights end in a partial block")
    return _weights(source.b, source[0], source[1], source.optional(2), channel_axis=channel_axis)


def _weights(
    b: ModelBuilder, stored: ModelTensor, scale: ModelTensor, zero_point: ModelTensor | None, *, channel_axis: int
) -> QuantizedWeights:
    """Reads quantized weights. The scale and zero point are one number, one for each channel, or one for each block."""
    bits = {"int8": 8, "uint8": 8, "int4": 4, "uint4": 4}.get(stored.dtype.name)
    if bits is None:
        raise Unsupported(f"XNNPACK has no {stored.dtype} weights")
    codes = np.moveaxis(b.known(stored, "filter"), channel_axis, 0)

    def by_channel(parameter: ModelTensor, dtype: type) -> Array:
        numbers: Array = b.known(parameter, "scale").astype(dtype)
        rows = np.moveaxis(numbers, channel_axis, 0) if numbers.ndim == 2 else numbers.reshape(-1, 1)
        return np.broadcast_to(rows, (len(codes), rows.shape[1]))

    scales = by_channel(scale, np.float32)
    if zero_point and (zeros := by_channel(zero_point, np.int16)).any():
        codes = (codes.astype(np.int16).reshape(*zeros.shape, -1) - zeros[..., None]).reshape(codes.shape)
    return QuantizedWeights(codes if codes.dtype == np.int8 else codes.astype(np.int16), scales, bits, stored.name)
