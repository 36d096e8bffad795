"""How much arithmetic an operator of a TFLite file is."""

from collections.abc import Mapping

import numpy as np

from ...core import Array
from ..products import multiply_adds
from ..tensors import ModelTensor
from .cutting import OperatorGraph, called_subgraphs, tensor_name
from .storage import listed


def multiply_adds_of(graph: OperatorGraph, number: int, arrays: Mapping[str, Array]) -> int:
    """Estimates it from the shapes of the `arrays`, or else the declared ones. A subgraph that it runs counts once."""

    def shaped(index: int) -> ModelTensor:
        array = arrays.get(tensor_name(index))
        shape = tuple(listed(graph.graph.tensors[index].shape)) if array is None else array.shape
        return ModelTensor(shape, np.dtype(np.float32))

    sides = ([shaped(index) for index in side[number]] for side in (graph.operands, graph.results))
    total = multiply_adds(graph.names[number], *sides, channel_axis=-1)
    for index in called_subgraphs(graph.graph.operators[number]):
        callee = OperatorGraph(graph.file, graph.file.model.subgraphs[index])
        total += sum(multiply_adds_of(callee, inner, {}) for inner in callee.numbers)
    return total
