"""Spelling numbers, arrays and calls in C."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from ..core import Array, Value
from ..graph import Case
from ..runtime.outcome import Fence
from .api import EXTRA_BYTES, UNJUDGED
from .calls import (
    ApiCall,
    Argument,
    Bindings,
    Constant,
    Data,
    ExternalId,
    FunctionAddress,
    Handle,
    List,
    NewHandle,
    NewId,
    Reported,
    Struct,
)

_WIDTH = 108
_MOST_WRITTEN_PADDING = 1024
#: Arguments that speak for themselves.
_PLAIN = ("datatype", "type", "cap_type", "dims", "count", "num_dims", "id_out")


class CNames:
    """Gives the variables of a program their names, and declares each when it is first named."""

    def __init__(self, case: Case, fence: Fence | None) -> None:
        self._case, self._fence, taken = case, fence, case.subgraph.values
        spare = (name for number in count() if (name := f"value{number}") not in taken)
        self._stems = {
            value: name if re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII) else next(spare)
            for name, value in taken.items()
        }
        self._data_names: dict[object, str] = {}
        self.declarations: dict[str, str] = {}

    def of(self, value: Value) -> str:
        """A distinct identifier, to which suffixes are added: the value's own name where C allows it."""
        return self._stems[value]

    def id(self, value: Value) -> str:
        remark = "" if self.of(value) == value.name else "  " + comment(f"Named {value.name[:80]}")
        return self.variable("uint32_t", f"{self.of(value)}_id", remark)

    def tensor(self, runtime: int, value: Value) -> str:
        return self.variable("struct tensor", f"{self.of(value)}_tensor{runtime if self._case.runtimes[1:] else ''}")

    def variable(self, ctype: str, name: str, remark: str = "") -> str:
        self.declarations[name] = f"static {ctype} {name};{remark}"
        return name

    def input(self, value: Value, step: int, elements: Array) -> str:
        if (name := f"{self.of(value)}_step{step}") not in self.declarations:
            self.declarations[name] = _array_definition(name, elements)
        return name

    def data(self, data: Data) -> str:
        """Much padding is added when the program runs, so that neither its text nor its executable holds it."""
        if data.place in self._data_names:
            return self._data_names[data.place]
        name, flat, shift = f"{self.of(data.owner)}_{data.kind}", data.elements, int(self._case.least_aligned)
        name += str(len(self.declarations)) * (name in self.declarations)
        is_written_out, misalignment = data.size - flat.nbytes <= _MOST_WRITTEN_PADDING, flat.itemsize * shift
        if is_written_out:
            whole = np.concatenate([np.zeros(shift, flat.dtype), flat, np.tile(flat[-1:], data.repeats)])
            self.declarations[name] = _array_definition(name, whole, data.spare_bytes, "_Alignas(64) " * shift)
            text = name + " + 1" * shift
        else:
            self.declarations[name] = _array_definition(name, flat)
            text = f"padded({name}, {flat.itemsize}, {flat.size}, {data.repeats}, {data.spare_bytes}, {misalignment})"
        if self._fence:
            room = self.fenced(data.size - EXTRA_BYTES, EXTRA_BYTES, 64, misalignment)
            text = f"copy_read_only({room}, {text}, {data.size})"
        elif is_written_out:
            return self._data_names.setdefault(data.place, text)
        return f"{self._data_names.setdefault(data.place, self.variable('void*', f'{name}_copy'))} = {text}"

    def fenced(self, size: int | str, slack: int, alignment: int, remainder: int) -> str:
        return f"fenced(/*at_start=*/{int(self._fence is Fence.start)}, {size}, {slack}, {alignment}, {remainder})"


def comment(text: str) -> str:
    """A backslash, or its trigraph, would carry a comment on to the next line."""
    plain = "".join(char if char.isprintable() else " " for char in text).replace("\\", "/")
    return textwrap.fill(re.sub(r"\?+/", "?/", plain), _WIDTH, initial_indent="// ", subsequent_indent="// ")


