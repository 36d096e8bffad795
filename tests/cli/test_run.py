import json
import os
import shlex
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ABS = ("--op", "abs", "--datatype", "fp32", "--seed", 1, "--examples", 12)


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


def timeless(results):
    return [
        {key: entry for key, entry in tally.items() if key != "seconds"}
        for tally in results["cells"] + results["suites"]
    ]


@pytest.mark.slow
def test_jobs_and_shards_change_nothing(command, tmp_path):
    options = shlex.split("--op add --op sigmoid --datatype int32 --datatype qint8 --seed 3 --examples 6")
    assert command("run", *options, "--jobs", 2, "--out", "whole").returncode == 0
    whole = results_in(tmp_path / "whole")
    assert {(cell["op"], cell["datatype"], cell["backend"]): cell["verdict"] for cell in whole["cells"]} == {
        ("add", "int32", "simd"): "pass",
        ("add", "qint8", "simd"): "pass",
        ("sigmoid", "int32", "simd"): "refused",
        ("sigmoid", "qint8", "simd"): "pass",
    }
    assert {"report.html", "report.md"} <= {path.name for path in (tmp_path / "whole").iterdir()}
    for shard in (1, 2):
        assert command("run", *options, "--jobs", 1, "--shard", f"{shard}/2", "--out", shard).returncode == 0
    assert command("report", "1/results.json", "2/results.json", "--out", "merged").returncode == 0
    merged = results_in(tmp_path / "merged")
    assert (timeless(merged), merged["reach"]) == (timeless(whole), whole["reach"])


@pytest.mark.slow
def test_a_finding_replays_and_can_be_made_known(command, tmp_path, faulty_backends):
    run = command("run", *ABS, "--backend", "Overrun", "--write-known", "known.toml")
    assert run.returncode == 1
    (finding,) = results_in(tmp_path / "xnn-conform-out")["findings"]
    assert (finding["kind"], finding["ops"]) == ("overrun", ["abs"])
    (advice,) = (line[line.index("xnn-conform replay") :] for line in run.stdout.splitlines() if " replay " in line)
    replay = command(*shlex.split(advice)[1:])
    assert (replay.returncode, replay.stdout[:4]) == (1, "FAIL")

    assert command("run", *ABS, "--backend", "Overrun", "--known", "known.toml").returncode == 0
    assert results_in(tmp_path / "xnn-conform-out")["cells"][0]["verdict"] == "known"
    assert command("run", *ABS, "--backend", "Abort", "--known", "known.toml").returncode == 1
    assert command("run", *ABS, "--backend", "golden", "--known", "known.toml").returncode == 0
    assert len(results_in(tmp_path / "xnn-conform-out")["fixed"]) == 1


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.mark.skipif(not Path(f"/proc/self/task/{os.getpid()}/children").exists(), reason="needs Linux's /proc")
@pytest.mark.parametrize("how", ["SIGINT", "SIGHUP", pytest.param("SIGTERM", marks=pytest.mark.slow), "worker"])
@pytest.mark.slow
def test_an_interrupted_run_loses_nothing(command, tmp_path, faulty_backends, how):
    process = command("run", *ABS, "--backend", "Overrun", "--time", 600, "--jobs", 1, "--out", "out", wait=False)
    wait_until(lambda: list(tmp_path.glob("out/findings/*.json")))
    workers = children(process.pid)
    workers += children(workers[0])
    if how == "worker":
        os.kill(workers[0], signal.SIGKILL)
    else:
        process.send_signal(getattr(signal, how))
    _, errors = process.communicate(timeout=120)
    results = results_in(tmp_path / "out")
    assert process.returncode != 0
    assert "Traceback" not in errors
    assert results["runs"][0]["partial"]
    assert (tmp_path / "out" / results["findings"][0]["case"]).exists()
    wait_until(lambda: not any(map(is_running, workers)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--op", "sigmod"], "did you mean 'sigmoid'"),
        (["--datatype", "fp33"], "did you mean 'fp32'"),
        (["--shard", "0/2"], "from 1 to N"),
        (["--isa", "mmx"], "mmx"),
        (["--launcher", "no-such-program"], "cannot run the launcher"),
        (["--known", "absent.toml"], "absent.toml"),
        (["--out", "/dev/null/out"], "/dev/null/out"),
        ([*ABS, "--shard", "9/9"], "nothing was judged"),
    ],
)
@pytest.mark.slow
def test_what_cannot_run_exits_2(command, arguments, message):
    run = command("run", *arguments)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.slow
def test_the_example_plugin(command, tmp_path, monkeypatch):
    example = ROOT / "examples" / "plugin"
    ((group, backends),) = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"].items()
    info = tmp_path / "site" / "tiny-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: tiny\n")
    (info / "entry_points.txt").write_text(f"[{group}]\ntiny = {backends['tiny']}\n")
    monkeypatch.setenv("PYTHONPATH", f"{example}{os.pathsep}{info.parent}", prepend=os.pathsep)
    run = command("run", *ABS, "--op", "add", "--backend", "tiny", "--examples", 50)
    assert run.returncode == 2 and "no valid case of add was judged" in run.stderr
    verdicts = {cell["op"]: cell["verdict"] for cell in results_in(tmp_path / "xnn-conform-out")["cells"]}
    assert verdicts == {"abs": "pass", "add": "unsupported"}
    assert command("run", "--backend", "tiny", "--datatype", "fp32", "--seed", 1, "--examples", 2).returncode == 0


@pytest.mark.slow
def test_shards_divide_the_replays_of_a_baseline(command, tmp_path, faulty_backends):
    options = ("--datatype", "fp32", "--examples", 2, "--jobs", 1, "--backend", "Overrun")
    assert command("run", *options, "--op", "abs", "--out", "old").returncode == 1
    cases = {one["case_text"] for finding in results_in(tmp_path / "old")["findings"] for one in finding["variants"]}
    shards = [
        command("run", *options, "--op", "abs", "--shard", f"{shard}/2", "--baseline", "old", "--out", shard)
        for shard in (1, 2)
    ]
    assert "Baseline: old" in shards[0].stdout
    merged = command("report", 1, 2, "--baseline", "old")
    assert "0 fixed, 1 still failing, 0 not checked" in merged.stdout
    assert [one["outcome"] for one in results_in(tmp_path / "xnn-conform-out")["replays"]] == ["fails"] * len(cases)


def test_a_run_starts_no_blas_threads_to_compete_with_its_jobs(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    program = (
        "import os, sys; from xnn_conform.cli import main; main(['run', '--help'], standalone_mode=False);"
        "print('numpy' in sys.modules, len(os.listdir('/proc/self/task')))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split()[-2:] == ["True", "1"]
