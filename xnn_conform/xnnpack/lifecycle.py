"""The calls of XNNPACK's API that a case's operations stand for."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..graph import CacheKind, Case
from ..graph.entry_points import CREATORS
from ..graph.timetable import earlier_twin, shares_workspace
from ..runtime.operations import (
    Bind,
    CaseOperation,
    CloseShared,
    Delete,
    Finalize,
    Invoke,
    Make,
    OpenShared,
    Reshape,
    StepOperation,
)
from .api import DEFAULT_CREATORS, FINGERPRINT_WITNESS
from .calls import (
    ApiCall,
    Argument,
    Bindings,
    Constant,
    Data,
    Dialect,
    ExternalId,
    FunctionAddress,
    Handle,
    List,
    NewHandle,
    Reported,
    ThreadCount,
    flag_set,
    unsupported,
)
from .definition import define, repeats_an_axis

POOL = Handle("threadpool", "pthreadpool_t")
_CACHE = Handle("weights_cache", "xnn_weights_cache_t")
_WORKSPACE = Handle("workspace", "xnn_workspace_t")
#: Thread pools of the newer kind. A runtime is made with the first, and may be moved to the second.
_SCHEDULED = Handle("scheduled_pool", "void*"), Handle("other_scheduled_pool", "void*")

_CREATOR_PARAMETERS = {
    "xnn_create_runtime": (),
    "xnn_create_runtime_v2": ("threadpool", "flags"),
    "xnn_create_runtime_v3": ("weights_cache", "threadpool", "flags"),
    "xnn_create_runtime_v4": ("weights_cache", "workspace", "threadpool", "flags"),
    "xnn_create_runtime_with_threadpool": ("weights_cache", "threadpool", "flags"),
}
_FINGERPRINTING = ("xnn_get_fingerprint_by_idx", "xnn_clear_fingerprints", "xnn_check_fingerprint")
#: A cache of one page grows, and so moves, for all but the smallest weights.
_SMALL_CACHE_BYTES = 4096


class Making(NamedTuple):
    #: They end at the first that is refused.
    calls: list[ApiCall]
    #: These follow, however that went.
    tidying: list[ApiCall]


class Lifecycle:
    """Raises Refusal for what this library cannot be asked. Functions named `caller_*` are the harness's own."""

    def __init__(self, case: Case, dialect: Dialect, threads: int) -> None:
        if not dialect.repeats_axes and repeats_an_axis(case):
            # Such a build refuses at a reshape, but loses that status if the output grows.
            unsupported("this library does not take a repeated reduction axis")
        self.case, self._dialect = case, dialect
        self._wanted = case.entry_points & dialect.functions
        #: In the order of their ids, which are the same in every runtime.
        self.externals = [value for value in case.subgraph.values.values() if value.is_external]
        self._ids = {value: ExternalId(value, number) for number, value in enumerate(self.externals)}
        self.runtimes = [self._numbered("runtime", number) for number in range(len(case.runtimes))]
        subgraphs = [self._numbered("subgraph", number) for number in range(len(case.runtimes))]
        #: All that its calls may name.
        self.handles = [*self.runtimes, *subgraphs, POOL, _CACHE, _WORKSPACE, *_SCHEDULED]
        self.setup_function = self._choose("xnn_setup_runtime", "xnn_setup_runtime_v2")
        #: Before the first runtime is made, once all but the late ones are, and after the last is deleted.
        self.opening: list[ApiCall] = []
        self.finalizing: list[ApiCall] = []
        self.closing: list[ApiCall] = []
        self._shared_calls = {OpenShared: self.opening, Finalize: self.finalizing, CloseShared: self.closing}
        #: Equal calls of several steps are one object, so that it is encoded once.
        self._step_calls: dict[object, list[ApiCall]] = {}
        self._shared: dict[str, Argument] = {"flags": flag_set(frozenset(case.flags))} if case.flags else {}
        if case.weights_cache:
            self._share_cache(CacheKind(case.weights_cache))
        if shares_workspace(case):
            self._share("workspace", _WORKSPACE, _call("xnn_create_workspace"), "xnn_release_workspace")
        self._creator = self._choose_creator(threads)
        self._moves_pool = False
        if threads > 1:
            self._share_threads(ThreadCount(threads))
        if "xnn_check_fingerprint" in self._wanted and dialect.functions.issuperset(_FINGERPRINTING):
            self._check_fingerprints()
        # With `shared_subgraph`, a runtime is made from the subgraph of its earlier twin, which is then kept.
        twins = [earlier_twin(case, number) if case.shared_subgraph else None for number in range(len(case.runtimes))]
        self.makings = [self._making(number, twin, number in twins) for number, twin in enumerate(twins)]
        for call in (*self.opening, *self.finalizing, *self.closing):
            passed = (one.name for one in call.arguments.values() if isinstance(one, FunctionAddress))
            for function in (call.function, *passed):
                if function not in dialect.functions and not function.startswith("caller_"):
                    unsupported(f"this library has no {function}")

    def calls_for(self, operation: CaseOperation) -> Sequence[ApiCall]:
        """They end at the first that is refused. What is done to buffers is not among them."""
        if isinstance(operation, StepOperation):
            if (key := (type(operation), operation.runtime)) not in self._step_calls:
                self._step_calls[key] = self._calls_of_every_step(operation)
            if type(operation) is Reshape:
                return [*self._input_shapes(operation), *self._step_calls[key]]
            return self._step_calls[key]
        if isinstance(operation, Make):
            return self.makings[operation.runtime].calls
        if isinstance(operation, Delete):
            return [_call("xnn_delete_runtime", runtime=self.runtimes[operation.runtime])]
        return self._shared_calls[type(operation)]

    def external_ids(self, operation: StepOperation) -> list[ExternalId]:
        """Those of its inputs and then of its other outputs."""
        return [self._ids[value] for value in dict.fromkeys([*operation.inputs, *operation.outputs])]

    def static_data(self) -> Collection[Data]:
        """Each once. Runtimes share it, so it must not be left to one that may be refused halfway."""
        calls = (call for making in self.makings for call in making.calls)
        return {one.place: one for call in calls for one in call.arguments.values() if type(one) is Data}.values()

    def _input_shapes(self, reshape: Reshape) -> Iterator[ApiCall]:
        for value, array in reshape.inputs.items():
            if (key := (reshape.runtime, value, array.shape)) not in self._step_calls:
                arguments: dict[str, Argument] = {"runtime": self.runtimes[reshape.runtime], "id": self._ids[value]}
                arguments |= {"num_dims": array.ndim, "dims": List("size_t", array.shape)}
                self._step_calls[key] = [ApiCall("xnn_reshape_external_value", arguments, repr(value.name))]
            yield from self._step_calls[key]

    def _calls_of_every_step(self, operation: StepOperation) -> list[ApiCall]:
        number, runtime = operation.runtime, self.runtimes[operation.runtime]
        if isinstance(operation, Invoke):
            return [_call("xnn_invoke_runtime", runtime=runtime)]
        if isinstance(operation, Bind):
            ids = self.external_ids(operation)
            return [_call(self.setup_function, runtime=runtime, count=len(ids), values=Bindings(number, ids))]
        if not isinstance(operation, Reshape):
            return []
        calls = [_call("xnn_reshape_runtime", runtime=runtime)]
        for value in operation.outputs:
            if not value.is_input:  # If it is, its shape is the caller's.
                shape = {part: Reported(number, value, part) for part in ("rank", "dims")}
                arguments: dict[str, Argument] = {"runtime": runtime, "id": self._ids[value], **shape}
                calls.append(ApiCall("xnn_get_external_value_shape", arguments, repr(value.name)))
        return calls

    def _choose(self, older: str, usual: str) -> str:
        return older if older in self._wanted else usual

    def _numbered(self, kind: str, number: int) -> Handle:
        return Handle(kind if len(self.case.runtimes) == 1 else f"{kind}{number}", f"xnn_{kind}_t")

    def _share(self, parameter: str, handle: Handle, creating: ApiCall, deleter: str) -> None:
        self._shared.setdefault(parameter, handle)
        self.opening.append(replace(creating, arguments={**creating.arguments, "out": NewHandle(handle)}))
        self.closing.insert(0, _call(deleter, handle=handle))

    def _share_cache(self, kind: CacheKind) -> None:
        if kind is CacheKind.provider:
            creating = _call("caller_create_cache", has_fingerprints=FINGERPRINT_WITNESS in self._dialect.functions)
            self._share("weights_cache", _CACHE, creating, "caller_delete_cache")
            self.finalizing.append(_call("caller_finalize_cache", cache=_CACHE))
            return
        creating = _call("xnn_create_weights_cache")
        if "xnn_create_weights_cache_with_size" in self._wanted:
            creating = _call("xnn_create_weights_cache_with_size", size=_SMALL_CACHE_BYTES)
        self._share("weights_cache", _CACHE, creating, "xnn_delete_weights_cache")
        how = Constant(f"xnn_weights_cache_finalization_kind_{kind}", int(kind is CacheKind.soft))
        self.finalizing.append(_call("xnn_finalize_weights_cache", cache=_CACHE, kind=how))

    def _choose_creator(self, threads: int) -> str:
        needed = {*self._shared, *["threadpool"] * (threads > 1)}
        functions = (*(one for one in CREATORS if one in self._wanted), *DEFAULT_CREATORS)
        able = [one for one in functions if needed.issubset(_CREATOR_PARAMETERS[one])]
        if not (present := [one for one in able if one in self._dialect.functions]):
            unsupported(f"this library has no {able[0]}")
        return present[0]

    def _share_threads(self, threads: int) -> None:
        if self._creator != "xnn_create_runtime_with_threadpool":
            if "pthreadpool_create" not in self._dialect.functions:
                unsupported("this library has no pthreadpool_create, so it runs on one thread")
            self._shared["threadpool"] = POOL
            self.opening.append(replace(_call("pthreadpool_create", threads=threads), result=POOL))
            self.closing.insert(0, _call("pthreadpool_destroy", threadpool=POOL))
            return
        self._moves_pool = "xnn_update_runtime_with_threadpool" in self._wanted
        for number, pool in enumerate(_SCHEDULED[: 1 + self._moves_pool]):
            create = FunctionAddress("xnn_create_threadpool_v2")
            creating = _call("caller_create_threadpool", create=create, scheduler=number, threads=threads)
            self._share("threadpool", pool, creating, "xnn_delete_threadpool")
        self.closing.insert(0, _call("caller_join_threads"))

    def _check_fingerprints(self) -> None:
        """Fingerprints belong to the process, so those of earlier cases are cleared first."""
        self.opening.insert(0, _call("xnn_clear_fingerprints"))
        get, clear, check = map(FunctionAddress, _FINGERPRINTING)
        self.finalizing.append(_call("caller_check_fingerprints", get=get, clear=clear, check=check))

    def _making(self, number: int, twin: int | None, is_kept: bool) -> Making:
        subgraph, runtime = self._numbered("subgraph", number if twin is None else twin), self.runtimes[number]
        calls: list[ApiCall] = []
        tidying: list[ApiCall] = []
        if twin is None:
            count = len(self.externals)
            creating = _call("xnn_create_subgraph", external_value_ids=count, flags=0, out=NewHandle(subgraph))
            # A kept one is deleted even if an earlier runtime is refused, and the header allows no null pointer there.
            (self.opening if is_kept else calls).append(creating)
            for call in define(self.case.part(number), self._dialect, self.externals, self._wanted).calls:
                calls.append(ApiCall(call.function, {"subgraph": subgraph, **call.arguments}, call.subject))
            (self.closing if is_kept else tidying).insert(0, _call("xnn_delete_subgraph", subgraph=subgraph))
        given = {"flags": 0} | self._shared
        settings = {name: given.get(name) for name in _CREATOR_PARAMETERS[self._creator]}
        calls.append(_call(self._creator, subgraph=subgraph, **settings, out=NewHandle(runtime)))
        if self._moves_pool:
            calls.append(_call("xnn_update_runtime_with_threadpool", runtime=runtime, threadpool=_SCHEDULED[1]))
        return Making(calls, tidying)


def _call(function: str, /, **arguments: Argument) -> ApiCall:
    return ApiCall(function, arguments, "")
