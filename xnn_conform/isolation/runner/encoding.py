"""A case's operations, as a program for the runner."""

import copy
import ctypes
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ...core import Value
from ...graph import Case
from ...runtime.guards import poison_byte
from ...runtime.operations import (
    Bind,
    CaseOperation,
    CheckBuffers,
    Make,
    ReadProfile,
    Refill,
    StepOperation,
    operations_of,
)
from ...xnnpack.api import CALLED, PROFILE_TOPICS, UNJUDGED, ffi
from ...xnnpack.calls import (
    ApiCall,
    Bindings,
    Constant,
    Data,
    Dialect,
    ExternalId,
    FunctionAddress,
    Handle,
    List,
    NewHandle,
    NewId,
    Reported,
    Struct,
    ThreadCount,
    unsupported,
)
from ...xnnpack.lifecycle import Lifecycle
from .program import (
    ADDRESS,
    BUFFER,
    CHECK,
    COPY,
    FILL,
    FLOAT,
    INPUT,
    MEASURE,
    MOST_DIMENSIONS,
    NUMBER,
    OUTPUT,
    SEND,
    STAGE,
    STATIC_DATA,
    STORED_ID,
    STORED_WORD,
    THREAD_COUNT,
    RunnerProgram,
)

_ALIGNMENT = 64
#: How `struct` spells the integer types that are as wide on every machine.
_FORMATS = {"int": "i", "int32_t": "i", "uint32_t": "I", "int64_t": "q"}
#: The tag that follows a step's outputs.
END_OF_STEP = object()


class _FunctionWord(int):
    """A word of a program that is the address of a library's function."""

    name: str


class Target:
    """An XNNPACK in a runner."""

    def __init__(self, addresses: Mapping[str, int], word_size: int, dialect: Dialect) -> None:
        self.word_size, self.dialect = word_size, dialect
        self.addresses = {name: _FunctionWord(address) for name, address in addresses.items()}
        for name, word in self.addresses.items():
            word.name = name

    def takes_programs_of(self, other: "Target") -> bool:
        is_same_api = self.dialect == other.dialect and self.addresses.keys() == other.addresses.keys()
        return is_same_api and self.word_size == other.word_size


class BufferSlot(NamedTuple):
    """What the program has for one buffer, such as an input of one runtime. It is the tag of that buffer too."""

    #: For messages.
    name: str
    value: Value | None
    tag: int
    buffer: int
    #: Offsets in the program's memory: of the buffer's size as it was last measured, and of its address.
    size: int
    address: int


