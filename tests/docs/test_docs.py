import platform
import re
import runpy
import shlex
from importlib.metadata import version
from pathlib import Path

import click
import pytest

import xnn_conform as xc
from xnn_conform.cli import main
from xnn_conform.cli.backend_options import BACKEND_NAME
from xnn_conform.findings.fault_list import FAULT_CASES, listed_faults

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SOURCE_SUFFIXES = (".py", ".c", ".h", ".toml")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall("^#+ (.*)", prose, re.M)}


def command_lines(page):
    """The words after each `xnn-conform` that starts a command, in a block or in the text."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    text = re.sub(r"\$\{\{.*?\}\}", "1", text)  # A workflow's variable.
    lines = re.findall(r"`xnn-conform ([^`]+)`", text)
    code = "".join(re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.S)) if page.suffix == ".md" else text
    lines += re.findall(r"(?:^ *|[$;:] |bin/)xnn-conform (.+?)(?: [|&#].*)?$", code, re.M)
    return [shlex.split(line + "'" * (line.count("'") % 2)) for line in lines]  # One may end an `sh -c '...'`.


def problems_of(words):
    """Checks the command, its options and their values, but not files, plug-ins, or placeholders in capitals."""
    if not (command := main.get_command(None, words[0])):
        return [f"{words[0]} is not a command"]
    context = click.Context(command)
    try:
        values, _, _ = command.make_parser(context).parse_args([*words[1:], "PLACEHOLDER"])
        for option in command.params:
            if isinstance(option.type, click.Path) or option.type is BACKEND_NAME:
                continue
            given = values.get(option.name)
            for value in given if isinstance(given, list | tuple) else [given]:
                if isinstance(value, str) and not value.isupper():
                    option.type.convert(value, option, context)
    except click.UsageError as error:
        return [f"{shlex.join(words)}: {error.format_message()}"]
    return []


def test_the_operator_reference_is_current():
    tool = runpy.run_path(str(ROOT / "tools/operator_reference.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"](), "run tools/operator_reference.py"


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/reference/litert.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    if "litert" in page:
        pytest.importorskip("ai_edge_litert")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert isinstance(names["g"], xc.Subgraph)


def test_the_hypothesis_example_runs(tmp_path):
    (tmp_path / "example.py").write_text(blocks("docs/reference/generators.md", "python")[0])
    assert runpy.run_path(str(tmp_path / "example.py"))["test_shapes_agree"].is_hypothesis_test


@pytest.mark.slow
def test_the_first_commands_run(command):
    for line in blocks("docs/getting-started.md", "sh")[0].splitlines():
        assert command(*shlex.split(line)[1:]).returncode == 0


@pytest.mark.parametrize("page, model", [("README.md", "transpose_feeds_both_operands"), ("docs/models.md", "two")])
def test_the_output_shown_for_litert_is_real(page, model, command, tmp_path):
    pytest.importorskip("ai_edge_litert")
    if (version("ai-edge-litert"), platform.machine()) != ("2.4.1", "x86_64"):
        pytest.skip("the output is that of one build")
    (lines,) = (block.splitlines() for block in blocks(page, "console") if f"{model}.tflite" in block)
    *setting_up, words = (shlex.split(line)[1:] for line in lines if line.startswith("$ "))
    folder = ROOT.joinpath(*(one[1] for one in setting_up if one[0] == "cd"))
    for path in folder.iterdir():
        if path.name != "xnn-conform-out":
            (tmp_path / path.name).symlink_to(path)
    run = command(*words[1:])
    shown = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines if line[:2] != "$ ")
    assert run.returncode == 1 and re.fullmatch(shown, run.stdout), run.stdout + run.stderr


def test_the_example_case_passes(command, tmp_path):
    (tmp_path / "case.json").write_text(blocks("docs/reference/formats.md", "json")[0])
    assert command("check", "case.json").stdout.startswith("PASS")


def test_every_public_name_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in xc.__all__ if not re.search(rf"[`.]{name}\b", text)] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "examples/workflow.yml"], ids=lambda page: page.name)
def test_the_commands_shown_are_well_formed(page):
    assert [problem for words in command_lines(page) for problem in problems_of(words)] == []


def test_a_mistaken_command_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Use `xnn-conform rerun` or `xnn-conform run --op NAME`.\n"
        "```console\n$ xnn-conform run --op add \\\n  --sead 1\n$ xnn-conform run --op sigmod | tail\n```\n"
    )
    assert [len(problems_of(words)) for words in command_lines(page)] == [1, 0, 1, 1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_options_named_in_the_text_exist(page):
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    known = {name for command in commands for option in command.params for name in option.opts}
    programs = [ROOT / "pytest_xnn_conform.py", *ROOT.glob("fuzz/**/*.py")]
    known |= {"--help", *re.findall(r'"(--[\w-]+)"', "".join(path.read_text(encoding="utf-8") for path in programs))}
    assert set(re.findall(r"`(--\w[\w-]*)", page.read_text(encoding="utf-8"))) - known == set()


def test_only_two_pages_name_commands_that_an_install_lacks():
    needs_a_clone = re.compile(r"python (-m (fuzz|benchmarks)|tools/)|\.ci/|pytest (-s )?tests/").search
    pages = [page.name for page in PAGES if needs_a_clone(page.read_text(encoding="utf-8"))]
    assert pages == ["architecture.md", "measurements.md"]


def test_a_table_of_contents_has_each_page():
    for contents, folder in [("README.md", "docs"), ("docs/reference/README.md", "docs/reference")]:
        listed = re.findall(r"^\| \[.*?\]\((.*?)\)", (ROOT / contents).read_text(encoding="utf-8"), re.M)
        pages = {(ROOT / contents).parent / path for path in listed}
        assert set((ROOT / folder).glob("*.md")) - pages <= {ROOT / contents}


def test_the_pages_that_the_source_names_exist():
    folders = ("xnn_conform", "kernels", "fuzz", "benchmarks", "tools")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in SOURCE_SUFFIXES]
    files += [ROOT / "CHANGELOG.md", ROOT / "examples/workflow.yml"]
    named = {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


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
    assert f"[reaches {sum(bool(fault.model_cases) for fault in bugs)}]" in readme
    assert f"confirmed the cause of {sum(bool(fault.cause) for fault in bugs)}" in readme
