"""A model as cases for other commands: whole for `bench`, and layer by layer for `run`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..core import Node
from ..core.files import FileError
from ..graph import Case
from ..importers import read_signatures
from ..importers.fitting import fitting_sizes
from ..importers.partition import Capability, Evaluation, partition
from ..importers.signatures import dims_by_source
from .excerpts import Excerpts, Lookup, pieces
from .sizes import turns_of

#: `run` judges a case in one piece, so a layer of more weights and results than this keeps only its first channels.
_LARGEST_LAYER = 2**23


def whole_cases(path: Path, dims: Mapping[str, list[int]], has_kind: Capability) -> Iterator[tuple[str, Case]]:
    """Yields a named case for each signature and size. It holds all parts, with what the host computes as inputs."""
    for name, excerpts, lookup in _evaluated(path, dims, has_kind):
        yield name, excerpts.case(excerpts.indices, [lookup])


def distinct_excerpts(path: Path, dims: Mapping[str, list[int]], has_kind: Capability) -> Iterator[Case]:
    """Yields a case of each node, and of each group that a backend might fuse, once for each of its shapes."""
    seen = set()
    for _, excerpts, lookup in _evaluated(path, dims, has_kind):
        for part in excerpts.parts(excerpts.indices):
            among = set(part)
            for group in (group for last in part for group in ([last], excerpts.neighbourhood(last, among))):
                outline = tuple(_outline(excerpts.nodes[index]) for index in group)
                is_large = excerpts.elements(group) > _LARGEST_LAYER
                if outline not in seen and not (is_large and group[1:]):
                    seen.add(outline)
                    case = excerpts.case(group, [lookup])
                    yield next(pieces(case))[1] if is_large else case


def _outline(node: Node) -> object:
    values = tuple((value.datatype, value.shape, value.is_static) for value in (*node.inputs, *node.outputs))
    return node.op, tuple(node.params.items()), node.flags, values


def _evaluated(
    path: Path, dims: Mapping[str, list[int]], has_kind: Capability
) -> Iterator[tuple[str, Excerpts, Lookup]]:
    try:
        sources = read_signatures(path, [])
        models = [
            partition(source, fitting_sizes(source, source.checked_sizes(sizes)), {}, has_kind=has_kind)
            for source, own in zip(sources, dims_by_source(sources, dims), strict=True)
            for sizes in turns_of(own)
        ]
    except ValueError as error:
        raise FileError(path, str(error)) from error
    if not any(model.subgraph.nodes for model in models):
        raise FileError(path, "the backend gets none of its nodes; `xnn-conform model` says why")
    for model in filter(lambda model: model.subgraph.nodes, models):
        golden = Evaluation(model)
        for node in model.subgraph.nodes:
            golden.step(node)
        varied = [f"{symbol}={size}" for symbol, size in model.sizes.items() if len(set(dims.get(symbol, ()))) > 1]
        names = [path.stem, *[model.source.signature] * (len(sources) > 1), *varied]
        yield ".".join(filter(None, names)), Excerpts(model), golden.named
