"""The examples of docs/reference/reports.md."""

import json
import re
import shlex
from pathlib import Path

import pytest

from xnn_conform.simd.native import select_isa

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "reports.md"


@pytest.mark.slow
def test_the_commands_run_in_order(command, tmp_path):
    lines = "".join(re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)).splitlines()
    for words in map(shlex.split, lines):
        run = command(*words[1:], *(["--jobs", 1, "--examples", 2] if words[1] == "run" else []))
        assert run.returncode == 0, run.stdout + run.stderr
    both = json.loads((tmp_path / "both" / "results.json").read_text())
    assert {cell["variant"] for cell in both["cells"]} == {"portable", select_isa(None).name}
