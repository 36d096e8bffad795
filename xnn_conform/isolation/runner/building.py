"""The runner's source, and building it."""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...xnnpack.c_sources import installed_or_built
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
    return installed_or_built(_INSTALLED, SOURCE, partial(build_runner, "cc"))
