"""Real models on simd, XNNPACK and their own runtimes:  python -m benchmarks.models MODEL... --library FILE"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import click
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from tabulate import tabulate

import xnn_conform as xc
from xnn_conform.core import Array

from .turns import median_seconds

_TOKENS = 128


def on_onnx_runtime(path: Path, inputs: Mapping[str, Array]) -> Callable[[], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return partial(onnxruntime.InferenceSession(path, options).run, None, inputs)


def on_litert(path: Path, inputs: Mapping[str, Array]) -> Callable[[], object]:
    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()

    def run() -> list[Array]:
        for port in interpreter.get_input_details():
            interpreter.set_tensor(port["index"], inputs[port["name"]])
        interpreter.invoke()
        return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]

    return run


def on_runtime(runtime: xc.Runtime, model: xc.Model, inputs: Mapping[str, Array]) -> Callable[[], object]:
    return lambda: runtime.run(model.prepare(inputs))


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--library", type=click.Path(exists=True))
def main(paths: tuple[Path, ...], library: str | None) -> None:
    """One thread, from the file's inputs to new output arrays. Each runtime has its default optimizations."""
    rows = []
    for path in paths:
        model = xc.import_model(path)
        if "sequence_length" in model.dims:
            model = xc.import_model(path, dims=model.dims | {"sequence_length": _TOKENS})
        inputs = model.random_inputs()
        runtimes = xc.SimdRuntime(model.subgraph), xc.XnnpackRuntime(model.subgraph, library=library)
        own = on_litert if path.suffix == ".tflite" else on_onnx_runtime
        ours, *others = median_seconds([*(on_runtime(one, model, inputs) for one in runtimes), own(path, inputs)], 4)
        rows.append([path.stem, f"{1000 * ours:.2f} ms", *(f"{other / ours:.2f}" for other in others)])
    headers = ["Model", "simd", "XNNPACK / simd", "ONNX Runtime or LiteRT / simd"]
    click.echo(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
