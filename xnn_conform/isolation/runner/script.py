"""A case as a program for the runner, and the runner's reply as an outcome.

The checks are those of `runtime.execute`, which runs a case in process.
"""

import errno
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core import Array, Refusal, Shape, Value
from ...graph import Case, FirstCall, Step
from ...runtime import FaultKind, Incident, Outcome, StepOutcome
from ...xnnpack.native import check
from ..deaths import Death, incident_of
from ..errors import WorkerError
from ..process import signal_name
from .calling import Calls, Refused, ShapeOf, Target
from .program import CHECK, COMPARE, COVERAGE, MARK, SEND, SEND_BUFFER, Damage, Ending, Label, Reply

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
#: Tags. A value is the tag of its buffer.
_END_OF_STEP, _COVERAGE = object(), object()


class _Stage(NamedTuple):
    call: str
    step: int | None


class Script(Calls):
    """The runner allocates no output of more than `most_bytes`, since a reported shape may be uninitialized memory."""

    def __init__(self, target: Target, case: Case, threads: int, most_bytes: int, *, coverage: bool = False) -> None:
        super().__init__(target, case, threads)
        self.most_bytes = most_bytes
        not_created, refused, ran = Label(), Label(), Label()
        self._mark("create", None)
        self.create_pool()
        self.create(not_created)
        for number, step in enumerate(case.steps):
            refused, ran = self._step(number, step, refused, ran)
        self.place(refused)
        self.place(ran)
        self._mark("close", None)
        self.api("xnn_delete_runtime", self.runtime)
        self.place(not_created)
        self.destroy_pool()
        self._mark("close", None)
        if coverage:
            self.emit(COVERAGE, self.tag(_COVERAGE))

    def _step(self, number: int, step: Step, after_refusal: Label, after_running: Label) -> tuple[Label, Label]:
        """A step that follows a refusal starts with a reshape. Gives the labels by which this step ends."""
        refused, ran = Label(), Label()
        first_call = step.first_call_after(self.case.steps[number - 1] if number else None)
        given = self.store_inputs(step.inputs)
        self.place(after_refusal)
        for call in FirstCall:
            if call == first_call:
                self.place(after_running)
            self._mark(call.value, number)
            if call == FirstCall.reshape:
                self.reshape(step.shapes, self.most_bytes, refused)
            elif call == FirstCall.setup:
                self.setup(given, refused)
            elif call == first_call:
                self.fill(given | dict.fromkeys(self.outputs, range(0)))
        self.api("xnn_invoke_runtime", self.runtime, on_failure=refused)
        self._mark("invoke", number)  # Checks the heap before the step counts as ended.
        for value in (*self.inputs, *self.outputs):
            self.emit(CHECK, self.tag(value), self.external_ids[value])
        for value, stored in given.items():
            self.emit(COMPARE, self.tag(value), self.external_ids[value], stored.start)
        for value in self.outputs:
            self.emit(SEND_BUFFER, self.tag(value), self.external_ids[value])
        self.emit(SEND, self.tag(_END_OF_STEP), 0, 0)
        self.jump(ran)
        return refused, ran

    def _mark(self, call: str, step: int | None) -> None:
        self.emit(MARK, self.tag(_Stage(call, step)))

    def outcome(self, reply: Reply, stack: Callable[[Reply], tuple[str, ...]]) -> Outcome:
        """Raises WorkerError if the case met a limit of the runner's machine."""
        outcome = Outcome()
        shapes: dict[str, Shape] = {}
        outputs: dict[str, Array] = {}
        for tag, data in reply.records():
            meaning = self.meanings[tag]
            if isinstance(meaning, ShapeOf):
                shapes[meaning.name] = tuple(data.cast(self.size_format))  # type: ignore[call-overload]
            elif isinstance(meaning, Value):
                outputs[meaning.name] = (
                    np.frombuffer(data, meaning.datatype.storage).reshape(shapes[meaning.name]).copy()
                )
            elif meaning is _END_OF_STEP:
                outcome.steps.append(StepOutcome(outputs))
                outputs = {}
            elif meaning is _COVERAGE:
                outcome.coverage = np.frombuffer(data, np.uint32).copy()
            elif isinstance(meaning, Refused):
                _note_refusal(outcome, meaning, int.from_bytes(data, "little", signed=True), self._stage_at(tag))
                if outcome.incident:
                    return outcome
        if reply.ending is not Ending.FINISHED:
            outcome.status, outcome.message = None, ""
            outcome.incident = self._incident(reply, shapes, stack)
        return outcome

    def _stage_at(self, tag: int) -> _Stage:
        """The stage that was begun last when this tag was made."""
        return next((one for one in self.meanings[tag::-1] if isinstance(one, _Stage)), _Stage("create", None))

    def _incident(self, reply: Reply, shapes: dict[str, Shape], stack: Callable[[Reply], tuple[str, ...]]) -> Incident:
        if reply.ending is Ending.OWN_LIMIT:
            lack = "no room for the case's threads" if reply.code == errno.EAGAIN else "too little memory for the case"
            raise WorkerError(f"the runner's machine, or its ulimit, allows {lack}")
        call, step = self._stage_at(reply.mark)
        if reply.ending is Ending.CHECK_FAILED:
            subject = self.meanings[reply.tag]
            assert isinstance(subject, Value | ShapeOf)
            if reply.code == Damage.TOO_LARGE:
                detail = f"reported the shape {list(shapes[subject.name])} for {subject.name!r}"
                return Incident(FaultKind.garbage_shape, detail, call, step)
            kind, detail = _BUFFER_DAMAGE[Damage(reply.code)]
            return Incident(kind, detail.format(subject.name), call, step)
        death = Death(call, step, reply.last_words, limit=_LIMITS.get(reply.ending), stack=stack(reply))
        if reply.ending is Ending.SIGNALLED:
            death.signal = signal_name(reply.code)
        elif reply.ending is Ending.EXITED:
            death.exit_status = reply.code
        elif reply.ending is Ending.HEAP_DAMAGED:
            death.heap_damage = _HEAP_DAMAGE[Damage(reply.code)]
        return incident_of(death)


def _note_refusal(outcome: Outcome, call: Refused, code: int, stage: _Stage) -> None:
    try:
        check(code, call.function, call.subject)
    except Refusal as refusal:
        if stage.step is None:
            outcome.status, outcome.message = refusal.status, refusal.message
        else:
            outcome.steps.append(StepOutcome(status=refusal.status, message=refusal.message))
    except RuntimeError as error:
        outcome.incident = Incident(FaultKind.exception, f"misbehaved: {error}", *stage, stack=(call.function,))
