"""Conversions between datatypes."""

from ..core import QUANTIZED, Datatype
from .codes import add_codes_step
from .elementwise import StepProgram, emitter
from .operations import Operation, Tensor
from .planner import TASK_BYTES, Planner, divide_up, even_share, lowering
from .unary import lower_unary


@emitter("convert")
def _emit(program: StepProgram, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    source, target = program.operand(x), program.operand(y)
    if x.datatype is y.datatype is Datatype.int32:
        program.compute("identity", node)
    elif x.datatype is Datatype.int32 and y.datatype is Datatype.bf16:
        program.compute("to_real_for_bf16", node)
    elif y.datatype is Datatype.fp32:
        program.add("decode", target, source)
    elif x.datatype is Datatype.fp32:
        program.add("encode", target, source)
    elif x.datatype in QUANTIZED and y.datatype is Datatype.fp16:
        program.add(f"{x.datatype}_to_fp16", target, source)
    elif not add_codes_step(program, node):
        reals = program.scratch_like(x)
        program.add("decode", reals, source)
        program.add("encode", target, reals)


@lowering("convert")
def _lower(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    if y.datatype is Datatype.qdint8:
        _convert_rows(plan, "quantize_rows", reals=x, codes=y)
    elif x.datatype is Datatype.qdint8:
        _convert_rows(plan, "dequantize_rows", reals=y, codes=x)
    elif x.datatype is y.datatype and x.scale is None:
        plan.alias(y, x)
    else:
        lower_unary(plan, node)


def _convert_rows(plan: Planner, kernel: str, reals: Tensor, codes: Tensor) -> None:
    columns = codes.size // codes.rows
    task_rows = even_share(codes.rows, divide_up(TASK_BYTES // 4, columns + 1), plan.threads)
    plan.call(
        kernel,
        "xc_convert_rows",
        tasks=divide_up(codes.rows, task_rows),
        reals=reals,
        format=reals.format,
        codes=codes,
        quantization=codes.row_quantization,
        rows=codes.rows,
        columns=columns,
        task_rows=task_rows,
    )
