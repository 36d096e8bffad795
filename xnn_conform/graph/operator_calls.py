"""What the generated operator methods of `Subgraph` have in common."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar, cast

from ..core import Value
from ..ops import OPS, Op
from .hints import unknown_keyword

Method = TypeVar("Method", bound=Callable[..., Any])


class Output(TypedDict, total=False):
    """An operator's output is encoded as its first input is, unless one of these says otherwise."""

    #: The value to write, or one for each output, in place of a new one.
    out: Value | Sequence[Value] | None
    output_datatype: str | None
    output_scale: float | None
    output_zero_point: int | None


def adds_node(declaration: Method) -> Method:
    """Gives a method that only declares its arguments the body that adds its operator's node."""
    return like(declaration, declaration.__name__)


def docstring_of(op: Op) -> str:
    return f"{op.summary}. Flags: {', '.join(op.flags)}." if op.flags else f"{op.summary}."


def like(declaration: Method, operator: str) -> Method:
    """Makes the method of an operator that takes the same arguments as `declaration`."""
    op, signature = OPS[operator], inspect.signature(declaration)
    required_inputs = len(op.inputs) - op.optional_inputs
    keywords = [name for name in (*signature.parameters, *Output.__annotations__) if name not in ("self", "output")]

    @functools.wraps(declaration)
    def method(*arguments: Any, **named: Any) -> Value | tuple[Value, ...]:
        for keyword in named:
            if keyword not in keywords:
                raise TypeError(f"{op.name}(): {unknown_keyword(op, keyword, keywords)}")
        try:
            given = signature.bind(*arguments, **named).arguments
        except TypeError as error:
            is_surplus = len(arguments) > 1 + len(op.inputs)
            advice = f"; after {', '.join(op.inputs)}, each goes by its keyword" if is_surplus else ""
            raise TypeError(f"{op.name}(): {error}{advice}") from None
        inputs = [given.get(name) for name in op.inputs]
        while len(inputs) > required_inputs and inputs[-1] is None:
            inputs.pop()
        options = given.get("output", {}) | {"num_outputs": given.get("num_outputs")}
        outputs: tuple[Value, ...] = given["self"]._add_node(
            op,
            inputs,
            options.pop("out", None),
            {param.name: given.get(param.name) for param in op.params},
            given.get("flags", ()),
            {name: option for name, option in options.items() if option is not None},
        )
        return outputs[0] if len(op.outputs) == 1 else outputs

    method.__name__, method.__qualname__, method.__doc__ = op.name, f"Subgraph.{op.name}", docstring_of(op)
    return cast(Method, method)
