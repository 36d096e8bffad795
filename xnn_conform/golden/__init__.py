"""The golden runtime: plain NumPy that reads as the definition of each operator.

Formulas work on *numbers*: float64 for the real datatypes, int64 for int32. `encoding` turns stored elements
into numbers and rounds numbers back, so each result is rounded once.
"""

from .runtime import GoldenRuntime

__all__ = ["GoldenRuntime"]
