"""What a backend must do with a case: refuse it, or give outputs within certain intervals."""

import numpy as np

from ..core import Array, Refusal, Shape, Value
from ..golden.runtime import advance, initial_contents
from ..graph import Case, infer_shapes, validate
from ..graph.timetable import is_late
from ..runtime import Outcome, Profile, StepOutcome
from .propagation import Propagation
from .storage import Contents


class Expectation:
    """Any number of outcomes can be judged against it. Each step's intervals are worked out once, when first needed."""

    def __init__(self, case: Case, profile: Profile) -> None:
        self.case, self.profile = case, profile
        #: Our refusal of the graph, if it is invalid, and the runtime that has it. A late one's is in its steps' plans.
        self.refusal: Refusal | None = None
        self.refused_runtime = 0
        #: For each step of a valid graph, the shapes of its values or our refusal.
        self.plans: list[dict[Value, Shape] | Refusal] = []
        self._outputs: list[dict[str, Contents]] = []
        self._golden_outputs: list[dict[str, Array]] = []
        #: By number, for each runtime whose part is valid.
        self.propagations: dict[int, Propagation] = {}
        self._golden_arrays: dict[int, dict[Value, Array]] = {}
        late_refusals = {}
        for number in range(len(case.runtimes)):
            try:
                validate(part := case.part(number))
            except Refusal as refusal:
                if not is_late(case, number):
                    self.refusal, self.refused_runtime = refusal, number
                    return
                late_refusals[number] = refusal
            else:
                self.propagations[number] = Propagation(case, profile, number)
                self._golden_arrays[number] = initial_contents(part)
        for step in case.steps:
            try:
                late = late_refusals.get(step.runtime)
                self.plans.append(late or infer_shapes(self.propagations[step.runtime].subgraph, step.shapes))
            except Refusal as refusal:
                self.plans.append(refusal)

    def outputs(self, step: int) -> dict[str, Contents]:
        """What each output of a valid step may hold."""
        for index in range(len(self._outputs), step + 1):
            refused, taken = isinstance(self.plans[index], Refusal), self.case.steps[index]
            self._outputs.append({} if refused else self.propagations[taken.runtime].run(taken))
        return self._outputs[step]

    @np.errstate(all="ignore")
    def golden_outputs(self, step: int) -> dict[str, Array]:
        """Golden's outputs in a valid step. Errors are measured from them, but the intervals do not depend on them."""
        for index in range(len(self._golden_outputs), step + 1):
            if isinstance(self.plans[index], Refusal):
                self._golden_outputs.append({})
                continue
            runtime = self.case.steps[index].runtime
            subgraph, arrays = self.propagations[runtime].subgraph, self._golden_arrays[runtime]
            arrays |= {value: self.case.steps[index].inputs[value.name] for value in subgraph.inputs}
            for node in self.propagations[runtime].nodes:
                advance(node, arrays, self.case.flags)
            self._golden_outputs.append({value.name: np.asarray(arrays[value]) for value in subgraph.outputs})
        return self._golden_outputs[step]

    @property
    def golden(self) -> Outcome:
        """What the golden runtime does with the case."""
        if self.refusal:
            return Outcome(self.refusal.status, self.refusal.message)
        steps = [
            StepOutcome(None, plan.status, plan.message)
            if isinstance(plan, Refusal)
            else StepOutcome(self.golden_outputs(index))
            for index, plan in enumerate(self.plans)
        ]
        return Outcome(steps=steps)

    def is_golden(self, outcome: Outcome) -> bool:
        """Whether every step of a valid case gave golden's very bits, which takes no bounds to call right."""
        if self.refusal or outcome.incident or len(outcome.steps) != len(self.plans):
            return False
        if not any(result.outputs for result in outcome.steps):  # There are no bits, so nothing was shown.
            return False
        return all(
            not isinstance(plan, Refusal)
            and result.outputs is not None
            and all(_same_bits(result.outputs[name], array) for name, array in self.golden_outputs(step).items())
            for step, (plan, result) in enumerate(zip(self.plans, outcome.steps, strict=True))
        )


def _same_bits(one: Array, other: Array) -> bool:
    return one.shape == other.shape and one.tobytes() == other.tobytes()
