"""The calls of XNNPACK's API, as a program for the runner. Each stage of a runtime's life is one method."""

import ctypes
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core import Array, Shape, Value
from ...graph import Case
from ...runtime.guards import poison_byte
from ...xnnpack.api import SIGNATURES, ffi
from ...xnnpack.calls import Argument, Constant, Data, Dialect, List, NewId, Struct, flag_set, unsupported
from ...xnnpack.definition import define, require_thread_pool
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


class Refused(NamedTuple):
    """The tag of a call's status."""

    function: str
    subject: str


class ShapeOf(NamedTuple):
    """The tag of the dimensions that the library reports for an output."""

    name: str


class Calls(Program):
    """Raises Refusal for what this library cannot be asked."""

    def __init__(self, target: Target, case: Case, threads: int) -> None:
        super().__init__()
        self.target, self.case, self.threads = target, case, threads
        self.size_format = "Q" if target.word_size == 8 else "I"
        self.inputs, self.outputs = case.subgraph.inputs, case.subgraph.outputs
        self._definition = define(case.subgraph, target.dialect)
        require_thread_pool(threads, target.dialect)
        #: The external id of each input and output, which is the number of its buffer too.
        self.external_ids = {value: number for number, value in enumerate(self._definition.externals)}
        self._buffer_count = len(self.external_ids)
        self._formats = _FORMATS | {"size_t": self.size_format}
        self._ids: dict[Value, int] = {}
        self._sizes = {value: self.reserve() for value in self.outputs}
        self._shape = self.reserve((1 + MOST_DIMENSIONS) * target.word_size)
        self.pool, self.subgraph, self.runtime = (Stored(STORED_WORD, self.reserve()) for _ in range(3))

    def create_pool(self) -> None:
        if self.threads > 1:
            self.call(self.target.addresses["pthreadpool_create"], [NUMBER, self.threads], result=self.pool.offset)

    def destroy_pool(self) -> None:
        if self.threads > 1:
            self.api("pthreadpool_destroy", self.pool)

    def create(self, on_failure: Label) -> None:
        """Goes on at `on_failure` with the subgraph deleted."""
        abandon, created = Label(), Label()
        self.api("xnn_create_subgraph", len(self.external_ids), 0, _address(self.subgraph), on_failure=on_failure)
        for call in self._definition.calls:
            self.api(call.function, self.subgraph, *call.arguments.values(), subject=call.subject, on_failure=abandon)
        flags = flag_set(self.case.flags)
        self.api("xnn_create_runtime_v2", self.subgraph, self.pool, flags, _address(self.runtime), on_failure=abandon)
        self.jump(created)
        self.place(abandon)
        self.api("xnn_delete_subgraph", self.subgraph)
        self.jump(on_failure)
        self.place(created)
        self.api("xnn_delete_subgraph", self.subgraph)

    def reshape(self, shapes: Mapping[str, Shape], most_bytes: int, on_failure: Label) -> None:
        """The runner stops at an output of more than `most_bytes`."""
        for value in self.inputs:
            shape, number = shapes[value.name], self.external_ids[value]
            arguments = self.runtime, number, len(shape), List("size_t", shape)
            self.api("xnn_reshape_external_value", *arguments, subject=repr(value.name), on_failure=on_failure)
        self.api("xnn_reshape_runtime", self.runtime, on_failure=on_failure)
        rank, dimensions = Stored(ADDRESS, self._shape), Stored(ADDRESS, self._shape + self.target.word_size)
        for value in self.outputs:
            query = self.runtime, self.external_ids[value], rank, dimensions
            self.api("xnn_get_external_value_shape", *query, subject=repr(value.name), on_failure=on_failure)
            width = value.datatype.storage.itemsize
            self.emit(MEASURE, self.tag(ShapeOf(value.name)), self._shape, width, most_bytes, self._sizes[value])

    def store_inputs(self, inputs: Mapping[str, Array]) -> dict[Value, range]:
        """Gives the bytes of the program's memory that hold each."""
        stored = {}
        for value in self.inputs:
            data = np.asarray(inputs[value.name], value.datatype.storage).tobytes()
            stored[value] = range(offset := self.store(data), offset + len(data))
        return stored

    def setup(self, inputs: Mapping[Value, range], on_failure: Label) -> None:
        """Binds new buffers, with the inputs written and the outputs poisoned."""
        values, word = [*self.inputs, *self.outputs], self.target.word_size
        # An array of `struct xnn_external_value`: an id, padded to a word, and a pointer.
        bindings = self.store(b"".join(self.external_ids[value].to_bytes(2 * word, "little") for value in values))
        for position, value in enumerate(values):
            width = value.datatype.storage.itemsize
            size = (NUMBER, len(inputs[value])) if value in inputs else (STORED_WORD, self._sizes[value])
            # Unless it must be least aligned, it ends as near its guard page as it can, and starts where it may.
            alignment = (2 * width, width) if self.case.least_aligned else (width, 0)
            pointer = bindings + (2 * position + 1) * word
            self.emit(BUFFER, self.external_ids[value], *size, poison_byte(value.datatype), *alignment, pointer)
        self.fill(inputs)
        self.api("xnn_setup_runtime_v2", self.runtime, len(values), Stored(ADDRESS, bindings), on_failure=on_failure)

    def fill(self, contents: Mapping[Value, range]) -> None:
        """Writes to buffers. What the bytes do not reach is poisoned."""
        for value, stored in contents.items():
            self.emit(FILL, self.external_ids[value], len(stored), stored.start)

    def api(
        self, function: str, *arguments: Argument | Stored, subject: str = "", on_failure: Label | None = None
    ) -> None:
        words: list[int] = []
        try:
            for ctype, argument in zip(SIGNATURES[function], arguments, strict=True):
                words += self._argument(ctype, argument)
        except (struct.error, OverflowError) as error:
            unsupported(f"{subject}: an argument of {function} is out of range ({error})")
        tag = self.tag(Refused(function, subject)) if on_failure else 0
        self.call(self.target.addresses[function], words, tag=tag, on_failure=on_failure)

    def _argument(self, ctype: str, argument: Argument | Stored) -> tuple[int, int]:
        match argument:
            case Stored():
                return argument
            case int() | float() if ctype == "float":
                return FLOAT, int.from_bytes(ctypes.c_float(argument), "little")
            case Constant():
                return self._integer(ctype, argument.number)
            case None:
                return NUMBER, 0
            case Value():
                return STORED_ID, self._ids[argument]
            case NewId():
                return ADDRESS, self._ids.setdefault(argument.value, self.reserve())
            case List():
                return ADDRESS, self._list(argument)
            case Struct():  # These hold only floats and doubles, which every machine lays out alike.
                return ADDRESS, self.store(ffi.buffer(ffi.new(f"{argument.ctype}*", argument.fields))[:])
            case Data():
                return STORED_WORD, self._static_data(argument)
        return self._integer(ctype, argument)

    def _integer(self, ctype: str, number: float) -> tuple[int, int]:
        """Extended as a signed number, since riscv64 passes every 32-bit integer so."""
        packed = struct.pack(self._formats[ctype], number)
        return NUMBER, int.from_bytes(packed, "little", signed=True) % 2**64

    def _list(self, given: List) -> int:
        numbers = [0 if isinstance(item, Value) else item for item in given.items]
        offset = self.store(struct.pack(f"<{len(numbers)}{self._formats[given.ctype]}", *numbers))
        for position, item in enumerate(given.items):
            if isinstance(item, Value):
                self.emit(COPY, 4, offset + 4 * position, self._ids[item])
        return offset

    def _static_data(self, data: Data) -> int:
        """Gives the offset of its pointer."""
        number, pointer, elements = self._buffer_count, self.reserve(), data.elements
        self._buffer_count += 1
        remainder = elements.itemsize if self.case.least_aligned else 0
        self.emit(BUFFER, number, NUMBER, elements.nbytes + data.spare_bytes, 0, _ALIGNMENT, remainder, pointer)
        self.emit(FILL, number, elements.nbytes, self.store(np.ascontiguousarray(elements).view(np.uint8).data))
        return pointer


def _address(variable: Stored) -> Stored:
    return Stored(ADDRESS, variable.offset)
