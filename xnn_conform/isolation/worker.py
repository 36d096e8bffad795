"""Running a backend in another process, so that a crash or a hang is an outcome like any other."""

import contextlib
import math
import os
import pickle
import platform
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, Self, TypeVar

from ..backends import Backend
from ..core import Refusal
from ..graph import Case, infer_shapes, validate
from ..runtime import FaultKind, Incident, Outcome, Profile
from .server import Death, Request, run_case

T = TypeVar("T")

_START_SECONDS = 300
_HEAP_COMPLAINT = re.compile(
    r"free\(\)|malloc|munmap_chunk|realloc\(\)|corrupt|fastbin|tcache|heap-buffer-overflow|heap-use-after-free"
)
_FAILED_ASSERTION = re.compile(r"Assertion [`']?(.*?)'? failed")
_TELLING_LINE = re.compile(r"Assertion|SUMMARY|runtime error|what\(\)|Fatal", re.IGNORECASE)


class WorkerError(Exception):
    """The worker could not start or was killed. No case is to blame."""


class Worker:
    """A process that has loaded one backend, under that backend's launcher."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        self._connection, theirs = Pipe()
        program = f"from {__package__}.server import main; main()"
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [*shlex.split(backend.launcher or ""), sys.executable, "-P", "-c", program, str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    env=_environment(backend),
                    start_new_session=True,  # Ctrl-C is for the controller, which then ends its workers.
                )
            except (OSError, ValueError) as error:
                raise WorkerError(f"cannot run the launcher {backend.launcher!r}: {error}") from error
        answer = self._exchange(backend, _START_SECONDS)
        if isinstance(answer, str):
            self.close()
            raise WorkerError(answer)
        #: What the backend says that it is.
        self.identity: dict[str, str] = answer[0]
        #: What its runtime class promises. Only the worker imports a plug-in.
        self.profile: Profile = answer[1]

    def run(self, case: Case, *, alone: bool | None = None, patient: bool = True) -> Outcome:
        """Runs a case. `alone` gives it a new process, as a foreign backend gets by default: it may harm its heap.

        Unless `patient`, a hang is declared after a short wait, which is good enough for shrinking.
        """
        statics = sum(value.data.size for value in case.subgraph.values.values() if value.data is not None)
        elements = statics + sum(array.size for step in case.steps for array in step.inputs.values())
        answer = self._run(case, elements, 0.25, self.backend.may_damage_heap if alone is None else alone)
        if isinstance(answer, Death) and answer.cause in ("hang", "memory") and patient:
            answer = self._run(case, elements + _computed_elements(case), 2.0, alone=True)
        if isinstance(answer, Death):
            return Outcome(incident=_incident(answer))
        return answer

    def renew(self) -> None:
        """Ends the process that cases have been sharing."""
        self._exchange(None, None)

    def call(self, function: Callable[..., T], *arguments: object, timeout: float | None = None) -> T:
        """Calls a module-level function in a new child. `timeout` is processor time. A death is a WorkerError."""
        answer: T | Death = self._ask(function, arguments, timeout, None, alone=True)
        if isinstance(answer, Death):
            raise WorkerError(f"the {self.backend.name} backend {_incident(answer).detail}")
        return answer

    def close(self) -> None:
        self._connection.close()
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, case: Case, elements: int, base_seconds: float, alone: bool) -> Outcome | Death:
        threads = self.backend.threads or case.threads  # Each may spin while it waits.
        seconds = base_seconds * min(threads, os.cpu_count() or 1) * (1 + elements / 100_000)
        answer: Outcome | Death = self._ask(run_case, (self.backend, case), seconds, 2**29 + 256 * elements, alone)
        if isinstance(answer, Death) and answer.cause in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"):
            raise WorkerError(f"a worker was killed from outside, by {answer.cause}")
        return answer

    def _ask(
        self, function: object, arguments: tuple[object, ...], seconds: float | None, memory: int | None, alone: bool
    ) -> Any:
        answer = self._exchange(Request(pickle.dumps((function, arguments)), seconds, memory, alone), None)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _exchange(self, message: object, timeout: float | None) -> Any:
        with contextlib.suppress(EOFError, OSError):
            self._connection.send(message)
            if timeout is None or self._connection.poll(timeout):
                return self._connection.recv()
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        self.close()
        raise WorkerError(f"the worker for the {self.backend.name} backend ended: {last_words or 'it gave no reason'}")


def _environment(backend: Backend) -> dict[str, str]:
    environment = dict(os.environ, OPENBLAS_NUM_THREADS="1")
    package_root = str(Path(__file__).parents[2])
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package_root]))
    if backend.may_damage_heap and platform.libc_ver()[0] == "glibc" and "LD_PRELOAD" not in environment:
        # glibc's checking allocator aborts in the case that overran a block, and makes unset memory repeatable.
        environment |= {"LD_PRELOAD": "libc_malloc_debug.so.0", "MALLOC_CHECK_": "3", "MALLOC_PERTURB_": "165"}
    return environment


def _computed_elements(case: Case) -> int:
    total = 0
    for step in case.steps:
        with contextlib.suppress(Refusal):
            validate(case.subgraph)
            total += sum(map(math.prod, infer_shapes(case.subgraph, step.shapes).values()))
    return total


def _incident(death: Death) -> Incident:
    lines = death.last_words.strip().splitlines() or [""]
    telling = next(filter(_TELLING_LINE.search, lines), lines[-1])
    # Drop the program's name and the folders of source files: they describe a machine, not the fault.
    words = re.sub(r"(?<![\w)\]])\.{0,2}/(?:[\w.+-]+/)+", "", re.sub(r"^\S*python\S*: ", "", telling))[:400]
    if death.cause == "hang":
        kind, detail = FaultKind.hang, "did not return"
    elif death.cause == "memory":
        kind, detail = FaultKind.runaway_memory, "kept taking memory until it was stopped"
    elif "Assertion" not in words and _HEAP_COMPLAINT.search(words):
        kind, detail = FaultKind.heap_corruption, f"corrupted the heap ({words})"
    elif death.cause == "SIGABRT":
        kind, detail = FaultKind.abort, f"aborted ({words})" if words else "aborted"
    else:
        kind, detail = FaultKind.crash, f"died of {death.cause}"
    failed = _FAILED_ASSERTION.search(words)
    killer = death.cause if death.cause.startswith("SIG") else None
    return Incident(kind, detail, death.call, death.step, signal=killer, assertion=failed[1] if failed else None)
