"""The worker process: loads a backend once, then forks children that take the risk of running it.

This process never runs a case, so each new child starts from a clean heap.
"""

import contextlib
import gc
import mmap
import os
import pickle
import resource
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import NamedTuple, NoReturn

from ..backends import Backend, runtime_class
from ..graph import Case
from ..runtime import Outcome, execute

_POLL_SECONDS = 0.05
#: About the processor time that this process needs to start, when it runs natively.
_NATIVE_START_SECONDS = 0.5
#: A deadlock uses no processor time. The machine may be busy, so the clock's limit is far above the processor's.
_CLOCK_FACTOR = 20
#: Memory is watched between polls, and capped further up, where it cannot be mistaken for a refusal by the backend.
_CAP_FACTOR = 4

#: Shared with each child, which notes here what it is about to do, in case it does not return.
_progress = mmap.mmap(-1, 64)


class Request(NamedTuple):
    #: A pickled function and its arguments, which only the child unpickles.
    call: bytes
    #: Processor time; None for no limit.
    seconds: float | None
    memory: int | None
    #: Whether the child must be one that has run nothing, and will run nothing else.
    alone: bool


@dataclass
class Death:
    """How a child ended without an answer."""

    #: A signal's name, "exit status N", "hang" or "memory".
    cause: str
    last_words: str
    call: str
    step: int | None


def run_case(backend: Backend, case: Case) -> Outcome:
    return execute(case, backend.create, _note_progress)


def _note_progress(call: str, step: int | None) -> None:
    _progress[:] = f"{call} {-1 if step is None else step}".encode().ljust(len(_progress))


def _cap_memory(more_bytes: int) -> None:
    """Makes a huge allocation fail on every machine alike, not only on those with too little memory."""
    with contextlib.suppress(OSError, ValueError):  # There may be no /proc, or a lower limit already.
        held = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
        resource.setrlimit(resource.RLIMIT_DATA, (held + more_bytes, resource.getrlimit(resource.RLIMIT_DATA)[1]))


class _Child:
    def __init__(self, parent: Connection, slowdown: float) -> None:
        self.slowdown = slowdown
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the child
        self.connection, theirs = Pipe()
        self.pid = os.fork()
        if self.pid == 0:
            parent.close()
            self.connection.close()
            self._serve(theirs)
        theirs.close()

    def _serve(self, connection: Connection) -> NoReturn:
        try:
            os.dup2(self.log.fileno(), 1)
            os.dup2(self.log.fileno(), 2)
            while True:
                request: Request = connection.recv()
                function, arguments = pickle.loads(request.call)
                # SIGPROF ends a process even while native code spins.
                signal.setitimer(signal.ITIMER_PROF, (request.seconds or 0) * self.slowdown)
                if request.memory:
                    _cap_memory(request.memory * _CAP_FACTOR)
                try:
                    answer = function(*arguments)
                except Exception as error:
                    answer = error
                signal.setitimer(signal.ITIMER_PROF, 0)
                connection.send(answer)
        except EOFError:
            os._exit(0)
        finally:
            os._exit(1)

    def ask(self, request: Request, parent: Connection) -> bytes | Death:
        """The pickled answer, or how the child died."""
        _note_progress("create", None)
        os.ftruncate(self.log.fileno(), 0)
        self.log.seek(0)
        resident = 0
        deadline = time.monotonic() + (request.seconds or float("inf")) * self.slowdown * _CLOCK_FACTOR
        try:
            self.connection.send(request)
            while not (ready := wait([self.connection, parent], _POLL_SECONDS)):
                if time.monotonic() > deadline:
                    return self._death("hang")
                resident = max(resident, self._resident_bytes())
                if request.memory and resident > request.memory:
                    return self._death("memory")
            if parent in ready:  # It never speaks out of turn, so it is gone.
                self.end()
                sys.exit()
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            death = self._death(None)
        # Where page faults are slow, time runs out before memory does.
        if death.cause == "hang" and request.memory and resident > request.memory // 4:
            death.cause = "memory"
        return death

    def end(self, *, kill: bool = True) -> int:
        if kill:
            os.kill(self.pid, signal.SIGKILL)
        _, status = os.waitpid(self.pid, 0)
        self.connection.close()
        self.log.close()
        return os.waitstatus_to_exitcode(status)

    def _resident_bytes(self) -> int:
        with contextlib.suppress(OSError):
            return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
        return 0

    def _death(self, cause: str | None) -> Death:
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - 16384, 0))
        last_words = self.log.read().decode(errors="replace")
        code = self.end(kill=cause is not None)
        if cause is None:
            cause = (
                "hang" if code == -signal.SIGPROF else signal.Signals(-code).name if code < 0 else f"exit status {code}"
            )
        call, step = _progress[:].decode().split()
        return Death(cause, last_words, call, None if step == "-1" else int(step))


def serve(parent: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    backend: Backend = parent.recv()
    try:
        parent.send((backend.load(), runtime_class(backend.name).conformance))
    except Exception as error:
        parent.send(str(error))
        return
    slowdown = max(time.process_time() / _NATIVE_START_SECONDS, 1.0) ** 1.5
    gc.freeze()  # Keeps the collector from touching, and so copying, the pages that children share.
    child = None
    with contextlib.suppress(EOFError, OSError):
        while True:
            request: Request | None = parent.recv()  # None asks only for the child's end.
            if child and (request is None or request.alone):
                child.end()
                child = None
            if request is None:
                parent.send(None)
                continue
            child = child or _Child(parent, slowdown)
            answer = child.ask(request, parent)
            if isinstance(answer, Death):
                child = None
                parent.send(answer)
                continue
            parent.send_bytes(answer)
            if request.alone:
                child.end()
                child = None
    if child:
        child.end()


def main() -> None:
    serve(Connection(int(sys.argv[1])))
