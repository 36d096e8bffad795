"""Finding out what a library is, by running tiny graphs on it. Builds carry no version, and their enums differ."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isnan
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core import Array, Datatype, Refusal
from ..graph import Case, Step, Subgraph
from ..ops import OPS, bounds_of, make_node
from ..runtime import XNNPACK, YNNPACK, Profile
from ..runtime.guards import GuardedBuffer
from .api import EXTRA_BYTES, LOOKED_UP, REDUCTION_ORDERS, UNARY_ORDER_WITNESSES, UNARY_ORDERS
from .calls import Dialect
from .native import NativeRuntime

_REAL_INPUT = (-2.75, 2.75)
_INTEGER_INPUT = (1, 3)
#: A unary operator finds its own parameters at the start of these.
_PARAMETERS = (0.5, 2.0)
_REDUCTION_ANSWERS = dict(zip(REDUCTION_ORDERS["2026"], [(4,), (10,), (2,), (5,), (3,), (1,)], strict=True))

Answers = Mapping[str, Sequence[float]]


def _unary_answers(datatype: Datatype, x: Array) -> Answers:
    """What each unary operator makes of `x`. NaN stands for any result."""
    answers = {}
    for op in OPS.values():
        if op.family == "unary" and op.function and op.datatypes[0] is datatype:
            node = make_node(op.name, (), (), dict(zip((param.name for param in op.params), _PARAMETERS, strict=False)))
            with np.errstate(invalid="ignore"):
                answers[op.name] = np.clip(op.function.formula(x, **node.params), *bounds_of(node)).tolist()
    return answers


class LibraryTrials(Protocol):
    """A way to try tiny cases on a library. An answer is None if the library refuses."""

    #: The entry points that it has.
    functions: frozenset[str]

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        """Of the case's one step."""

    def operator_count(self, case: Case, dialect: Dialect) -> int | None:
        """How many operators its runtime has, by the library's profiling."""


class NativeTrials:
    """In this process."""

    def __init__(self, lib: Any) -> None:
        self._lib = lib
        self.functions = frozenset(name for name in LOOKED_UP if hasattr(lib, name))

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        (step,) = case.steps
        with suppress(Refusal):
            runtime = NativeRuntime.alone(self._lib, dialect, case)
            runtime.reshape(step.shapes)
            shapes = step.shapes | {value.name: runtime.shape(value.name) for value in case.subgraph.outputs}
            buffers = {
                name: GuardedBuffer(shape, case.subgraph.values[name].datatype, EXTRA_BYTES).array
                for name, shape in shapes.items()
            }
            for name, array in step.inputs.items():
                buffers[name][...] = array
            runtime.setup(buffers)
            runtime.invoke()
            return {value.name: buffers[value.name] for value in case.subgraph.outputs}
        return None

    def operator_count(self, case: Case, dialect: Dialect) -> int | None:
        with suppress(Refusal):
            return NativeRuntime.alone(self._lib, dialect, case).operator_count()
        return None


class Probed(NamedTuple):
    #: The known API that the library has, or "other".
    api: str
    dialect: Dialect
    is_ynnpack: bool

    @property
    def name(self) -> str:
        return "YNNPACK" if self.is_ynnpack else self.api

    @property
    def profile(self) -> Profile:
        return YNNPACK if self.is_ynnpack else XNNPACK


def probe(trials: LibraryTrials) -> Probed:
    prober = _Prober(trials)
    unary_api, unary = known_order_of(prober.unary_codes(), UNARY_ORDERS)
    reduction_api, reductions = known_order_of(prober.reduction_codes(), REDUCTION_ORDERS)
    can_count = "xnn_get_runtime_profiling_info" in trials.functions
    persists = can_count and prober.persists()
    packs = not persists and prober.packs_to_fp16()  # The two flags have one bit.
    codes = unary | reductions
    ynnpack = is_ynnpack(trials, replace(prober.dialect, codes=codes))
    dialect = Dialect(
        trials.functions,
        codes,
        has_persistent_values=persists,
        # They replaced persistent values. Upstream tests none on YNNPACK (test/subgraph/BUILD:118), which dies of them.
        # A library whose operators cannot be counted may have either, so it is asked for neither.
        has_input_outputs=can_count and not (persists or ynnpack),
        has_reshape_2d=prober.reshapes_to_2d(),
        packs_to_fp16=packs,
        repeats_axes=prober.repeats_axes(codes),
    )
    return Probed(unary_api if unary_api == reduction_api else "other", dialect, ynnpack)


def is_ynnpack(trials: LibraryTrials, dialect: Dialect) -> bool:
    """YNNPACK keeps an input's declared rank, and takes the `exp` of int32. XNNPACK does neither.

    It takes both signs, so that no one fault earns a build another profile. Symbols would not tell: YNNPACK's own may
    be hidden, or be linked beside XNNPACK's.
    """

    def result(op: str, datatype: Datatype, given: list[Any]) -> list[Any] | None:
        graph = Subgraph()
        graph.output("y", getattr(graph, op)(graph.input("x", datatype, [2])))
        outputs = trials.outputs(Case(graph, [Step({"x": np.array(given, datatype.storage)})]), dialect)
        return None if outputs is None else list(outputs["y"].tolist())

    return (
        result("negate", Datatype.fp32, [1, 2]) == [-1, -2]
        and result("negate", Datatype.fp32, [[1, 2]]) is None
        and result("exp", Datatype.int32, [0, 2]) == [1, 7]
    )


