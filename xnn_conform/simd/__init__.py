"""The SIMD runtime: Python lowers a graph to kernel calls, and C executes them."""

# Importing a family registers its lowerings. Those of fused operations come with the rewrites.
from . import (  # noqa: F401
    attention,
    binary,
    convert,
    convolution,
    depthwise,
    matmul,
    movement,
    pooling,
    reduction,
    resize,
    rope,
    softmax,
    unary,
)
from .native import available_isas
from .runtime import SimdRuntime
from .weights import WeightsCache
from .workspace import Workspace

__all__ = ["SimdRuntime", "WeightsCache", "Workspace", "available_isas"]
