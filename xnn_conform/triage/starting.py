"""Starting the tester that a backend needs."""

from contextlib import ExitStack
from dataclasses import replace

from ..backends import Backend
from ..isolation.starting import start_worker
from .comparing import ComparingTester
from .tester import Tester


def start_tester(backend: Backend, *, sets_threads: bool = False) -> Tester:
    """Starts one, or raises WorkerError. Unless `sets_threads`, callers put the thread count into their cases."""
    backend = backend if sets_threads else replace(backend, threads=None)
    if not backend.against:
        tester = Tester(start_worker(backend))
        if tester.reads_tflite:
            from .tflite import TfliteTester  # It needs LiteRT.

            return TfliteTester(tester.worker)
        return tester
    with ExitStack() as workers:
        worker = workers.enter_context(start_worker(backend))
        reference = workers.enter_context(start_worker(replace(backend, library=backend.against, against=None)))
        tester = ComparingTester(worker, reference)
        workers.pop_all()
    return tester
