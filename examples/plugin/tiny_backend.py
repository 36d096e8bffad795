"""A backend for xnn-conform that runs three fp32 operators in NumPy."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import xnn_conform as xc

KERNELS: dict[str, Callable[..., Any]] = {"abs": np.abs, "negate": np.negative, "square": np.square}


class TinyRuntime(xc.Runtime):
    conformance = xc.STRICT

    def __init__(self, subgraph: xc.Subgraph, *, threads: int = 1, flags: Iterable[str] = ()) -> None:
        super().__init__(subgraph, threads=threads, flags=flags)
        nodes, values = self.subgraph.nodes, self.subgraph.values.values()
        plain = all(value.datatype == "fp32" and value.role in ("input", "output") for value in values)
        if not plain or self.flags or len(values) != 2 or len(nodes) != 1 or nodes[0].op not in KERNELS:
            raise xc.Refusal("unsupported_parameter", "only one fp32 abs, negate or square")
        self.reference = xc.GoldenRuntime(subgraph)  # It refuses what is invalid, and works out shapes.
        self.kernel = KERNELS[nodes[0].op]
        self.x, self.y = nodes[0].inputs[0].name, nodes[0].outputs[0].name

    def on_reshape(self, inputs: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
        return self.reference.reshape(inputs)

    def on_setup(self, buffers: dict[str, NDArray[Any]]) -> None:
        self.buffers = buffers

    def on_invoke(self) -> None:
        with np.errstate(all="ignore"):
            self.kernel(self.buffers[self.x], out=self.buffers[self.y])
