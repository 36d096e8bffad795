"""From a TFLite file to its signatures, each of which can be translated."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from ...core.files import FileError
from ..source import ImportFailure, Port, Source
from ..tensors import Unsupported
from .storage import TfliteFile, declared, listed, name_of
from .translation import translate


def read_tflite(path: Path, data: bytes) -> list[Source]:
    if data[4:8] != b"TFL3":
        raise FileError(path, "it is not a TFLite model: the identifier TFL3 is missing")
    try:
        file = TfliteFile(data)
        signatures = sorted(file.model.signatureDefs or [], key=lambda signature: signature.subgraphIndex)
        if not signatures or signatures[0].subgraphIndex:  # The first subgraph is an entry point in any case.
            signatures.insert(0, schema.SignatureDefT())
        return [_source(file, signature) for signature in signatures]
    except (LookupError, ValueError) as error:
        raise FileError(path, "the TFLite model is truncated or damaged") from error
    except Unsupported as error:
        raise ImportFailure([f"the inputs: {error}"]) from error


def _source(file: TfliteFile, signature: Any) -> Source:
    graph = file.model.subgraphs[signature.subgraphIndex]
    inputs, outputs = _by_name(graph, graph.inputs), _by_name(graph, graph.outputs)
    if not outputs and not signature.subgraphIndex:
        raise ValueError("the outputs are missing")
    return Source(
        [_port(name, graph.tensors[index]) for name, index in inputs.items()],
        list(outputs),
        partial(translate, file, graph, inputs, outputs),
        (signature.signatureKey or b"").decode(errors="replace"),
        _aliases(signature.inputs, inputs),
        _aliases(signature.outputs, outputs),
        _quantization(graph, inputs | outputs),
    )


def _quantization(graph: Any, named: Mapping[str, int]) -> dict[str, tuple[float, int]]:
    return {
        name: (float(given.scale[0]), next(iter(listed(given.zeroPoint)), 0))
        for name, index in named.items()
        if (given := graph.tensors[index].quantization) and given.scale is not None and len(given.scale) == 1
    }


def _by_name(graph: Any, indices: Sequence[int] | None) -> dict[str, int]:
    named: dict[str, int] = {}
    for index in listed(indices):
        name = name_of(graph.tensors[index])
        named[name if name and named.get(name, index) == index else f"{name}#{index}"] = index
    return named


def _aliases(entries: Sequence[Any] | None, named: Mapping[str, int]) -> dict[str, str]:
    names = {index: name for name, index in named.items()}
    return {name_of(entry): names[entry.tensorIndex] for entry in entries or () if entry.tensorIndex in names}


def _port(name: str, entry: Any) -> Port:
    tensor, signature = declared(entry), listed(entry.shapeSignature)
    dims = tuple(
        f"{name}:{axis}" if signature[axis : axis + 1] == [-1] else size for axis, size in enumerate(tensor.shape)
    )
    return Port(name, tensor.dtype, dims, tensor.shape)
