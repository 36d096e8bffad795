"""The programs and commands that a release's docs showed must run in every later one.

They name files of the reader's own, for which small ones stand in. The toy library stands in for XNNPACK. What several
pages or releases have alike runs once. A command for another machine is only parsed.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner

import xnn_conform as xc
from xnn_conform.cli import main
from xnn_conform.findings.known import load_known
from xnn_conform.results import load_results

ROOT = Path(__file__).parents[2]
REAL_BUILD = os.environ.get("XNN_CONFORM_TEST_2026")


@dataclass(frozen=True)
class Page:
    """The code blocks of one file of a release."""

    release: str
    name: str
    text: str

    def __str__(self):
        return f"{self.release}:{self.name}"

    def blocks(self, language, having=""):
        found = re.findall(rf"^```(?:{language})\n(.*?)^```", self.text, re.M | re.S)
        return tuple(block for block in found if having in block)

    @property
    def programs(self):
        return tuple(block for block in self.blocks("python") if "pytest.mark" not in block)

    @property
    def shell(self):
        """Its shell code, with lines joined and the variables that the page sets filled in."""
        text = "".join(self.blocks("sh|console|yaml")).replace("\\\n", "")
        for name, words in re.findall(r'\b(NEW|OLD)="(.*?)"', text):
            text = text.replace(f"${name}", words)
        return text

    @property
    def commands(self):
        """The arguments of each `xnn-conform` command."""
        text = self.shell.replace("${{ matrix.shard }}", "1")
        return tuple(tuple(shlex.split(line, comments=True)) for line in re.findall(r"xnn-conform ([^&'\n]*)", text))


def pages_of(path):
    _, *sections = re.split(r"^## (.*)$", path.read_text(), flags=re.M)
    return [Page(path.name.partition("-")[0], *one) for one in zip(sections[::2], sections[1::2], strict=True)]


PAGES = [page for path in sorted(Path(__file__).parent.glob("*-programs.txt")) for page in pages_of(path)]


def for_each_page(key, pages=PAGES):
    """Runs a test on one page for each value of `key`, unless that is empty."""
    return pytest.mark.parametrize("page", [page for one, page in {key(p): p for p in pages}.items() if one], ids=str)


def shown(page, language, having):
    """Gives the block with these words from any page of the same release."""
    (block,) = {block for one in PAGES if one.release == page.release for block in one.blocks(language, having)}
    return block


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The reader's folder."""
    path = [tmp_path, ROOT, *map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, path)))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def install_plugin(page):
    Path("tiny_backend.py").write_text(shown(page, "python", "class TinyRuntime"))
    ((group, entries),) = tomllib.loads(shown(page, "toml", "entry-points"))["project"]["entry-points"].items()
    (installed := Path("tiny-0.dist-info")).mkdir()
    (installed / "METADATA").write_text("Name: tiny\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\ntiny = {entries['tiny']}\n")


def place(source, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, name)


def link(library, name):
    """A copy would not find the libraries that it needs."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).symlink_to(Path(library).resolve())


def write_encoder(name):
    onnx = pytest.importorskip("onnx")
    x, y = (onnx.helper.make_tensor_value_info(one, onnx.TensorProto.FLOAT, ["sequence_length"]) for one in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Abs", ["x"], ["y"])], "encoder", [x], [y])
    onnx.save(onnx.helper.make_model(graph), name)


def command(words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


@for_each_page(lambda page: page.programs)
def test_the_python_programs_run(folder, page):
    if page.name == "docs/models.md":
        write_encoder("model.onnx")
    (folder / "program.py").write_text("\n".join(page.programs))
    names = runpy.run_path(str(folder / "program.py"), {"xc": xc} if page.name == "docs/models.md" else {})
    if page.name == "docs/generators.md":
        assert names["test_shapes_agree"].is_hypothesis_test
    elif page.name == "docs/models.md":
        assert (names["outputs"]["y"] == abs(names["model"].random_inputs(seed=0)["x"])).all()
    elif "TinyRuntime" in names:
        case = xc.Case(one_node("abs"), [xc.Step({"x": np.float32([-1, 2])})])
        assert xc.check(case, names["TinyRuntime"]).verdict is xc.Verdict.PASS
    else:
        np.testing.assert_allclose(names["y"], np.full((3, 8), 1 / (1 + np.exp(-1))), rtol=1e-6)


def one_node(op):
    graph = xc.Subgraph()
    graph.output("y", getattr(graph, op)(graph.input("x", "fp32", (2,))))
    return graph


@for_each_page(lambda page: page.blocks("toml", "known-failures"))
def test_the_case_file_and_the_known_failures_open(folder, page):
    (folder / "case.json").write_text(shown(page, "json", "xnn-conform/case"))
    assert command(["check", "case.json"]).stdout.startswith("PASS")
    (folder / "known.toml").write_text(*page.blocks("toml", "known-failures"))
    place("case.json", tomllib.loads(Path("known.toml").read_text())["failure"][0]["case"])
    assert [entry.symptoms[0].effect for entry in load_known("known.toml")] == ["wrong_result"]


@pytest.mark.parametrize("release", sorted({page.release for page in PAGES}))
def test_every_command_line_is_still_understood(release):
    pages = [page for page in PAGES if page.release == release]
    install_plugin(pages[0])
    lines = [words for page in pages for words in page.commands]
    assert len(lines) > 20
    for name, *words in lines:
        for word in words:
            if word.endswith((".a", ".h")):
                place(__file__, word)
        main.get_command(click.Context(main), name).make_context(name, words)  # Raises UsageError.


def on_tflite_files(page):
    """Gives the commands that need the calls of LiteRT's delegate, which the toy lacks, and the reports on them."""
    return tuple(words for words in page.commands if re.search(r"\.tflite --library|^report new/", " ".join(words)))


