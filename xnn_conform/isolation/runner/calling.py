"""The calls of XNNPACK's API, as a program for the runner. Each stage of a runtime's life is one method."""

import ctypes
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ...core import Array, Shape, Value
from ...graph import Case
from ...runtime.guards import poison_byte
from ...xnnpack.api import CALLER_SIGNATURES, RESULTS, SIGNATURES, ffi
from ...xnnpack.calls import (
    Argument,
    Call,
    Constant,
    Data,
    Dialect,
    Function,
    Handle,
    List,
    NewHandle,
    NewId,
    Struct,
    unsupported,
)
from ...xnnpack.lifecycle import Lifecycle
from .program import (
    ADDRESS,
    BUFFER,
    COPY,
    FILL,
    FLOAT,
    MEASURE,
    MOST_DIMENSIONS,
    NUMBER,
    STORED_ID,
    STORED_WORD,
    Label,
    Program,
)

_SIGNATURES = SIGNATURES | CALLER_SIGNATURES
_ALIGNMENT = 64
#: How `struct` spells the integer types that are as wide on every machine.
_FORMATS = {"int": "i", "int32_t": "i", "uint32_t": "I", "int64_t": "q"}


@dataclass(frozen=True)
class Target:
    """An XNNPACK in a runner."""

    addresses: Mapping[str, int]
    word_size: int
    dialect: Dialect


class Stored(NamedTuple):
    """An argument that the program's memory holds, or that points there."""

    kind: int
    offset: int


class StatusOf(NamedTuple):
    """The tag of a call's status, which is sent only if the call is refused."""

    function: str
    subject: str


class ShapeOf(NamedTuple):
    """The tag of the dimensions that the library reports for an output."""

    runtime: int
    name: str


