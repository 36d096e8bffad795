import functools

import pytest

import xnn_conform as xc
from xnn_conform.judge import Expectation, Verdict, judge_against
from xnn_conform.runtime import BUILT_IN
from xnn_conform.runtime.execution import execute
from xnn_conform.simd import available_isas


@pytest.fixture
def conform():
    """Runs a graph between guards on every instruction set. It must pass, with the same bits at each thread count."""

    def check(subgraph, inputs, threads=(1, 3), flags=()):
        cases = [xc.Case(subgraph, [xc.Step(inputs)], frozenset(flags), count) for count in threads]
        expectation = Expectation(cases[0], BUILT_IN)
        for isa in available_isas():
            first, *others = (execute(case, functools.partial(xc.SimdRuntime, isa=isa)) for case in cases)
            judgement = judge_against(expectation, first)
            assert judgement.verdict is Verdict("pass"), (isa, judgement)
            for other in others:
                for name, array in first.steps[0].outputs.items():
                    assert other.steps[0].outputs[name].tobytes() == array.tobytes(), (isa, name)

    return check
