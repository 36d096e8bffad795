"""The runner's source, and building it."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ...backends import NEEDS_RUNNER, has_host_runner
from ...xnnpack.c_sources import installed_or_built
from ..errors import WorkerError
from ..process import split_command

SOURCE = Path(__file__).with_name("runner.c")
_INSTALLED = Path(__file__).with_name("xnn-conform-runner")


def build_runner(compiler: str, out: Path, link: Sequence[str] = ()) -> None:
    """Builds a runner. With archives to `link`, it holds XNNPACK; otherwise it loads one.

    `compiler` is a command of any number of words, such as `zig cc -target aarch64-linux-gnu`, so ours all follow it.
    """
    words = split_command("compiler", compiler) or ["cc"]
    if link:
        # Archives need each other in any order. Newer builds have C++ in them, and older ones need no library for it.
        inputs = ["-DRUNNER_LINKED=1", "-Wl,--start-group", *link, "-Wl,--end-group"]
        # On Android, XNNPACK and cpuinfo write to the system's log, and a phone has no C++ library for programs.
        platform_libraries = ["-lc++_static", "-lc++abi", "-llog"] if _builds_for_android(words) else ["-lstdc++"]
        libraries = ["-Wl,--as-needed", *platform_libraries, "-lm", "-pthread"]
    else:
        inputs, libraries = ["-DRUNNER_LINKED=0", "-rdynamic"], ["-ldl", "-pthread"]
    optimization = [] if any(word.startswith("-O") for word in words) else ["-O2"]
    # Binding symbols at the start spares each child the work, which is slow under an emulator.
    options = [*optimization, "-funwind-tables", "-Wl,-z,now"]
    command = [*words, *options, str(SOURCE), "-o", str(out), *inputs, *libraries]
    built = _compile(command)
    if built.returncode and "undefined symbol: _Unwind_" in built.stdout:  # Zig links an unwinder only on request.
        built = _compile([*command, "-lunwind"])
    if built.returncode:
        raise WorkerError(f"{compiler} could not build the runner:\n{built.stdout.strip()}")


def zig_compiler(target: str) -> str:
    """Gives the command with which the `ziglang` package compiles for a target, such as aarch64-linux-gnu."""
    if "android" in target:
        raise WorkerError("--target cannot build for Android: give --cc the NDK's aarch64-linux-android24-clang")
    if not find_spec("ziglang"):
        raise WorkerError("--target needs the compiler of the extra `cross`: pip install ziglang")
    return shlex.join([sys.executable, "-P", "-m", "ziglang", "cc", "-target", target])


def host_runner() -> Path:
    """Gives the runner for this machine. Raises WorkerError on a system that has none."""
    if not has_host_runner():
        raise WorkerError(f"XNNPACK {NEEDS_RUNNER}")
    return installed_or_built(_INSTALLED, SOURCE, partial(build_runner, "cc"))


def _builds_for_android(compiler: Sequence[str]) -> bool:
    return "#define __ANDROID__ " in _compile([*compiler, "-dM", "-E", "-x", "c", os.devnull]).stdout


def _compile(command: Sequence[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    except OSError as error:
        raise WorkerError(
            f"cannot run the compiler {command[0]}: {error.strerror}. Give `xnn-conform runner` another with --cc,"
            " or `pip install ziglang` and give it a --target, such as aarch64-linux-gnu"
        ) from error
