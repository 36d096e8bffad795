"""Reading TFLite files. Importing the operator families registers their lowerings."""

from . import elementwise, layers, movement  # noqa: F401
from .reader import read_tflite

__all__ = ["read_tflite"]
