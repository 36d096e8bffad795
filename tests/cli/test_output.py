"""What the commands print while they start and while they run."""

import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from xnn_conform.cli import main, progress


def modules_after(*words):
    program = (
        f"import sys; from xnn_conform.cli import main; main({words!r}, standalone_mode=False); print(*sys.modules)"
    )
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()[-1].split())


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_the_help_and_the_version_import_no_command(option):
    assert not {"numpy", "xnn_conform.core", "xnn_conform.cli.run"} & modules_after(option)


def test_a_command_does_not_start_by_importing_what_only_its_end_or_a_terminal_needs():
    assert not {"jinja2", "rich", "hypothesis"} & modules_after("run", "--help")


def test_the_list_of_commands_has_the_first_sentence_of_each():
    listed = " ".join(CliRunner().invoke(main, "--help").stdout.split())
    for name in main.list_commands(None):
        assert f"{name} {main.get_command(None, name).get_short_help_str(200)}" in listed


def test_a_log_gets_a_line_of_progress_now_and_then_even_from_short_stages(monkeypatch, capsys):
    seconds = iter(range(1, 99))
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    with click.Context(main):
        for _ in range(7):
            with progress.progress_bar("cases") as show:
                for done in range(10):
                    show(done / 10 + 0.1, 1000 * done + 1000)
    assert capsys.readouterr() == ("", "".join(f"[{at}] 10% done, 1,000 cases\n" for at in ("0:20", "0:40", "1:00")))


@pytest.mark.parametrize("interval", [0, 1000])
def test_a_run_logs_its_progress_and_a_short_one_logs_nothing(monkeypatch, tmp_path, interval):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", interval)
    words = f"run --backend golden --op abs --datatype fp32 --examples 2 --jobs 1 --out {tmp_path}"
    run = CliRunner().invoke(main, words, catch_exceptions=False)
    assert run.exit_code == 0 and "done" not in run.stdout
    assert run.stderr == "" if interval else "% done, " in run.stderr


@pytest.mark.parametrize(("in_full", "lines", "last"), [(False, 7, "... and 94 more. See."), (True, 100, "SKIP 99")])
def test_many_remarks_are_counted_unless_all_are_asked_for(capsys, in_full, lines, last):
    with progress.remarks(in_full=in_full, advice="See.") as remark:
        for number in range(100):
            remark(f"SKIP {number}")
    printed = capsys.readouterr().err.splitlines()
    assert (len(printed), printed[-1]) == (lines, last)
