"""`model --expected`. The `.right` outputs of `detector_a` and `two` are from LiteRT with its XNNPACK delegate."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.importers.onnx_files import onnx_runtime, write
from xnn_conform.diagnosis.comparison import compare

MODELS = Path(__file__).parents[1] / "cases" / "models"


@pytest.fixture
def ask(command):
    pytest.importorskip("ai_edge_litert")

    def run(model, *versions, options=()):
        expected = [f"--expected={MODELS / model}.{version}.npz" for version in versions]
        inputs = MODELS / f"{model}.input.npz"
        result = command("model", MODELS / f"{model}.tflite", "--input", inputs, *expected, *options)
        return result.returncode, result.stdout.replace(str(MODELS / model), model)

    return run


def test_noisy_boxes_do_not_excuse_erased_scores(ask):
    exit_code, said = ask("detector_a", "right", "builtin", "no_detections")
    assert exit_code == 1 and "Element [0, 5, 7, 4] is 0, where golden has 0.953125" in said
    assert said.splitlines()[-1].startswith(
        "FAIL: rounding explains detector_a.right.npz; rounding explains detector_a.builtin.npz; "
        "rounding does not explain 'y' of detector_a.no_detections.npz; no fault found."
    )


def test_reports_number_the_versions_and_quote_no_element(ask, tmp_path):
    exit_code, said = ask("two", "right", "clobbered")
    assert exit_code == 1 and "explains two.right.npz; rounding does not explain 'h' of two.clobbered.npz;" in said
    differences = json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["models"][0]["differences"]
    wrong = [(one["file"], one["output"], one["worst"]) for one in differences if not one["is_rounding"]]
    assert wrong == [("version 2", "output 2", None)]


def test_fp16_arithmetic_is_named_as_the_cause(ask):
    exit_code, said = ask("half_phone", "f16")
    assert exit_code == 1 and "but fp16 arithmetic would" in said.splitlines()[-1]
    assert ask("half_phone", "f16", options=["--flag", "force_fp16_inference"])[0] == 0


def test_an_output_that_is_all_rounding_is_undecided(command, tmp_path):
    """Adding a large number and taking it away again leaves little of `x`."""
    text = "(float[64] x) => (float[64] y) { a = Add(x, large) y = Sub(a, large) }"
    path, x = write(tmp_path, text, large=np.float32(1.2e7)), np.linspace(-1, 1, 64, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", onnx_runtime(path, {"x": x})["y"])
    result = command("model", path, "--input", "x.npy", "--expected", "y.npy")
    assert result.returncode == 2 and "INCOMPLETE: rounding could explain almost any 'y'" in result.stdout


def noisy(right, deviations, count, seed=0):
    return list(right + np.random.default_rng(seed).normal(size=(count, right.size)) * deviations)


@pytest.mark.parametrize("count", [6, 16])
def test_scores_are_judged_apart_from_pixels(count):
    right, deviations = (
        np.r_[np.linspace(20, 600, 4000), np.linspace(0.1, 0.9, 1000)],
        np.repeat([4, 0.01], [4000, 1000]),
    )
    runs = noisy(right, deviations, count)
    for honest in noisy(right, deviations, 20, seed=1):
        found = compare("y", honest, right, runs, 0)
        assert found.is_rounding and not found.is_undecided
    honest[-1] = 0
    found = compare("y", honest, right, runs, 0)
    assert (found.is_rounding, found.outliers, found.worst.index) == (False, 1, (4999,))


def test_a_few_elements_may_jump_if_those_of_the_runs_do():
    right = np.linspace(0.1, 0.9, 100)
    runs, (given,) = noisy(right, 0.001, 16), noisy(right, 0.001, 1, seed=1)
    given[50] += 0.1
    assert not compare("y", given, right, runs, 0).is_rounding
    runs[0][7] += 0.3
    assert compare("y", given, right, runs, 0).is_rounding
    given[60:70] += 0.1
    assert not compare("y", given, right, runs, 0).is_rounding


def test_a_jump_across_the_range_that_no_run_made_is_undecided():
    right = np.linspace(0.1, 0.9, 100)
    runs, given = noisy(right, 0.001, 16), right.copy()
    runs[0][7] += 0.5
    given[99] = 0
    assert compare("y", given, right, runs, 0).is_undecided
    assert not compare("y", runs[0], right, runs, 0).is_undecided


def test_a_shift_within_the_limit_of_each_element_is_not_rounding():
    right = np.linspace(1, 2, 1000)
    found = compare("y", right + 0.004, right, noisy(right, 0.001, 16), 0)
    assert not found.is_rounding and not found.outliers


@pytest.mark.parametrize("right", [np.float32(2), np.zeros((0, 3)), np.zeros(4), np.array([True, False]), np.int8([3])])
def test_exact_outputs_of_any_shape_and_type_are_decided(right):
    right = np.asarray(right)
    found = compare("y", right, right, [right] * 6, 0)
    assert found.is_rounding and not found.is_undecided
    assert compare("y", np.asarray(right + 1), right, [right] * 6, 0).is_rounding == (right.size == 0)
