"""A standalone C program that shows a fault: the calls that the runtime makes, and one check."""

import math
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from ..core import Refusal, Shape, Status, Value
from ..graph import Case, infer_shapes, validate
from ..runtime import FaultKind
from ..runtime.guards import CANARY, poison_byte
from . import c_text
from .calls import Data, Dialect, flag_set
from .definition import define

if TYPE_CHECKING:
    from jinja2 import Template

    from ..judge import Fault

_SHAPE_FAULTS = (FaultKind.wrong_result, FaultKind.wrong_shape, FaultKind.garbage_shape)
_MEMORY_FAULTS = (FaultKind.overrun, FaultKind.crash, FaultKind.heap_corruption)


def c_program(case: Case, fault: "Fault", dialect: Dialect, seen_on: str) -> str:
    """The program exits with 0 on a library that is right, or that refuses the case as beyond it."""
    graph = case.subgraph
    definition = define(graph, dialect)
    names = c_text.c_names(graph.values.values())
    steps = case.steps if fault.step is None else case.steps[: fault.step + 1]
    statics = [given for call in definition.calls for given in call.arguments.values() if isinstance(given, Data)]
    return _template().render(
        c=c_text,
        case=case,
        fault=fault,
        seen_on=seen_on,
        steps=steps,
        names=names,
        inputs=graph.inputs,
        outputs=graph.outputs,
        definition=definition,
        statics=statics,
        runtime_flags=flag_set(case.flags).text,
        poison_byte=poison_byte,
        canary=hex(CANARY),
        guarded=fault.kind in _MEMORY_FAULTS,
        # What goes wrong only on a later step is often a pointer into a block that has been freed.
        checks_heap=fault.kind in _MEMORY_FAULTS or (fault.kind is FaultKind.wrong_result and len(steps) > 1),
        wrong_status=Status.out_of_memory if fault.kind is FaultKind.runaway_memory else fault.status,
        shapes=_right_shapes(case, fault),
        element=_element_check(case, fault),
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined  # Slow to load, and most runs find nothing.

    text = files(__package__).joinpath("reproducer.c.jinja").read_text(encoding="utf-8")
    jinja = Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    return jinja.from_string(text)


def _right_shapes(case: Case, fault: "Fault") -> dict[Value, Shape]:
    """Of the outputs that the fault is about, in its step."""
    if fault.kind in _SHAPE_FAULTS and fault.step is not None:
        with suppress(Refusal):
            validate(case.subgraph)
            shapes = infer_shapes(case.subgraph, case.steps[fault.step].shapes)
            return {value: shapes[value] for value in case.subgraph.outputs if fault.output in (None, value.name)}
    return {}


def _element_check(case: Case, fault: "Fault") -> dict[str, object] | None:
    """Where the first wrong element is, and the condition on `got` that it breaks."""
    if fault.element is None or fault.wrong is None or fault.output is None:
        return None
    index, got, expected, low, high = astuple(fault.element)
    if math.isnan(low):
        condition = "isnan(got)"
    elif low <= got <= high:
        condition = f"got == 0 && {'' if np.signbit(expected) else '!'}signbit(got)"
    else:
        condition = f"got >= {c_text.real(low, double=True)} && got <= {c_text.real(high, double=True)}"
    position = int(np.ravel_multi_index(index, fault.wrong.shape)) if index else 0
    return {"value": case.subgraph.values[fault.output], "position": position, "condition": condition}
