"""ONNX, TFLite and ExecuTorch models as subgraphs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from ..core.file_kinds import HEAD_BYTES, MODELS, FileKind, kind_of
from ..core.files import FileError, parsing, read_bytes, read_head
from ..core.names import unknown_name
from .model import Model
from .packages import require
from .source import ImportFailure, Source

__all__ = ["ImportFailure", "Model", "Source", "import_model", "is_model", "read_signatures"]

_KIND_BY_SUFFIX = {".onnx": FileKind.onnx, ".tflite": FileKind.tflite, ".pte": FileKind.executorch}


def import_model(
    path: os.PathLike[str] | str,
    *,
    dims: Mapping[str, int] | None = None,
    example: Mapping[str, ArrayLike] | None = None,
    ignore_dropout: bool = False,
    signature: str | None = None,
) -> Model:
    """Imports an ONNX, TFLite or ExecuTorch file, or raises FileError with every node that stands in the way.

    `dims` gives sizes to symbolic dimensions. `example` holds some or all of the inputs: their shapes give sizes
    too, and one that a node needs as a constant (axes, a filter) is built in. `ignore_dropout` runs
    NPUMultiHeadAttention for inference whatever its `dropout_prob`. `signature` names a TFLite signature or an
    ExecuTorch method to take in place of the first.
    """
    try:
        sources = read_signatures(Path(path), [signature] if signature else [], ignore_dropout=ignore_dropout)
        return Model(sources[0], dims, example)
    except ImportFailure as failure:
        raise FileError(path, str(failure)) from failure


def read_signatures(path: Path, names: Sequence[str], *, ignore_dropout: bool = False) -> list[Source]:
    """Reads the file's entry points that have these names, or all of them."""
    sources = _read(path, ignore_dropout)
    known = [source.signature for source in sources if source.signature]
    for name in names:
        if name not in known:
            raise FileError(path, unknown_name("signature", name, known) if known else "it has no signatures")
    return [source for source in sources if not names or source.signature in names]


def is_model(path: Path) -> bool:
    """Tells whether a file is a model, by its suffix or its first bytes."""
    return path.suffix.lower() in _KIND_BY_SUFFIX or kind_of(read_head(path) or b"") in MODELS


def _read(path: Path, ignore_dropout: bool) -> list[Source]:
    data = read_bytes(path)
    with parsing(path, data[:HEAD_BYTES], *MODELS):
        kind = found if (found := kind_of(data)) in MODELS else _KIND_BY_SUFFIX.get(path.suffix.lower())
        if kind is FileKind.tflite:
            require(path, "ai_edge_litert")
            from .tflite import read_tflite

            return [replace(one, kind=kind) for one in read_tflite(path, data)]
        if kind is FileKind.executorch:
            from .executorch import read_pte

            return [replace(one, kind=kind) for one in read_pte(path, data)]
        require(path, "onnx", "onnxruntime")
        from .onnx import parse_onnx, source_of

        model = parse_onnx(path, data)
    del data  # It is as large as the model, whose weights are about to be unpacked.
    return [replace(source_of(model, ignore_dropout=ignore_dropout), kind=FileKind.onnx)]
