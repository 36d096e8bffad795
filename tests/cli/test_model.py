import os
import re
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import write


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
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "PASS: no fault found.")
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


@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
def test_a_real_fault_is_found_deep_in_a_model(command, tmp_path):
    """The fault of `cases/faults/log_large.json`."""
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
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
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
