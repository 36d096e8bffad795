"""Reading ExecuTorch's `.pte` files, with neither ExecuTorch nor PyTorch."""

from .reader import read_pte

__all__ = ["read_pte"]
