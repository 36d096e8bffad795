"""All that is done for a case, as one list. It is carried out in process, encoded for the runner, or printed as C.

Each of the three follows the same two rules, and knows nothing else of the order of calls:

- An operation is left out, and counts as refused, if the one that it comes `after` counts as refused.
- Otherwise it is left out, and counts as made, if the one in `unless` counts as made.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from ..core import Array, Refusal, Value
from ..graph import Case, FirstCall
from ..graph.timetable import Action, timetable
from .outcome import CallName, Outcome, StepOutcome


@dataclass(eq=False)
class CaseOperation:
    #: What an incident or a refusal calls it.
    call: ClassVar[CallName] = "create"
    after: "CaseOperation | None"
    runtime: int = 0
    #: The step that it belongs to, or that a late runtime is made for.
    step: int | None = None
    unless: "CaseOperation | None" = None


class OpenShared(CaseOperation):
    """Makes what the runtimes share."""


class Make(CaseOperation):
    """Makes a runtime."""


class Finalize(CaseOperation):
    """Finalizes what the runtimes share. If this counts as refused, so does the case."""


class Delete(CaseOperation):
    call = "close"


class CloseShared(CaseOperation):
    call = "close"


@dataclass(eq=False)
class StepOperation(CaseOperation):
    call: ClassVar[CallName] = "invoke"
    step: int = 0
    #: Those of its runtime. A value may be both.
    inputs: Mapping[Value, Array] = field(default_factory=dict)
    outputs: Sequence[Value] = ()


class Reshape(StepOperation):
    """Gives the runtime the inputs' shapes, and asks for the outputs'."""

    call = "reshape"


class Bind(StepOperation):
    """Sets the runtime up with new buffers. The outputs are poisoned, and so are the buffers that it had before."""

    call = "setup"


class Refill(StepOperation):
    """Writes the inputs and poisons the outputs, in the buffers that the runtime has."""


class Invoke(StepOperation):
    pass


class ReadProfile(StepOperation):
    """Times cannot be judged, but asking for them must do no harm."""


class CheckBuffers(StepOperation):
    """Ends a step. Only its outputs may have been written, and they are its result. If this counts as refused, so
    does the step."""


def operations_of(case: Case) -> list[CaseOperation]:
    parts = [case.part(number) for number in range(len(case.runtimes))]
    externals = [(part.inputs, part.outputs) for part in parts]
    operations: list[CaseOperation] = [OpenShared(None)]
    built = operations[0]
    makings: dict[int, Make] = {}
    #: By runtime, the reshape that was made ahead of its step, and the last invoke.
    ahead: dict[int, CaseOperation] = {}
    invoked: dict[int, Invoke] = {}
    for action, runtime, number in timetable(case):
        if action is Action.make:
            operations.append(makings.setdefault(runtime, Make(built, runtime, number)))
            built = operations[-1] if number is None else built
        elif action is Action.finalize:
            operations.append(built := Finalize(built))
        elif number is None:
            operations.append(Delete(makings[runtime], runtime))
        else:
            step, previous, (inputs, outputs) = case.steps[number], invoked.get(runtime), externals[runtime]
            first_call = step.first_call
            if first_call != FirstCall.reshape:
                first_call = step.first_call_after(case.steps[previous.step] if previous else None)
            if runtime in ahead:
                kinds, after = _KINDS[first_call][1:], ahead.pop(runtime)
            else:
                kinds, after = _KINDS[first_call], built if makings[runtime].step is None else makings[runtime]
            arrays = {value: step.inputs[value.name] for value in inputs}
            for kind, is_skipped in kinds:
                if kind is ReadProfile and "basic_profiling" not in case.flags:
                    continue
                after = kind(after, runtime, number, previous if is_skipped else None, arrays, outputs)
                operations.append(after)
                if action is Action.reshape:
                    ahead[runtime] = after
                    break
                if isinstance(after, Invoke):
                    invoked[runtime] = after
    return [*operations, CloseShared(operations[0])]


#: By its first call, the operations of a step, and whether it skips each. It skips none after a refused step.
_ENDING = (Invoke, False), (ReadProfile, False), (CheckBuffers, False)
_KINDS: dict[FirstCall, Sequence[tuple[type[StepOperation], bool]]] = {
    FirstCall.reshape: [(Reshape, False), (Bind, False), *_ENDING],
    FirstCall.setup: [(Reshape, True), (Bind, False), *_ENDING],
    FirstCall.invoke: [(Reshape, True), (Bind, True), (Refill, False), *_ENDING],
}


def outcome_of(
    operations: Sequence[CaseOperation],
    refusals: Mapping[CaseOperation, Refusal],
    outputs: Mapping[int, dict[str, Array]],
) -> Outcome:
    """Puts together the refusals that operations met, and the outputs by step. It ends at a step that has neither."""
    outcome = Outcome()
    refused: dict[CaseOperation | None, StepOutcome] = {
        operation: StepOutcome(None, refusal.status, refusal.message, operation.call)
        for operation, refusal in refusals.items()
    }
    for operation in operations:
        if refusal := refused.get(operation) or refused.get(operation.after):
            refused[operation] = refusal
            if isinstance(operation, Finalize):
                return Outcome(refusal.status, refusal.message)
        if isinstance(operation, CheckBuffers):
            if refusal:
                outcome.steps.append(replace(refusal))
            elif operation.step in outputs:
                outcome.steps.append(StepOutcome(outputs[operation.step]))
            else:
                break
    return outcome
