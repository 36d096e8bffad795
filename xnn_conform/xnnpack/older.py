"""Restating a definition as a call to an older function, where a case asks for one that can say the same."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .api import BOUNDED_OLDER_OPERATORS
from .calls import ApiCall, Argument, List

#: The name after `xnn_define_`, and the arguments.
Form = tuple[str, dict[str, Argument]]
Given = dict[str, Any]

_NUMBERED = ("add", "multiply", "maximum", "minimum")


@np.errstate(over="ignore")
def older_call(call: ApiCall, wanted: Collection[str]) -> ApiCall:
    """The first restatement whose function is `wanted`, or else the call itself."""
    forms = _FORMS.get(call.function.removeprefix("xnn_define_"))
    for name, arguments in forms(dict(call.arguments)) if forms else ():
        if (function := f"xnn_define_{name}") in wanted:
            return replace(call, function=function, arguments=arguments)
    return call


def _unary(given: Given) -> Iterator[Form]:
    op, params = given.pop("type").text.removeprefix("xnn_unary_"), given.pop("params")
    yield op, {**(params.fields[op] if params else {}), **given}


def _binary(given: Given) -> Iterator[Form]:
    op, params = given.pop("type").text.removeprefix("xnn_binary_"), given.pop("params")
    name = f"{op}2" if op in _NUMBERED else op
    if op not in BOUNDED_OLDER_OPERATORS:
        if params is None:
            yield name, given
    elif params is None:
        yield name, {"output_min": -math.inf, "output_max": math.inf, **given}
    elif all(float(np.float32(bound)) == bound for bound in params.fields.values()):  # It takes no doubles.
        yield name, {**params.fields, **given}


def _reduction(given: Given) -> Iterator[Form]:
    axes = given["reduction_axes"].items
    if min(axes, default=0) >= 0:
        given["reduction_axes"] = List("size_t", axes)
        if given["type"].text == "xnn_reduce_mean":
            yield "static_mean", {name: argument for name, argument in given.items() if name != "type"}
        yield "static_reduce", given


def _one_by_one(op: str, listed: str) -> Callable[[Given], Iterator[Form]]:
    def forms(given: Given) -> Iterator[Form]:
        arguments: dict[str, Argument] = {}
        for name, argument in given.items():
            if name == f"{listed}s":
                arguments |= {f"{listed}{place}_id": value for place, value in enumerate(argument.items, 1)}
            elif name != "count":
                arguments[name] = argument
        yield f"{op}{given['count']}", arguments

    return forms


def _slice(given: Given) -> Iterator[Form]:
    if min(offsets := given["offsets"].items, default=0) >= 0:
        yield "static_slice", given | {"offsets": List("size_t", offsets)}


def _depth_to_space(given: Given) -> Iterator[Form]:
    yield "depth_to_space", {name: given[name] for name in ("input_id", "output_id", "block_size", "flags")}


def _channelwise(given: Given) -> Iterator[Form]:
    if given.pop("zero_point") == 0:
        yield "channelwise_quantized_tensor_value", given


_FORMS: dict[str, Callable[[Given], Iterator[Form]]] = {
    "unary": _unary,
    "binary": _binary,
    "static_reduce_v2": _reduction,
    "concatenate": _one_by_one("concatenate", "input"),
    "even_split": _one_by_one("even_split", "output"),
    "static_slice_v2": _slice,
    "depth_to_space_2d": _depth_to_space,
    "channelwise_quantized_tensor_value_v2": _channelwise,
}
