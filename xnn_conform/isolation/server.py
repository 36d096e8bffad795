"""The worker process: loads a backend once, then forks children that take the risk of running it.

Each new child starts from a clean heap, since this process runs no case, except one that warms a plug-in up.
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
from dataclasses import replace
from itertools import takewhile
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from ..backends import Backend, runtime_class
from ..core.files import spelt_out
from ..graph import Case
from ..runtime import FaultKind, Outcome, Profile, execute
from .deaths import Death, incident_of, sanitizer_frames, stack_of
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
#: What a plug-in may use on top of a case's limits, until it has computed its first result.
_WARM_UP = Limits(10.0, 2**30)
#: A child that takes longer than this to get ready is kept until something goes wrong in it.
_COSTLY_SECONDS = 0.5
_LOG_BYTES = 2**15
_PYTHON_FRAME = re.compile(r'  File "(.*)", line \d+ in (.*)')
_HARNESS_FOLDER = str(Path(execute.__code__.co_filename).parent)
_TOO_LITTLE_MEMORY = "this machine, or its ulimit, allows too little memory for the case"

#: Shared with each child, which notes here what it is about to do, in case it does not return.
_progress = mmap.mmap(-1, 64)
#: Shared too: the most memory that the child had ever held when it began its case.
_first_peak = memoryview(mmap.mmap(-1, 8)).cast("Q")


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
    outcome.message = spelt_out(outcome.message)  # A backend's words need not be UTF-8, but those of a report must.
    for step in outcome.steps:
        step.message = spelt_out(step.message)
    if outcome.incident:
        outcome.incident = replace(outcome.incident, detail=spelt_out(outcome.incident.detail))
    return outcome


def run_from_file(path: str) -> Outcome:
    """Calls the function that is pickled in a file, and puts its outcome there instead. It answers an empty one."""
    with Path(path).open("r+b") as file:
        outcome = pickle.load(file)(_note_progress)
        file.seek(0)
        pickle.dump(outcome, file, pickle.HIGHEST_PROTOCOL)
    return Outcome()


def _prepare(backend: Backend, warm_ups: list[bytes]) -> tuple[dict[str, str], Profile]:
    """Loads the backend and repeats the calls that warm it up. Gives its identity and its profile."""
    try:
        identity = backend.load() | {"cpu": cpu_name()}
    except Exception as error:
        raise WorkerError(str(error)) from None
    for function, arguments in map(pickle.loads, warm_ups):
        function(*arguments)
    return identity, runtime_class(backend.name).conformance


def _may_have_threads(pid: int) -> bool:
    """Whether a child may have started threads. Without /proc there is no telling, so it may.

    It is compared with this process, as an emulator has threads of its own.
    """
    theirs, ours = (len(list(Path(f"/proc/{one}/task").glob("*"))) for one in (pid, "self"))
    return theirs > ours or not ours


def _note_progress(call: str, step: int | None) -> None:
    _progress[:] = f"{call} {-1 if step is None else step}".encode().ljust(len(_progress))


def _statm_bytes(pid: int | str, field: int) -> int:
    with contextlib.suppress(OSError):  # There may be no /proc.
        return int(Path(f"/proc/{pid}/statm").read_text().split()[field]) * mmap.PAGESIZE
    return 0


def _peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _answer(request: Request, slowdown: float, given_limits: dict[int, tuple[int, int]]) -> object:
    """Makes a request's call in the child, within its limits. `given_limits` are the user's own, on memory."""
    function, arguments = pickle.loads(request.call)
    if not request.limits:
        return function(*arguments)
    _first_peak[0] = _peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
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
        if data:
            resource.setrlimit(resource.RLIMIT_DATA, (most_data, hard))
    needed = stacks + request.limits.memory
    cramped = 0 <= most_data < data + needed or 0 <= most_mapped < mapped + needed
    if cramped and outcome.incident and outcome.incident.kind is FaultKind.runaway_memory:
        raise MemoryError
    return outcome


class _Child:
    def __init__(self, parent: Connection, slowdown: float) -> None:
        self.slowdown = slowdown
        #: The most memory that it ever held, once it has ended.
        self.peak = 0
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

    def ask(self, request: Request, parent: Connection, extra_seconds: float = 0) -> bytes | Death:
        """Sends a request, and gives the pickled answer or how the child died. Only memory that it gains counts."""
        _note_progress("create", None)
        os.ftruncate(self.log.fileno(), 0)
        self.log.seek(0)
        seconds, memory = request.limits or (math.inf, math.inf)
        held, resident = _statm_bytes(self.pid, 1), 0
        deadline = time.monotonic() + (seconds * CLOCK_FACTOR + extra_seconds) * self.slowdown
        if request.limits:
            request = request._replace(limits=Limits(seconds + extra_seconds, request.limits.memory))
        try:
            self.connection.send(request)
            while not (ready := wait([self.connection, parent], _POLL_SECONDS)):
                if time.monotonic() > deadline:
                    return self._death(FaultKind.hang)
                resident = max(resident, _statm_bytes(self.pid, 1) - held)
                if resident > memory:
                    return self._death(FaultKind.runaway_memory)
            if parent in ready:  # It never speaks out of turn, so it is gone.
                self.end()
                sys.exit()
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            death = self._death(None)
        # Time runs out before memory does where page faults are slow, and where there is no /proc to watch it by.
        if death.limit is FaultKind.hang and max(resident, self.peak - _first_peak[0]) > memory / 4:
            death.limit = FaultKind.runaway_memory
        return death

    def end(self, *, kill: bool = True) -> int:
        if kill:
            os.kill(self.pid, signal.SIGKILL)
        _, status, usage = os.wait4(self.pid, 0)
        self.peak = _peak_bytes(usage)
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
    """Picks the backend's own functions from what faulthandler wrote."""
    frames = takewhile(lambda frame: not frame[0].startswith(_HARNESS_FOLDER), _PYTHON_FRAME.findall(traceback))
    return tuple(function for path, function in frames if not path.startswith(str(Path(__file__).parent)))


