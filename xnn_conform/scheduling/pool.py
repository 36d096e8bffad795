"""Processes that each own a `Tester` and a `Triage`, so that generating and judging use every core."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from typing import Any, Self

from ..core.allocation import keep_freed_memory
from ..core.files import FileError
from ..findings import Form
from ..isolation.errors import WorkerError
from ..isolation.process import kill_all
from ..triage.triage import Triage
from .time_limit import OutOfTime, time_limit

#: A function, called as `function(triage, *arguments)`, and those arguments.
Job = tuple[Callable[..., Any], tuple[Any, ...]]
#: Starts a backend, in the process that is to own it. It is given the function that hears of each form.
Starter = Callable[[Callable[[Form], None]], Triage]

_REPEAT_SECONDS = 1


class Pool:
    """Runs jobs in processes. Unlike the standard pools, it passes on forms during a job, and can stop at any moment.

    A backend that has not started by `end`, on the monotonic clock, is a WorkerError.
    """

    def __init__(self, size: int, start: Starter, end: float, on_form: Callable[[Form], None]) -> None:
        self.on_form = on_form
        self.members: dict[Connection, multiprocessing.process.BaseProcess] = {}
        context = multiprocessing.get_context("fork")  # The caller has started no thread yet.
        for _ in range(size):
            ours, theirs = context.Pipe()
            self.members[ours] = context.Process(target=_serve, args=(theirs, start, end), daemon=True)
            self.members[ours].start()
            theirs.close()

    def run(self, jobs: Iterator[Job]) -> Iterator[Any]:
        """Yields each job's answer as it comes. A job is taken from `jobs` only when a process is free for it."""
        idle, busy = list(self.members), list[Connection]()
        try:
            while True:
                while idle and (job := next(jobs, None)):
                    busy.append(idle.pop())
                    busy[-1].send(job)
                if not busy:
                    return
                ready = wait(busy)
                for member in [member for member in busy if member in ready]:
                    answer = member.recv()
                    if isinstance(answer, Exception):
                        raise answer
                    if isinstance(answer, Form):
                        self.on_form(answer)
                        continue
                    busy.remove(member)
                    idle.append(member)
                    yield answer
        except (EOFError, ConnectionError) as error:
            raise WorkerError("a worker was killed from outside") from error

    def run_one(self, function: Callable[..., Any], *arguments: object) -> Any:
        (answer,) = self.run(iter([(function, arguments)]))
        return answer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # Python misses a signal that comes just before it starts to wait, or while a finalizer runs, so it is repeated.
        while alive := [process for process in self.members.values() if process.is_alive()]:
            for process in alive:
                process.terminate()
            alive[0].join(_REPEAT_SECONDS)
        for connection in self.members:
            connection.close()


def _serve(controller: Connection, start: Starter, end: float) -> None:
    for stop in (signal.SIGINT, signal.SIGHUP):  # The controller decides what Ctrl-C or a closed terminal means.
        signal.signal(stop, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _end)
    _tune_memory()
    threading.Thread(target=_end_with_controller, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        job = controller.recv()
        try:
            with time_limit(end):
                triage = start(controller.send)
            with triage.tester:
                while True:
                    function, arguments = job
                    controller.send(function(triage, *arguments))
                    gc.collect(1)  # Between tasks, few young objects are alive to be gone through.
                    job = controller.recv()
        except OutOfTime:
            controller.send(WorkerError("the time ran out before the backend had started"))
        except Exception as error:
            if not isinstance(error, WorkerError | FileError):
                error.add_note("".join(traceback.format_exception(error)))
            controller.send(error)


def _end(*_: object) -> None:
    kill_all()  # A forked process does not run what is registered for its exit.
    sys.exit()


def _tune_memory() -> None:
    gc.freeze()  # Nothing that was imported is garbage, and a case makes thousands of objects that soon are.
    gc.set_threshold(100_000)
    keep_freed_memory()


def _end_with_controller() -> None:
    controller = multiprocessing.parent_process()
    assert controller is not None
    controller.join()
    while True:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_REPEAT_SECONDS)
