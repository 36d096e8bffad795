"""What the host can ask of a runner."""

import os
import re
import struct
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ...xnnpack.symbols import Symbols
from ..deaths import Frame
from ..errors import WorkerError
from .connection import Connection, RunnerRequest
from .processor import read_processor
from .program import ADDRESS, NUMBER, SEND, Reply, RunnerProgram, RunPlace
from .stand_ins import PYTHON_NAME, block_filling, stand_in_library

_DESCRIPTION = struct.Struct("<4Q64s")
_MODULE = struct.Struct("<4Q")
_NEEDS_PYTHON = re.compile(rf"(?P<path>.*): undefined symbol: {PYTHON_NAME.pattern}")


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
        word_size, linked, self._copy, cores, processor = _DESCRIPTION.unpack_from(description)
        #: Of a pointer, and of a size_t.
        self.word_size: int = word_size
        #: Whether XNNPACK is part of the runner's own program.
        self.linked = bool(linked)
        #: How many the runner may use.
        self.cores: int = cores
        self.processor = read_processor(description[_DESCRIPTION.size :].decode(), processor)
        #: The file of the library that was opened last, unless that had been loaded already.
        self.opened: Module | None = None
        #: Whether names are looked up in its symbol table, before they are among those that are exported.
        self.uses_symbol_table = False
        #: The files that were given stand-ins for Python's symbols.
        self.needing_python: set[str] = set()
        self._modules: list[Module] = []
        self._symbols: dict[Module, Symbols] = {}

    def close(self) -> None:
        self.connection.close()

    def open(self, path: str) -> str:
        """Loads a library, in which later names are looked up. Gives the loader's complaint, if it has one."""
        earlier = self._loaded_modules()
        while complaint := self._load(RunnerRequest.OPEN, os.fsencode(path)):
            # Each attempt names one file that needs Python: the library, or one that it links.
            needing = _NEEDS_PYTHON.fullmatch(complaint)
            if not needing or needing["path"] in self.needing_python or not (image := self._read_file(needing["path"])):
                return complaint
            self.needing_python.add(needing["path"])
            names = sorted(filter(PYTHON_NAME.fullmatch, Symbols(image).imported))
            if failure := self._load(RunnerRequest.PROVIDE, stand_in_library(names, image)):
                return f"{complaint}, and stand-ins for Python's symbols did not load: {failure}"
            earlier = self._loaded_modules()
            self.write(*block_filling(earlier[-1].base, self.word_size))
        self.opened = next((module for module in self._loaded_modules() if module not in earlier), None)
        return ""

    def _load(self, request: RunnerRequest, body: bytes) -> str:
        self._modules = []
        try:
            return os.fsdecode(self.connection.ask(request, body))
        except WorkerError as error:
            if not self.needing_python:
                raise
            raise WorkerError(f"{error}; the library may call Python as it loads, and the runner has none") from None

    def look_up(self, names: Iterable[str]) -> dict[str, int]:
        """The addresses of those that exist."""
        names = list(names)
        answer = self.connection.ask(RunnerRequest.LOOK_UP, "".join(f"{name}\0" for name in names).encode())
        found = {name: address for name, address in zip(names, memoryview(answer).cast("Q"), strict=True) if address}
        if self.uses_symbol_table and self.opened:
            found |= self.symbols(self.opened).addresses(names, self.opened.base)
        return found

    def module_at(self, address: int) -> Module | None:
        return next((module for module in self._loaded_modules() if address in module.addresses), None)

    def _loaded_modules(self) -> list[Module]:
        """In the order of their loading."""
        if not self._modules:
            answer = self.connection.ask(RunnerRequest.MODULES)
            while answer:
                base, start, end, length = _MODULE.unpack_from(answer)
                path, answer = answer[_MODULE.size :][:length], answer[_MODULE.size + length :]
                self._modules.append(Module(os.fsdecode(path), base, range(start, end)))
        return self._modules

    def image(self, module: Module) -> bytes:
        """The module's file. It is empty if the runner cannot read it."""
        return self._read_file(module.path)

    def _read_file(self, path: str) -> bytes:
        return self.connection.ask(RunnerRequest.READ_FILE, os.fsencode(path))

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
