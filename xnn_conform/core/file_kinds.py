"""Telling what a file is from its first bytes, for the error when it was given in place of another kind."""

import re
from collections.abc import Collection
from enum import StrEnum

#: How much of a file's start is enough.
HEAD_BYTES = 4096


class FileKind(StrEnum):
    case = "a case file"
    results = "a results file"
    known_failures = "a known-failure file"
    onnx = "an ONNX model"
    tflite = "a TFLite model"
    executorch = "an ExecuTorch model"
    ort = "a file in ONNX Runtime's own .ort format"
    executorch_weights = "a .ptd file of ExecuTorch weights"
    npy = "a .npy file"
    npz = "a .npz file"
    shared_library = "a shared library"
    object_file = "an object file"
    static_library = "a static library"
    header = "a C header"
    archive = "a compressed archive"
    report = "an HTML or XML page"
    lfs_pointer = "a Git LFS pointer"
    empty = "an empty file"


MODELS = (FileKind.onnx, FileKind.tflite, FileKind.executorch)

_JSON_START = rb'(\xef\xbb\xbf)?\s*\{\s*"format"\s*:\s*"xnn-conform/'
#: The first that matches counts.
_STARTS = {
    FileKind.empty: rb"\Z",
    FileKind.tflite: rb".{4}TFL3",
    FileKind.executorch: rb".{4}ET\d\d",
    FileKind.ort: rb".{4}ORTM",
    FileKind.executorch_weights: rb".{4}FT\d\dFH\d\d",
    FileKind.onnx: rb"\x08[\x01-\x3f][\x12\x1a\x22\x28\x32\x3a\x42]",  # ir_version, then another field of a model.
    FileKind.npy: rb"\x93NUMPY",
    FileKind.npz: rb"PK\x03\x04.{26}[^\0]{1,200}?\.npy",
    FileKind.archive: rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|\x28\xb5\x2f\xfd",
    FileKind.object_file: rb"\x7fELF.{12}\x01\x00",
    FileKind.shared_library: rb"\x7fELF.{12}\x03\x00",
    FileKind.static_library: rb"!<(arch|thin)>\n",
    FileKind.lfs_pointer: rb"version https://git-lfs",
    FileKind.report: rb"(?i)\s*<(!doctype html|html|\?xml|testsuite)",
    FileKind.case: _JSON_START + b'case"',
    FileKind.results: _JSON_START + b'results"',
    FileKind.known_failures: rb'(.*\n)?format *= *"xnn-conform/known-failures"',
    FileKind.header: rb"(.*\n)?#pragma once",
}

_ADVICE = {
    FileKind.case: "`xnn-conform replay` runs those",
    FileKind.results: "`xnn-conform report` reads those",
    FileKind.known_failures: "those go with `xnn-conform run --known`",
    **dict.fromkeys(MODELS, "`xnn-conform model` tests those"),
    **dict.fromkeys((FileKind.npy, FileKind.npz), "those go with `xnn-conform model --input` or `--expected`"),
    FileKind.ort: "give `xnn-conform model` the .onnx file that it was converted from",
    FileKind.executorch_weights: "give `xnn-conform model` the .pte file, with this one beside it",
    FileKind.shared_library: "those go with --library",
    FileKind.static_library: "`xnn-conform runner --link` builds a runner from those",
    FileKind.header: "`xnn-conform header` reads those",
    FileKind.archive: "unpack it first",
    FileKind.lfs_pointer: "`git lfs pull` fetches the file itself",
}


def kind_of(head: bytes) -> FileKind | None:
    return next((kind for kind, start in _STARTS.items() if re.match(start, head[:HEAD_BYTES], re.DOTALL)), None)


def wrong_kind(head: bytes, wanted: Collection[FileKind]) -> str | None:
    """Says what a file that starts so is instead, if it is plainly of none of the wanted kinds."""
    found = kind_of(head)
    if found is None or found in wanted:
        return None
    advice = f"; {_ADVICE[found]}" if found in _ADVICE else ""
    models = "an ONNX, TFLite or ExecuTorch model" if found is FileKind.ort else "a model"
    names = models if wanted == MODELS else " or ".join(wanted)
    return f"it is {found}, not {names}{advice}"
