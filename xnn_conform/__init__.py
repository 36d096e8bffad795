"""A conformance and fuzz harness for XNNPACK's subgraph API."""

from .core import Datatype, Refusal, Status, Value
from .core.files import FileError
from .graph import Case, Step, Subgraph, load_case, save_case
from .runtime import Runtime

__all__ = [
    "Case",
    "Datatype",
    "FileError",
    "Refusal",
    "Runtime",
    "Status",
    "Step",
    "Subgraph",
    "Value",
    "load_case",
    "save_case",
]
