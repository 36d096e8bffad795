"""`model` on a TFLite file: in LiteRT by default, and with the delegate's calls on a library."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import BuiltinOperator

import xnn_conform as xc
from tests.litert.builds import has_the_known_faults
from xnn_conform.importers import read_signatures
from xnn_conform.importers.partition import partition
from xnn_conform.importers.tflite.host import delegated_parts
from xnn_conform.importers.tflite.storage import TfliteFile
from xnn_conform.litert.writing import bytes_of

MODELS, OTHERS = Path(__file__).with_name("models"), Path(__file__).parents[1] / "cases" / "models"
EMPTY_BATCH = [word for step in (0, 1) for word in ("--input", f"qdint8_convolution_empty_batch.step{step}.in.npz")]


def arrays(name):
    return ["--input", f"{name}.in.npz", "--expected", f"{name}.xnn.npz"]


@pytest.fixture
def model(command, tmp_path):
    """Gives the exit code, the last line and the results."""

    def run(name, *options):
        words = [MODELS / word if str(word).endswith(".npz") else word for word in options]
        result = command("model", MODELS / f"{name}.tflite", *words)
        path = tmp_path / "xnn-conform-out/results.json"
        return (
            result.returncode,
            (result.stdout + result.stderr).strip().splitlines()[-1],
            path.exists() and json.loads(path.read_text()),
        )

    return run


@has_the_known_faults
@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("state_recurrent", [], "a group of 3 nodes that ends with operator 5 (READ_VARIABLE)"),
        ("wrong_shape_a", arrays("wrong_shape_a"), "operator 1 (MAXIMUM): wrong shape"),
        ("sparse_int8_a", [], "operator 1 (FULLY_CONNECTED): the backend refuses it"),
        ("cache_key_lacks_bias", [], "operator 1 (FULLY_CONNECTED), with a weight cache file"),
        ("shared_int8_constant_refused", [], "2 nodes that ends with operator 1 (LOGISTIC): the backend refuses it"),
        ("strided_slice_end_0", [], "operator 0 (STRIDED_SLICE): wrong shape"),
        ("transpose_feeds_both_operands", [], "2 nodes that ends with operator 1 (BATCH_MATMUL)"),
        ("qdint8_convolution_empty_batch", EMPTY_BATCH, "; then t4:0=0"),
    ],
)
def test_a_fault_of_litert_is_put_down_to_its_operator(model, name, options, said):
    code, line, results = model(name, *options)
    assert code == 1 and said in line and line.endswith("Tested: litert 2.4.1.")
    (finding,) = results["findings"]
    assert finding["class"] == "bug"
    assert name == "state_recurrent" or (finding["listed"] and not finding["needs_file"])


@has_the_known_faults
def test_a_fault_that_needs_the_file_has_a_private_script_and_can_be_known(model, tmp_path):
    assert model("state_recurrent", "--write-known", "known.toml")[0] == 1
    (script,) = tmp_path.glob("xnn-conform-out/findings/*.private.py")
    without, with_xnnpack = subprocess.check_output([sys.executable, script], text=True).split("With XNNPACK:")
    first, second = (eval(text.split("(1, 64)")[1].splitlines()[0]) for text in (without, with_xnnpack))
    assert abs(np.subtract(first, second)).max() > 1
    assert "MODEL = " not in (tmp_path / "xnn-conform-out/results.json").read_text()
    assert model("state_recurrent", "--known", "known.toml")[0] == 0


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("int32_max", [], "the delegate takes no node of the file"),
        ("tiny_scale_a", arrays("tiny_scale_a"), "1 of the file's 2 nodes (the delegate does not take the others)"),
        ("resized_a", arrays("resized_a"), "rounding explains the expected outputs; no fault found."),
        ("pruned", [], "no fault found."),
    ],
)
def test_what_litert_gets_right_passes(model, name, options, said):
    code, line, _ = model(name, *options)
    assert code == 0 and said in line


def test_an_output_of_another_shape_is_a_bad_file_unless_the_backend_gives_one(model):
    code, line, _ = model("wrong_shape_a", *arrays("wrong_shape_a"), "--backend", "golden")
    assert code == 2 and "has the shape [2, 3], not [1, 3]" in line


def test_a_shape_that_litert_does_not_take_is_refused(model, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros((1, 8, 8, 2), np.float32))
    code, line, _ = model("resized_a", "--input", "x.npy")
    assert code == 2 and "must have the shape [1, 8, 8, 3]" in line


def test_an_overflow_of_fp16_is_no_pass(command):
    path, flag = OTHERS / "half_overflow_a.tflite", ["--flag", "force_fp16_inference"]
    result = command("model", path, *flag, "--input", path.with_suffix(".input.npz"), "--backend", "simd")
    assert result.returncode == 1 and "FAIL: MUL (operator 1) overflows fp16" in result.stdout


@has_the_known_faults
def test_every_report_names_the_nodes(model, tmp_path):
    model("transpose_feeds_both_operands")
    texts = {
        name: (tmp_path / "xnn-conform-out" / name).read_text() for name in ("report.html", "report.md", "junit.xml")
    }
    assert all(
        "TRANSPOSE (operator 0)" in text and "FAIL: wrong_result, in nodes 0, 1" in text for text in texts.values()
    )
    assert texts["report.html"].count('<line class="fault"') == 2 and 'id="operators"' not in texts["report.html"]


def test_the_parts_are_those_of_the_delegate(tmp_path):
    g = xc.Subgraph()
    x = g.input("x", "fp32", (2, 3))
    g.output("y", g.negate(g.abs(g.sign(g.tanh(g.square(x))))))  # The delegate has no SIGN.
    (path := tmp_path / "model.tflite").write_bytes(xc.to_tflite(g))
    (source,) = read_signatures(path, [])
    assert delegated_parts(source.graph, range(5)) == [[0, 1], [3, 4]]


@pytest.mark.parametrize(
    ("name", "nodes"),
    [
        ("fp16_weights", [("fully_connected", "fp16")]),
        ("bmm_const", [("batch_matrix_multiply", "fp32")]),
        ("int32_max", []),
        ("strided_slice_end_0", [("static_slice_v3", "fp32")]),
    ],
)
def test_a_library_gets_the_delegates_forms(name, nodes):
    source = read_signatures(MODELS / f"{name}.tflite", [])[0].handed_to_xnnpack()
    made = partition(source, {}, {}, has_kind=lambda node: True).subgraph.nodes
    assert [(node.op, node.inputs[-1].datatype) for node in made] == nodes


@has_the_known_faults
@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
@pytest.mark.parametrize(
    ("name", "options", "exit_code", "said"),
    [
        ("state_recurrent", [], 1, "input_output_copy_removed"),
        ("pruned", ["--isa", "sse41"], 1, "sparse_mean_keeps_channels_first"),
        ("cache_key_lacks_bias", [], 1, "cache_key_lacks_bias"),
        ("sparse_int8_a", [], 2, "LiteRT cannot load it with its delegate"),
        ("tiny_scale_a", [], 0, "the delegate does not take the others"),
    ],
)
def test_a_real_library_gets_the_delegates_calls(model, name, options, exit_code, said):
    code, line, _ = model(name, "--library", os.environ["XNN_CONFORM_TEST_2026"], *options)
    assert code == exit_code and said in line


def written(folder, define):
    g = xc.Subgraph()
    g.output("y", define(g, g.input("x", "fp32", (2, 40))))
    (path := folder / "model.tflite").write_bytes(xc.to_tflite(g))
    return path


@has_the_known_faults
def test_a_ruined_output_fails_although_the_bounds_leave_it_open(command, tmp_path):
    """The reciprocal square root of 0 is NaN in XNNPACK, and infinite in LiteRT's own kernels."""
    path = written(tmp_path, lambda g, x: g.divide(g.exp(x), g.reciprocal_square_root(x)))
    np.save(tmp_path / "x.npy", np.arange(80, dtype=np.float32).reshape(2, 40) / 80)
    result = command("model", path, "--input", "x.npy")
    assert result.returncode == 1 and "an output has NaN where" in result.stdout and "1 (RSQRT)" in result.stdout


def test_the_operators_around_one_that_litert_lacks_are_judged(command, tmp_path):
    path = written(tmp_path, lambda g, x: g.tanh(g.negate(g.square(x))))
    file = TfliteFile(path.read_bytes()).model
    code = file.operatorCodes[1]
    code.builtinCode = code.deprecatedBuiltinCode = BuiltinOperator.CUSTOM
    code.customCode = "Unheard"
    path.write_bytes(bytes_of(file))
    result = command("model", path)
    assert result.returncode == 2 and "INCOMPLETE: LiteRT lacks the custom operator Unheard" in result.stdout
    assert "Nodes alone: 2 pass." in result.stdout


def test_each_signature_runs_as_it_is_in_the_file(command):
    result = command("model", OTHERS / "fault_in_second_signature.tflite", "--all")
    assert result.stdout.count("Judged: ") == 2 and "The file as it is: 1 of 1 run matched" in result.stdout
