"""Input that is too large, and output that has nowhere to go."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from xnn_conform.core import Refusal
from xnn_conform.core.files import FileError, read_bytes, write_text
from xnn_conform.core.limits import FACTOR_VARIABLE, NODES, Limit
from xnn_conform.reporting import write_reports
from xnn_conform.results import Results

GOOD = Path(__file__).parents[1] / "cases" / "vectors" / "abs.fp32.json"


def padding_case(shape, padding=0):
    one = {"shape": [1], "data": [1]}
    params = {"pre_paddings": [padding], "post_paddings": [0]}
    return json.dumps(
        {
            "format": "xnn-conform/case",
            "version": 1,
            "values": {
                "x": {"datatype": "fp32", "role": "input", "shape": shape},
                "padded": {"datatype": "fp32"},
                "y": {"datatype": "fp32", "role": "output"},
            },
            "nodes": [
                {"op": "static_constant_pad", "inputs": ["x"], "outputs": ["padded"], "params": params},
                {
                    "op": "static_slice",
                    "inputs": ["padded"],
                    "outputs": ["y"],
                    "params": {"offsets": [0], "sizes": [1]},
                },
            ],
            "steps": [{"inputs": {"x": one}, "outputs": {"y": one}}],
        }
    )


def limited(limit, amount, *arguments, stdout=subprocess.PIPE):
    return subprocess.run(
        [sys.executable, "-B", "-m", "xnn_conform", *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(limit, (amount, amount)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_what_does_not_fit_in_memory_gets_a_line_and_stops_nothing(tmp_path):
    texts = {
        "vast": (padding_case([2**60]), "past the limit"),
        "wrapping": (padding_case([2**32, 2**32]), "past the limit"),
        "nested": ("[" * 200_000, "nested too deeply"),
        "allowed but large": (padding_case([1], 2**29 - 2), "ran out of memory"),
    }
    for name, (text, _) in texts.items():
        (tmp_path / name).write_text(text)
    check = limited(resource.RLIMIT_AS, 2**32, "check", *(tmp_path / name for name in texts), GOOD)
    assert (check.returncode, check.stdout[:4]) == (2, "PASS")
    for line, (name, (_, cause)) in zip(check.stderr.splitlines(), texts.items(), strict=True):
        assert f"{name}: " in line
        assert cause in line


def test_a_stream_is_held_to_the_file_limit(monkeypatch):
    monkeypatch.setattr("xnn_conform.core.files.FILE_BYTES", Limit("bytes", 2**21))
    with pytest.raises(FileError, match="past the limit"):
        read_bytes(Path("/dev/zero"))


def test_a_mistyped_factor_is_named(monkeypatch):
    monkeypatch.setenv(FACTOR_VARIABLE, "2x")
    with pytest.raises(Refusal, match=f"{FACTOR_VARIABLE} must be a positive integer"):
        NODES.check(NODES.default + 1, "the subgraph")


@pytest.mark.slow
def test_a_full_disk_leaves_neither_an_old_report_nor_part_of_a_new_one(tmp_path):
    write_reports(Results(), tmp_path)
    run = limited(resource.RLIMIT_FSIZE, 8000, "run", "--op", "abs", "--datatype", "fp32", "--out", tmp_path)
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith(f"Error: {tmp_path / 'report.html'}: cannot write")
    assert not (tmp_path / "report.html").exists()
    assert not list(tmp_path.glob(".*"))


def test_a_full_disk_under_standard_output_is_no_finding(tmp_path):
    with (tmp_path / "log").open("w") as log:
        check = limited(resource.RLIMIT_FSIZE, 0, "check", GOOD, stdout=log)
    assert check.returncode == 2
    assert check.stderr.count("\n") == 1


def test_a_link_is_written_through_and_a_long_name_is_no_obstacle(tmp_path):
    target, link = tmp_path / ("é" * 127), tmp_path / "link"
    link.symlink_to(target)
    write_text(link, "text")
    assert link.is_symlink()
    assert target.read_text() == "text"