def real(number: float, *, double: bool = False) -> str:
    if not math.isfinite(number):
        return ("-" if np.signbit(number) else "") + ("NAN" if math.isnan(number) else "INFINITY")
    return repr(float(number)) if double else f"{np.float32(number)!s}f"


def element_type(dtype: np.dtype[Any]) -> str:
    """C has no portable 16-bit floats, so those are their bits."""
    return "float" if dtype == np.float32 else "uint16_t" if dtype.itemsize == 2 else f"{dtype.name}_t"


def _array_definition(name: str, elements: Array, spare_bytes: int = 0, alignment: str = "") -> str:
    flat, remark = elements.ravel(), ""
    if flat.itemsize == 2:
        words = [f"{bits:#06x}" for bits in flat.view(np.uint16)]
        shown = ", ".join(f"{float(number):.4g}" for number in flat[:8])
        remark = f"// {flat.dtype.name}: {shown}{', ...' * (flat.size > 8)}\n" if flat.size else ""
    else:
        words = list(map(real if flat.dtype == np.float32 else str, flat))
    spare = "XNN_EXTRA_BYTES" if spare_bytes == EXTRA_BYTES else -(-spare_bytes // flat.itemsize)
    size = f"{flat.size} + {spare}" if spare_bytes else max(flat.size, 1)
    opening = f"static const {alignment}{element_type(flat.dtype)} {name}[{size}] = {{"
    return remark + _wrapped(opening, words or ["0"], "};")


def list_literal(ctype: str, items: Iterable[object]) -> str:
    return f"({ctype}[]){{{', '.join(map(str, items)) or 0}}}"


def call_statement(call: ApiCall, names: CNames, status: str) -> str:
    """`status` is the variable that takes a refusal. What frees a handle is called if there is something to free."""
    words = []
    for name, argument in call.arguments.items():
        text = _argument(argument, names)
        obscure = name not in _PLAIN and (isinstance(argument, int | float | List | None) or text == "0")
        words.append(f"/*{name}=*/{text}" if obscure else text)
    if call.result:
        return _wrapped(f"{_argument(call.result, names)} = {call.function}(", words, ");")
    if call.function in UNJUDGED:
        return f"if ({words[0]}) {call.function}({words[0]});" if words else f"{call.function}();"
    return _wrapped(f"TRY({status}, {call.function}(", words, "));")


def _argument(argument: Argument, names: CNames) -> str:
    match argument:
        case None:
            return "NULL"
        case Value():
            return names.id(argument)
        case ExternalId():
            return names.id(argument.value)
        case Reported():
            return f"{'&' * (argument.part == 'rank')}{names.tensor(argument.runtime, argument.value)}.{argument.part}"
        case Bindings():
            pairs = (
                f"{{{names.id(value)}, {names.tensor(argument.runtime, value)}.data}}" for value, _ in argument.ids
            )
            return list_literal("struct xnn_external_value", list(pairs) or ["{0}"])
        case NewId():
            return f"&{names.id(argument.value)}"
        case Handle():
            return names.variable(argument.ctype, argument.name)
        case NewHandle():
            return f"&{_argument(argument.handle, names)}"
        case FunctionAddress():
            return f"(caller_function*){argument.name}"
        case bool():
            return str(int(argument))
        case Constant():
            return argument.text
        case Data():
            return names.data(argument)
        case List():
            return list_literal(argument.ctype, (_argument(item, names) for item in argument.items))
        case Struct():
            return f"&({argument.ctype}){_fields(argument.fields)}"
        case float():
            return real(argument)
    return str(argument) + "u" * (argument >= 2**63)


def _fields(fields: Mapping[str, Any]) -> str:
    texts = (f".{name} = {_fields(one) if isinstance(one, Mapping) else real(one)}" for name, one in fields.items())
    return f"{{{', '.join(texts)}}}"


def _wrapped(opening: str, words: list[str], closing: str) -> str:
    """Breaks lines only between words."""
    lines = [opening]
    for position, word in enumerate(words, 1):
        word += closing if position == len(words) else ","
        if len(lines[-1]) + len(word) >= _WIDTH:
            lines.append(f"    {word}")
        else:
            lines[-1] += word if position == 1 else f" {word}"
    return "\n".join(lines)