def with_the_toy(page):
    """Gives the page's commands that need no other machine, no download and no library but the toy."""
    needs = re.compile(r"^runner |^header |--runner|--backend xnnpack|build-ci/|\.onnx --library|shards/\*")
    others = (words for words in page.commands if words not in on_tflite_files(page))
    return tuple(words for words in others if not needs.search(" ".join(words)))


def commands_to_run(page):
    """Gives those commands, unless a longer page has them all. Each release has a plug-in of its own."""
    own = with_the_toy(page)
    if any("tiny" in words for words in own):
        return own, page.release
    return () if any(set(own) < set(with_the_toy(other)) for other in PAGES) else own


def shortened(words):
    """The command with less to do, an operator that the toy has, and the same cases every time."""
    if words[0] == "run":
        line = re.sub(r" --time \d+| --isa all| --op clamp", "", shlex.join(words))
        cell = "" if "--op" in line else "--op abs --datatype fp32"
        return shlex.split(f"{line} {cell} --jobs 1 --examples 2 --seed 0")
    if words[0] == "bench":
        workload = ["unary.sigmoid.fp16"] if words[1].startswith("--") else []
        return [*(word for word in words if word != "conv"), *workload, "--time", "0.01", "--threads", "1"]
    return list(words)


def place_files(page, lines, library, release):
    """Puts a stand-in at each path that the commands read."""
    words = {word for line in lines for word in line}
    install_plugin(page)
    Path("my_layer.json").write_text(shown(page, "json", "xnn-conform/case"))
    Path("known.toml").write_text('format = "xnn-conform/known-failures"\nversion = 1\n')
    np.savez("tokens.npz", x=np.ones(64, np.float32))
    for word in words:
        if word.endswith(".so"):
            link(library, word)
        elif word.endswith(".tflite"):
            pytest.importorskip("ai_edge_litert")
            Path(word).write_bytes(xc.to_tflite(one_node("abs")))
        elif word == "encoder.onnx":
            write_encoder(word)
        elif word.startswith("qdq_grouped_conv."):
            pytest.importorskip("onnx")
            place(ROOT / "tests/cases/models" / word, word)
        elif word.startswith("xnn_conform/"):
            place(ROOT / word, word)
        elif word in ("docs/faults/three_clamps.json", "xnn-conform-out/findings/ID.json"):
            place(release / "docs/faults/three_clamps.json", word)
    if "case.json" in words:
        xc.save_case(xc.Case(one_node("abs"), [xc.Step({"x": np.float32([-0.5, 0.25])})]), "case.json")
    if ("report", "this-week") in {line[:2] for line in lines}:  # The page assumes earlier runs.
        option = ("--library", "new.so") if "new.so" in words else ()
        for out in ("last-week", "this-week", "xnn-conform-out"):
            command(shortened(("run", *option, "--out", out)))


@pytest.mark.slow
@for_each_page(commands_to_run)
def test_the_commands_run_in_order(page, toy, release):
    place_files(page, with_the_toy(page), toy, release)
    for words in with_the_toy(page):
        run = command(shortened(words))
        if run.exit_code == 1 and words[0] in ("run", "report"):  # The toy lacks some checks.
            results = load_results(words[words.index("--out") + 1] if "--out" in words else "xnn-conform-out")
            assert {form.kind for form in results.forms} == {"accepts_invalid"}, f"{words}\n{run.output}"
        else:
            assert run.exit_code == 0, f"{words}\n{run.output}"


@pytest.mark.slow
@pytest.mark.skipif(not REAL_BUILD, reason="needs a real build")
@for_each_page(on_tflite_files)
def test_the_commands_on_tflite_files_run_in_order(page, release):
    place_files(page, on_tflite_files(page), REAL_BUILD, release)
    for words in on_tflite_files(page):
        run = command(shortened(words))
        assert run.exit_code == 0, f"{words}\n{run.output}"


def run_gate(page, *options):
    Path("test_gate.py").write_text(*page.blocks("python", "pytest.mark"))
    words = [sys.executable, "-m", "pytest", "-p", "pytest_xnn_conform", *options]
    run = subprocess.run(words, capture_output=True, text=True, timeout=200)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.mark.slow
@for_each_page(lambda page: page.blocks("python", 'known="known.toml")'))
def test_the_gate_runs(page, toy, release):
    place_files(page, [("build/libXNNPACK.so",)], toy, release)
    assert "1 passed" in run_gate(page, "-k", "abs and fp32", "--xnn-conform-examples", "2")


def shown_verdicts(page):
    """Gives each command on this machine whose output the page shows, with the first word of its verdict."""
    found = re.findall(r"^\$ xnn-conform (.*)\n(?:[^$].*\n|\n)*?(PASS|FAIL|Added)", page.shell, re.M)
    return tuple((line, verdict) for line, verdict in found if "--runner" not in line)


@pytest.mark.slow
@pytest.mark.skipif(not REAL_BUILD, reason="needs a real build")
@for_each_page(shown_verdicts)
def test_the_worked_examples_end_as_shown(page):
    pytest.importorskip("onnx")
    link(REAL_BUILD, "build/libXNNPACK.so")
    for models in (".", "tests/cases/models"):
        shutil.copytree(ROOT / "tests/cases/models", models, dirs_exist_ok=True)
    for line, verdict in shown_verdicts(page):
        run = command([*shlex.split(line), *["--jobs", "1"] * line.startswith("run")])
        assert re.search(f"^{verdict}", run.stdout, re.M) and run.exit_code == (verdict != "PASS"), run.output
    if page.blocks("python", "pytest.mark"):
        assert "xfailed" in run_gate(page)
