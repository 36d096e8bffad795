"""Writes docs/reference/operators.md from the operator table."""

from itertools import groupby
from pathlib import Path

from xnn_conform.core import CELL_DATATYPES, REALS
from xnn_conform.ops import OPS, Op, Param
from xnn_conform.ops.matmul import BATCH_SCHEMES
from xnn_conform.ops.weights import SCHEMES

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "operators.md"

INTRODUCTION = """\
# Operator reference

<!-- Written by tools/operator_reference.py -->

This page lists every operator. Its name is a method of [`Subgraph`](../api.md#operators), and the `op` of a node in a
[case file](formats.md). [What the operators mean](semantics.md) has the rules that they share, and their corner cases.

- **Result** says what the operator computes. `x` is its only input, `a` and `b` are its first and second, and images
  have the shape `[batch, height, width, channels]`. `KH` and `KW` are the height and width of a filter.
- **Datatypes** lists those that the first input may have. *All* means fp32, fp16, bf16, int32, qint8 and quint8, and
  *real* means all of those but int32. Golden and simd refuse any other with `unsupported_parameter`, except that
  convolutions and matrix products also take [the combinations at the end of this page](#weights). A build of XNNPACK
  may support fewer.
- **Arguments** lists the input values and then the parameters, which have the names that `xnnpack.h` gives them. Those
  in brackets, and those with a default, may be left off. The result is clamped between `output_min` and `output_max`.
- **Flags** lists what may go into `flags`. They are XNNPACK's flags, in lower case and without `XNN_FLAG_`.
"""

WEIGHTS = """\
Layers with weights may mix datatypes. Besides the six above, these are used:

| Datatype | Meaning |
| --- | --- |
| qint32, qint4, qint2 | Quantized integers of 32, 4 or 2 bits, with one scale for the whole tensor |
| qcint32, qcint8, qcint4, qcint2 | Quantized integers with a scale for each output channel |
| qbint4 | Quantized 4-bit integers with a scale for each block of weights in a row |
| qdint8 | Dynamically quantized 8-bit integers: `convert` finds the scale and zero point of each row at every run |

Each row below is a combination that convolutions and fully connected layers take. Where a cell lists several datatypes,
any of them will do. The last column says whether all those layers take the combination, or only one.
"""

BATCHES = """\
`batch_matrix_multiply` takes the following combinations. A second input of qcint8 must be a constant, or the result of
a `convert` from qint8.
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
            _table(["Operator", "Result", "Datatypes", "Arguments", "Flags"], rows),
        ]
    weights = [
        [scheme.input, *map(", ".join, scheme[1:4]), "`fully_connected`" if scheme.dense_only else "all"]
        for scheme in SCHEMES
    ]
    sections += [
        "## Weights\n",
        WEIGHTS,
        _table(["Input", "Filter", "Bias", "Output", "Layers"], weights),
        BATCHES,
        _table(["First input", "Second input", "Output"], [list(scheme) for scheme in BATCH_SCHEMES]),
    ]
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
