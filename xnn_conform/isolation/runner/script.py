"""A case as a program for the runner, and the runner's reply as an outcome.

The checks are those of `runtime.execute`, which runs a case in process.
"""

import errno
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core import Array, Refusal, Shape, Value
from ...graph import Case, FirstCall
from ...graph.timetable import Action, is_late, reshaped_ahead, timetable
from ...runtime import FaultKind, Incident, Outcome, StepOutcome
from ...xnnpack.native import check_status
from ..deaths import Death, incident_of
from ..errors import WorkerError
from ..process import signal_name
from .calling import Calls, ShapeOf, StatusOf, Stored, Target
from .program import (
    ADDRESS,
    BUFFER,
    CHECK,
    COMPARE,
    COPY,
    COVERAGE,
    MARK,
    SEND,
    SEND_BUFFER,
    STORED_WORD,
    Damage,
    Ending,
    Label,
    OverwrittenError,
    Reply,
)

_LIMITS = {Ending.OUT_OF_TIME: FaultKind.hang, Ending.OUT_OF_MEMORY: FaultKind.runaway_memory}
_HEAP_DAMAGE = {
    Damage.PAST_THE_END: "it wrote past the end of a block",
    Damage.BEFORE_THE_START: "it wrote before the start of a block",
    Damage.AFTER_ITS_LIFE: "it wrote to a block that it had freed",
    Damage.BAD_FREE: "it freed a block twice, or something that is no block",
}
_BUFFER_DAMAGE = {
    Damage.PAST_THE_END: (FaultKind.overrun, "wrote past the end of {!r}"),
    Damage.BEFORE_THE_START: (FaultKind.overrun, "wrote before the start of {!r}"),
    Damage.AFTER_ITS_LIFE: (FaultKind.overrun, "wrote to the buffer that {!r} had before the last setup"),
    Damage.CHANGED: (FaultKind.input_modified, "changed the input {!r}"),
}
#: Tags that carry no details. The tag of a buffer is its `Value`.
_END_OF_STEP, _COVERAGE = object(), object()
#: The number of operators, their names and their times.
_PROFILE_TOPICS = 3


class _Output(NamedTuple):
    runtime: int
    value: Value
    #: If it is an input too. The library reports that of any other.
    shape: Shape | None


class _Missing(NamedTuple):
    """The tag of a step that is left out, since its runtime, or its reshape ahead, was refused."""

    runtime: int


class _Stage(NamedTuple):
    call: str
    step: int | None


