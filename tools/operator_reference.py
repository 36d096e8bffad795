"""Writes docs/operators.md from the operator table."""

from itertools import groupby
from pathlib import Path

from xnn_conform.core import CELL_DATATYPES, REALS
from xnn_conform.ops import OPS, Op, Param
from xnn_conform.ops.matmul import BATCH_SCHEMES
from xnn_conform.ops.weights import SCHEMES

PAGE = Path(__file__).parents[1] / "docs" / "operators.md"

INTRODUCTION = """\
# Operator reference

<!-- Written by tools/operator_reference.py -->

Each operator is a method of `Subgraph` and an `op` in case files, with XNNPACK's argument names. Those in brackets
may be left off. *Real* datatypes are all but int32; any that is not listed is refused with `unsupported_parameter`.
[What the operators mean](semantics.md) has the rules that they share.
"""


def _table(headers: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headers, ["---"] * len(headers), *rows])


def _parameter(param: Param) -> str:
    if param.default is None:
        return f"[{param.name}]" if param.optional else param.name
    return f"{param.name}={param.default:g}"


def _row(op: Op) -> list[str]:
    required = len(op.inputs) - op.optional_inputs
    operands = [name if slot < required else f"[{name}]" for slot, name in enumerate(op.inputs)]
    datatypes = {CELL_DATATYPES: "all", REALS: "real"}.get(op.datatypes, ", ".join(op.datatypes))
    arguments = ", ".join([*operands, *map(_parameter, op.params)])
    return [f"`{op.name}`", op.summary, datatypes, f"`{arguments}`", ", ".join(f"`{flag}`" for flag in op.flags)]


def page() -> str:
    sections = [INTRODUCTION]
    for family, ops in groupby(OPS.values(), lambda op: op.family):
        rows = [_row(op) for op in ops]
        sections += [
            f"## {family.capitalize()}\n",
            _table(["Operator", "Gives", "Datatypes", "Arguments", "Flags"], rows),
        ]
    weights = [
        [scheme.input, *map(", ".join, scheme[1:4]), "`fully_connected`" if scheme.dense_only else "all"]
        for scheme in SCHEMES
    ]
    sections += [
        "## Weights\n",
        "Convolutions and fully connected layers take these.\n",
        _table(["Input", "Filter", "Bias", "Output", "Layers"], weights),
        "`batch_matrix_multiply` takes these. A qcint8 B is static, or converted from qint8.\n",
        _table(["A", "B", "Output"], [list(scheme) for scheme in BATCH_SCHEMES]),
    ]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
