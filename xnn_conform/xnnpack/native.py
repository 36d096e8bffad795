"""One `xnn_runtime_t`, and everything that must live as long as it does."""

import weakref
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from ..core import Array, Refusal, Shape, Status, Value
from ..graph import Subgraph
from .api import ffi
from .calls import Argument, Call, Constant, Data, Dialect, List, NewId, Struct, flag_set, unsupported
from .definition import define, require_thread_pool

_STATUSES = list(Status)
#: A faulty library may report any rank, and write that many dimensions.
_ROOM_FOR_DIMENSIONS = 64
_CACHE_LINE = 64
_OPERATOR_COUNT, _OPERATOR_NAMES, _OPERATOR_TIMES = range(3)


def check(code: int, function: str, subject: str = "") -> None:
    """Raises the status that a call returned, unless it is success."""
    if code not in range(len(_STATUSES)):
        raise RuntimeError(f"{function} returned {code}, which is not a status")
    if code:
        raise Refusal(_STATUSES[code], f"from {function}" + (subject and f", for {subject}"))


class NativeRuntime:
    def __init__(
        self, lib: Any, dialect: Dialect, subgraph: Subgraph, threads: int = 1, flags: Iterable[str] = ()
    ) -> None:
        definition = define(subgraph, dialect)
        require_thread_pool(threads, dialect)
        self._lib = lib
        self._external_ids = {value.name: number for number, value in enumerate(definition.externals)}
        self._ids: dict[Value, Any] = {}
        self._static_data: list[Array] = []
        with ExitStack() as held, ExitStack() as while_building:
            held.callback(self._static_data.clear)
            pool = ffi.NULL
            if threads > 1:
                pool = lib.pthreadpool_create(threads)
                held.callback(lib.pthreadpool_destroy, pool)
            graph = self._create("xnn_create_subgraph", len(definition.externals), 0)
            while_building.callback(lib.xnn_delete_subgraph, graph)
            for call in definition.calls:
                self._define(graph, call)
            self._handle = self._create("xnn_create_runtime_v2", graph, pool, flag_set(flags).number)
            held.callback(lib.xnn_delete_runtime, self._handle)
            self.close = weakref.finalize(self, held.pop_all().close)

    def reshape(self, inputs: Mapping[str, Shape]) -> None:
        for name, shape in inputs.items():
            try:
                dimensions = ffi.new("size_t[]", shape or (0,))
            except OverflowError:
                unsupported(f"the shape {list(shape)} of {name!r} does not fit in size_t")
            self._call("xnn_reshape_external_value", self._external_ids[name], len(shape), dimensions, name=name)
        self._call("xnn_reshape_runtime")

    def shape(self, name: str) -> Shape:
        rank, dimensions = ffi.new("size_t*"), ffi.new("size_t[]", _ROOM_FOR_DIMENSIONS)
        self._call("xnn_get_external_value_shape", self._external_ids[name], rank, dimensions, name=name)
        return tuple(dimensions[0 : min(rank[0], _ROOM_FOR_DIMENSIONS)])

    def setup(self, buffers: Mapping[str, Array]) -> None:
        bindings = [(self._external_ids[name], ffi.cast("void*", array.ctypes.data)) for name, array in buffers.items()]
        self._call("xnn_setup_runtime_v2", len(bindings), ffi.new("struct xnn_external_value[]", bindings))

    def invoke(self) -> None:
        if code := self._lib.xnn_invoke_runtime(self._handle):
            check(code, "xnn_invoke_runtime")

    def operator_count(self) -> int:
        return int(self._profiling_info(_OPERATOR_COUNT).view(np.uintp)[0])

    def profile(self) -> list[tuple[str, float]]:
        names = self._profiling_info(_OPERATOR_NAMES).tobytes().decode(errors="replace").split("\0")
        microseconds = self._profiling_info(_OPERATOR_TIMES).view(np.uint64)
        return list(zip(names, map(float, microseconds), strict=False))

    def _profiling_info(self, topic: int) -> Array:
        size = ffi.new("size_t*")
        self._lib.xnn_get_runtime_profiling_info(self._handle, topic, 0, ffi.NULL, size)  # Refused, with the size.
        answer = np.zeros(size[0], np.uint8)
        self._call("xnn_get_runtime_profiling_info", topic, answer.size, ffi.from_buffer(answer.data), size)
        return answer

    def _call(self, function: str, *arguments: object, name: str | None = None) -> None:
        check(getattr(self._lib, function)(self._handle, *arguments), function, "" if name is None else repr(name))

    def _create(self, function: str, *arguments: object) -> Any:
        created = ffi.new("void**")
        check(getattr(self._lib, function)(*arguments, created), function)
        return created[0]

    def _define(self, graph: Any, call: Call) -> None:
        try:
            code = getattr(self._lib, call.function)(graph, *map(self._to_c, call.arguments.values()))
        except OverflowError as error:
            unsupported(f"{call.subject}: an argument of {call.function} is out of range ({error})")
        check(code, call.function, call.subject)

    def _to_c(self, argument: Argument) -> Any:
        match argument:
            case None:
                return ffi.NULL
            case Value():
                return self._ids[argument][0]
            case Constant():
                return argument.number
            case List():
                return ffi.new(f"{argument.ctype}[]", [*map(self._to_c, argument.items)] or [0])
            case Struct():
                return ffi.new(f"{argument.ctype}*", argument.fields)
            case NewId():
                return self._ids.setdefault(argument.value, ffi.new("uint32_t*"))
            case Data():
                self._static_data.append(_padded_copy(argument))
                return ffi.cast("void*", self._static_data[-1].ctypes.data)
        return argument


def _padded_copy(data: Data) -> Array:
    """It is aligned no better than the caller's array, so that the library meets what the caller gave."""
    given, size = getattr(data.owner, data.kind), data.elements.nbytes
    memory = np.zeros(size + data.spare_bytes + _CACHE_LINE, np.uint8)
    padded = memory[(given.ctypes.data - memory.ctypes.data) % _CACHE_LINE :]
    padded[:size] = data.elements.view(np.uint8)
    return padded
