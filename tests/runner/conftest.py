import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import xnn_conform as xc
from xnn_conform.cli import main
from xnn_conform.isolation.runner.building import host_runner


@pytest.fixture(scope="session")
def unary():
    """Makes a case of one node. The toy's `abs` misbehaves on the first elements that its `enum fault` lists."""

    def case(op, *elements, threads=1):
        graph = xc.Subgraph()
        graph.output("y", getattr(graph, op)(graph.input("x", "fp32", [len(elements)])))
        return xc.Case(graph, [xc.Step({"x": np.float32(elements)})], threads=threads)

    return case


@pytest.fixture(scope="session")
def runner():
    return str(host_runner())


@pytest.fixture(scope="session")
def relay(runner):
    """Makes the command for a runner behind a bad line. `relay.py` lists the flaws."""
    script = Path(__file__).with_name("relay.py")
    return lambda flaw, argument: shlex.join([sys.executable, "-S", str(script), flaw, str(argument), runner])


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    """Runs `xnn-conform` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
