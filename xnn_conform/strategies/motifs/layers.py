"""Convolutions and matrix products with the nodes that are folded into them, and with operands that they share."""

from ...core import Datatype
from ...ops.windows import Axis
from ..builder import CaseBuilder, Operand, need
from ..data import Domain
from ..families.binary import special_constant
from ..families.convolution import convolve
from ..families.matmul import rows_form
from ..families.movement import transposed_operand
from ..families.pooling import pool
from ..families.unary import quantize_rows
from ..families.weights import filter_domain, filter_encoding
from ..families.windows import Window, image_sides, sliding_window, window_params
from ..growers import grow
from ..shapes import BATCH, Dim, ShapeForm, image
from .algebra import ARITHMETIC, limit
from .chains import GENTLE
from .table import ANY_DATATYPE, FLOAT_DATATYPES, choose_op, either_way, motif, one_of

T = Datatype

_CONVOLUTIONS = ("convolution_2d", "depthwise_convolution_2d")
_PRODUCTS = ("fully_connected", "batch_matrix_multiply")
_LAYERS = (*_CONVOLUTIONS, *_PRODUCTS, "fully_connected", "deconvolution_2d")
_IMAGE = image(Dim(fixed=True))
_COMMON = ANY_DATATYPE | {T.bf16: 0.5, T.int32: 0.3}


def _matrices(b: CaseBuilder) -> ShapeForm:
    return ShapeForm((Dim(), Dim(fixed=b.draw.chance(0.6))), BATCH, greatest_rank=4, fixed_rank=True)


@motif(4, _IMAGE, _COMMON, alone=3)
def padded_window(b: CaseBuilder, x: Operand) -> Operand:
    """Adds a padding and then a window. Only zeros around a convolution's pixels are the same as its own padding."""
    draw = b.draw
    image_sides(x)

    def paddings() -> list[int]:
        return [draw.chance(0.05), draw.between(0, 2), draw.between(0, 2), draw.chance(0.05)]

    filler = 0.0 if draw.chance(0.8) else draw.pick(-0.0, 1.0, -1.0, 1e-3)
    y = b.move("static_constant_pad", x, pre_paddings=paddings(), post_paddings=paddings(), padding_value=filler)
    op = choose_op(b, (*_CONVOLUTIONS * 4, "average_pooling_2d", "max_pooling_2d"), x.datatype)
    window, flags = sliding_window(b, y, dilated=op != "average_pooling_2d")
    y = (convolve if op in _CONVOLUTIONS else pool)(b, op, y, window, flags)
    return limit(b, y) if draw.chance(0.2) else y


def _computed_matrix(b: CaseBuilder, datatype: Datatype, shapes: list[tuple[int, ...]], depth: int) -> Operand:
    """A right-hand operand that comes out of a transpose, a convert or a reshape."""
    draw, domain = b.draw, filter_domain(b, datatype, depth)
    encoding = filter_encoding(b, datatype, domain)
    kind = draw.weighted({"transpose": 5, "convert": 4 * datatype.is_float, "reshape": 1})
    if kind == "convert":
        stored_as = draw.pick(T.qint8, T.qint8, T.qint8, T.quint8, T.fp16, T.fp32, T.bf16)
        stored = filter_encoding(b, stored_as, domain) if draw.chance(0.8) else stored_as
        return b.add("convert", b.operand(stored, shapes, domain), to=encoding)
    if kind == "reshape":
        flat = b.operand(encoding, [(*shape[:-2], shape[-2] * shape[-1]) for shape in shapes], domain)
        return b.move("static_reshape", flat, new_shape=shapes[0])
    return transposed_operand(b, encoding, shapes, domain, static=0.5)


@motif(6, _matrices, _COMMON | {T.fp32: 8})
def computed_weights(b: CaseBuilder, x: Operand) -> Operand:
    draw, op, depths = b.draw, choose_op(b, _PRODUCTS, x.datatype), x.sizes(-1)
    need(all(depths))
    flipped = draw.chance(0.5)
    columns = b.timeline.varying(lambda: b.dimension(20), draw.pick(0, 0.5))
    batched = op == "batch_matrix_multiply" and draw.chance(0.7) and x.rank()
    shapes = [
        (*(shape[:-2] if batched else ()), *((count, depth) if flipped else (depth, count)))
        for shape, count, depth in zip(x.shapes, columns, depths, strict=True)
    ]
    weights = _computed_matrix(b, x.datatype, shapes, max(depths))
    if op == "batch_matrix_multiply":
        return b.add(op, x, weights, flags=["transpose_b"] * flipped)
    with_bias = x.datatype.is_float and draw.chance(0.6)
    bias = [b.operand(x.datatype, [(count,) for count in columns], Domain(-2, 2))] if with_bias else []
    return b.add(op, x, weights, *bias, flags=["transpose_weights"] * (not flipped))


