"""How small a case Hypothesis's shrinker ends with, when asked for one with a simple property."""

import math
import random
import statistics
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import click
import hypothesis
from hypothesis import Phase
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from xnn_conform.core import Shape
from xnn_conform.graph import Case, FirstCall
from xnn_conform.strategies import graph_cases, operator_cases


class Search(NamedTuple):
    cases: SearchStrategy[Case]
    wanted: Callable[[Case], bool]
    #: The `size_of` the smallest valid case with the property, whether or not the strategy can draw that one.
    least: int


def size_of(case: Case) -> int:
    """Nodes, steps, and the elements of static values and of each step's inputs. An empty tensor counts as one."""
    arrays = [value.data for value in case.subgraph.values.values() if value.data is not None]
    arrays += [array for step in case.steps for array in step.inputs.values()]
    return len(case.subgraph.nodes) + len(case.steps) + sum(max(array.size, 1) for array in arrays)


def _shapes(case: Case) -> Iterator[Shape]:
    return (shape for step in case.steps for shape in step.shapes.values())


def _long(rank: int, length: int) -> Callable[[Case], bool]:
    return lambda case: any(len(shape) == rank and max(shape) >= length and all(shape) for shape in _shapes(case))


def _has(*ops: str) -> Callable[[Case], bool]:
    return lambda case: set(ops) <= set(case.ops)


def _param(name: str, least: int) -> Callable[[Case], bool]:
    return lambda case: any(node.params.get(name, 0) >= least for node in case.subgraph.nodes)


def _skips_reshape(case: Case) -> bool:
    return any(step.first_call_after(before) is not FirstCall.reshape for before, step in pairwise(case.steps))


#: The generators were adjusted with these.
TUNED = {
    "add, rank 3, a dimension of 50": Search(operator_cases("add", "fp32"), _long(3, 50), 52),
    "graph with softmax and multiply": Search(graph_cases(), _has("softmax", "multiply"), 4),
    "graph with fully_connected and clamp": Search(graph_cases(), _has("fully_connected", "clamp"), 4),
    "graph with a transpose and a mean": Search(graph_cases(), _has("static_transpose", "static_mean"), 4),
    "graph with a convolution and add": Search(graph_cases(), _has("convolution_2d", "add"), 5),
    "graph with sigmoid and a reshape": Search(graph_cases(), _has("sigmoid", "static_reshape"), 4),
    "graph of 5 nodes": Search(graph_cases(), lambda case: len(case.subgraph.nodes) >= 5, 7),
    "convolution with a stride": Search(operator_cases("convolution_2d", "qint8"), _param("subsampling_width", 2), 4),
    "fully_connected without a reshape": Search(operator_cases("fully_connected", "fp32"), _skips_reshape, 6),
}
#: These were written afterwards. Do not tune on them.
UNTUNED = {
    "softmax, rank 2, a dimension of 200": Search(operator_cases("softmax", "fp16"), _long(2, 200), 202),
    "multiply, rank 4, a dimension of 20": Search(operator_cases("multiply", "qint8"), _long(4, 20), 22),
    "max pooling over 3 columns": Search(operator_cases("max_pooling_2d", "quint8"), _param("pooling_width", 3), 3),
    "sum with 3 steps": Search(operator_cases("static_sum", "int32"), lambda case: len(case.steps) >= 3, 7),
    "transpose, rank 5, a dimension of 8": Search(operator_cases("static_transpose", "bf16"), _long(5, 8), 10),
    "batched product, a dimension of 30": Search(operator_cases("batch_matrix_multiply", "fp32"), _long(3, 30), 32),
    "graph with max pooling and tanh": Search(graph_cases(), _has("max_pooling_2d", "tanh"), 4),
    "graph with concatenate and subtract": Search(graph_cases(), _has("concatenate", "subtract"), 4),
    "graph with a product and a sum": Search(graph_cases(), _has("batch_matrix_multiply", "static_sum"), 4),
    "graph with 3 outputs": Search(graph_cases(), lambda case: len(case.subgraph.outputs) >= 3, 5),
}


def shrunk(search: Search, seed: int) -> Case:
    settings = hypothesis.settings(max_examples=5000, database=None, phases=[Phase.generate, Phase.shrink])
    return hypothesis.find(search.cases, search.wanted, settings=settings, random=random.Random(seed))


def size_found(search: Search, seed: int) -> float:
    """A search that finds no case counts as a miss."""
    try:
        return size_of(shrunk(search, seed))
    except NoSuchExample:
        return math.inf


@click.command()
@click.option("--seeds", type=click.IntRange(min=1), default=2, show_default=True)
@click.option("--tuned", is_flag=True, help="Also run the searches that the generators were adjusted with.")
def main(seeds: int, tuned: bool) -> None:
    """Prints the size that each search ends with, for each seed."""
    for title, searches in (("untuned", UNTUNED), ("tuned", TUNED))[: 1 + tuned]:
        ratios = []
        for name, search in searches.items():
            sizes = [size_found(search, seed) for seed in range(seeds)]
            ratios += [size / search.least for size in sizes]
            click.echo(f"{name}: least {search.least}, found {sizes}")
        within, median = sum(ratio <= 2 for ratio in ratios), statistics.median(ratios)
        click.echo(f"{title}: {within} of {len(ratios)} within twice the least; median {median:.2f} times\n")


if __name__ == "__main__":
    main()
