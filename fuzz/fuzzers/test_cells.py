"""The differential gate: simd and golden on Hypothesis's draws, in every cell and the graph and invalid suites."""

import pytest


@pytest.mark.xnn_conform(backend="simd", examples=5, seed=0, source="hypothesis")
def test_simd(xnn_conform_batch):
    xnn_conform_batch.check()
