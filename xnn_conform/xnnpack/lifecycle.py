"""The calls that make and delete a case's runtimes, and what those share."""

from dataclasses import replace
from typing import NamedTuple

from ..graph import CacheKind, Case
from ..graph.entry_points import CREATORS
from ..graph.timetable import earlier_twin, shares_workspace
from .calls import Argument, Call, Constant, Dialect, Function, Handle, NewHandle, flag_set, unsupported
from .definition import define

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
_DEFAULT_CREATORS = ("xnn_create_runtime_v2", "xnn_create_runtime_v3", "xnn_create_runtime_v4")
_FINGERPRINTING = ("xnn_get_fingerprint_by_idx", "xnn_clear_fingerprints", "xnn_check_fingerprint")
#: A cache of one page grows, and so moves, for all but the smallest weights.
_SMALL_CACHE_BYTES = 4096


class Making(NamedTuple):
    #: They end at the first that is refused.
    calls: list[Call]
    #: These follow, however that went.
    tidying: list[Call]


class Lifecycle:
    """Raises Refusal for what this library cannot be asked. Functions named `caller_*` are the harness's own."""

    def __init__(self, case: Case, dialect: Dialect, threads: int) -> None:
        self.case, self._dialect = case, dialect
        self._wanted = case.entry_points & dialect.functions
        #: In the order of their ids, which are the same in every runtime.
        self.externals = [value for value in case.subgraph.values.values() if value.is_external]
        self.runtimes = [self._numbered("runtime", number) for number in range(len(case.runtimes))]
        self.setup_function = self._choose("xnn_setup_runtime", "xnn_setup_runtime_v2")
        #: Before the first runtime is made, once all but the late ones are, and after the last is deleted.
        self.opening: list[Call] = []
        self.finalizing: list[Call] = []
        self.closing: list[Call] = []
        self._shared: dict[str, Argument] = {"flags": flag_set(frozenset(case.flags))} if case.flags else {}
        if case.weights_cache:
            self._share_cache(CacheKind(case.weights_cache))
        if shares_workspace(case):
            self._share("workspace", _WORKSPACE, _call("xnn_create_workspace"), "xnn_release_workspace")
        self._creator = self._choose_creator(threads)
        self._moves_pool = False
        if threads > 1:
            self._share_threads(threads)
        if "xnn_check_fingerprint" in self._wanted and dialect.functions.issuperset(_FINGERPRINTING):
            self._check_fingerprints()
        # With `shared_subgraph`, a runtime is made from the subgraph of its earlier twin, which is then kept.
        twins = [earlier_twin(case, number) if case.shared_subgraph else None for number in range(len(case.runtimes))]
        self.makings = [self._making(number, twin, number in twins) for number, twin in enumerate(twins)]
        for call in (*self.opening, *self.finalizing, *self.closing):
            if call.function not in dialect.functions and not call.function.startswith("caller_"):
                unsupported(f"this library does not export {call.function}")

    def deleting(self, runtime: int) -> Call:
        return _call("xnn_delete_runtime", runtime=self.runtimes[runtime])

    def _choose(self, older: str, usual: str) -> str:
        return older if older in self._wanted else usual

    def _numbered(self, kind: str, number: int) -> Handle:
        return Handle(kind if len(self.case.runtimes) == 1 else f"{kind}{number}", f"xnn_{kind}_t")

    def _share(self, parameter: str, handle: Handle, creating: Call, deleter: str) -> None:
        self._shared.setdefault(parameter, handle)
        self.opening.append(replace(creating, arguments={**creating.arguments, "out": NewHandle(handle)}))
        self.closing.insert(0, _call(deleter, handle=handle))

    def _share_cache(self, kind: CacheKind) -> None:
        if kind is CacheKind.provider:
            creating = _call("caller_create_cache", has_fingerprints="xnn_check_fingerprint" in self._dialect.functions)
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
        functions = (*(one for one in CREATORS if one in self._wanted), *_DEFAULT_CREATORS)
        function = next(one for one in functions if needed.issubset(_CREATOR_PARAMETERS[one]))
        if function not in self._dialect.functions:
            unsupported(f"this library does not export {function}")
        return function

    def _share_threads(self, threads: int) -> None:
        if self._creator != "xnn_create_runtime_with_threadpool":
            if "pthreadpool_create" not in self._dialect.functions:
                unsupported("this library does not export pthreadpool_create, so it runs on one thread")
            self._shared["threadpool"] = POOL
            self.opening.append(replace(_call("pthreadpool_create", threads=threads), result=POOL))
            self.closing.insert(0, _call("pthreadpool_destroy", threadpool=POOL))
            return
        self._moves_pool = "xnn_update_runtime_with_threadpool" in self._wanted
        for number, pool in enumerate(_SCHEDULED[: 1 + self._moves_pool]):
            create = Function("xnn_create_threadpool_v2")
            creating = _call("caller_create_threadpool", create=create, scheduler=number, threads=threads)
            self._share("threadpool", pool, creating, "xnn_delete_threadpool")
        self.closing.insert(0, _call("caller_join_threads"))

    def _check_fingerprints(self) -> None:
        """Fingerprints belong to the process, so those of earlier cases are cleared first."""
        self.opening.insert(0, _call("xnn_clear_fingerprints"))
        get, clear, check = map(Function, _FINGERPRINTING)
        self.finalizing.append(_call("caller_check_fingerprints", get=get, clear=clear, check=check))

    def _making(self, number: int, twin: int | None, is_kept: bool) -> Making:
        subgraph, runtime = self._numbered("subgraph", number if twin is None else twin), self.runtimes[number]
        calls: list[Call] = []
        tidying: list[Call] = []
        if twin is None:
            count = len(self.externals)
            creating = _call("xnn_create_subgraph", external_value_ids=count, flags=0, out=NewHandle(subgraph))
            # A kept one is deleted even if an earlier runtime is refused, and the header allows no null pointer there.
            (self.opening if is_kept else calls).append(creating)
            for call in define(self.case.part(number), self._dialect, self.externals, self._wanted).calls:
                calls.append(Call(call.function, {"subgraph": subgraph, **call.arguments}, call.subject))
            (self.closing if is_kept else tidying).insert(0, _call("xnn_delete_subgraph", subgraph=subgraph))
        given = {"flags": 0} | self._shared
        settings = {name: given.get(name) for name in _CREATOR_PARAMETERS[self._creator]}
        calls.append(_call(self._creator, subgraph=subgraph, **settings, out=NewHandle(runtime)))
        if self._moves_pool:
            calls.append(_call("xnn_update_runtime_with_threadpool", runtime=runtime, threadpool=_SCHEDULED[1]))
        return Making(calls, tidying)


def _call(function: str, /, **arguments: Argument) -> Call:
    return Call(function, arguments, "")
