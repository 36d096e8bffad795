"""Writing a program for the runner, and reading its reply. The names and layouts are those of parts/programs.c."""

import struct
from array import array
from collections.abc import Iterator, Sequence
from enum import IntEnum

from ..errors import WorkerError
from .connection import Body

STAGE, CALL, REPEAT, COPY, SEND, CLOCK, MEASURE, BUFFER, FILL, CHECK, COVERAGE = range(11)
#: The roles of a buffer.
OUTPUT, INPUT, STATIC_DATA = range(3)
#: The kinds of argument. An address, a stored id and a stored word are given as offsets into the program's memory.
NUMBER, FLOAT, ADDRESS, STORED_ID, STORED_WORD, THREAD_COUNT = range(6)
MOST_DIMENSIONS = 64

_MOST_FRAMES = 48
_LARGE_DATA = 2**18
_ZEROS = bytes(8)
_HEADER = struct.Struct("<8Q")
_RECORD, _FRAME = struct.Struct("<IIQ"), struct.Struct("<2Q")
#: The size of the child's last words, then `struct report` up to its frames.
_TRAILER = struct.Struct("<7Qq3Q")
_TRAILER_SIZE = _TRAILER.size + _MOST_FRAMES * _FRAME.size


class Heap(IntEnum):
    UNCHECKED = 0
    CHECKED = 1
    FENCED = 2


class RunPlace(IntEnum):
    IN_SHARED_CHILD = 0
    IN_NEW_CHILD = 1
    #: For setting the library up: what it changes, every later child inherits.
    IN_RUNNER = 2


class Clock(IntEnum):
    """As Linux numbers them."""

    WALL = 1
    PROCESS = 2
    THREAD = 3


class Ending(IntEnum):
    FINISHED = 0
    SIGNALLED = 1
    EXITED = 2
    OUT_OF_TIME = 3
    OUT_OF_MEMORY = 4
    HEAP_DAMAGED = 5
    CHECK_FAILED = 6
    OWN_LIMIT = 7


class Damage(IntEnum):
    PAST_THE_END = 0
    BEFORE_THE_START = 1
    AFTER_ITS_LIFE = 2
    CHANGED = 3
    BAD_FREE = 4
    TOO_LARGE = 5
    READ_PAST_THE_END = 6
    READ_BEFORE_THE_START = 7
    LEAKED_MEMORY = 8
    LEAKED_THREAD = 9
    LEAKED_DESCRIPTOR = 10
    FLOAT_MODE = 11


class RunnerProgram:
    def __init__(self) -> None:
        self.code: list[int] = []
        #: In pieces, so that large data is sent from where it lies. Its first word takes results that nothing reads.
        self._memory: list[bytearray | memoryview] = [tail := bytearray(8)]
        self._tail, self._size = tail, len(tail)
        #: Its memory starts with this many bytes that each pass clears.
        self.variable_bytes = 0
        #: What each tag stands for. The runner keeps 0 for itself.
        self.meanings: list[object] = [None]

    def tag(self, meaning: object) -> int:
        self.meanings.append(meaning)
        return len(self.meanings) - 1

    def store(self, data: bytes | memoryview) -> int:
        """Gives the offset of a copy of `data` in the program's memory. At least one zero follows it."""
        offset, size = self._size, len(data)
        if size < _LARGE_DATA:
            self._tail += data
        else:
            self._tail = bytearray()
            self._memory += (memoryview(data), self._tail)
        self._tail += _ZEROS[size % 8 :]
        self._size += size + 8 - size % 8
        return offset

    def reserve(self, size: int = 7) -> int:
        """Gives the offset of zeros: by default, enough for a pointer."""
        return self.store(bytes(size))

    def emit(self, *words: int) -> None:
        self.code += words

    def call(self, function: int, arguments: Sequence[int], result: int = 0, tag: int = 0) -> None:
        """`arguments` alternate kinds and values. With a `tag`, a refusal is recorded, and ends the stage."""
        self.code += (CALL, function, result, tag, len(arguments) // 2)
        self.code += arguments

    def encode(
        self,
        place: RunPlace,
        seconds: float = 0,
        memory: int = 2**60,
        threads: int = 1,
        heap: Heap = Heap.CHECKED,
        is_thorough: bool = False,
    ) -> Body:
        """`seconds` is the limit on processor time; 0 is none. If it `is_thorough`, it has several passes."""
        limits = round(seconds * 1000), min(memory, 2**60)
        header = _HEADER.pack(place, *limits, threads, heap, is_thorough, self.variable_bytes, len(self.code))
        return [b"".join([header, array("Q", self.code), self._memory[0]]), *self._memory[1:]]


class OverwrittenError(WorkerError):
    """A reply makes no sense. Its checksum was right, so a stray write changed it while it was in the child."""

    def __init__(self) -> None:
        super().__init__("the library wrote over the runner's own memory")


class Reply:
    def __init__(self, answer: bytes) -> None:
        self._answer, trailer = memoryview(answer), len(answer) - _TRAILER_SIZE
        log_size, ending, self.code, self.stage, self.tag, *rest = _TRAILER.unpack_from(answer, trailer)
        self.passes, self.layout, self.kept_threads, nanoseconds, _, count = rest
        if ending >= len(Ending):
            raise OverwrittenError
        self.ending = Ending(ending)
        self.processor_seconds: float = nanoseconds / 1e9
        self._records_end = trailer - log_size
        self.last_words = answer[self._records_end : trailer].decode(errors="replace")
        #: For each, an address in a function, and the function's start or 0.
        self.frames = list(_FRAME.iter_unpack(answer[trailer + _TRAILER.size :][: count * _FRAME.size]))

    def records(self) -> Iterator[tuple[int, int, memoryview]]:
        """Tags, with their stages and their bytes. A child that was killed may leave the last one unfinished."""
        start = _RECORD.size
        while start <= self._records_end:
            tag, stage, size = _RECORD.unpack_from(self._answer, start - _RECORD.size)
            if tag and start + size <= self._records_end:
                yield tag, stage, self._answer[start : start + size]
            start += size + _RECORD.size
        if self.ending is Ending.FINISHED and start != self._records_end + _RECORD.size:
            raise OverwrittenError
