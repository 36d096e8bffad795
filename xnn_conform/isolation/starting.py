"""Starting the kind of worker that a backend needs."""

from ..backends import Backend
from .python_worker import PythonWorker
from .runner.worker import RunnerWorker
from .worker import Worker


def start_worker(backend: Backend) -> Worker:
    """XNNPACK runs in the C runner, and any other backend in Python. Raises WorkerError if it cannot be started."""
    return RunnerWorker(backend) if backend.name == "xnnpack" else PythonWorker(backend)
