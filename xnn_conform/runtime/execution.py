"""Running a case on a runtime, trusting nothing that it does."""

import traceback
from collections.abc import Callable
from contextlib import suppress

from ..core import Refusal, Shape
from ..core.limits import extent_bytes
from ..graph import Case, Step, infer_shapes, validate
from .guards import GuardedBuffer
from .lifecycle import Runtime
from .outcome import FaultKind, Incident, Outcome, StepOutcome

#: Called as `create(subgraph, threads=..., flags=...)`.
RuntimeFactory = Callable[..., Runtime]
#: Told the call that is about to be made, and its step.
Observer = Callable[[str, int | None], None]

#: An output larger than this is allocated only if the shape rule agrees with it.
_PLAUSIBLE_BYTES = 2**24


class _Misbehaviour(Exception):
    def __init__(self, kind: FaultKind, detail: str) -> None:
        self.kind, self.detail = kind, detail


def execute(case: Case, create: RuntimeFactory, observe: Observer | None = None) -> Outcome:
    """Runs every step in this process, with poisoned outputs and guarded buffers."""
    return _Execution(case, observe).run(create)


class _Execution:
    def __init__(self, case: Case, observe: Observer | None) -> None:
        self.case = case
        self.observe = observe
        self.call = "create"
        self.step: int | None = None

    def announce(self, call: str) -> None:
        self.call = call
        if self.observe:
            self.observe(call, self.step)

    def run(self, create: RuntimeFactory) -> Outcome:
        outcome = Outcome()
        try:
            self.announce("create")
            try:
                runtime = create(self.case.subgraph, threads=self.case.threads, flags=self.case.flags)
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
        values = self.case.subgraph.values
        try:
            self.announce("reshape")
            shapes = runtime.reshape(step.shapes)
            for name, shape in shapes.items():
                self.check_plausible(step, name, shape)
            buffers = {
                name: GuardedBuffer(shape, values[name].datatype, runtime.read_slack)
                for name, shape in (step.shapes | shapes).items()
            }
            for name, array in step.inputs.items():
                buffers[name].array[...] = array
            self.announce("setup")
            runtime.setup({name: buffer.array for name, buffer in buffers.items()})
            self.announce("invoke")
            runtime.invoke()
        except Refusal as refusal:
            return StepOutcome(status=refusal.status, message=refusal.message)

        for name, buffer in buffers.items():
            if side := buffer.damaged_side():
                raise _Misbehaviour(FaultKind.overrun, f"wrote {side} of {name!r}")
        for name, array in step.inputs.items():
            if buffers[name].array.tobytes() != array.tobytes():
                raise _Misbehaviour(FaultKind.input_modified, f"changed the input {name!r}")
        return StepOutcome({name: buffers[name].array.copy() for name in shapes})

    def check_plausible(self, step: Step, name: str, shape: Shape) -> None:
        """A reported shape may be uninitialized memory."""
        subgraph = self.case.subgraph
        value = subgraph.values[name]
        if min(shape, default=0) >= 0 and len(shape) <= 32 and extent_bytes(shape, value.datatype) <= _PLAUSIBLE_BYTES:
            return
        with suppress(Refusal):
            validate(subgraph)
            if infer_shapes(subgraph, step.shapes)[value] == shape:
                return
        raise _Misbehaviour(FaultKind.garbage_shape, f"reported the shape {list(shape)} for {name!r}")
