"""The pytest front on a campaign. The hooks that call it are in `pytest_xnn_conform`."""

from .batch import Batch, Testers
from .collector import Collector
from .settings import Gate

__all__ = ["Batch", "Collector", "Gate", "Testers"]
