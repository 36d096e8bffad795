"""Whether rounding explains a user's outputs: they are held against the spread of runs that all round legally."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node, Value
from ..golden.encoding import decode_operand, encode
from ..golden.formulas import evaluate, only_moves
from ..graph import Case, Subgraph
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
from .overflow import overflowed, step_with_overflow, with_overflow

#: A model of more weights and results than `_LARGE` gets the fewer runs.
_RUNS, _FEWER_RUNS, _LARGE = 16, 8, 2**24
#: What a kernel of the format's own runtime is taken to be good to, in epsilons.
_HOST_EPSILONS = 16
FP16_FLAGS = ("force_fp16_inference", "hint_fp16_inference")


class Spread:
    """Golden's outputs, and those of runs that each move every node's result within its bound."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        model: PartitionedModel,
        flags: frozenset[str],
        seed: int,
        progress: Callable[[float, int], None],
        *,
        overflows: bool = False,
    ) -> None:
        """With `overflows`, fp32 values have only the range of fp16. Raises ValueError if the outputs are unknown."""
        if failed := next((origin for origin in model.hosted if origin.host_failure), None):
            raise ValueError(f"its outputs are unknown, since nothing here runs {failed.label}: {failed.host_failure}")
        self._model, self._flags, self._overflows = model, flags, overflows
        self._step = step_with_overflow if overflows else Evaluation.step
        excerpts, golden = Excerpts(model, Case(Subgraph(), [], flags)), Evaluation(model)
        for node in model.subgraph.nodes:
            self._step(golden, node)
        self._right = golden.outputs()
        self._bounds = {
            excerpts.nodes[index]: _bound(excerpts, index, golden)
            for index in excerpts.indices
            if _rounds_floats(excerpts.nodes[index])
        }
        del golden
        self._random, self._runs = np.random.default_rng([seed, 2]), []
        count = _RUNS if excerpts.elements(excerpts.indices) <= _LARGE else _FEWER_RUNS
        for number in range(count):
            progress(number / count, number)
            self._runs.append(self._disturbed_run(model.inputs).outputs())

    @np.errstate(all="ignore")
    def difference(self, name: str, given: Array) -> Difference:
        """Compares a user's output with golden's and with the spread. Raises ValueError if it cannot be that output."""
        _check_comparable(name, given, right := self._right[name])
        last_rounding = _last_rounding(self._model, name, right, self._bounds)
        _, zero_point = self._model.source.quantization.get(name, (1, 0))
        runs = [run[name] for run in self._runs]
        return compare(name, given, right, runs, last_rounding, zero_point, lambda: [one[name] for one in self._others])

    @cached_property
    def _others(self) -> list[dict[str, Array]]:
        """The outputs for other inputs. Those are the user's with their elements moved, so that they stay in range."""
        inputs, others = self._model.inputs, []
        names = [port.name for port in self._model.source.ports if inputs[port.name].ndim]
        for move in (np.flip, _rolled, partial(_shuffled, self._random)):
            moved = {name: move(inputs[name]) for name in names}
            if any(array.tobytes() != inputs[name].tobytes() for name, array in moved.items()):
                run = self._disturbed_run(inputs | moved)
                outputs = run.outputs()
                if not run.host_failures:
                    others.append(outputs)
        return others

    def _disturbed_run(self, inputs: dict[str, Array]) -> Evaluation:
        run = Evaluation(replace(self._model, inputs=inputs), partial(_disturbed_on_host, self._random), forgets=True)
        for node in self._model.subgraph.nodes:
            result, operands = node.outputs[0], [run[value] for value in node.inputs]
            is_coded = result.datatype in (*QUANTIZED, Datatype.qdint8) and len(node.outputs) == 1
            if only_moves(node) or not (is_coded or node in self._bounds):
                self._step(run, node)
                continue
            computed = with_overflow(node, operands) if self._overflows else (node, operands)
            if result.datatype is Datatype.qdint8:
                run[result] = _quantized_rows(result, unrounded_result(*computed), self._random)
            elif is_coded:
                run[result] = _disturbed_codes(*computed, self._random)
            else:
                numbers = unrounded_result(*computed)
                moved = numbers + _noise(self._random, numbers) * _reach(node, self._bounds[node], numbers, self._flags)
                floats = encode(result, np.where(moved * numbers > 0, moved, numbers))
                run[result] = overflowed(result, floats) if self._overflows else floats
        return run


def _rolled(array: Array) -> Array:
    return np.roll(array, [size // 4 for size in array.shape], range(array.ndim))


def _shuffled(random: np.random.Generator, array: Array) -> Array:
    return random.permutation(array.ravel()).reshape(array.shape)


class OtherShapeError(ValueError):
    """An output has another shape than the model gives. That is a wrong file, or else a fault of the runtime."""


def _check_comparable(name: str, given: Array, right: Array) -> None:
    if given.shape != right.shape:
        raise OtherShapeError(f"the output {name!r} has the shape {list(right.shape)}, not {list(given.shape)}")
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


def _quantized_rows(result: Value, numbers: Array, random: np.random.Generator) -> Array:
    """LiteRT's own kernels may quantize a row about 0, in steps of up to twice XNNPACK's."""
    axes = tuple(range(numbers.ndim - result.num_nonbatch_dims, numbers.ndim))
    step = abs(numbers).max(axes, keepdims=True, initial=FP32.smallest_normal) / 127 * random.uniform(1, 1.25)
    return np.asarray(np.rint(numbers / step) * step)


def _disturbed_codes(node: Node, operands: Sequence[Array], random: np.random.Generator) -> Array:
    """Sends each result to one of the two codes beside it, and to the nearer one more often."""
    result = node.outputs[0]
    if OPS[node.op].family == "unary" and operands[0].itemsize == 1 and operands[0].size > 256:
        table = _disturbed_codes(node, [np.arange(256, dtype=np.uint8).view(operands[0].dtype)], random)
        return np.asarray(table.take(operands[0].view(np.uint8)))
    if OPS[node.op].family == "convolution":  # Most of the work. Beside the noise, the error of fp32 is nothing.
        (numbers,) = evaluate(node, [decode_operand(node, *one).astype(np.float32) for one in enumerate(operands)])
    else:
        numbers = unrounded_result(node, operands)
    return encode(result, numbers + _noise(random, numbers) * ((result.scale or 1) / 2))


def _noise(random: np.random.Generator, numbers: Array) -> Array:
    """Draws noise from -1 to 1. Equal numbers get the same, as they are rounded alike: no pooling averages that out."""
    words = np.ravel(numbers).view(np.uint32)
    mixed: Array = words[::2] ^ words[1::2] if numbers.itemsize == 8 else words.copy()
    for factor in random.integers(2**31, size=2, dtype=np.uint32):
        mixed ^= mixed >> 15
        mixed *= 2 * factor + 1
    return np.reshape(np.multiply(mixed.view(np.int32), 2**-31, dtype=np.float32), numbers.shape)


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
