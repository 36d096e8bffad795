"""A case: what is generated, shrunk, sent to a worker, saved, replayed and benchmarked."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from ..core import Array, Shape, Status
from .subgraph import Subgraph

RUNTIME_FLAGS = (
    "hint_sparse_inference",
    "hint_fp16_inference",
    "force_fp16_inference",
    "basic_profiling",
    "no_operator_fusion",
)


class FirstCall(StrEnum):
    """The call that a step starts with. Those listed after it follow."""

    reshape = auto()
    #: With other buffers.
    setup = auto()
    #: On new contents in the same buffers.
    invoke = auto()


@dataclass(eq=False)
class Step:
    """One invoke with the calls that lead up to it, and optionally what some runtime gave: outputs, or a refusal."""

    inputs: dict[str, Array]
    outputs: dict[str, Array] | None = None
    status: Status | None = None
    #: What the step asks for. `first_call_after` says what it gets.
    first_call: FirstCall = FirstCall.reshape

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: array.shape for name, array in self.inputs.items()}

    def first_call_after(self, previous: "Step | None") -> FirstCall:
        """The call to start with. `previous` is the step before, or None if there is none or it was refused.

        A step that cannot go without a reshape makes one, so any steps in any order are a legal use of the API.
        """
        return self.first_call if previous and previous.shapes == self.shapes else FirstCall.reshape

    def unrecorded(self) -> "Step":
        """A copy without outputs or a status. The arrays are shared."""
        return Step(dict(self.inputs), first_call=self.first_call)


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
    #: Whether buffers, static data and scales start at odd multiples of their element size: the least that C allows.
    least_aligned: bool = False
    #: Cases that must run first, in the same process. They have no earlier cases of their own.
    earlier: tuple["Case", ...] = ()
    #: How many times a replay may run the case before it counts as passing.
    attempts: int = 1
    #: For a finding's case, the fault that it showed, as `triage.rechecking.Sighting` describes one.
    shows: dict[str, Any] | None = None

    @property
    def ops(self) -> list[str]:
        """The operators that the case uses, each once, in order of first use."""
        return list(dict.fromkeys(node.op for node in self.subgraph.nodes))

    def __repr__(self) -> str:
        return f"<Case of {', '.join(self.ops)} with {len(self.steps)} steps>"
