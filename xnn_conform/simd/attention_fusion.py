"""Finds attention that is spelled out as two matrix products around a softmax."""

import math

import numpy as np

from ..core import Datatype
from ..ops import bounds_of
from .attention import Attention, View, lower_attention
from .elementwise import UNBOUNDED
from .operations import Dataflow, Operation, Tensor
from .planner import Planner, lowering


def fuse_attention(node: Operation, flow: Dataflow) -> None:
    """Makes one operation of an fp32 `softmax((query * scale) @ key^T * factor + mask) @ value`, to store no logits.

    The scale, the factor and the mask are optional. Transposes of the operands and the result become strides.
    """
    match = _Match(flow)
    if attention := match.attention(node):
        inputs = tuple(view.tensor for view in attention.views.values() if view is not attention.output)
        outputs = (attention.output.tensor,)
        flow.absorbed.update(match.absorbed)
        flow.replacements[node] = Operation("fused_attention", inputs, outputs, {"attention": attention})


@lowering("fused_attention")
def _lower(plan: Planner, node: Operation) -> None:
    lower_attention(plan, node.params["attention"])


class _Match:
    """Walks up from the second product, collecting the operations that the fused one replaces."""

    def __init__(self, flow: Dataflow) -> None:
        self.flow = flow
        self.absorbed: list[Operation] = []

    def attention(self, second: Operation) -> Attention | None:
        if not _is_plain_product(second) or not (softmax := self.producer(second.inputs[0], "softmax")):
            return None
        self.absorbed.append(softmax)
        logits, mask = softmax.inputs[0], None
        if add := self.producer(logits, "add"):
            logits, mask = sorted(add.inputs, key=lambda x: not self.first_product(x))
            if logits.shape != add.outputs[0].shape or mask.shape[-1:] != logits.shape[-1:]:
                return None
            self.absorbed.append(add)
        if not (found := self.first_product(logits)):
            return None
        operations, factor = found
        self.absorbed += operations
        first = operations[-1]
        query, scale = self.unscaled(first.inputs[0])
        key, value = self.view(first.inputs[1]), self.view(second.inputs[1])
        return Attention(
            query=self.view(query, dense_rows=True),
            key=key if "transpose_b" in first.flags else key.transposed(),
            value=value.transposed() if "transpose_b" in second.flags else value,
            output=self.output(second.outputs[0]),
            scale=View.of(scale) if scale else None,
            mask=View.of(mask) if mask else None,
            factor=factor,
        )

    def producer(self, tensor: Tensor, *ops: str) -> Operation | None:
        node = self.flow.private_producer(tensor)
        is_free = node and node.op in ops and not self.flow.is_gone(node) and bounds_of(node) == UNBOUNDED
        return node if is_free else None

    def first_product(self, logits: Tensor) -> tuple[list[Operation], float] | None:
        """The operations from `logits` up to the product of queries and keys, and the factor between."""
        between, factor = [], 1.0
        if (scaling := self.producer(logits, "multiply", "divide")) and (found := _constant_factor(scaling)):
            between, (logits, factor) = [scaling], found
        first = self.producer(logits, "batch_matrix_multiply")
        return ([*between, first], factor) if first and _is_plain_product(first) else None

    def unscaled(self, query: Tensor) -> tuple[Tensor, Tensor | None]:
        if multiply := self.producer(query, "multiply"):
            for x, scale in (multiply.inputs, multiply.inputs[::-1]):
                if x.shape == query.shape and math.prod(scale.shape[-2:-1]) == 1:
                    self.absorbed.append(multiply)
                    return x, scale
        return query, None

    def view(self, tensor: Tensor, dense_rows: bool = False) -> View:
        transpose = self.producer(tensor, "static_transpose")
        if not transpose or (dense_rows and not _keeps_rows(transpose)):
            return View.of(tensor)
        self.absorbed.append(transpose)
        return View.of(transpose.inputs[0]).permuted(transpose.params["perm"])

    def output(self, tensor: Tensor) -> View:
        if self.flow.private_producer(tensor):
            (reader,) = self.flow.consumers[tensor]
            if reader.op == "static_transpose" and _keeps_rows(reader):
                self.absorbed.append(reader)
                return View.of(reader.outputs[0]).permuted(np.argsort(reader.params["perm"]).tolist())
        return View.of(tensor)


def _is_plain_product(node: Operation) -> bool:
    is_fp32 = all(x.datatype is Datatype.fp32 for x in node.inputs)
    return node.op == "batch_matrix_multiply" and is_fp32 and "transpose_a" not in node.flags


def _keeps_rows(transpose: Operation) -> bool:
    return bool(transpose.params["perm"][-1] == len(transpose.outputs[0].shape) - 1)


def _constant_factor(node: Operation) -> tuple[Tensor, float] | None:
    """The other operand and its factor, if the node scales it by a static number with a normal reciprocal."""
    x, constant = node.inputs
    if node.op == "multiply" and x.is_static:
        x, constant = constant, x
    if constant.data is None or constant.size != 1 or x.shape != node.outputs[0].shape:
        return None
    number = float(constant.data.item())
    if not 2.0**-126 <= abs(number) <= 2.0**126:
        return None
    return x, number if node.op == "multiply" else 1 / number
