"""The stream to a runner: checked frames, with many requests in flight."""

import os
import re
import select
import struct
import subprocess
import zlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NoReturn

from ..errors import WorkerError
from ..process import START_SECONDS, Process

VERSION = 5
_GREETING = re.compile(rb"xnn-conform runner (\d+)\n")
_GREETING_LENGTH = len(f"xnn-conform runner {VERSION}\n")
#: The size, the request and the checksum of the body. The checksum of these follows.
_HEADER = struct.Struct("<QQI")
_FRAME_SIZE = _HEADER.size + 4
#: A connection that is silent for this much longer than the runner may take has been lost.
SILENT_SECONDS = 60.0


class RunnerRequest(IntEnum):
    """As `enum request` in parts/requests.c."""

    DESCRIBE = 0
    OPEN = 1
    LOOK_UP = 2
    MODULES = 3
    READ_FILE = 4
    POINTS = 5
    RUN = 6
    RENEW = 7
    PROVIDE = 8


@dataclass(eq=False)
class Pending:
    """A request that has been sent."""

    request: RunnerRequest
    #: The longest that the runner may take over it.
    seconds: float
    answer: bytes | None = None


#: Bytes, or bytes in pieces.
Body = bytes | list[bytes | bytearray | memoryview]


def frame(request: int, body: Body) -> list[memoryview]:
    """Later pieces are large, and are not copied."""
    first, *rest = pieces = [body] if isinstance(body, bytes) else body
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    header = _HEADER.pack(sum(map(len, pieces)), request, checksum)
    start = b"".join([header, zlib.crc32(header).to_bytes(4, "little"), first])
    return [memoryview(piece) for piece in (start, *rest)]


class Connection:
    """Answers come in the order of their requests. After any failure, every call raises the same WorkerError."""

    def __init__(self, command: Sequence[str]) -> None:
        self._process = Process(
            command, "the launcher or runner", stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert self._process.popen.stdin and self._process.popen.stdout
        self._to_runner, self._from_runner = self._process.popen.stdin.fileno(), self._process.popen.stdout.fileno()
        os.set_blocking(self._to_runner, False)
        self._unsent, self._received = deque[memoryview](), bytearray()
        self._pending: deque[Pending] = deque()
        self._failure: str | None = None
        try:
            self._read_greeting()
        except BaseException:
            self.close()
            raise

    def send(self, request: RunnerRequest, body: Body = b"", seconds: float = 0) -> Pending:
        if self._failure:
            raise WorkerError(self._failure)
        self._unsent += frame(request, body)
        self._pending.append(Pending(request, seconds))
        self._write()
        return self._pending[-1]

    def wait(self, pending: Pending) -> bytes:
        while pending.answer is None:
            if self._failure:
                raise WorkerError(self._failure)
            self._pending[0].answer = self._read_frame(self._pending[0])
            self._pending.popleft()
        return pending.answer

    def ask(self, request: RunnerRequest, body: Body = b"") -> bytes:
        return self.wait(self.send(request, body, START_SECONDS))

    def close(self) -> None:
        self._failure = self._failure or "the runner has been closed"
        self._process.close()

    def _read_greeting(self) -> None:
        while b"\n" not in self._received and len(self._received) <= _GREETING_LENGTH:
            self._receive(len(self._received) + 1, START_SECONDS)
        greeting = _GREETING.match(bytes(self._received))
        if not greeting:
            self._fail(f"in place of a runner's greeting came {self._excerpt()}: nothing else may print on its stdout")
        if int(greeting[1]) != VERSION:
            self._fail(
                f"the runner speaks version {int(greeting[1])} of the protocol, and this xnn-conform speaks {VERSION}: "
                "build it again with `xnn-conform runner`"
            )
        del self._received[: greeting.end()]

    def _read_frame(self, pending: Pending) -> bytes:
        self._receive(_FRAME_SIZE, pending.seconds + SILENT_SECONDS)
        size, request, checksum = _HEADER.unpack_from(self._received)
        header, header_checksum = self._received[: _HEADER.size], self._received[_HEADER.size : _FRAME_SIZE]
        if zlib.crc32(header) != int.from_bytes(header_checksum, "little") or request != pending.request:
            self._fail(f"there is noise on the runner's stdout: {self._excerpt()}")
        self._receive(_FRAME_SIZE + size, SILENT_SECONDS)
        body = bytes(self._received[_FRAME_SIZE : _FRAME_SIZE + size])
        if zlib.crc32(body) != checksum:
            self._fail("there is noise on the runner's stdout: an answer does not match its checksum")
        del self._received[: _FRAME_SIZE + size]
        return body

    def _receive(self, size: int, seconds: float) -> None:
        """Writes while it waits, since the runner may need the rest of a request before it can answer."""
        while len(self._received) < size:
            readable, writable, _ = select.select(
                [self._from_runner], [self._to_runner] if self._unsent else [], [], min(seconds, 1e6)
            )
            if writable:
                self._write()
            if readable and (data := os.read(self._from_runner, 2**17)):
                self._received += data
            elif readable or not writable:
                self._fail(f"lost the runner: {self._process.how_it_ended()}")

    def _write(self) -> None:
        try:
            while self._unsent:
                written = os.write(self._to_runner, piece := self._unsent[0])
                self._unsent[0] = piece[written:]
                if written < len(piece):
                    return
                self._unsent.popleft()
        except BlockingIOError:
            pass
        except BrokenPipeError:  # The answers that it did send are still to be read.
            self._unsent.clear()

    def _excerpt(self) -> str:
        return repr(bytes(self._received[:60]))[1:]

    def _fail(self, message: str) -> NoReturn:
        self._failure = message
        self.close()
        raise WorkerError(message)
