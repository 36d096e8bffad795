"""A case: what is generated, shrunk, sent to a worker, saved, replayed and benchmarked."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from ..core import Array, Shape, Status
from .cutting import nodes_behind, subgraph_of
from .subgraph import Subgraph

RUNTIME_FLAGS = (
    "hint_sparse_inference",
    "hint_fp16_inference",
    "force_fp16_inference",
    "basic_profiling",
    "no_operator_fusion",
    # None of these changes which results are right.
    "dont_spin_workers",
    "transient_indirection_buffer",
    "slow_consistent_arithmetic",
)


class FirstCall(StrEnum):
    """The call that a step starts with. Those listed after it follow."""

    reshape = auto()
    #: With other buffers.
    setup = auto()
    #: On new contents in the same buffers.
    invoke = auto()


class CacheKind(StrEnum):
    #: The library's own weights cache, and how it is finalized.
    soft = auto()
    hard = auto()
    #: The caller's own. It finds weights by their address, and moves them when it is finalized.
    provider = auto()


@dataclass(frozen=True)
class CaseRuntime:
    """One of the runtimes of a case."""

    #: It has the nodes that write these values, and those that they depend on. If no node writes any, it has all.
    results: frozenset[str] = frozenset()
    #: Whether it is made just before its first step, when the weights cache has been finalized.
    made_late: bool = False
    #: Whether it is deleted just after its last step.
    deleted_early: bool = False


@dataclass(eq=False)
class Step:
    """One invoke with the calls that lead up to it, and optionally what some runtime gave: outputs, or a refusal."""

    inputs: dict[str, Array]
    outputs: dict[str, Array] | None = None
    status: Status | None = None
    #: What the step asks for. It starts earlier if it must: see `first_call_after`.
    first_call: FirstCall = FirstCall.reshape
    #: Which of the case's runtimes takes the step. It ignores the inputs that it does not have.
    runtime: int = 0

    @property
    def shapes(self) -> dict[str, Shape]:
        return {name: array.shape for name, array in self.inputs.items()}

    def first_call_after(self, previous: "Step | None") -> FirstCall:
        """The call to start with. `previous` is the runtime's step before, or None if none was or it was refused.

        A step that cannot go without a reshape makes one, so any steps in any order are a legal use of the API.
        """
        return self.first_call if previous and previous.shapes == self.shapes else FirstCall.reshape

    def unrecorded(self) -> "Step":
        """A copy without outputs or a status. The arrays are shared."""
        return Step(dict(self.inputs), first_call=self.first_call, runtime=self.runtime)


@dataclass(eq=False, repr=False)
class Case:
    """A subgraph, and the steps to run in order: on one runtime, or on several that each have a part of it."""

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
    #: For a finding's case, the fault that it showed, as a `Sighting` describes one.
    shows: dict[str, Any] | None = None
    runtimes: tuple[CaseRuntime, ...] = (CaseRuntime(),)
    #: What they have in common, besides their threads and the addresses of their static data.
    weights_cache: CacheKind | None = None
    shared_workspace: bool = False
    #: Whether runtimes with the same nodes are made from one `xnn_subgraph_t`, and not each from its own.
    shared_subgraph: bool = False
    #: Whether all runtimes but the late ones make their first reshape before any is set up, as LiteRT's do.
    reshapes_first: bool = False
    #: Functions of XNNPACK to call in place of the usual ones, wherever the library has them and they can do the job.
    entry_points: frozenset[str] = frozenset()

    @property
    def ops(self) -> list[str]:
        """The operators that the case uses, each once, in order of first use."""
        return list(dict.fromkeys(node.op for node in self.subgraph.nodes))

    def part(self, runtime: int) -> Subgraph:
        """Gives the subgraph that one runtime is made from. Its values and nodes are the case's own, not copies."""
        results, values = self.runtimes[runtime].results, self.subgraph.values
        nodes = results and nodes_behind(self.subgraph.nodes, (values[name] for name in results if name in values))
        return subgraph_of(nodes, values.values()) if nodes else self.subgraph

    def part_at(self, step: int) -> Subgraph:
        """The part that a step runs."""
        return self.part(self.steps[step].runtime)

    def step_before(self, step: int) -> Step | None:
        """Gives the previous step on the same runtime, if there is one."""
        return next((one for one in reversed(self.steps[:step]) if one.runtime == self.steps[step].runtime), None)

    def check_steps(self) -> None:
        """Raises unless each step has an array of the right dtype for each input. No backend is to blame for that."""
        for index, step in enumerate(self.steps):
            if not isinstance(step, Step):
                raise TypeError(f"step {index} must be a Step(inputs), not a {type(step).__name__}")
            for value in self.part_at(index).inputs:
                if value.name not in step.inputs:
                    raise ValueError(f"step {index} has no array for the input {value.name!r}")
                given, wanted = step.inputs[value.name], value.datatype.storage
                if not hasattr(given, "dtype") or given.dtype != wanted:
                    found = getattr(given, "dtype", type(given).__name__)
                    raise TypeError(f"step {index} must give {value.name!r} as an array of {wanted}, not {found}")

    def __repr__(self) -> str:
        return f"<Case of {', '.join(self.ops)} with {len(self.steps)} steps>"
