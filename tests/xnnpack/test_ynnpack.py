"""The cases of YNNPACK's faults. A real build is opt-in: name it in XNN_CONFORM_TEST_YNNPACK."""

import os
import re
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.isolation.starting import start_worker
from xnn_conform.triage.tester import Tester

CASES = sorted(FAULT_CASES.with_name("ynnpack_faults").iterdir())


def test_the_page_links_every_case_once():
    page = (Path(__file__).parents[2] / "docs/reference/ynnpack.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"/ynnpack_faults/(\w+\.json)\)", page)) == [path.name for path in CASES]


def test_golden_passes_or_refuses_every_case():
    verdicts = {path.stem: xc.check(xc.load_case(path), xc.GoldenRuntime).verdict for path in CASES}
    assert {name: verdict for name, verdict in verdicts.items() if verdict != "pass"} == {
        "copy_to_wider_type": "refused",
        "unwritten_operand": "refused",
        "zero_dilation": "refused",
        "quantize_infinity": "inconclusive",
    }


def test_a_real_build_is_recognized_and_fails_every_case():
    if not (library := os.environ.get("XNN_CONFORM_TEST_YNNPACK")):
        pytest.skip("XNN_CONFORM_TEST_YNNPACK is not set")
    with start_worker(Backend("xnnpack", library)) as worker:
        assert (worker.identity["variant"].split()[0], worker.profile) == ("YNNPACK", xc.YNNPACK)
        assert [path.stem for path in CASES if not Tester(worker).check(xc.load_case(path)).fault] == []
