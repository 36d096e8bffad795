"""ONNX's own node tests: an outside check on the importer and on both runtimes."""

import warnings

import numpy as np
import pytest

from tests.importers.onnx_files import onnx
from xnn_conform.importers import ImportFailure
from xnn_conform.importers.onnx_backend import GoldenBackend, SimdBackend


@pytest.fixture(scope="module")
def node_tests():
    from onnx.backend.test.loader import load_model_tests

    with warnings.catch_warnings(action="ignore"):
        return load_model_tests(kind="node")


def mismatch(test, outputs, expected):
    """By the rules of ONNX's runner, which gives bfloat16 two units in the last place."""
    for got, wanted in zip(outputs, expected, strict=True):
        wanted = onnx.numpy_helper.to_array(wanted) if isinstance(wanted, onnx.TensorProto) else np.asarray(wanted)
        rtol = max(test.rtol, 2**-6) if wanted.dtype.name == "bfloat16" else test.rtol
        if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
            return True
        if not np.allclose(got.astype(float), wanted.astype(float), rtol, test.atol, equal_nan=True):
            return True
    return False


@pytest.mark.parametrize("backend", [GoldenBackend, SimdBackend])
def test_each_node_test_passes_or_is_refused_with_a_reason(node_tests, backend):
    passed, wrong = [], []
    for test in node_tests:
        try:
            prepared = backend.prepare(test.model)
            failed = any(mismatch(test, prepared.run(inputs), expected) for inputs, expected in test.data_sets)
        except ImportFailure as failure:
            assert not any("malformed" in problem for problem in failure.problems), test.name
        else:
            (wrong if failed else passed).append(test.name)
    distinct = [name for name in passed if "_expanded" not in name]
    print(f"{backend.__name__}: {len(passed)} of {len(node_tests)} pass, {len(distinct)} without the expanded ones")
    assert wrong == []
    assert len(distinct) >= 600


def test_a_single_node_runs_and_outputs_are_named():
    node = onnx.helper.make_node("ReduceSum", ["x", "axes"], ["y"], keepdims=0)
    outputs = GoldenBackend.run_node(node, [np.array([[1, 2], [3, 4]], np.float32), np.array([1])])
    assert outputs["y"].tolist() == outputs[0].tolist() == [3, 7]


def test_only_the_cpu_is_a_device():
    assert SimdBackend.supports_device("CPU")
    with pytest.raises(ValueError, match="must be CPU"):
        SimdBackend.prepare(onnx.ModelProto(), "CUDA")
