import re
import runpy
import shlex
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.triage.fault_list import FAULT_CASES, listed_faults

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_operator_reference_is_current():
    tool = runpy.run_path(str(ROOT / "tools/operator_reference.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"](), "run tools/operator_reference.py"


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert isinstance(names["g"], xc.Subgraph)


def test_the_hypothesis_example_runs(tmp_path):
    (tmp_path / "example.py").write_text(blocks("docs/generators.md", "python")[0])
    assert runpy.run_path(str(tmp_path / "example.py"))["test_shapes_agree"].is_hypothesis_test


@pytest.mark.slow
def test_the_first_commands_run(command):
    for line in blocks("docs/getting-started.md", "sh")[0].splitlines():
        assert command(*shlex.split(line)[1:]).returncode == 0


def test_the_example_case_passes(command, tmp_path):
    (tmp_path / "case.json").write_text(blocks("docs/formats.md", "json")[0])
    assert command("check", "case.json").stdout.startswith("PASS")


def test_every_public_name_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in xc.__all__ if not re.search(rf"[`.]{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tables_of_faults_are_current_and_whole():
    tool = runpy.run_path(str(ROOT / "tools/fault_tables.py"))
    page = tool["PAGE"].read_text(encoding="utf-8")
    assert page == tool["page"](), "run tools/fault_tables.py"
    assert sorted(re.findall(r"/faults/(\w+\.json)\)", page)) == sorted(path.name for path in FAULT_CASES.iterdir())


def test_the_readme_counts_the_bugs_of_later_builds():
    is_current = runpy.run_path(str(ROOT / "tools/fault_tables.py"))["is_current"]
    bugs = [fault for fault in listed_faults().values() if fault.fault_class == "bug" and is_current(fault)]
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    assert f"[{len(bugs)} bugs]" in readme
    assert f"confirmed the cause of {sum(bool(fault.cause) for fault in bugs)}" in readme
