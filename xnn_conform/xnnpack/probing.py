"""Finding out what a library is, by running tiny graphs on it. Builds carry no version, and their enums differ."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isnan, nan
from typing import Any, Protocol

import numpy as np

from ..core import Array, Datatype, Refusal
from ..graph import Case, Step, Subgraph
from ..runtime.guards import GuardedBuffer
from .api import EXTRA_BYTES, SIGNATURES
from .calls import Dialect
from .native import NativeRuntime

#: The operators of known builds, in the order of their codes.
_UNARY_ORDERS = {
    "2024": (
        *("convert", "clamp", "abs", "bankers_rounding", "ceiling", "elu", "exp", "floor", "gelu", "hardswish"),
        *("leaky_relu", "log", "negate", "sigmoid", "square", "square_root", "reciprocal_square_root", "tanh"),
        *("cube_root", "cosine", "sine", "count_leading_zeros", "bitwise_not", "popcount", "sign"),
    ),
    "2026": (
        *("abs", "approxgelu", "bankers_rounding", "ceiling", "clamp", "convert", "cosine", "elu", "exp", "floor"),
        *("gelu", "hardswish", "leaky_relu", "log", "negate", "reciprocal_square_root", "sigmoid", "sine"),
        *("square_root", "square", "tanh", "bitwise_not", "count_leading_zeros", "cube_root", "popcount", "sign"),
    ),
}
_REDUCTION_ORDERS = {
    "2024": ("static_sum", "static_mean"),
    "2026": ("static_sum", "static_sum_squared", "static_mean", "static_mean_squared", "static_max", "static_min"),
}

_REAL_INPUT = (-2.75, 2.75)
#: What each operator makes of that, with the parameters 0.5 and 2. NaN stands for any result.
_REAL_ANSWERS = {
    "abs": (2.75, 2.75),
    "approxgelu": (-0.007723, 2.742),
    "bankers_rounding": (-3, 3),
    "ceiling": (-2, 3),
    "clamp": (0.5, 2),
    "convert": (-2.75, 2.75),
    "cosine": (-0.9243, -0.9243),
    "cube_root": (-1.401, 1.401),
    "elu": (-0.468, 2.75),
    "exp": (0.06393, 15.64),
    "floor": (-3, 2),
    "gelu": (-0.008194, 2.742),
    "hardswish": (-0.1146, 2.635),
    "leaky_relu": (-1.375, 2.75),
    "log": (nan, 1.012),
    "negate": (2.75, -2.75),
    "reciprocal_square_root": (nan, 0.603),
    "sigmoid": (0.06009, 0.9399),
    "sign": (-1, 1),
    "sine": (-0.3817, 0.3817),
    "square": (7.562, 7.562),
    "square_root": (nan, 1.658),
    "tanh": (-0.9919, 0.9919),
}
_INTEGER_INPUT = (1, 3)
_INTEGER_ANSWERS = {"bitwise_not": (-2, -4), "count_leading_zeros": (31, 30), "popcount": (1, 2)}
_REDUCTION_ANSWERS = dict(zip(_REDUCTION_ORDERS["2026"], [(4,), (10,), (2,), (5,), (3,), (1,)], strict=True))

Answers = Mapping[str, Sequence[float]]


class Trials(Protocol):
    """A way to try tiny cases on a library. An answer is None if the library refuses."""

    #: The entry points that it exports.
    functions: frozenset[str]

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        """Of the case's one step."""

    def operator_count(self, case: Case, dialect: Dialect) -> int | None:
        """How many operators its runtime has, by the library's profiling."""


class NativeTrials:
    """In this process."""

    def __init__(self, lib: Any) -> None:
        self._lib = lib
        self.functions = frozenset(name for name in SIGNATURES if hasattr(lib, name))

    def outputs(self, case: Case, dialect: Dialect) -> dict[str, Array] | None:
        (step,) = case.steps
        with suppress(Refusal):
            runtime = NativeRuntime(self._lib, dialect, case.subgraph)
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
            return NativeRuntime(self._lib, dialect, case.subgraph, flags=case.flags).operator_count()
        return None


def probe(trials: Trials) -> tuple[str, Dialect]:
    """The known API that a library has, or "other", and its dialect."""
    prober = _Prober(trials)
    unary_api, unary = settle(prober.unary_codes(), _UNARY_ORDERS)
    reduction_api, reductions = settle(prober.reduction_codes(), _REDUCTION_ORDERS)
    dialect = Dialect(trials.functions, unary | reductions, prober.persists(), prober.reshapes_to_2d())
    return unary_api if unary_api == reduction_api else "other", dialect


def settle(seen: dict[str, int], orders: Mapping[str, Sequence[str]]) -> tuple[str, dict[str, int]]:
    """The known order that the codes seen belong to, or just those codes.

    An operator that computes nonsense is not recognized. A known order brings it back, to be tested and to fail.
    """
    for api, order in reversed(list(orders.items())):
        codes = {op: code for code, op in enumerate(order)}
        if len(seen.items() & codes.items()) > 0.8 * len(codes):
            return api, seen | codes
    return "other", seen


class _Prober:
    def __init__(self, trials: Trials) -> None:
        self.trials = trials
        self.dialect = Dialect(trials.functions, has_persistent_values=True, has_reshape_2d=True)

    def unary_codes(self) -> dict[str, int]:
        # The enum gained its last code on 2025-02-25, and a code past its end is undefined behaviour. The function
        # came a month later, so it shows that the code is safe to send.
        order = "2026" if "xnn_define_fuse_dims" in self.dialect.functions else "2024"
        seen: dict[str, int] = {}
        for code in range(len(_UNARY_ORDERS[order])):
            name = self._name(code, "clamp", {"min": 0.5, "max": 2}, _REAL_INPUT, _REAL_ANSWERS)
            if name := name or self._name(code, "abs", {}, _INTEGER_INPUT, _INTEGER_ANSWERS, Datatype.int32):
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
        if "xnn_get_runtime_profiling_info" not in self.dialect.functions:
            return False
        return self.trials.operator_count(Case(graph, [], frozenset(["basic_profiling"])), self.dialect) == 2

    def reshapes_to_2d(self) -> bool:
        graph = Subgraph()
        x = graph.input("x", "fp32", [1, 1, 2])
        graph.output("y", graph.fully_connected(x, graph.constant([[1.0, 1.0]]), flags=["tensorflow_reshape_2d"]))
        outputs = self.trials.outputs(Case(graph, [Step({"x": np.ones((1, 1, 2), np.float32)})]), self.dialect)
        return outputs is not None and outputs["y"].shape == (1, 1)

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
