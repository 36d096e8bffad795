"""Lifecycle calls in any order, made on golden and on simd alike, against a model of the states."""

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from xnn_conform import GoldenRuntime, SimdRuntime
from xnn_conform.core import Refusal, Status
from xnn_conform.graph import Case, Step, infer_shapes
from xnn_conform.judge import judge
from xnn_conform.runtime import BUILT_IN, Outcome, State, StepOutcome
from xnn_conform.runtime.guards import GuardedBuffer
from xnn_conform.strategies import graph_cases

STEP_NUMBERS = st.integers(0, 7)


class Lifecycle(RuleBasedStateMachine):
    @initialize(case=graph_cases(max_nodes=6))
    def create(self, case):
        self.case = case
        self.runtimes = [
            backend(case.subgraph, threads=case.threads, flags=case.flags) for backend in (GoldenRuntime, SimdRuntime)
        ]
        self.state = State.created
        self.step = case.steps[0]
        self.shapes = {value.name: value.shape or () for value in case.subgraph.inputs + case.subgraph.outputs}
        self.buffers = {}
        # Persistent values make each result depend on all the invokes before it.
        self.invoked = []
        self.outcomes = {runtime: Outcome() for runtime in self.runtimes}

    def call(self, action, refusal):
        """Makes the call on both runtimes, which must give the status `refusal`, if it is one."""
        for runtime in self.runtimes:
            if refusal is None:
                action(runtime)
                continue
            with pytest.raises(Refusal) as refused:
                action(runtime)
            assert refused.value.status is refusal

    def unless_in(self, *states):
        return None if self.state in states else Status.invalid_state

    @rule(number=STEP_NUMBERS, only_changes=st.booleans())
    def reshape(self, number, only_changes):
        step = self.case.steps[number % len(self.case.steps)]
        given = {name: shape for name, shape in step.shapes.items() if not only_changes or shape != self.shapes[name]}
        try:
            inferred = infer_shapes(self.case.subgraph, step.shapes)
        except Refusal as refusal:
            self.call(lambda runtime: runtime.reshape(given), refusal.status)
            self.state = State.created
            return
        self.call(lambda runtime: runtime.reshape(given), None)
        self.state, self.step = State.reshaped, step
        self.shapes = {value.name: shape for value, shape in inferred.items() if value.is_external}

    @precondition(lambda self: self.case.subgraph.inputs)
    @rule()
    def reshape_to_rank_seven(self):
        name = self.case.subgraph.inputs[0].name
        self.call(lambda runtime: runtime.reshape({name: (1,) * 7}), Status.unsupported_parameter)
        self.state = State.created

    @rule(complete=st.sampled_from([True, True, True, False]))
    def setup(self, complete):
        values = self.case.subgraph.values
        names = list(self.shapes)[not complete :]
        buffers = {
            runtime: {name: GuardedBuffer(self.shapes[name], values[name].datatype, 0) for name in names}
            for runtime in self.runtimes
        }
        out_of_order = self.unless_in(State.reshaped, State.ready)
        self.call(
            lambda runtime: runtime.setup({name: buffer.array for name, buffer in buffers[runtime].items()}),
            out_of_order or (None if complete else Status.invalid_parameter),
        )
        if not out_of_order:
            self.state, self.buffers = State.ready if complete else State.reshaped, buffers

    @rule(shift=st.integers(0, 3))
    def invoke(self, shift):
        """The inputs are written after setup, and differently from one invoke to the next."""
        if self.state is not State.ready:
            self.call(lambda runtime: runtime.invoke(), Status.invalid_state)
            return
        inputs = {name: np.roll(array.ravel(), shift).reshape(array.shape) for name, array in self.step.inputs.items()}
        self.invoked.append(Step(inputs))
        for runtime, buffers in self.buffers.items():
            for name, array in inputs.items():
                buffers[name].array[...] = array
            runtime.invoke()
            assert not any(buffer.damaged_side() for buffer in buffers.values())
            outputs = {name: buffer.array.copy() for name, buffer in buffers.items() if name not in inputs}
            self.outcomes[runtime].steps.append(StepOutcome(outputs))

    @rule(number=STEP_NUMBERS, shift=st.integers(0, 3))
    def whole_step(self, number, shift):
        self.reshape(number, only_changes=False)
        self.setup(complete=True)
        self.invoke(shift)

    @rule()
    def profile(self):
        allowed = "basic_profiling" in self.case.flags
        self.call(lambda runtime: runtime.profile(), self.unless_in(State.ready) if allowed else Status.invalid_state)

    @invariant()
    def states_and_shapes_follow_the_model(self):
        for runtime in self.runtimes:
            assert runtime.state is self.state
            assert {name: runtime.shape(name) for name in self.shapes} == self.shapes

    def teardown(self):
        for runtime, outcome in getattr(self, "outcomes", {}).items():
            history = Case(self.case.subgraph, self.invoked, self.case.flags)
            fault = judge(history, outcome, BUILT_IN).fault
            assert fault is None, f"{type(runtime).__name__}: {fault.summary}"
            runtime.close()
            with pytest.raises(Refusal, match="closed"):
                runtime.invoke()


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(
    max_examples=60,
    stateful_step_count=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
