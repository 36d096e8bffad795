"""Finding the node at which an fp32 model overflows, when a runtime computes it in fp16."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core import Array, Datatype, Node, Value
from ..importers.builder import Origin
from ..importers.partition import Evaluation, PartitionedModel
from ..importers.stepping import golden_results
from ..judge.precision import FP16

#: The least number that fp16 rounds to infinity: halfway between its largest, 65504, and 2 ** 16.
_TOO_LARGE = 65520


@np.errstate(all="ignore")
def first_overflow(model: PartitionedModel) -> Origin | None:
    """Finds the file's first node with an operand or a result that fp32 holds and fp16 does not, on the model's inputs.

    An overflow that changes no output does not count. A mask of -1e9 before a softmax works as well when it is -inf.
    """
    nodes, golden, places = model.subgraph.nodes, Evaluation(model, forgets=True), []
    for place, node in enumerate(nodes):
        golden.step(node)
        if any(_too_large(value, golden[value]).any() for value in (*node.inputs, *node.outputs)):
            places.append(place)
    right = golden.outputs()

    def spoils(last: int) -> bool:
        """Says whether the outputs change if the nodes up to `last` overflow."""
        run = Evaluation(model, forgets=True)
        for place, node in enumerate(nodes):
            if place > last:
                run.step(node)
            else:
                step_with_overflow(run, node)
        return not _are_close(run.outputs(), right)

    if not places or not spoils(places[-1]):
        return None
    return model.origins[places[bisect_left(places, True, hi=len(places) - 1, key=spoils)]]


def step_with_overflow(run: Evaluation, node: Node) -> None:
    """Computes a node as golden does, but with the range of fp16."""
    results = golden_results(*with_overflow(node, [run[value] for value in node.inputs]))
    for value, result in zip(node.outputs, results, strict=True):
        run[value] = overflowed(value, result)


def with_overflow(node: Node, operands: Sequence[Array]) -> tuple[Node, list[Array]]:
    """Gives a node and its operands with infinities wherever fp16 would have them, in its weights too."""
    arrays = list(map(overflowed, node.inputs, operands))
    pairs = zip(node.inputs, arrays, strict=True)
    inputs = tuple(value if value.data is None else replace(value, data=array) for value, array in pairs)
    return replace(node, inputs=inputs), arrays


def overflowed(value: Value, array: Array) -> Array:
    """Replaces the elements of an fp32 value that are too large for fp16 by infinities."""
    too_large = _too_large(value, array)
    return np.where(too_large, np.copysign(np.float32(np.inf), array), array) if too_large.any() else array


def _too_large(value: Value, array: Array) -> Array:
    if value.datatype is not Datatype.fp32:
        return np.zeros((), bool)
    return np.asarray((abs(array) >= _TOO_LARGE) & np.isfinite(array))


def _are_close(outputs: Mapping[str, Array], right: Mapping[str, Array]) -> bool:
    return all(
        array.shape == right[name].shape
        and np.allclose(array.astype(float), right[name].astype(float), FP16.epsilon, FP16.smallest_normal, True)
        for name, array in outputs.items()
    )
