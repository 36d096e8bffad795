"""The layers that are timed: every cell of the operator table at two sizes, and the awkward shapes of real networks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from ..core import CELL_DATATYPES, QUANTIZED, Datatype, Node, Role, Value
from ..ops import OPS, Op, cell_of, make_node
from ..ops.matmul import BATCH_SCHEMES
from ..ops.weights import SCHEMES
from .case import Case
from .examples import example_like, example_node
from .layer_shapes import AWKWARD, ONE_ROW, USUAL, Shaper, Sizes

#: The side and the channels of the image that a layer of each size works on.
_SIZES = {"small": (14, 40), "large": (44, 64)}
#: The datatypes in which networks are mostly shipped.
_AWKWARD_DATATYPES = (Datatype.fp32, Datatype.fp16, *QUANTIZED)
#: How far the zero points of an off-centre product lie from the middle, by operand.
_OFF_CENTRE = (-23, -9)


@dataclass(frozen=True)
class Layer:
    """One node of a realistic size, whose exact sizes are left to a seed."""

    #: Gives the operator, and each operand's datatype and role.
    like: Node
    #: What sets its operands apart from the cell's usual ones, such as `qdint8_qcint4`. Empty for those.
    kind: str
    #: `small`, `large` or the name of an awkward shape.
    shape: str
    shaper: Shaper | None = None

    @property
    def cell(self) -> tuple[str, Datatype]:
        return cell_of(self.like)

    @property
    def name(self) -> str:
        return ".".join(filter(None, [OPS[self.like.op].family, *self.cell, self.kind, self.shape]))

    def case(self, seed: int) -> Case:
        """Makes its case. A seed gives the same sizes to all of an operator's datatypes, so they can be compared."""
        sizes = Sizes(f"{seed} {self.like.op} {self.shape}")
        side, channels = _SIZES.get(self.shape, _SIZES["large"])
        changes = self.shaper(sizes) if self.shaper else {}
        case = example_like(self.like, sizes.channels(channels), sizes.near(side), changes)
        if self.kind == "off_centre":
            for value, offset in zip(case.subgraph.nodes[-1].inputs, _OFF_CENTRE, strict=False):
                value.zero_point += offset * (value.name != "filter" or value.datatype is Datatype.quint8)
        return case


@cache
def all_layers() -> tuple[Layer, ...]:
    return tuple(layer for op in OPS.values() for datatype in op.datatypes for layer in layers_of(op.name, datatype))


def layers_of(op: str, datatype: Datatype) -> Iterator[Layer]:
    """Yields a cell's layers, of which the first is the small one."""
    usual = example_node(op, datatype)
    kinds = {"": usual} | {kind: node for kind, node in _kinds(OPS[op], usual) if _operands(node) != _operands(usual)}
    yield Layer(usual, "", "small", USUAL.get(op, {}).get("small"))
    for kind, node in kinds.items():
        yield Layer(node, kind, "large", USUAL.get(op, {}).get("large"))
        if op == "fully_connected":
            yield Layer(node, kind, "one_row", ONE_ROW)
    if OPS[op].multiplies and datatype in QUANTIZED:
        yield Layer(usual, "off_centre", "large", USUAL.get(op, {}).get("large"))
    if datatype in _AWKWARD_DATATYPES:
        # Converters give each channel of a filter its own scale.
        shipped = kinds.get("qint8_qcint8", usual) if datatype is Datatype.qint8 else usual
        shapers = AWKWARD.get(OPS[op].family, {}) | AWKWARD.get(op, {})
        yield from (Layer(shipped, "", shape, shaper) for shape, shaper in shapers.items())


def _kinds(op: Op, usual: Node) -> Iterator[tuple[str, Node]]:
    """Yields the name and the node of each combination of operands that the operator takes in this node's cell."""
    source = usual.inputs[0].datatype
    if op.name == "convert":
        for result in CELL_DATATYPES:
            if result is not source or result in QUANTIZED:
                yield f"to_{result}", _node(op, [source], result)
    elif op.multiplies and not op.is_deprecated:
        for kind, node in _products(op):
            if cell_of(node) == cell_of(usual):
                yield kind, node
        if op.family == "matmul":
            role, kind = (Role.static, "static") if op.is_batched else (Role.input, "not_static")
            weights = (replace(value, role=role) for value in usual.inputs[1:])
            yield kind, make_node(op.name, [usual.inputs[0], *weights], usual.outputs)


def _products(op: Op) -> Iterator[tuple[str, Node]]:
    if op.is_batched:
        combinations = [([first, second], result) for first, second, result in BATCH_SCHEMES]
    else:
        schemes = [scheme for scheme in SCHEMES if op.family == "matmul" or not scheme.dense_only]
        combinations = [
            ([scheme.input, weights, scheme.biases[0]], result)
            for scheme in reversed(schemes)  # Of two that differ only in the bias, the first counts.
            for weights, result in product(scheme.filters, scheme.outputs)
        ]
    for inputs, result in combinations:
        suffix = "" if inputs[0] in (result, Datatype.qdint8) else f"_to_{result}"
        yield f"{inputs[0]}_{inputs[1]}{suffix}", _node(op, inputs, result)


def _node(op: Op, inputs: list[Datatype], result: Datatype) -> Node:
    """Makes a node without shapes. Its weights are static, except a second matrix of the first one's datatype."""
    values: list[Value] = []
    for name, datatype in zip(op.inputs, inputs, strict=True):
        is_static = bool(values) and not (op.is_batched and datatype is inputs[0])
        values.append(value := Value(name, datatype, Role.static if is_static else Role.input))
        value.zero_point = 8 if datatype in (Datatype.qcint4, Datatype.qbint4) else 0
        value.num_nonbatch_dims = (3 if op.family == "convolution" else 1) * (datatype is Datatype.qdint8)
    return make_node(op.name, values, [Value("output", result, Role.output)])


def _operands(node: Node) -> list[tuple[Datatype, bool]]:
    return [(value.datatype, value.is_static) for value in (*node.inputs[:2], *node.outputs)]
