"""Starting and ending the process of a worker, under whatever command the user gave."""

import atexit
import contextlib
import ctypes
import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from ..stops import stops_put_off
from .errors import WorkerError

#: An emulated interpreter is slow to start.
START_SECONDS = 300
_EXIT_SECONDS = 2
_QUERY_PERSONALITY, _ADDR_NO_RANDOMIZE = 0xFFFF_FFFF, 0x40000

#: The process groups that this process has started and not yet ended.
_groups: set[int] = set()
os.register_at_fork(after_in_child=_groups.clear)


class Process:
    """A command and all that it starts. What it prints on stderr is kept, to explain its end.

    `role` is what an error calls the command's first word, such as "the launcher".
    """

    def __init__(self, words: Sequence[str], role: str, **options: Any) -> None:
        self._program = words[0]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        settings: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": self._log, "stderr": self._log, **options}
        try:
            # A Ctrl-C that came now would leave the process running, with its id unknown.
            with stops_put_off(), _fixed_addresses():
                # Ctrl-C is for the controller, which then ends its workers.
                self.popen = subprocess.Popen(words, start_new_session=True, **settings)
                _groups.add(self.popen.pid)
        except OSError as error:
            self._log.close()
            raise WorkerError(f"cannot run {role} {words[0]}: {error.strerror}") from error

    def how_it_ended(self) -> str:
        """Describes a process that has stopped answering by its exit status and the last line that it printed."""
        try:
            code = self.popen.wait(_EXIT_SECONDS)
            ending = f"ended with {signal_name(-code)}" if code < 0 else f"ended with exit status {code}"
        except subprocess.TimeoutExpired:
            ending = "stopped answering"
        self._log.seek(0)
        last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{self._program} {ending}" + (last_line and f": {last_line}")

    def close(self) -> None:
        if not self._log.closed:
            _kill(self.popen.pid)
            self.popen.wait()
            for stream in filter(None, (self.popen.stdin, self.popen.stdout, self._log)):
                stream.close()


@atexit.register
def kill_all() -> None:
    """Kills every process still running, as one is if a Ctrl-C came before the `try` that would have closed it."""
    for group in list(_groups):
        _kill(group)


def split_command(setting: str, command: str | None) -> list[str]:
    try:
        return shlex.split(command or "")
    except ValueError as error:
        raise WorkerError(f"cannot read the {setting} {command!r}: {error}") from error


def signal_name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"


def _kill(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    _groups.discard(group)


@contextlib.contextmanager
def _fixed_addresses() -> Iterator[None]:
    """Turns off address randomization for new programs where the system allows it, so that a stray access repeats."""
    personality = getattr(ctypes.CDLL(None), "personality", lambda _: 0)
    before = personality(_QUERY_PERSONALITY)
    personality(before | _ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        personality(before)
