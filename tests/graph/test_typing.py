"""What an editor and a type checker see of the library."""

import inspect
import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import xnn_conform as xc

ROOT = Path(__file__).parents[2]

PROGRAM = """\
import xnn_conform as xc

g = xc.Subgraph()
x = g.input("x", "fp32", (1, 8))
y: xc.Value = g.static_sum(g.sigmoid(x), reduction_axes=[1], flags=["keep_dims"], output_datatype="fp16")
left, right = g.even_split(x, split_dim=1)
node: xc.Node = g.nodes[0]
is_input: bool = x.role is xc.Role.input
version: str = xc.__version__
passed: bool = xc.check(xc.Case(g, []), xc.GoldenRuntime).verdict is xc.Verdict.PASS
g.sigmiod(x)  # attr-defined
xc.Subgrahp()  # attr-defined
g.add(x, 1.0)  # arg-type
g.subtract(x, 1.0)  # arg-type
g.subtract(x)  # call-arg
g.elu(x)  # call-arg
g.static_sum(x, reduction_axes=[1], keep_dims=True)  # call-arg
g.static_sum(x, reduction_axes=1)  # arg-type
g.output("y", g.even_split(x, split_dim=1))  # arg-type
"""


def test_the_operator_methods_are_current():
    tool = runpy.run_path(str(ROOT / "tools/operator_methods.py"))
    assert tool["MODULE"].read_text(encoding="utf-8") == tool["module"](), "run tools/operator_methods.py"


def test_a_method_that_shares_a_signature_has_its_own_name_and_help():
    method = xc.Subgraph.subtract
    assert (method.__name__, method.__doc__) == ("subtract", "`a - b`. Flags: no_broadcast.")
    assert inspect.signature(method) == inspect.signature(xc.Subgraph.add)


def test_each_exported_name_loads():
    assert sorted(xc.__all__) == sorted(name for names in xc._MODULES.values() for name in names)
    assert all(getattr(xc, name) is not None for name in xc.__all__)


def test_the_version_is_the_packages():
    assert xc.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


@pytest.mark.slow
def test_mypy_rejects_the_mistakes_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (program := tmp_path / "program.py").write_text(PROGRAM)
    words = [sys.executable, "-m", "mypy", program]
    run = subprocess.run(words, cwd=ROOT, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True)
    found = {(int(line), code) for line, code in re.findall(r":(\d+): error: .*\[([a-z-]+)\]$", run.stdout, re.M)}
    marked = [line.partition("# ")[2] for line in PROGRAM.splitlines()]
    assert found == {(line, code) for line, code in enumerate(marked, 1) if code}, run.stdout
