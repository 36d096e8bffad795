"""How to add each operator to a growing case. Importing a family fills in its rows of `GROWERS`."""

from . import (
    attention,
    binary,
    convolution,
    matmul,
    movement,
    pooling,
    reduction,
    reshape,
    resize,
    rope,
    softmax,
    unary,
)

__all__ = [
    "attention",
    "binary",
    "convolution",
    "matmul",
    "movement",
    "pooling",
    "reduction",
    "reshape",
    "resize",
    "rope",
    "softmax",
    "unary",
]
