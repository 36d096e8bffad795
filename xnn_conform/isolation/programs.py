"""A standalone program for a fault, where the backend has such a thing."""

from dataclasses import replace

from ..graph import Case
from ..judge import Fault
from ..runtime import FaultKind
from ..xnnpack.library import dialect_of
from ..xnnpack.reproducer import c_program
from .machine import cpu_name
from .worker import Worker


def program_for(worker: Worker, case: Case, fault: Fault) -> str | None:
    """A C program that shows the fault, if the backend is XNNPACK and the fault is the library's."""
    if worker.backend.name != "xnnpack" or fault.kind is FaultKind.exception:
        return None
    seen_on = f"{worker.identity['file']} (SHA-256 {worker.identity['sha256'][:16]}), on {cpu_name()}"
    threads = worker.backend.threads or case.threads
    return c_program(replace(case, threads=threads), fault, worker.call(dialect_of, worker.backend.library), seen_on)
