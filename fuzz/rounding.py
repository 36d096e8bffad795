"""Checks `model --expected` both ways on TFLite files:  python -m fuzz.rounding MODEL...

LiteRT's three sets of kernels differ only by rounding. Golden with a fault planted in one layer does not, and nor does
the output of another input, or one whose scores are erased.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from xnn_conform.core import Array, Node
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.golden.formulas import PRODUCTS
from xnn_conform.importers import Source, read_signatures
from xnn_conform.importers.partition import Evaluation, PartitionedModel, partition
from xnn_conform.importers.stepping import golden_results

_SEEDS = 3
_KERNELS = {
    "LiteRT's reference kernels": OpResolverType.BUILTIN_REF,
    "LiteRT without XNNPACK": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "LiteRT with XNNPACK": OpResolverType.AUTO,
}


def _without_last_channels(node: Node, operands: list[Array]) -> Array:
    """As a kernel that forgets the remainder of its loop."""
    weights = operands[1].copy()
    weights[..., -max(weights.shape[-1] // 8, 1) :] = node.inputs[1].zero_point
    inputs = (node.inputs[0], replace(node.inputs[1], data=weights), *node.inputs[2:])
    return golden_results(replace(node, inputs=inputs), operands)[0]


def _without_bias(node: Node, operands: list[Array]) -> Array:
    return golden_results(replace(node, inputs=node.inputs[:2]), operands[:2])[0]


def _with_shifted_channels(node: Node, operands: list[Array]) -> Array:
    return np.roll(golden_results(node, operands)[0], 1, -1)


_FAULTS = {
    "a layer drops an eighth of its channels": _without_last_channels,
    "a layer drops its bias": _without_bias,
    "a layer shifts its channels by one": _with_shifted_channels,
}


def _litert(path: Path, model: PartitionedModel, kernels: OpResolverType) -> dict[str, Array]:
    interpreter = Interpreter(str(path), experimental_op_resolver_type=kernels, num_threads=1)
    interpreter.allocate_tensors()
    for entry, port in zip(interpreter.get_input_details(), model.source.ports, strict=True):
        interpreter.set_tensor(entry["index"], model.inputs[port.name])
    interpreter.invoke()
    outputs = [interpreter.get_tensor(entry["index"]) for entry in interpreter.get_output_details()]
    return dict(zip(model.source.output_names, outputs, strict=True))


def _planted(model: PartitionedModel, layer: Node, fault: Callable[[Node, list[Array]], Array]) -> dict[str, Array]:
    run = Evaluation(model)
    for node in model.subgraph.nodes:
        run.step(node)
        if node is layer:
            run[node.outputs[0]] = fault(node, [run[value] for value in node.inputs])
    return run.outputs()


def _erased(source: Source, outputs: Mapping[str, Array], output: int, axis: int, start: int) -> dict[str, Array]:
    name = source.output_names[output]
    erased = outputs[name].copy()
    erased.swapaxes(0, axis)[start:] = source.quantization.get(name, (1, 0))[1]
    return {**outputs, name: erased}


def _as_input(source: Source, image: Array) -> dict[str, Array]:
    """Fits an RGB image of bytes to the model's only input, as floats from 0 to 1 or as the codes of a full range."""
    (port,) = source.ports
    _, height, width, channels = source.shapes(source.usual_sizes())[port.name]
    rows, columns = np.arange(height) * image.shape[0] // height, np.arange(width) * image.shape[1] // width
    pixels = image[None, rows[:, None], columns, :channels].astype(np.float64)
    numbers = pixels / 255 if port.dtype.kind == "f" else pixels + np.iinfo(port.dtype).min
    return {port.name: numbers.astype(port.dtype)}


def _verdict(spread: Spread, outputs: Mapping[str, Array]) -> str:
    differences = [spread.difference(name, array) for name, array in outputs.items()]
    if not all(one.is_rounding for one in differences):
        return "not rounding"
    if any(one.is_undecided for one in differences):
        return "undecided"
    return "rounding" if any(one.largest for one in differences) else "equal to golden"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--image",
    "images",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A .npy file of RGB bytes, to use in place of random inputs. Repeatable.",
)
@click.option(
    "--scores",
    type=(int, int, int),
    default=(0, 0, 0),
    metavar="OUTPUT AXIS START",
    help="Where the scores to erase are.  [default: all of the first output]",
)
def main(paths: Sequence[Path], images: Sequence[str], scores: tuple[int, int, int]) -> None:
    """Prints, for right outputs and for each kind of wrong one, how often the difference counts as rounding."""
    counts = Counter[tuple[str, str]]()
    for path in paths:
        source = read_signatures(path, [])[0]
        inputs = [_as_input(source, np.load(image)) for image in images] or [{}] * _SEEDS
        models = [partition(source, source.usual_sizes(), given, seed=seed) for seed, given in enumerate(inputs)]
        delegated = [_litert(path, model, OpResolverType.AUTO) for model in models]
        for seed, model in enumerate(models):
            spread, random = Spread(model, frozenset(), seed, lambda _share, _runs: None), np.random.default_rng(seed)
            layers = [node for node in model.subgraph.nodes if node.op in PRODUCTS and node.inputs[2:]]
            runs = [(name, _litert(path, model, kernels)) for name, kernels in _KERNELS.items()]
            runs += [
                (name, _planted(model, layers[random.integers(len(layers))], one)) for name, one in _FAULTS.items()
            ]
            runs += [("erased scores", _erased(source, delegated[seed], *scores))]
            runs += [("another input", outputs) for outputs in delegated if outputs is not delegated[seed]]
            verdicts = [(name, _verdict(spread, outputs)) for name, outputs in runs]
            counts.update(verdicts)
            print(path.name, seed, *(verdict for _, verdict in verdicts), sep="; ", flush=True)
    for (name, verdict), count in sorted(counts.items()):
        print(f"{name}: {count} {verdict}")


if __name__ == "__main__":
    main()