def known_order_of(seen: dict[str, int], orders: Mapping[str, Sequence[str]]) -> tuple[str, dict[str, int]]:
    """The known order that the codes seen belong to, or just those codes.

    An operator that computes nonsense is not recognized. A known order brings it back, to be tested and to fail.
    """
    known = {api: {op: code for code, op in enumerate(order)} for api, order in orders.items()}
    shares = {api: len(seen.items() & codes.items()) / len(codes) for api, codes in reversed(known.items())}
    api = max(shares, key=shares.__getitem__)
    return (api, seen | known[api]) if shares[api] > 0.8 else ("other", seen)


class _Prober:
    def __init__(self, trials: LibraryTrials) -> None:
        self.trials = trials
        self.dialect = Dialect(trials.functions, has_persistent_values=True, has_reshape_2d=True, packs_to_fp16=True)

    def unary_codes(self) -> dict[str, int]:
        *_, order = (api for api, names in UNARY_ORDER_WITNESSES.items() if self.dialect.functions.intersection(names))
        real_answers = _unary_answers(Datatype.fp32, np.array(_REAL_INPUT))
        integer_answers = _unary_answers(Datatype.int32, np.array(_INTEGER_INPUT))
        bounds = dict(zip(("min", "max"), _PARAMETERS, strict=True))
        seen: dict[str, int] = {}
        for code in range(len(UNARY_ORDERS[order])):
            name = self._name(code, "clamp", bounds, _REAL_INPUT, real_answers)
            if name := name or self._name(code, "abs", {}, _INTEGER_INPUT, integer_answers, Datatype.int32):
                seen.setdefault(name, code)
        return seen

    def reduction_codes(self) -> dict[str, int]:
        names = {
            code: self._name(code, "static_sum", {"reduction_axes": [0]}, _INTEGER_INPUT, _REDUCTION_ANSWERS)
            for code in range(len(_REDUCTION_ANSWERS))
        }
        return {name: code for code, name in reversed(names.items()) if name}

    def persists(self) -> bool:
        """A node that nothing reads is dropped, unless the flag on its output still means persistent."""
        graph = Subgraph()
        x = graph.input("x", "fp32", [2])
        graph.output("y", graph.add(x, x))
        graph.multiply(x, x, out=graph.persistent("state", "fp32", [2]))
        return self.trials.operator_count(Case(graph, [], frozenset(["basic_profiling"])), self.dialect) == 2

    def reshapes_to_2d(self) -> bool:
        graph = Subgraph()
        x = graph.input("x", "fp32", [1, 1, 2])
        graph.output("y", graph.fully_connected(x, graph.constant([[1.0, 1.0]]), flags=["tensorflow_reshape_2d"]))
        outputs = self.trials.outputs(Case(graph, [Step({"x": np.ones((1, 1, 2), np.float32)})]), self.dialect)
        return outputs is not None and outputs["y"].shape == (1, 1)

    def repeats_axes(self, codes: Mapping[str, int]) -> bool:
        """Only a refusal counts against it, so that a wrong sum is still tested."""
        graph = Subgraph()
        graph.output("y", graph.static_sum(graph.input("x", "fp32", [2, 2]), reduction_axes=[1, 1]))
        case = Case(graph, [Step({"x": np.ones((2, 2), np.float32)})])
        return self.trials.outputs(case, replace(self.dialect, codes=codes)) is not None

    def packs_to_fp16(self) -> bool:
        """A build that does not know the flag sees an fp32 operand, and refuses it or misreads it."""
        graph = Subgraph()
        graph.output("y", graph.add(graph.input("x", "fp16", [2]), graph.constant([2.0, 3.0], pack_to_fp16=True)))
        outputs = self.trials.outputs(Case(graph, [Step({"x": np.ones(2, np.float16)})]), self.dialect)
        return outputs is not None and outputs["y"].tolist() == [3, 4]

    def _name(
        self,
        code: int,
        stand_in: str,
        params: dict[str, Any],
        elements: Sequence[float],
        answers: Answers,
        datatype: Datatype = Datatype.fp32,
    ) -> str | None:
        """Defines a `stand_in` node with this code in place of its own, and names the operator that runs."""
        graph = Subgraph()
        graph.output("y", getattr(graph, stand_in)(graph.input("x", datatype, [len(elements)]), **params))
        case = Case(graph, [Step({"x": np.array(elements, datatype.storage)})])
        outputs = self.trials.outputs(case, replace(self.dialect, codes={stand_in: code}))
        if outputs is None:
            return None
        return next((name for name, answer in answers.items() if _agrees(outputs["y"], answer)), None)


def _agrees(got: Array, answer: Sequence[float]) -> bool:
    return got.size == len(answer) and all(
        isnan(wanted) or abs(number - wanted) <= 0.003 * abs(wanted)
        for number, wanted in zip(got.ravel().tolist(), answer, strict=True)
    )
