"""What the simd runtime costs around its kernels:  python -m benchmarks.engine --library FILE"""

import math
import timeit
from collections.abc import Mapping
from functools import partial

import click
import numpy as np
from tabulate import tabulate

import xnn_conform as xc
from xnn_conform.bench import Workload, select_workloads
from xnn_conform.core import Array, Role
from xnn_conform.graph import infer_shapes
from xnn_conform.simd.native import ffi, lib

from .turns import median_seconds

_GROWTH = 10


def ready(runtime: xc.Runtime, inputs: Mapping[str, Array]) -> xc.Runtime:
    runtime.setup({**inputs, **runtime.run(inputs)})
    return runtime


def invoke_overhead() -> str:
    g = xc.Subgraph()
    g.output("y", g.abs(g.input("x", "fp32", (1,))))
    runtime = ready(xc.SimdRuntime(g), {"x": np.ones(1, np.float32)})
    calls = runtime.invoke, partial(lib.xc_invoke, ffi.new("struct xc_plan *"))
    invoke, empty = median_seconds([partial(timeit.Timer(call).timeit, 1000) for call in calls], 1)
    return f"A one-element invoke takes {1e6 * invoke:.0f} ns, or {invoke / empty:.1f} empty cffi calls."


def largest_live_bytes(subgraph: xc.Subgraph) -> int:
    """With every node storing its result, in the graph's order."""
    shapes, nodes = infer_shapes(subgraph, {}), subgraph.nodes
    last_read = {value: index for index, node in enumerate(nodes) for value in node.inputs}
    live = np.zeros(len(nodes), np.int64)
    for index, node in enumerate(nodes):
        for value in node.outputs:
            if value.role is Role.internal:
                live[index : last_read[value] + 1] += math.prod(shapes[value]) * value.datatype.storage.itemsize
    return int(live.max())


def plan_of_mobilenet() -> str:
    (workload,) = select_workloads(["model.mobilenet_v2.fp32"])
    subgraph, shapes = workload.case.subgraph, workload.case.steps[0].shapes
    runtime = xc.SimdRuntime(subgraph)
    batches = [{name: (batch, *shape[1:]) for name, shape in shapes.items()} for batch in (1, 2, 3, 1)]
    _, second, third, _ = (timeit.timeit(partial(runtime.reshape, one), number=1) for one in batches)
    share = runtime.arena_bytes / largest_live_bytes(subgraph)
    return (
        f"MobileNetV2 takes {1e3 * second:.1f} ms to reshape to a second batch, and {1e3 * third:.2f} ms to a third. "
        f"Its arena is {runtime.arena_bytes:,} bytes, {share:.2f} of its largest live set."
    )


def growth(workload: Workload, library: str | None) -> list[object] | None:
    """How time and arena grow with the first dimension. None if a constant or a parameter fixes that."""
    subgraph, small = workload.case.subgraph, workload.case.steps[0].inputs
    rank = max(array.ndim for array in small.values())
    large = {name: np.repeat(array, _GROWTH, 0) if array.ndim == rank else array for name, array in small.items()}
    ours = xc.SimdRuntime(subgraph), xc.SimdRuntime(subgraph)
    try:
        runtimes = [*ours, xc.XnnpackRuntime(subgraph, library=library), xc.XnnpackRuntime(subgraph, library=library)]
        calls = [ready(runtime, inputs).invoke for runtime, inputs in zip(runtimes, [small, large] * 2, strict=True)]
    except xc.Refusal:
        return None
    times = median_seconds(calls, 0.3)
    return [workload.name, times[1] / times[0], times[3] / times[2], ours[1].arena_bytes / max(ours[0].arena_bytes, 1)]


@click.command()
@click.option("--library", type=click.Path(exists=True))
def main(library: str | None) -> None:
    click.echo(f"{invoke_overhead()}\n{plan_of_mobilenet()}\n\nGrowth at {_GROWTH} times the size:")
    rows = [row for workload in select_workloads(["fp32.large", "model"]) if (row := growth(workload, library))]
    click.echo(tabulate(rows, ["workload", "simd's time", "XNNPACK's time", "simd's arena"], floatfmt=".1f"))


if __name__ == "__main__":
    main()
