"""The layers, of the sizes that real models have, on which a cell is compared with a reference build and timed."""

from collections.abc import Iterator
from dataclasses import replace

from ..core import Datatype, Node
from ..findings import Effect
from ..graph import Case
from ..graph.examples import example_like
from ..graph.layer_shapes import padding
from ..graph.layers import layers_of
from ..ops import OPS

#: Models have dozens of these, and generated graphs only a few.
_STACKED, _DEPTH = ("convolution_2d", "depthwise_convolution_2d", "fully_connected"), 70


def layers_to_compare(op: str, datatype: Datatype, seed: int, threads: int) -> Iterator[Case]:
    """Yields the layers that `bench` times in this cell, and stacks of small ones, which are only compared.

    The small layer is left out, since it mostly takes less time than a slowdown must add.
    """
    _, *layers = layers_of(op, datatype)
    for layer in layers:
        yield replace(layer.case(seed), threads=threads, shows={"effect": Effect.slower})
    for node in dict.fromkeys(layer.like for layer in layers if layer.shape == "large" and op in _STACKED):
        if node.inputs[0].datatype is node.outputs[0].datatype and node.inputs[1].is_static:
            yield replace(_stack_of(node), threads=threads)


def _stack_of(node: Node) -> Case:
    """Gives many small layers in a row. Each one's result is an output too, so that later ones cannot fade an error."""
    case = example_like(node, channels=5, side=3, changes=padding(1, 1) if OPS[node.op].family == "convolution" else {})
    values, nodes = case.subgraph.values, case.subgraph.nodes
    for number in range(1, _DEPTH):
        (last,) = nodes[-1].outputs
        result = values[f"output{number}"] = replace(last, name=f"output{number}")
        nodes.append(replace(nodes[0], inputs=(last, *nodes[0].inputs[1:]), outputs=(result,)))
    return case
