"""What the host can ask of a runner."""

import os
import struct
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ..deaths import Frame
from .connection import Connection, RunnerRequest
from .processor import read_processor
from .program import ADDRESS, NUMBER, SEND, Reply, RunnerProgram, RunPlace
from .symbols import Symbols

_DESCRIPTION = struct.Struct("<3Q64s")
_MODULE = struct.Struct("<4Q")


class Module(NamedTuple):
    """A program or a shared library, as the runner has loaded it."""

    #: On the runner's machine.
    path: str
    #: What the loader added to the addresses in the file.
    base: int
    addresses: range

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class Client:
    def __init__(self, command: Sequence[str]) -> None:
        self.connection = Connection(command)
        try:
            description = self.connection.ask(RunnerRequest.DESCRIBE)
        except BaseException:
            self.close()
            raise
        word_size, linked, self._copy, processor = _DESCRIPTION.unpack_from(description)
        #: Of a pointer, and of a size_t.
        self.word_size: int = word_size
        #: Whether XNNPACK is part of the runner's own program.
        self.linked = bool(linked)
        self.processor = read_processor(description[_DESCRIPTION.size :].decode(), processor)
        self._modules: list[Module] = []
        self._symbols: dict[Module, Symbols] = {}

    def close(self) -> None:
        self.connection.close()

    def open(self, path: str) -> str:
        """Loads a library, in which later names are looked up. Gives the loader's complaint, if it has one."""
        self._modules = []
        return os.fsdecode(self.connection.ask(RunnerRequest.OPEN, os.fsencode(path)))

    def look_up(self, names: Iterable[str]) -> dict[str, int]:
        """The addresses of those that exist."""
        names = list(names)
        answer = self.connection.ask(RunnerRequest.LOOK_UP, "".join(f"{name}\0" for name in names).encode())
        return {name: address for name, address in zip(names, memoryview(answer).cast("Q"), strict=True) if address}

    def module_at(self, address: int) -> Module | None:
        if not self._modules:
            answer = self.connection.ask(RunnerRequest.MODULES)
            while answer:
                base, start, end, length = _MODULE.unpack_from(answer)
                path, answer = answer[_MODULE.size :][:length], answer[_MODULE.size + length :]
                self._modules.append(Module(os.fsdecode(path), base, range(start, end)))
        return next((module for module in self._modules if address in module.addresses), None)

    def image(self, module: Module) -> bytes:
        """The module's file. It is empty if the runner cannot read it."""
        return self.connection.ask(RunnerRequest.READ_FILE, os.fsencode(module.path))

    def symbols(self, module: Module) -> Symbols:
        if module not in self._symbols:
            self._symbols[module] = Symbols(self.image(module))
        return self._symbols[module]

    def frame_at(self, address: int, function_start: int = 0) -> Frame | None:
        """None for the runner's own code, and for an address that is in no module."""
        module = self.module_at(address)
        if module is None or (self._copy in module.addresses and not self.linked):
            return None
        function = self.symbols(module).function_at(address - module.base)
        # Unlike the address, the function's start is the same wherever in its loops one bug shows.
        start = function_start if module.addresses.start <= function_start <= address else address
        return Frame(module.name, function.name if function else None, start - module.base)

    def set_up(self, program: RunnerProgram) -> Reply:
        """Runs a program in the runner itself, so that every later child has its effects."""
        return Reply(self.connection.ask(RunnerRequest.RUN, program.encode(RunPlace.IN_RUNNER)))

    def call(self, function: int) -> int:
        """Calls a function in the runner itself, with null arguments, and gives its int."""
        program = RunnerProgram()
        program.call(function, [])
        program.emit(SEND, 1, 4, 0)
        ((_, _, result),) = self.set_up(program).records()
        return int.from_bytes(result, "little", signed=True)

    def read(self, address: int, size: int) -> bytes:
        program = RunnerProgram()
        place = program.reserve(size)
        program.call(self._copy, [ADDRESS, place, NUMBER, address, NUMBER, size])
        program.emit(SEND, 1, size, place)
        ((_, _, data),) = self.set_up(program).records()
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        program = RunnerProgram()
        program.call(self._copy, [NUMBER, address, ADDRESS, program.store(data), NUMBER, len(data)])
        self.set_up(program)
