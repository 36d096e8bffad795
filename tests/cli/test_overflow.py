"""Finding the node that overflows fp16."""

from pathlib import Path

import numpy as np
import pytest

from tests.importers.onnx_files import write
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
