"""The cases with known right outputs, most of them from real XNNPACK builds."""

from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.judge import Expectation, Verdict, judge, judge_against
from xnn_conform.runtime import BUILT_IN, XNNPACK, execute, recorded_outcome

CASES = Path(__file__).parents[1] / "cases"
VECTORS = sorted(CASES.glob("vectors/*.json"))


@pytest.mark.parametrize("folder", [CASES / "vectors", FAULT_CASES], ids=lambda folder: folder.name)
def test_both_runtimes_and_the_recorded_outputs_are_within_bounds(folder):
    paths = sorted(folder.glob("*.json"))
    assert len(paths) > 70
    for path in paths:
        case = xc.load_case(path)
        recorded, expectation = recorded_outcome(case), Expectation(case, BUILT_IN)
        has_record = case.status or any(step.status or step.outputs is not None for step in case.steps)
        assert not has_record or judge(case, recorded, XNNPACK).fault is None, path.name
        for runtime in (xc.GoldenRuntime, xc.SimdRuntime):
            outcome = execute(case, runtime)
            judgement = judge_against(expectation, outcome)
            assert judgement.verdict in (Verdict.PASS, Verdict.REFUSED), (path.name, runtime, judgement)
            if has_record:
                assert outcome.status == recorded.status, path.name
                assert [step.status for step in outcome.steps] == [step.status for step in recorded.steps], path.name


def spoil_the_largest_element(case):
    name, output = next((name, y) for step in case.steps for name, y in (step.outputs or {}).items() if y.size)
    datatype, numbers = case.subgraph.values[name].datatype, output.astype(np.float64)
    index = np.unravel_index(np.where(np.isfinite(numbers), abs(numbers), 0).argmax(), output.shape)
    if datatype.is_float:
        output[index] = numbers[index] * {"fp32": 1.001, "fp16": 1.06, "bf16": 1.2}[datatype]
    else:
        output[index] = numbers[index] - np.copysign(1 if datatype == "int32" else 4, numbers[index])


def test_one_slightly_wrong_element_fails_nearly_every_vector():
    missed = {}
    for path in VECTORS:
        case = xc.load_case(path)
        if any(y.size for step in case.steps for y in (step.outputs or {}).values()):
            spoil_the_largest_element(case)
            if judge(case, recorded_outcome(case), XNNPACK).verdict is not Verdict.FAIL:
                missed[path.stem] = judge(case, recorded_outcome(case), BUILT_IN).verdict
    # These overflow in an operator that XNNPACK does not have in int32, so only a strict profile says what they give.
    overflowing = [name for name in missed if ".int32" in name and not name.startswith("pack_lh")]
    assert [missed.pop(name) for name in overflowing] == [Verdict.FAIL] * 10
    assert len(missed) <= 0.02 * len(VECTORS), missed
