import json
from pathlib import Path

VECTORS = Path(__file__).parents[1] / "cases" / "vectors"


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
