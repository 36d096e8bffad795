import json
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import onnx_runtime, write

MODELS = Path(__file__).parents[1] / "cases" / "models"


def network(folder, middle):
    """Four layers, with `middle` between the second and the third. It turns `b` into `c`."""
    random = np.random.default_rng(0)
    text = f"""(float[batch, 16] x) => (float[batch, 16] y) {{
        first = MatMul(x, w1) a = Tanh(first) b = MatMul(a, w2) {middle}
        third = MatMul(c, w3) d = Sigmoid(third) y = MatMul(d, w4) }}"""
    return write(folder, text, huge=np.float32(3e38), **{f"w{n}": random.uniform(-1, 1, (16, 16)) for n in range(1, 5)})


def shrunk_case(folder):
    (path,) = (folder / "xnn-conform-out/findings").glob("*.json")
    return path, xc.load_case(path)


def test_a_sound_model_passes_with_a_row_a_node(command, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((5, 16), np.float32))
    result = command("model", network(tmp_path, "c = Abs(b)"), "--input", "x.npy")
    assert result.returncode == 0 and last_line(result).startswith("PASS: no fault found. Tested: simd")
    assert result.stdout.count("fp32 5x16") == 7


def test_a_faulty_node_is_cut_out(command, tmp_path, faulty_backends):
    result = command("model", network(tmp_path, "c = Abs(b)"), "--backend", "Overrun")
    assert result.returncode == 1 and "the first fault is in node 3 (abs" in result.stdout
    path, case = shrunk_case(tmp_path)
    assert (case.ops, command("replay", path, "--backend", "Overrun").returncode) == (["abs"], 1)


def test_a_faulty_fusion_is_cut_out(command, tmp_path, faulty_backends):
    result = command("model", network(tmp_path, "negated = Neg(b) c = Abs(negated)"), "--backend", "BadFusion")
    assert result.returncode == 1 and "a group of" in result.stdout
    assert sorted(shrunk_case(tmp_path)[1].ops) == ["abs", "negate"]


def test_numbers_that_the_model_has_make_no_edge_case(command, tmp_path, faulty_backends):
    path = network(tmp_path, "share = Sigmoid(b) large = Mul(share, huge) c = Sigmoid(large)")
    result = command("model", path, "--backend", "HugeSigmoid", "--fail-on", "bug")
    (finding,) = json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["findings"]
    assert (result.returncode, finding["class"]) == (1, "bug") and "no network has" not in result.stdout
    row = "Sigmoid (node 5 of its graph) | sigmoid | fp32 1x16"
    assert row in (tmp_path / "xnn-conform-out/report.md").read_text()


@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
def test_a_real_fault_is_found_deep_in_a_model(command, tmp_path):
    """The listed fault `log_large`."""
    path = network(tmp_path, "share = Sigmoid(b) large = Mul(share, huge) c = Log(large)")
    result = command("model", path, "--library", os.environ["XNN_CONFORM_TEST_2026"])
    assert (result.returncode, shrunk_case(tmp_path)[1].ops) == (1, ["log"])
    assert command("model", path).returncode == 0


@pytest.mark.parametrize(
    ("options", "complaint"),
    [(["--dim", "bach=2"], "did you mean 'batch'"), (["--dim", "2"], "NAME=SIZE"), (["--input", "model.onnx"], ".npy")],
)
def test_bad_options_are_named(command, tmp_path, options, complaint):
    result = command("model", network(tmp_path, "c = Abs(b)"), *options)
    assert result.returncode == 2 and complaint in result.stderr


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    write(tmp_path, "(float[2] x) => (float[2] y) { y = Abs(x) }")
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "importing.md").read_text(encoding="utf-8")
    names = {"xc": xc}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)
    assert names["outputs"]["y"].tolist() == abs(names["model"].random_inputs(seed=0)["x"]).tolist()


def test_damage_inside_a_compressed_member_gets_one_line(command, tmp_path):
    np.savez_compressed(path := tmp_path / "x.npz", x=np.ones((5, 16), np.float32))
    content = bytearray(path.read_bytes())
    content[55:65] = b"\xff" * 10
    path.write_bytes(content)
    result = command("model", network(tmp_path, "c = Abs(b)"), "--input", path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1) and "damaged" in result.stderr


def last_line(result):
    return result.stdout.splitlines()[-1]


def test_the_parts_around_a_host_node_are_tested_saved_and_reported(command, tmp_path):
    result = command("model", network(tmp_path, "c = Erf(b)"), "--save-parts", "parts", "--threads", 2)
    assert result.returncode == 0 and "in 6 of the file's 7 nodes and 100% of its arithmetic" in last_line(result)
    (run,) = json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["models"]
    assert [one["op"] for one in run["hosted"]] == ["Erf"]
    assert [sizes["batch"] for sizes in run["sizes"]] == [1, 8, 1]
    assert "Erf" in (tmp_path / "xnn-conform-out/report.html").read_text()
    parts = map(xc.load_case, tmp_path.glob("parts/*"))
    assert [(len(part.subgraph.nodes), part.threads) for part in parts] == [(3, 2), (3, 2)]


def test_little_judged_is_incomplete(command, tmp_path, faulty_backends):
    result = command("model", network(tmp_path, "c = Abs(b)"), "--backend", "Idle")
    assert result.returncode == 2 and last_line(result).startswith("INCOMPLETE")


def test_a_refused_layer_of_a_kind_that_the_backend_has_comes_first(command, tmp_path, faulty_backends):
    text = "(float[2, 3, 4] x) => (float[2, 3, 4] y) { a = Abs(x) y = Abs(a) }"
    result = command("model", write(tmp_path, text), "--backend", "Choosy")
    assert result.returncode == 2 and "2 Abs, such as" in result.stdout.splitlines()[1]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["Stale", "NoGrowth"])