@motif(1.5, _matrices, _COMMON)
def rearranged_rows(b: CaseBuilder, x: Operand) -> Operand:
    rearrangements = ("static_transpose", "static_transpose", "static_reshape", "fuse_dims", "pack_lh")
    y = one_of(b, _PRODUCTS, one_of(b, rearrangements, x))
    return one_of(b, rearrangements[:-1], y) if b.draw.chance(0.4) else y


@motif(4, _IMAGE, _COMMON | {T.fp32: 10}, alone=5)
def layer_with_epilogue(b: CaseBuilder, x: Operand) -> Operand:
    """A bias, a scale, a residual or an activation after a layer."""
    draw, y = b.draw, one_of(b, _LAYERS, x)
    for _ in range(draw.pick(1, 1, 2, 3)):
        kind = draw.weighted({"channels": 4, "scalar": 1, "residual": 2, "activation": 3, "broadcast": 1.5})
        if kind == "activation":
            y = one_of(b, (*GENTLE, *["clamp", "gelu"] * 4, "convert"), y)
            continue
        if kind == "scalar":
            other = special_constant(b, y)
        elif kind == "broadcast":  # A near miss: more than a bias, and less than a residual.
            other = b.operand(y.datatype, [(*shape[:-2], 1, *shape[-1:]) for shape in y.shapes], Domain(-2, 2))
        else:
            shapes = y.shapes if kind == "residual" else [shape[-1:] for shape in y.shapes]
            other = b.operand(y.datatype, shapes, Domain(-2, 2), static=0.8)
        y = b.add(choose_op(b, ("add", *ARITHMETIC[:3]), y.datatype), *either_way(b, y, other))
    return y


def _dense(b: CaseBuilder, x: Operand, columns: int) -> Operand:
    """Adds a fully connected layer with weights of its own datatype."""
    weights = b.static(x.datatype, (columns, x.size(-1)), filter_domain(b, x.datatype, x.size(-1)))
    bias = [b.static(x.datatype, (columns,), Domain(-2, 2))] if b.draw.chance(0.8) else []
    return b.add(choose_op(b, ["fully_connected"], x.datatype), x, weights, *bias)


@motif(1, ShapeForm((Dim(weight=1.5), Dim(fixed=True)), BATCH, greatest_rank=3), {T.fp32: 10, T.fp16: 1}, alone=6)
def feed_forward(b: CaseBuilder, x: Operand) -> Operand:
    """A transformer's two products around an activation, with a residual. A model repeats them with other weights."""
    need(x.datatype.is_float)
    draw = b.draw
    hidden = draw.pick(draw.between(1, 8), draw.between(9, 63), 64, draw.between(65, 140))
    activation = choose_op(b, ("gelu", "gelu", "gelu", "tanh"), x.datatype)
    for _ in range(draw.pick(1, 1, 2)):
        y = _dense(b, b.add(activation, _dense(b, x, hidden)), x.size(-1))
        x = b.add(choose_op(b, ["add"], x.datatype), *either_way(b, y, x))
    return x


@motif(2, lambda b: b.draw.pick(_IMAGE, rows_form(b, 0)), FLOAT_DATATYPES)
def shared_quantization(b: CaseBuilder, x: Operand) -> Operand:
    """One qdint8 value for several layers, which may want it in different layouts."""
    convolves = x.least_rank == x.greatest_rank == 4 and b.draw.chance(0.5)
    rows = quantize_rows(b, x, 3 if convolves else 1)
    ops = (*_CONVOLUTIONS[:1] * 3, "deconvolution_2d") if convolves else (*_PRODUCTS, "fully_connected")
    results = [b.retry(lambda: grow(b, choose_op(b, ops, x.datatype), rows)) for _ in range(b.draw.pick(1, 2, 2, 3))]
    return results[-1]


@motif(3, _IMAGE, _COMMON)
def shared_weights(b: CaseBuilder, x: Operand) -> Operand:
    """A layer's static values in a second role: in a twin that differs in one respect, or in any other node."""
    if b.draw.scope.is_tflite and b.draw.chance(0.4):
        return _filter_read_elsewhere(b, x)
    draw, y = b.draw, one_of(b, _LAYERS, x)
    node = b.nodes[-1]
    source, *statics = (next(operand for operand in b.operands if operand.value is value) for value in node.inputs)
    if draw.chance(0.4):
        shared = draw.choice(statics)
        need(shared.datatype is y.datatype)
        return b.attempt(lambda: b.add("add", y, shared)) or one_of(
            b, (*GENTLE, "static_reshape", "static_sum"), shared
        )

    flags, change = set(node.flags), draw.pick("nothing", "input", "bias", "transposition")
    if change == "input" and source.datatype is not T.qdint8:
        source = b.input(source.datatype, source.shapes, Domain(-2, 2))
    elif change == "bias" and len(statics) > 1:
        bias = statics.pop()
        if bias.datatype.is_float and draw.chance(0.6):
            statics.append(b.static(bias.datatype, bias.shapes[0], Domain(-2, 2)))
    elif change == "transposition" and node.op in _PRODUCTS and not statics[0].datatype.has_many_scales:
        return _tied_product(b, y, statics[0], node.op, flags)
    geometry = {name: given for name, given in node.params.items() if name not in ("output_min", "output_max")}
    return b.add(node.op, source, *statics, to=y.datatype, flags=flags, **geometry)


