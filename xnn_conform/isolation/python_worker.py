"""The worker for backends that are Python classes: golden, simd and plug-ins."""

import os
import pickle
import platform
import sys
import tempfile
import timeit
from collections.abc import Callable
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, TypeVar

from ..backends import Backend
from ..graph import Case
from ..runtime import Outcome
from .deaths import Death, incident_of
from .errors import WorkerError
from .limits import Limits
from .process import START_SECONDS, Process, split_command
from .server import Request, run_case, run_from_file
from .worker import TIMED_INVOKES, Worker

T = TypeVar("T")


class PythonWorker(Worker):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._connection, theirs = Pipe()
        program = f"from {__package__}.server import serve; serve({theirs.fileno()})"
        with theirs:
            command = [*split_command("launcher", backend.launcher), sys.executable, "-P", "-c", program]
            self._process = Process(command, "the launcher", pass_fds=[theirs.fileno()], env=_environment(backend))
        try:
            self.identity, self.profile = self._exchange(backend, START_SECONDS)
        except BaseException:
            self.close()
            raise

    def time_invoke(self, case: Case) -> float:
        return self.call(_time_invoke, self.backend, case)

    def renew(self) -> None:
        self._exchange(None)

    def call(self, function: Callable[..., T], *arguments: object, alone: bool = True) -> T:
        """Calls a module-level function in a child, with no limits. A death is a WorkerError."""
        answer: T | Death = self._exchange(Request(pickle.dumps((function, arguments)), alone))
        if isinstance(answer, Death):
            raise WorkerError(f"the {self.backend.name} backend {incident_of(answer).detail}")
        return answer

    def attempt(self, function: Callable[..., Outcome], limits: Limits, threads: int) -> Outcome:
        """Calls a function in a child of its own, as a case is run. It gets a callback that notes each call.

        A model's data go through a file. On a pipe, the checking allocator would fill a new buffer for each piece.
        """
        with tempfile.NamedTemporaryFile(prefix="xnn-conform-") as file:
            pickle.dump(function, file, pickle.HIGHEST_PROTOCOL)
            file.flush()
            answer = self._exchange(Request(pickle.dumps((run_from_file, (file.name,))), True, limits, threads))
            file.seek(0)
            return Outcome(incident=incident_of(answer)) if isinstance(answer, Death) else pickle.load(file)

    def close(self) -> None:
        self._connection.close()
        self._process.close()

    def _run(self, case: Case, limits: Limits, alone: bool) -> Outcome:
        call = pickle.dumps((run_case, (self.backend, case)))
        answer: Outcome | Death = self._exchange(Request(call, alone, limits, self.threads_for(case)))
        if isinstance(answer, Death):
            return Outcome(incident=incident_of(answer))
        if answer.incident and not alone:
            self.renew()
        return answer

    def _exchange(self, message: object, timeout: float | None = None) -> Any:
        if self._connection.closed:
            raise WorkerError(f"the worker for the {self.backend.name} backend has ended")
        try:
            self._connection.send(message)
            if timeout is not None and not self._connection.poll(timeout):
                raise TimeoutError
            answer = self._connection.recv()
        except (EOFError, OSError):
            ending = self._process.how_it_ended()
            self.close()
            raise WorkerError(f"lost the worker for the {self.backend.name} backend: {ending}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def _environment(backend: Backend) -> dict[str, str]:
    environment = dict(os.environ, OPENBLAS_NUM_THREADS="1")
    package_root = str(Path(__file__).parents[2])
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package_root]))
    if backend.may_damage_heap and platform.libc_ver()[0] == "glibc" and "LD_PRELOAD" not in environment:
        # glibc's checking allocator aborts in the case that overran a block, and makes unset memory repeatable.
        environment |= {"LD_PRELOAD": "libc_malloc_debug.so.0", "MALLOC_CHECK_": "3", "MALLOC_PERTURB_": "165"}
    return environment


def _time_invoke(backend: Backend, case: Case) -> float:
    """Gives the shortest of a few invokes. It runs in a child."""
    with backend.create(case.subgraph, threads=case.threads, flags=case.flags) as runtime:
        runtime.run(case.steps[0].inputs)
        return min(timeit.repeat(runtime.invoke, number=1, repeat=TIMED_INVOKES))
