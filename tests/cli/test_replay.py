import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli import main

VECTORS = Path(__file__).parents[1] / "cases" / "vectors"


@pytest.mark.slow
def test_record_then_check(command, tmp_path):
    files = [VECTORS / "sigmoid.fp32.json", VECTORS / "add.qint8.json"]
    replay = command("replay", *files, "--record", "recorded")
    assert (replay.returncode, replay.stdout.splitlines()) == (0, [f"PASS {file}" for file in files])
    assert command("check", "recorded/sigmoid.fp32.json", "recorded/add.qint8.json").returncode == 0

    path = tmp_path / "recorded" / "sigmoid.fp32.json"
    case = json.loads(path.read_text())
    next(iter(case["steps"][1]["outputs"].values()))["data"][0] += 0.001
    path.write_text(json.dumps(case))
    check = command("check", path)
    assert check.returncode == 1
    assert check.stdout.startswith(f"FAIL {path}")

    for step in case["steps"]:
        del step["outputs"]
    path.write_text(json.dumps(case))
    check = command("check", path)
    assert check.stdout.startswith(f"SKIP {path}")
    assert check.returncode == 2
    assert command("check", path, files[0]).returncode == 0


def test_a_bad_file_does_not_stop_the_others(command, tmp_path):
    (tmp_path / "cut.json").write_text('{"format": ')
    check = command("check", "cut.json", "absent.json", VECTORS / "abs.fp32.json")
    assert check.returncode == 2
    assert check.stdout.startswith("PASS")
    assert [line.split(":")[1].strip() for line in check.stderr.splitlines()] == ["cut.json", "absent.json"]


def test_list(command):
    listing = command("list").stdout
    assert all(word in listing for word in ("scaled_dot_product_attention", "golden", "portable"))


def judge_case(tmp_path, name, op, data, shape=None, **step):
    """Runs a command on a case of one node."""
    x = {"datatype": "fp32", "role": "input", "shape": shape or [len(data)]}
    case = {
        "format": "xnn-conform/case",
        "version": 1,
        "values": {"x": x, "y": {"datatype": "fp32", "role": "output"}},
        "nodes": [{"inputs": ["x"], "outputs": ["y"], **op}],
        "steps": [{"inputs": {"x": {"shape": [len(data)], "data": data}}, **step}],
    }
    (tmp_path / "case.json").write_text(json.dumps(case))
    return CliRunner().invoke(main, [name, str(tmp_path / "case.json")], catch_exceptions=False)


def test_a_rightly_refused_case_gives_the_reason(tmp_path):
    reshape = {"op": "static_reshape", "params": {"new_shape": [2]}}
    run = judge_case(tmp_path, "check", reshape, [1, 2, 3], shape=[2], status="invalid_parameter")
    assert (run.exit_code, run.stdout[:4]) == (0, "PASS")
    assert "rightly refused, so no output was judged: node 0 (static_reshape)" in run.stdout


def test_a_case_past_a_limit_is_not_judged(tmp_path):
    pad = {"op": "static_constant_pad", "params": {"pre_paddings": [2**31], "post_paddings": [0]}}
    run = judge_case(tmp_path, "replay", pad, [1])
    assert (run.exit_code, run.stdout, "past the limit" in run.stderr) == (2, "", True)


def test_open_elements_are_counted_and_deviations_listed(tmp_path):
    outputs = {"y": {"shape": [3], "data": [1, 0.5, "nan"]}}
    run = judge_case(tmp_path, "check", {"op": "reciprocal_square_root"}, [1, 4, 0], outputs=outputs)
    assert (run.exit_code, "1 of 3 elements left open" in run.stdout) == (0, True)
    assert "deviation, not a finding: in fp32, reciprocal_square_root(0) gives nan, not inf (1 element)" in run.stdout
