"""A conformance and fuzz harness for XNNPACK's subgraph API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core import Datatype, Node, Refusal, Role, Rule, Status, Value
    from .core.files import FileError
    from .golden import GoldenRuntime
    from .graph import Case, CaseRuntime, Step, Subgraph, load_case, save_case
    from .importers import Model, import_model
    from .judge import Judgement, Verdict, check
    from .litert import to_tflite
    from .runtime import PORTABLE, STRICT, XNNPACK, YNNPACK, Exemption, Profile, Runtime
    from .simd import SimdRuntime, WeightsCache, Workspace
    from .standalone import Operator
    from .xnnpack import LibraryError, XnnpackRuntime

__version__ = "0.1.0"

__all__ = [
    "PORTABLE",
    "STRICT",
    "XNNPACK",
    "YNNPACK",
    "Case",
    "CaseRuntime",
    "Datatype",
    "Exemption",
    "FileError",
    "GoldenRuntime",
    "Judgement",
    "LibraryError",
    "Model",
    "Node",
    "Operator",
    "Profile",
    "Refusal",
    "Role",
    "Rule",
    "Runtime",
    "SimdRuntime",
    "Status",
    "Step",
    "Subgraph",
    "Value",
    "Verdict",
    "WeightsCache",
    "Workspace",
    "XnnpackRuntime",
    "check",
    "import_model",
    "load_case",
    "save_case",
    "to_tflite",
]

_MODULES = {
    "core": ("Datatype", "Node", "Refusal", "Role", "Rule", "Status", "Value"),
    "core.files": ("FileError",),
    "golden": ("GoldenRuntime",),
    "graph": ("Case", "CaseRuntime", "Step", "Subgraph", "load_case", "save_case"),
    "importers": ("Model", "import_model"),
    "judge": ("Judgement", "Verdict", "check"),
    "litert": ("to_tflite",),
    "runtime": ("PORTABLE", "STRICT", "XNNPACK", "YNNPACK", "Exemption", "Profile", "Runtime"),
    "simd": ("SimdRuntime", "WeightsCache", "Workspace"),
    "standalone": ("Operator",),
    "xnnpack": ("LibraryError", "XnnpackRuntime"),
}


def _load(name: str) -> Any:
    """Loads each name on first use: a command starts at once, and all but simd works without the compiled kernels."""
    for module, names in _MODULES.items():
        if name == module or name in names:
            loaded = importlib.import_module(f".{module}", __name__)
            return loaded if name == module else getattr(loaded, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:  # A type checker would accept every name.
    __getattr__ = _load


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
