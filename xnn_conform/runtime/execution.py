"""Running a case on a runtime, trusting nothing that it does."""

import copy
import inspect
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from ..core import Array, Refusal, Shape, Value
from ..core.limits import extent_bytes
from ..graph import Case, Subgraph, infer_shapes, validate
from .guards import GuardedBuffer, least_aligned_copy
from .lifecycle import Runtime
from .operations import (
    Bind,
    CaseOperation,
    CheckBuffers,
    CloseShared,
    Delete,
    Finalize,
    Invoke,
    Make,
    ReadProfile,
    Refill,
    Reshape,
    operations_of,
    outcome_of,
)
from .outcome import FaultKind, Incident, Outcome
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
    return _Execution(case, create).run(observe)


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
    def __init__(self, case: Case, create: RuntimeFactory) -> None:
        self.case = replace(case, subgraph=_with_least_aligned_data(case.subgraph)) if case.least_aligned else case
        self.create, self.session = create, Session(self.case)
        self.drivers: dict[int, _Driver] = {}
        self.outputs: dict[int, dict[str, Array]] = {}

    def run(self, observe: Observer | None) -> Outcome:
        operations, incident, under_way = operations_of(self.case), None, None
        refusals: dict[CaseOperation, Refusal] = {}
        made: set[CaseOperation | None] = {None}
        for operation in operations:
            if operation.after not in made:
                continue
            try:
                if not (operation.unless and operation.unless in made):
                    if observe and under_way != (now := (operation.call, operation.step)):
                        observe(*(under_way := now))
                    self.carry_out(operation)
                made.add(operation)
            except Exception as error:
                if not isinstance(error, Refusal) or operation.call == "close":
                    incident = _incident_of(error, operation)
                    break
                refusals[operation] = error
        outcome = outcome_of(operations, refusals, self.outputs)
        return Outcome(steps=outcome.steps, incident=incident) if incident else outcome

    def carry_out(self, operation: CaseOperation) -> None:
        case, number = self.case, operation.runtime
        match operation:
            case CheckBuffers():
                self.outputs[operation.step] = self.drivers[number].checked_outputs(operation.inputs)
            case Invoke():
                self.drivers[number].runtime.invoke()
            case Reshape():
                self.drivers[number].reshape({value.name: array.shape for value, array in operation.inputs.items()})
            case Bind():
                self.drivers[number].bind(operation.inputs, case.least_aligned)
            case Refill():
                self.drivers[number].refill(operation.inputs)
            case ReadProfile():
                with suppress(Refusal):
                    self.drivers[number].runtime.profile()
            case Make():
                self.session.making, part = number, case.part(number)
                runtime = make_runtime(self.create, part, case.threads, case.flags, self.session)
                self.drivers[number] = _Driver(runtime, part)
            case Finalize():
                for finalize in self.session.finalizers:
                    finalize()
            case Delete():
                self.drivers.pop(number).runtime.close()
            case CloseShared():
                self.session.close()


def _incident_of(error: Exception, operation: CaseOperation) -> Incident:
    when = operation.call, operation.step
    if isinstance(error, _Misbehaviour):
        return Incident(error.kind, error.detail, *when)
    if isinstance(error, MemoryError):
        return Incident(FaultKind.runaway_memory, "ran out of memory", *when)
    raised, place = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1].name
    return Incident(
        FaultKind.exception, f"raised {raised} in {place}: {error}", *when, exception=raised, stack=(place,)
    )


class _Driver:
    """One runtime and its buffers."""

    def __init__(self, runtime: Runtime, part: Subgraph) -> None:
        self.runtime, self.part = runtime, part
        self.output_shapes: dict[str, Shape] = {}
        self.buffers: dict[str, GuardedBuffer] = {}
        self.retired: deque[dict[str, GuardedBuffer]] = deque(maxlen=_KEPT_SETUPS)

    def reshape(self, shapes: dict[str, Shape]) -> None:
        self.output_shapes = self.runtime.reshape(shapes)
        for name, shape in self.output_shapes.items():
            if not self.is_plausible(shapes, self.part.values[name], shape):
                raise _Misbehaviour(FaultKind.garbage_shape, f"reported the shape {list(shape)} for {name!r}")

    def bind(self, inputs: Mapping[Value, Array], least_aligned: bool) -> None:
        for buffer in self.buffers.values():
            buffer.poison()
        self.retired.append(self.buffers)
        shapes = {value.name: array.shape for value, array in inputs.items()} | self.output_shapes
        values, slack = self.part.values, self.runtime.read_slack
        self.buffers = {
            name: GuardedBuffer(shape, values[name].datatype, slack, least_aligned=least_aligned)
            for name, shape in shapes.items()
        }
        self.write(inputs)
        self.runtime.setup({name: buffer.array for name, buffer in self.buffers.items()})

    def refill(self, inputs: Mapping[Value, Array]) -> None:
        for name in self.output_shapes:
            self.buffers[name].poison()
        self.write(inputs)

    def write(self, inputs: Mapping[Value, Array]) -> None:
        for value, array in inputs.items():
            self.buffers[value.name].array[...] = array

    def checked_outputs(self, inputs: Mapping[Value, Array]) -> dict[str, Array]:
        for name, buffer in self.buffers.items():
            if side := buffer.damaged_side():
                raise _Misbehaviour(FaultKind.overrun, f"wrote {side} of {name!r}")
        for name, buffer in self.retired[-1].items():
            if not buffer.is_poisoned():
                raise _Misbehaviour(FaultKind.overrun, f"wrote to the buffer that {name!r} had before the last setup")
        for value, array in inputs.items():
            if not value.is_output and self.buffers[value.name].array.tobytes() != array.tobytes():
                raise _Misbehaviour(FaultKind.input_modified, f"changed the input {value.name!r}")
        return {name: self.buffers[name].array.copy() for name in self.output_shapes}

    def is_plausible(self, inputs: dict[str, Shape], output: Value, shape: Shape) -> bool:
        """A reported shape may be uninitialized memory."""
        if min(shape, default=0) >= 0 and len(shape) <= 32 and extent_bytes(shape, output.datatype) <= PLAUSIBLE_BYTES:
            return True
        with suppress(Refusal):
            validate(self.part)
            return infer_shapes(self.part, inputs)[output] == shape
        return False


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
