"""Each command that reads a file says what is the matter with a file of any other kind."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.results import Results, results_text

TESTS = Path(__file__).parents[1]
MODELS = ("net.onnx", "net.tflite", "net.pte")

#: Each file, and what an error must call it.
KINDS = {
    "case.json": "a case file",
    "results.json": "a results file",
    "known.toml": "a known-failure file",
    "net.onnx": "an ONNX model",
    "net.tflite": "a TFLite model",
    "net.pte": "an ExecuTorch model",
    "net.ort": "a file in ONNX Runtime's own .ort format",
    "net.ptd": "a .ptd file of ExecuTorch weights",
    "x.npy": "a .npy file",
    "x.npz": "a .npz file",
    "toy.so": "a shared library",
    "toy.a": "a static library",
    "xnnpack.h": "a C header",
    "case.json.gz": "a compressed archive",
    "report.html": "an HTML or XML page",
    "pointer.tflite": "a Git LFS pointer",
    "empty": "an empty file",
}

#: Each place for a file, and the files that belong there. The one model that needs no package stands for all.
PLACES = {
    "replay {} --backend golden": ["case.json"],
    "check {}": ["case.json"],
    "bench {} --backend golden": ["case.json", *MODELS],
    "report {}": ["results.json"],
    "report results.json --baseline {}": ["results.json"],
    "run --baseline {}": ["results.json"],
    "run --known {}": ["known.toml"],
    "run --write-known {}": ["known.toml"],
    "run --backend golden --model {}": MODELS,
    "model {}": MODELS,
    "model net.pte --input {}": ["x.npy", "x.npz"],
    "model net.pte --expected {}": ["x.npy", "x.npz"],
    "run --library {}": ["toy.so"],
    "replay case.json --library {}": ["toy.so"],
    "model net.pte --library {}": ["toy.so"],
    "bench --library {}": ["toy.so"],
    "header {}": ["xnnpack.h"],
    "runner --out runner --link {}": ["toy.a", "toy.so"],
}


@pytest.fixture(scope="module")
def files(tmp_path_factory, toy):
    folder = tmp_path_factory.mktemp("files")
    copies = {
        "case.json": min(TESTS.glob("cases/vectors/*.json")),
        "net.onnx": TESTS / "cases/models/reducel2_fp16.onnx",
        "net.tflite": TESTS / "cases/models/rsqrt_of_zero.tflite",
        "net.pte": TESTS / "cases/models/conv_linear.pte",
        "toy.so": toy,
    }
    for name, source in copies.items():
        shutil.copy(source, folder / name)
    contents = {
        "results.json": results_text(Results()).encode(),
        "known.toml": b'# Ours.\nformat = "xnn-conform/known-failures"\nversion = 2\n',
        "net.ort": b"\x18\0\0\0ORTM" + bytes(24),
        "net.ptd": b"\x48\0\0\0FT01FH01" + bytes(24),
        "toy.a": b"!<arch>\n",
        "xnnpack.h": b"// XNNPACK\n#pragma once\nenum xnn_status xnn_deinitialize(void);\n",
        "case.json.gz": gzip.compress((folder / "case.json").read_bytes()),
        "report.html": b"<!DOCTYPE html>\n<html></html>",
        "pointer.tflite": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
        "empty": b"",
        "notes.txt": b"Some notes, in no format at all.\n" * 4,
        "noise.dat": b"\x1c\0\0\0" + np.random.default_rng(0).bytes(300),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    np.save(folder / "x.npy", np.ones(2))
    np.savez(folder / "x.npz", x=np.ones(2))
    (folder / "folder").mkdir()
    return folder


@pytest.fixture
def error_of(files, monkeypatch):
    monkeypatch.chdir(files)

    def run(words):
        result = CliRunner().invoke(main, words.split(), catch_exceptions=False)
        assert result.exit_code == 2, words
        return result.stderr.splitlines()[-1]

    return run


@pytest.mark.parametrize("place", PLACES)
def test_a_file_of_another_kind_is_named(error_of, place):
    wrong = [name for name in KINDS if name not in PLACES[place]]
    if place.startswith(("replay {}", "run --backend golden --model")):  # These start a worker first, which is slow.
        wrong = wrong[:: len(wrong) - 1]
    for name in wrong:
        assert error_of(place.format(name)).startswith(f"Error: {name}: it is {KINDS[name]}, not ")


@pytest.mark.parametrize("place", [place for place in PLACES if "--li" not in place])
def test_a_file_of_no_known_kind_is_said_not_to_be_the_wanted_one(error_of, place):
    for name in ("notes.txt", "noise.dat"):
        error = error_of(place.format(name))
        assert any(words in error for words in (f"{name}: it is not a", f"{name} declares no", "pip install onnx"))


def test_a_file_of_no_known_kind_is_no_library(error_of):
    assert "it is not a shared library" in error_of("replay case.json --library notes.txt")


@pytest.mark.parametrize("place", [place for place in PLACES if "--model" not in place])
def test_a_folder_or_a_missing_file_is_named(error_of, place):
    assert "folder" in error_of(place.format("folder"))
    if "--write-known" not in place:
        assert "absent" in error_of(place.format("absent"))


def test_a_model_is_known_by_its_contents(files, tmp_path):
    shutil.copy(files / "net.pte", model := tmp_path / "net.bin")
    words = ["bench", str(model), "--backend", "golden", "--threads", "1", "--time", "0.01", "--out", str(tmp_path)]
    assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
