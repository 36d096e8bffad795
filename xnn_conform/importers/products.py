"""How much arithmetic a node on the host is, to say what share of a model was judged."""

import math
import re

from .builder import Results

_MATRIX_PRODUCT = re.compile(r"mat_?mul|gemm|fully_connected|linear\b|\b(add|b)?mm\b|einsum|attention|sdpa|dot_general")
_CONVOLUTION = re.compile(r"conv(?!ert)")
_RECURRENCE = re.compile(r"lstm|gru|rnn|svdf")


def multiply_adds(op: str, operands: Results, results: Results, *, channel_axis: int) -> int:
    """Estimates a node's multiply-adds from its operator's name, which is much the same in every format."""
    arrays = [tensor.shape for tensor in operands if tensor and tensor.rank > 1 and all(tensor.shape)]
    result = next((tensor.shape for tensor in results if tensor and tensor.rank and all(tensor.shape)), None)
    name = op.lower().replace("quantizelinear", "")
    if not arrays or not result:
        return 0
    if _RECURRENCE.search(name):
        return math.prod(arrays[0][:-1]) * sum(map(math.prod, arrays[1:]))
    filter = next((tensor.shape for tensor in operands[1:] if tensor and tensor.rank > 1), None)
    if _CONVOLUTION.search(name) and filter and len(result) > 1:
        return math.prod(result) // result[channel_axis] * math.prod(filter)
    return math.prod(result) * arrays[0][-1] if _MATRIX_PRODUCT.search(name) else 0
