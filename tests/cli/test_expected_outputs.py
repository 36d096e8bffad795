"""`model --expected`. The `.right` outputs of `detector_a` and `two` are from LiteRT with its XNNPACK delegate."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.importers.onnx_files import onnx_runtime, write
from xnn_conform.diagnosis.comparison import compare
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.importers import read_signatures
from xnn_conform.importers.partition import partition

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
    path, x = write(tmp_path, text, large=np.float32(2.4e7)), np.linspace(-1, 1, 64, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", onnx_runtime(path, {"x": x})["y"])
    result = command("model", path, "--input", "x.npy", "--expected", "y.npy")
    assert result.returncode == 2 and "INCOMPLETE: rounding could explain almost any 'y'" in result.stdout


def verdict(*arguments, **options):
    found = compare("y", *arguments, **options)
    return "undecided" if found.is_undecided else "rounding" if found.is_rounding else "not rounding"


def noisy(right, deviations, count, seed=0):
    return list(right + np.random.default_rng(seed).normal(size=(count, right.size)) * deviations)


@pytest.mark.parametrize("count", [6, 16])
def test_scores_are_judged_apart_from_pixels(count):
    right, deviations = (
        np.r_[np.linspace(20, 600, 4000), np.linspace(0.1, 0.9, 1000)],
        np.repeat([4, 0.01], [4000, 1000]),
    )
    runs = noisy(right, deviations, count)
    versions = noisy(right, deviations, 20, seed=1)
    verdicts = [verdict(honest, right, runs, 0) for honest in versions]
    # These are as noisy as the runs, so now and then one is odder than them all.
    assert "not rounding" not in verdicts and verdicts.count("undecided") <= 20 / count + 1
    honest = versions[0]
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


def codes(numbers):
    return np.int8(np.clip(np.rint(numbers), 0, 255) - 128)


def test_a_score_that_rounding_moves_far_may_still_not_vanish():
    right = np.r_[np.linspace(20, 250, 400), np.zeros(590), np.full(10, 120)]
    runs = [codes(run) for run in noisy(right, np.repeat([8, 0.3, 30], [400, 590, 10]), 17)]
    honest, right = runs.pop(), codes(right)
    assert verdict(honest, right, runs, 1, zero_point=-128) == "rounding"
    honest[-10:] = -128
    found = compare("y", honest, right, runs, 1, zero_point=-128)
    assert found.is_undecided and found.is_unusual


def test_a_detection_may_change_its_anchor_but_not_vanish():
    def detection(start):
        return codes(np.roll(np.r_[np.full(8, 200), np.zeros(92)], start))

    right, runs = detection(20), [detection(start) for start in (16, 24, 18, 22) * 4]
    assert verdict(detection(23), right, runs, 1, zero_point=-128) == "rounding"
    assert verdict(codes(np.zeros(100)), right, runs, 1, zero_point=-128) == "undecided"


def test_an_output_must_be_nearer_than_that_of_another_input():
    right = np.linspace(0.3, 0.9, 50)
    *runs, given, near = noisy(right, 0.03, 18)
    assert verdict(given, right, runs, 0, others=lambda: [right[::-1]]) == "rounding"
    assert verdict(given, right, runs, 0, others=lambda: [right[::-1], near]) == "undecided"
    assert verdict(right, right, runs, 0, others=lambda: [near]) == "rounding"


def test_fine_rounding_needs_no_other_inputs():
    right = np.linspace(-5, 5, 50)
    (given,), runs = noisy(right, 2e-6, 1, seed=1), noisy(right, 1e-6, 16)
    assert verdict(given, right, runs, 0, others=lambda: pytest.fail("they were computed")) == "rounding"


@pytest.mark.parametrize(("large", "is_undecided"), [(1e6, False), (2.4e7, True)])
def test_the_model_is_run_on_other_inputs(tmp_path, large, is_undecided):
    """The ramp keeps the output's range wide, however little the rounding of `a` leaves of `x`."""
    text = "(float[64] x) => (float[64] y) { a = Add(x, large) b = Sub(a, large) y = Add(b, ramp) }"
    ramp, x = np.linspace(20, 100, 64), np.linspace(-1, 1, 64, dtype=np.float32)
    path = write(tmp_path, text, large=np.float32(large), ramp=ramp)
    spread = Spread(partition(read_signatures(path, [])[0], {}, {"x": x}), frozenset(), 0, lambda *_: None)
    given = onnx_runtime(path, {"x": x + np.float32(large * 2**-26)})["y"]
    found = spread.difference("y", given)
    assert found.largest and (found.is_rounding, found.is_undecided, found.is_unusual) == (True, is_undecided, False)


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


def test_the_last_line_names_the_node_whose_overflow_explains_an_output(ask, tmp_path):
    right = np.load(MODELS / "half_overflow_a.right.npz")["y"]
    np.save(tmp_path / "y.npy", np.zeros_like(right))
    exit_code, said = ask("half_overflow_a", options=["--expected", "y.npy"])
    assert exit_code == 1 and "(operator 1) overflows fp16" in said.splitlines()[-1]
    assert "suspect the export" not in said


def test_an_export_is_suspected_if_the_backend_agrees_with_the_file(command):
    stem = Path(__file__).parents[1] / "importers/executorch/softmax_axis_a"
    result = command("model", f"{stem}.pte", "--input", f"{stem}.in.npz", "--expected", f"{stem}.eager.npz")
    assert result.returncode == 1 and "agrees with the file here: suspect the export" in result.stdout
