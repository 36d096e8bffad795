"""From a TFLite file to its signatures, each of which can be translated."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...core import Array
from ...core.files import FileError
from ...litert.files import EntryPoint
from ..source import ImportFailure, Port, Source
from ..tensors import Unsupported
from .cutting import Cut, OperatorGraph
from .host import OwnKernels, delegated_parts, lacking_operators
from .storage import TfliteFile, declared, listed, name_of
from .translation import translate


@dataclass(frozen=True, kw_only=True)
class TfliteSource(Source):
    graph: OperatorGraph
    #: The index of each input and output.
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]

    @property
    def entry_point(self) -> EntryPoint:
        if self.graph.graph is self.graph.file.model.subgraphs[0]:
            return EntryPoint("", self.inputs, self.outputs)
        sides = ({name: alias for alias, name in side.items()} for side in (self.input_aliases, self.output_aliases))
        return EntryPoint(self.signature, *sides)

    def handed_to_xnnpack(self) -> Source:
        """Asks the installed LiteRT which operators its delegate takes, and translates those as the delegate does."""
        graph, runnable = self.graph, set(self.graph.numbers).difference(lacking_operators(self.graph))
        try:
            delegated, obstacle = {number for part in delegated_parts(graph, runnable) for number in part}, ""
        except Unsupported as error:
            delegated, obstacle = runnable, f"the installed LiteRT cannot load it with its delegate ({error})"
        whole = partial(translate, _whole(graph), self.inputs, self.outputs, delegated=delegated | graph.companions)
        flags, keeps_nodes = graph.flags(graph.cut(delegated).numbers), len(delegated) < len(graph.numbers)
        return replace(self, translate=whole, flags=flags, keeps_nodes=keeps_nodes, obstacle=obstacle)

    def resized(self, invokes: Sequence[Mapping[str, Array]]) -> Source:
        """LiteRT resizes an input whatever the file declares, if its own kernels can compute with the new shape."""
        ports = list(self.ports)
        for arrays in invokes:
            given = {self.input_aliases.get(name, name): array for name, array in arrays.items()}
            fed = [given.get(port.name, np.zeros(port.usual, port.dtype)) for port in ports]
            if all(
                array.dtype == port.dtype and array.ndim == len(port.dims)
                for port, array in zip(ports, fed, strict=True)
            ):
                opened = [port.opened_for(array.shape) for port, array in zip(ports, fed, strict=True)]
                with suppress(Unsupported):
                    if opened != ports and OwnKernels(replace(_whole(self.graph), inputs=[*self.inputs.values()]))(
                        *fed
                    ):
                        ports = opened
        return replace(self, ports=ports)


def _whole(graph: OperatorGraph) -> Cut:
    return Cut.of_subgraph(graph.file, graph.graph)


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
    return TfliteSource(
        [_port(name, graph.tensors[index]) for name, index in inputs.items()],
        list(outputs),
        partial(translate, Cut.of_subgraph(file, graph), inputs, outputs),
        (signature.signatureKey or b"").decode(errors="replace"),
        _aliases(signature.inputs, inputs),
        _aliases(signature.outputs, outputs),
        _quantization(graph, inputs | outputs),
        graph=OperatorGraph(file, graph),
        inputs=inputs,
        outputs=outputs,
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
