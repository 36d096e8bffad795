"""Finding out what a library is, by running tiny graphs on it. Builds carry no version, and their enums differ."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from ..core import Array, Datatype, Refusal
from ..graph import Subgraph
from .api import EXTRA_BYTES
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


def probe(lib: Any) -> tuple[str, Dialect]:
    """The known API that a library has, or "other", and its dialect."""
    prober = _Prober(lib)
    unary_api, unary = settle(prober.unary_codes(), _UNARY_ORDERS)
    reduction_api, reductions = settle(prober.reduction_codes(), _REDUCTION_ORDERS)
    dialect = Dialect(prober.dialect.functions, unary | reductions, prober.persists(), prober.reshapes_to_2d())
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
    def __init__(self, lib: Any) -> None:
        self.lib = lib
        functions = frozenset(name for name in dir(lib) if hasattr(lib, name))
        self.dialect = Dialect(functions, has_persistent_values=True, has_reshape_2d=True)

    def unary_codes(self) -> dict[str, int]:
        seen: dict[str, int] = {}
        for code in range(len(_UNARY_ORDERS["2026"])):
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
        if "xnn_get_runtime_profiling_info" in self.dialect.functions:
            with suppress(Refusal):
                return NativeRuntime(self.lib, self.dialect, graph, flags=["basic_profiling"]).operator_count() == 2
        return False

    def reshapes_to_2d(self) -> bool:
        graph = Subgraph()
        x = graph.input("x", "fp32", [1, 1, 2])
        graph.output("y", graph.fully_connected(x, graph.constant([[1.0, 1.0]]), flags=["tensorflow_reshape_2d"]))
        with suppress(Refusal):
            runtime = NativeRuntime(self.lib, self.dialect, graph)
            runtime.reshape({"x": (1, 1, 2)})
            return runtime.shape("y") == (1, 1)
        return False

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
        x, y = np.zeros((2, len(elements) + EXTRA_BYTES), datatype.storage)
        x[: len(elements)] = elements
        try:
            runtime = NativeRuntime(self.lib, replace(self.dialect, codes={stand_in: code}), graph)
            runtime.reshape({"x": (len(elements),)})
            runtime.setup({"x": x, "y": y})
            runtime.invoke()
        except Refusal:
            return None
        return next((name for name, answer in answers.items() if _agrees(y, answer)), None)


def _agrees(got: Array, answer: Iterable[float]) -> bool:
    return all(np.isnan(wanted) or abs(got[at] - wanted) <= 0.003 * abs(wanted) for at, wanted in enumerate(answer))
