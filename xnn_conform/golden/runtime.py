"""The runtime that walks a subgraph node by node, rounding every value."""

import time
from collections.abc import Iterable, Mapping

import numpy as np

from ..core import Array, Datatype, Node, Role, Shape, Value, round_floats
from ..graph import Subgraph, infer_shapes, live_nodes, validate
from ..runtime import BUILT_IN, Runtime
from .formulas import run_node


class GoldenRuntime(Runtime):
    """The reference implementation, in NumPy. It is slow, and does no rewriting."""

    conformance = BUILT_IN

    def __init__(self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = ()) -> None:
        super().__init__(subgraph, threads=threads, flags=flags)
        validate(self.subgraph)
        self._nodes = live_nodes(self.subgraph)
        self._kept = initial_contents(self.subgraph)
        self._planned: dict[Value, Shape] = {}
        self._microseconds: list[tuple[str, float]] = []

    def on_reshape(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        self._planned = infer_shapes(self.subgraph, inputs)
        return {value.name: shape for value, shape in self._planned.items()}

    def on_setup(self, buffers: dict[str, Array]) -> None:
        """The base class keeps them."""

    @np.errstate(all="ignore")
    def on_invoke(self) -> None:
        arrays = self._kept | {value: self._buffers[name] for name, value in self._inputs.items()}
        self._microseconds = []
        for node in self._nodes:
            started = time.perf_counter()
            advance(node, arrays, self.flags)
            for value in node.outputs:
                # The formulas find their own shapes, so that a wrong shape rule cannot hide.
                assert arrays[value].shape == self._planned[value], f"{node.op} disagrees with its shape rule"
                if value.role is Role.persistent:
                    self._kept[value] = arrays[value].copy()
            self._microseconds.append((node.op, (time.perf_counter() - started) * 1e6))
        for name, value in self._outputs.items():
            self._buffers[name][...] = arrays[value]

    def on_profile(self) -> list[tuple[str, float]]:
        return list(self._microseconds)

    def _narrowed(self, value: Value, array: Array) -> Array:
        """What `force_fp16_inference` leaves of a value. A subclass that replaces `on_invoke` needs this."""
        return _narrowed(value, array, self.flags)


def advance(node: Node, arrays: dict[Value, Array], flags: frozenset[str]) -> None:
    """Runs a node on the stored elements in `arrays`, and puts its results there."""
    results = run_node(node, [_narrowed(value, arrays[value], flags) for value in node.inputs])
    for value, result in zip(node.outputs, results, strict=True):
        arrays[value] = _narrowed(value, result, flags)


def _narrowed(value: Value, array: Array, flags: frozenset[str]) -> Array:
    if value.datatype is Datatype.fp32 and "force_fp16_inference" in flags:
        return round_floats(array, Datatype.fp16).astype(np.float32)
    return array


def initial_contents(subgraph: Subgraph) -> dict[Value, Array]:
    """The stored elements of the static and persistent values before the first invoke."""
    return {
        value: np.zeros(value.shape or (), value.datatype.storage) if value.data is None else value.data
        for value in subgraph.values.values()
        if value.role in (Role.static, Role.persistent)
    }
