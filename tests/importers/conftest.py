import pytest

import xnn_conform as xc


@pytest.fixture(params=["GoldenRuntime", "SimdRuntime"], scope="session")
def run(request):
    """Runs an imported model on the file's own inputs."""
    return lambda model, inputs: getattr(xc, request.param)(model.subgraph).run(model.prepare(inputs))
