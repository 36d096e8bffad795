"""Running a case on a runtime, trusting nothing that it does."""

import copy
import inspect
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from ..core import Refusal, Shape
from ..core.limits import extent_bytes
from ..graph import Case, FirstCall, Step, Subgraph, infer_shapes, validate
from ..graph.timetable import Action, Event, timetable
from .guards import GuardedBuffer, least_aligned_copy
from .lifecycle import Runtime
from .outcome import FaultKind, Incident, Outcome, StepOutcome
from .session import Session

#: Called as `create(subgraph, threads=..., flags=...)`, and with `session=...` if it has that parameter.
RuntimeFactory = Callable[..., Runtime]
#: Told the call that is about to be made, and its step.
Observer = Callable[[str, int | None], None]

#: An output larger than this is allocated only if the shape rule agrees with it.
PLAUSIBLE_BYTES = 2**24
#: The buffers of this many earlier setups stay mapped, so that no later buffer can have the address of one.
_KEPT_SETUPS = 8


class _Misbehaviour(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        self.kind, self.detail = kind, detail


def execute(case: Case, create: RuntimeFactory, observe: Observer | None = None) -> Outcome:
    """Runs every step in this process, with poisoned outputs and guarded buffers."""
    return _Execution(case, create, observe).run()


def plausible_bytes(case: Case) -> int:
    """The size of the largest output that may be allocated: by the shape rule, if the case is valid."""
    sizes = [PLAUSIBLE_BYTES]
    for step in case.steps:
        with suppress(Refusal):
            validate(part := case.part(step.runtime))
            shapes = infer_shapes(part, step.shapes)
            sizes += [extent_bytes(shapes[value], value.datatype) for value in part.outputs]
    return max(sizes)


def make_runtime(
    create: RuntimeFactory, subgraph: Subgraph, threads: int, flags: Iterable[str], session: Session | None
) -> Runtime:
    """A class that takes no session shares nothing."""
    if session is not None and "session" in inspect.signature(create).parameters:
        return create(subgraph, threads=threads, flags=flags, session=session)
    return create(subgraph, threads=threads, flags=flags)


class _Execution:
    """Follows a case's timetable. `call` and `step` say what is under way, for the incident if it goes wrong."""

    def __init__(self, case: Case, create: RuntimeFactory, observe: Observer | None) -> None:
        self.case = replace(case, subgraph=_with_least_aligned_data(case.subgraph)) if case.least_aligned else case
        self.create, self.observe = create, observe
        self.session = Session(self.case)
        self.call = "create"
        self.step: int | None = None
        #: By number, those that have been made, or the refusal to make a late one.
        self.runtimes: dict[int, _Driver | Refusal] = {}

    def announce(self, call: str) -> None:
        self.call = call
        if self.observe:
            self.observe(call, self.step)

    def run(self) -> Outcome:
        outcome = Outcome()
        try:
            try:
                for event in timetable(self.case):
                    self.step = event.step
                    self.follow(event, outcome)
            except Refusal as refusal:
                if self.call != "create":
                    raise
                outcome = Outcome(refusal.status, refusal.message)
                for number in list(self.runtimes):
                    self.delete(number)
            self.session.close()
        except _Misbehaviour as error:
            outcome.incident = Incident(error.kind, error.detail, self.call, self.step)
        except MemoryError:
            outcome.incident = Incident(FaultKind.runaway_memory, "ran out of memory", self.call, self.step)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1].name
            raised = type(error).__name__
            detail = f"raised {raised} in {place}: {error}"
            outcome.incident = Incident(
                FaultKind.exception, detail, self.call, self.step, exception=raised, stack=(place,)
            )
        return outcome

    def follow(self, event: Event, outcome: Outcome) -> None:
        if event.action is Action.make:
            self.make(event.runtime)
        elif event.action is Action.finalize:
            for finalize in self.session.finalizers:
                finalize()
        elif event.action is Action.delete:
            self.delete(event.runtime)
        elif isinstance(driver := self.runtimes[event.runtime], Refusal):
            outcome.steps.append(StepOutcome(status=driver.status, message=driver.message))
        elif event.action is Action.reshape:
            driver.reshape_ahead(self.case.steps[event.step or 0])
        else:
            outcome.steps.append(driver.run_step(self.case.steps[event.step or 0]))

    def make(self, number: int) -> None:
        case, part = self.case, self.case.part(number)
        self.announce("create")
        self.session.making = number
        try:
            runtime = make_runtime(self.create, part, case.threads, case.flags, self.session)
        except Refusal as refusal:
            if self.step is None:
                raise
            self.runtimes[number] = refusal
        else:
            self.runtimes[number] = _Driver(runtime, part, case.least_aligned, self.announce)

    def delete(self, number: int) -> None:
        if isinstance(driver := self.runtimes.pop(number), _Driver):
            self.announce("close")
            driver.runtime.close()


