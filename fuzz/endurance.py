"""Memory over many lifecycles, and time over large graphs:  python -m fuzz.endurance"""

import mmap
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np

import xnn_conform as xc
from xnn_conform.scheduling.tasks import GRAPHS, Task

from .support.options import seed_option

_MOST_GROWTH_BYTES = 2**22
#: Four times the nodes take 4 times as long if planning is linear, and 16 times if it is quadratic.
_NODES, _MOST_TIME_RATIO = (2_500, 10_000), 8


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def memory_is_flat(cycles: int, seed: int) -> bool:
    """Each cycle creates a runtime for a generated graph, reshapes, invokes and drops it."""
    cases = [case for case in Task(GRAPHS, seed, 200).cases() if len(case.subgraph.nodes) <= 4]
    sizes = []
    for _ in range(10):
        for case in islice(cycle(cases), cycles // 10):
            try:
                xc.SimdRuntime(case.subgraph, threads=case.threads, flags=case.flags).run(case.steps[0].inputs)
            except xc.Refusal:
                continue
        sizes.append(_resident_bytes())
    click.echo(f"MiB after each tenth of {cycles} cycles: {' '.join(f'{size / 2**20:.1f}' for size in sizes)}")
    return sizes[-1] - sizes[0] <= _MOST_GROWTH_BYTES


def chain(g: xc.Subgraph, x: xc.Value, nodes: int) -> None:
    for _ in range(nodes // 2):
        x = g.abs(g.add(x, x))
    g.output("y", x)


def layers(g: xc.Subgraph, x: xc.Value, nodes: int) -> None:
    weights = g.constant(np.eye(4, dtype=np.float32))
    for _ in range(nodes // 4):
        x = g.static_transpose(g.add(g.clamp(g.fully_connected(x, weights), min=0, max=6), x), perm=(1, 0))
    g.output("y", x)


def all_alive(g: xc.Subgraph, x: xc.Value, nodes: int) -> None:
    for term in [g.softmax(x) for _ in range(nodes // 2)]:
        x = g.add(x, term)
    g.output("y", x)


def all_outputs(g: xc.Subgraph, x: xc.Value, nodes: int) -> None:
    for number in range(nodes):
        g.output(f"y{number}", g.abs(x))


def time_is_linear(grow: Callable[[xc.Subgraph, xc.Value, int], None]) -> bool:
    seconds = []
    for nodes in _NODES:
        started, g = time.process_time(), xc.Subgraph()
        grow(g, g.input("x", "fp32", (4, 4)), nodes)
        xc.SimdRuntime(g).reshape()
        seconds.append(time.process_time() - started)
    click.echo(f"{grow.__name__}: {seconds[0]:.2f} s for {_NODES[0]} nodes, {seconds[1]:.2f} s for {_NODES[1]}")
    return seconds[1] <= _MOST_TIME_RATIO * seconds[0]


@click.command()
@click.option("--cycles", type=click.IntRange(min=10), default=100_000, show_default=True)
@seed_option
def main(cycles: int, seed: int) -> None:
    """Fails if memory grows by 4 MiB after the first tenth, or if planning is far from linear."""
    verdicts = [memory_is_flat(cycles, seed), *map(time_is_linear, (chain, layers, all_alive, all_outputs))]
    raise SystemExit(not all(verdicts))


if __name__ == "__main__":
    main()
