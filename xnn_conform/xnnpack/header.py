"""Comparing one of XNNPACK's headers with what the harness exercises."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from ..core import Status
from .api import (
    BINARY_OPERATORS,
    DATATYPE_CODES,
    FLAG_BITS,
    PROFILE_TOPICS,
    REDUCTION_ORDERS,
    SIGNATURES,
    UNARY_ORDERS,
    VALUE_FLAG_BITS,
)
from .unexercised import reason_for

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#[^\n]*", re.MULTILINE)
_FLAG = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(XNN_(?:\w+_)?FLAG_\w+)[ \t]+([^\n]+)", re.MULTILINE)
_ENUM = re.compile(r"\benum(?:\s+\w+)?\s*\{([^{}]*)\}")
#: A name before `(*` is the result type of a pointer to a function.
_FUNCTION = re.compile(r"\b(xnn_\w+)\s*\((?!\s*\*)")


class DeclarationKind(StrEnum):
    function = "function"
    enum_value = "enum value"
    flag = "flag"


class Declaration(NamedTuple):
    kind: DeclarationKind
    name: str
    #: A constant's, if it is plain to read.
    number: int | None = None


class Gap(NamedTuple):
    """Something that the header has, and no run exercises."""

    kind: DeclarationKind
    name: str
    is_deliberate: bool
    reason: str = ""


def declarations(header: str) -> list[Declaration]:
    """Those in every branch of a conditional, each once."""
    text = _COMMENT.sub(" ", header.replace("\\\n", " "))
    code = _DIRECTIVE.sub("", text)
    found = [Declaration(DeclarationKind.function, name) for name in _FUNCTION.findall(code)]
    found += [value for body in _ENUM.findall(code) for value in _enum_values(body)]
    found += [Declaration(DeclarationKind.flag, name, _number(given)) for name, given in _FLAG.findall(text)]
    return list(dict.fromkeys(found))


def gaps(declared: list[Declaration]) -> Iterator[Gap]:
    constants = _exercised_constants()
    for kind, name, number in declared:
        if name in constants:
            if number is not None and number not in constants[name]:
                ours = " or ".join(map(str, sorted(constants[name])))
                yield Gap(kind, name, False, f"it is {number} here, but the harness takes it for {ours}")
        elif name not in SIGNATURES:
            reason = reason_for(name)
            yield Gap(kind, name, reason is not None, reason or "")


def _enum_values(body: str) -> Iterator[Declaration]:
    following: int | None = 0
    for entry in filter(str.strip, body.split(",")):
        name, _, given = entry.partition("=")
        number = _number(given) if given else following
        yield Declaration(DeclarationKind.enum_value, name.strip(), number)
        following = None if number is None else number + 1


def _number(text: str) -> int | None:
    with suppress(ValueError):
        return int(text.strip(" \t\r\n()").rstrip("uUlL"), 0)
    return None


def _exercised_constants() -> dict[str, set[int]]:
    """The enum values and flags that calls pass or statuses are read as, with the numbers that builds give them."""
    enums = [
        ("xnn_status_", list(Status)),
        ("xnn_binary_", BINARY_OPERATORS),
        *(("xnn_unary_", order) for order in UNARY_ORDERS.values()),
        *(("xnn_reduce_", [op.removeprefix("static_") for op in order]) for order in REDUCTION_ORDERS.values()),
        ("xnn_attention_logits_cap_type_", ("none", "tanh")),
        ("xnn_weights_cache_finalization_kind_", ("hard", "soft")),
        ("xnn_profile_info_", PROFILE_TOPICS),
    ]
    constants = {f"xnn_datatype_{datatype}": {code} for datatype, code in DATATYPE_CODES.items()}
    constants |= {f"XNN_FLAG_{name.upper()}": {bit} for name, bit in FLAG_BITS.items()}
    constants |= {f"XNN_VALUE_FLAG_{name.upper()}": {bit} for name, bit in VALUE_FLAG_BITS.items()}
    for prefix, names in enums:
        for number, name in enumerate(names):
            constants.setdefault(prefix + name, set()).add(number)
    return constants
