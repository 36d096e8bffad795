"""Making the calls of a case's runtimes in this process."""

import subprocess
import weakref
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..core import Array, Refusal, Shape, Status, Value
from ..graph import Case
from .api import CALLER_SIGNATURES, UNJUDGED, ffi
from .c_sources import installed_or_built
from .calls import (
    ApiCall,
    Argument,
    Constant,
    Data,
    Dialect,
    FunctionAddress,
    Handle,
    List,
    NewHandle,
    NewId,
    Struct,
    unsupported,
)
from .lifecycle import Lifecycle

_STATUSES = list(Status)
#: A faulty library may report any rank, and write that many dimensions.
_ROOM_FOR_DIMENSIONS = 64
_CACHE_LINE = 64
_OPERATOR_COUNT, _OPERATOR_NAMES, _OPERATOR_TIMES = range(3)


def check_status(code: int, function: str, subject: str = "") -> None:
    """Raises the status that a call returned, unless it is success."""
    if code not in range(len(_STATUSES)):
        raise RuntimeError(f"{function} returned {code}, which is not a status")
    if code and function == "caller_check_fingerprints":
        raise RuntimeError(f"xnn_check_fingerprint gave {_STATUSES[code]} for a fingerprint of the library's own")
    if code:
        raise Refusal(_STATUSES[code], f"from {function}" + (subject and f", for {subject}"))


class NativeSession:
    """What the runtimes of a case share, and the static data that must live as long as they do."""

    def __init__(self, lib: Any, dialect: Dialect, case: Case, threads: int) -> None:
        self.lib, self.lifecycle = lib, Lifecycle(case, dialect, threads)
        self._ids: dict[Value, Any] = {}
        self._handles: defaultdict[Handle, Any] = defaultdict(lambda: ffi.new("void**"))
        self._static_data: dict[object, Array] = {}
        self._make_calls(self.lifecycle.opening)

    def make(self, number: int) -> Any:
        """Gives the runtime's handle."""
        making = self.lifecycle.makings[number]
        try:
            self._make_calls(making.calls)
        finally:
            self._make_calls(making.tidying)
        return self._to_c(self.lifecycle.runtimes[number])

    def finalize(self) -> None:
        self._make_calls(self.lifecycle.finalizing)

    def close(self) -> None:
        self._make_calls(self.lifecycle.closing)
        self._static_data.clear()

    def _make_calls(self, calls: Iterable[ApiCall]) -> None:
        for call in calls:
            function = getattr(_caller() if call.function in CALLER_SIGNATURES else self.lib, call.function)
            try:
                result = function(*map(self._to_c, call.arguments.values()))
            except OverflowError as error:
                unsupported(f"{call.subject}: an argument of {call.function} is out of range ({error})")
            if call.result:
                self._handles[call.result][0] = result
            elif call.function not in UNJUDGED:
                check_status(result, call.function, call.subject)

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
            case Handle():
                return self._handles[argument][0]
            case NewHandle():
                return self._handles[argument.handle]
            case FunctionAddress():
                return getattr(self.lib, argument.name)
            case Data():
                if argument.place not in self._static_data:
                    self._static_data[argument.place] = _padded_copy(argument)
                return ffi.cast("void*", self._static_data[argument.place].ctypes.data)
        return argument


class NativeRuntime:
    def __init__(self, session: NativeSession, number: int) -> None:
        self._lib, self._session = session.lib, session
        self._external_ids = {value.name: place for place, value in enumerate(session.lifecycle.externals)}
        self._handle = session.make(number)
        self._held = ExitStack()
        self._held.callback(self._lib.xnn_delete_runtime, self._handle)
        self.close = weakref.finalize(self, self._held.close)

    @classmethod
    def alone(cls, lib: Any, dialect: Dialect, case: Case) -> Self:
        """With a session of its own, which ends with it."""
        with ExitStack() as held:
            session = NativeSession(lib, dialect, case, case.threads)
            held.callback(session.close)
            runtime = cls(session, 0)
            held.push(runtime._held.pop_all())
            runtime._held.push(held.pop_all())
        return runtime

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
        function = self._session.lifecycle.setup_function
        self._call(function, len(bindings), ffi.new("struct xnn_external_value[]", bindings))

    def invoke(self) -> None:
        if code := self._lib.xnn_invoke_runtime(self._handle):
            check_status(code, "xnn_invoke_runtime")

    def operator_count(self) -> int:
        return int(self._profiling_info(_OPERATOR_COUNT).view(np.uintp)[0])

    def profile(self) -> list[tuple[str, float]]:
        names = self._profiling_info(_OPERATOR_NAMES).tobytes().decode(errors="replace").split("\0")
        microseconds = self._profiling_info(_OPERATOR_TIMES).view(np.uint64)
        return list(zip(names, map(float, microseconds), strict=False))

    def _profiling_info(self, topic: int) -> Array:
        if not hasattr(self._lib, "xnn_get_runtime_profiling_info"):
            unsupported("this library has no xnn_get_runtime_profiling_info")
        size = ffi.new("size_t*")
        self._lib.xnn_get_runtime_profiling_info(self._handle, topic, 0, ffi.NULL, size)  # Refused, with the size.
        answer = np.zeros(size[0], np.uint8)
        self._call("xnn_get_runtime_profiling_info", topic, answer.size, ffi.from_buffer(answer.data), size)
        return answer

    def _call(self, function: str, *arguments: object, name: str | None = None) -> None:
        check_status(
            getattr(self._lib, function)(self._handle, *arguments), function, "" if name is None else repr(name)
        )


@cache
def _caller() -> Any:
    """The functions of `caller/`, in this process."""
    source = Path(__file__).with_name("caller") / "caller.c"

    def build(out: Path) -> None:
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-pthread", source, "-o", out], check=True)

    return ffi.dlopen(str(installed_or_built(source.with_name("libcaller.so"), source, build)))


def _padded_copy(data: Data) -> Array:
    """It is aligned no better than the caller's array, so that the library meets what the caller gave."""
    given, size = getattr(data.owner, data.kind), data.elements.nbytes
    memory = np.zeros(data.size + _CACHE_LINE, np.uint8)
    padded = memory[(given.ctypes.data - memory.ctypes.data) % _CACHE_LINE :]
    padded[:size] = data.elements.view(np.uint8)
    padded[size : data.size - data.spare_bytes] = np.tile(data.elements[-1:].view(np.uint8), data.repeats)
    return padded
