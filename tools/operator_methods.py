"""Writes the typed operator methods of `Subgraph` from the operator table."""

import textwrap
from pathlib import Path

from xnn_conform.graph.operator_calls import docstring_of
from xnn_conform.ops import OPS, Op, Param, ParamKind

MODULE = Path(__file__).parents[1] / "xnn_conform" / "graph" / "operator_methods.py"

OPENING = '''\
"""One method for each operator. Written by tools/operator_methods.py: do not edit it."""

# mypy: disable-error-code="empty-body"
# fmt: off

from collections.abc import Iterable
from math import inf
from typing import Unpack

from ..core import Value
from .operator_calls import Output, adds_node, like


class OperatorMethods:
'''


def _parameter(param: Param) -> str:
    kind = "Iterable[int]" if param.is_list else "float" if param.kind is ParamKind.real else "int"
    if param.default is not None:
        return f"{param.name}: {kind} = {param.default}"
    return f"{param.name}: {kind} | None = None" if param.optional else f"{param.name}: {kind}"


def _wrapped(text: str, indent: int = 8) -> str:
    return textwrap.fill(text, 120, initial_indent=" " * indent, subsequent_indent=" " * indent, break_long_words=False)


def _signature(op: Op) -> tuple[tuple[str, ...], str]:
    required = len(op.inputs) - op.optional_inputs
    arguments = (
        "self",
        *(f"{name}: Value" for name in op.inputs[:required]),
        *(f"{name}: Value | None = None" for name in op.inputs[required:]),
        "*",
        *map(_parameter, op.params),
        *["num_outputs: int | None = None"] * bool(op.optional_outputs),
        "flags: Iterable[str] = ()",
        "**output: Unpack[Output]",
    )
    return arguments, "Value" if len(op.outputs) == 1 else "tuple[Value, ...]"


def _docstring(op: Op, indent: int) -> str:
    return _wrapped(f'"""{docstring_of(op)}"""', indent)


def _methods(op: Op, *alike: Op) -> str:
    """Declares the method of `op`, and after it those of the operators that have the same signature."""
    arguments, result = _signature(op)
    opening = f"    def {op.name}({', '.join(arguments)}) -> {result}:"
    if len(opening) > 120:
        # Lines break between arguments only.
        lines = _wrapped(" ".join(argument.replace(" ", "~") + "," for argument in arguments)).replace("~", " ")
        opening = f"    def {op.name}(\n{lines}\n    ) -> {result}:"
    declaration = f"    @adds_node\n{opening}\n{_docstring(op, 8)}\n"
    others = "".join(f'    {one.name} = like({op.name}, "{one.name}")\n{_docstring(one, 4)}\n' for one in alike)
    return f"{declaration}\n{others}" if others else declaration


def module() -> str:
    groups: dict[object, list[Op]] = {}
    for op in OPS.values():
        groups.setdefault(_signature(op), []).append(op)
    return OPENING + "\n".join(_methods(*group) for group in groups.values())


if __name__ == "__main__":
    MODULE.write_text(module(), encoding="utf-8")
