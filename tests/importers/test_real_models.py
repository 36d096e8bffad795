"""Opt-in: XNN_CONFORM_TEST_MODELS names the folder that `.ci/models` has filled."""

import os
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import onnx_runtime
from tests.importers.tflite_files import run_litert

pytestmark = pytest.mark.skipif("XNN_CONFORM_TEST_MODELS" not in os.environ, reason="needs downloaded models")

FOLDER = Path(os.environ.get("XNN_CONFORM_TEST_MODELS", "")).absolute()
MINILM = "all-MiniLM-L6-v2.onnx"
MEDIAPIPE = [
    f"{name}.tflite"
    for name in (
        *("face_detection_full_range_sparse", "face_detection_short_range", "face_landmark", "iris_landmark"),
        *("hand_landmark_full", "hand_landmark_lite", "hand_recrop", "palm_detection_full", "palm_detection_lite"),
        *("pose_detection", "pose_landmark_full", "selfie_segmentation", "selfie_segmentation_landscape"),
    )
]


def test_minilm_matches_onnx_runtime_from_token_ids(run):
    model, random = xc.import_model(FOLDER / MINILM), np.random.default_rng(0)
    for batch, tokens in ((2, 9), (1, 70)):
        ids = random.integers(0, 30522, (batch, tokens))
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids % 2}
        inputs["attention_mask"][0, -3:] = 0
        ((name, expected),) = onnx_runtime(FOLDER / MINILM, inputs).items()
        np.testing.assert_allclose(run(model, inputs)[name], expected, rtol=0, atol=1e-4, strict=True)


@pytest.mark.parametrize("file", MEDIAPIPE)
def test_mediapipe_matches_litert(run, file):
    """LiteRT's reference kernels and its default ones differ by up to 2.2e-4 of an output's size on these inputs."""
    model = xc.import_model(FOLDER / file)
    inputs = model.random_inputs()
    outputs, expected = run(model, inputs), run_litert(FOLDER / file, inputs, delegate="selfie" in file)
    assert outputs.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(outputs[name], array, rtol=0, atol=5e-4 * max(abs(array).max(), 1), strict=True)


def test_custom_operators_are_all_named():
    with pytest.raises(xc.FileError) as caught:
        xc.import_model(FOLDER / "face_landmark_with_attention.tflite")
    for operator in ("Landmarks2TransformMatrix", "TransformTensorBilinear", "TransformLandmarks"):
        assert operator in str(caught.value)


@pytest.mark.parametrize("file", [MINILM, "hand_recrop.tflite"])
def test_a_truncated_model_is_refused(command, tmp_path, file):
    whole = (FOLDER / file).read_bytes()
    (tmp_path / file).write_bytes(whole[: len(whole) // 2])
    result = command("model", file)
    assert result.returncode == 2 and "truncated" in result.stderr


@pytest.mark.parametrize("backend", ["simd", "xnnpack"])
@pytest.mark.parametrize("file", [MINILM, *MEDIAPIPE])
def test_the_model_command_raises_no_false_alarm(command, file, backend):
    library = os.environ.get("XNN_CONFORM_TEST_2026")
    if backend == "xnnpack" and not library:
        pytest.skip("needs a real build")
    result = command("model", FOLDER / file, *(["--library", library] if backend == "xnnpack" else []))
    assert result.returncode == 0 and result.stdout.splitlines()[-1].startswith("PASS: no fault found")
