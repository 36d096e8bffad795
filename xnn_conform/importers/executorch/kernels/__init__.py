"""The kernels that ExecuTorch runs itself, between the calls of its delegates.

Golden computes what the table of operators has, through the lowerings that all importers share. The rest is NumPy.
"""

from . import elementwise, layers, movement, quantized, reductions  # noqa: F401 - they fill the table
from .table import RESHAPES, Kernel, find_kernel

__all__ = ["RESHAPES", "Kernel", "find_kernel"]
