"""Cases that once showed a fault of ours, in a runtime or in the judge."""

from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.judge import judge
from xnn_conform.runtime import BUILT_IN, execute
from xnn_conform.simd import available_isas

BACKENDS = {"golden": Backend("golden")} | {isa: Backend("simd", isa=isa) for isa in available_isas()}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("corpus").glob("*.json")), ids=lambda path: path.stem)
def test_it_passes(path, backend):
    case = xc.load_case(path)
    assert judge(case, execute(case, BACKENDS[backend].create), BUILT_IN).verdict == "pass"
