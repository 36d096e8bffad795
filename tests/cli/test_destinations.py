"""No command replaces a file that it did not write, or one of its inputs."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from xnn_conform.cli import main
from xnn_conform.core.files import FileError, write_text

ROOT = Path(__file__).parents[2]
RUN = "run --op abs --datatype fp32 --examples 1 --jobs 1 --backend golden"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests/cases/vectors/abs.fp32.json", "device.json")
    return tmp_path


@pytest.fixture
def earlier():
    """The working folder has the reports, findings and results of an earlier release."""
    shutil.unpack_archive(ROOT / "tests/released/c228865.tar.xz", "release", filter="data")
    shutil.copytree("release/shard1", ".", dirs_exist_ok=True)


def command(words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(words, message):
    before, run = contents(), command(words)
    assert (run.exit_code, message in run.stderr) == (2, True), run.stderr
    assert contents() == before


@pytest.mark.parametrize("words", [RUN, "bench", "model typo.onnx", "report typo"])
@pytest.mark.parametrize(
    "name",
    ["report.md", "report.html", "junit.xml", "results.json", "results.previous.json", "findings/a-0123abcd.json"],
)
def test_a_file_of_the_users_among_our_reports_stops_the_command(earlier, words, name):
    Path(name).write_text('## PASS: my notes on xnn-conform\n<testsuites name="pytest">\n{"format": "mine"}')
    assert_refused(f"{words} --out .", f"{name}: it would be replaced")


@pytest.mark.parametrize(
    ("words", "name", "message"),
    [
        (f"{RUN} --out .", "findings", "findings: cannot write"),
        (f"{RUN} --out mine/out", "mine", "mine/out: cannot write"),
        (f"{RUN} --corpus mine/corpus", "mine", "mine/corpus: cannot write"),
        (f"{RUN} --write-known mine/known.toml", "mine", "mine: cannot write"),
        (f"{RUN} --write-known known.toml", "known.cases", "known.cases: cannot write"),
        (f"{RUN} --write-known known.toml", "known.toml", "not a known-failure file"),
        ("model net.onnx --save-parts .", "net.part1.json", "net.part1.json: it would be replaced"),
        ("runner --source --out main.c", "main.c", "main.c: it would be replaced"),
        ("runner --out main", "main", "main: it would be replaced"),
    ],
)
def test_a_file_in_the_way_is_found_before_the_work(words, name, message):
    Path(name).write_text("the user's own")
    assert_refused(words, message)


def test_a_part_is_replaced_but_not_its_recording(earlier):
    shutil.copy("device.json", "net.part1.json")
    assert_refused("model net.onnx --save-parts .", "net.part1.json: it would be replaced")
    shutil.copy(next(Path("release/parts").iterdir()), "net.part1.json")
    assert_refused("model net.onnx --save-parts .", "net.onnx: No such file")


def test_the_runners_source_replaces_itself():
    assert [command("runner --source --out runner.c").exit_code for _ in range(2)] == [0, 0]


def test_a_recording_replaces_only_one_that_the_same_backend_made(home):
    assert_refused("replay device.json --backend golden --record .", "it is an input")
    again = "replay device.json --backend golden --record recorded"
    assert [command(again).exit_code for _ in range(2)] == [0, 0]
    assert_refused(f"{again} --launcher env", "it would be replaced")
    shutil.copy("device.json", "recorded")
    assert_refused(again, "it would be replaced")


def test_reports_replace_those_of_any_release_and_keep_their_permissions(earlier):
    reports = [Path(name) for name in ("report.md", "report.html", "junit.xml", "results.json")]
    for path in reports:
        path.chmod(0o640)
    assert [command(f"report release/{name} --out .").exit_code for name in ("model", "first")] == [1, 1]
    assert [path.stat().st_mode & 0o777 for path in reports] == [0o640] * 4
    assert "cube_root" in Path("report.md").read_text()
    assert not Path("results.previous.json").exists()


def test_a_mistyped_path_loses_no_results(earlier):
    results = Path("results.json").read_bytes()
    assert [command(f"{RUN} --out . --known typo.toml").exit_code for _ in range(2)] == [2, 2]
    assert command("report results.previous.json --out .").exit_code == 1
    assert Path("results.previous.json").read_bytes() == results


def test_merging_into_the_folder_of_an_input_keeps_that_input(earlier):
    shard = Path("results.json").read_bytes()
    assert "Missing" not in command("report . release/shard2 --out .").stdout
    assert Path("results.previous.json").read_bytes() == shard


def test_a_rewritten_file_keeps_its_permissions_and_a_folder_is_no_file(home):
    (path := Path("device.json")).chmod(0o660)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o660)
    with pytest.raises(FileError, match="not a regular file"):
        write_text(home, "new")


def test_our_own_tests_leave_the_default_folder_alone(pytestconfig):
    assert "--xnn-conform-out=xnn-conform-out/tests" in pytestconfig.getini("addopts")
