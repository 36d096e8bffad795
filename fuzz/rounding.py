"""Checks `model --expected` both ways on TFLite files:  python -m fuzz.rounding MODEL...

LiteRT's three sets of kernels differ only by rounding. Golden with a fault planted in one layer does not.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from xnn_conform.core import Array, Node
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.golden.formulas import PRODUCTS
from xnn_conform.importers import read_signatures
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


def _verdict(spread: Spread, outputs: Mapping[str, Array]) -> str:
    differences = [spread.difference(name, array) for name, array in outputs.items()]
    if not all(one.is_rounding for one in differences):
        return "not rounding"
    if any(one.is_undecided for one in differences):
        return "undecided"
    if all(one.largest <= one.largest_by_rounding for one in differences):
        return "rounding, within the runs" if any(one.largest for one in differences) else "rounding, equal to golden"
    return "rounding, within the margin"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(paths: tuple[Path, ...]) -> None:
    """Prints, for each set of kernels and each planted fault, whether its difference from golden counts as rounding."""
    counts = Counter[tuple[str, str]]()
    for path in paths:
        source = read_signatures(path, [])[0]
        for seed in range(_SEEDS):
            model, random = partition(source, source.usual_sizes(), {}, seed=seed), np.random.default_rng(seed)
            spread = Spread(model, frozenset(), seed, lambda _share, _runs: None)
            layers = [node for node in model.subgraph.nodes if node.op in PRODUCTS and node.inputs[2:]]
            runs = {name: _litert(path, model, kernels) for name, kernels in _KERNELS.items()}
            runs |= {name: _planted(model, layers[random.integers(len(layers))], one) for name, one in _FAULTS.items()}
            verdicts = {name: _verdict(spread, outputs) for name, outputs in runs.items()}
            counts.update(verdicts.items())
            print(path.name, seed, *verdicts.values(), sep="; ", flush=True)
    for (name, verdict), count in sorted(counts.items()):
        print(f"{name}: {count} {verdict}")


if __name__ == "__main__":
    main()