def _filter_read_elsewhere(b: CaseBuilder, x: Operand) -> Operand:
    """The delegate gives a filter a datatype for its layer, which another reader of that tensor may not take."""
    depth = x.size(-1)
    domain = filter_domain(b, x.datatype, depth)
    weights = b.static(filter_encoding(b, x.datatype, domain), (b.draw.between(1, 8), depth), domain)
    one_of(b, (*GENTLE, "static_reshape", "static_transpose"), weights)
    return b.add(choose_op(b, ["fully_connected"], x.datatype), x, weights)


def _tied_product(b: CaseBuilder, y: Operand, weights: Operand, op: str, flags: set[str]) -> Operand:
    """Projects back through the same matrix, as a model with tied embeddings does."""
    flag = "transpose_weights" if op == "fully_connected" else "transpose_b"
    need(weights.datatype is y.datatype)
    return b.add(op, y, weights, flags={flag} - flags)


@motif(1.2, _IMAGE, _COMMON, alone=2)
def mobile_block(b: CaseBuilder, x: Operand) -> Operand:
    """Pointwise and depthwise convolutions in turn, for which a backend may change the layout or fuse the pair."""
    draw = b.draw
    image_sides(x)
    b.runtime_flags |= set(draw.some(hint_sparse_inference=0.4))
    point, stride = Axis(1, 1, 1, 0, 0), draw.pick(1, 1, 2)
    square = draw.pick(Axis(3, stride, 1, 1, 1), Axis(5, stride, 1, 2, 2))
    stem = Axis(3, 2, 1, 1, 1) if draw.chance(0.3) else point
    for op, axis in zip((*_CONVOLUTIONS, "convolution_2d"), (stem, square, point), strict=True):
        x = convolve(b, op, x, (axis, axis), [])
    return one_of(b, ("global_average_pooling_2d", "static_mean", "hardswish", "add", "depth_to_space_2d"), x)


def _plain_convolution(b: CaseBuilder, x: Operand, window: Window, flags: list[str], columns: int | None) -> Operand:
    """Adds a convolution with one group and weights of its own datatype. It is depthwise if there are no `columns`."""
    taps, channels = (window[0].kernel, window[1].kernel), x.size(3)
    params = window_params(window, "input_padding", kernel="kernel", stride="subsampling", dilation="dilation")
    if columns:
        op, shape, depth = "convolution_2d", (columns, *taps, channels), channels
        params |= {"groups": 1, "group_input_channels": channels, "group_output_channels": columns}
    else:
        op, shape, depth = "depthwise_convolution_2d", (1, *taps, channels), taps[0] * taps[1]
        params |= {"input_channels": channels, "depth_multiplier": 1}
    weights = b.static(x.datatype, shape, filter_domain(b, x.datatype, depth))
    bias = [b.static(x.datatype, (columns or channels,), Domain(-2, 2))] if b.draw.chance(0.8) else []
    y = b.add(choose_op(b, [op], x.datatype), x, weights, *bias, flags=flags, **params)
    return one_of(b, ("clamp", "clamp", "clamp", "gelu"), y) if b.draw.chance(0.3) else y


@motif(1.5, _IMAGE, {T.fp32: 10, T.fp16: 1}, alone=8)
def inverted_residual(b: CaseBuilder, x: Operand) -> Operand:
    """A widened image that only a depthwise convolution reads, so that a backend need not store it whole."""
    need(x.datatype.is_float)
    draw, point = b.draw, (Axis(1, 1, 1, 0, 0),) * 2
    image_sides(x)
    first = (Axis(3, 1, 1, 1, 1),) * 2 if draw.chance(0.15) else point  # The wider window is a near miss.
    y = _plain_convolution(b, x, first, [], draw.between(1, 24)) if draw.chance(0.8) else x
    stride = draw.pick(1, 1, 2)
    window, flags = ((Axis(3, stride, 1, 1, 1),) * 2, []) if draw.chance(0.5) else sliding_window(b, y)
    if draw.chance(0.15):  # A near miss, if it has a depth multiplier or other weights.
        y = convolve(b, choose_op(b, _CONVOLUTIONS[1:], x.datatype), y, window, flags)
    else:
        y = _plain_convolution(b, y, window, flags, None)
    y = _plain_convolution(b, y, point, [], x.size(3))
    return b.add(choose_op(b, ["add"], x.datatype), *either_way(b, y, x)) if y.shapes == x.shapes else y
