import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


@pytest.fixture(scope="session", autouse=True)
def cached_bytecode():
    """Many tests start Python, which would otherwise compile the whole package each time in some containers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A command that runs in this process installs its own handler, which lets only the first Ctrl-C through."""
    yield
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def faulty_backends(monkeypatch):
    """Makes the backends of `plugins/` known, here and in worker processes."""
    monkeypatch.syspath_prepend(TESTS / "plugins")
    monkeypatch.setenv("PYTHONPATH", str(TESTS / "plugins"), prepend=os.pathsep)


@pytest.fixture(scope="session")
def compile_toy(tmp_path_factory):
    """Builds `runner/toy_library.c`, which stands in for XNNPACK."""

    def build(*options, compiler="cc"):
        out = tmp_path_factory.mktemp("toy") / "toy.so"
        source = TESTS / "runner/toy_library.c"
        subprocess.run(
            [compiler, "-fPIC", "-funwind-tables", *options, source, "-o", out, *["-lm"] * ("-c" not in options)],
            check=True,
        )
        return str(out)

    return build


@pytest.fixture(scope="session")
def toy(compile_toy):
    return compile_toy("-shared")


@pytest.fixture
def command(tmp_path):
    """Runs `xnn-conform` in an empty folder. With `wait=False`, gives the running process."""
    processes = []
    # Under nohup, the command would inherit an ignored SIGHUP.
    hangup = signal.signal(signal.SIGHUP, signal.SIG_DFL)

    def run(*arguments, wait=True):
        path = os.pathsep.join([str(TESTS.parent), *map(os.path.abspath, filter(None, _python_path()))])
        words = [sys.executable, "-m", "xnn_conform", *map(str, arguments)]
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}, "text": True}
        if wait:
            return subprocess.run(words, capture_output=True, timeout=200, **options)
        processes.append(subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options))
        return processes[-1]

    yield run
    signal.signal(signal.SIGHUP, hangup)
    for process in processes:
        process.kill()


def _python_path():
    return os.environ.get("PYTHONPATH", "").split(os.pathsep)
