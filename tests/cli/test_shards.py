"""Shards merge as a whole run only if they divide the same cases."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.results import Cell, Results, describe_run

MODELS = Path(__file__).parents[1] / "cases/models"


@pytest.fixture(autouse=True)
def campaign(tmp_path, monkeypatch):
    """Stands in for running the cases, on which the question does not depend."""

    def run_on_each(_backends, settings, **_):
        run = describe_run("simd", {}, settings.command)
        run.seed, run.shard = settings.seed, settings.shard
        return Results(runs=[run], cells=[Cell(backend="simd", variant="", op="abs", datatype="fp32")])

    monkeypatch.setattr("xnn_conform.scheduling.isas.run_on_each", run_on_each)
    monkeypatch.setattr("xnn_conform.cli.run._templates", lambda *_: {})
    monkeypatch.chdir(tmp_path)
    models = {"a.onnx": "qdq_grouped_conv", "copy.onnx": "qdq_grouped_conv", "b.onnx": "reducel2_fp16"}
    for name, model in models.items():
        shutil.copy(MODELS / f"{model}.onnx", name)
    Path("known.toml").write_text('format = "xnn-conform/known-failures"\nversion = 2\n')


@pytest.mark.parametrize(
    ("first", "second", "is_whole"),
    [
        ("--model a.onnx --dim n=1 --dim m=2", "--model copy.onnx --dim m=2 --dim n=1", True),
        ("--op abs --op add --examples 25", "--op add --op abs --jobs 3", True),
        ("", "--source hypothesis", False),
        ("", "--model a.onnx", False),
        ("--model a.onnx", "--model b.onnx", False),
        ("--model a.onnx --dim n=1", "--model a.onnx --dim n=2", False),
        *(("", other, False) for other in ("--op abs", "--datatype fp32", "--examples 3", "--time 1", "--threads 2")),
        *(("", other, False) for other in ("--corpus corpus", "--known known.toml", "--baseline 1")),
    ],
)
def test_shards_belong_together_only_with_the_same_cases(first, second, is_whole):
    for shard, options in enumerate((first, second), 1):
        CliRunner().invoke(main, f"run --shard {shard}/2 --out {shard} {options}", catch_exceptions=False)
    merged = CliRunner().invoke(main, "report 1 2", catch_exceptions=False)
    assert "could not be read" not in merged.output
    assert ("Missing shards" not in merged.output) == is_whole
