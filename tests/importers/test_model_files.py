"""Each file of `cases/models` comes with an input, and with the output of its format's reference kernels."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.onnx_files import write
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.importers import read_signatures
from xnn_conform.importers.builder import ModelBuilder
from xnn_conform.importers.partition import partition

pytest.importorskip("ai_edge_litert")

FOLDER = Path(__file__).parents[1] / "cases" / "models"
FILES = sorted(
    path.name for path in FOLDER.iterdir() if path.suffix not in (".npz", ".ptd") and path.stem != "conv_linear"
)
#: The largest difference from the reference, where that is more than fp32's rounding: one code, or the noise of qdint8.
TOLERANCES = {"dynamic_range_conv_batch_grows": 0.06, "int4_blockwise_fc": 0.02, "two_faults": 4e-3}
TOLERANCES |= {"encoder_4bit": 0.01, "int8_classifier_never_runs_whole": 1}


def arrays(file, kind):
    return dict(np.load((FOLDER / file).with_suffix(f".{kind}.npz")))


def signature_of(file):
    return "decode" if "second_signature" in file else None


@pytest.mark.parametrize("file", [file for file in FILES if file not in ("kv_cache_update.tflite", "encoder_4bit.pte")])
def test_an_import_gives_the_reference_outputs(run, file):
    inputs = arrays(file, "input")
    outputs = run(xc.import_model(FOLDER / file, example=inputs, signature=signature_of(file)), inputs)
    for name, right in arrays(file, "right").items():
        tolerance = TOLERANCES.get(Path(file).stem, 1e-5)
        np.testing.assert_allclose(outputs[name], right, rtol=1e-5, atol=tolerance, strict=True)


@pytest.mark.parametrize("file", FILES)
def test_rounding_explains_the_reference_outputs_and_not_others(file):
    source = read_signatures(FOLDER / file, list(filter(None, [signature_of(file)])))[0]
    inputs, sizes = arrays(file, "input"), {}
    source.accept(inputs, sizes)
    spread = Spread(partition(source, sizes, inputs), frozenset(), 0, lambda _share, _runs: None)
    for name, right in arrays(file, "right").items():
        assert spread.difference(name, right).is_rounding
        # One multiplies each rounding by 500, and the other takes the sign of numbers near 0.
        if Path(file).stem not in ("int8_model_refused_at_create", "two_faults"):
            wrong = -right if right.dtype.kind == "f" else right ^ 64
            assert not spread.difference(name, wrong).is_rounding


def test_a_missing_damaged_or_foreign_ptd_file_is_named(tmp_path):
    model, weights = shutil.copy(FOLDER / "separate_weights.pte", tmp_path / "net.pte"), tmp_path / "net.ptd"
    whole = (FOLDER / "separate_weights.ptd").read_bytes()
    with pytest.raises(xc.FileError, match=r"net\.ptd: the model's weights are in a separate"):
        xc.import_model(model)
    key = re.search(rb"[\w.]{12,}", whole)[0]
    for content, cause in [(whole[:-40], "truncated"), (b"text", "FT01"), (whole.replace(key, key[::-1]), "lacks")]:
        weights.write_bytes(content)
        with pytest.raises(xc.FileError, match=cause):
            xc.import_model(model)


def test_an_import_still_refuses_what_it_cannot_express():
    with pytest.raises(xc.FileError, match="DYNAMIC_UPDATE_SLICE"):
        xc.import_model(FOLDER / "kv_cache_update.tflite")


@pytest.mark.parametrize(
    ("file", "layer"),
    [
        ("qdq_grouped_conv.onnx", ("convolution_2d", "qint8", "qcint8")),
        ("int4_blockwise_fc.tflite", ("fully_connected", "qdint8", "qbint4")),
        ("dynamic_range_transpose_conv.tflite", ("deconvolution_2d", "qdint8", "qcint8")),
        ("cnn_int8.pte", ("convolution_2d", "qint8", "qcint8")),
        ("encoder_4bit.pte", ("fully_connected", "qdint8", "qbint4")),
        ("conv_linear.pte", ("fully_connected", "fp32", "fp32")),
    ],
)
def test_a_layer_is_the_one_that_xnnpack_would_get(file, layer):
    nodes = partition(read_signatures(FOLDER / file, [])[0], {}, {}, has_kind=lambda _node: True).subgraph.nodes
    assert layer in [(node.op, *(value.datatype for value in node.inputs[:2])) for node in nodes]


def test_a_damaged_pte_file_is_read_or_refused_with_a_reason(tmp_path):
    whole, random, refused = (FOLDER / "cnn_int8.pte").read_bytes(), np.random.default_rng(0), 0
    for trial in range(40):
        content = bytearray(whole[: len(whole) // 2] if trial == 0 else whole)
        for place in random.integers(8, len(content), 8):
            content[place] = random.integers(256)
        (tmp_path / "model.pte").write_bytes(content)
        try:
            xc.import_model(tmp_path / "model.pte")
        except xc.FileError:
            refused += 1
    assert refused


@pytest.mark.parametrize("file", ["qdq_grouped_conv.onnx", "two_faults.onnx", "rsqrt_of_zero.tflite", "cnn_int8.pte"])
@pytest.mark.parametrize("mistake", [AttributeError, TypeError])
def test_a_mistake_of_ours_is_neither_blamed_on_the_file_nor_left_to_the_host(monkeypatch, file, mistake):
    def append(_builder, _node):
        raise mistake("ours")

    monkeypatch.setattr(ModelBuilder, "append", append)
    with pytest.raises(mistake, match="ours"):
        xc.import_model(FOLDER / file)
    source = read_signatures(FOLDER / file, [])[0]
    with pytest.raises(mistake, match="ours"):
        partition(source, source.usual_sizes(), {})


def test_nan_is_explained_only_where_golden_has_it(tmp_path):
    source = read_signatures(write(tmp_path, "(float[3] x) => (float[3] y) { y = Sqrt(x) }"), [])[0]
    spread = Spread(partition(source, {}, {"x": np.float32([-1, 1, 4])}), frozenset(), 0, lambda _share, _runs: None)
    assert spread.difference("y", np.float32([np.nan, 1, 2])).is_rounding
    assert [spread.difference("y", np.float32(y)).not_finite for y in ([0, 1, 2], [np.nan, 1, np.inf])] == [1, 1]
