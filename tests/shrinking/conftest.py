import pytest

from xnn_conform.ops import OPS
from xnn_conform.strategies import Scope
from xnn_conform.strategies.graphs import graph_case
from xnn_conform.strategies.invalid import invalid_case
from xnn_conform.strategies.operators import operator_case
from xnn_conform.strategies.sources import Seeded


@pytest.fixture(scope="session")
def generated():
    """Gives seeded cases: `count` graphs, as many invalid cases, and one of each operator that is not elementwise."""

    def cases(count, first=0):
        seeds = range(first, first + count)
        ops = [op for op in OPS.values() if not op.is_elementwise or op.name == "convert"]
        cells = [(op.name, op.datatypes[(first + place) % len(op.datatypes)]) for place, op in enumerate(ops)]
        return [
            *(graph_case(6, Scope(), Seeded(seed)) for seed in seeds),
            *(invalid_case(Scope(), Seeded(seed)) for seed in seeds),
            *(operator_case(*cell, Scope(), Seeded(first + place)) for place, cell in enumerate(cells)),
        ]

    return cases
