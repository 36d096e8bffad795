"""Growing a case node by node. Each tensor knows its shape at every step, so a node that is added fits them all."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, TypeVar

import numpy as np

from ..core import CELL_DATATYPES, QUANTIZED, Array, Datatype, Node, Refusal, Role, Shape, Value
from ..golden.encoding import apply_bounds, decode_operand, encode
from ..golden.formulas import evaluate, only_moves, run_node
from ..ops import OPS, check_node, make_node, output_shapes
from . import tflite
from .choices import Choices
from .data import Domain, Encoding, biting_bounds, bounds_for, encoding_for, extent, fill, fp32, store
from .plans import Bounds, Long, Move, Numbers, Plan
from .shapes import History, ShapeForm, Timeline
from .sources import MOST_TRIES

T = TypeVar("T")

#: Inside a graph, results stay so small that fp16 holds their squares and the judge's bounds stay tight.
_LARGEST_IN_GRAPH = 200.0


class Misfit(Exception):
    """What was being added does not suit the tensors at hand, or is out of scope."""


def need(condition: object) -> None:
    if not condition:
        raise Misfit


@dataclass(eq=False)
class Operand:
    """A value of the case, with what the nodes that may read it need to know."""

    value: Value
    shapes: History
    #: Gives the elements that it holds at one of the steps. Often nothing asks for them.
    compute: Callable[[], Array]
    #: The datatype of the cell that a node with this first operand belongs to.
    cell_datatype: Datatype
    #: Whether it is meant to stay unread, so that its node is dead.
    abandoned: bool = False

    @cached_property
    def stored(self) -> Array:
        with np.errstate(all="ignore"):
            return self.compute()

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


class CaseBuilder:
    """A case under construction. `in_graph` keeps numbers where every further node can make use of them."""

    def __init__(self, draw: Choices, plan: Plan, *, in_graph: bool, max_nodes: int = 3) -> None:
        self.draw, self.plan, self.in_graph, self.max_nodes = draw, plan, in_graph, max_nodes
        self.size = plan.size
        self.timeline = Timeline(draw, plan)
        #: Whether operands are small whole numbers, so that sums have no rounding error to hide a lost term in.
        self.exact = draw.chance(0.3) and not plan.even
        self.nodes: list[Node] = []
        self.operands: list[Operand] = []
        #: Gives each input's arrays, one a step.
        self.feeds: dict[Value, Callable[[], list[Array]]] = {}
        #: Whether nodes go without random bounds, which would break a motif's pattern.
        self.plain = False
        self.runtime_flags: frozenset[str] = frozenset()
        #: May put nodes that change nothing between an operand and its reader.
        self.detour: Callable[[Operand], Operand] | None = None
        #: The chance that a node reads a value that is there already in place of one that was meant for it.
        self.sharing = 0.0
        self._sampled = 0
        self._agreed: dict[str, Any] | None = {} if plan.siblings else None

    @property
    def room(self) -> int:
        """How many more nodes may be added."""
        return self.max_nodes - len(self.nodes)

    def follow(self, plan: Plan) -> None:
        """What is added from now on has another plan, but the same steps."""
        self.plan = self.timeline.plan = plan
        self.size = plan.size

    def alike(self, what: str, decide: Callable[[], T]) -> T:
        """A decision that the nodes of a plan and its siblings share, since a backend takes all of them or none."""
        if self._agreed is None:
            return decide()
        decision: T = self._agreed.setdefault(what, decide())
        return decision

    def flags(self, **probabilities: float) -> list[str]:
        """Those of these flags that the plan asks for, or else each with its own chance."""
        planned = self.plan.flags
        return self.draw.some(**probabilities) if planned is None else [x for x in probabilities if x in planned]

    def attempt(self, grow: Callable[[], T], tries: int = 1) -> T | None:
        """Runs `grow` until it fits, taking back whatever a misfit had added."""
        nodes, operands, flags = len(self.nodes), len(self.operands), self.runtime_flags

        def once() -> T | None:
            try:
                return grow()
            except Misfit:
                del self.nodes[nodes:], self.operands[operands:]
                self.runtime_flags = flags
                return None

        return self.draw.source.group(once, tries)

    def retry(self, grow: Callable[[], T]) -> T:
        """As `attempt`, but a few misfits in a row are a misfit."""
        result = self.attempt(grow, MOST_TRIES)
        if result is None:
            raise Misfit
        return result

    def dimension(self, most: float, *, may_be_long: bool = True) -> int:
        """A size that the operator brings in, such as its output channels: up to `most`, unless the plan has a say."""
        plan = self.plan
        if plan.long is Long.own and may_be_long:
            return plan.length
        if plan.outputs:
            return plan.outputs
        size = self.draw.size(plan.size if plan.long else most)
        return plan.side or size

    def encoding(self, datatype: Datatype, low: float, high: float) -> Encoding:
        if datatype not in QUANTIZED:
            return Encoding(datatype)
        draw = self.draw.details()
        encoding = encoding_for(draw, datatype, low, high)
        if encoding.scale and draw.feature("extreme_scales", 0.01 if self.in_graph else 0.08):
            ratio = 2.0 ** (draw.uniform(6, 13) * draw.pick(-1, 1))
            return encoding._replace(scale=fp32(encoding.scale * ratio))
        return encoding

    def source(self, datatype: Datatype | Encoding, form: ShapeForm, domain: Domain) -> Operand:
        """A new input with a history of its own."""
        return self.input(datatype, self.timeline.history(form), domain)

    def input(self, datatype: Datatype | Encoding, shapes: History, domain: Domain) -> Operand:
        if not self.operands:
            self._sampled = max(self.timeline.filled, key=lambda entry: math.prod(shapes[entry]))
        self.check_size(shapes)
        encoding, domain = self._prepare(datatype, domain)
        value = self.value(encoding)
        self.feed(value, shapes, domain, self.draw.details())
        return self._track(value, shapes, partial(_one_of, self.feeds[value], self._sampled - 1))

    def feed(self, value: Value, shapes: History, domain: Domain, draw: Choices) -> None:
        """Makes `value` an input."""
        value.role, value.shape = Role.input, shapes[0]
        self.feeds[value] = cache(lambda: [fill(draw, Encoding.of(value), shape, domain) for shape in shapes[1:]])

    def static(self, datatype: Datatype | Encoding, shape: Shape, domain: Domain) -> Operand:
        self.check_size([shape])
        encoding, domain = self._prepare(datatype, domain)
        data = fill(self.draw.details(), encoding, shape, domain)
        return self.constant(self.value(encoding, Role.static, shape), data)

    def operand(self, datatype: Datatype | Encoding, shapes: History, domain: Domain, static: float = 0.5) -> Operand:
        """An input, or with the chance `static` a static value, if the shape never changes.

        In a graph it may instead be a value that is there already, and so gets a second role.
        """
        if self.in_graph and self.draw.feature("repeated_operands", 0.3):
            twins = [x for x in self.operands if _can_serve(x, datatype, shapes, domain)]
            if twins := [x for x in twins if x.value.is_static or static < 1]:
                return self.draw.choice(twins)
        # A step that only invokes is to find new contents in as many operands as it can.
        is_refilled = static < 1 and Move.invoke in (self.plan.moves or ())
        if self.draw.chance(static) and len(set(shapes)) == 1 and not is_refilled:
            return self.static(datatype, shapes[0], domain)
        return self.input(datatype, shapes, domain)

    def scalar(self, datatype: Datatype, number: float, shape: Shape = ()) -> Operand:
        """A static value that holds `number` throughout, as exactly as the datatype allows."""
        encoding = Encoding(datatype)
        if datatype in QUANTIZED:
            zero_point = self.draw.between(-20, 20) + (128 if datatype is Datatype.quint8 else 0)
            encoding = Encoding(datatype, fp32((abs(number) or 1) / self.draw.pick(1, 2, 64)), zero_point)
        return self.constant(self.value(encoding, Role.static, shape), store(np.full(shape, float(number)), encoding))

    def constant(self, value: Value, data: Array) -> Operand:
        value.data = data
        data.flags.writeable = False
        return self._track(value, self.timeline.constant(data.shape), lambda: data)

    def persistent(self, encoding: Encoding, shape: Shape) -> Operand:
        value = self.value(encoding, Role.persistent, shape)
        return self._track(value, self.timeline.constant(shape), lambda: np.zeros(shape, encoding.datatype.storage))

    def input_output(self, encoding: Encoding, shapes: History, domain: Domain) -> Operand:
        """Adds an input-output value. The caller must go on to write it."""
        need(self.draw.allows("input_output"))
        operand = self.input(encoding, shapes, domain)
        operand.value.role = Role.input_output
        return operand

    def value(self, encoding: Encoding, role: Role = Role.internal, shape: Shape | None = None) -> Value:
        """Makes a value without a name, which it gets when the case is finished."""
        return Value("", encoding.datatype, role, shape, scale=encoding.scale, zero_point=encoding.zero_point)

    def add(
        self,
        op: str,
        *inputs: Operand,
        to: Datatype | Encoding | Value | None = None,
        flags: Iterable[str] = (),
        **params: Any,
    ) -> Operand:
        """Adds a node with one output.

        By default that has the first input's datatype, and a quantization that suits the result. Where
        `params` leaves an operator's bounds out, they are sometimes drawn.
        """
        return self.add_many(op, inputs, [to or inputs[0].datatype], flags, params)[0]

    def move(self, op: str, *inputs: Operand, flags: Iterable[str] = (), **params: Any) -> Operand:
        """Adds a node whose output is encoded as its input is."""
        return self.add(op, *inputs, to=inputs[0].encoding, flags=flags, **params)

    @np.errstate(all="ignore")
    def add_many(
        self,
        op: str,
        inputs: tuple[Operand, ...],
        targets: list[Datatype | Encoding | Value],
        flags: Iterable[str],
        params: dict[str, Any],
    ) -> list[Operand]:
        inputs = self._shared(op, inputs)
        need(self.draw.scope.has(op, inputs[0].cell_datatype))
        need(self.draw.allows("repeated_operands") or len(set(inputs)) == len(inputs))
        inputs = self._detoured(op, inputs)
        need(self.room)
        outputs = [target if isinstance(target, Value) else self.value(_as_encoding(target)) for target in targets]
        node = make_node(op, (operand.value for operand in inputs), outputs, params, flags)
        if self.draw.scope.is_tflite:
            tflite.restrict(self.draw, node)
        histories = self._histories(node, inputs)
        results: Callable[[], list[Array]]
        if inputs[0].cell_datatype not in OPS[op].datatypes:
            need(not self.in_graph)  # A refused cell: the node has no result to look at.
            outputs[0].scale = inputs[0].value.scale
            results = partial(_zeros, histories[0][self._sampled], outputs)
        elif only_moves(node):
            results = partial(_run, node, inputs)
        else:
            results = self._calibrate(node, inputs, may_bound=not {"output_min", "output_max"} & params.keys())
        self.nodes.append(node)
        for slot, (value, shapes) in enumerate(zip(outputs, histories, strict=True)):
            cell_datatype = inputs[0].cell_datatype if value.datatype is Datatype.qdint8 else value.datatype
            self.operands.append(Operand(value, shapes, partial(_one_of, results, slot), cell_datatype))
        return self.operands[-len(outputs) :]

    def _shared(self, op: str, inputs: tuple[Operand, ...]) -> tuple[Operand, ...]:
        """Gives the operands, perhaps with one replaced by another of the node's, or by a value that looks the same."""
        if not self.sharing or len(inputs) < 2 or op == "unpooling_2d" or not self.draw.chance(self.sharing):
            return inputs
        # A rewrite that absorbs the node which computes a value is what a second reader of that value upsets.
        weights = {
            (slot, other): (6 if other in inputs else 1) * (4 if other.value.role is Role.internal else 1)
            for slot, meant in enumerate(inputs)
            for other in self.operands
            if other is not meant and not other.abandoned and _looks_like(other, meant)
        }
        if not weights:
            return inputs
        slot, other = self.draw.weighted(weights)
        return (*inputs[:slot], other, *inputs[slot + 1 :])

    def _detoured(self, op: str, inputs: tuple[Operand, ...]) -> tuple[Operand, ...]:
        detour, self.detour = self.detour, None  # A detour takes none itself.
        if detour is None:
            return inputs
        weighted = OPS[op].multiplies
        routes = {
            x: x if x.datatype not in CELL_DATATYPES or (weighted and x.value.is_static) else detour(x)
            for x in dict.fromkeys(inputs)
        }
        self.detour = detour
        return tuple(routes[x] for x in inputs)

    def _calibrate(self, node: Node, inputs: tuple[Operand, ...], *, may_bound: bool) -> Callable[[], list[Array]]:
        """Fits the node's bounds and its output's quantization to what it computes. The result gives that."""
        output = node.outputs[0]
        bounded = may_bound and "output_min" in node.params and not self.plain
        planned = self.plan.bounds
        chance = planned is not Bounds.none if planned else 0.15 if self.in_graph else 0.3
        bounded = bounded and self.draw.feature("bounds", chance)
        limited = self.in_graph and output.datatype is not Datatype.int32
        unscaled = output.datatype in QUANTIZED and output.scale is None
        if not (bounded or limited or unscaled):
            return partial(_run, node, inputs)
        results = evaluate(node, [decode_operand(node, slot, x.stored) for slot, x in enumerate(inputs)])
        sample = results[0]
        if bounded:
            low, high = (biting_bounds if planned else bounds_for)(self.draw.details(), sample)
            if self.draw.scope.is_tflite:
                low, high = tflite.bounds(self.draw, node, (low, high))
            node.params.update(
                output_min=fp32(low), output_max=math.inf if planned is Bounds.only_lower else fp32(high)
            )
            results[0] = apply_bounds(node, sample)
            # Codes beyond the bounds are what shows that a clamp is lost.
            overshoots = planned is Bounds.both and math.isfinite(high - low)
            sample = np.array([low, high]) + np.array([-0.2, 0.2]) * (high - low) if overshoots else results[0]
        if limited:
            need(np.abs(results[0]).max(initial=0) <= _LARGEST_IN_GRAPH)
        if unscaled:
            _, output.scale, output.zero_point = self._result_encoding(output.datatype, sample, inputs[0])
        return lambda: [encode(value, numbers) for value, numbers in zip(node.outputs, results, strict=True)]

    def _result_encoding(self, datatype: Datatype, sample: Array, source: Operand) -> Encoding:
        low, high = extent(sample)
        if not self.in_graph and sample.size > 20:  # A quotient's few outliers must not flatten all other results.
            reach = 16 * _typical_magnitude(sample)
            low, high = (min(max(end, -reach), reach) for end in (low, high))
        # Equal quantizations may have a kernel of their own.
        fits_source = source.datatype is datatype and 30 < (high - low) / (source.value.scale or 1) < 500
        own, alike = self.encoding(datatype, low, high), self.draw.chance(0.2) and self.plan.bounds is not Bounds.both
        return source.encoding if fits_source and alike else own

    def _histories(self, node: Node, inputs: tuple[Operand, ...]) -> list[History]:
        entries = list(zip(*(operand.shapes for operand in inputs), strict=True))
        try:
            if self.in_graph:
                check_node(node)
            results = {shapes: output_shapes(node, shapes) for shapes in set(entries)}
        except Refusal:
            raise Misfit from None
        histories = list(map(list, zip(*(results[shapes] for shapes in entries), strict=True)))
        self.check_size(histories[0])
        if self.plan.least_elements and node.outputs[0].datatype is not Datatype.qdint8:
            is_smaller = OPS[node.op].family == "reduction" or len(histories) > 1
            measured = inputs[0].shapes if is_smaller else histories[0]
            need(math.prod(measured[-1]) >= self.plan.least_elements)
        for value, history in zip(node.outputs, histories, strict=True):
            need(value.role is not Role.persistent or set(history) == {value.shape})
            need(not value.is_input or all(x.shapes == history for x in self.operands if x.value is value))
        return histories

    def check_size(self, shapes: History) -> None:
        need(max(math.prod(filter(None, shape)) for shape in set(shapes)) <= self.plan.most_elements)

    def _prepare(self, datatype: Datatype | Encoding, domain: Domain) -> tuple[Encoding, Domain]:
        if self.in_graph:
            domain = domain._replace(wild=0.0, non_finite=0.0)
        if numbers := self.plan.numbers:
            pattern = "magnitudes" if numbers is Numbers.spread else "uniform"
            domain = domain._replace(pattern=pattern, wild=float(numbers is Numbers.extreme))
            if numbers is Numbers.extreme and domain.non_finite:
                domain = domain._replace(non_finite=0.5)
        if isinstance(datatype, Encoding):
            return datatype, domain
        encoding = self.encoding(datatype, domain.low, domain.high)
        if encoding.scale and not self.in_graph:  # An extreme scale should stretch the numbers, not flatten them.
            stretch = encoding.scale * 255 / (max(domain.high, 0) - min(domain.low, 0) or 1)
            if not 0.25 < stretch < 16:
                domain = domain._replace(low=domain.low * stretch, high=domain.high * stretch, whole=False)
        return encoding, domain

    def _track(self, value: Value, shapes: History, compute: Callable[[], Array]) -> Operand:
        self.operands.append(Operand(value, shapes, compute, value.datatype))
        return self.operands[-1]


