"""A conformance and fuzz harness for XNNPACK's subgraph API."""

from typing import TYPE_CHECKING, Any

from .core import Datatype, Refusal, Status, Value
from .core.files import FileError
from .golden import GoldenRuntime
from .graph import Case, Step, Subgraph, load_case, save_case
from .importers import Model, import_model
from .runtime import Runtime
from .standalone import Operator

if TYPE_CHECKING:
    from .simd import SimdRuntime, WeightsCache
    from .xnnpack import LibraryError, XnnpackRuntime

__all__ = [
    "Case",
    "Datatype",
    "FileError",
    "GoldenRuntime",
    "LibraryError",
    "Model",
    "Operator",
    "Refusal",
    "Runtime",
    "SimdRuntime",
    "Status",
    "Step",
    "Subgraph",
    "Value",
    "WeightsCache",
    "XnnpackRuntime",
    "import_model",
    "load_case",
    "save_case",
]


def __getattr__(name: str) -> Any:
    """Loads the native runtimes on first use, so that everything else works without the compiled kernels."""
    if name in ("SimdRuntime", "WeightsCache"):
        from . import simd

        return getattr(simd, name)
    if name in ("LibraryError", "XnnpackRuntime"):
        from . import xnnpack

        return getattr(xnnpack, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
