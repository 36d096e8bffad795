"""A standalone program for a fault, where the backend has such a thing."""

from dataclasses import replace

from ..graph import Case
from ..judge import Fault
from ..runtime import FaultKind
from ..xnnpack.reproducer import c_program
from .runner.worker import RunnerWorker
from .worker import Worker


def program_for(worker: Worker, case: Case, fault: Fault) -> str | None:
    """A C program that shows the fault, if the backend is XNNPACK and one run of the library shows it."""
    if not isinstance(worker, RunnerWorker) or fault.kind in (
        FaultKind.exception,
        FaultKind.inconsistent,
        FaultKind.slower,
    ):
        return None
    threads, incident = worker.threads_for(case), fault.incident
    if incident and incident.follows_whole_run and fault.kind is not FaultKind.float_state:
        threads = min(threads, 2)  # As in the runner's later passes.
    if fault.kind is FaultKind.leaked_memory and not (incident and incident.stack):  # It did not come from malloc.
        return None
    identity = worker.identity
    seen_on = f"{identity['file']} (SHA-256 {identity['sha256'][:16]}), on {identity['cpu']}"
    if worker.backend.isa:
        seen_on += f", held to {worker.backend.isa}. On a newer processor, this program may meet other kernels"
    if worker.client.uses_symbol_table or worker.client.needing_python:
        seen_on += ". No program can be linked with that file, so link this one with a build of XNNPACK"
    return c_program(replace(case, threads=threads), fault, worker.dialect, seen_on)
