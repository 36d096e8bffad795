"""Spelling numbers, arrays and calls in C."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np

from ..core import Array, Value
from .api import EXTRA_BYTES, RESULTS
from .calls import Argument, Call, Constant, Data, Function, Handle, List, NewHandle, NewId, Struct

_WIDTH = 110
#: Arguments that speak for themselves.
_PLAIN = ("datatype", "type", "cap_type", "dims", "count", "num_dims", "id_out")


def c_names(values: Iterable[Value]) -> dict[Value, str]:
    """A distinct identifier for each value, to which suffixes are added: its own name where C allows it."""
    names = {value: value.name for value in values}
    taken = set(names.values())
    spare = (name for number in count() if (name := f"value{number}") not in taken)
    return {
        value: name if re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII) else next(spare)
        for value, name in names.items()
    }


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


def array_definition(name: str, elements: Array, spare_bytes: int = 0, *, least_aligned: bool = False) -> str:
    flat, remark = elements.ravel(), ""
    if flat.itemsize == 2:
        words = [f"{bits:#06x}" for bits in flat.view(np.uint16)]
        shown = ", ".join(f"{float(number):.4g}" for number in flat[:8])
        remark = f"// {flat.dtype.name}: {shown}{', ...' * (flat.size > 8)}\n" if flat.size else ""
    else:
        words = list(map(real if flat.dtype == np.float32 else str, flat))
    spare = "XNN_EXTRA_BYTES" if spare_bytes == EXTRA_BYTES else -(-spare_bytes // flat.itemsize)
    size = f"{flat.size} + {spare}" if spare_bytes else max(flat.size, 1)
    ctype, words = element_type(flat.dtype), words or ["0"]
    if not least_aligned:
        return remark + _wrapped(f"static const {ctype} {name}[{size}] = {{", words, "};", "")
    block = _wrapped(f"static const _Alignas(64) {ctype} {name}_block[1 + {size}] = {{", ["0", *words], "};", "")
    return f"{remark}{block}\nstatic const {ctype}* const {name} = {name}_block + 1;"


def list_literal(ctype: str, items: Iterable[object]) -> str:
    return f"({ctype}[]){{{', '.join(map(str, items)) or 0}}}"


def call_statement(call: Call, names: Mapping[Value, str], *, checked: bool = True) -> str:
    """If it is `checked`, a refusal returns from the function that the statement is in."""
    words = []
    for name, argument in call.arguments.items():
        text = _argument(argument, names)
        obscure = name not in _PLAIN and (isinstance(argument, int | float | List | None) or text == "0")
        words.append(f"/*{name}=*/{text}" if obscure else text)
    if call.result:
        return _wrapped(f"{call.result.name} = {call.function}(", words, ");", "  ")
    if checked and call.function not in RESULTS:
        return _wrapped(f"TRY({call.function}(", words or [""], "));", "  ")
    return _wrapped(f"{call.function}(", words or [""], ");", "  ")


def _argument(argument: Argument, names: Mapping[Value, str]) -> str:
    match argument:
        case None:
            return "NULL"
        case Value():
            return f"{names[argument]}_id"
        case NewId():
            return f"&{names[argument.value]}_id"
        case Handle():
            return argument.name
        case NewHandle():
            return f"&{argument.handle.name}"
        case Function():
            return f"(caller_function*){argument.name}"
        case bool():
            return str(int(argument))
        case Constant():
            return argument.text
        case Data():
            return f"{names[argument.owner]}_{argument.kind}"
        case List():
            return list_literal(argument.ctype, (_argument(item, names) for item in argument.items))
        case Struct():
            return f"&({argument.ctype}){_fields(argument.fields)}"
        case float():
            return real(argument)
    return str(argument)


def _fields(fields: Mapping[str, Any]) -> str:
    texts = (f".{name} = {_fields(one) if isinstance(one, Mapping) else real(one)}" for name, one in fields.items())
    return f"{{{', '.join(texts)}}}"


def _wrapped(opening: str, words: list[str], closing: str, indent: str) -> str:
    """Breaks lines only between words."""
    lines = [indent + opening]
    for position, word in enumerate(words, 1):
        word += closing if position == len(words) else ","
        if len(lines[-1]) + len(word) >= _WIDTH:
            lines.append(f"{indent}    {word}")
        else:
            lines[-1] += word if position == 1 else f" {word}"
    return "\n".join(lines)