class CaseProgram(RunnerProgram):
    """Starts with only the static data in place. Raises Refusal for what this library cannot be asked.

    The runner allocates no output of more than `most_bytes`, since a reported shape may be uninitialized memory.
    """

    def __init__(self, target: Target, case: Case, threads: int, most_bytes: int) -> None:
        super().__init__()
        self.target, self.case, self.most_bytes = target, case, most_bytes
        self.size_format = "Q" if target.word_size == 8 else "I"
        self.lifecycle, self.operations = Lifecycle(case, target.dialect, threads), operations_of(case)
        #: The library's functions that the program names.
        self.functions: set[str] = set()
        #: By its number, the operation that each stage is part of.
        self.stages = [self.operations[0]]
        self._stage_of: dict[CaseOperation | None, int] = {None: 0}
        self._formats = _FORMATS | {"size_t": self.size_format}
        #: For each id, handle and piece of static data, the offset of a word that starts as 0.
        self.variables: dict[object, int] = {}
        self._buffer_numbers = count()
        self._slots: dict[int, dict[Value, BufferSlot]] = {}
        #: The code of calls that steps have made.
        self._known_code: dict[ApiCall, list[int]] = {}
        self._shape = self.reserve((1 + MOST_DIMENSIONS) * target.word_size)
        statics, self.static_bytes = self.lifecycle.static_data(), 0
        owners = [*self.lifecycle.handles, *case.subgraph.values.values(), *[data.place for data in statics]]
        self.variables.update(zip(owners, count(self.reserve(8 * len(owners)), 8)))
        self.variable_bytes = self._size
        for data in statics:
            self._place(data)

    def for_target(self, target: Target) -> "CaseProgram":
        """Gives the finished program for another library that takes it, in a tenth of the time of making it anew."""
        program, addresses = copy.copy(self), target.addresses
        program.target = target
        program.code = [addresses[word.name] if type(word) is _FunctionWord else word for word in self.code]
        return program

    def add(self, operations: Iterable[CaseOperation]) -> None:
        """Each is a stage of the program."""
        for operation in operations:
            start = self.begin_stage(operation, operation.after, operation.unless)
            self._stage_of[operation] = len(self.stages) - 1
            if isinstance(operation, StepOperation):
                self._write_step(operation)
            elif calls := self.lifecycle.calls_for(operation):
                self._write_calls(calls)
            if type(operation) is Make:
                self.end_stage(start)
                start = self.begin_stage(operation, operation.after)
                self._write_calls(self.lifecycle.makings[operation.runtime].tidying)
            self.end_stage(start)

    def begin_stage(
        self, operation: CaseOperation, after: CaseOperation | None, unless: CaseOperation | None = None
    ) -> int:
        """Gives the start of its code, for `end_stage`."""
        self.stages.append(operation)
        self.code += STAGE, self._stage_of[after], self._stage_of[unless], 0
        return len(self.code)

    def end_stage(self, start: int) -> None:
        self.code[start - 1] = len(self.code) - start

    def ask_profile(self, runtime: int, topic: int, room: tuple[int, int], answer: tuple[int, int], size: int) -> None:
        """`room` and `answer` are arguments, and `size` is the offset that takes the answer's size."""
        arguments = STORED_WORD, self.variables[self.lifecycle.runtimes[runtime]], NUMBER, topic, *room, *answer
        self.functions.add(function := "xnn_get_runtime_profiling_info")
        self.call(self.target.addresses[function], (*arguments, ADDRESS, size))

    def _place(self, data: Data) -> None:
        name = (
            repr(data.owner.name)
            if data.kind == "data"
            else f"the {data.kind.replace('_', ' ')} of {data.owner.name!r}"
        )
        slot, elements = self._slot(name, None, self.variables[data.place]), np.ascontiguousarray(data.elements)
        alignment = _ALIGNMENT, elements.itemsize if self.case.least_aligned else 0
        self.code += BUFFER, slot.buffer, slot.tag, STATIC_DATA, NUMBER, data.size, 0, *alignment, slot.address
        repeated = elements.itemsize * bool(data.repeats), data.repeats
        self.code += FILL, slot.buffer, elements.nbytes, self.store(elements.view(np.uint8).data), *repeated
        self.static_bytes += data.size

    def _write_step(self, operation: StepOperation) -> None:
        slots, kind = self._slots.get(operation.runtime) or self._make_slots(operation), type(operation)
        if kind is CheckBuffers:
            self._check_buffers(operation, slots)
            return
        if kind is Bind or kind is Refill:
            self._fill_buffers(operation, slots)
        elif kind is ReadProfile:
            self._read_profile(operation.runtime)
        for call in self.lifecycle.calls_for(operation):
            if known := self._known_code.get(call):
                self.code += known
            else:
                start = len(self.code)
                self._write_calls([call])
                self._known_code[call] = self.code[start:]

    def _make_slots(self, operation: StepOperation) -> dict[Value, BufferSlot]:
        """Their addresses lie in an array of `struct xnn_external_value`: an id, padded to a word, and a pointer."""
        ids, word = self.lifecycle.external_ids(operation), self.target.word_size
        array = self.store(b"".join([number.to_bytes(2 * word, "little") for _, number in ids]))
        self.variables[Bindings, operation.runtime] = array
        slots = {
            value: self._slot(repr(value.name), value, array + (2 * at + 1) * word) for at, (value, _) in enumerate(ids)
        }
        return self._slots.setdefault(operation.runtime, slots)

    def _slot(self, name: str, value: Value | None, address: int) -> BufferSlot:
        self.tag(
            slot := BufferSlot(name, value, len(self.meanings), next(self._buffer_numbers), self.reserve(), address)
        )
        return slot

    def _fill_buffers(self, operation: StepOperation, slots: dict[Value, BufferSlot]) -> None:
        is_new, least_aligned = type(operation) is Bind, self.case.least_aligned
        for value, slot in slots.items():
            array, datatype = operation.inputs.get(value), value.datatype
            if is_new:
                size, width = (
                    (STORED_WORD, slot.size) if array is None else (NUMBER, array.nbytes),
                    datatype.storage.itemsize,
                )
                # Unless it must be least aligned, it ends as near its guard page as it can, and starts where it may.
                alignment = (2 * width, width) if least_aligned else (width, 0)
                self.code += BUFFER, slot.buffer, slot.tag, OUTPUT if value.is_output else INPUT
                self.code += *size, poison_byte(datatype), *alignment, slot.address
            if array is not None:
                self.code += FILL, slot.buffer, array.nbytes, self._stored(operation.step, value, array), 0, 0
            elif not is_new:
                self.code += FILL, slot.buffer, 0, 0, 0, 0

    def _stored(self, step: int, value: Value, array: Any) -> int:
        if (step, value) not in self.variables:
            self.variables[step, value] = self.store(array.tobytes())
        return self.variables[step, value]

    def _check_buffers(self, operation: StepOperation, slots: dict[Value, BufferSlot]) -> None:
        for value, slot in slots.items():
            self.code += CHECK, slot.buffer
            if not value.is_output:
                self.code.append(self.variables[operation.step, value])
        self.code += SEND, self.tag(END_OF_STEP), 0, 0

    def _read_profile(self, runtime: int) -> None:
        """Asks for the size of each answer, and then for the answer, which must fit."""
        for topic in range(len(PROFILE_TOPICS) * ("xnn_get_runtime_profiling_info" in self.target.addresses)):
            slot = self._slot("the profile", None, self.reserve())
            self.ask_profile(runtime, topic, (NUMBER, 0), (NUMBER, 0), slot.size)
            self.code += BUFFER, slot.buffer, slot.tag, OUTPUT, STORED_WORD, slot.size, 0, 8, 0, slot.address
            self.ask_profile(runtime, topic, (STORED_WORD, slot.size), (STORED_WORD, slot.address), slot.size)
            self.code += CHECK, slot.buffer

    def _write_calls(self, calls: Iterable[ApiCall]) -> None:
        variables = self.variables
        for call in calls:
            function = call.function
            words: list[int] = []
            try:
                for ctype, argument in zip(CALLED[function], call.arguments.values(), strict=True):
                    if (kind := type(argument)) in _STORED:
                        words += _STORED[kind], variables[argument]
                    elif (
                        type(argument) is int and 0 <= argument < 2**31 and ctype != "float"
                    ):  # It fits any integer type.
                        words += NUMBER, argument
                    else:
                        words += _ENCODERS[kind](self, argument, ctype)
            except (struct.error, OverflowError) as error:
                unsupported(f"{call.subject}: an argument of {function} is out of range ({error})")
            self.functions.add(function)
            result = variables[call.result] if call.result else 0
            self.call(self.target.addresses[function], words, result, 0 if function in UNJUDGED else self.tag(call))
            if isinstance(argument := call.arguments.get("dims"), Reported):
                width, slot = argument.value.datatype.storage.itemsize, self._slots[argument.runtime][argument.value]
                self.code += MEASURE, self.tag(argument), self._shape, width, self.most_bytes, slot.size

    def _number(self, number: float, ctype: str) -> tuple[int, int]:
        if ctype == "float":
            return FLOAT, int.from_bytes(ctypes.c_float(number), "little")
        return NUMBER, _word(self._formats[ctype], number)

    def _list(self, given: List, _: str) -> tuple[int, int]:
        items = given.items
        if not items or not isinstance(items[0], Value):
            return ADDRESS, self.store(struct.pack(f"<{len(items)}{self._formats[given.ctype]}", *items))
        offset = self.reserve(4 * len(items))
        for position, value in enumerate(items):
            self.code += COPY, 4, offset + 4 * position, self.variables[value]
        return ADDRESS, offset

    def _function(self, given: FunctionAddress, _: str) -> tuple[int, int]:
        self.functions.add(given.name)
        return NUMBER, self.target.addresses[given.name]


