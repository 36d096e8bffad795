"""Steps that go straight from codes to codes (see `enum form` in kernels/binary.c)."""

from typing import NamedTuple

from ..core import QUANTIZED
from ..ops import bounds_of
from .elementwise import StepProgram
from .operations import Operation, Tensor
from .rescaling import FP32_MAX, scale_of

#: A result of up to this many codes is sure to fit in int32.
_MOST_CODES = 2**30
#: The terms of a sum may cancel. Below this size they lose about a hundredth of a code in doing so.
_MOST_TERM = 2**16


class _Form(NamedTuple):
    step: str
    inputs: tuple[Tensor, ...]
    coefficients: list[float]


def has_form(node: Operation) -> bool:
    """Whether there is such a step for the node."""
    return _form_of(node) is not None


def add_codes_step(program: StepProgram, node: Operation) -> bool:
    """Adds the node as one such step, if there is one for it."""
    (y,), form = node.outputs, _form_of(node)
    if not form or any(program.operand(tensor).walk.irregular for tensor in (y, *node.inputs)):
        return False
    step, inputs, coefficients = form
    if step == "sum":
        step, inputs, coefficients = _with_scalar(program, form)
    low, high = (min(max(bound / y.format["scale"] + _zero_of(y), 0), 255) for bound in bounds_of(node))
    program.add(f"{step}_codes", *map(program.operand, (y, *inputs)), coefficients=coefficients, low=low, high=high)
    return True


def _zero_of(tensor: Tensor) -> int:
    """Counts the zero point from the datatype's least code."""
    return tensor.zero_point - tensor.datatype.code_range[0]


def _with_scalar(program: StepProgram, total: _Form) -> _Form:
    """Gives the cheaper form of a sum, if one of its operands stays the same along each row."""
    c0, *factors = total.coefficients
    for row, scalar in ((0, 1), (1, 0)):
        if program.operand(total.inputs[row]).walk.column and not program.operand(total.inputs[scalar]).walk.column:
            return _Form("scaled", (total.inputs[row], total.inputs[scalar]), [c0, 0, factors[scalar], 0, factors[row]])
    return total


def _form_of(node: Operation) -> _Form | None:
    """Gives the node's form, if it has one that fp32 evaluates well."""
    a, b, y = node.inputs[0], node.inputs[-1], node.outputs[0]
    if y.datatype not in QUANTIZED or a.datatype is not y.datatype or 255 * max(map(scale_of, (a, b))) > FP32_MAX:
        return None
    ratio = scale_of(a) / scale_of(y)
    match node.op:
        case "add" | "subtract":
            c2 = (1 if node.op == "add" else -1) * scale_of(b) / scale_of(y)
            c0 = _zero_of(y) - ratio * _zero_of(a) - c2 * _zero_of(b)
            is_accurate = max(abs(c0), 256 * ratio, 256 * abs(c2)) < _MOST_TERM
            return _Form("sum", node.inputs, [c0, ratio, c2]) if is_accurate else None
        case "multiply":
            step, c3, c4 = "product", ratio * scale_of(b), 0.0
        case "prelu":
            step, c3, c4 = "prelu", ratio * scale_of(b), ratio
        case "leaky_relu":
            step, c3, c4 = "sloped", ratio * node.params["negative_slope"], ratio
        case "clamp" | "convert":
            step, c3, c4 = "clamp" if a.format == y.format else "scaled", 0.0, ratio
        case _:
            return None
    fits = 256**2 * max(abs(c3), c4) < _MOST_CODES
    return _Form(step, node.inputs, [*map(_zero_of, (y, a, b)), c3, c4]) if fits else None
