"""The layers, of the sizes that real models have, on which a cell is compared with a reference build and timed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..core import Node
from ..findings import Effect
from ..graph import Case
from ..graph.examples import example_like
from ..ops import OPS, is_quantizer

#: A middle layer of an image model.
_CHANNELS, _SIDE = 64, 28
#: Models have dozens of these, and generated graphs only a few.
_STACKED, _DEPTH = ("convolution_2d", "depthwise_convolution_2d", "fully_connected"), 70


def _padding(width: int) -> dict[str, Any]:
    return {f"input_padding_{edge}": width for edge in ("top", "right", "bottom", "left")}


def _window(side: int, stride: int, filters: int) -> dict[str, Any]:
    sizes = {"filter": (filters, side, side, _CHANNELS), "kernel_height": side, "kernel_width": side}
    return sizes | _padding(side // 2) | {"subsampling_height": stride, "subsampling_width": stride}


#: By operator or family, what makes its example into the other common layers, which have kernels of their own.
_OTHER_LAYERS: dict[str, list[dict[str, Any]]] = {
    "binary": [{"input2": ()}],
    "convolution_2d": [_window(1, 1, _CHANNELS)],
    "depthwise_convolution_2d": [_window(5, 2, 1)],
    "fully_connected": [{"input": (1, 512), "filter": (512, 512), "bias": (512,)}],
    "max_pooling_2d": [{"pooling_height": 3, "pooling_width": 3, "stride_height": 2, "stride_width": 2}],
    **{op: [{"reduction_axes": (3,)}] for op in ("static_sum", "static_mean", "static_max", "static_min")},
}


def layers_like(cases: Iterable[Case], threads: int) -> Iterator[Case]:
    """Yields layers for each combination of datatypes and static weights that these cases of one operator have."""
    kinds: dict[object, Node] = {}
    for case in cases:
        *quantizers, node = case.subgraph.nodes
        if all(map(is_quantizer, quantizers)) and not is_quantizer(node):
            is_product, operands = OPS[node.op].multiplies, (*node.inputs[:2], *node.outputs[:1])
            kinds.setdefault(tuple((one.datatype, is_product and one.is_static) for one in operands), node)
    for node in kinds.values():
        for changes in [{}, *_OTHER_LAYERS.get(node.op, _OTHER_LAYERS.get(OPS[node.op].family, []))]:
            layer = example_like(node, _CHANNELS, _SIDE, changes)
            yield replace(layer, threads=threads, shows={"effect": Effect.slower})
        if node.op in _STACKED and node.inputs[0].datatype is node.outputs[0].datatype and node.inputs[1].is_static:
            yield replace(_stack_of(node), threads=threads)


def _stack_of(node: Node) -> Case:
    """Gives many small layers in a row. Each one's result is an output too, so that later ones cannot fade an error."""
    case = example_like(node, channels=5, side=3, changes=_padding(1) if OPS[node.op].family == "convolution" else {})
    values, nodes = case.subgraph.values, case.subgraph.nodes
    for number in range(1, _DEPTH):
        (last,) = nodes[-1].outputs
        result = values[f"output{number}"] = replace(last, name=f"output{number}")
        nodes.append(replace(nodes[0], inputs=(last, *nodes[0].inputs[1:]), outputs=(result,)))
    return case
