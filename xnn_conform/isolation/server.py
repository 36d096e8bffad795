"""The worker process: loads a backend once, then forks children that take the risk of running it.

This process never runs a case, so each new child starts from a clean heap.
"""

import contextlib
import faulthandler
import gc
import math
import mmap
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
import time
from itertools import takewhile
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from ..backends import Backend, runtime_class
from ..graph import Case
from ..runtime import FaultKind, Outcome, execute
from .deaths import Death, sanitizer_frames, stack_of
from .errors import WorkerError
from .limits import CLOCK_FACTOR, Limits
from .machine import cpu_name
from .process import signal_name

_POLL_SECONDS = 0.05
#: About the processor time that this process needs to start, when it runs natively.
_NATIVE_START_SECONDS = 0.5
#: Memory is watched between polls, and capped further up, where it cannot be mistaken for a refusal by the backend.
_CAP_FACTOR = 4
#: The usual size of a thread's stack, which counts towards limits on memory though little of it is used.
_STACK_BYTES = 2**23
_LOG_BYTES = 2**15
_PYTHON_FRAME = re.compile(r'  File "(.*)", line \d+ in (.*)')
_HARNESS_FOLDER = str(Path(execute.__code__.co_filename).parent)
_TOO_LITTLE_MEMORY = "this machine, or its ulimit, allows too little memory for the case"

#: Shared with each child, which notes here what it is about to do, in case it does not return.
_progress = mmap.mmap(-1, 64)


class Request(NamedTuple):
    #: A pickled function and its arguments, which only the child unpickles.
    call: bytes
    #: Whether the child must be one that has run nothing, and will run nothing else.
    alone: bool
    limits: Limits | None = None
    threads: int = 1


def run_case(backend: Backend, case: Case) -> Outcome:
    outcome = execute(case, backend.create, _note_progress)
    if backend.may_damage_heap:
        gc.collect()  # A damaged block shows when it is freed, which must not be left to a later case.
    return outcome


def _note_progress(call: str, step: int | None) -> None:
    _progress[:] = f"{call} {-1 if step is None else step}".encode().ljust(len(_progress))


def _statm_bytes(pid: int | str, field: int) -> int:
    with contextlib.suppress(OSError):  # There may be no /proc.
        return int(Path(f"/proc/{pid}/statm").read_text().split()[field]) * mmap.PAGESIZE
    return 0


def _answer(request: Request, slowdown: float, given_limits: dict[int, tuple[int, int]]) -> object:
    """Runs in the child. `given_limits` are those on memory that the user set."""
    function, arguments = pickle.loads(request.call)
    if not request.limits:
        return function(*arguments)
    stacks = request.threads * _STACK_BYTES
    mapped, data = _statm_bytes("self", 0), _statm_bytes("self", 5)
    (most_data, hard), (most_mapped, _) = given_limits[resource.RLIMIT_DATA], given_limits[resource.RLIMIT_AS]
    # The cap makes a huge allocation fail on every machine alike, not only on those with too little memory.
    cap = data + stacks + request.limits.memory * _CAP_FACTOR
    if data:
        resource.setrlimit(resource.RLIMIT_DATA, (cap if most_data < 0 else min(cap, most_data), hard))
    # SIGPROF ends a process even while native code spins.
    signal.setitimer(signal.ITIMER_PROF, request.limits.seconds * slowdown)
    try:
        outcome: Outcome = function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, (most_data, hard))
    needed = stacks + request.limits.memory
    cramped = 0 <= most_data < data + needed or 0 <= most_mapped < mapped + needed
    if cramped and outcome.incident and outcome.incident.kind is FaultKind.runaway_memory:
        raise MemoryError
    return outcome


