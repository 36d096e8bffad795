"""ONNX and TFLite models as subgraphs."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from numpy.typing import ArrayLike

from ..core.files import FileError, read_bytes
from .model import ImportFailure, Model, Source

__all__ = ["ImportFailure", "Model", "import_model", "read_model"]


def import_model(
    path: os.PathLike[str] | str,
    *,
    dims: Mapping[str, int] | None = None,
    example: Mapping[str, ArrayLike] | None = None,
    ignore_dropout: bool = False,
) -> Model:
    """Imports an ONNX or TFLite file, or raises FileError with every node that stands in the way.

    `dims` gives sizes to symbolic dimensions. `example` holds some or all of the inputs: their shapes give sizes
    too, and one that a node needs as a constant (axes, a filter) is built in. `ignore_dropout` runs
    NPUMultiHeadAttention for inference whatever its `dropout_prob`.
    """
    try:
        return Model(read_model(Path(path), ignore_dropout=ignore_dropout), dims, example)
    except ImportFailure as failure:
        raise FileError(path, str(failure)) from failure


def read_model(path: Path, *, ignore_dropout: bool) -> Source:
    data = read_bytes(path)
    if data[4:8] == b"TFL3" or path.suffix.lower() == ".tflite":
        _require(path, "ai_edge_litert")
        from .tflite import read_tflite

        return read_tflite(path, data)
    _require(path, "onnx")
    from .onnx import read_onnx

    return read_onnx(path, data, ignore_dropout=ignore_dropout)


def _require(path: Path, module: str) -> None:
    if find_spec(module) is None:
        package = module.replace("_", "-")
        raise FileError(path, f"reading it needs the package {package}: pip install {package}")
