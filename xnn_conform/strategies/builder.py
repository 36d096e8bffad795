"""Growing a case node by node. Each tensor knows its shape at every step, so a node that is added fits them all."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Array, Datatype, Node, Refusal, Role, Shape, Value
from ..golden.encoding import apply_bounds, decode_operand, encode
from ..golden.formulas import evaluate, only_moves, run_node
from ..graph import Subgraph
from ..ops import OPS, check_node, make_node, output_shapes
from .data import Domain, Encoding, bounds_for, encoding_for, extent, fill, fp32, store
from .dice import Dice
from .shapes import Form, History, Timeline

T = TypeVar("T")

#: Inside a graph, results stay so small that fp16 holds their squares and the judge's bounds stay tight.
_TAME = 200.0


class Misfit(Exception):
    """What was being added does not suit the tensors at hand, or is out of scope."""


def need(condition: object) -> None:
    if not condition:
        raise Misfit


@dataclass(eq=False)
class Tensor:
    value: Value
    shapes: History
    #: The elements that it holds at one of the steps.
    stored: Array
    #: The datatype of the cell that a node with this first operand belongs to.
    cell_datatype: Datatype
    #: Whether it is meant to stay unread, so that its node is dead.
    abandoned: bool = False

    @cached_property
    def sample(self) -> Array:
        """What `stored` stands for. Later nodes take their scales and bounds from it."""
        return np.asarray((self.stored.astype(np.float64) - self.value.zero_point) * (self.value.scale or 1.0))

    @property
    def datatype(self) -> Datatype:
        return self.value.datatype

    @property
    def encoding(self) -> Encoding:
        return Encoding.of(self.value)

    @property
    def least_rank(self) -> int:
        return min(map(len, self.shapes))

    @property
    def greatest_rank(self) -> int:
        return max(map(len, self.shapes))

    @property
    def largest(self) -> int:
        """Its greatest number of elements, counting an empty dimension as 1."""
        return max(math.prod(filter(None, shape)) for shape in self.shapes)

    def rank(self) -> int:
        """Its one rank. A tensor whose rank changes is a misfit."""
        need(self.least_rank == self.greatest_rank)
        return self.least_rank

    def sizes(self, axis: int) -> list[int]:
        need(-self.least_rank <= axis < self.least_rank)
        return [shape[axis] for shape in self.shapes]

    def size(self, axis: int) -> int:
        """The one size of an axis. An axis that changes, or is empty, is a misfit."""
        size, *others = set(self.sizes(axis))
        need(size and not others)
        return size


class Builder:
    """A case under construction. With `tame`, numbers are kept where every further node can make use of them."""

    def __init__(self, dice: Dice, steps: int, size: int, *, tame: bool, max_nodes: int = 3) -> None:
        self.dice, self.tame, self.size, self.max_nodes = dice, tame, size, max_nodes
        self.timeline = Timeline(dice, steps, size)
        #: Whether operands are small whole numbers, so that sums have no rounding error to hide a lost term in.
        self.exact = dice.chance(0.3)
        self.nodes: list[Node] = []
        self.tensors: list[Tensor] = []
        #: Each input's arrays, one a step.
        self.feeds: dict[Value, list[Array]] = {}
        #: Whether nodes go without random bounds, which would break a motif's pattern.
        self.plain = False
        self.runtime_flags: set[str] = set()
        #: May put nodes that change nothing between an operand and its reader.
        self.detour: Callable[[Tensor], Tensor] | None = None
        self._sampled = 0

    @property
    def room(self) -> int:
        """How many more nodes may be added."""
        return self.max_nodes - len(self.nodes)

    def attempt(self, grow: Callable[[], T], tries: int = 1) -> T | None:
        """Runs `grow` until it fits, taking back whatever a misfit had added."""
        nodes, tensors = len(self.nodes), len(self.tensors)
        for _ in range(tries):
            try:
                return grow()
            except Misfit:
                del self.nodes[nodes:], self.tensors[tensors:]
        return None

    def insist(self, grow: Callable[[], T], tries: int = 4) -> T:
        result = self.attempt(grow, tries)
        if result is None:
            raise Misfit
        return result

    def subgraph(self) -> Subgraph:
        subgraph = Subgraph()
        subgraph.values = {tensor.value.name: tensor.value for tensor in self.tensors}
        subgraph.nodes = self.nodes
        return subgraph

    def encoding(self, datatype: Datatype, low: float, high: float) -> Encoding:
        encoding = encoding_for(self.dice, datatype, low, high)
        if encoding.scale and self.dice.feature("extreme_scales", 0.01 if self.tame else 0.06):
            ratio = 2.0 ** (self.dice.uniform(6, 13) * self.dice.pick(-1, 1))
            return encoding._replace(scale=fp32(encoding.scale * ratio))
        return encoding

    def source(self, datatype: Datatype | Encoding, form: Form, domain: Domain) -> Tensor:
        """A new input with a history of its own."""
        return self.input(datatype, self.timeline.history(form), domain)

    def input(self, datatype: Datatype | Encoding, shapes: History, domain: Domain) -> Tensor:
        if not self.tensors:
            self._sampled = max(self.timeline.filled, key=lambda entry: math.prod(shapes[entry]))
        self._check_size(shapes)
        encoding, domain = self._prepare(datatype, domain)
        arrays = [fill(self.dice, encoding, shape, domain) for shape in shapes[1:]]
        value = self.value(encoding, Role.input, shapes[0])
        self.feeds[value] = arrays
        return self._track(value, shapes, arrays[self._sampled - 1])

    def static(self, datatype: Datatype | Encoding, shape: Shape, domain: Domain) -> Tensor:
        self._check_size([shape])
        encoding, domain = self._prepare(datatype, domain)
        return self.constant(self.value(encoding, Role.static, shape), fill(self.dice, encoding, shape, domain))

    def operand(self, datatype: Datatype | Encoding, shapes: History, domain: Domain, static: float = 0.5) -> Tensor:
        """An input, or with the chance `static` a static value, if the shape never changes.

        In a graph it may instead be a value that is there already, and so gets a second role.
        """
        if self.tame and self.dice.feature("repeated_operands", 0.3):
            twins = [x for x in self.tensors if _can_serve(x, datatype, shapes, domain)]
            if twins := [x for x in twins if x.value.is_static or static < 1]:
                return self.dice.choice(twins)
        if len(set(shapes)) == 1 and self.dice.chance(static):
            return self.static(datatype, shapes[0], domain)
        return self.input(datatype, shapes, domain)

    def scalar(self, datatype: Datatype, number: float, shape: Shape = ()) -> Tensor:
        """A static value that holds `number` throughout, as exactly as the datatype allows."""
        encoding = Encoding(datatype)
        if datatype in QUANTIZED:
            zero_point = self.dice.between(-20, 20) + (128 if datatype is Datatype.quint8 else 0)
            encoding = Encoding(datatype, fp32((abs(number) or 1) / self.dice.pick(1, 2, 64)), zero_point)
        return self.constant(self.value(encoding, Role.static, shape), store(np.full(shape, float(number)), encoding))

    def constant(self, value: Value, data: Array) -> Tensor:
        value.data = data
        data.flags.writeable = False
        return self._track(value, self.timeline.constant(data.shape), data)

    def persistent(self, encoding: Encoding, shape: Shape) -> Tensor:
        value = self.value(encoding, Role.persistent, shape)
        return self._track(value, self.timeline.constant(shape), np.zeros(shape, encoding.datatype.storage))

    def value(self, encoding: Encoding, role: Role = Role.internal, shape: Shape | None = None) -> Value:
        """It gets its name when the case is finished."""
        return Value("", encoding.datatype, role, shape, scale=encoding.scale, zero_point=encoding.zero_point)

    def add(
        self,
        op: str,
        *inputs: Tensor,
        to: Datatype | Encoding | Value | None = None,
        flags: Iterable[str] = (),
        **params: Any,
    ) -> Tensor:
        """Adds a node with one output.

        By default that has the first input's datatype, and a quantization that suits the result. Where
        `params` leaves an operator's bounds out, they are sometimes drawn.
        """
        return self.add_many(op, inputs, [to or inputs[0].datatype], flags, params)[0]

    def move(self, op: str, *inputs: Tensor, flags: Iterable[str] = (), **params: Any) -> Tensor:
        """Adds a node whose output is encoded as its input is."""
        return self.add(op, *inputs, to=inputs[0].encoding, flags=flags, **params)

    @np.errstate(all="ignore")
    def add_many(
        self,
        op: str,
        inputs: tuple[Tensor, ...],
        targets: list[Datatype | Encoding | Value],
        flags: Iterable[str],
        params: dict[str, Any],
    ) -> list[Tensor]:
        need(self.dice.scope.has(op, inputs[0].cell_datatype))
        need(self.dice.allows("repeated_operands") or len(set(inputs)) == len(inputs))
        inputs = self._detoured(op, inputs)
        need(self.room)
        outputs = [target if isinstance(target, Value) else self.value(_as_encoding(target)) for target in targets]
        node = make_node(op, (tensor.value for tensor in inputs), outputs, params, flags)
        histories = self._histories(node, inputs)
        if inputs[0].cell_datatype not in OPS[op].datatypes:
            need(not self.tame)  # A refused cell: the node has no result to look at.
            outputs[0].scale = inputs[0].value.scale
            results = [np.zeros(histories[0][self._sampled], outputs[0].datatype.storage)]
        elif only_moves(node):
            results = run_node(node, [tensor.stored for tensor in inputs])
        else:
            results = self._calibrate(node, inputs, may_bound=not {"output_min", "output_max"} & params.keys())
        self.nodes.append(node)
        for value, shapes, stored in zip(outputs, histories, results, strict=True):
            cell_datatype = inputs[0].cell_datatype if value.datatype is Datatype.qdint8 else value.datatype
            self.tensors.append(Tensor(value, shapes, stored, cell_datatype))
        return self.tensors[-len(outputs) :]

    def _detoured(self, op: str, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        detour, self.detour = self.detour, None  # A detour takes none itself.
        if detour is None:
            return inputs
        weighted = OPS[op].family in ("convolution", "matmul")
        routes = {
            x: x if x.datatype not in CELL_DATATYPES or (weighted and x.value.is_static) else detour(x)
            for x in dict.fromkeys(inputs)
        }
        self.detour = detour
        return tuple(routes[x] for x in inputs)

    def _calibrate(self, node: Node, inputs: tuple[Tensor, ...], *, may_bound: bool) -> list[Array]:
        """Computes the node once, and fits its bounds and its output's quantization to what comes out."""
        results = evaluate(node, [decode_operand(node, slot, tensor.stored) for slot, tensor in enumerate(inputs)])
        output = node.outputs[0]
        if may_bound and "output_min" in node.params:
            results[0] = self._bound_at_random(node, results[0])
        if self.tame and output.datatype is not Datatype.int32:
            need(np.abs(results[0]).max(initial=0) <= _TAME)
        if output.datatype in QUANTIZED and output.scale is None:
            _, output.scale, output.zero_point = self._result_encoding(output.datatype, results[0], inputs[0])
        return [encode(value, numbers) for value, numbers in zip(node.outputs, results, strict=True)]

    def _result_encoding(self, datatype: Datatype, sample: Array, source: Tensor) -> Encoding:
        if not self.tame and sample.size > 20:  # A quotient's few outliers must not flatten all other results.
            reach = 4 * np.median(np.abs(sample[np.isfinite(sample) & (sample != 0)]).ravel()[:256].tolist() or 1)
            sample = sample.clip(-4 * reach, 4 * reach)
        low, high = extent(sample)
        # Equal quantizations may have a kernel of their own.
        fits_source = source.datatype is datatype and 30 < (high - low) / (source.value.scale or 1) < 500
        return source.encoding if fits_source and self.dice.chance(0.2) else self.encoding(datatype, low, high)

    def _bound_at_random(self, node: Node, sample: Array) -> Array:
        if self.plain or not self.dice.feature("bounds", 0.15 if self.tame else 0.3):
            return sample
        low, high = bounds_for(self.dice, sample)
        node.params.update(output_min=fp32(low), output_max=fp32(high))
        return apply_bounds(node, sample)

    def _histories(self, node: Node, inputs: tuple[Tensor, ...]) -> list[History]:
        entries = list(zip(*(tensor.shapes for tensor in inputs), strict=True))
        try:
            if self.tame:
                check_node(node)
            results = {shapes: output_shapes(node, shapes) for shapes in set(entries)}
        except Refusal:
            raise Misfit from None
        histories: list[History] = list(zip(*(results[shapes] for shapes in entries), strict=True))
        self._check_size(histories[0])
        for value, history in zip(node.outputs, histories, strict=True):
            need(value.role is not Role.persistent or set(history) == {value.shape})
        return histories

    def _check_size(self, shapes: History) -> None:
        need(max(math.prod(filter(None, shape)) for shape in shapes) <= 24 * self.size + 8000)

    def _prepare(self, datatype: Datatype | Encoding, domain: Domain) -> tuple[Encoding, Domain]:
        if self.tame:
            domain = domain._replace(wild=0.0, non_finite=0.0)
        if isinstance(datatype, Encoding):
            return datatype, domain
        encoding = self.encoding(datatype, domain.low, domain.high)
        if encoding.scale and not self.tame:  # An extreme scale should stretch the numbers, not flatten them.
            stretch = encoding.scale * 255 / (max(domain.high, 0) - min(domain.low, 0) or 1)
            if not 0.25 < stretch < 16:
                domain = domain._replace(low=domain.low * stretch, high=domain.high * stretch, whole=False)
        return encoding, domain

    def _track(self, value: Value, shapes: History, stored: Array) -> Tensor:
        self.tensors.append(Tensor(value, shapes, stored, value.datatype))
        return self.tensors[-1]


def _can_serve(x: Tensor, datatype: Datatype | Encoding, shapes: History, domain: Domain) -> bool:
    if x.abandoned or datatype not in (x.datatype, x.encoding) or list(x.shapes) != list(shapes):
        return False
    return x.datatype is not Datatype.int32 or domain.low < 0  # Integers that are never negative may be indices.


def _as_encoding(target: Datatype | Encoding) -> Encoding:
    return target if isinstance(target, Encoding) else Encoding(target)
