"""Reading ONNX files. Importing the operator families registers their lowerings."""

from ..attention import AttentionParameters
from . import attention, convolution, elementwise, movement, normalization, quantization, resize  # noqa: F401
from .reader import parse_onnx, parse_tensor, source_of

__all__ = ["AttentionParameters", "parse_onnx", "parse_tensor", "source_of"]
