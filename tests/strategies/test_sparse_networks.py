import pytest

import xnn_conform as xc
from xnn_conform.strategies import Scope, sparse_networks
from xnn_conform.strategies.choices import Choices
from xnn_conform.strategies.sources import Seeded


@pytest.mark.parametrize("seed", range(12))
def test_a_pruned_network_is_valid_and_fits_its_stated_size(seed):
    case = sparse_networks.sparse_network(Choices(Seeded(seed), Scope()))
    assert xc.check(case, xc.SimdRuntime).verdict == "pass" and len(case.subgraph.nodes) <= sparse_networks.MOST_NODES
