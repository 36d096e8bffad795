"""The SIMD runtime: Python lowers a graph to kernel calls, and C executes them."""

# Importing a family registers its lowerings and rewrites.
from . import (  # noqa: F401
    attention,
    attention_fusion,
    binary,
    block_fusion,
    convert,
    convolution,
    depthwise,
    fusion,
    matmul,
    movement,
    normalization,
    pooling,
    product_fusion,
    reduction,
    reshape,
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
