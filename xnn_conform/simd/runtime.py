"""The runtime that plans in Python and executes in C."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core import Array, Refusal, Role, Shape, Status, Value
from ..core.sizes import Tape
from ..graph import Subgraph, infer_shapes, validate
from ..graph.timetable import shares_workspace
from ..runtime import BUILT_IN, Runtime, Session
from .forks import lock_owners
from .half_precision import insert_roundings, round_static
from .native import ffi, lib, select_isa
from .operations import Constant, Tensor, operations_of
from .plan import KernelPlan, Plans, expected_shapes
from .repeats import RepeatingPlanner
from .rewrites import apply_rewrites
from .weights import Packer, WeightsCache
from .workspace import Workspace, allocate

_invoke = lib.xc_invoke


class SimdRuntime(Runtime):
    """Runs a subgraph with the compiled kernels.

    `isa` is one of `available_isas()`, by default the fastest. Runtimes that are given the same
    `weights_cache` hold equal weights only once, and those given the same `workspace` have one arena between them.
    """

    conformance = BUILT_IN

    def __init__(
        self,
        subgraph: Subgraph,
        *,
        threads: int = 1,
        flags: Iterable[str] = (),
        isa: str | None = None,
        weights_cache: WeightsCache | None = None,
        workspace: Workspace | None = None,
        session: Session | None = None,
    ) -> None:
        super().__init__(subgraph, threads=threads, flags=flags)
        if session and session.case.weights_cache and weights_cache is None:
            weights_cache = session.shared(WeightsCache)
        if session and shares_workspace(session.case) and workspace is None:
            workspace = session.shared(Workspace)
        self._isa = select_isa(isa)
        validate(self.subgraph)
        values = self.subgraph.values.values()
        self._statics = {value: self._static_tensor(value) for value in values if value.is_static}
        self._persistents = {
            value.name: allocate(Tensor.of(value).nbytes) for value in values if value.role is Role.persistent
        }
        self._packer = Packer(weights_cache)
        self._pool = _create_pool(self.threads)
        self._workspace = workspace or Workspace()
        if workspace:
            self._lock = workspace._lock
        lock_owners.add(self)
        #: The workspace's arena when the plan was last bound. Another runtime may have replaced it since.
        self._bound_arena: Array | None = None
        self._plans = Plans(expected_shapes(self.subgraph))
        self._plan: KernelPlan | None = None
        self._native_plan: Any = ffi.NULL

    @property
    def isa(self) -> str:
        """The instruction set in use."""
        return self._isa.name

    @property
    def kernels(self) -> list[str]:
        """The kernels that an invoke calls since the last reshape, in order, each as `name.isa`."""
        return [call.name for call in self._plan.calls] if self._plan else []

    @property
    def arena_bytes(self) -> int:
        """The memory that the last reshape planned for internal values, temporaries and scratch."""
        return self._plan.arena_bytes if self._plan else 0

    def on_reshape(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        plan = self._plans.fit(inputs, self._make_plan)
        if self._workspace._grow_to(plan.arena_bytes):
            self.reallocated = True
        self._plan, self._native_plan = plan, plan.native
        return plan.output_shapes

    def on_setup(self, buffers: dict[str, Array]) -> None:
        assert self._plan
        self._plan.bind(self._workspace._arena, buffers)
        self._bound_arena = self._workspace._arena

    def on_invoke(self) -> None:
        if self._bound_arena is not self._workspace._arena:
            self.on_setup(self._buffers)
        _invoke(self._native_plan)

    def on_profile(self) -> list[tuple[str, float]]:
        assert self._plan
        nanoseconds = list(self._plan.nanoseconds)
        return [(name, sum(nanoseconds[calls]) / 1000) for name, calls in self._plan.spans]

    def on_close(self) -> None:
        if self._pool:
            ffi.release(self._pool)
        self._plans = Plans()
        self._plan, self._packer, self._workspace, self._bound_arena = None, Packer(None), Workspace(), None

    def _static_tensor(self, value: Value) -> Tensor:
        assert value.data is not None
        tensor, flags = Constant.of(value), value.data.flags
        if not (flags.c_contiguous and flags.aligned):
            tensor.data = value.data.copy()
        return Constant.of(round_static(tensor)) if "force_fp16_inference" in self.flags else tensor

    def _make_plan(self, tape: Tape, inputs: dict[str, Shape]) -> KernelPlan:
        shapes = infer_shapes(self.subgraph, inputs)
        # Many values have the very same tuple.
        distinct = {id(shape): shape for value, shape in shapes.items() if value not in self._statics}
        settled = {key: tuple(map(tape.settled, shape)) for key, shape in distinct.items()}
        shapes = {value: settled[id(shape)] for value, shape in shapes.items() if value not in self._statics}
        operations = operations_of(self.subgraph, shapes, self._statics)
        if "force_fp16_inference" in self.flags:
            operations = insert_roundings(operations)
        if "no_operator_fusion" not in self.flags:
            operations = apply_rewrites(operations)
        planner = RepeatingPlanner(self._isa, self.threads, self._packer)
        try:
            planner.lower_all(operations)
        except MemoryError as error:
            raise Refusal(Status.out_of_memory, str(error)) from None
        outputs = {name: shapes[value] for name, value in self._outputs.items()}
        return KernelPlan(planner, tape, outputs, self._persistents, self._pool, "basic_profiling" in self.flags)


def _create_pool(threads: int) -> Any:
    if threads == 1:
        return ffi.NULL
    pool = lib.xc_pool_create(threads)
    if not pool:
        raise Refusal(Status.out_of_memory, f"could not allocate a pool of {threads} threads")
    return ffi.gc(pool, lib.xc_pool_destroy)