class _Server:
    """Gives each request a child in which the backend is loaded and warm.

    Children inherit that from this process where they can. A fork loses threads, so if a plug-in starts any as it
    loads or warms up, each child does that work for itself.
    """

    def __init__(self, parent: Connection, backend: Backend) -> None:
        self._parent, self._backend = parent, backend
        self._slowdown = max(time.process_time() / _NATIVE_START_SECONDS, 1.0) ** 1.5
        self._shared: _Child | None = None
        self._warm_ups: list[bytes] = []
        self._may_warm_up = self._children_prepare = backend.may_damage_heap
        self._children_are_costly = False

    def start(self) -> tuple[dict[str, str], Profile]:
        """Loads the backend. A plug-in is first tried in a child, to see whether it starts threads."""
        if self._children_prepare:
            child = _Child(self._parent, self._slowdown)
            description = self._prepare_child(child)
            if _may_have_threads(child.pid):
                self._shared = child
                return description
            child.end()
        self._children_prepare = self._children_are_costly = False
        description = _prepare(self._backend, [])
        gc.freeze()  # Keeps the collector from touching, and so copying, the pages that children share.
        return description

    def answer(self, request: Request) -> bytes:
        """Runs a request in the shared child or a new one, and gives the pickled answer or death."""
        alone = request.alone and not self._children_are_costly
        child = self._shared if self._shared and not alone else self._new_child()
        may_warm_up = self._may_warm_up and request.limits
        answer = self._ask_first(child, request) if may_warm_up else child.ask(request, self._parent)
        if child is self._shared:
            self._shared = None
        if isinstance(answer, Death):
            return pickle.dumps(answer)
        keep = not getattr(pickle.loads(answer), "incident", None) if self._children_are_costly else not request.alone
        if keep:
            self.end_shared()
            self._shared = child
        else:
            child.end()
        return answer

    def renew(self) -> None:
        if not self._children_are_costly:
            self.end_shared()

    def end_shared(self) -> None:
        if self._shared:
            self._shared.end()
            self._shared = None

    def _new_child(self) -> _Child:
        child = _Child(self._parent, self._slowdown)
        if self._children_prepare:
            self._prepare_child(child)
        return child

    def _prepare_child(self, child: _Child) -> tuple[dict[str, str], Profile]:
        started = time.monotonic()
        answer = child.ask(Request(pickle.dumps((_prepare, (self._backend, self._warm_ups))), True), self._parent)
        if isinstance(answer, Death):
            raise WorkerError(f"as it started, the {self._backend.name} backend {incident_of(answer).detail}")
        description: tuple[dict[str, str], Profile] | Exception = pickle.loads(answer)
        if isinstance(description, Exception):
            child.end()
            raise description
        self._children_are_costly = time.monotonic() - started > _COSTLY_SECONDS * self._slowdown
        return description

    def _ask_first(self, child: _Child, request: Request) -> bytes | Death:
        """Runs a case with room for a warm-up. If it needs that room, later children start where it ended."""
        assert request.limits
        seconds, memory = request.limits
        started, held = time.monotonic(), _statm_bytes(child.pid, 1)
        roomy = request._replace(limits=Limits(seconds, memory + _WARM_UP.memory))
        answer = child.ask(roomy, self._parent, _WARM_UP.seconds)
        if isinstance(answer, Death):
            self._may_warm_up = not answer.limit  # A backend that always hangs gets the long wait only once.
            return answer
        taken, outcome = (time.monotonic() - started) / self._slowdown, pickle.loads(answer)
        if isinstance(outcome, Outcome) and not outcome.incident:
            self._may_warm_up = all(step.outputs is None for step in outcome.steps)
            if taken > seconds or _statm_bytes(child.pid, 1) - held > memory / 2:
                if self._shared is not child:
                    self.end_shared()  # It is still cold.
                if self._children_prepare or _may_have_threads(child.pid):
                    self._warm_ups.append(request.call)
                    self._children_prepare = True
                    self._children_are_costly |= taken > _COSTLY_SECONDS
                else:
                    _prepare(self._backend, [request.call])
        return answer


def serve(descriptor: int) -> None:
    """Answers the requests that come on this connection, until it closes."""
    parent = Connection(descriptor)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    server = _Server(parent, parent.recv())
    try:
        parent.send(server.start())
        while True:
            request: Request | None = parent.recv()
            if request:
                parent.send_bytes(server.answer(request))
            else:  # It asks only for the shared child's end.
                server.renew()
                parent.send(None)
    except WorkerError as error:
        parent.send(error)
    except (EOFError, OSError):
        pass
    server.end_shared()
