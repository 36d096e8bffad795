"""A standalone C program that shows a fault: the calls that the runtime makes, and one check."""

import math
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core import Array, Refusal, Shape, Status, Value
from ..graph import Case, FirstCall, Step, infer_shapes, validate
from ..graph.timetable import Action, Event, reshaped_ahead, timetable
from ..runtime import FaultKind
from ..runtime.guards import CANARY, poison_byte
from . import c_text
from .api import CALLER_SIGNATURES
from .calls import Data, Dialect, Function, Handle, NewHandle, NewId
from .lifecycle import Lifecycle

if TYPE_CHECKING:
    from jinja2 import Template

    from ..judge import Fault

_SHAPE_FAULTS = (FaultKind.wrong_result, FaultKind.wrong_shape, FaultKind.garbage_shape)
_MEMORY_FAULTS = (FaultKind.overrun, FaultKind.crash, FaultKind.heap_corruption)
#: These are not in xnnpack.h.
_PROTOTYPES = {
    "xnn_define_pack_lh": "enum xnn_status xnn_define_pack_lh(xnn_subgraph_t, uint32_t, uint32_t, uint32_t flags);",
    "pthreadpool_create": "pthreadpool_t pthreadpool_create(size_t threads);\nvoid pthreadpool_destroy(pthreadpool_t);",
    "xnn_create_runtime_with_threadpool": (
        "enum xnn_status xnn_create_runtime_with_threadpool(xnn_subgraph_t, void*, void*, uint32_t, xnn_runtime_t*);"
    ),
    "xnn_update_runtime_with_threadpool": "enum xnn_status xnn_update_runtime_with_threadpool(xnn_runtime_t, void*);",
    "xnn_delete_threadpool": "enum xnn_status xnn_delete_threadpool(void* threadpool);",
    "xnn_clear_fingerprints": "void xnn_clear_fingerprints(void);",
    **{
        name: f"void {name}(void);  // Only its address is taken."
        for name in ("xnn_create_threadpool_v2", "xnn_get_fingerprint_by_idx", "xnn_check_fingerprint")
    },
}


class _Step(NamedTuple):
    runtime: int
    arrays: dict[str, Array]
    first_call: FirstCall
    inputs: list[Value]
    #: Those that are no inputs, whose shapes the runtime reports.
    outputs: list[Value]


def c_program(case: Case, fault: "Fault", dialect: Dialect, seen_on: str) -> str:
    """The program exits with 0 on a library that is right, or that refuses the case as beyond it."""
    lifecycle = Lifecycle(case, dialect, case.threads)
    events = _events_up_to(case, fault.step)
    makings = {event.runtime: lifecycle.makings[event.runtime] for event in events if event.action is Action.make}
    steps = _steps(case, events)
    calls = [*lifecycle.opening, *lifecycle.finalizing, *lifecycle.closing]
    calls += [call for making in makings.values() for call in making.calls]
    arguments = [given for call in calls for given in (*call.arguments.values(), call.result)]
    functions = {call.function for call in calls} | {one.name for one in arguments if isinstance(one, Function)}
    defined = {one.value for one in arguments if isinstance(one, NewId)}
    names = c_text.c_names(value for value in case.subgraph.values.values() if value in defined)
    handles = [one.handle if isinstance(one, NewHandle) else one for one in arguments]
    # Where an invalid part needs more room behind the same data than another part, all get the most.
    statics = sorted((one for one in arguments if isinstance(one, Data)), key=lambda data: data.place[-1])
    return _template().render(
        c=c_text,
        case=case,
        fault=fault,
        seen_on=seen_on,
        steps=steps,
        reshaped_ahead=reshaped_ahead(case),
        names=names,
        lifecycle=lifecycle,
        events=events,
        makings=makings,
        handles=dict.fromkeys(one for one in handles if isinstance(one, Handle)),
        statics={(data.owner, data.kind): data for data in statics}.values(),
        prototypes=[text for function, text in _PROTOTYPES.items() if function in functions],
        callbacks=_callbacks() if functions & CALLER_SIGNATURES.keys() else "",
        poison_byte=poison_byte,
        canary=hex(CANARY),
        guarded=fault.kind in _MEMORY_FAULTS,
        # What goes wrong only on a later step is often a pointer into a block that has been freed.
        checks_heap=fault.kind in _MEMORY_FAULTS
        or (fault.kind is FaultKind.wrong_result and len(case.runtimes) + len(steps) > 2),
        wrong_status=Status.out_of_memory if fault.kind is FaultKind.runaway_memory else fault.status,
        shapes=_right_shapes(case, fault),
        element=_element_check(case, fault),
    )


def _events_up_to(case: Case, last_step: int | None) -> list[Event]:
    """After that step, the runtimes that are left are only deleted."""
    events = timetable(case)
    if last_step is None:
        return events
    end = events.index(Event(Action.step, case.steps[last_step].runtime, last_step)) + 1
    made = {event.runtime for event in events[:end] if event.action is Action.make}
    return events[:end] + [event for event in events[end:] if event.action is Action.delete and event.runtime in made]


def _steps(case: Case, events: list[Event]) -> dict[int, _Step]:
    steps = {}
    ran: dict[int, Step | None] = {}
    for action, runtime, number in events:
        if action is Action.step and number is not None:
            step, part = case.steps[number], case.part(runtime)
            first_call = step.first_call_after(ran.get(runtime))
            outputs = [value for value in part.outputs if not value.is_input]
            steps[number] = _Step(runtime, step.inputs, first_call, part.inputs, outputs)
            ran[runtime] = None if _shapes_at(case, number) is None else step
    return steps


def _shapes_at(case: Case, step: int) -> dict[Value, Shape] | None:
    """None if the step is invalid."""
    with suppress(Refusal):
        validate(part := case.part_at(step))
        return infer_shapes(part, case.steps[step].shapes)
    return None


def _callbacks() -> str:
    """The part of the runner's source that plays a caller with a weights cache and a scheduler."""
    source = (Path(__file__).parents[1] / "isolation/runner/runner.c").read_text(encoding="utf-8")
    return source[source.index("// ---- A caller's") : source.index("// ---- The library")].rstrip()


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined  # Slow to load, and most runs find nothing.

    text = files(__package__).joinpath("reproducer.c.jinja").read_text(encoding="utf-8")
    jinja = Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    return jinja.from_string(text)


def _right_shapes(case: Case, fault: "Fault") -> dict[Value, Shape]:
    """Of the outputs that the fault is about, in its step."""
    if fault.kind in _SHAPE_FAULTS and fault.step is not None and (shapes := _shapes_at(case, fault.step)):
        outputs = (value for value in case.part_at(fault.step).outputs if not value.is_input)
        return {value: shapes[value] for value in outputs if fault.output in (None, value.name)}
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
