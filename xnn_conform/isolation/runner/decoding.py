"""The runner's reply to a case's program, as an outcome."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core import Array, Refusal, Shape, Value
from ...runtime import FaultKind, Incident, Outcome
from ...runtime.operations import CaseOperation, StepOperation, outcome_of
from ...runtime.outcome import Fence
from ...xnnpack.calls import ApiCall, Reported
from ...xnnpack.native import check_status
from ..deaths import Death, incident_of
from ..errors import WorkerError
from . import linux
from .encoding import END_OF_STEP, BufferSlot, CaseProgram
from .program import Damage, Ending, OverwrittenError, Reply

#: The tag of the points that a case reached.
REACHED = object()

_LIMITS = {Ending.OUT_OF_TIME: FaultKind.hang, Ending.OUT_OF_MEMORY: FaultKind.runaway_memory}
_HEAP_DAMAGE = {
    Damage.PAST_THE_END: "it wrote past the end of a block",
    Damage.BEFORE_THE_START: "it wrote before the start of a block",
    Damage.AFTER_ITS_LIFE: "it wrote to a block that it had freed",
    Damage.BAD_FREE: "it freed a block twice, or something that is no block",
}
_FAILED_CHECKS = {
    Damage.PAST_THE_END: (FaultKind.overrun, "wrote past the end of {}"),
    Damage.BEFORE_THE_START: (FaultKind.overrun, "wrote before the start of {}"),
    Damage.AFTER_ITS_LIFE: (FaultKind.overrun, "wrote to the buffer that {} had before the last setup"),
    Damage.CHANGED: (FaultKind.input_modified, "wrote to {}, which it may only read"),
    Damage.READ_PAST_THE_END: (FaultKind.overread, "read more than XNN_EXTRA_BYTES past the end of {}"),
    Damage.READ_BEFORE_THE_START: (FaultKind.overread, "read before the start of {}"),
    Damage.LEAKED_MEMORY: (FaultKind.leaked_memory, "leaked memory"),
    Damage.LEAKED_THREAD: (FaultKind.leaked_thread, "left a thread running"),
    Damage.LEAKED_DESCRIPTOR: (FaultKind.leaked_descriptor, "left a file descriptor open"),
    Damage.FLOAT_MODE: (FaultKind.float_state, "left the floating-point mode changed"),
}
#: By the number of a pass's layout.
_FENCES = dict(enumerate(Fence, 1))

#: Names the functions on the stack of a reply.
StackReader = Callable[[Reply], tuple[str, ...]]


def read_outcome(program: CaseProgram, reply: Reply, stack: StackReader) -> Outcome:
    """Raises WorkerError if the case met a limit of the runner's machine."""
    refusals: dict[CaseOperation, Refusal] = {}
    refusing: set[str] = set()
    shapes: dict[tuple[int, Value], Shape] = {}
    arrays: dict[str, Array] = {}
    outputs: dict[int, dict[str, Array]] = {}
    incident = coverage = None
    for tag, stage, data in reply.records():
        if tag >= len(program.meanings) or stage >= len(program.stages):
            raise OverwrittenError
        meaning, operation = program.meanings[tag], program.stages[stage]
        if isinstance(meaning, Reported):
            shapes[meaning.runtime, meaning.value] = tuple(data.cast(program.size_format))  # type: ignore[call-overload]
        elif isinstance(meaning, BufferSlot) and isinstance(operation, StepOperation) and (value := meaning.value):
            shape = (
                operation.inputs[value].shape if value in operation.inputs else shapes.get((operation.runtime, value))
            )
            if shape is None or math.prod(shape) * value.datatype.storage.itemsize != len(data):
                raise OverwrittenError
            arrays[value.name] = np.frombuffer(data, value.datatype.storage).reshape(shape).copy()
        elif meaning is END_OF_STEP and operation.step is not None:
            outputs[operation.step], arrays = arrays, {}
        elif meaning is REACHED:
            coverage = np.frombuffer(data, np.uint32).copy()
        elif isinstance(meaning, ApiCall):
            try:
                check_status(int.from_bytes(data, "little", signed=True), meaning.function, meaning.subject)
            except Refusal as refusal:
                refusals[operation] = refusal
                refusing.add(meaning.function)
            except RuntimeError as error:
                when = operation.call, operation.step
                incident = Incident(FaultKind.exception, f"misbehaved: {error}", *when, stack=(meaning.function,))
                break
        elif not isinstance(meaning, BufferSlot):  # The profile is not judged.
            raise OverwrittenError
    outcome = outcome_of(program.operations, refusals, outputs)
    if not incident and reply.ending is not Ending.FINISHED:
        incident = _incident(program, reply, shapes, stack)
        if reply.passes:  # The first pass ran to its end.
            outcome.incident = replace(incident, follows_whole_run=True, fence=_FENCES.get(reply.layout))
            incident = None
    if incident:
        outcome = Outcome(steps=outcome.steps, incident=incident)
    outcome.coverage = coverage
    outcome.called = frozenset(refusing if refusing or incident else [*program.functions, "xnn_initialize"])
    return outcome


def _incident(
    program: CaseProgram, reply: Reply, shapes: dict[tuple[int, Value], Shape], stack: StackReader
) -> Incident:
    if reply.ending is Ending.OWN_LIMIT:
        lack = "no room for the case's threads" if reply.code == linux.EAGAIN else "too little memory for the case"
        raise WorkerError(f"the runner's machine, or its ulimit, allows {lack}")
    if reply.stage >= len(program.stages):
        raise OverwrittenError
    call, step = program.stages[reply.stage].call, program.stages[reply.stage].step
    if reply.ending is Ending.CHECK_FAILED:
        subject = program.meanings[reply.tag]
        if isinstance(subject, Reported) and reply.code == Damage.TOO_LARGE:
            detail = f"reported the shape {list(shapes[subject.runtime, subject.value])} for {subject.value.name!r}"
            return Incident(FaultKind.garbage_shape, detail, call, step)
        kind, detail = _FAILED_CHECKS[Damage(reply.code)]
        name = subject.name if isinstance(subject, BufferSlot) else ""
        return Incident(kind, detail.format(name), call, step, stack=stack(reply))
    death = Death(call, step, reply.last_words, limit=_LIMITS.get(reply.ending), stack=stack(reply))
    if reply.ending in (Ending.SIGNALLED, Ending.OUT_OF_TIME):
        death.signal = linux.signal_name(reply.code)
    elif reply.ending is Ending.EXITED:
        death.exit_status = reply.code
    elif reply.ending is Ending.HEAP_DAMAGED:
        death.heap_damage = _HEAP_DAMAGE[Damage(reply.code)]
    return incident_of(death)
