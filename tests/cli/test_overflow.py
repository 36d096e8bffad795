"""Finding the node that overflows fp16."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from tests.importers.onnx_files import write
from xnn_conform.diagnosis.expected import ExpectedOutputs
from xnn_conform.diagnosis.overflow import first_overflow
from xnn_conform.importers import read_signatures
from xnn_conform.importers.partition import partition

MODELS = Path(__file__).parents[1] / "cases" / "models"
MASK = np.float32([0, 0, -1e9, 0])


def label(path, inputs):
    origin = first_overflow(partition(read_signatures(path, [])[0], {}, inputs))
    return origin and origin.label


def test_a_result_that_overflows_is_found_although_the_output_is_finite():
    pytest.importorskip("ai_edge_litert")
    inputs = dict(np.load(MODELS / "half_overflow_a.input.npz"))
    assert label(MODELS / "half_overflow_a.tflite", inputs).endswith("(operator 1)")


@pytest.mark.parametrize(
    ("nodes", "k", "blamed"),
    [
        ("a = Mul(x, k) y = Div(a, k)", 65519 / 4, None),
        ("a = Mul(x, k) y = Div(a, k)", 65520 / 4, "Mul 'a'"),
        ("a = Neg(x) y = Div(a, k)", 7e4, None),
        ("a = Exp(x) y = Div(a, k)", 7e4, "Div 'y'"),
        ("a = Mul(x, k) y = Neg(a)", np.inf, None),
        ("a = Add(x, mask) b = Softmax(a) y = Mul(b, k)", 2, None),
        ("a = Add(x, mask) b = Softmax(a) c = Mul(b, k) d = Mul(c, c) y = Sqrt(d)", 1000, "Mul 'd'"),
    ],
)
def test_only_an_overflow_that_changes_an_output_counts(tmp_path, nodes, k, blamed):
    path = write(tmp_path, f"(float[4] x) => (float[4] y) {{ {nodes} }}", k=np.float32(k), mask=MASK)
    assert label(path, {"x": np.float32([1, 2, 3, 4])}) == blamed


@pytest.mark.parametrize("flags", [frozenset(), frozenset(["force_fp16_inference"])])
def test_an_overflow_is_the_cause_only_of_an_output_that_fits_it(tmp_path, flags):
    """A row is divided by its length, which is infinite in fp16 for the second row only."""
    nodes = "a = Mul(x, x) b = ReduceSum(a, axes) c = Sqrt(b) y = Div(x, c)"
    path = write(tmp_path, f"(float[2,8] x) => (float[2,8] y) {{ {nodes} }}", axes=np.int64([1]))
    x = np.float32(np.linspace(1, 2, 8) * [[1], [100]])
    model = partition(read_signatures(path, [])[0], {}, {"x": x})
    judge = ExpectedOutputs(model, flags, 0, lambda: nullcontext(lambda *_: None))

    def answer(y):
        (found,) = judge.differences({"y": np.float32(y)})
        return found.is_rounding, found.overflow

    with np.errstate(over="ignore"):
        right, halved = (one / np.sqrt((one * one).sum(1, keepdims=True)) for one in (x, np.float16(x)))
    assert answer(right) == (True, "")
    assert answer(halved) == (False, model.origins[1].plain) and "ReduceSum" in model.origins[1].plain
    assert answer(halved[::-1]) == (False, "")
