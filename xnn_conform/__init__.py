"""A conformance and fuzz harness for XNNPACK's subgraph API."""

from typing import TYPE_CHECKING, Any

from .core import Datatype, Refusal, Rule, Status, Value
from .core.files import FileError
from .golden import GoldenRuntime
from .graph import Case, Step, Subgraph, load_case, save_case
from .importers import Model, import_model
from .judge import Judgement, Verdict, check
from .runtime import PORTABLE, STRICT, XNNPACK, Exemption, Profile, Runtime
from .standalone import Operator

if TYPE_CHECKING:
    from .simd import SimdRuntime, WeightsCache
    from .xnnpack import LibraryError, XnnpackRuntime

__all__ = [
    "PORTABLE",
    "STRICT",
    "XNNPACK",
    "Case",
    "Datatype",
    "Exemption",
    "FileError",
    "GoldenRuntime",
    "Judgement",
    "LibraryError",
    "Model",
    "Operator",
    "Profile",
    "Refusal",
    "Rule",
    "Runtime",
    "SimdRuntime",
    "Status",
    "Step",
    "Subgraph",
    "Value",
    "Verdict",
    "WeightsCache",
    "XnnpackRuntime",
    "check",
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
