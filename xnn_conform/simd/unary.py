"""Elementwise operators of one input."""

from typing import Any

import numpy as np

from ..core import QUANTIZED, Datatype, Role
from ..ops import OPS
from .codes import add_codes_step, has_form
from .elementwise import StepProgram, emitter, lower_program
from .memory import ALIGNMENT
from .operations import Operation, Tensor
from .planner import LONE_THREAD_FACTOR, TASK_BYTES, Planner, divide_up, even_share, lowering
from .ramps import ramps_fields

_OPS = [name for name, op in OPS.items() if op.family == "unary" and name != "convert"]
_ROUNDINGS = ("bankers_rounding", "ceiling", "floor")

#: From this many elements on, it pays to compute the result for each of the 256 codes and look them up.
_TABLE_ELEMENTS = 512
_ALL_BYTES = np.arange(256, dtype=np.uint8)


@emitter(*_OPS)
def _emit(program: StepProgram, node: Operation) -> None:
    if add_codes_step(program, node):
        return
    name, datatype = node.op, node.inputs[0].datatype
    if name in _ROUNDINGS and datatype is Datatype.int32:
        name = "identity"
    elif name == "gelu" and datatype in QUANTIZED:
        name = "gelu_relative"
    params = OPS[node.op].params
    program.compute(name, node, parameter=node.params[params[0].name] if len(params) == 1 else 0.0)


def takes_table(node: Operation) -> bool:
    operands = (*node.inputs, *node.outputs)
    is_quantized_unary = len(operands) == 2 and all(tensor.datatype in QUANTIZED for tensor in operands)
    return is_quantized_unary and operands[0].size >= _TABLE_ELEMENTS


@lowering(*_OPS)
def lower_unary(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    if not takes_table(node):
        lower_program(plan, [node], y.shape)
        return
    most = TASK_BYTES // 4 * (LONE_THREAD_FACTOR if plan.threads == 1 else 1)
    share = even_share(x.size, most, plan.threads, ALIGNMENT)
    tasks = divide_up(x.size, share)
    lookup: dict[str, Any] = {"x": x, "y": y, "count": x.size, "task_size": share}
    is_quick = plan.isa.constant("has_quick_lookup")
    only_clamps = node.op in ("clamp", "convert") and x.format == y.format
    if not (is_quick or only_clamps) and plan.isa.has("ramps") and (ramps := ramps_fields(node)):
        plan.call("ramps", "xc_ramps", tasks=tasks, lookup=lookup, **ramps)
    elif not is_quick and has_form(node):
        lower_program(plan, [node], y.shape)
        return
    else:
        codes = Tensor.of(x, role=Role.static, shape=_ALL_BYTES.shape, data=_ALL_BYTES)
        table = Tensor.of(y, role=Role.static, shape=codes.shape, data=np.empty_like(_ALL_BYTES))
        lower_program(plan, [Operation(node.op, (codes,), (table,), node.params)], codes.shape, once=True)
        plan.call("lookup", "xc_lookup", tasks=tasks, table=table, **lookup)
    plan.allow_in_place(y, x)