class _Child:
    def __init__(self, parent: Connection, slowdown: float) -> None:
        self.slowdown = slowdown
        self.log, self.traceback = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115 - end() closes them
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
            faulthandler.enable(self.traceback, all_threads=False)
            given_limits = {kind: resource.getrlimit(kind) for kind in (resource.RLIMIT_DATA, resource.RLIMIT_AS)}
            while True:
                request: Request = connection.recv()
                try:
                    answer = pickle.dumps(_answer(request, self.slowdown, given_limits), pickle.HIGHEST_PROTOCOL)
                except MemoryError:
                    answer = pickle.dumps(WorkerError(_TOO_LITTLE_MEMORY))
                except Exception as error:
                    answer = pickle.dumps(error)
                connection.send_bytes(answer)
        except EOFError:
            os._exit(0)
        finally:
            os._exit(1)

    def ask(self, request: Request, parent: Connection) -> bytes | Death:
        """The pickled answer, or how the child died."""
        _note_progress("create", None)
        os.ftruncate(self.log.fileno(), 0)
        self.log.seek(0)
        seconds, memory = request.limits or (math.inf, math.inf)
        resident = 0
        deadline = time.monotonic() + seconds * self.slowdown * CLOCK_FACTOR
        try:
            self.connection.send(request)
            while not (ready := wait([self.connection, parent], _POLL_SECONDS)):
                if time.monotonic() > deadline:
                    return self._death(FaultKind.hang)
                resident = max(resident, _statm_bytes(self.pid, 1))
                if resident > memory:
                    return self._death(FaultKind.runaway_memory)
            if parent in ready:  # It never speaks out of turn, so it is gone.
                self.end()
                sys.exit()
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            death = self._death(None)
        # Where page faults are slow, time runs out before memory does.
        if death.limit is FaultKind.hang and resident > memory / 4:
            death.limit = FaultKind.runaway_memory
        return death

    def end(self, *, kill: bool = True) -> int:
        if kill:
            os.kill(self.pid, signal.SIGKILL)
        _, status = os.waitpid(self.pid, 0)
        self.connection.close()
        self.log.close()
        self.traceback.close()
        return os.waitstatus_to_exitcode(status)

    def _death(self, limit: FaultKind | None) -> Death:
        call, step = _progress[:].decode().split()
        death = Death(call, None if step == "-1" else int(step), _tail(self.log), limit=limit)
        native = stack_of(frame for _, frame in sanitizer_frames(death.last_words))
        death.stack = native or _python_stack(_tail(self.traceback))
        code = self.end(kill=limit is not None)
        if code == -signal.SIGPROF:
            death.limit = FaultKind.hang
        elif code < 0:
            death.signal = signal_name(-code)
        else:
            death.exit_status = code
        return death


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
    return file.read().decode(errors="replace")


def _python_stack(traceback: str) -> tuple[str, ...]:
    """The backend's own functions, from what faulthandler wrote."""
    frames = takewhile(lambda frame: not frame[0].startswith(_HARNESS_FOLDER), _PYTHON_FRAME.findall(traceback))
    return tuple(function for path, function in frames if not path.startswith(str(Path(__file__).parent)))


def serve(parent: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    backend: Backend = parent.recv()
    try:
        parent.send((backend.load() | {"cpu": cpu_name()}, runtime_class(backend.name).conformance))
    except Exception as error:
        parent.send(WorkerError(str(error)))
        return
    slowdown = max(time.process_time() / _NATIVE_START_SECONDS, 1.0) ** 1.5
    gc.freeze()  # Keeps the collector from touching, and so copying, the pages that children share.
    shared = None
    with contextlib.suppress(EOFError, OSError):
        while True:
            request: Request | None = parent.recv()
            if request is None:  # It asks only for the shared child's end.
                if shared:
                    shared.end()
                shared = None
                parent.send(None)
                continue
            child = shared if shared and not request.alone else _Child(parent, slowdown)
            answer = child.ask(request, parent)
            died = isinstance(answer, Death)
            parent.send_bytes(pickle.dumps(answer) if isinstance(answer, Death) else answer)
            if not request.alone:
                shared = None if died else child
            elif not died:
                child.end()
    if shared:
        shared.end()


def main() -> None:
    serve(Connection(int(sys.argv[1])))
