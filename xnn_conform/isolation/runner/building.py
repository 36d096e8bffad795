"""The runner's source, and building it."""

import hashlib
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..errors import WorkerError
from ..process import split_command

SOURCE = Path(__file__).with_name("runner.c")
_INSTALLED = Path(__file__).with_name("xnn-conform-runner")


def build_runner(compiler: str, out: Path, link: Sequence[str] = ()) -> None:
    """`compiler` may have options. With archives to `link`, the runner holds XNNPACK; otherwise it loads one."""
    if link:
        # Archives need each other in any order. Newer builds have C++ in them, and older ones need no libstdc++.
        inputs = ["-DRUNNER_LINKED=1", "-Wl,--start-group", *link, "-Wl,--end-group"]
        libraries = ["-Wl,--as-needed", "-lstdc++", "-lm", "-pthread"]
    else:
        inputs, libraries = ["-DRUNNER_LINKED=0", "-rdynamic"], ["-ldl", "-pthread"]
    program, *options = split_command("compiler", compiler) or ["cc"]
    # Binding symbols at the start spares each child the work, which is slow under an emulator.
    options = ["-O2", "-funwind-tables", "-Wl,-z,now", *options]
    command = [program, *options, str(SOURCE), *inputs, *libraries, "-o", str(out)]
    try:
        built = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    except OSError as error:
        raise WorkerError(f"cannot run the compiler {program}: {error.strerror}") from error
    if built.returncode:
        raise WorkerError(f"{program} could not build the runner:\n{built.stdout.strip()}")


def host_runner() -> Path:
    """The one that came with the install. A checkout has none, so there it is built once and cached."""
    if _INSTALLED.exists():
        return _INSTALLED
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "xnn-conform")
    runner = cache / hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16] / _INSTALLED.name
    if not runner.exists():
        runner.parent.mkdir(parents=True, exist_ok=True)
        unfinished = runner.with_suffix(f".{os.getpid()}")  # Several jobs may build it at once.
        build_runner("cc", unfinished)
        unfinished.replace(runner)
    return runner
