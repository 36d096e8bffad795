"""The programs and commands that a release's docs showed must run in every later one.

They name files of the reader's own, for which small ones stand in. The toy library stands in for XNNPACK.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.findings.known import load_known

ROOT = Path(__file__).parents[2]
_, *_SECTIONS = re.split(r"^## (.*)$", Path(__file__).with_name("7147ee5-programs.txt").read_text(), flags=re.M)
PAGES = dict(zip(_SECTIONS[::2], _SECTIONS[1::2], strict=True))


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", PAGES[page], re.M | re.S)


def commands(page):
    """The arguments of each `xnn-conform` command, with the shell variables that the page sets filled in."""
    text = "".join(blocks(page, "sh|console"))
    for name, words in re.findall(r'\b(NEW|OLD)="(.*?)"', text):
        text = text.replace(f"${name}", words)
    lines = re.findall(r"(?:^|\$ |/bin/)xnn-conform ([^&\n]*)", text, re.M)
    return [shlex.split(line, comments=True) for line in lines]


COMMANDS = {page: found for page in PAGES if (found := commands(page))}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The reader's folder, in which the release's example plug-in is installed."""
    (tmp_path / "tiny_backend.py").write_text(blocks("examples/plugin/tiny_backend.py", "python")[0])
    ((group, entries),) = tomllib.loads(blocks("docs/xnnpack.md", "toml")[1])["project"]["entry-points"].items()
    (installed := tmp_path / "tiny-0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: tiny\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\ntiny = {entries['tiny']}\n")
    path = [tmp_path, ROOT, *map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, path)))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def place(source, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, name)


def write_encoder(name):
    onnx = pytest.importorskip("onnx")
    x, y = (onnx.helper.make_tensor_value_info(one, onnx.TensorProto.FLOAT, ["sequence_length"]) for one in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Abs", ["x"], ["y"])], "encoder", [x], [y])
    onnx.save(onnx.helper.make_model(graph), name)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/generators.md"])
def test_the_python_programs_run(folder, page):
    (folder / "program.py").write_text("\n".join(blocks(page, "python")))
    names = runpy.run_path(str(folder / "program.py"))
    if page == "docs/generators.md":
        assert names["test_shapes_agree"].is_hypothesis_test
    else:
        np.testing.assert_allclose(names["y"], np.full((3, 8), 1 / (1 + np.exp(-1))), rtol=1e-6)


def test_the_import_of_a_model_runs():
    write_encoder("model.onnx")
    names = {}
    exec("import xnn_conform as xc\n" + blocks("docs/models.md", "python")[0], names)
    assert (names["outputs"]["y"] == abs(names["model"].random_inputs(seed=0)["x"])).all()


def test_the_case_file_and_the_known_failures_open(folder):
    (folder / "case.json").write_text(blocks("docs/formats.md", "json")[0])
    assert CliRunner().invoke(main, ["check", "case.json"]).stdout.startswith("PASS")
    (folder / "known.toml").write_text(blocks("docs/xnnpack.md", "toml")[0])
    place("case.json", tomllib.loads(Path("known.toml").read_text())["failure"][0]["case"])
    assert [entry.symptoms[0].effect for entry in load_known("known.toml")] == ["wrong_result"]


def test_every_command_line_is_still_understood():
    lines = [words for found in COMMANDS.values() for words in found]
    assert len(lines) == sum(text.count("xnn-conform ") for page, text in PAGES.items() if page.endswith(".md"))
    for name, *words in lines:
        main.get_command(click.Context(main), name).make_context(name, words)  # Raises UsageError.


def shortened(words):
    """The command with less to do, and the same cases every time."""
    if words[0] == "run":
        untimed = re.sub(r" --time \d+", "", shlex.join(words))
        cell = "" if "--op" in words else "--op abs --datatype fp32"
        return shlex.split(f"{untimed} {cell} --jobs 1 --examples 2 --seed 0")
    if words[0] == "bench":
        workload = ["unary.sigmoid.fp16"] if words[1].startswith("--") else []
        return [*(word for word in words if word != "conv"), *workload, "--time", "0.01", "--threads", "1"]
    return words


def needs_a_real_build(words):
    """Whether it takes the system's XNNPACK, or one that had to be downloaded."""
    return "xnnpack" in words or any("build-ci/" in word for word in words)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in COMMANDS if not all(map(needs_a_real_build, COMMANDS[page]))])
def test_the_commands_run_in_order(page, toy, release):
    place(toy, "build/libXNNPACK.so")
    for name in ("docs/faults/three_clamps.json", "xnn-conform-out/findings/ID.json"):
        place(release / "docs/faults/three_clamps.json", name)
    Path("my_layer.json").write_text(blocks("docs/formats.md", "json")[0])
    for name in ("this-week", "last-week"):
        place(release / "reports/simd/results.json", f"{name}/results.json")
    if any(words[0] == "model" for words in COMMANDS[page]):
        pytest.importorskip("ai_edge_litert")
        for name in ("model.tflite", "detector.tflite"):
            place(ROOT / "tests/cases/models/rsqrt_of_zero.tflite", name)
        write_encoder("encoder.onnx")
        np.savez("tokens.npz", x=np.ones(64, np.float32))

    for words in COMMANDS[page]:
        if not needs_a_real_build(words):
            run = CliRunner().invoke(main, shortened(words), catch_exceptions=False)
            if words[0] == "model" and "--library" in words:  # The toy has none of the model's operators.
                assert run.stdout.splitlines()[-1].startswith("INCOMPLETE"), run.output
            elif words[0] == "run" and "--library" in words and run.exit_code:  # It also lacks some checks.
                assert (run.exit_code, " is accepted " in run.stdout) == (1, True), run.output
            else:
                assert run.exit_code == 0, f"{words}\n{run.output}"


@pytest.mark.slow
def test_the_gate_runs(folder, toy, monkeypatch):
    place(toy, "build/libXNNPACK.so")
    (folder / "known.toml").write_text('format = "xnn-conform/known-failures"\nversion = 1\n')
    (folder / "test_gate.py").write_text(blocks("docs/ci.md", "python")[0])
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    words = ["-m", "pytest", "-p", "pytest_xnn_conform", "-k", "abs and fp32", "--xnn-conform-examples", "2"]
    run = subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=200)
    assert run.returncode == 0 and "1 passed" in run.stdout, run.stdout + run.stderr
