"""The differential gate: simd and golden, judged in every cell and on the graph and invalid suites."""

import pytest


@pytest.mark.xnn_conform(backend="simd", examples=10, seed=0)
def test_simd(xnn_conform_batch):
    xnn_conform_batch.check()
