"""The commands with which `xnn-conform runner` builds, and what it says when it cannot."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

#: It notes its arguments, and says that it defines the macro that its first argument names.
_NOTING_COMPILER = """
import json, pathlib, sys
print("#define", sys.argv[1], 1)
pathlib.Path("arguments").write_text(json.dumps(sys.argv[2:]))
"""


@pytest.fixture
def arguments_for(invoke):
    def build(*options, macro="__linux__", link=()):
        compiler = shlex.join([sys.executable, "-S", "-c", _NOTING_COMPILER, macro, *options])
        assert invoke("runner", "--cc", compiler, *link, "--out", "r").exit_code == 0
        return json.loads(Path("arguments").read_text())

    return build


def test_a_compiler_of_several_words_stays_whole(arguments_for):
    assert arguments_for("cc", "-target", "some")[:4] == ["cc", "-target", "some", "-O2"]


def test_the_users_level_of_optimization_holds(arguments_for):
    assert [word for word in arguments_for("-O0") if word.startswith("-O")] == ["-O0"]


@pytest.mark.parametrize(
    ("macro", "libraries"), [("__ANDROID__", ["-lc++_static", "-lc++abi", "-llog"]), ("__linux__", ["-lstdc++"])]
)
def test_archives_are_followed_by_the_libraries_of_their_system(arguments_for, macro, libraries):
    Path("lib.a").write_bytes(b"!<arch>\n")
    words = arguments_for(macro=macro, link=["--link", "lib.a"])
    assert [word for word in words[words.index("lib.a") :] if word.startswith("-l")] == [*libraries, "-lm"]


def test_with_no_compiler_it_says_where_to_get_one(invoke, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "ziglang", None)
    for options in ([], ["--target", "aarch64-linux-gnu"]):
        result = invoke("runner", *options, "--out", "r")
        assert (result.exit_code, "pip install ziglang" in result.stderr, result.stderr.count("\n")) == (2, True, 1)
    assert invoke("runner", "--source", "--out", "r.c").exit_code == 0


def test_no_runner_is_built_for_a_system_whose_calls_differ(invoke):
    result = invoke("runner", "--cc", "cc -U__linux__ -E", "--out", "r")
    assert (result.exit_code, "The runner works only on Linux and Android" in result.stderr) == (2, True)


def test_the_runner_needs_no_function_that_android_lacks(invoke):
    """Bionic has these from API level 28 on, or not at all. With a sanitizer, the runner does not bring its own."""
    lacking = {"aligned_alloc", "getdtablesize", "memfd_create", "reallocarray", "pthread_cancel", "backtrace"}
    assert invoke("runner", "--cc", "cc -O0 -DRUNNER_SYSTEM_HEAP", "--out", "r").exit_code == 0
    needed = subprocess.run(["nm", "--undefined-only", "r"], capture_output=True, text=True, check=True).stdout
    names = {line.split()[-1].partition("@")[0] for line in needed.splitlines()}
    assert "posix_memalign" in names
    assert names & lacking == set()
