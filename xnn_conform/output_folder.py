"""Claiming the folder that reports go to: one command at a time, and no earlier verdict in it meanwhile.

This imports nothing else of the package, so that a claim can come before the slow imports.
"""

import contextlib
import fcntl
import os
import shutil
from pathlib import Path

DEFAULT_FOLDER = "xnn-conform-out"
RESULTS = "results.json"
#: Where the earlier results wait until there are new ones. The other reports can be rendered from them again.
PREVIOUS_RESULTS = "results.previous.json"
_RENDERED = ("report.md", "junit.xml", "report.html")


class FolderError(Exception):
    """The folder is busy or cannot be written. The message is one line."""


class Claim:
    """Locks a folder and takes its reports away at once, since SIGKILL leaves no chance to do so later.

    `keep_results` leaves `results.json` in place, for a command that reads it.
    """

    def __init__(self, folder: Path, *, keep_results: bool = False) -> None:
        self._folder = folder
        self._lock: int | None = None
        self._rendered: dict[Path, bytes] = {}
        self._results: Path | None = None
        try:
            self._made_folder = not folder.exists()
            folder.mkdir(parents=True, exist_ok=True)
            self._take_lock()
            self._take_reports(keep_results)
        except BlockingIOError as error:
            self._unlock()
            raise FolderError(f"{folder}: another run is writing there; choose another folder") from error
        except OSError as error:
            self._unlock()
            raise FolderError(f"{folder}: cannot write: {error.strerror}") from error

    def put_back(self) -> None:
        """Restores the earlier reports, for a command that turned out to have none of its own to write."""
        if any((self._folder / name).exists() for name in _RENDERED):
            return
        if self._results:
            shutil.move(self._folder / PREVIOUS_RESULTS, self._results)
        for path, content in self._rendered.items():
            path.write_bytes(content)

    def release(self) -> None:
        if self._made_folder:
            with contextlib.suppress(OSError):  # It stays unless it is empty.
                self._folder.rmdir()
        self._unlock()

    def _take_lock(self) -> None:
        """The lock is on the folder itself, so it leaves no file behind, and it ends with this process."""
        self._lock = os.open(self._folder, os.O_RDONLY)
        os.register_at_fork(after_in_child=self._unlock)  # A worker that outlives us must not hold it.
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            pass  # Some network file systems cannot lock a folder, which is no reason not to run.

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _take_reports(self, keep_results: bool) -> None:
        for name in _RENDERED:
            path = (self._folder / name).resolve()  # A link stays a link.
            if path.is_file():
                self._rendered[path] = path.read_bytes()
                path.unlink()
        results = (self._folder / RESULTS).resolve()
        if results.is_file() and not keep_results:
            shutil.move(results, self._folder / PREVIOUS_RESULTS)
            self._results = results
