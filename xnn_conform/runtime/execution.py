"""Running a case on a runtime, trusting nothing that it does."""

import copy
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from ..core import Refusal, Shape
from ..core.limits import extent_bytes
from ..graph import Case, FirstCall, Step, Subgraph, infer_shapes, validate
from .guards import GuardedBuffer, least_aligned_copy
from .lifecycle import Runtime
from .outcome import FaultKind, Incident, Outcome, StepOutcome

#: Called as `create(subgraph, threads=..., flags=...)`.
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
    return _Execution(case, observe).run(create)


def plausible_bytes(case: Case) -> int:
    """The size of the largest output that may be allocated: by the shape rule, if the case is valid."""
    sizes = [PLAUSIBLE_BYTES]
    for step in case.steps:
        with suppress(Refusal):
            validate(case.subgraph)
            shapes = infer_shapes(case.subgraph, step.shapes)
            sizes += [extent_bytes(shapes[value], value.datatype) for value in case.subgraph.outputs]
    return max(sizes)


class _Execution:
    def __init__(self, case: Case, observe: Observer | None) -> None:
        self.case = case
        self.observe = observe
        self.call = "create"
        self.step: int | None = None
        #: The step before, unless it was refused.
        self.previous: Step | None = None
        self.output_shapes: dict[str, Shape] = {}
        self.buffers: dict[str, GuardedBuffer] = {}
        self.retired: deque[dict[str, GuardedBuffer]] = deque(maxlen=_KEPT_SETUPS)

    def announce(self, call: str) -> None:
        self.call = call
        if self.observe:
            self.observe(call, self.step)

    def run(self, create: RuntimeFactory) -> Outcome:
        outcome = Outcome()
        subgraph = _with_least_aligned_data(self.case.subgraph) if self.case.least_aligned else self.case.subgraph
        try:
            self.announce("create")
            try:
                runtime = create(subgraph, threads=self.case.threads, flags=self.case.flags)
            except Refusal as refusal:
                return Outcome(refusal.status, refusal.message)
            for self.step, step in enumerate(self.case.steps):  # noqa: B020 - announce() reads it
                outcome.steps.append(self.run_step(runtime, step))
            self.step = None
            self.announce("close")
            runtime.close()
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

    def run_step(self, runtime: Runtime, step: Step) -> StepOutcome:
        first_call = step.first_call_after(self.previous)
        try:
            if first_call == FirstCall.reshape:
                self.reshape(runtime, step)
            if first_call == FirstCall.invoke:
                for name in self.output_shapes:
                    self.buffers[name].poison()
                self.fill_inputs(step)
            else:
                self.setup(runtime, step)
            self.announce("invoke")
            runtime.invoke()
        except Refusal as refusal:
            self.previous = None
            return StepOutcome(status=refusal.status, message=refusal.message)
        self.previous = step
        self.check_buffers(step)
        return StepOutcome({name: self.buffers[name].array.copy() for name in self.output_shapes})

    def reshape(self, runtime: Runtime, step: Step) -> None:
        self.announce("reshape")
        self.output_shapes = runtime.reshape(step.shapes)
        for name, shape in self.output_shapes.items():
            self.check_plausible(step, name, shape)

    def setup(self, runtime: Runtime, step: Step) -> None:
        """Binds new buffers. The old ones are poisoned, so that a stale read spoils the result and a write shows."""
        for buffer in self.buffers.values():
            buffer.poison()
        self.retired.append(self.buffers)
        values, least_aligned = self.case.subgraph.values, self.case.least_aligned
        self.buffers = {
            name: GuardedBuffer(shape, values[name].datatype, runtime.read_slack, least_aligned=least_aligned)
            for name, shape in (step.shapes | self.output_shapes).items()
        }
        self.fill_inputs(step)
        self.announce("setup")
        runtime.setup({name: buffer.array for name, buffer in self.buffers.items()})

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
            if self.buffers[name].array.tobytes() != array.tobytes():
                raise _Misbehaviour(FaultKind.input_modified, f"changed the input {name!r}")

    def check_plausible(self, step: Step, name: str, shape: Shape) -> None:
        """A reported shape may be uninitialized memory."""
        subgraph = self.case.subgraph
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
    return moved