def _run(node: Node, inputs: tuple[Operand, ...]) -> list[Array]:
    return run_node(node, [x.stored for x in inputs])


def _zeros(shape: Shape, outputs: list[Value]) -> list[Array]:
    return [np.zeros(shape, value.datatype.storage) for value in outputs]


def _one_of(results: Callable[[], list[Array]], slot: int) -> Array:
    return results()[slot]


def _typical_magnitude(sample: Array) -> float:
    """The median size of some finite elements that are not zero."""
    sizes = np.abs(sample.ravel()[:: sample.size // 512 + 1])
    sizes = np.sort(sizes[(sizes > 0) & (sizes < np.inf)])
    return float(sizes[sizes.size // 2]) if sizes.size else math.inf


def _looks_like(x: Operand, meant: Operand) -> bool:
    plain = x.datatype is meant.datatype and x.datatype in CELL_DATATYPES
    return plain and x.shapes == meant.shapes


def _can_serve(x: Operand, datatype: Datatype | Encoding, shapes: History, domain: Domain) -> bool:
    if x.abandoned or datatype not in (x.datatype, x.encoding) or x.shapes != shapes:
        return False
    return x.datatype is not Datatype.int32 or domain.low < 0  # Integers that are never negative may be indices.


def _as_encoding(target: Datatype | Encoding) -> Encoding:
    return target if isinstance(target, Encoding) else Encoding(target)