def test_a_fault_after_another_size_is_found_unless_the_size_is_fixed(command, tmp_path, faulty_backends, backend):
    path = network(tmp_path, "c = Abs(b)")
    result = command("model", path, "--backend", backend)
    assert result.returncode == 1 and "node 0" in last_line(result) and "after other sizes" in result.stdout
    assert command("model", path, "--backend", backend, "--dim", "batch=3").returncode == 0
    assert command("model", path, "--backend", backend, "--dim", "batch=3", "--dim", "batch=4").returncode == 1


@pytest.mark.slow
def test_a_fault_that_needs_distant_nodes_is_cut_out(command, tmp_path, faulty_backends):
    result = command("model", network(tmp_path, "c = Abs(b)"), "--backend", "LongGraphs")
    assert result.returncode == 1 and "a group of 7 nodes" in last_line(result)


@pytest.mark.slow
def test_expected_outputs_decide_the_exit_code(command, tmp_path):
    path, x = network(tmp_path, "c = Erf(b)"), np.linspace(-1, 1, 32, dtype=np.float32).reshape(2, 16)
    np.savez(tmp_path / "x.npz", x=x)
    right = onnx_runtime(path, {"x": x})["y"]
    for y, exit_code in ((right, 0), (right * 1.001, 1), (right[:1], 2)):
        np.savez(tmp_path / "y.npz", y=y)
        assert command("model", path, "--input", "x.npz", "--expected", "y.npz").returncode == exit_code
    result = command("model", path, "--expected", "y.npz")
    assert result.returncode == 2 and "--input lacks 'x'" in result.stderr


@pytest.mark.slow
def test_ctrl_c_keeps_the_nodes_so_far(command, tmp_path, faulty_backends):
    """The backend hangs at the first abs, which is the fourth node."""
    process = command("model", network(tmp_path, "c = Abs(b)"), "--backend", "Announced", wait=False)
    while not (tmp_path / "reached").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "the run is partial" in process.communicate()[0] and process.returncode == 2
    assert json.loads((tmp_path / "xnn-conform-out/results.json").read_text())["models"][0]["judged_nodes"] >= 3


@pytest.mark.slow
def test_run_keeps_to_a_model_and_bench_times_it(command, tmp_path, faulty_backends):
    path, results = network(tmp_path, "c = Abs(b)"), tmp_path / "xnn-conform-out/results.json"
    assert command("run", "--model", path, "--backend", "Overrun", "--examples", 2, "--jobs", 1).returncode == 1
    verdicts = {cell["op"]: cell["verdict"] for cell in json.loads(results.read_text())["cells"]}
    assert verdicts == {"abs": "fail", "fully_connected": "pass", "sigmoid": "pass", "tanh": "pass"}
    sizes = ["--dim", "batch=1", "--dim", "batch=4"]
    assert command("bench", path, "--backend", "simd", "--threads", 1, "--time", 0.01, *sizes).returncode == 0
    assert [one["workload"] for one in json.loads(results.read_text())["timings"]] == ["model.batch=1", "model.batch=4"]


@pytest.mark.parametrize(
    ("build", "file", "options", "exit_code", "said"),
    [
        ("2026", "int8_model_refused_at_create.tflite", [], 2, "refuses node 1 (depthwise_convolution_2d"),
        ("2026", "int8_classifier_never_runs_whole.tflite", [], 0, "1 of the file's 2 nodes"),
        ("2026", "kv_cache_update.tflite", [], 0, "2 of the file's 3 nodes"),
        ("2026", "fault_in_second_signature.tflite", [], 1, "in the signature 'decode'"),
        ("2026", "fault_in_second_signature.tflite", ["--signature", "prefill"], 0, "no fault found"),
        ("2024", "dynamic_range_conv_batch_grows.tflite", [], 1, "x:0=1; then x:0=8"),
        ("2026", "wrong_under_forced_fp16.onnx", ["--flag", "force_fp16_inference"], 1, "ends with node 17"),
        ("2026", "two_faults.onnx", [], 1, "ends with node 17"),
        ("2026", "rsqrt_of_zero.tflite", ["--input", MODELS / "rsqrt_of_zero.input.npz"], 0, "NaN for infinity"),
    ],
)
def test_real_faults_of_small_models(command, build, file, options, exit_code, said):
    if not (library := os.environ.get(f"XNN_CONFORM_TEST_{build}")):
        pytest.skip("needs a real build")
    pytest.importorskip("ai_edge_litert")
    launcher = os.environ.get(f"XNN_CONFORM_TEST_{build}_LAUNCHER", "")
    result = command("model", MODELS / file, "--library", library, "--launcher", launcher, *options)
    assert result.returncode == exit_code and said in last_line(result)


def test_a_script_may_override_a_count_and_is_told_so(command, tmp_path):
    words = ["--backend", "golden", "--op", "abs", "--datatype", "fp32", "--examples", 1]
    result = command("run", *words, "--seed", 1, "--seed", 2)
    assert result.returncode == 0 and "--seed is given twice, and the last one counts" in result.stderr
    assert json.loads((tmp_path / "xnn-conform-out" / "results.json").read_text())["runs"][0]["seed"] == 2


def test_an_open_dimension_is_made_long_enough_for_the_windows(command):
    pytest.importorskip("onnx")
    run = command("model", Path(__file__).with_name("long_window.onnx"))
    assert run.returncode == 0 and "Judged: 3 of the file's 3 nodes" in run.stdout
