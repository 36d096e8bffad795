"""A case: what is generated, shrunk, sent to a worker, saved, replayed and benchmarked."""

from dataclasses import dataclass

from ..core import Array, Shape, Status
from .subgraph import Subgraph

RUNTIME_FLAGS = (
    "hint_sparse_inference",
    "hint_fp16_inference",
    "force_fp16_inference",
    "basic_profiling",
    "no_operator_fusion",
)


@dataclass(eq=False)
class Step:
    """One reshape, setup and invoke, and optionally what some runtime gave: outputs, or a refusal."""

    inputs: dict[str, Array]
    outputs: dict[str, Array] | None = None
    status: Status | None = None

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: array.shape for name, array in self.inputs.items()}


@dataclass(eq=False, repr=False)
class Case:
    """A subgraph, and the steps to run in order on one runtime."""

    subgraph: Subgraph
    steps: list[Step]
    flags: frozenset[str] = frozenset()
    threads: int = 1
    note: str = ""
    #: The recorded refusal to build the subgraph or its runtime, if any.
    status: Status | None = None

    @property
    def ops(self) -> list[str]:
        """The operators that the case uses, each once, in order of first use."""
        return list(dict.fromkeys(node.op for node in self.subgraph.nodes))

    def __repr__(self) -> str:
        return f"<Case of {', '.join(self.ops)} with {len(self.steps)} steps>"
