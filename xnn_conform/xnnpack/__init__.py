"""Any build of XNNPACK as a backend, through its C API."""

from .library import LibraryError
from .runtime import XnnpackRuntime

__all__ = ["LibraryError", "XnnpackRuntime"]
