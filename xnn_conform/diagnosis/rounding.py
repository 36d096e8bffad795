"""Whether rounding explains a user's outputs: they are held against the spread of runs that all round legally."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node, Value
from ..golden.encoding import encode
from ..golden.formulas import only_moves
from ..importers.partition import Evaluation, PartitionedModel
from ..importers.stepping import unrounded_result
from ..importers.tensors import Recipe
from ..judge import Expectation
from ..judge.precision import FORMATS, FP32, Precision
from ..ops import OPS
from ..ops.work import multiply_adds
from ..results import Difference
from ..runtime import XNNPACK
from .comparison import compare
from .excerpts import Excerpts, pieces

#: A model of more weights and results than `_LARGE` gets the fewer runs.
_RUNS, _FEWER_RUNS, _LARGE = 16, 6, 2**24
#: What a kernel of the format's own runtime is taken to be good to, in epsilons.
_HOST_EPSILONS = 16
FP16_FLAGS = ("force_fp16_inference", "hint_fp16_inference")


class Spread:
    """Golden's outputs, and those of runs that each move every node's result within its bound."""

    @np.errstate(all="ignore")
    def __init__(
        self, model: PartitionedModel, flags: frozenset[str], seed: int, progress: Callable[[float, int], None]
    ) -> None:
        """Raises ValueError if the model's outputs cannot be computed."""
        if failed := next((origin for origin in model.hosted if origin.host_failure), None):
            raise ValueError(f"its outputs are unknown, since nothing here runs {failed.label}: {failed.host_failure}")
        excerpts, golden = Excerpts(model, flags), Evaluation(model)
        for node in model.subgraph.nodes:
            golden.step(node)
        self._model, self._right = model, golden.outputs()
        self._bounds = {
            excerpts.nodes[index]: _bound(excerpts, index, golden)
            for index in excerpts.indices
            if _rounds_floats(excerpts.nodes[index])
        }
        random, self._runs = np.random.default_rng([seed, 2]), []
        count = _RUNS if excerpts.elements(excerpts.indices) <= _LARGE else _FEWER_RUNS
        for number in range(count):
            progress(number / count, number)
            self._runs.append(_disturbed_run(model, self._bounds, flags, random))

    @np.errstate(all="ignore")
    def difference(self, name: str, given: Array) -> Difference:
        """Compares a user's output with golden's and with the spread. Raises ValueError if it cannot be that output."""
        _check_comparable(name, given, right := self._right[name])
        last_rounding = _last_rounding(self._model, name, right, self._bounds)
        return compare(name, given, right, [run[name] for run in self._runs], last_rounding)


def _check_comparable(name: str, given: Array, right: Array) -> None:
    if given.shape != right.shape:
        raise ValueError(f"the output {name!r} has the shape {list(right.shape)}, not {list(given.shape)}")
    if given.dtype.kind not in "biuf" or (right.dtype.kind in "biu" and (given != np.rint(given)).any()):
        raise ValueError(f"the output {name!r} is {right.dtype}, which cannot hold this {given.dtype} array")


def _rounds_floats(node: Node) -> bool:
    return node.outputs[0].datatype.is_float and len(node.outputs) == 1 and not only_moves(node)


def _bound(excerpts: Excerpts, index: int, golden: Evaluation) -> Array:
    """Half the width of the judge's interval for each element of a node's result, or 0 where that is open."""
    case = excerpts.case([index], [golden.named])
    halves = []
    for _, piece in pieces(case):
        (allowed,) = Expectation(piece, XNNPACK).outputs(0).values()
        halves.append(np.nan_to_num((allowed.stored.high - allowed.stored.low) / 2, posinf=0).astype(np.float32))
    return halves[0] if len(halves) == 1 else np.concatenate(halves, -1)


def _disturbed_run(
    model: PartitionedModel, bounds: Mapping[Node, Array], flags: frozenset[str], random: np.random.Generator
) -> dict[str, Array]:
    run = Evaluation(model, partial(_disturbed_on_host, random))
    for node in model.subgraph.nodes:
        result = node.outputs[0]
        is_coded = result.datatype in (*QUANTIZED, Datatype.qdint8) and len(node.outputs) == 1 and not only_moves(node)
        if not is_coded and node not in bounds:
            run.step(node)
            continue
        numbers = unrounded_result(node, [run[value] for value in node.inputs])
        noise = _noise(random, numbers)
        if result.datatype is Datatype.qdint8:
            # LiteRT's own kernels may quantize a row about 0, in steps of up to twice XNNPACK's.
            axes = tuple(range(numbers.ndim - result.num_nonbatch_dims, numbers.ndim))
            step = abs(numbers).max(axes, keepdims=True, initial=FP32.smallest_normal) / 127
            step *= random.uniform(1, 1.25)
            run[result] = np.rint(numbers / step) * step
        elif result.scale:  # Each goes to one of the two codes beside it, and to the nearer one more often.
            run[result] = encode(result, numbers + noise * result.scale / 2)
        else:
            moved = numbers + noise * _reach(node, bounds[node], numbers, flags)
            run[result] = encode(result, np.where(moved * numbers > 0, moved, numbers))
    return run.outputs()


