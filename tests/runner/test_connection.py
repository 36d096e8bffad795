"""The line to a runner: ssh, delay, and what can go wrong with it."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

import xnn_conform as xc
from fuzz.fuzzers import runner_stream
from xnn_conform.backends import Backend
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.runner import connection
from xnn_conform.isolation.runner.connection import RunnerRequest, frame
from xnn_conform.isolation.starting import start_worker
from xnn_conform.results import load_results

RUN = ["run", "--op=negate", "--op=abs", "--datatype=fp32", "--examples=6", "--seed=1", "--jobs=1"]


def wrong_results():
    """The toy checks no argument, so it has other findings too."""
    findings = load_results("xnn-conform-out/results.json").findings
    return [finding for finding in findings if finding.kind == "wrong_result"]


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("echo xnn-conform runner 99; cat", "speaks version 99 of the protocol.*build it again"),
        ("echo Welcome to the board; exec {runner}", "in place of a runner's greeting came 'Welcome to the board"),
        ("echo no such device >&2; exit 7", "lost the runner: sh ended with exit status 7: no such device"),
    ],
)
def test_what_is_no_runner_of_this_version_is_named(runner, toy, script, error):
    with pytest.raises(WorkerError, match=error):
        start_worker(Backend("xnnpack", toy, runner=shlex.join(["sh", "-c", script.format(runner=runner)])))


def framed(request, body):
    return b"".join(frame(request, body))


@pytest.mark.parametrize(
    ("stream", "complaint"),
    [
        (b"ls -l /data/local/tmp/runner\n", "there is noise on stdin"),
        (framed(RunnerRequest.OPEN, b"name")[:-1] + b"?", "there is noise on stdin"),
        (framed(RunnerRequest.OPEN, b"name")[:-1], "stdin ends within a request"),
        (framed(99, b""), "the request is unknown"),
        (framed(RunnerRequest.RUN, b"short"), "a program has no header"),
    ],
    ids=["text", "changed", "cut", "unknown", "short"],
)
def test_the_runner_refuses_a_damaged_request(runner, stream, complaint):
    ended = subprocess.run([runner], input=stream, capture_output=True)
    assert (ended.returncode, ended.stderr.decode()) == (2, f"xnn-conform runner: {complaint}\n")


def test_many_cases_are_in_flight(relay, toy, unary):
    """The relay passes none of them on until it has twelve, so a host that waited for each would get no answer."""
    with start_worker(Backend("xnnpack", toy, runner=relay("gather", 12))) as worker:
        outcomes = worker.run_many(unary("abs", 4242.25, -number) for number in range(30))
        assert [outcome.steps[0].outputs["y"][1] for outcome in outcomes] == list(range(30))


def test_a_line_that_falls_silent_is_lost_and_no_hang_of_the_library(relay, toy, unary, monkeypatch):
    with start_worker(Backend("xnnpack", toy, runner=relay("gather", 2))) as worker:
        worker.run(unary("abs", 1))
        monkeypatch.setattr(connection, "SILENT_SECONDS", 0.01)
        monkeypatch.setattr("xnn_conform.isolation.runner.worker.CLOCK_FACTOR", 0)
        monkeypatch.setattr("xnn_conform.isolation.process._EXIT_SECONDS", 0)
        with pytest.raises(WorkerError, match=r"lost the runner: .* stopped answering"):
            worker.run(unary("abs", 4242.25))


@pytest.mark.slow
def test_delay_changes_no_result(invoke, relay, toy):
    assert invoke(*RUN, "--library", toy, "--runner", relay("delay", 0.002)).exit_code == 1
    assert [finding.ops for finding in wrong_results()] == [["negate"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "error"),
    [("cut", "ended with exit status 255: Connection reset"), ("noise", "there is noise on the runner's stdout")],
)
def test_a_line_that_breaks_keeps_the_findings_so_far(invoke, relay, toy, flaw, error):
    run = invoke(*RUN, "--time=100", "--library", toy, "--runner", relay(flaw, "xnn-conform-out/findings"))
    assert (run.exit_code, error in " ".join(run.stdout.split())) == (1, True)
    results = load_results("xnn-conform-out/results.json")
    assert results.incomplete
    assert Path("xnn-conform-out", results.findings[0].case).read_text() == results.findings[0].case_text


@pytest.fixture
def ssh(tmp_path):
    """The command that logs in to an sshd of this test's own, on loopback."""
    sshd = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
    if not (sshd and shutil.which("ssh")):
        pytest.skip("needs sshd and ssh")
    if os.geteuid() == 0 and not Path("/run/sshd").is_dir():
        pytest.skip("as root, sshd needs the folder /run/sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    settings = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={tmp_path}/user.pub", "StrictModes=no"]
    settings += ["PidFile=none", "PasswordAuthentication=no", "KbdInteractiveAuthentication=no"]
    words = [sshd, "-D", "-e", "-f", os.devnull, "-h", tmp_path / "host", *(f"-o{one}" for one in settings)]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "listening" in server.stderr.readline()
            options = f"-oBatchMode=yes -oIdentitiesOnly=yes -oUserKnownHostsFile={tmp_path}/known_hosts"
            yield f"ssh -F none -i {tmp_path}/user {options} -p {port} {getpass.getuser()}@127.0.0.1"
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_run_over_ssh_gives_a_finding_that_replays_there(invoke, ssh, runner, toy, unary):
    options = ["--library", toy, "--runner", f"{ssh} {runner}"]
    assert invoke(*RUN, *options).exit_code == 1
    (finding,) = wrong_results()
    xc.save_case(unary("abs", 7001), "crash.json")
    replay = invoke("replay", f"xnn-conform-out/{finding.case}", "crash.json", *shlex.split(finding.replay_options))
    assert ("ssh" in finding.replay_options, replay.stdout.count("FAIL"), "SIGSEGV" in replay.stdout) == (True, 2, True)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang"), reason="libFuzzer comes with clang")
def test_the_reader_of_the_stream_survives_a_little_fuzzing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert runner_stream.main(seconds=2) == 0