@lru_cache(maxsize=1024, typed=True)
def _word(format: str, number: float) -> int:
    """Extended as a signed number, since riscv64 passes every 32-bit integer so."""
    return int.from_bytes(struct.pack(format, number), "little", signed=True) % 2**64


#: The arguments that are read from a variable of their own.
_STORED: dict[type, int] = {Value: STORED_ID, Handle: STORED_WORD}
#: By its type, the kind and the word of any other. Each takes the program, the argument and its C type.
_ENCODERS: defaultdict[type, Callable[[CaseProgram, Any, str], tuple[int, int]]] = defaultdict(
    lambda: CaseProgram._number,
    {
        type(None): lambda *_: (NUMBER, 0),
        Constant: lambda program, given, ctype: (NUMBER, _word(program._formats[ctype], given.number)),
        ExternalId: lambda program, given, _: (NUMBER, given.number),
        ThreadCount: lambda program, given, _: (THREAD_COUNT, given),
        NewId: lambda program, given, _: (ADDRESS, program.variables[given.value]),
        NewHandle: lambda program, given, _: (ADDRESS, program.variables[given.handle]),
        Data: lambda program, given, _: (STORED_WORD, program.variables[given.place]),
        Bindings: lambda program, given, _: (ADDRESS, program.variables[Bindings, given.runtime]),
        Reported: lambda program, given, _: (
            ADDRESS,
            program._shape + program.target.word_size * (given.part == "dims"),
        ),
        # These hold only floats and doubles, which every machine lays out alike.
        Struct: lambda program, given, _: (
            ADDRESS,
            program.store(ffi.buffer(ffi.new(f"{given.ctype}*", given.fields))[:]),
        ),
        List: CaseProgram._list,
        FunctionAddress: CaseProgram._function,
    },
)