class _Driver:
    """Takes one runtime through its steps."""

    def __init__(self, runtime: Runtime, part: Subgraph, least_aligned: bool, announce: Callable[[str], None]) -> None:
        self.runtime, self.part, self.least_aligned, self.announce = runtime, part, least_aligned, announce
        #: The step before, unless it was refused.
        self.previous: Step | None = None
        #: True if the next step's reshape has been made ahead of its turn, or the refusal of that reshape.
        self.ahead: Refusal | bool = False
        self.output_shapes: dict[str, Shape] = {}
        self.buffers: dict[str, GuardedBuffer] = {}
        self.retired: deque[dict[str, GuardedBuffer]] = deque(maxlen=_KEPT_SETUPS)

    def with_own_inputs(self, step: Step) -> Step:
        return Step({name: array for name, array in step.inputs.items() if name in self.part.values})

    def reshape_ahead(self, whole_step: Step) -> None:
        try:
            self.reshape(self.with_own_inputs(whole_step))
            self.ahead = True
        except Refusal as refusal:
            self.ahead = refusal

    def run_step(self, whole_step: Step) -> StepOutcome:
        first_call = whole_step.first_call_after(self.previous)
        step, ahead, self.ahead = self.with_own_inputs(whole_step), self.ahead, False
        try:
            if isinstance(ahead, Refusal):
                raise ahead
            if first_call == FirstCall.reshape and not ahead:
                self.reshape(step)
            if first_call == FirstCall.invoke:
                for name in self.output_shapes:
                    self.buffers[name].poison()
                self.fill_inputs(step)
            else:
                self.setup(step)
            self.announce("invoke")
            self.runtime.invoke()
        except Refusal as refusal:
            self.previous = None
            return StepOutcome(status=refusal.status, message=refusal.message)
        self.previous = whole_step
        self.check_buffers(step)
        return StepOutcome({name: self.buffers[name].array.copy() for name in self.output_shapes})

    def reshape(self, step: Step) -> None:
        self.announce("reshape")
        self.output_shapes = self.runtime.reshape(step.shapes)
        for name, shape in self.output_shapes.items():
            self.check_plausible(step, name, shape)

    def setup(self, step: Step) -> None:
        """Binds new buffers. The old ones are poisoned, so that a stale read spoils the result and a write shows."""
        for buffer in self.buffers.values():
            buffer.poison()
        self.retired.append(self.buffers)
        values, least_aligned = self.part.values, self.least_aligned
        self.buffers = {
            name: GuardedBuffer(shape, values[name].datatype, self.runtime.read_slack, least_aligned=least_aligned)
            for name, shape in (step.shapes | self.output_shapes).items()
        }
        self.fill_inputs(step)
        self.announce("setup")
        self.runtime.setup({name: buffer.array for name, buffer in self.buffers.items()})

    def fill_inputs(self, step: Step) -> None:
        for name, array in step.inputs.items():
            self.buffers[name].array[...] = array

    def check_buffers(self, step: Step) -> None:
        for name, buffer in self.buffers.items():
            if side := buffer.damaged_side():
                raise _Misbehaviour(FaultKind.overrun, f"wrote {side} of {name!r}")
        for name, buffer in self.retired[-1].items():
            if not buffer.is_poisoned():
                raise _Misbehaviour(FaultKind.overrun, f"wrote to the buffer that {name!r} had before the last setup")
        for name, array in step.inputs.items():
            if name not in self.output_shapes and self.buffers[name].array.tobytes() != array.tobytes():
                raise _Misbehaviour(FaultKind.input_modified, f"changed the input {name!r}")

    def check_plausible(self, step: Step, name: str, shape: Shape) -> None:
        """A reported shape may be uninitialized memory."""
        subgraph = self.part
        value = subgraph.values[name]
        if min(shape, default=0) >= 0 and len(shape) <= 32 and extent_bytes(shape, value.datatype) <= PLAUSIBLE_BYTES:
            return
        with suppress(Refusal):
            validate(subgraph)
            if infer_shapes(subgraph, step.shapes)[value] == shape:
                return
        raise _Misbehaviour(FaultKind.garbage_shape, f"reported the shape {list(shape)} for {name!r}")


def _with_least_aligned_data(subgraph: Subgraph) -> Subgraph:
    moved = copy.copy(subgraph)
    for value in moved.values.values():
        if value.data is not None:
            value.data = least_aligned_copy(value.data)
        if value.scales is not None:
            value.scales = least_aligned_copy(value.scales)
        if value.zero_points is not None:
            value.zero_points = least_aligned_copy(value.zero_points)
    return moved