def _noise(random: np.random.Generator, numbers: Array) -> Array:
    """Draws noise from -1 to 1. Equal numbers get the same, as they are rounded alike: no pooling averages that out."""
    mixed = np.array(numbers, np.float64, ndmin=1).view(np.uint64)
    for factor in random.integers(2**63, size=2, dtype=np.uint64):
        mixed = (mixed ^ mixed >> 32) * (2 * factor + 1)
    return np.reshape(mixed / 2**63 - 1, numbers.shape)


def _reach(node: Node, bound: Array, numbers: Array, flags: frozenset[str]) -> Array:
    """How far to move a result. A sum's bound is for the worst case of each of its roundings, and would explain all.

    Real roundings add up as the root of their number. Each is as large as a partial sum, which is about the result,
    plus the terms' magnitudes over that root if their signs differ.
    """
    terms, halved = _terms(node), not flags.isdisjoint(FP16_FLAGS)
    roundoff = Precision.of(node, XNNPACK, halved=halved).accumulator.epsilon / 2
    return np.asarray(np.minimum(bound, 2 * bound / terms + math.sqrt(terms) * roundoff * abs(numbers)))


def _terms(node: Node) -> float:
    shapes = {value: value.shape or () for value in (*node.inputs, *node.outputs)}
    is_reduction = OPS[node.op].family == "reduction"
    total = math.prod(shapes[node.inputs[0]]) if is_reduction else multiply_adds(node, shapes)
    return max(total / max(math.prod(shapes[node.outputs[0]]), 1), 1)


def _disturbed_on_host(random: np.random.Generator, recipe: Recipe, array: Array) -> Array:
    if not recipe.is_rounded or not array.size:
        return array
    noise = _noise(random, numbers := array.astype(np.float64))
    if array.dtype.kind in "iu" and array.itemsize <= 2:  # Codes. A quarter of them move by one.
        limits = np.iinfo(array.dtype)
        return np.asarray(np.clip(numbers + np.rint(noise * 2 / 3), limits.min, limits.max), array.dtype)
    if array.dtype.kind not in "fV":
        return array
    # A small result may be what is left of large terms. Whole numbers are masks and counts, which are exact.
    is_inexact = np.isfinite(numbers) & (numbers != np.rint(numbers))
    sizes = abs(numbers) + (np.median(abs(numbers[is_inexact])) if is_inexact.any() else 0)
    moved = numbers + noise * sizes * _HOST_EPSILONS * _epsilon(array)
    return np.asarray(np.where(is_inexact & (moved * numbers > 0), moved, numbers), array.dtype)


def _epsilon(floats: Array) -> float:
    """No runtime is asked for more than fp32's precision."""
    return next((one.epsilon for datatype, one in FORMATS.items() if datatype.storage == floats.dtype), FP32.epsilon)


def _last_rounding(model: PartitionedModel, name: str, array: Array, bounds: Mapping[Node, Array]) -> Array | float:
    """What the last rounding alone may do to each element of an output, even if no run happened to show it."""
    recipe = model.outputs[name]
    if array.dtype.kind in "biu":
        return float(array.dtype.kind != "b" and array.itemsize <= 2)
    # No run disturbs the constants that were folded, which the user's runtime may have rounded otherwise.
    epsilon = max(_epsilon(array), _HOST_EPSILONS * FP32.epsilon)
    allowance = abs(array.astype(np.float64)) * epsilon
    writers = {value: node for node in model.subgraph.nodes for value in node.outputs}
    value = None if recipe.function else next((one for one in recipe.sources if isinstance(one, Value)), None)
    if value in writers and writers[value] in bounds:
        allowance = np.maximum(allowance, bounds[writers[value]])
    while value in writers and (only_moves(writers[value]) or writers[value].op == "convert"):
        value = writers[value].inputs[0]
        if value.scale:
            return np.asarray(allowance + value.scale * 1.001)
    return np.asarray(allowance)
