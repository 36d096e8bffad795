"""Elementwise operators of two inputs."""

from ..core import QUANTIZED
from ..ops import OPS, bounds_of
from .elementwise import StepProgram, emitter, lower_program
from .operations import Operation
from .planner import Planner, lowering
from .rescaling import FP32_MAX

_OPS = [name for name, op in OPS.items() if op.family == "binary"]


@emitter(*_OPS)
def _emit(program: StepProgram, node: Operation) -> None:
    (y,), datatype = node.outputs, node.outputs[0].datatype
    operands = [program.operand(tensor) for tensor in (y, *node.inputs)]
    is_regular = not any(operand.walk.irregular for operand in operands)
    if datatype in QUANTIZED and is_regular and (coefficients := _bilinear_form(node)):
        least, greatest = datatype.code_range
        low, high = (min(max(bound / y.format["scale"] + y.zero_point, least), greatest) for bound in bounds_of(node))
        name = "bilinear" if node.op == "multiply" else "linear"
        program.add(f"{name}_{datatype}", *operands, coefficients=coefficients, low=low, high=high)
    else:
        program.compute(node.op, node)


def _bilinear_form(node: Operation) -> list[float] | None:
    """The coefficients of `struct bilinear` in kernels/binary.c, if fp32 evaluates that well."""
    (a, b), (y,) = node.inputs, node.outputs
    assert a.scale and b.scale and y.scale
    if 255 * max(a.scale, b.scale) > FP32_MAX:
        return None
    if node.op == "multiply":
        c3 = a.scale * b.scale / y.scale
        fits_int32 = 256**2 * c3 < 2**30
        return [y.zero_point, a.zero_point, b.zero_point, c3] if fits_int32 else None
    if node.op not in ("add", "subtract"):
        return None
    c1, c2 = a.scale / y.scale, (b.scale if node.op == "add" else -b.scale) / y.scale
    c0 = y.zero_point - c1 * a.zero_point - c2 * b.zero_point
    # The terms may cancel. Below this size they lose about a hundredth of a code in doing so.
    is_accurate = max(abs(c0), 256 * abs(c1), 256 * abs(c2)) < 2**16
    return [c0, c1, c2, 0.0] if is_accurate else None


@lowering(*_OPS, "multiply_add")
def _lower(plan: Planner, node: Operation) -> None:
    lower_program(plan, [node], node.outputs[0].shape)