class Calls(Program):
    """Raises Refusal for what this library cannot be asked."""

    def __init__(self, target: Target, case: Case, threads: int) -> None:
        super().__init__()
        self.target, self.case = target, case
        self.size_format = "Q" if target.word_size == 8 else "I"
        self.lifecycle = Lifecycle(case, target.dialect, threads)
        parts = [case.part(number) for number in range(len(case.runtimes))]
        #: By runtime.
        self.inputs, self.outputs = [part.inputs for part in parts], [part.outputs for part in parts]
        #: The library's functions that the program names.
        self.functions: set[str] = set()
        self._external_ids = {value: number for number, value in enumerate(self.lifecycle.externals)}
        self._formats = _FORMATS | {"size_t": self.size_format}
        self._buffers: defaultdict[object, int] = defaultdict(count().__next__)
        self._variables: dict[object, int] = {}
        #: Each runtime, as an argument.
        self.handles = [Stored(STORED_WORD, self.variable(handle)) for handle in self.lifecycle.runtimes]
        self._shape = self.reserve((1 + MOST_DIMENSIONS) * target.word_size)
        self._shape_arguments = Stored(ADDRESS, self._shape), Stored(ADDRESS, self._shape + target.word_size)

    def variable(self, owner: object) -> int:
        """The offset of a word that belongs to `owner`, such as a handle. It starts as 0."""
        return self._variables.get(owner) or self._variables.setdefault(owner, self.reserve())

    def buffer(self, runtime: int, owner: object) -> int:
        """The number of a buffer. Each runtime has its own for an input or an output."""
        return self._buffers[runtime, owner]

    def place_static_data(self) -> None:
        """Runtimes share it, so it must not be left to one that may be refused halfway."""
        calls = (call for making in self.lifecycle.makings for call in making.calls)
        given = {one.place: one for call in calls for one in call.arguments.values() if isinstance(one, Data)}
        for place, data in given.items():
            number, elements = self._buffers[place], data.elements
            alignment = _ALIGNMENT, elements.itemsize if self.case.least_aligned else 0
            self.emit(BUFFER, number, NUMBER, elements.nbytes + data.spare_bytes, 0, *alignment, self.variable(place))
            self.emit(FILL, number, elements.nbytes, self.store(np.ascontiguousarray(elements).view(np.uint8).data))

    def make_calls(self, calls: Iterable[Call], on_failure: Label | None = None) -> None:
        for call in calls:
            label = None if call.function in RESULTS else on_failure
            result = self.variable(call.result) if call.result else 0
            self.api(call.function, *call.arguments.values(), subject=call.subject, on_failure=label, result=result)

    def create(self, runtime: int, on_failure: Label) -> None:
        """Goes on at `on_failure` with the subgraph deleted."""
        abandon, created, making = Label(), Label(), self.lifecycle.makings[runtime]
        self.make_calls(making.calls, abandon)
        self.jump(created)
        self.place(abandon)
        self.make_calls(making.tidying)
        self.jump(on_failure)
        self.place(created)
        self.make_calls(making.tidying)

    def create_first(self, on_failure: Label) -> Handle:
        """All that it takes to have the first runtime, for a program that runs no other."""
        self.place_static_data()
        self.make_calls(self.lifecycle.opening, on_failure)
        self.create(0, on_failure)
        self.make_calls(self.lifecycle.finalizing, on_failure)
        return self.lifecycle.runtimes[0]

    def reshape(self, runtime: int, shapes: Mapping[str, Shape], most_bytes: int, on_failure: Label) -> None:
        """The runner stops at an output of more than `most_bytes`."""
        handle = self.handles[runtime]
        for value in self.inputs[runtime]:
            shape, number = shapes[value.name], self._external_ids[value]
            arguments = handle, number, len(shape), List("size_t", shape)
            self.api("xnn_reshape_external_value", *arguments, subject=repr(value.name), on_failure=on_failure)
        self.api("xnn_reshape_runtime", handle, on_failure=on_failure)
        for value in self.outputs[runtime]:
            if value.is_input:  # Its shape is the caller's.
                continue
            query = handle, self._external_ids[value], *self._shape_arguments
            self.api("xnn_get_external_value_shape", *query, subject=repr(value.name), on_failure=on_failure)
            width, size = value.datatype.storage.itemsize, self.variable((runtime, value))
            self.emit(MEASURE, self.tag(ShapeOf(runtime, value.name)), self._shape, width, most_bytes, size)

    def store_inputs(self, runtime: int, inputs: Mapping[str, Array]) -> dict[Value, range]:
        """Gives the bytes of the program's memory that hold each."""
        stored = {}
        for value in self.inputs[runtime]:
            data = np.asarray(inputs[value.name], value.datatype.storage).tobytes()
            stored[value] = range(offset := self.store(data), offset + len(data))
        return stored

    def setup(self, runtime: int, inputs: Mapping[Value, range], on_failure: Label) -> None:
        """Binds new buffers, with the inputs written and the outputs poisoned."""
        values, word = list(dict.fromkeys([*inputs, *self.outputs[runtime]])), self.target.word_size
        # An array of `struct xnn_external_value`: an id, padded to a word, and a pointer.
        bindings = self.store(b"".join(self._external_ids[value].to_bytes(2 * word, "little") for value in values))
        for position, value in enumerate(values):
            width = value.datatype.storage.itemsize
            size = (NUMBER, len(inputs[value])) if value in inputs else (STORED_WORD, self.variable((runtime, value)))
            # Unless it must be least aligned, it ends as near its guard page as it can, and starts where it may.
            alignment = (2 * width, width) if self.case.least_aligned else (width, 0)
            pointer = bindings + (2 * position + 1) * word
            self.emit(BUFFER, self.buffer(runtime, value), *size, poison_byte(value.datatype), *alignment, pointer)
        self.fill(runtime, inputs)
        arguments = self.handles[runtime], len(values), Stored(ADDRESS, bindings)
        self.api(self.lifecycle.setup_function, *arguments, on_failure=on_failure)

    def fill(self, runtime: int, contents: Mapping[Value, range]) -> None:
        """Writes to buffers. What the bytes do not reach is poisoned."""
        for value, stored in contents.items():
            self.emit(FILL, self.buffer(runtime, value), len(stored), stored.start)

    def api(
        self,
        function: str,
        *arguments: Argument | Stored,
        subject: str = "",
        on_failure: Label | None = None,
        result: int = 0,
    ) -> None:
        words: list[int] = []
        try:
            for ctype, argument in zip(_SIGNATURES[function], arguments, strict=True):
                if isinstance(argument, Stored):
                    words += argument
                elif type(argument) is int and 0 <= argument < 2**31 and ctype != "float":  # It fits any integer type.
                    words += NUMBER, argument
                else:
                    words += self._argument(ctype, argument)
        except (struct.error, OverflowError) as error:
            unsupported(f"{subject}: an argument of {function} is out of range ({error})")
        tag = self.tag(StatusOf(function, subject)) if on_failure else 0
        self.functions.add(function)
        self.call(self.target.addresses[function], words, result=result, tag=tag, on_failure=on_failure)

    def _argument(self, ctype: str, argument: Argument) -> tuple[int, int]:
        match argument:  # The commonest come first.
            case None:
                return NUMBER, 0
            case Handle():
                return STORED_WORD, self.variable(argument)
            case Constant():
                return NUMBER, _word(self._formats[ctype], argument.number)
            case List():
                return ADDRESS, self._list(argument)
            case Value():
                return STORED_ID, self.variable(argument)
            case NewId():
                return ADDRESS, self.variable(argument.value)
            case int() | float() if ctype == "float":
                return FLOAT, int.from_bytes(ctypes.c_float(argument), "little")
            case NewHandle():
                return ADDRESS, self.variable(argument.handle)
            case Function():
                self.functions.add(argument.name)
                return NUMBER, self.target.addresses[argument.name]
            case Struct():  # These hold only floats and doubles, which every machine lays out alike.
                return ADDRESS, self.store(ffi.buffer(ffi.new(f"{argument.ctype}*", argument.fields))[:])
            case Data():
                return STORED_WORD, self.variable(argument.place)
        return NUMBER, _word(self._formats[ctype], argument)

    def _list(self, given: List) -> int:
        items = given.items
        if not items or not isinstance(items[0], Value):
            return self.store(struct.pack(f"<{len(items)}{self._formats[given.ctype]}", *items))
        offset = self.reserve(4 * len(items))
        for position, value in enumerate(items):
            self.emit(COPY, 4, offset + 4 * position, self.variable(value))
        return offset


@lru_cache(maxsize=256, typed=True)
def _word(format: str, number: float) -> int:
    """Extended as a signed number, since riscv64 passes every 32-bit integer so."""
    return int.from_bytes(struct.pack(format, number), "little", signed=True) % 2**64
