"""Writes the typed operator methods of `Subgraph` from the operator table."""

import textwrap
from pathlib import Path

from xnn_conform.ops import OPS, Kind, Op, Param

MODULE = Path(__file__).parents[1] / "xnn_conform" / "graph" / "operator_methods.py"

OPENING = '''\
"""One method for each operator. Written by tools/operator_methods.py: do not edit it."""

# mypy: disable-error-code="empty-body"
# fmt: off

from collections.abc import Iterable
from math import inf
from typing import Unpack

from ..core import Value
from .operator_calls import Output, adds_node


class OperatorMethods:
'''


def _parameter(param: Param) -> str:
    kind = "Iterable[int]" if param.is_list else "float" if param.kind is Kind.real else "int"
    if param.default is not None:
        return f"{param.name}: {kind} = {param.default}"
    return f"{param.name}: {kind} | None = None" if param.optional else f"{param.name}: {kind}"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 120, initial_indent=" " * 8, subsequent_indent=" " * 8, break_long_words=False)


def _method(op: Op) -> str:
    required = len(op.inputs) - op.optional_inputs
    arguments = [
        "self",
        *(f"{name}: Value" for name in op.inputs[:required]),
        *(f"{name}: Value | None = None" for name in op.inputs[required:]),
        "*",
        *map(_parameter, op.params),
        *["num_outputs: int | None = None"] * bool(op.optional_outputs),
        "flags: Iterable[str] = ()",
        "**output: Unpack[Output]",
    ]
    result = "Value" if len(op.outputs) == 1 else "tuple[Value, ...]"
    opening = f"    def {op.name}({', '.join(arguments)}) -> {result}:"
    if len(opening) > 120:
        # Lines break between arguments only.
        lines = _wrapped(" ".join(argument.replace(" ", "~") + "," for argument in arguments)).replace("~", " ")
        opening = f"    def {op.name}(\n{lines}\n    ) -> {result}:"
    flags = f" Flags: {', '.join(op.flags)}." if op.flags else ""
    docstring = _wrapped(f'"""{op.summary}.{flags}"""')
    return f"    @adds_node\n{opening}\n{docstring}\n"


def module() -> str:
    return OPENING + "\n".join(map(_method, OPS.values()))


if __name__ == "__main__":
    MODULE.write_text(module(), encoding="utf-8")
