"""Starting the tester that a backend needs."""

from dataclasses import replace

from ..backends import Backend
from ..isolation.starting import start_worker
from .tester import Tester


def start_tester(backend: Backend) -> Tester:
    """Raises WorkerError if the backend cannot be started. Callers put its thread count into their cases."""
    return Tester(start_worker(replace(backend, threads=None)))
