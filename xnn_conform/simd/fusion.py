"""Rewrites that merge elementwise operations, and the row sums between them, into fewer passes over memory."""

from dataclasses import dataclass, field

from ..core import Datatype, Role, Shape
from ..ops import bounds_of
from .elementwise import EMITTERS, UNBOUNDED, lower_program
from .normalization import ROW_OPS, column_of, fits_program
from .operations import Dataflow, Operation, Tensor
from .planner import Planner, lowering
from .unary import takes_table

_LONGEST_CHAIN = 32


def fold_clamp(node: Operation, flow: Dataflow) -> None:
    """Turns a clamp into narrower output bounds of the operation before it."""
    producer = flow.private_producer(node.inputs[0]) if node.op == "clamp" else None
    if producer and "output_min" in producer.params and node.inputs[0].format == node.outputs[0].format:
        low, high = bounds_of(node)
        bounds = [min(max(bound, low), high) for bound in bounds_of(producer)]
        producer.params["output_min"], producer.params["output_max"] = bounds
        producer.outputs = node.outputs
        flow.producers[node.outputs[0]] = producer
        flow.absorbed.add(node)


def fuse_square_into_sum(node: Operation, flow: Dataflow) -> None:
    """Lets a float sum or mean do the squaring before it, so that no tensor of squares is stored."""
    if node.op in ("static_sum", "static_mean") and node.inputs[0].datatype.is_float:
        square = flow.private_producer(node.inputs[0])
        if square and square.op == "square":
            node.op, node.inputs = f"{node.op}_squared", square.inputs
            flow.absorbed.add(square)


def fuse_multiply_into_add(node: Operation, flow: Dataflow) -> None:
    """Makes one fused multiply-add of an addition and an unbounded fp32 product that only it reads."""
    if node.op != "add" or node.outputs[0].datatype is not Datatype.fp32:
        return
    for product, addend in (node.inputs, node.inputs[::-1]):
        multiply = flow.private_producer(product) if product.shape == node.outputs[0].shape else None
        if multiply and multiply.op == "multiply" and bounds_of(multiply) == UNBOUNDED:
            node.op, node.inputs = "multiply_add", (*multiply.inputs, addend)
            flow.absorbed.add(multiply)
            return


@dataclass
class _Chain:
    """Consecutive operations over one shape. After a row sum, those over its single column may join too."""

    shape: Shape
    operations: list[Operation] = field(default_factory=list)
    whole_rows: bool = False

    def admit(self, node: Operation) -> bool:
        shape = _fusable_shape(node)
        is_column = self.whole_rows and shape == column_of(self.shape)
        if not (shape == self.shape or is_column) or len(self.operations) == _LONGEST_CHAIN:
            return False
        self.operations.append(node)
        self.whole_rows |= node.op in ROW_OPS
        return True


def fuse_chains(operations: list[Operation]) -> list[Operation]:
    """Joins consecutive elementwise operations and row sums into one operation, which runs tile by tile."""
    flow = Dataflow(operations)
    result = []
    start = 0
    while start < len(operations):
        chain = _Chain(_fusable_shape(operations[start]) or ())
        end = start
        while end < len(operations) and chain.admit(operations[end]):
            end += 1
        result.append(_fuse(chain, flow) if end - start > 1 else operations[start])
        start = max(end, start + 1)
    return result


def _fusable_shape(node: Operation) -> Shape | None:
    """The shape that the operation ranges over, if it can be part of a program."""
    if node.op not in EMITTERS or takes_table(node) or node.outputs[0].size == 0:
        return None
    x, y = node.inputs[0], node.outputs[0]
    if node.op in ROW_OPS:
        return x.shape if fits_program(node) else None
    return None if Datatype.qdint8 in (x.datatype, y.datatype) else y.shape


def _fuse(chain: _Chain, flow: Dataflow) -> Operation:
    members = set(chain.operations)
    written = [node.outputs[0] for node in chain.operations]
    inputs = dict.fromkeys(x for node in chain.operations for x in node.inputs if x not in written)
    outputs = [y for y in written if y.role is not Role.internal or not members.issuperset(flow.consumers[y])]
    return Operation("fused_elementwise", tuple(inputs), tuple(outputs), {"chain": chain})


@lowering("fused_elementwise")
def _lower_chain(plan: Planner, node: Operation) -> None:
    chain: _Chain = node.params["chain"]
    private: set[Tensor] = {member.outputs[0] for member in chain.operations}.difference(node.outputs)
    lower_program(plan, chain.operations, chain.shape, private, whole_rows=chain.whole_rows)
