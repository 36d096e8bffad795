import subprocess
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc


@pytest.fixture(scope="session")
def compile_toy(tmp_path_factory):
    """Builds `toy_library.c`, which stands in for XNNPACK."""

    def build(*options, compiler="cc"):
        out = tmp_path_factory.mktemp("toy") / "toy.so"
        source = Path(__file__).with_name("toy_library.c")
        subprocess.run([compiler, "-fPIC", "-funwind-tables", *options, source, "-o", out], check=True)
        return str(out)

    return build


@pytest.fixture(scope="session")
def toy(compile_toy):
    return compile_toy("-shared")


@pytest.fixture(scope="session")
def unary():
    """Makes a case of one node. The toy's `abs` misbehaves on the first elements that its `enum fault` lists."""

    def case(op, *elements, threads=1):
        graph = xc.Subgraph()
        graph.output("y", getattr(graph, op)(graph.input("x", "fp32", [len(elements)])))
        return xc.Case(graph, [xc.Step({"x": np.float32(elements)})], threads=threads)

    return case