class Script(Calls):
    """The runner allocates no output of more than `most_bytes`, since a reported shape may be uninitialized memory."""

    def __init__(self, target: Target, case: Case, threads: int, most_bytes: int, *, coverage: bool = False) -> None:
        super().__init__(target, case, threads)
        self.most_bytes = most_bytes
        not_opened, closing = Label(), Label()
        #: The tags of the reshapes that are made ahead of their steps.
        self._tags_ahead: set[int] = set()
        #: By runtime, the tag and the buffer of each input and output.
        self._externals = [
            {value: (self.tag(value), self.buffer(runtime, value)) for value in (*inputs, *self.outputs[runtime])}
            for runtime, inputs in enumerate(self.inputs)
        ]
        #: A byte of 1 and then one of 0, which `_set` copies.
        self._one = self.store(b"\1")
        self._mark("create", None)
        if coverage:
            self.emit(COVERAGE, self.tag(_COVERAGE))
        self.place_static_data()
        self.make_calls(self.lifecycle.opening, not_opened)
        #: Where to go if a call is refused before any step has run, and the runtimes that then exist.
        abandoned: list[tuple[Label, list[int]]] = []
        made: list[int] = []
        for action, runtime, step in timetable(case):
            if action is Action.delete:
                self._mark("close", None)
                self.make_calls([self.lifecycle.deleting(runtime)])
            elif step is not None:
                self._write_event(action, runtime, step)
            elif action is Action.make:
                abandoned.append((Label(), made[:]))
                self.create(runtime, abandoned[-1][0])
                made.append(runtime)
            elif self.lifecycle.finalizing:
                abandoned.append((Label(), made))
                self.make_calls(self.lifecycle.finalizing, abandoned[-1][0])
        for label, existing in abandoned:
            self.jump(closing)
            self.place(label)
            self.make_calls(map(self.lifecycle.deleting, existing))
        self.place(closing)
        self.make_calls(self.lifecycle.closing)
        self.place(not_opened)
        self._mark("close", None)

    def _write_event(self, action: Action, runtime: int, step: int) -> None:
        """One that belongs to a step. A refusal then ends only that step."""
        if action is Action.make:
            self._make_late(runtime, step)
        elif action is Action.reshape:
            self._reshape_ahead(runtime, step)
        else:
            self._step(runtime, step)

    def _make_late(self, runtime: int, step: int) -> None:
        refused = Label()
        self._mark("create", step)
        self.create(runtime, refused)
        self._set(("ready", runtime), True)
        self.place(refused)

    def _reshape_ahead(self, runtime: int, number: int) -> None:
        refused, first_tag = Label(), len(self.meanings)
        self._mark("reshape", number)
        self.reshape(runtime, self.case.steps[number].shapes, self.most_bytes, refused)
        self._set(("ready", runtime), True)
        self.place(refused)
        self._tags_ahead.update(range(first_tag, len(self.meanings)))

    def _step(self, runtime: int, number: int) -> None:
        """A step that follows a refusal starts with a reshape."""
        step, outputs, ended = self.case.steps[number], self.outputs[runtime], Label()
        first_call, shortcut = step.first_call, Label()
        if first_call != FirstCall.reshape:
            first_call = step.first_call_after(self.case.step_before(number))
        given = self.store_inputs(runtime, step.inputs)
        is_reshaped = number in reshaped_ahead(self.case)
        if is_reshaped or is_late(self.case, runtime):
            self.jump_if(self.variable(("ready", runtime)), ready := Label())
            self.emit(SEND, self.tag(_Missing(runtime)), 0, 0)
            self.jump(ended)
            self.place(ready)
        if first_call != FirstCall.reshape:
            self.jump_if(self.variable(("ran", runtime)), shortcut)

        def begin(call: str) -> None:
            if call == first_call:
                self.place(shortcut)
                self._set(("ran", runtime), False)
            self._mark(call, number)

        begin("reshape")
        if not is_reshaped:
            self.reshape(runtime, step.shapes, self.most_bytes, ended)
        begin("setup")
        self.setup(runtime, given, ended)
        begin("invoke")
        if first_call == FirstCall.invoke:
            self.fill(runtime, dict.fromkeys(outputs, range(0)) | given)
        self.api("xnn_invoke_runtime", self.handles[runtime], on_failure=ended)
        if "basic_profiling" in self.case.flags and "xnn_get_runtime_profiling_info" in self.target.addresses:
            self._read_profile(runtime)
        self._mark("invoke", number)  # Checks the heap before the step counts as ended.
        externals = self._externals[runtime]
        for tag, buffer in externals.values():
            self.code += CHECK, tag, buffer
        for value, stored in given.items():
            if not value.is_output:
                self.code += COMPARE, *externals[value], stored.start
        for value in outputs:
            output = _Output(runtime, value, step.inputs[value.name].shape if value in given else None)
            self.code += SEND_BUFFER, self.tag(output), self.buffer(runtime, value)
        self.emit(SEND, self.tag(_END_OF_STEP), 0, 0)
        self._set(("ran", runtime), True)
        self.place(ended)

    def _read_profile(self, runtime: int) -> None:
        """Asks for the size of each answer, and then for the answer, which must fit. Times cannot be judged."""
        handle, buffer = self.lifecycle.runtimes[runtime], self.buffer(runtime, "profile")
        for topic in range(_PROFILE_TOPICS):
            size, pointer = self.reserve(), self.reserve()
            self.api("xnn_get_runtime_profiling_info", handle, topic, 0, None, Stored(ADDRESS, size))
            self.emit(BUFFER, buffer, STORED_WORD, size, 0, 8, 0, pointer)
            answer = Stored(STORED_WORD, size), Stored(STORED_WORD, pointer), Stored(ADDRESS, size)
            self.api("xnn_get_runtime_profiling_info", handle, topic, *answer)
            self.emit(CHECK, self.tag(ShapeOf(runtime, "the profile")), buffer)

    def _set(self, owner: object, holds: bool) -> None:
        self.emit(COPY, 1, self.variable(owner), self._one if holds else self._one + 1)

    def _mark(self, call: str, step: int | None) -> None:
        self.code += MARK, self.tag(_Stage(call, step))

    def outcome(self, reply: Reply, stack: Callable[[Reply], tuple[str, ...]]) -> Outcome:
        """Raises WorkerError if the case met a limit of the runner's machine."""
        outcome = Outcome()
        shapes: dict[ShapeOf, Shape] = {}
        # By runtime, a refusal that came before the step that it belongs to.
        put_off: dict[int, StepOutcome] = {}
        outputs: dict[str, Array] = {}
        for tag, data in reply.records():
            if tag >= len(self.meanings):
                raise OverwrittenError
            meaning = self.meanings[tag]
            if isinstance(meaning, ShapeOf):
                shapes[meaning] = tuple(data.cast(self.size_format))  # type: ignore[call-overload]
            elif isinstance(meaning, _Output):
                name, storage = meaning.value.name, meaning.value.datatype.storage
                shape = shapes[ShapeOf(meaning.runtime, name)] if meaning.shape is None else meaning.shape
                if math.prod(shape) * storage.itemsize != len(data):
                    raise OverwrittenError
                outputs[name] = np.frombuffer(data, storage).reshape(shape).copy()
            elif isinstance(meaning, _Missing):
                outcome.steps.append(put_off[meaning.runtime])
            elif meaning is _END_OF_STEP:
                outcome.steps.append(StepOutcome(outputs))
                outputs = {}
            elif meaning is _COVERAGE:
                outcome.coverage = np.frombuffer(data, np.uint32).copy()
            elif isinstance(meaning, StatusOf):
                stage = self._stage_at(tag)
                _note_refusal(outcome, meaning, int.from_bytes(data, "little", signed=True), stage)
                if outcome.incident:
                    return outcome
                if stage.step is not None and (stage.call == "create" or tag in self._tags_ahead):
                    put_off[self.case.steps[stage.step].runtime] = outcome.steps.pop()
        if reply.ending is not Ending.FINISHED:
            outcome.status, outcome.message = None, ""
            outcome.incident = self._incident(reply, shapes, stack)
        elif not outcome.status and not any(step.status for step in outcome.steps):
            outcome.called = frozenset([*self.functions, "xnn_initialize"])
        return outcome

    def _stage_at(self, tag: int) -> _Stage:
        """The stage that was begun last when this tag was made."""
        return next((one for one in self.meanings[tag::-1] if isinstance(one, _Stage)), _Stage("create", None))

    def _incident(
        self, reply: Reply, shapes: dict[ShapeOf, Shape], stack: Callable[[Reply], tuple[str, ...]]
    ) -> Incident:
        if reply.ending is Ending.OWN_LIMIT:
            lack = "no room for the case's threads" if reply.code == errno.EAGAIN else "too little memory for the case"
            raise WorkerError(f"the runner's machine, or its ulimit, allows {lack}")
        call, step = self._stage_at(reply.mark)
        if reply.ending is Ending.CHECK_FAILED:
            subject = self.meanings[reply.tag]
            assert isinstance(subject, Value | ShapeOf)
            if reply.code == Damage.TOO_LARGE and isinstance(subject, ShapeOf):
                detail = f"reported the shape {list(shapes[subject])} for {subject.name!r}"
                return Incident(FaultKind.garbage_shape, detail, call, step)
            kind, detail = _BUFFER_DAMAGE[Damage(reply.code)]
            return Incident(kind, detail.format(subject.name), call, step)
        death = Death(call, step, reply.last_words, limit=_LIMITS.get(reply.ending), stack=stack(reply))
        if reply.ending in (Ending.SIGNALLED, Ending.OUT_OF_TIME):
            death.signal = signal_name(reply.code)
        elif reply.ending is Ending.EXITED:
            death.exit_status = reply.code
        elif reply.ending is Ending.HEAP_DAMAGED:
            death.heap_damage = _HEAP_DAMAGE[Damage(reply.code)]
        return incident_of(death)


def _note_refusal(outcome: Outcome, call: StatusOf, code: int, stage: _Stage) -> None:
    try:
        check_status(code, call.function, call.subject)
    except Refusal as refusal:
        outcome.called |= {call.function}
        if stage.step is None:
            outcome.status, outcome.message = refusal.status, refusal.message
        else:
            outcome.steps.append(StepOutcome(status=refusal.status, message=refusal.message))
    except RuntimeError as error:
        outcome.incident = Incident(FaultKind.exception, f"misbehaved: {error}", *stage, stack=(call.function,))
